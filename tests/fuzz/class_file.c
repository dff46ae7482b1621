/* The parser, the verifier, and the analyses that the VM runs on the code that either lets through. */
#include "fuzz.h"

#include "base/fingerprint.h"
#include "classfile/code_flow.h"
#include "classfile/verify/verifier.h"

static Reply is_interface(ClassQuestions *, Utf8 name)
{
    return fingerprint_of(name.text, name.length) % 2 ? REPLY_YES : REPLY_NO;
}

static Reply is_subclass(ClassQuestions *, Utf8 name, Utf8)
{
    return fingerprint_of(name.text, name.length) % 16 ? REPLY_YES : REPLY_FAILED;
}

static bool has_direct_supertype(ClassQuestions *, Utf8)
{
    return true;
}

static bool is_odd(ClassQuestions *, uint16_t constant)
{
    return constant % 2;
}

static void compute_maps(Arena *arena, const Bytecode *code, OperandFlow flow)
{
    uint32_t bci = code->length / 2;
    while (!flow.before[bci])
        bci--;
    code_flow_live_references(arena, code, bci, bit_set_create(arena, code->max_locals));
    code_flow_stored_references(arena, code, bci, bit_set_create(arena, code->max_locals));
}

/* The collector relies on the flow of verified code with no further check. */
static void analyze(Arena *arena, const ClassFile *file, uint32_t attributes, bool is_verified)
{
    uint32_t code_attributes = 0;
    Bytecode code = class_file_code(arena, file, attributes, &code_attributes);
    class_file_line_number(file, code_attributes, code.length / 2);
    const uint16_t *original_indexes = nullptr;
    if (!is_verified && (code_check_structure(arena, file, &code) ||
                         code_inline_subroutines(arena, file, &code, &original_indexes)))
        return;
    OperandFlow flow = code_flow_operands(arena, file, &code);
    if (flow.complaint && is_verified)
        FATAL("the verifier accepted code with this fault: %s", flow.complaint);
    if (!flow.complaint)
        compute_maps(arena, &code, flow);
}

void fuzz(Arena *arena, Bytes input)
{
    ParsedClass parsed;
    ParseOptions options = { .honours_annotations = true, .allows_preview = true };
    if (class_file_parse(arena, input.data, (uint32_t)input.length, options, &parsed) != PARSE_ACCEPTED)
        return;
    const ClassFile *file = &parsed.file;
    ClassQuestions questions = { is_interface, is_subclass, has_direct_supertype, is_odd, is_odd };
    Utf8 super =
        parsed.super_index ? constant_utf8(file, constant_first(file, parsed.super_index)) : (Utf8){};
    Verifier *verifier = verifier_create(arena, file, parsed.this_index, super, &questions);
    for (const ParsedMember *method = parsed.methods; method != parsed.methods + parsed.method_count;
         method++) {
        if (!method->code_length)
            continue;
        VerifiedMethod subject = { constant_utf8(file, method->name_index),
                                   constant_utf8(file, method->descriptor_index), method->attributes,
                                   method->access & ACCESS_STATIC };
        analyze(arena, file, method->attributes,
                verifier_check(verifier, subject).verdict == VERIFY_ACCEPTED);
    }
}

/* decode.c: makes a method's body, on its first call. */
#include "archive/format.h"
#include "classfile/code_flow.h"
#include "link/method_handles.h"
#include "link/quick_opcodes.h"
#include "link/resolve.h"
#include "link/versions.h"

static bool may_be_linked(const ClassFile *file, const uint8_t *instruction)
{
    if (*instruction != OP_INVOKEVIRTUAL)
        return *instruction == OP_INVOKEDYNAMIC;
    uint16_t class = constant_first(file, read_u2(instruction + 1));
    return class_name_has_polymorphic_methods(constant_utf8(file, constant_first(file, class)));
}

static bool returns_carefully(const Method *method)
{
    bool must_narrow = !method->holder->is_trusted && kind_on_stack(method->result) != method->result;
    return must_narrow || (method->access & ACCESS_SYNCHRONIZED);
}

static void prepare_instructions(Arena *scratch, MethodBody *body)
{
    const Class *holder = body->method->holder;
    const uint8_t *code = body->code.bytes;
    VECTOR(LinkedCall) calls = {};
    body->instructions = metadata_copy(&body->group->metadata, code, body->code.length);
    for (uint32_t bci = 0; bci < body->code.length; bci += bytecode_length(code, bci)) {
        Opcode opcode = code[bci];
        if (opcode == OP_ALOAD_0 && bci + 1 < body->code.length && code[bci + 1] == OP_GETFIELD)
            body->instructions[bci] = QUICK_THIS_BEFORE_FIELD;
        if (opcode < OP_IRETURN)
            continue;
        if (opcode <= OP_RETURN && returns_carefully(body->method))
            body->instructions[bci] = QUICK_RETURN_CAREFULLY;
        if (opcode == OP_INVOKEINTERFACE || opcode == OP_INVOKEDYNAMIC)
            body->instructions[bci + 3] = LONG_INVOKE_MARK;
        if (may_be_linked(&holder->file, code + bci))
            VECTOR_PUSH(scratch, &calls, (LinkedCall){ .bci = bci });
    }
    if (body->method->intrinsic == INTRINSIC_STRICT_SQUARE_ROOT && code[0] == OP_DLOAD_0)
        body->instructions[0] = QUICK_RETURN_SQUARE_ROOT;
    body->linked_call_count = calls.count;
    body->linked_calls = metadata_copy(&body->group->metadata, calls.items, calls.count * sizeof(LinkedCall));
}

static bool has_subroutines(const Bytecode *code)
{
    for (uint32_t bci = 0; bci < code->length; bci += bytecode_length(code->bytes, bci)) {
        Opcode opcode = code->bytes[bci] == OP_WIDE ? code->bytes[bci + 1] : code->bytes[bci];
        if (opcode_table[opcode].flow == FLOW_SUBROUTINE)
            return true;
    }
    return false;
}

static const char *check_code(Arena *scratch, MethodBody *body)
{
    const Class *holder = body->method->holder;
    Bytecode *code = &body->code;
    const char *complaint = code_check_structure(scratch, &holder->file, code);
    if (!complaint && has_subroutines(code)) {
        const uint16_t *indexes = nullptr;
        complaint = code_inline_subroutines(scratch, &holder->file, code, &indexes);
        if (complaint)
            return complaint;
        code->bytes = metadata_copy(&body->group->metadata, code->bytes, code->length);
        body->original_indexes =
            metadata_copy(&body->group->metadata, indexes, code->length * sizeof *indexes);
    }
    return complaint ? complaint : code_flow_operands(scratch, &holder->file, code).complaint;
}

static bool decode_code(Thread *thread, MethodBody *body)
{
    SCRATCH_ARENA(scratch);
    const Method *method = body->method;
    const Class *holder = method->holder;
    body->code = class_file_code(&scratch, &holder->file, method->attributes, &body->code_attributes);

    /* The boot loader's hidden classes were made by the JDK. */
    bool is_sound =
        holder->is_trusted || holder->is_type_checked || (holder->loader == boot_loader && holder->is_hidden);
    const char *complaint = is_sound ? nullptr : check_code(&scratch, body);
    if (complaint) {
        throw_new(thread, EXCEPTION_VERIFY, "%s in method %s.%s%s", complaint,
                  class_external_name(&scratch, holder), method->name->text, method->descriptor->text);
        return false;
    }
    body->code.handlers = metadata_copy(&body->group->metadata, body->code.handlers,
                                        body->code.handler_count * sizeof(ExceptionHandler));
    prepare_instructions(&scratch, body);
    return true;
}

static void decode_without_code(MethodBody *body)
{
    const Method *method = body->method;
    uint8_t opcode = QUICK_RUN_NATIVE;
    if (method->access & ACCESS_ABSTRACT)
        opcode = QUICK_THROW_ABSTRACT;
    else if (!method->attributes && method->intrinsic != INTRINSIC_NONE)
        opcode = QUICK_FORWARD;
    body->instructions = metadata_copy(&body->group->metadata, &opcode, sizeof opcode);
    body->code.max_locals = method->argument_slots;
}

MethodBody *method_decode(Thread *thread, Method *method)
{
    MethodBody *earlier = method->body;
    if (earlier)
        return earlier;
    if (method->head.entry == (CodeAddress)SNAPSHOT_ENTRY)
        jit_choose_entry(method);
    MethodBody draft = { .method = method,
                         .resolved = method->holder->resolved,
                         .group = method->code_length ? class_version_group(method->holder)
                                                      : method->holder->group };
    if (method->access & (ACCESS_NATIVE | ACCESS_ABSTRACT))
        decode_without_code(&draft);
    else if (!decode_code(thread, &draft))
        return nullptr;
    draft.frame_size = interpreter_frame_size(draft.code.max_locals, draft.code.max_stack);
    draft.empty_extent = (uint32_t)(sizeof(InterpreterState) + draft.code.max_locals * sizeof(Slot));
    MethodBody *body = metadata_copy(&draft.group->metadata, &draft, sizeof draft);
    jit_prepare_body(body);
    return atomic_compare_exchange_strong(&method->body, &earlier, body) ? body : earlier;
}

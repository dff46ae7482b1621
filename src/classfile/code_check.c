/* code_check.c: the static constraints on code, which make it safe to read. */
#include "classfile/code_flow.h"

typedef struct {
    const ClassFile *file;
    const Bytecode *code;
    BitSet starts;
} Checker;

/* 0 if the instruction is malformed or runs past the end. */
static uint32_t checked_length(const Bytecode *code, uint32_t bci)
{
    const uint8_t *bytes = code->bytes;
    if (bytes[bci] >= OPCODE_COUNT)
        return 0;
    uint64_t end = bci + opcode_table[bytes[bci]].length;
    if (bytes[bci] == OP_WIDE) {
        end = bci + 1 < code->length ? bci + bytecode_length(bytes, bci) : UINT64_MAX;
    } else if (end == bci) {
        size_t operands = align_up(bci + 1, 4);
        bool is_table = bytes[bci] == OP_TABLESWITCH;
        end = operands + (is_table ? 12 : 8);
        if (end > code->length)
            return 0;
        int64_t count = (int32_t)read_u4(bytes + operands + 4);
        if (is_table)
            count = (int32_t)read_u4(bytes + operands + 8) - count + 1;
        if (count < is_table)
            return 0;
        end += (uint64_t)count * (is_table ? 4 : 8);
    }
    return end <= code->length ? (uint32_t)end - bci : 0;
}

static bool is_start(const Checker *checker, uint32_t bci)
{
    return bci < checker->code->length && bit_set_has(checker->starts, bci);
}

static bool has_good_targets(const Checker *checker, uint32_t bci)
{
    const uint8_t *bytes = checker->code->bytes;
    Flow flow = opcode_table[bytes[bci]].flow;
    if (flow == FLOW_NEXT || flow == FLOW_LEAVE || bytes[bci] == OP_RET)
        return true;
    if (flow != FLOW_SWITCH)
        return is_start(checker, bytecode_target(bytes, bci));
    Switch instruction = bytecode_switch(bytes, bci);
    for (uint32_t i = 0; i < instruction.count; i++) {
        bool is_sorted = i == 0 || switch_key(&instruction, i - 1) < switch_key(&instruction, i);
        if (!is_sorted || !is_start(checker, switch_target(&instruction, i)))
            return false;
    }
    return is_start(checker, instruction.default_target);
}

static bool is_loadable_as(const ClassFile *file, uint16_t index, bool is_wide)
{
    ConstantTag tag = constant_tag(file, index);
    if (tag == TAG_DYNAMIC) {
        Kind kind =
            kind_of_letter(constant_utf8(file, constant_second(file, constant_second(file, index))).text[0]);
        return (kind_slots(kind) == 2) == is_wide;
    }
    return constant_is_loadable(tag) && (tag == TAG_LONG || tag == TAG_DOUBLE) == is_wide;
}

static bool names_constructor(const ClassFile *file, uint16_t index)
{
    return constant_utf8(file, constant_first(file, constant_second(file, index))).text[0] == '<';
}

static uint32_t dimensions_of(const ClassFile *file, uint16_t index)
{
    Utf8 name = constant_utf8(file, constant_first(file, index));
    uint32_t dimensions = 0;
    while (name.text[dimensions] == '[')
        dimensions++;
    return dimensions;
}

static bool has_good_call(const ClassFile *file, const uint8_t *at)
{
    uint16_t index = read_u2(at + 1);
    ConstantTag tag = constant_tag(file, index);
    bool has_right_tag = tag == TAG_METHOD;
    if (*at == OP_INVOKEINTERFACE || *at == OP_INVOKEDYNAMIC)
        has_right_tag = tag == (*at == OP_INVOKEINTERFACE ? TAG_INTERFACE_METHOD : TAG_INVOKE_DYNAMIC);
    else if (*at != OP_INVOKEVIRTUAL && file->major_version >= 52)
        has_right_tag |= tag == TAG_INTERFACE_METHOD;
    return has_right_tag && (*at == OP_INVOKESPECIAL || !names_constructor(file, index));
}

static bool has_good_constant(const ClassFile *file, const uint8_t *at)
{
    switch (*at) {
    case OP_LDC:
        return is_loadable_as(file, at[1], false);
    case OP_LDC_W:
    case OP_LDC2_W:
        return is_loadable_as(file, read_u2(at + 1), *at == OP_LDC2_W);
    case OP_GETSTATIC ... OP_PUTFIELD:
        return constant_tag(file, read_u2(at + 1)) == TAG_FIELD;
    case OP_INVOKEVIRTUAL ... OP_INVOKEDYNAMIC:
        return has_good_call(file, at);
    case OP_NEWARRAY:
        return kind_of_newarray_operand(at[1]) < KIND_REFERENCE;
    case OP_NEW:
        return constant_tag(file, read_u2(at + 1)) == TAG_CLASS && dimensions_of(file, read_u2(at + 1)) == 0;
    case OP_MULTIANEWARRAY:
        return constant_tag(file, read_u2(at + 1)) == TAG_CLASS && at[3] > 0 &&
               dimensions_of(file, read_u2(at + 1)) >= at[3];
    case OP_ANEWARRAY:
    case OP_CHECKCAST:
    case OP_INSTANCEOF:
        return constant_tag(file, read_u2(at + 1)) == TAG_CLASS;
    default:
        return true;
    }
}

static const char *check_instruction(const Checker *checker, uint32_t bci)
{
    const uint8_t *at = checker->code->bytes + bci;
    LocalAccess local = bytecode_local_access(checker->code->bytes, bci);
    bool is_wide_ret = at[0] == OP_WIDE && at[1] == OP_RET;
    if (at[0] == OP_WIDE && local.action == LOCAL_UNTOUCHED && !is_wide_ret)
        return "Bad wide instruction";
    if ((is_wide_ret || opcode_table[*at].flow == FLOW_SUBROUTINE) && checker->file->major_version >= 51)
        return "Subroutines are not allowed in this class-file version";
    if (local.index + kind_slots(local.kind) > checker->code->max_locals)
        return "Illegal local variable number";
    if (!has_good_targets(checker, bci))
        return "Illegal target of jump or branch";
    return has_good_constant(checker->file, at) ? nullptr : "Illegal constant pool reference";
}

const char *code_check_structure(Arena *arena, const ClassFile *file, const Bytecode *code)
{
    Checker checker = { file, code, bit_set_create(arena, code->length) };
    for (uint32_t bci = 0, length; bci < code->length; bci += length) {
        length = checked_length(code, bci);
        if (!length)
            return arena_format(arena, "Bad instruction at offset %u", bci);
        bit_set_add(checker.starts, bci);
    }
    for (uint32_t bci = 0; bci < code->length; bci += bytecode_length(code->bytes, bci)) {
        const char *complaint = check_instruction(&checker, bci);
        if (complaint)
            return arena_format(arena, "%s at offset %u", complaint, bci);
    }
    for (const ExceptionHandler *row = code->handlers; row != code->handlers + code->handler_count; row++) {
        bool has_good_end = row->end == code->length || is_start(&checker, row->end);
        if (!is_start(&checker, row->start) || !is_start(&checker, row->handler) || !has_good_end)
            return "Illegal exception table entry";
    }
    return nullptr;
}

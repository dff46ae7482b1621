#include "classfile/bytecode.h"

const OpcodeInfo opcode_table[OPCODE_COUNT] = {
#define OPCODE(name, mnemonic, length, effect, flow) { mnemonic, effect, length, FLOW_##flow },
#include "classfile/opcodes.def"
#undef OPCODE
};

Switch bytecode_switch(const uint8_t *code, uint32_t bci)
{
    const uint8_t *operands = code + align_up(bci + 1, 4);
    Switch instruction = {
        .bci = bci,
        .default_target = bci + read_u4(operands),
        .is_table = code[bci] == OP_TABLESWITCH,
    };
    if (instruction.is_table) {
        instruction.lowest_key = (int32_t)read_u4(operands + 4);
        instruction.count = read_u4(operands + 8) - read_u4(operands + 4) + 1;
        instruction.cases = operands + 12;
    } else {
        instruction.count = read_u4(operands + 4);
        instruction.cases = operands + 8;
    }
    return instruction;
}

uint32_t bytecode_variable_length(const uint8_t *code, uint32_t bci)
{
    if (code[bci] == OP_WIDE)
        return code[bci + 1] == OP_IINC ? 6 : 4;
    Switch instruction = bytecode_switch(code, bci);
    return (uint32_t)(instruction.cases - code) - bci + instruction.count * (instruction.is_table ? 4 : 8);
}

LocalAccess bytecode_local_access(const uint8_t *code, uint32_t bci)
{
    static const Kind kinds[] = { KIND_INT, KIND_LONG, KIND_FLOAT, KIND_DOUBLE, KIND_REFERENCE };
    const uint8_t *at = code + bci;
    if (at[0] >= OP_ILOAD_0 && at[0] <= OP_ALOAD_3)
        return (LocalAccess){ LOCAL_LOAD, kinds[(at[0] - OP_ILOAD_0) / 4], (at[0] - OP_ILOAD_0) % 4, 0 };
    if (at[0] >= OP_ISTORE_0 && at[0] <= OP_ASTORE_3)
        return (LocalAccess){ LOCAL_STORE, kinds[(at[0] - OP_ISTORE_0) / 4], (at[0] - OP_ISTORE_0) % 4, 0 };

    bool wide = at[0] == OP_WIDE;
    uint8_t opcode = at[wide];
    if (opcode >= OP_ILOAD && opcode <= OP_ALOAD)
        return (LocalAccess){ LOCAL_LOAD, kinds[opcode - OP_ILOAD], wide ? read_u2(at + 2) : at[1], 0 };
    if (opcode >= OP_ISTORE && opcode <= OP_ASTORE)
        return (LocalAccess){ LOCAL_STORE, kinds[opcode - OP_ISTORE], wide ? read_u2(at + 2) : at[1], 0 };
    if (opcode == OP_IINC && wide)
        return (LocalAccess){ LOCAL_INCREMENT, KIND_INT, read_u2(at + 2), (int16_t)read_u2(at + 4) };
    if (opcode == OP_IINC)
        return (LocalAccess){ LOCAL_INCREMENT, KIND_INT, at[1], (int8_t)at[2] };
    return (LocalAccess){ LOCAL_UNTOUCHED, KIND_VOID, 0, 0 };
}

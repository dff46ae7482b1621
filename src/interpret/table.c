#include "interpret/machine.h"

HandlerTable handler_table = { {
#define OPCODE(name, mnemonic, length, effect, flow) [OP_##name] = handle_##name,
#include "classfile/opcodes.def"
#undef OPCODE
#define X(name) [QUICK_##name] = handle_##name,
    QUICK_OPCODES(X)
#undef X
} };

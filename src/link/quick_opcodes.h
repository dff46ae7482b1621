/*
 * quick_opcodes.h: the instructions that exist only in the interpreter's copy of the code.
 *
 * A quick instruction has the length of the one that it replaces, and operands in the machine's byte order.
 * The operands are written before the opcode, and the instruction that is being replaced reads its own
 * from the original code, so threads need no lock to rewrite or to run it.
 */
#pragma once

#include "classfile/bytecode.h"
#include "layout/interpreter_layout.h"

/* clang-format off */
#define QUICK_OPCODES(X) \
    /* The operand is the field's offset. */ \
    X(GET_BYTE) X(GET_CHAR) X(GET_SHORT) X(GET_WORD) X(GET_LONG) \
    X(PUT_BOOLEAN) X(PUT_BYTE) X(PUT_SHORT) X(PUT_WORD) X(PUT_LONG) X(PUT_REFERENCE) \
    /* The operand is a resolved constant. The ANY forms check whether a class is initialized. */ \
    X(GET_ANY) X(PUT_ANY) X(GET_STATIC_WORD) X(GET_STATIC_LONG) X(GET_STATIC_ANY) X(PUT_STATIC_ANY) \
    X(CALL_STATIC) X(CALL_STATIC_ANY) X(CALL_DIRECT) X(CALL_VIRTUAL) X(CALL_INTERFACE) \
    X(CALL_THROUGH_INTERFACE) X(NEW_INSTANCE) X(CAST) X(IS_INSTANCE) X(LOAD_ROOT) X(LOAD_ROOT_WIDE) \
    /* The operand indexes the body's linked calls. */ \
    X(CALL_LINKED) \
    /* aload_0 before a getfield that is not quick yet, and before a GET_WORD. */ \
    X(THIS_BEFORE_FIELD) X(THIS_GET_WORD) \
    /* A return that narrows its result or unlocks. */ \
    X(RETURN_CAREFULLY) \
    /* In place of the dload_0 that begins StrictMath.sqrt, whose own code is a long computation. */ \
    X(RETURN_SQUARE_ROOT) \
    /* The whole code of a method that has none, and of an entry frame. */ \
    X(RUN_NATIVE) X(THROW_ABSTRACT) X(FORWARD) X(EXIT)
/* clang-format on */

typedef enum : uint8_t {
    QUICK_BEFORE_FIRST = OPCODE_COUNT - 1,
#define X(name) QUICK_##name,
    QUICK_OPCODES(X)
#undef X
    QUICK_END,
} QuickOpcode;

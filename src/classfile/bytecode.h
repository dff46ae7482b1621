/*
 * bytecode.h: the instruction set, and how to read instructions.
 *
 * The readers trust their input: code has passed code_check before anything else sees it. `bci` is a
 * bytecode index, the offset of an instruction in its method.
 */
#pragma once

#include "classfile/kind.h"

typedef enum : uint8_t {
#define OPCODE(name, mnemonic, length, effect, flow) OP_##name,
#include "classfile/opcodes.def"
#undef OPCODE
    OPCODE_COUNT
} Opcode;

typedef enum : uint8_t {
    FLOW_NEXT,
    FLOW_BRANCH, /* to the target or the next instruction */
    FLOW_JUMP,
    FLOW_SWITCH,
    FLOW_LEAVE,      /* returns and athrow */
    FLOW_SUBROUTINE, /* jsr and ret, which only the decoder sees */
} Flow;

typedef struct {
    const char *mnemonic;
    char effect[6];
    uint8_t length;
    Flow flow;
} OpcodeInfo;

extern const OpcodeInfo opcode_table[OPCODE_COUNT];

/* One row of a method's exception table. The range excludes `end`; class 0 catches everything. */
typedef struct {
    uint16_t start;
    uint16_t end;
    uint16_t handler;
    uint16_t class_index;
} ExceptionHandler;

typedef struct {
    const uint8_t *bytes;
    const ExceptionHandler *handlers;
    uint32_t length;
    uint16_t handler_count;
    uint16_t max_locals;
    uint16_t max_stack;
} Bytecode;

static inline uint16_t read_u2(const uint8_t *bytes)
{
    return (uint16_t)(bytes[0] << 8 | bytes[1]);
}

static inline uint32_t read_u4(const uint8_t *bytes)
{
    return (uint32_t)read_u2(bytes) << 16 | read_u2(bytes + 2);
}

uint32_t bytecode_variable_length(const uint8_t *code, uint32_t bci);

static inline uint32_t bytecode_length(const uint8_t *code, uint32_t bci)
{
    uint32_t length = opcode_table[code[bci]].length;
    return length ? length : bytecode_variable_length(code, bci);
}

/* For FLOW_BRANCH, FLOW_JUMP and jsr. */
static inline uint32_t bytecode_target(const uint8_t *code, uint32_t bci)
{
    if (code[bci] == OP_GOTO_W || code[bci] == OP_JSR_W)
        return bci + read_u4(code + bci + 1);
    return bci + (uint32_t)(int16_t)read_u2(code + bci + 1);
}

/* A tableswitch or lookupswitch. Cases are numbered from 0, in ascending order of key. */
typedef struct {
    const uint8_t *cases;
    uint32_t bci;
    uint32_t count;
    uint32_t default_target;
    int32_t lowest_key; /* of a table */
    bool is_table;
} Switch;

Switch bytecode_switch(const uint8_t *code, uint32_t bci);

static inline int32_t switch_key(const Switch *instruction, uint32_t index)
{
    if (instruction->is_table)
        return (int32_t)((uint32_t)instruction->lowest_key + index);
    return (int32_t)read_u4(instruction->cases + (size_t)index * 8);
}

static inline uint32_t switch_target(const Switch *instruction, uint32_t index)
{
    size_t offset = instruction->is_table ? (size_t)index * 4 : (size_t)index * 8 + 4;
    return instruction->bci + read_u4(instruction->cases + offset);
}

typedef enum : uint8_t {
    LOCAL_UNTOUCHED,
    LOCAL_LOAD,
    LOCAL_STORE,
    LOCAL_INCREMENT,
} LocalAction;

/* What an instruction does to a local variable, whether in its short, ordinary or wide form. */
typedef struct {
    LocalAction action;
    Kind kind;
    uint16_t index;
    int16_t increment;
} LocalAccess;

LocalAccess bytecode_local_access(const uint8_t *code, uint32_t bci);

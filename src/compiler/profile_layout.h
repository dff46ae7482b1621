/*
 * profile_layout.h: what level-3 code records. A method's profile is a ProfileHead and then, in bytecode
 * order, a cell for each instruction that has one. Updates are not atomic.
 */
#pragma once

#include "classfile/bytecode.h"
#include "layout/object_layout.h"

typedef struct {
    uint32_t invocations;
    uint32_t backedges;
} ProfileHead;

typedef struct {
    uint32_t taken;
    uint32_t not_taken;
} BranchCell;

/* The first two classes seen. The first has no count of its own: it is what the others leave of the total. */
typedef struct {
    NarrowClass first;
    uint32_t total;
    NarrowClass second;
    uint32_t second_count;
    uint32_t other_count;
    uint32_t null_seen;
} TypeCell;

static inline bool profile_has_type_cell(uint8_t opcode)
{
    return opcode == OP_INVOKEVIRTUAL || opcode == OP_INVOKEINTERFACE || opcode == OP_CHECKCAST ||
           opcode == OP_INSTANCEOF || opcode == OP_AASTORE;
}

/* A switch has a count for each case, and then the default's. */
static inline uint32_t profile_cell_size(const uint8_t *code, uint32_t bci)
{
    switch (code[bci]) {
    case OP_IFEQ ... OP_IF_ACMPNE:
    case OP_IFNULL:
    case OP_IFNONNULL:
        return sizeof(BranchCell);
    case OP_TABLESWITCH:
    case OP_LOOKUPSWITCH:
        return (bytecode_switch(code, bci).count + 1) * sizeof(uint32_t);
    default:
        return profile_has_type_cell(code[bci]) ? sizeof(TypeCell) : 0;
    }
}

/* What RELOCATION_COUNTDOWNS points at. The interpreter and levels 2 and 3 count them down, racily. */
typedef struct {
    int32_t calls;
    int32_t loops;
} Countdowns;

/*
 * code_flow.h: what can be known about a method's frame from its bytecode alone.
 *
 * The collector's reference maps come from here, never from the verifier's tables, which trusted and old
 * classes need not have.
 */
#pragma once

#include "base/bit_set.h"
#include "classfile/class_file.h"

/* Whether the instructions can be read: valid opcodes, operands, branch targets, locals and constants.
 * Returns a complaint, or null. */
const char *code_check_structure(Arena *arena, const ClassFile *file, const Bytecode *code);

constexpr uint16_t NO_PRODUCER = UINT16_MAX;

/* An operand stack, as a chain from its top. Stacks share their lower parts. */
typedef struct OperandStack {
    const struct OperandStack *below;
    uint32_t depth;
    uint16_t producer; /* the bci that pushed the top slot, if it is the same on all paths */
    bool is_reference;
} OperandStack;

typedef struct {
    const OperandStack **before; /* by bci; null if unreachable */
    const char *complaint;       /* if a stack overflows or underflows, or paths disagree about one */
} OperandFlow;

/* The code is structurally sound, and has no subroutines. */
OperandFlow code_flow_operands(Arena *arena, const ClassFile *file, const Bytecode *code);

/* In place of a local's index. */
constexpr int32_t ADDRESS_IS_DROPPED = -1;
constexpr int32_t ADDRESS_IS_UNTRACEABLE = -2;

/* The one local in which the subroutine that starts at `entry` puts its return address. */
int32_t code_flow_return_address_home(const ClassFile *file, const Bytecode *code, uint32_t entry);

/* Adds the locals that hold a reference which may still be loaded, just before the instruction at `bci`. */
void code_flow_live_references(Arena *arena, const Bytecode *code, uint32_t bci, BitSet locals);

/* Given the arguments that are references, leaves the locals that hold one there on every path. */
void code_flow_stored_references(Arena *arena, const Bytecode *code, uint32_t bci, BitSet locals);

/* Rewrites code with a copy of each subroutine for each jsr. `original_indexes` receives, for each new
 * bci, the old one. Returns a complaint, or null. */
const char *code_inline_subroutines(Arena *arena, const ClassFile *file, Bytecode *code,
                                    const uint16_t **original_indexes);

/* emitter.h: what the files that write machine code share. */
#pragma once

#include "compiler/backend/machine.h"

/* Code out of line: it calls a routine for an instruction, and goes back if that returns. */
typedef struct {
    Label entry;
    Label resume;
    Routine routine;
    const Instruction *instruction;
    Move arguments[2];
    uint32_t argument_count;
    Operand slot; /* of a store to log */
    CodeSite site;
    bool has_site;
} SlowPath;

typedef struct {
    Label label;
    int64_t bits;
    bool fills_vector;
} PooledConstant;

typedef struct {
    Label label;
    const Block *block;
} JumpTable;

typedef struct {
    uint32_t offset;
    Label target;
} PendingCheck;

typedef struct {
    Assembler *assembler;
    Machine *machine;
    Arena *arena;
    CompiledCode *code;
    const Block *block;
    const Block *next_block;
    const Instruction *instruction;
    Value *holders[REGISTER_COUNT];
    VECTOR(SlowPath) slow_paths;
    VECTOR(PooledConstant) pool;
    VECTOR(JumpTable) tables;
    VECTOR(PendingCheck) checks;
} Emitter;

static inline Width width_of_type(Type type)
{
    return type_bits(type) == 64 ? WIDTH_64 : WIDTH_32;
}

/* NO_REGISTER if it is in none. */
static inline Register emitter_register(const Emitter *emitter, const Node *node)
{
    const Value *value = machine_value(emitter->machine, node);
    return value ? value->reg : NO_REGISTER;
}

static inline Label emitter_label(const Emitter *emitter, const Block *block)
{
    return machine_block(emitter->machine, machine_block(emitter->machine, block)->destination)->label;
}

/* ---- operands.c ---- */

/* A register, a slot, a number in the pool, or the folded load. Use it in the very next instruction. */
Operand emitter_operand(Emitter *emitter, const Node *node);

/* emit_vector with the operand of `right`. Without AVX that may take two instructions. */
void emitter_vector(Emitter *emitter, Encoding encoding, Register target, Register left, const Node *right);

/* Of an access, a length or a class. It may be in SCRATCH. Use it in the very next instruction. */
Operand emitter_address(Emitter *emitter, const Node *access);

/* Makes the next instruction the null check that the access's state stands for, if it has one. */
void emitter_check_null(Emitter *emitter, const Node *access);
Operand emitter_pool(Emitter *emitter, int64_t bits, bool fills_vector);

/* The move of a value from where it is now. */
Move emitter_move_of(const Emitter *emitter, Operand to, const Node *node);

/* These leave the flags alone. A move between two places in memory changes a scratch register. */
void emitter_move(Emitter *emitter, Move move);
void emitter_load(Emitter *emitter, Register target, const Node *node);
void emitter_move_all(Emitter *emitter, Move *moves, uint32_t count);
void emitter_write_data(Emitter *emitter);

/* ---- sites.c ---- */

/* Describes the current instruction's frame as it is now. */
CodeSite emitter_describe(Emitter *emitter);
void emitter_add_site(Emitter *emitter, CodeSite site);

/* For the current instruction. The pointer is good until the next slow path is made. */
SlowPath *emitter_slow_path(Emitter *emitter, Routine routine);
void slow_path_add_argument(Emitter *emitter, SlowPath *path, const Node *argument);

/* Where to go in order to deoptimize with the node's state and reason. */
Label emitter_exit(Emitter *emitter, const Node *node);
void emitter_write_slow_paths(Emitter *emitter);

/* ---- One for each group of operations ---- */

/* Sets the flags, and returns the condition under which the node's relation holds. */
Condition emit_relation(Emitter *emitter, const Node *node);

/* The immediate of a comparison that makes a mask. The relation does not hold for unordered values. */
uint8_t floating_predicate(Relation relation);
void emit_choice_node(Emitter *emitter, const Node *node, Register result);
void emit_integer_node(Emitter *emitter, const Node *node, Register result);
void emit_floating_node(Emitter *emitter, const Node *node, Register result);
void emit_conversion_node(Emitter *emitter, const Node *node, Register result);
void emit_vector_node(Emitter *emitter, const Node *node, Register result);
void emit_vector_access(Emitter *emitter, const Node *node, Register vector, Operand address);
void emit_masked_access(Emitter *emitter, const Node *node, Register result);
void emit_memory_node(Emitter *emitter, const Node *node, Register result);
void emit_object_node(Emitter *emitter, const Node *node, Register result);

/* The opcode without its prefix, and what IR_NEGATE or IR_ABSOLUTE applies it to. */
Encoding floating_encoding(Operation op);
Operand emitter_sign_mask(Emitter *emitter, Operation op, Kind kind);

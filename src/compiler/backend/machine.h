/*
 * machine.h: the optimizer's x86-64 back end.
 *
 * Selection turns nodes into instructions that say what they need of their operands. The allocator walks
 * the blocks once, in order, and splits a value's range wherever it runs out of registers; it leaves a list
 * of steps for each block. The emitter replays the steps, so it always knows where each value is.
 *
 * Invariants:
 *  - A live value is in at most one register. If it is in none, it is in its frame slot.
 *  - rax and xmm15 hold no value. Any instruction may use them.
 *  - Ints and references are zero-extended in registers.
 */
#pragma once

#include "base/bit_set.h"
#include "compiler/backend/backend.h"
#include "compiler/x86_64/sequences.h"

typedef uint32_t RegisterSet;

constexpr Register SCRATCH = RAX;
constexpr Register VECTOR_SCRATCH = XMM15;
constexpr Register REDUCTION_TEMPORARY = XMM14;
constexpr RegisterSet GENERAL_REGISTERS = 0xffffU & ~(1U << RAX | 1U << RSP | 1U << RBP | 1U << R15);
constexpr RegisterSet VECTOR_REGISTERS = 0x7fffU << XMM0;
constexpr RegisterSet ALL_REGISTERS = GENERAL_REGISTERS | VECTOR_REGISTERS;
constexpr RegisterSet PRESERVED_BY_C = 1U << RBX | 1U << R12 | 1U << R13 | 1U << R14;

static inline RegisterSet register_bit(Register reg)
{
    return reg == NO_REGISTER ? 0 : 1U << reg;
}

static inline Register register_first(RegisterSet set)
{
    return (Register)__builtin_ctz(set);
}

#define FOR_EACH_REGISTER(reg, set) \
    for (RegisterSet rest = (set), reg; rest && (reg = register_first(rest), true); rest &= rest - 1)

typedef struct {
    uint32_t position;
    float frequency;
    Register wanted; /* by a call */
} UsePoint;

typedef struct Value {
    Node *node;
    struct Value *phi;     /* one that it flows into, whose register it would like */
    VECTOR(UsePoint) uses; /* in order. Frame states are not among them, being content with a slot */
    uint32_t next_use;
    uint32_t index; /* in live sets; values are numbered in the order of their definitions */
    uint32_t first_position;
    uint32_t last_position;
    float save_cost; /* of saving it only where it loses its register */
    int32_t slot;    /* from the frame pointer */
    bool needs_slot;
    bool is_saved_at_definition;
    Register last_register;

    /* Where it is now, for the allocator and then for the emitter. */
    Register reg;
    bool is_saved;
} Value;

typedef VECTOR(Value *) ValueVector;

typedef struct {
    Value *value;
    bool needs_register;
} Use;

typedef struct {
    Node *node;
    Node *folded; /* a load that has become a memory operand */
    Use *uses;
    ValueVector dying;           /* values that nothing after it needs */
    ValueVector live_references; /* at a safepoint */
    uint32_t outliving_count;    /* so many of the first dying ones are its result, or in its state */
    RegisterSet clobbers;
    uint32_t position;
    uint16_t use_count;
    uint16_t reusable_count; /* so many of the first uses may share a register with the result */
    uint8_t temporary_count;
    Register temporaries[2];
    Register result;
} Instruction;

typedef enum : uint8_t {
    STEP_PLACE, /* brings the value into `reg`, from wherever it is */
    STEP_SAVE,  /* stores it in its slot, unless that was done at its definition */
    STEP_DROP,  /* takes its register away */
    STEP_RUN,
} StepKind;

typedef struct {
    StepKind kind;
    Register reg;
    union {
        Value *value;
        Instruction *instruction;
    };
} Step;

typedef struct {
    Value *holders[REGISTER_COUNT];
    RegisterSet occupied;
    RegisterSet saved; /* those whose value is in its slot as well */
} RegisterFile;

typedef struct {
    Operand to;
    Operand from;
    const Node *constant; /* instead of `from` */
    Type type;
} Move;

typedef VECTOR(Move) MoveVector;

typedef struct {
    VECTOR(Instruction) instructions;
    VECTOR(Step) steps;
    MoveVector moves; /* all at once, before its jump */
    BitSet live_in;   /* without its phis */
    RegisterFile entry;
    RegisterFile exit;
    uint32_t first_value;
    uint32_t first_position;
    uint32_t last_position;
    Label label;
    Block *destination; /* where a jump to it may go instead, since it does nothing */
    bool is_aligned;

    /* Of a loop's header. */
    uint8_t pressure[2]; /* how many of the loop's own values are live at once: general, then vector */
    float call_frequency;
    uint32_t first_call_position;
} MachineBlock;

typedef struct {
    Graph *graph;
    Arena *arena;
    MachineBlock *blocks; /* by id */
    Value **value_of;     /* by node id */
    ValueVector values;   /* without the constants */
    BlockVector layout;
    uint32_t frame_size;
    bool needs_frame;
} Machine;

static inline Value *machine_value(const Machine *machine, const Node *node)
{
    return machine->value_of[node->id];
}

static inline MachineBlock *machine_block(const Machine *machine, const Block *block)
{
    return &machine->blocks[block->id];
}

static inline bool value_is_constant(const Value *value)
{
    return !value->node->block;
}

static inline bool type_uses_vector_register(Type type)
{
    return type >= TYPE_FLOAT;
}

static inline RegisterSet value_registers(const Value *value)
{
    return type_uses_vector_register(value->node->type) ? VECTOR_REGISTERS : GENERAL_REGISTERS;
}

static inline Register register_file_find(const RegisterFile *file, const Value *value)
{
    FOR_EACH_REGISTER (reg, file->occupied & value_registers(value)) {
        if (file->holders[reg] == value)
            return (Register)reg;
    }
    return NO_REGISTER;
}

/* Of registers, frame slots and places in the thread. */
static inline bool operand_equals(Operand first, Operand second)
{
    return first.form == second.form && first.base == second.base &&
           first.displacement == second.displacement;
}

static inline bool node_is_immediate(const Node *node)
{
    return node_is_constant(node) && node->constant == (int32_t)node->constant &&
           (type_is_integer(node->type) || (node->type == TYPE_REFERENCE && !node->constant));
}

static inline bool node_is_safepoint(const Node *node)
{
    return node_is(node, IS_SAFEPOINT) && node->state;
}

/* ---- selection.c ---- */

void machine_select(Machine *machine);

/* The class whose static fields `base` holds, if it is such a constant. */
ClassId machine_statics_of(const Machine *machine, const Node *base);

/* Where a parameter arrives. */
Operand machine_parameter_place(const Node *parameter);

/* ---- liveness.c ---- */

void machine_find_liveness(Machine *machine);

/* Fills in the instructions' `dying` and `live_references`. `live` is working space. */
void machine_find_deaths(Machine *machine, const Block *block, BitSet live);

/* ---- allocator.c, edges.c, layout.c and emitter.c ---- */

void machine_allocate_registers(Machine *machine);

/* Decides where values are saved, gives them slots, and finds the moves on each edge. */
void machine_resolve_edges(Machine *machine);
void machine_lay_out(Machine *machine);
void machine_emit(Machine *machine);

/* method_flow.h: a method's basic blocks, loops and live locals, from its bytecode alone. */
#pragma once

#include "base/bit_set.h"
#include "compiler/compilation.h"

typedef VECTOR(uint16_t) BlockNumbers;

typedef struct {
    uint32_t start;
    uint32_t end;
    BlockNumbers successors;
    uint32_t normal_count; /* the successors after these are handlers */
    BlockNumbers predecessors;
} CodeBlock;

/* The blocks that can be reached from one of them, in reverse postorder. */
typedef struct {
    BlockNumbers blocks;
    BitSet *assigned; /* by block: if an edge leads back to it, the locals that the loop writes */
} FlowOrder;

typedef struct {
    const Bytecode *code;
    VECTOR(CodeBlock) blocks;
    uint16_t *block_at; /* by bci */
    uint64_t *live;     /* by bci, `word_count` words */
    uint32_t word_count;
    FlowOrder from_start;
    uint32_t live_size; /* for the translator: 0 until it has been measured */
} MethodFlow;

MethodFlow *method_flow_create(Compilation *compilation, const Bytecode *code);

/* Leaves out the blocks that start below `floor`. */
FlowOrder method_flow_order(Arena *arena, const MethodFlow *flow, uint32_t entry_block, uint32_t floor);

/* The locals that may be read before they are written, from the start of the instruction at `bci`. */
static inline BitSet method_flow_live(const MethodFlow *flow, uint32_t bci)
{
    return (BitSet){ flow->live + (size_t)bci * flow->word_count, flow->word_count };
}

/* How a local that is live at the start of a block will be read. */
Kind method_flow_local_kind(Arena *arena, const MethodFlow *flow, uint32_t block, uint32_t local);

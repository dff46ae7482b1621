/* cloning.h: copies a region of the graph that has one entry, keeping the graph in SSA form. */
#pragma once

#include "compiler/ir/ir.h"

typedef struct {
    Graph *graph;
    uint32_t mark;  /* of the original blocks */
    Block **blocks; /* the copies, by the original's id */
    Node **nodes;   /* likewise */
} Clone;

/*
 * The graph is analyzed, and the region's first block dominates the others. No edge leaves it for a loop's
 * header. The entry's copy lists the same predecessors from outside as the original, and the caller must
 * share them out. Then the graph needs analyzing and simplifying.
 */
Clone clone_region(Graph *graph, BlockVector region);

/* Of a block that ends in a jump. Leaves the lists of predecessors to the caller. */
static inline void block_redirect(Block *jumper, Block *to)
{
    jumper->successors.items[0] = to;
}

uint32_t loop_node_count(const Graph *graph, const Loop *loop);
BlockVector loop_blocks(Graph *graph, const Loop *loop);

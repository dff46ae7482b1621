/* passes.h: the passes that passes.def lists. Each is described at the top of its file. */
#pragma once

#include "compiler/ir/ir.h"

/* Does nothing unless the graph's `needs_simplifying` is set. */
void simplify(Graph *graph);
void peel_loops(Graph *graph);
void duplicate_merges(Graph *graph);
void remove_allocations(Graph *graph);
void remove_checkpoints(Graph *graph);
void make_selects(Graph *graph);
void hoist_from_loops(Graph *graph);
void unroll_loops(Graph *graph);
void expand_loops(Graph *graph);
void remove_dead_code(Graph *graph);
void expand_vector_boxes(Graph *graph);
void remove_dead_stores(Graph *graph);
void sink_values(Graph *graph);
void remove_barriers(Graph *graph);
void sabotage(Graph *graph);

/* For tests. Returns whether there is a pass of that name. */
bool optimizer_run_pass(Graph *graph, const char *name);

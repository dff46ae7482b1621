/* passes.h: the passes that passes.def lists. Each is described at the top of its file. */
#pragma once

#include "compiler/ir/ir.h"

/* Does nothing unless the graph's `needs_simplifying` is set. */
void simplify(Graph *graph);
void remove_dead_code(Graph *graph);
void remove_barriers(Graph *graph);
void sabotage(Graph *graph);

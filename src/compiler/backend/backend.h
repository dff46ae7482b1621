/* backend.h: what the rest of the optimizer knows of the back end. */
#pragma once

#include "compiler/ir/ir.h"

/* The back end needs the scalar instructions of x86-64-v3. */
bool backend_supports_processor(const Compilation *compilation);
bool backend_has_vector_operation(Operation op, Kind lane);

/* Rewrites the graph into the forms that the processor has instructions for. */
void backend_lower(Graph *graph);

/* Sets the compilation's code. The graph is of no more use. */
void backend_generate(Graph *graph);

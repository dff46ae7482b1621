/* backend.h: what the rest of the optimizer knows of the back end. */
#pragma once

#include "compiler/ir/ir.h"

/* For the processor that is compiled for. Every x86-64 has the operations that no intrinsic makes. */
bool backend_has_operation(const Compilation *compilation, Operation op);
bool backend_has_vectors(const Compilation *compilation);
bool backend_has_vector_operation(Operation op, Kind lane);

/* Rewrites the graph into the forms that the processor has instructions for. */
void backend_lower(Graph *graph);

/* Sets the compilation's code. The graph is of no more use. */
void backend_generate(Graph *graph);

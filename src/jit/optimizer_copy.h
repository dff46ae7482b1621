/* optimizer_copy.h: the machine code that copies array elements for optimized code. */
#pragma once

#include "compiler/x86_64/sequences.h"

void write_COPY_SPARINGLY(Assembler *assembler);

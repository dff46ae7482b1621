/* disassembler.h: machine code as text. Zydis does the decoding, and is loaded when first needed. */
#pragma once

#include "compiler/compilation.h"

/* With the names of what it refers to. `installed` is where it now lies, or null. Asks the oracle. */
void disassemble_compilation(FILE *output, const Compilation *compilation, const uint8_t *installed);

/* The instructions around `pc`. Decoding starts at `start`, which must be an instruction's. */
void disassemble_around(FILE *output, const uint8_t *start, const uint8_t *pc, const uint8_t *end);

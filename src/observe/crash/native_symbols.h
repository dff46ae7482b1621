/* native_symbols.h: names for addresses in C code. */
#pragma once

#include <stdint.h>
#include <stdio.h>

/* One line: the kind of frame, the library and the function. It allocates nothing, so a crash can use it. */
void native_symbol_print(const uint8_t *address, FILE *output);

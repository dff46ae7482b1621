/* fuzz.h: what the fuzz targets share. Each other C file here is a target; docs/contributing.md lists them.
 */
#pragma once

#include "base/bytes.h"

#include <stdio.h>

/* Each target defines this. */
void fuzz(Arena *arena, Bytes input);

/* Whatever file is opened for reading has these bytes. Whatever is written is dropped. */
void fuzz_serve_file(Bytes contents);

/* A stream that drops what it is given. */
FILE *fuzz_sink(void);

static inline char *fuzz_text(Arena *arena, Bytes input)
{
    return arena_copy_text(arena, (const char *)input.data, input.length);
}

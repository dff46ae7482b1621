/* text_stream.h: collecting in memory what is printed to a FILE. */
#pragma once

#include "base/reserve.h"

#include <stdio.h>

/* As open_memstream, but never null: a refusal draws on the reserve. */
static inline FILE *text_stream_open(char **text, size_t *length)
{
    FILE *stream;
    while (!(stream = open_memstream(text, length)))
        reserve_spend(MEMORY_OTHER, BUFSIZ);
    return stream;
}

/* given_names.h: interning the names that a program looks up, which are kept for good. */
#pragma once

#include "object/metadata.h"
#include "object/upcalls.h"

#include <string.h>

/* Null, with OutOfMemoryError, if the name is new and metadata is at its limit. Otherwise no safepoint. */
static inline const Symbol *symbol_of_given(Thread *thread, const char *text)
{
    if (LIKELY(!metadata_is_nearly_exhausted()))
        return symbol_of(text);
    SymbolSearch search = { .text = { text, (uint32_t)strlen(text) } };
    symbols_find(&search, 1);
    if (!search.found)
        throw_out_of_memory(thread, "Metaspace");
    return search.found;
}

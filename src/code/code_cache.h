/* code_cache.h: the executable memory, in the first 2 GB. Callers exclude each other. */
#pragma once

#include "code/installed_code.h"

constexpr size_t CODE_SIZE_LIMIT = 2 * MEGABYTE;

/* Null if the cache is full. `owner`, which is null for stubs, is what code_find answers from then on. */
uint8_t *code_cache_allocate(size_t size, InstalledCode *owner);

/* Only in a pause. The space is used again after the next code_cache_gather_free_space. */
void code_cache_release(const uint8_t *start);
void code_cache_gather_free_space(void);
void code_cache_discard_free_pages(void);

bool code_cache_contains(CodeAddress pc);

typedef struct {
    size_t size;
    size_t used;
    size_t most_used;
    const uint8_t *start;
    uint32_t times_full;
} CodeCacheUsage;

CodeCacheUsage code_cache_usage(void);

/*
 * code_cache.c: blocks are runs of granules. A map says, for each granule, how many are left to its
 * block's end, and the block's last word points to its owner. So code_find takes two loads and no lock.
 */
#include "code/code_cache.h"

#include "base/flags.h"

constexpr size_t GRANULE = 64;

/* How many free runs an allocation looks at before it takes fresh memory. */
constexpr uint32_t SEARCH_LIMIT = 24;

typedef struct {
    uint32_t first;
    uint32_t count;
} FreeRun;

static uint8_t *cache;
static uint32_t times_full;
static uint16_t *granules_to_end; /* 0 where free */
static uint32_t granule_limit;
static _Atomic uint32_t granules_touched;
static _Atomic uint32_t granules_used;
static VECTOR(FreeRun) free_runs;
static uint32_t next_run;

static void reserve(void)
{
    size_t size = align_up(flags.ReservedCodeCacheSize, PAGE_BYTES);
    if (size > IMMOVABLE_LOWEST - CODE_CACHE_LOWEST)
        size = IMMOVABLE_LOWEST - CODE_CACHE_LOWEST;
    if (size < CODE_SIZE_LIMIT)
        size = CODE_SIZE_LIMIT;
    granule_limit = (uint32_t)(size / GRANULE);
    cache = pages_reserve_between(CODE_CACHE_LOWEST, IMMOVABLE_LOWEST, size, PAGES_EXECUTABLE);
    granules_to_end = (uint16_t *)pages_reserve(granule_limit * sizeof *granules_to_end, PAGES_WRITABLE);
    if (!cache || !granules_to_end)
        FATAL("could not reserve %zu bytes for the code cache", size);
}

static bool take_free_run(uint32_t count, uint32_t search_limit, uint32_t *first)
{
    for (uint32_t tried = 0; tried < search_limit && tried < free_runs.count; tried++, next_run++) {
        next_run %= free_runs.count;
        FreeRun *run = &free_runs.items[next_run];
        if (run->count < count)
            continue;
        *first = run->first;
        run->first += count;
        run->count -= count;
        if (run->count == 0)
            *run = VECTOR_POP(&free_runs);
        return true;
    }
    return false;
}

static InstalledCode **owner_slot(size_t granule)
{
    return (InstalledCode **)(cache + (granule + granules_to_end[granule]) * GRANULE) - 1;
}

uint8_t *code_cache_allocate(size_t size, InstalledCode *owner)
{
    CHECK(size <= CODE_SIZE_LIMIT);
    if (!cache)
        reserve();
    uint32_t count = (uint32_t)(align_up(size + sizeof(InstalledCode *), GRANULE) / GRANULE);
    uint32_t first;
    bool has_fresh_room = count <= granule_limit - granules_touched;
    if (!take_free_run(count, has_fresh_room ? SEARCH_LIMIT : UINT32_MAX, &first)) {
        times_full += !has_fresh_room;
        if (!has_fresh_room)
            return nullptr;
        first = atomic_fetch_add(&granules_touched, count);
        pages_note_growth(cache + first * GRANULE, cache + (first + count) * GRANULE);
        memory_charge(MEMORY_CODE, (ptrdiff_t)(count * GRANULE));
    }
    for (uint32_t i = 0; i < count; i++)
        granules_to_end[first + i] = (uint16_t)(count - i);
    granules_used += count;
    *owner_slot(first) = owner;
    return cache + first * GRANULE;
}

void code_cache_release(const uint8_t *start)
{
    uint16_t *map = &granules_to_end[(size_t)(start - cache) / GRANULE];
    granules_used -= *map;
    memset(map, 0, *map * sizeof *map);
}

void code_cache_gather_free_space(void)
{
    free_runs.count = 0;
    for (uint32_t granule = 0, end = granules_touched; granule < end;) {
        uint32_t first = granule;
        while (granule < end && granules_to_end[granule] == 0)
            granule++;
        if (granule > first)
            VECTOR_APPEND(MEMORY_CODE, &free_runs, { first, granule - first });
        else
            granule += granules_to_end[granule];
    }
}

CodeCacheUsage code_cache_usage(void)
{
    return (CodeCacheUsage){ cache ? granule_limit * GRANULE : flags.ReservedCodeCacheSize,
                             granules_used * GRANULE, granules_touched * GRANULE, cache, times_full };
}

void code_cache_discard_free_pages(void)
{
    VECTOR_FOR_EACH (run, &free_runs) {
        size_t start = align_up(run->first * GRANULE, PAGE_BYTES);
        size_t end = align_down((run->first + run->count) * GRANULE, PAGE_BYTES);
        if (start < end)
            pages_discard(cache + start, end - start);
    }
}

bool code_cache_contains(CodeAddress pc)
{
    return (uintptr_t)pc - (uintptr_t)cache < granules_touched * GRANULE;
}

InstalledCode *code_find(CodeAddress pc)
{
    if (!code_cache_contains(pc))
        return nullptr;
    size_t granule = (size_t)(pc - cache) / GRANULE;
    return granules_to_end[granule] ? *owner_slot(granule) : nullptr;
}

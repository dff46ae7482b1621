#include "dump/draft.h"

#include <stdio.h>
#include <stdlib.h>

void dump_fail(const char *format, ...)
{
    SCRATCH_ARENA(scratch);
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "The archive cannot be made: %s\n", arena_format_list(&scratch, format, arguments));
    va_end(arguments);
    _Exit(1);
}

static size_t region_limit(uint32_t region)
{
    return region < SNAPSHOT_REGION_COUNT ? SNAPSHOT_REGION_LIMIT : ARCHIVE_SIZE_LIMIT / 2;
}

void draft_start(Draft *draft)
{
    *draft = (Draft){ .arena.account = MEMORY_OTHER };
    for (uint32_t region = 0; region < ARCHIVE_REGION_COUNT; region++) {
        uintptr_t lowest = (uintptr_t)snapshot_region_start(region);
        size_t limit = region_limit(region);
        draft->regions[region].start =
            region < SNAPSHOT_REGION_COUNT
                ? pages_reserve_between(lowest, lowest + limit, limit, PAGES_WRITABLE)
                : pages_reserve(limit, PAGES_WRITABLE);
        if (!draft->regions[region].start)
            dump_fail("its addresses are taken");
    }
}

void *draft_add(Draft *draft, ArchiveRegion region, const Layout *layout, const char *name, size_t size)
{
    RegionDraft *target = &draft->regions[region];
    if (size == 0)
        return nullptr;
    size = align_up(size, 8);
    if (size > region_limit(region) - target->size)
        dump_fail("one of its regions would exceed the limit of %zu MB", region_limit(region) / MEGABYTE);
    VECTOR_PUSH(&draft->arena, &target->items, { layout, name, target->size, (uint32_t)size });
    target->size += (uint32_t)size;
    return target->start + target->size - size;
}

void *draft_copy(Draft *draft, ArchiveRegion region, const Layout *layout, const char *name,
                 const void *source, size_t size)
{
    return size ? memcpy(draft_add(draft, region, layout, name, size), source, size) : nullptr;
}

void draft_name_record(Draft *draft, Fingerprint key, uint32_t start)
{
    const RegionDraft *records = &draft->regions[ARCHIVE_RECORDS];
    if (!key || number_map_get(&draft->record_keys, key))
        return;
    number_map_put(&draft->arena, &draft->record_keys, key, true);
    uint32_t size = records->size - start;
    VECTOR_PUSH(&draft->arena, &draft->records,
                { key, fingerprint_of(records->start + start, size), start, size });
}

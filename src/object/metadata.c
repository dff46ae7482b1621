#include "object/metadata.h"

#include "base/memory.h"

#include <stdatomic.h>
#include <string.h>

constexpr size_t METADATA_BYTES = 768 * MEGABYTE;
constexpr size_t SMALLEST_CHUNK = 2 * KILOBYTE;
constexpr size_t LARGEST_CHUNK = 64 * KILOBYTE;

static uint8_t *space;
static _Atomic size_t space_used;

void metadata_initialize(void)
{
    space = pages_reserve_between(METADATA_LOWEST, CODE_CACHE_LOWEST, METADATA_BYTES, PAGES_WRITABLE);
    if (!space)
        FATAL("no room for class metadata in the first 2 GB of the address space");
}

static uint8_t *take_chunk(size_t size)
{
    size_t start = atomic_fetch_add(&space_used, size);
    if (start + size > METADATA_BYTES)
        FATAL("class metadata exceeds its limit of %zu MB", METADATA_BYTES / MEGABYTE);
    memory_charge(MEMORY_METADATA, (ptrdiff_t)size);
    return space + start;
}

void *metadata_allocate_unlocked(MetadataArena *arena, size_t size)
{
    size = align_up(size, 8);
    if (UNLIKELY((size_t)(arena->end - arena->next) <= size)) {
        /* Chunks grow with the loader, since most loaders define one or two classes. */
        size_t chunk = arena->size / 4 < LARGEST_CHUNK ? align_up(arena->size / 4, 8) : LARGEST_CHUNK;
        chunk = chunk < SMALLEST_CHUNK ? SMALLEST_CHUNK : chunk;
        if (size > chunk / 8) {
            arena->size += size;
            return take_chunk(size);
        }
        arena->next = take_chunk(chunk);
        arena->end = arena->next + chunk;
        arena->size += chunk;
    }
    arena->next += size;
    return arena->next - size;
}

void *metadata_allocate(MetadataArena *arena, size_t size)
{
    HOLD(&arena->lock);
    return metadata_allocate_unlocked(arena, size);
}

void *metadata_copy(MetadataArena *arena, const void *source, size_t size)
{
    return size ? memcpy(metadata_allocate(arena, size), source, size) : nullptr;
}

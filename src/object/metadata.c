#include "object/metadata.h"

#include "base/memory.h"

#include <stdatomic.h>
#include <string.h>

constexpr size_t SMALLEST_CHUNK = KILOBYTE;
constexpr size_t LARGEST_CHUNK = 64 * KILOBYTE;

/* A chunk that can be released has one of four sizes between each two powers of two. */
constexpr uint32_t SIZE_CLASS_COUNT = 4 * 32;
constexpr size_t SMALLEST_SIZE_CLASS = 64;

/* The start of such a chunk. */
struct MetadataChunk {
    uint32_t next;
    uint32_t size;
};

static uint8_t *space;
static _Atomic size_t space_used;
static _Atomic size_t releasable_bytes;
static Mutex free_lock;
static uint32_t free_chunks[SIZE_CLASS_COUNT]; /* zero after their headers */

void metadata_initialize(void)
{
    space = pages_reserve_between(METADATA_LOWEST, CODE_CACHE_LOWEST, METADATA_BYTES, PAGES_WRITABLE);
    if (!space)
        FATAL("no room for class metadata in the first 2 GB of the address space");
}

bool metadata_space_contains(const void *start, size_t size)
{
    return (uintptr_t)start - (uintptr_t)space <= METADATA_BYTES - size;
}

static uint8_t *take_fresh(size_t size)
{
    size_t start = atomic_fetch_add(&space_used, size);
    if (start + size > METADATA_BYTES)
        FATAL("class metadata exceeds its limit of %zu MB", METADATA_BYTES / MEGABYTE);
    pages_note_growth(space + start, space + start + size);
    return space + start;
}

static uint32_t size_class_shift(size_t size)
{
    return 61 - (uint32_t)__builtin_clzll(size);
}

static uint32_t *free_list(size_t size)
{
    return &free_chunks[4 * size_class_shift(size) + (size >> size_class_shift(size)) % 4];
}

static MetadataChunk *take_releasable(size_t size)
{
    HOLD(&free_lock);
    MetadataChunk *chunk = FROM_LOW_ADDRESS(MetadataChunk, *free_list(size));
    if (!chunk)
        return (MetadataChunk *)take_fresh(size);
    *free_list(size) = chunk->next;
    return chunk;
}

/* Returns at least `*size` bytes, and says how many. */
static uint8_t *take_chunk(MetadataArena *arena, size_t *size)
{
    if (!arena->is_releasable) {
        arena->size += *size;
        memory_charge(MEMORY_METADATA, (ptrdiff_t)*size);
        return take_fresh(*size);
    }
    size_t whole = align_up(*size + sizeof(MetadataChunk), SMALLEST_SIZE_CLASS);
    whole = align_up(whole, (size_t)1 << size_class_shift(whole));
    MetadataChunk *chunk = take_releasable(whole);
    *chunk = (MetadataChunk){ low_address(arena->chunks), (uint32_t)whole };
    arena->chunks = chunk;
    arena->size += whole;
    releasable_bytes += whole;
    memory_charge(MEMORY_METADATA, (ptrdiff_t)whole);
    *size = whole - sizeof *chunk;
    return (uint8_t *)(chunk + 1);
}

void *metadata_allocate_unlocked(MetadataArena *arena, size_t size)
{
    size = align_up(size, 8);
    if (UNLIKELY((size_t)(arena->end - arena->next) <= size)) {
        /* Chunks grow with the arena, since most hold one or two classes. */
        size_t chunk = arena->size / 4 < LARGEST_CHUNK ? align_up(arena->size / 4, 8) : LARGEST_CHUNK;
        chunk = (chunk < SMALLEST_CHUNK ? SMALLEST_CHUNK : chunk) - sizeof(MetadataChunk);
        if (size > chunk / 4)
            return take_chunk(arena, &size);
        arena->next = take_chunk(arena, &chunk);
        arena->end = arena->next + chunk;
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

/* Whole pages go back to the system, if there are enough to be worth a call. */
static void clear(uint8_t *start, uint8_t *end)
{
    uint8_t *first_page = (uint8_t *)align_up((uintptr_t)start, PAGE_BYTES);
    uint8_t *last_page = (uint8_t *)align_down((uintptr_t)end, PAGE_BYTES);
    if (last_page < first_page + 2 * PAGE_BYTES) {
        memset(start, 0, (size_t)(end - start));
        return;
    }
    memset(start, 0, (size_t)(first_page - start));
    pages_discard(first_page, (size_t)(last_page - first_page));
    memset(last_page, 0, (size_t)(end - last_page));
}

void metadata_release(const MetadataArena *arena)
{
    HOLD(&free_lock);
    releasable_bytes -= arena->size;
    memory_charge(MEMORY_METADATA, -(ptrdiff_t)arena->size);
    for (MetadataChunk *chunk = arena->chunks, *next; chunk; chunk = next) {
        next = FROM_LOW_ADDRESS(MetadataChunk, chunk->next);
        clear((uint8_t *)(chunk + 1), (uint8_t *)chunk + chunk->size);
        chunk->next = *free_list(chunk->size);
        *free_list(chunk->size) = low_address(chunk);
    }
}

size_t metadata_releasable_bytes(void)
{
    return releasable_bytes;
}

bool metadata_is_nearly_exhausted(void)
{
    return space_used > METADATA_BYTES / 16 * 15 && memory_in_use(MEMORY_METADATA) > METADATA_BYTES / 2;
}

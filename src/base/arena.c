#include "base/arena.h"

#include "base/reserve.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct ArenaChunk {
    ArenaChunk *previous;
    size_t size;
};

constexpr size_t SMALLEST_CHUNK = 8 * KILOBYTE;

/* Below the size at which malloc maps and unmaps each block, which costs a page fault for every page. */
constexpr size_t LARGEST_ORDINARY_CHUNK = 96 * KILOBYTE;

void arena_grow(Arena *arena, size_t size)
{
    size_t chunk_size = arena->size < SMALLEST_CHUNK ? SMALLEST_CHUNK : arena->size;
    if (chunk_size > LARGEST_ORDINARY_CHUNK)
        chunk_size = LARGEST_ORDINARY_CHUNK;
    if (chunk_size < size + sizeof(ArenaChunk))
        chunk_size = size + sizeof(ArenaChunk);
    if (arena->on_limit && arena->size + chunk_size > arena->limit)
        arena->on_limit();

    ArenaChunk *chunk;
    while (!(chunk = malloc(chunk_size)))
        reserve_spend(arena->account, chunk_size);
    memory_charge(arena->account, (ptrdiff_t)chunk_size);
    *chunk = (ArenaChunk){ .previous = arena->chunks, .size = chunk_size };
    arena->chunks = chunk;
    arena->size += chunk_size;
    arena->next = (uint8_t *)(chunk + 1);
    arena->end = (uint8_t *)chunk + chunk_size;
    ASAN_POISON_MEMORY_REGION(arena->next, (size_t)(arena->end - arena->next));
}

void *arena_copy(Arena *arena, const void *source, size_t size)
{
    void *copy = arena_allocate_uninitialized(arena, size);
    return size ? memcpy(copy, source, size) : copy;
}

char *arena_copy_text(Arena *arena, const char *text, size_t length)
{
    char *copy = arena_allocate_uninitialized(arena, length + 1);
    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *arena_format_list(Arena *arena, const char *format, va_list arguments)
{
    va_list copy;
    va_copy(copy, arguments);
    size_t size = (size_t)vsnprintf(nullptr, 0, format, copy) + 1;
    va_end(copy);

    char *text = arena_allocate_uninitialized(arena, size);
    vsnprintf(text, size, format, arguments);
    return text;
}

char *arena_format(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_format_list(arena, format, arguments);
    va_end(arguments);
    return text;
}

void arena_release(Arena *arena)
{
    while (arena->chunks) {
        ArenaChunk *chunk = arena->chunks;
        arena->chunks = chunk->previous;
        memory_release(arena->account, chunk, chunk->size);
    }
    *arena = (Arena){ .account = arena->account };
}

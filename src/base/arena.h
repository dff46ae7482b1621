/*
 * arena.h: memory that is allocated piece by piece and released all at once. An arena belongs to one
 * thread at a time. `Arena arena = { .account = MEMORY_COMPILER };` is an empty one.
 */
#pragma once

#include "base/memory.h"
#include "base/sanitizer.h"

#include <stdarg.h>
#include <string.h>

/* Under AddressSanitizer whatever has not been handed out is poisoned, with a gap after each block. */
constexpr size_t ARENA_GAP = IS_SANITIZED ? 16 : 0;

typedef struct ArenaChunk ArenaChunk;

typedef struct {
    uint8_t *next;
    uint8_t *end;
    ArenaChunk *chunks;
    size_t size; /* of all chunks */
    size_t limit;
    void (*on_limit)(void); /* if not null, called before it grows past the limit */
    MemoryAccount account;
} Arena;

void arena_grow(Arena *arena, size_t size);

/* Eight-byte aligned, with arbitrary contents. */
static inline void *arena_allocate_uninitialized(Arena *arena, size_t size)
{
    size_t taken = align_up(size, 8) + ARENA_GAP;
    if (UNLIKELY((size_t)(arena->end - arena->next) <= taken))
        arena_grow(arena, taken);
    uint8_t *block = arena->next;
    arena->next += taken;
    ASAN_UNPOISON_MEMORY_REGION(block, size);
    return block;
}

static inline void *arena_allocate(Arena *arena, size_t size)
{
    return memset(arena_allocate_uninitialized(arena, size), 0, size);
}

#define ARENA_NEW(arena, Type) ((Type *)arena_allocate(arena, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_allocate(arena, sizeof(Type) * (size_t)(count)))

void *arena_copy(Arena *arena, const void *source, size_t size);

/* Copies `length` bytes and adds a terminator. */
char *arena_copy_text(Arena *arena, const char *text, size_t length);
PRINTF_LIKE(2) char *arena_format(Arena *arena, const char *format, ...);
char *arena_format_list(Arena *arena, const char *format, va_list arguments);

/* Leaves the arena empty and ready for use. */
void arena_release(Arena *arena);

/* Declares an arena that is released when its block ends. */
#define SCRATCH_ARENA(name) __attribute__((cleanup(arena_release))) Arena name = { .account = MEMORY_OTHER }

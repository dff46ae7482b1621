#include "base/vector.h"

static uint32_t next_capacity(uint32_t capacity)
{
    CHECK(capacity < UINT32_MAX / 2);
    return capacity ? capacity * 2 : 4;
}

void *vector_grow_in_arena(Arena *arena, const void *items, uint32_t *capacity, size_t item_size)
{
    size_t old_size = *capacity * item_size;
    *capacity = next_capacity(*capacity);
    void *grown = arena_allocate_uninitialized(arena, *capacity * item_size);
    return old_size ? memcpy(grown, items, old_size) : grown;
}

void *vector_grow_on_heap(MemoryAccount account, void *items, uint32_t *capacity, size_t item_size)
{
    size_t old_size = *capacity * item_size;
    *capacity = next_capacity(*capacity);
    return memory_resize(account, items, old_size, *capacity * item_size);
}

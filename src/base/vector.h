/*
 * vector.h: typed arrays that grow. A zeroed vector is empty.
 *
 *     typedef VECTOR(Block *) BlockVector;
 *
 * A vector lives either in an arena (VECTOR_PUSH) or on the C heap (VECTOR_APPEND, VECTOR_RELEASE), never
 * both. Growing moves the items. The macros evaluate `vector` more than once.
 */
#pragma once

#include "base/arena.h"

#define VECTOR(Type)       \
    struct {               \
        Type *items;       \
        uint32_t count;    \
        uint32_t capacity; \
    }

void *vector_grow_in_arena(Arena *arena, const void *items, uint32_t *capacity, size_t item_size);
void *vector_grow_on_heap(MemoryAccount account, void *items, uint32_t *capacity, size_t item_size);
void vector_release_on_heap(MemoryAccount account, void *items, size_t size);

#define VECTOR_ITEM_SIZE(vector) sizeof(typeof(*(vector)->items))

#define VECTOR_ADD_WITH(grow, owner, vector, ...)                                                          \
    do {                                                                                                   \
        typeof(*(vector)->items) added_item = __VA_ARGS__;                                                 \
        if (UNLIKELY((vector)->count == (vector)->capacity))                                               \
            (vector)->items = grow(owner, (vector)->items, &(vector)->capacity, VECTOR_ITEM_SIZE(vector)); \
        (vector)->items[(vector)->count++] = added_item;                                                   \
    } while (0)

#define VECTOR_PUSH(arena, vector, ...) VECTOR_ADD_WITH(vector_grow_in_arena, arena, vector, __VA_ARGS__)
#define VECTOR_APPEND(account, vector, ...) VECTOR_ADD_WITH(vector_grow_on_heap, account, vector, __VA_ARGS__)

#define VECTOR_RELEASE(account, vector)                                                                 \
    do {                                                                                                \
        vector_release_on_heap(account, (vector)->items, (vector)->capacity *VECTOR_ITEM_SIZE(vector)); \
        *(vector) = (typeof(*(vector))){};                                                              \
    } while (0)

/* Empties one on the C heap, and frees it if it is far larger than `needed` items. */
#define VECTOR_RECYCLE(account, vector, needed)           \
    do {                                                  \
        if ((vector)->capacity / 8 > (needed) + KILOBYTE) \
            VECTOR_RELEASE(account, vector);              \
        (vector)->count = 0;                              \
    } while (0)

#define VECTOR_POP(vector) ((vector)->items[--(vector)->count])
#define VECTOR_LAST(vector) ((vector)->items[(vector)->count - 1])

/* `item` points at each element in turn. The vector must not grow meanwhile. */
#define VECTOR_FOR_EACH(item, vector)                                                                      \
    for (typeof_unqual((vector)->items) item = (vector)->items; item != (vector)->items + (vector)->count; \
         item++)

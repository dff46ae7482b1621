#include "base/vector.h"

#include <sys/mman.h>

/* From this size on a vector is mapped, so that only the part in use is resident, and none
 * once it is freed. */
constexpr size_t MAPPED_BYTES = 256 * KILOBYTE;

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

/* Near the limit on mappings, the kernel refuses to move one before it refuses a new one. */
static void *remap(MemoryAccount account, void *items, size_t old_size, size_t size)
{
    void *grown = mremap(items, old_size, size, MREMAP_MAYMOVE);
    if (grown != MAP_FAILED)
        return grown;
    grown = memcpy(pages_require(account, size), items, old_size);
    pages_release(items, old_size);
    return grown;
}

void *vector_grow_on_heap(MemoryAccount account, void *items, uint32_t *capacity, size_t item_size)
{
    size_t old_size = *capacity * item_size;
    *capacity = next_capacity(*capacity);
    size_t size = *capacity * item_size;
    if (size < MAPPED_BYTES)
        return memory_resize(account, items, old_size, size);
    void *grown =
        old_size < MAPPED_BYTES ? pages_require(account, size) : remap(account, items, old_size, size);
    if (old_size < MAPPED_BYTES && items) {
        memcpy(grown, items, old_size);
        memory_release(account, items, old_size);
        old_size = 0;
    }
    memory_charge(account, (ptrdiff_t)(size - old_size));
    return grown;
}

void vector_release_on_heap(MemoryAccount account, void *items, size_t size)
{
    if (size < MAPPED_BYTES) {
        memory_release(account, items, size);
        return;
    }
    pages_release(items, size);
    memory_charge(account, -(ptrdiff_t)size);
}

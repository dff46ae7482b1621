#include "heap/immovable.h"

#include "heap/heap.h"

constexpr size_t IMMOVABLE_BYTES = 256 * MEGABYTE;

ImmovableSpace immovable;

bool immovable_initialize(void)
{
    immovable.start =
        pages_reserve_between(IMMOVABLE_LOWEST, LOW_ADDRESS_LIMIT, IMMOVABLE_BYTES, PAGES_WRITABLE);
    immovable.top = immovable.start;
    return immovable.start;
}

Object *heap_new_immovable(const Class *class, size_t size)
{
    ASSERT(size % OBJECT_ALIGNMENT == 0);
    uint8_t *start = atomic_fetch_add(&immovable.top, (ptrdiff_t)size);
    if (start + size > immovable.start + IMMOVABLE_BYTES)
        FATAL("the classes' mirrors and static fields need more than %zu MB", IMMOVABLE_BYTES / MEGABYTE);
    memory_charge(MEMORY_HEAP, (ptrdiff_t)size);
    Object *object = (Object *)start;
    object->class = class_narrow(class);
    atomic_init(&object->status, STATUS_UNLOGGED);
    return object;
}

/* handles.c: global handles. Each strength has one range of slots, so an address tells which it is. */
#include "thread/handles.h"

constexpr size_t GLOBAL_HANDLE_LIMIT = 64 * MEGABYTE;

typedef struct {
    Reference *slots;
    uint32_t used;
    VECTOR(uint32_t) released;
} HandleRange;

static Mutex lock;
static HandleRange ranges[2];

Handle global_handle_new(GlobalStrength strength, const Object *object)
{
    HOLD(&lock);
    HandleRange *range = &ranges[strength];
    if (!range->slots)
        range->slots = (Reference *)pages_reserve(GLOBAL_HANDLE_LIMIT * sizeof(Reference), PAGES_WRITABLE);
    if (!range->slots || range->used == GLOBAL_HANDLE_LIMIT)
        FATAL("too many global references");
    Reference *slot = &range->slots[range->released.count ? VECTOR_POP(&range->released) : range->used++];
    *slot = reference_encode(object);
    return (Handle){ slot };
}

bool global_handle_is(GlobalStrength strength, Handle handle)
{
    const Reference *slots = ranges[strength].slots;
    return slots && (uintptr_t)handle.slot - (uintptr_t)slots < GLOBAL_HANDLE_LIMIT * sizeof(Reference);
}

void global_handle_release(Handle handle)
{
    GlobalStrength strength = global_handle_is(GLOBAL_WEAK, handle) ? GLOBAL_WEAK : GLOBAL_STRONG;
    if (!global_handle_is(strength, handle))
        return;
    HOLD(&lock);
    *handle.slot = (Reference){};
    VECTOR_APPEND(MEMORY_THREADS, &ranges[strength].released,
                  (uint32_t)(handle.slot - ranges[strength].slots));
}

void global_handles_visit(GlobalStrength strength, RootVisitor *visitor)
{
    const HandleRange *range = &ranges[strength];
    for (uint32_t i = 0; i < range->used; i++)
        visitor->visit(visitor, &range->slots[i]);
}

/* handles.c: global handles. Each strength has one range of slots, so an address tells which it is. */
#include "thread/handles.h"

constexpr size_t GLOBAL_HANDLE_LIMIT = 32 * MEGABYTE;

/* What native code must leave for the VM's own. */
constexpr size_t SPARE_HANDLES = MEGABYTE;

typedef struct {
    Reference *slots;
    uint32_t used;
    VECTOR(uint32_t) released;
} HandleRange;

static Mutex lock;
static HandleRange ranges[2];

/* Both at once, since the first is needed at start-up, when there are still addresses to be had. */
static void reserve_ranges(void)
{
    Reference *slots =
        (Reference *)pages_require(MEMORY_THREADS, 2 * GLOBAL_HANDLE_LIMIT * sizeof(Reference));
    ranges[GLOBAL_STRONG].slots = slots;
    ranges[GLOBAL_WEAK].slots = slots + GLOBAL_HANDLE_LIMIT;
}

bool global_handles_are_short(GlobalStrength strength)
{
    HOLD(&lock);
    return ranges[strength].used - ranges[strength].released.count >= GLOBAL_HANDLE_LIMIT - SPARE_HANDLES;
}

Handle global_handle_new(GlobalStrength strength, const Object *object)
{
    HOLD(&lock);
    HandleRange *range = &ranges[strength];
    if (!range->slots)
        reserve_ranges();
    if (range->used == GLOBAL_HANDLE_LIMIT && !range->released.count)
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

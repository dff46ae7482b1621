/* object_slots.h: finding the references in an object. */
#pragma once

#include "object/object.h"

/* For the collector's inner loops, where a function passed as an argument must become a direct call. */
#define SPECIALIZED __attribute__((always_inline)) static inline

typedef VECTOR(Object *) ObjectVector;

typedef struct {
    Reference *first;
    Reference *end;
} SlotRange;

typedef VECTOR(SlotRange) SlotRangeVector;
typedef VECTOR(Reference *) SlotVector;
typedef void (*SlotAction)(Reference *slot);

/* For a slot that the program or another worker may be storing into: it is read once. */
static inline Reference read_slot(const Reference *slot)
{
    return (Reference){ atomic_load_explicit((const _Atomic uint32_t *)&slot->bits, memory_order_relaxed) };
}

static inline SlotRange array_slots(const Object *array)
{
    Reference *first = ARRAY_ELEMENTS(Reference, array);
    return (SlotRange){ first, first + array_length(array) };
}

SPECIALIZED void range_each_slot(SlotRange range, SlotAction action)
{
    for (Reference *slot = range.first; slot != range.end; slot++)
        action(slot);
}

SPECIALIZED void run_each_slot(const Object *object, ReferenceRun run, SlotAction action)
{
    Reference *first = object_slot(object, run.offset);
#pragma clang loop unroll(disable)
    for (Reference *slot = first + run.count; slot-- != first;)
        action(slot);
}

/* Leaves out a referent. Goes backwards, so that a stack that the slots are pushed on yields the first
 * field first, and a copy lays objects out in the order in which programs tend to read them. */
SPECIALIZED void instance_each_slot(const Object *object, const Class *class, SlotAction action)
{
    for (uint32_t i = class->reference_run_count; i-- > 0;)
        run_each_slot(object, class->reference_runs[i], action);
}

/* Leaves out a referent. */
SPECIALIZED void object_each_slot(const Object *object, SlotAction action)
{
    const Class *class = object_class(object);
    if (class->head.shape == SHAPE_REFERENCE_ARRAY)
        range_each_slot(array_slots(object), action);
    else if (class->head.shape != SHAPE_PRIMITIVE_ARRAY)
        instance_each_slot(object, class, action);
    if (class->head.shape == SHAPE_MIRROR)
        run_each_slot(object, mirror_class(object)->static_references, action);
}

/* In a pause, nobody else changes a header. */
static inline void status_set_in_pause(Object *object, uint32_t set, uint32_t cleared)
{
    uint32_t status = atomic_load_explicit(&object->status, memory_order_relaxed);
    atomic_store_explicit(&object->status, (status & ~cleared) | set, memory_order_relaxed);
}

/* verify.c: a trace of the whole heap that shares no logic with the collector's, and checks
 * its invariants. */
#include "heap/collector.h"
#include "heap/immovable.h"
#include "heap/marking.h"
#include "heap/old_space.h"
#include "heap/references.h"
#include "heap/roots.h"
#include "heap/sparse_regions.h"
#include "heap/store_log.h"

#include <inttypes.h>

static struct {
    const char *when;
    bool old_space_was_swept;
    MarkBitmap visited;
    MarkBitmap logged; /* the words that hold a logged slot or a logged object's header */
    MarkBitmap noted;  /* those that hold a slot in a sparse batch's list */
    ObjectVector stack;
    const Object *holder; /* null while visiting roots */
} state;

[[noreturn]] static void fail(const char *complaint, const void *where, const Object *object)
{
    FATAL("the heap is unsound %s collection %" PRIu64 ": %s (object %p, found at %p, which is %s%s +%td)",
          state.when, heap_collection_count(), complaint, (const void *)object, where,
          state.holder ? "in a " : "a root", state.holder ? object_class(state.holder)->name->text : "",
          state.holder ? (const uint8_t *)where - (const uint8_t *)state.holder : 0);
}

static bool has_plausible_class(const Object *object)
{
    uint32_t address = object->class.bits;
    if (address < (snapshot ? SNAPSHOT_LOWEST : METADATA_LOWEST) || address >= CODE_CACHE_LOWEST ||
        address % sizeof(void *))
        return false;
    const Object *mirror = class_mirror(object_class(object));
    return immovable_space_contains(mirror) && mirror_class(mirror) == object_class(object);
}

/* The bitmap does not reach the immovable objects, whose entries are few enough to search. */
static bool is_logged(const void *address)
{
    if (!object_is_immovable(address))
        return bitmap_test(state.logged, bit_of(address));
    VECTOR_FOR_EACH (object, &shared_log.objects) {
        if (*object == address)
            return true;
    }
    VECTOR_FOR_EACH (range, &shared_log.ranges) {
        if ((const Reference *)address >= range->first && (const Reference *)address < range->end)
            return true;
    }
    return false;
}

static bool is_unlogged(const Object *object)
{
    return object->status & STATUS_UNLOGGED;
}

static void check_object(const Object *object, const Reference *slot)
{
    if (!has_plausible_class(object))
        fail("no object is there", slot, object);
    if (address_is_young(object) ? is_unlogged(object) : !is_unlogged(object) && !is_logged(object))
        fail("the barrier's bit is wrong", slot, object);
    if (state.old_space_was_swept && region_is_old(region_of(object)) &&
        !bitmap_test(old_space.live, bit_of(object)))
        fail("marking missed a live object", slot, object);
}

static bool is_missing_from_batch(const Reference *slot)
{
    const Object *holder = state.holder;
    if (marking.is_active || !holder || object_is_immovable(holder) || !is_unlogged(holder))
        return false;
    bool goes_first = generations[region_of(slot)] == GENERATION_SPARSE &&
                      regions[region_of(slot)].batch <= regions[region_of(reference_decode(*slot))].batch;
    return !goes_first && !is_logged(slot) && !bitmap_test(state.noted, bit_of(slot));
}

static void note_batch_slot(Reference *slot)
{
    if (!object_is_immovable((const Object *)slot))
        bitmap_set(state.noted, bit_of(slot));
}

static void check_slot(Reference *slot)
{
    Object *object = reference_decode(*slot);
    if (immovable_space_contains(object) && !has_plausible_class(object))
        fail("a reference leads to an unloaded class or freed code", slot, object);
    if (!object || immovable_space_contains(object))
        return;
    if (generation_of(*slot) == GENERATION_NONE)
        fail("a reference leads outside the heap's regions", slot, object);
    if (state.holder && address_is_young(object) && is_unlogged(state.holder) && !is_logged(slot))
        fail("a store missed the write barrier", slot, object);
    if (generation_of(*slot) == GENERATION_SPARSE && is_missing_from_batch(slot))
        fail("a slot that refers to a sparse region was not noted", slot, object);
    if (bitmap_test(state.visited, slot->bits))
        return;
    check_object(object, slot);
    bitmap_set(state.visited, slot->bits);
    VECTOR_APPEND(MEMORY_COLLECTOR, &state.stack, object);
}

static void check_fields(const Object *object)
{
    state.holder = object;
    object_each_slot(object, check_slot);
    if (object_class(object)->head.shape == SHAPE_WEAK_INSTANCE)
        check_slot(referent_slot(object));
}

static void check_immovable(Object *object)
{
    state.holder = nullptr;
    check_object(object, nullptr);
    check_fields(object);
}

static void note_logged(const void *address)
{
    if (!object_is_immovable(address))
        bitmap_set(state.logged, bit_of(address));
}

void verify_heap(const char *when, bool old_space_was_swept)
{
    if (!state.visited.words) {
        state.visited = bitmap_create();
        state.logged = bitmap_create();
        state.noted = bitmap_create();
    }
    state.when = when;
    state.old_space_was_swept = old_space_was_swept;
    VECTOR_FOR_EACH (object, &shared_log.objects)
        note_logged(*object);
    VECTOR_FOR_EACH (range, &shared_log.ranges) {
        for (const Reference *slot = range->first; slot != range->end; slot++)
            note_logged(slot);
    }
    sparse_regions_each_slot(note_batch_slot);

    state.holder = nullptr;
    roots_each_strong(ROOTS_ALL, check_slot);
    roots_each_weak(ROOTS_ALL, check_slot);
    immovable_each(check_immovable);
    while (state.stack.count)
        check_fields(VECTOR_POP(&state.stack));
    bitmap_clear(state.visited);
    bitmap_clear(state.logged);
    bitmap_clear(state.noted);
}

/*
 * compaction.c: marks the whole heap, then slides the objects down in one pass.
 *
 * An object's new address follows from the bitmap alone: it is the number of marked words before it in
 * its region, added to where that region's contents go. So references are updated as their holders move,
 * and headers are left alone. A region's contents go to two regions at most. Large objects, and regions
 * with a pinned array, stay where they are.
 */
#include "heap/compaction.h"

#include "heap/immovable.h"
#include "heap/marking.h"
#include "heap/old_space.h"
#include "heap/roots.h"
#include "heap/sparse_regions.h"
#include "heap/store_log.h"

typedef struct {
    bool moves;
    uint32_t split;     /* in words: the contents from here on go to the second place */
    uint32_t places[2]; /* references, to which an object's offset among the marked words is added */
    uint16_t marked_before[BITMAP_WORDS_PER_REGION];
} RegionPlan;

static RegionPlan *plans; /* by region, from space.first */

static inline RegionPlan *plan_of(RegionIndex index)
{
    return &plans[index - space.first];
}

static inline uint32_t marked_words_before(const RegionPlan *plan, size_t bit)
{
    uint64_t lower_bits = marking.marks.words[bit / 64] & (((uint64_t)1 << (bit % 64)) - 1);
    return plan->marked_before[bit / 64 % BITMAP_WORDS_PER_REGION] +
           (uint32_t)__builtin_popcountll(lower_bits);
}

SPECIALIZED void update(Reference *slot)
{
    if (generation_of(*slot) == GENERATION_NONE)
        return;
    const RegionPlan *plan = plan_of(region_of(reference_decode(*slot)));
    if (!plan->moves)
        return;
    uint32_t offset = marked_words_before(plan, slot->bits);
    slot->bits = plan->places[offset >= plan->split] + offset;
}

static void update_root(Reference *slot)
{
    update(slot);
}

static void update_object(Object *object)
{
    status_set_in_pause(object, STATUS_UNLOGGED, STATUS_AGE_MASK);
    object_each_slot(object, update);
    if (object_class(object)->head.shape == SHAPE_WEAK_INSTANCE)
        update(referent_slot(object));
}

/* Null at the region's end. */
static inline Object *next_marked(Extent *rest)
{
    rest->top = bitmap_find(marking.marks, *rest, true);
    return extent_size(*rest) ? (Object *)extent_take(rest, object_size((const Object *)rest->top)) : nullptr;
}

static void pin(Object *array)
{
    if (generations[region_of(array)] == GENERATION_NONE)
        return;
    regions[region_of(array)].is_pinned = true;
    marking_push(reference_encode(array));
}

static bool stays(RegionIndex index)
{
    return regions[index].is_large || regions[index].is_pinned;
}

/* Frees the regions in which nothing is alive, and returns how much is. */
static size_t release_empty_regions(void)
{
    size_t live_bytes = 0;
    space.young.count = 0;
    for (RegionIndex index = space.first; index < space.high_water; index = region_next(index)) {
        if (regions[index].marked_bytes)
            region_set_generation(index, GENERATION_OLD);
        else if (generations[index] != GENERATION_NONE)
            region_release(index);
        live_bytes +=
            regions[index].is_large ? regions[index].span * REGION_BYTES : regions[index].marked_bytes;
    }
    return live_bytes;
}

static void count_marked_words(RegionIndex index)
{
    const uint64_t *words = &marking.marks.words[(size_t)index * BITMAP_WORDS_PER_REGION];
    uint32_t count = 0;
    for (uint32_t i = 0; i < BITMAP_WORDS_PER_REGION; i++) {
        plan_of(index)->marked_before[i] = (uint16_t)count;
        count += (uint32_t)__builtin_popcountll(words[i]);
    }
}

/* How many bytes of the region's objects, from the first on, fit in `room`. */
static size_t fitting_bytes(RegionIndex index, size_t room)
{
    if (regions[index].marked_bytes <= room)
        return regions[index].marked_bytes;
    Extent rest = region_extent(index);
    for (size_t fitting = 0;;) {
        size_t size = object_size(next_marked(&rest));
        if (fitting + size > room)
            return fitting;
        fitting += size;
    }
}

/* Returns what is left of the last region that is filled. */
static Extent plan_moves(void)
{
    Extent target = { region_start(space.first), region_start(space.first) };
    for (RegionIndex index = space.first; index < space.high_water; index++) {
        if (generations[index] == GENERATION_NONE || stays(index))
            continue;
        RegionPlan *plan = plan_of(index);
        count_marked_words(index);
        size_t fitting = fitting_bytes(index, extent_size(target));
        plan->moves = true;
        plan->split = (uint32_t)(fitting >> REFERENCE_SHIFT);
        plan->places[0] = (uint32_t)bit_of(extent_take(&target, fitting));
        if (fitting == regions[index].marked_bytes)
            continue;
        RegionIndex next = region_of(target.end);
        while (stays(next))
            next++;
        if (generations[next] == GENERATION_NONE)
            region_claim(next);
        target = region_extent(next);
        plan->places[1] =
            (uint32_t)bit_of(extent_take(&target, regions[index].marked_bytes - fitting)) - plan->split;
    }
    return target;
}

static void move_region(RegionIndex index)
{
    const RegionPlan *plan = plan_of(index);
    Extent rest = region_extent(index);
    uint32_t offset = 0;
    for (Object *object; (object = next_marked(&rest));) {
        size_t size = (size_t)(rest.top - (uint8_t *)object);
        update_object(object);
        Object *target = reference_decode((Reference){ plan->places[offset >= plan->split] + offset });
        if (plan->moves && target != object)
            memmove(target, object, size);
        offset += (uint32_t)(size >> REFERENCE_SHIFT);
    }
}

static void move_objects(void)
{
    roots_each_strong(ROOTS_ALL, update_root);
    roots_each_weak(ROOTS_ALL, update_root);
    immovable_each(update_object);
    for (RegionIndex index = space.first; index < space.high_water; index = region_next(index)) {
        if (regions[index].is_large)
            update_object((Object *)region_start(index));
        else if (regions[index].marked_bytes)
            move_region(index);
    }
}

static void release_vacated(RegionIndex first_unfilled)
{
    for (RegionIndex index = space.first; index < space.high_water; index++) {
        if (index >= first_unfilled && generations[index] != GENERATION_NONE && !stays(index))
            region_release(index);
        regions[index].occupied_bytes = regions[index].is_pinned ? regions[index].marked_bytes : REGION_BYTES;
        regions[index].is_pinned = false;
    }
}

void compact_heap(SoftPolicy soft_policy)
{
    sparse_regions_abandon();
    marking_start(GENERATION_YOUNG, soft_policy);
    roots_each_pinned(pin);
    roots_each_strong(ROOTS_BUT_CODE, marking_shade);
    marking_advance(SIZE_MAX);
    marking_finish();
    store_log_release(&shared_log);

    size_t live_bytes = release_empty_regions();
    size_t plans_size = (space.high_water - space.first) * sizeof(RegionPlan);
    plans = memory_allocate(MEMORY_COLLECTOR, plans_size);
    Extent rest = plan_moves();
    move_objects();
    memory_release(MEMORY_COLLECTOR, plans, plans_size);
    release_vacated(region_of(rest.end));
    bitmap_clear(marking.marks);
    if (old_space.live.words)
        bitmap_clear(old_space.live);
    if (extent_size(rest))
        regions[region_of(rest.top)].occupied_bytes -= (uint32_t)extent_size(rest);
    old_space_restart(rest, live_bytes);
}

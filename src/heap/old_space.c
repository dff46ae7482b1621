#include "heap/old_space.h"

#include "heap/marking.h"
#include "heap/store_log.h"

/* Filling a nearly full region's few holes would scatter related objects for little gain. */
constexpr size_t MOST_LIVE_TO_REUSE = REGION_BYTES / 8 * 7;

/* An object larger than this does not make us give up a hole that it does not fit. */
constexpr size_t HOLE_SKIPPING_LIMIT = 128;

OldSpace old_space;
static RegionVector with_holes; /* highest first */
static Extent unsearched;       /* the rest of the region that the current hole is in */
static Extent overflow;         /* for objects that do not fit the current hole */

static Extent fresh_region(void)
{
    RegionIndex index = region_take(GENERATION_OLD, nullptr);
    if (!index)
        FATAL("the heap's address range is used up");
    return region_extent(index);
}

static Extent next_hole(void)
{
    while (!extent_size(unsearched)) {
        if (!with_holes.count)
            return fresh_region();
        unsearched = region_extent(VECTOR_POP(&with_holes));
    }
    unsearched.top = bitmap_find(old_space.live, unsearched, false);
    Extent hole = { unsearched.top, bitmap_find(old_space.live, unsearched, true) };
    unsearched.top = hole.end;
    return hole;
}

uint8_t *old_space_allocate_slowly(size_t size)
{
    while (extent_size(old_space.hole) < size) {
        if (size > HOLE_SKIPPING_LIMIT && extent_size(old_space.hole) >= HOLE_SKIPPING_LIMIT / 4) {
            if (extent_size(overflow) < size)
                overflow = fresh_region();
            return extent_take(&overflow, size);
        }
        old_space.hole = next_hole();
    }
    return extent_take(&old_space.hole, size);
}

void old_space_restart(Extent rest, size_t live_bytes)
{
    if (old_space.live.words)
        bitmap_clear(old_space.live);
    with_holes.count = 0;
    unsearched = overflow = (Extent){};
    old_space.hole = rest;
    old_space.live_bytes = live_bytes;
    old_space.promoted_bytes = 0;
}

static bool is_in_live_object(const Reference *slot)
{
    RegionIndex index = region_of(slot);
    if (index < space.first)
        return slot->bits; /* A dead immovable object has been cleared. */

    return generations[index] == GENERATION_OLD &&
           (regions[index].is_large || bitmap_test(old_space.live, bit_of(slot)));
}

static void forget_dead_slots(void)
{
    uint32_t kept = 0;
    VECTOR_FOR_EACH (range, &shared_log.ranges) {
        if (is_in_live_object(range->first))
            shared_log.ranges.items[kept++] = *range;
    }
    shared_log.ranges.count = kept;
}

void old_space_sweep(void)
{
    old_space_restart((Extent){}, 0);
    MarkBitmap cleared = old_space.live;
    old_space.live = marking.marks;
    marking.marks = cleared;
    for (RegionIndex index = space.high_water; index-- > space.first;) {
        const Region *region = &regions[index];
        if (generations[index] != GENERATION_OLD || (region->is_large && !region->span))
            continue;
        if (!region->marked_bytes) {
            region_release(index);
            continue;
        }
        old_space.live_bytes += region->is_large ? region->span * REGION_BYTES : region->marked_bytes;
        if (!region->is_large && region->marked_bytes <= MOST_LIVE_TO_REUSE)
            VECTOR_APPEND(MEMORY_COLLECTOR, &with_holes, index);
    }
    forget_dead_slots();
}

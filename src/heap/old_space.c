#include "heap/old_space.h"

#include "heap/collector.h"
#include "heap/marking.h"
#include "heap/sparse_regions.h"
#include "heap/store_log.h"

/* Filling a nearly full region's few holes would scatter related objects for little gain. */
constexpr size_t MOST_LIVE_TO_REUSE = REGION_BYTES / 8 * 7;

/* An object larger than this does not make us give up a hole that it does not fit. */
constexpr size_t HOLE_SKIPPING_LIMIT = 128;

OldSpace old_space;
static RegionVector with_holes; /* highest first */

static Extent fresh_region(void)
{
    HOLD(&nursery.lock);
    RegionIndex index = region_take(GENERATION_OLD, nullptr);
    if (!index)
        FATAL("the heap's address range is used up");
    return region_extent(index);
}

/* Empty if there is none. */
static Extent region_with_holes(void)
{
    HOLD(&nursery.lock);
    return with_holes.count ? region_extent(VECTOR_POP(&with_holes)) : (Extent){};
}

static Extent next_hole(OldAllocator *allocator)
{
    Extent *rest = &allocator->unsearched;
    if (!extent_size(*rest))
        *rest = region_with_holes();
    if (!extent_size(*rest))
        return fresh_region();
    rest->top = bitmap_find(old_space.live, *rest, false);
    Extent hole = { rest->top, bitmap_find(old_space.live, *rest, true) };
    rest->top = hole.end;
    return hole;
}

static void settle(OldAllocator *allocator, OldBuffer *buffer)
{
    size_t size = (size_t)(buffer->room.top - buffer->unsettled);
    if (!size)
        return;
    allocator->settled_bytes += size;
    regions[region_of(buffer->unsettled)].occupied_bytes += (uint32_t)size;
    if (marking.is_active)
        marking_cover_run(buffer->unsettled, size);
    buffer->unsettled = buffer->room.top;
}

static void refill(OldAllocator *allocator, OldBuffer *buffer, Extent room)
{
    settle(allocator, buffer);
    *buffer = (OldBuffer){ room, room.top };
}

Extent *old_allocator_find_room(OldAllocator *allocator, size_t size)
{
    while (extent_size(allocator->hole.room) < size) {
        if (size > HOLE_SKIPPING_LIMIT && extent_size(allocator->hole.room) >= HOLE_SKIPPING_LIMIT / 4) {
            if (extent_size(allocator->overflow.room) < size)
                refill(allocator, &allocator->overflow, fresh_region());
            return &allocator->overflow.room;
        }
        refill(allocator, &allocator->hole, next_hole(allocator));
    }
    return &allocator->hole.room;
}

size_t old_allocator_settle(OldAllocator *allocator)
{
    settle(allocator, &allocator->hole);
    settle(allocator, &allocator->overflow);
    size_t size = allocator->settled_bytes;
    allocator->settled_bytes = 0;
    return size;
}

static void restart_allocators(void)
{
    memset(old_space.allocators, 0, work_pool_worker_count() * sizeof(OldAllocator));
}

void old_space_avoid_sparse_regions(void)
{
    restart_allocators();
    uint32_t kept = 0;
    VECTOR_FOR_EACH (index, &with_holes) {
        if (generations[*index] == GENERATION_OLD)
            with_holes.items[kept++] = *index;
    }
    with_holes.count = kept;
}

void old_space_restart(Extent rest, size_t live_bytes)
{
    with_holes.count = 0;
    restart_allocators();
    old_space.allocators[0].hole = (OldBuffer){ rest, rest.top };
    old_space.live_bytes = live_bytes;
    old_space.promoted_bytes = old_space.unproven_bytes = 0;
}

bool old_space_holds(const Reference *slot)
{
    RegionIndex index = region_of(slot);
    if (index < space.first)
        return slot->bits; /* A dead immovable object has been cleared. */

    return region_is_old(index) && (regions[index].is_large || bitmap_test(old_space.live, bit_of(slot)));
}

static void forget_dead_slots(void)
{
    uint32_t kept = 0;
    VECTOR_FOR_EACH (range, &shared_log.ranges) {
        if (old_space_holds(range->first))
            shared_log.ranges.items[kept++] = *range;
    }
    shared_log.ranges.count = kept;
}

void old_space_sweep(void)
{
    old_space_restart((Extent){}, 0);
    old_space.live = marking_exchange_bitmap(old_space.live);
    for (RegionIndex index = space.high_water; index-- > space.first;) {
        Region *region = &regions[index];
        if (!region_is_old(index) || (region->is_large && !region->span))
            continue;
        if (!region->marked_bytes) {
            region_release(index);
            continue;
        }
        old_space.live_bytes += region->is_large ? region->span * REGION_BYTES : region->marked_bytes;
        region->occupied_bytes = region->marked_bytes;
        if (generations[index] == GENERATION_OLD && !region->is_large &&
            region->marked_bytes <= MOST_LIVE_TO_REUSE)
            VECTOR_APPEND(MEMORY_COLLECTOR, &with_holes, index);
    }
    forget_dead_slots();
    sparse_regions_forget_dead_slots();
}

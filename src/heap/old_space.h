/*
 * old_space.h: room for promoted objects. After a marking, empty regions are freed, and the holes that it
 * left in the others are filled one after another, so the old generation is reused without moving anything.
 */
#pragma once

#include "heap/mark_bitmap.h"
#include "heap/work_pool.h"

typedef struct {
    Extent room;
    uint8_t *unsettled; /* what lies from here to the room has been allocated, but not counted or marked */
} OldBuffer;

/* Each worker has one. No two allocate in the same region. */
typedef struct {
    alignas(64) OldBuffer hole;
    OldBuffer overflow; /* for objects that do not fit the hole */
    Extent unsearched;  /* the rest of the region that the hole is in */
    size_t settled_bytes;
} OldAllocator;

typedef struct {
    size_t live_bytes;     /* as the last marking found */
    size_t unproven_bytes; /* the part of that which it took to be alive, for being promoted meanwhile */
    size_t promoted_bytes; /* since then */
    MarkBitmap live;       /* the last marking's, while holes remain; promoted objects are not in it */
    OldAllocator allocators[WORKER_LIMIT];
} OldSpace;

extern OldSpace old_space;

Extent *old_allocator_find_room(OldAllocator *allocator, size_t size);

/* An extent that the caller may take a small object from. */
static inline Extent *old_allocator_room(OldAllocator *allocator, size_t size)
{
    return LIKELY(extent_size(allocator->hole.room) >= size) ? &allocator->hole.room
                                                             : old_allocator_find_room(allocator, size);
}

/* Marks what it has allocated, if there is a marking, and returns how much that is since the last call. */
size_t old_allocator_settle(OldAllocator *allocator);

/* Stops allocating in regions that have just become sparse. */
void old_space_avoid_sparse_regions(void);

/* After marking_finish, in the same pause as a young collection. */
void old_space_sweep(void);

/* Right after that: whether the slot, which was in an old or immovable object, still is. */
bool old_space_holds(const Reference *slot);

/* After a compaction, which leaves no hole but the end of the last region. */
void old_space_restart(Extent rest, size_t live_bytes);

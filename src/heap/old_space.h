/*
 * old_space.h: room for promoted objects. After a marking, empty regions are freed, and the holes that it
 * left in the others are filled one after another, so the old generation is reused without moving anything.
 */
#pragma once

#include "heap/mark_bitmap.h"

typedef struct {
    Extent hole;
    size_t live_bytes;     /* as the last marking found */
    size_t promoted_bytes; /* since then */
    MarkBitmap live;       /* the last marking's, while holes remain; promoted objects are not in it */
} OldSpace;

extern OldSpace old_space;

uint8_t *old_space_allocate_slowly(size_t size);

/* For a small object. The caller accounts for it in promoted_bytes. */
static inline uint8_t *old_space_allocate(size_t size)
{
    if (UNLIKELY(extent_size(old_space.hole) < size))
        return old_space_allocate_slowly(size);
    return extent_take(&old_space.hole, size);
}

/* After marking_finish, in the same pause as a young collection. */
void old_space_sweep(void);

/* After a compaction, which leaves no hole but the end of the last region. */
void old_space_restart(Extent rest, size_t live_bytes);

/*
 * marking.h: finding the live objects, of the old generation while the program runs, or of the whole heap
 * in one pause.
 *
 * Concurrent marking is by incremental update. The marker follows old objects only, and may miss what the
 * program moves behind it. But each young collection visits all the roots, all the young survivors and all
 * the slots stored into since the last one, and shades the old objects it finds there; what it promotes
 * is marked. So marking is complete when a young collection ends with nothing left to scan. That costs the
 * write barrier nothing more, and reading a weak reference needs no barrier at all.
 *
 * One thread marks at a time: a RUNNING one that has taken a slice, or whoever holds a pause.
 */
#pragma once

#include "heap/immovable.h"
#include "heap/mark_bitmap.h"
#include "heap/references.h"

typedef struct {
    bool is_active;
    Generation youngest; /* that is marked */
    SoftPolicy soft_policy;
    MarkBitmap marks;
    RegionIndex stale_end;             /* the marks of the regions below it are an earlier marking's */
    VECTOR(Reference) stack;           /* objects whose first bit is set, and that have not been scanned */
    SlotRangeVector ranges;            /* the unscanned rests of long arrays */
    VECTOR(const Object *) immovables; /* for each marked group or code, the next that is not scanned yet */
    DiscoveredReferences discovered;
    size_t scanned_bytes;
} Marking;

extern Marking marking;

/* Abandons any marking in progress. Shades what the archived objects hold; the roots are up to the caller. */
void marking_start(Generation youngest, SoftPolicy soft_policy);

/* Scans about this many bytes of objects. True if there are no more. */
bool marking_advance(size_t budget);

/* What is scanned between polls. */
constexpr size_t MARKING_SLICE = 16 * KILOBYTE;

typedef enum : uint8_t {
    SLICE_DONE,
    SLICE_WAS_LAST,
    SLICE_TAKEN, /* another thread is marking */
} SliceResult;

/* For a RUNNING thread, while a marking is active. */
SliceResult marking_try_slice(void);

/* Once there are no more: settles references and weak roots, and frees dead code and classes. The bitmap and
 * the regions' marked_bytes then say what is alive. */
void marking_finish(void);

/* Returns the finished marking's bitmap, and takes one that is no longer needed for the next. */
MarkBitmap marking_exchange_bitmap(MarkBitmap stale);

/* Clears this many regions' stale marks, which the next marking must otherwise. True if there are no more. */
bool marking_tidy(uint32_t region_count);

static inline void marking_push(Reference reference)
{
    if (bitmap_test(marking.marks, reference.bits))
        return;
    bitmap_set(marking.marks, reference.bits);
    VECTOR_APPEND(MEMORY_COLLECTOR, &marking.stack, reference);
}

void marking_reach_immovable(const Object *object);

static inline bool marking_traces(Reference reference)
{
    return (uint8_t)(generation_of(reference) - 1) < marking.youngest;
}

/* Accepts any reference. */
static inline void marking_reach(Reference reference)
{
    if (marking_traces(reference))
        marking_push(reference);
    else if (reference.bits && object_is_immovable(reference_decode(reference)))
        marking_reach_immovable(reference_decode(reference));
}

/* Whether marking_reach might do anything. Changes nothing, so any worker may ask. */
static inline bool marking_has_yet_to_reach(Reference reference)
{
    if (marking_traces(reference))
        return !bitmap_test(marking.marks, reference.bits);
    const Object *object = reference_decode(reference);
    return object && object_is_immovable(object) && !address_is_archived(object) &&
           !(immovable_group(object) && immovable_group(object)->is_marked);
}

static inline void marking_reach_class(const Class *class)
{
    if (UNLIKELY(class->keeper.bits) && !class->group->is_marked)
        marking_reach_immovable(reference_decode(class->keeper));
}

void marking_shade(Reference *slot);

/* These mark with no scanning: adjacent small objects, and any one object. */
static inline void marking_cover_run(const uint8_t *start, size_t size)
{
    bitmap_set_run(marking.marks, bit_of(start), size >> REFERENCE_SHIFT);
    regions[region_of(start)].marked_bytes += (uint32_t)size;
}

static inline void marking_cover(const Object *object, size_t size)
{
    marking_cover_run((const uint8_t *)object, size > SMALL_OBJECT_LIMIT ? OBJECT_ALIGNMENT : size);
}

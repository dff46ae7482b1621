/*
 * evacuation.h: one worker's part in copying the condemned regions' live objects. It goes depth first, so
 * that a child follows its parent in memory.
 *
 * A copied object's header has FORWARDED in its class word and the copy's reference in its status word.
 * Workers race to write it, but worker 0 needs no atomic operation until it calls for help.
 */
#pragma once

#include "heap/old_space.h"
#include "heap/references.h"
#include "heap/scavenge.h"
#include "heap/work_pool.h"

constexpr uint32_t FORWARDED = 1;

typedef struct {
    alignas(64) SlotVector stack; /* slots in the heap that referred to condemned objects */
    SlotRangeVector ranges;       /* which it has yet to scan */
    Extent survivors;
    OldAllocator *old;
    uint32_t steps;

    /* What worker 0 gathers at the end. */
    SlotRangeVector remembered; /* old slots that refer to young objects */
    SlotVector into_sparse;     /* old slots that refer to sparse regions */
    VECTOR(Reference) reached;  /* old objects for the marking */
    DiscoveredReferences discovered;
    ScavengeResult result;
} Evacuator;

/* Worker 0 sets it up for each collection. */
typedef struct {
    bool is_shared;
    bool watches_old; /* a marking or an incremental compaction needs to hear of references to old objects */
    uint32_t survivor_regions_left;
    Evacuator workers[WORKER_LIMIT];
} Evacuation;

extern Evacuation evacuation;

/* For worker 0. The first updates the root at once. The others may leave work for evacuation_finish. */
void evacuation_visit_root(Reference *slot);
void evacuation_note_slot(Reference *slot);
void evacuation_note_fields(Object *object);
void evacuation_finish(void);

/* For worker 0: copies what its roots so far lead to, and starts its next copies on new cache lines. */
void evacuation_separate(void);

/* Scans the ranges, and copies what they lead to. */
void evacuation_work(uint32_t worker, const Parcel *parcel);

static inline bool object_is_forwarded(const Object *object)
{
    return object->class.bits & FORWARDED;
}

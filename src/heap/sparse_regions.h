/*
 * sparse_regions.h: incremental compaction of the old generation.
 *
 * When a marking starts and the holes are more than promotion will fill, the emptiest regions become SPARSE,
 * in batches. The marker and the young collections then note each old slot that refers into a batch. Once the
 * marking has ended those lists are complete, and each young collection evacuates one batch along with the
 * young regions. So a pause copies a bounded amount, however large the heap.
 *
 * Invariant: a noted slot is in an object whose memory has not been reused. The sweep drops those of dead
 * objects, and a slot in a batch that goes first is not noted until it has been copied.
 */
#pragma once

#include "heap/regions.h"

/* Whether enough would be freed to be worth a marking. `reserve` is how many bytes of holes are welcome. */
bool sparse_regions_are_worthwhile(size_t reserve);

/* As a marking starts. Gives up any batches that are left. */
void sparse_regions_choose(size_t reserve);
void sparse_regions_abandon(void);
bool sparse_regions_exist(void);

/* The slot is not young, and held `target`, which is in a sparse region. For the marker, or in a pause. */
void sparse_regions_note_slot(Reference *slot, Reference target);
void sparse_regions_forget_dead_slots(void);

/* In a young collection, unless a marking is under way: condemns the next batch's regions, adds them to the
 * list, and adds its slots to the shared log. False if there is no batch. */
bool sparse_regions_condemn_batch(RegionVector *condemned);

/* At its end: what was copied from the batch does not count as promoted. */
void sparse_regions_settle_batch(void);

/* For the heap verifier. */
void sparse_regions_each_slot(void (*action)(Reference *slot));

/*
 * store_log.h: what the write barrier records.
 *
 * Invariant: every slot outside the young generation that has been stored into since the last collection,
 * or that refers to a young object, is in some log, by itself or through its object. An object that is
 * logged whole has STATUS_UNLOGGED clear, and so has a young one; all others have it set.
 */
#pragma once

#include "heap/object_slots.h"
#include "thread/thread.h"

typedef struct {
    ObjectVector objects;
    SlotRangeVector ranges;
} StoreLog;

/* The collector's own entries, and those of threads that have ended. Only for use in a pause. */
extern StoreLog shared_log;

/* Moves a log's entries to the shared one. */
void store_log_hand_over(StoreLog *log);

/* In a pause: moves every thread's entries to the shared log. */
void store_log_gather(void);

/* In a pause: logs a slot of a heap object, if it needs to be. */
void store_log_remember(Reference *slot);

/* Drops the shared log's entries in old regions that are condemned, whose copies are scanned anyway. */
void store_log_forget_condemned(void);

void store_log_release(StoreLog *log);

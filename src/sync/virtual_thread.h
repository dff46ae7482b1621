/*
 * virtual_thread.h: how monitors tell the library's scheduler about a virtual thread. The library unmounts
 * it according to the state that it finds, runs its timer, and schedules it again. No safepoints here,
 * except in the last function.
 */
#pragma once

#include "sync/thread_sync.h"

/* Accepts null. */
bool is_virtual_thread(const Object *java_thread);

/* The entry that the thread's mounted virtual thread runs under, or null. */
static inline const ContinuationEntry *virtual_thread_entry(const Thread *carrier)
{
    const ContinuationEntry *entry = carrier->sync ? carrier->sync->continuation : nullptr;
    while (entry && !entry->virtual_thread.slot)
        entry = entry->outer;
    return entry;
}

/* Of one that is not mounted. */
Activity virtual_thread_activity(const Object *virtual_thread);

/* These two precede suspending it. Zero waits for ever. */
void virtual_thread_note_blocking(Object *virtual_thread);
void virtual_thread_note_waiting(Object *virtual_thread, int64_t milliseconds);

void virtual_thread_note_notified(Object *virtual_thread);

/* Has it scheduled, so that it tries for its monitor again. */
void virtual_thread_unblock(Thread *thread, Object *virtual_thread);

/* Blocks until there are some to schedule, and returns them chained through `next`. For one thread only. */
Object *virtual_threads_take_unblocked(Thread *thread);

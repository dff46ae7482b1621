/*
 * monitor_queue.h: where threads wait for monitors.
 *
 * A monitor has no structure of its own, only up to three lines of waiters. They are in a queue that the
 * object's identity hash picks, which it shares with other objects. No operation walks along a line, since a
 * million virtual threads may stand in one.
 *
 * All but the first function need the queue's lock. It is held only while RUNNING, so the waiters' handles
 * can be compared under it.
 */
#pragma once

#include "sync/thread_sync.h"

typedef struct {
    alignas(64) Mutex lock;
    ThreadSync *root;
} MonitorQueue;

/* Gives the object a hash. No safepoint. */
MonitorQueue *monitor_queue_of(Thread *thread, Object *object);

/* The waiter that has been longest in the line, or null. */
ThreadSync *monitor_queue_first(MonitorQueue *queue, const Object *object, QueuePlace place);

/* Takes the waiter out of its line, if it is in one, and puts it last in that for `place`, if any. Its
 * `monitor` says whose lines these are. Others see its place change once, after all the rest. */
void monitor_queue_move(MonitorQueue *queue, ThreadSync *waiter, QueuePlace place);

static inline bool monitor_queue_is_alone(const ThreadSync *waiter)
{
    return waiter->next == waiter;
}

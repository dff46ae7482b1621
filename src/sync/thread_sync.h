/*
 * thread_sync.h: how a thread blocks, and how others wake it.
 *
 * A ThreadSync is recycled but never freed, so anyone may wake a thread without keeping it from ending.
 * The worst outcome is a needless wake-up of another thread, and every wait rechecks its condition.
 */
#pragma once

#include "sync/continuation.h"

/* The values of Thread.FieldHolder.threadStatus, which are JVMTI's state bits. */
typedef enum : int32_t {
    ACTIVITY_NEW = 0,
    ACTIVITY_TERMINATED = 0x2,
    ACTIVITY_RUNNABLE = 0x5,
    ACTIVITY_SLEEPING = 0xe1,
    ACTIVITY_WAITING = 0x191,
    ACTIVITY_WAITING_TIMED = 0x1a1,
    ACTIVITY_PARKED = 0x291,
    ACTIVITY_PARKED_TIMED = 0x2a1,
    ACTIVITY_BLOCKED = 0x401,
} Activity;

typedef enum : uint8_t {
    QUEUED_NOWHERE,
    QUEUED_TO_ENTER,
    QUEUED_TO_ENTER_UNMOUNTED,
    QUEUED_IN_WAIT_SET,
} QueuePlace;

typedef struct {
    int64_t count;
    int64_t nanoseconds;
    int64_t since; /* zero unless it is going on, and being timed */
} Delays;

typedef struct {
    Delays blocked;
    Delays waited;
} Contention;

/* Whether delays are timed as well as counted. */
extern _Atomic bool sync_times_delays;

struct ThreadSync {
    Thread *thread;
    _Atomic uint32_t event; /* the futex */
    _Atomic bool has_permit;

    /* Its place in a monitor's queue, guarded by that queue's lock. */
    _Atomic QueuePlace place;
    bool has_followers; /* when it was woken, others were still in its line */
    Handle monitor;
    ThreadSync *next;
    ThreadSync *previous;
    ThreadSync *branches[2]; /* if it is first in its line */

    /* An unmounted virtual thread that waits for a monitor has a ThreadSync of its own, with no Thread and
     * with global handles. */
    Handle virtual_thread;
    bool was_notified;

    ContinuationEntry *continuation; /* the innermost that the thread is running */
    ParkingSites *parking_sites;
    SuspensionCause resumed;
    Contention contention;

    /* For the flight recorder. */
    int64_t releaser_id;
    int64_t notifier_id;
    int64_t unmounted_at;
    int64_t timeout;
    int64_t pinned_at;
    Pinned pinning;
};

/* Why the native method that calls this was suspended, if it is now being run again. */
static inline SuspensionCause sync_take_resumption(const Thread *thread)
{
    SuspensionCause cause = thread->sync->resumed;
    thread->sync->resumed = SUSPENDED_NOT;
    return cause;
}

/* Lets others wake a thread that has not attached yet. sync_detach_thread undoes it. */
void sync_prepare_thread(Thread *thread);

/* A java.lang.Thread's `eetop` holds its ThreadSync while it is alive, and null otherwise. */
ThreadSync *sync_of(const Object *java_thread);
void sync_bind(Object *java_thread, ThreadSync *sync);

/* Each accepts null, as a thread has no object while it attaches. */
void activity_set(const Object *java_thread, Activity activity);
Activity activity_of(const Object *java_thread);

void sync_set_activity(const Thread *thread, Activity activity);

/* Clears the flag and throws InterruptedException if the thread was interrupted. */
bool sync_throw_if_interrupted(Thread *thread, const char *message);
bool sync_is_interrupted(const Thread *thread);

/* Deadlines are on the monotonic clock, in nanoseconds. */
constexpr int64_t NO_DEADLINE = INT64_MAX;
int64_t deadline_after(int64_t amount, int64_t nanoseconds_each);

/* Blocks, SAFE, until sync_wake has been called since the last return, or for no reason. False if the
 * deadline has passed. */
bool sync_block(Thread *thread, int64_t deadline);
void sync_wake(ThreadSync *sync);

/* Before blocking, since a wake often comes sooner than a thread can sleep. For a lock it waits its whole
 * time regardless: the owner gets on faster while left alone. */
void sync_watch_briefly(const Thread *thread, bool is_for_lock);

/* LockSupport's permit. An interrupt is an unpark, after the flag is set. */
void sync_park(Thread *thread, int64_t deadline);
void sync_unpark(ThreadSync *sync);
void sync_sleep(Thread *thread, int64_t nanoseconds);

/* A virtual thread could not unmount; and it has since blocked its carrier instead. */
void sync_note_pinning(const Thread *thread, Pinned pinning);
void sync_record_pinning(const Thread *thread, const char *operation);

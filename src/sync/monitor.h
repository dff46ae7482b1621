/* monitor.h: entering and leaving objects' monitors. thread_layout.h describes the lock list. */
#pragma once

#include "thread/handles.h"

/* Each thread that locks calls these on itself. The first sets lock_base, lock_top and lock_end. */
void sync_attach_thread(Thread *thread);
void sync_detach_thread(Thread *thread);

/* The fast paths are no safepoints, and return false if the slow one is needed. */
static inline bool monitor_try_enter(Thread *thread, Object *object, LockFlags lock_flags)
{
    HeldLock *top = thread->head.lock_top;
    if (UNLIKELY(top == thread->head.lock_end))
        return false;
    Reference reference = reference_encode(object);
    uint32_t status = atomic_load_explicit(&object->status, memory_order_relaxed);
    if (status & STATUS_LOCKED) {
        if (top[-1].object.bits != reference.bits)
            return false;
        lock_flags |= LOCK_RECURSIVE;
    } else if (!atomic_compare_exchange_strong(&object->status, &status, status | STATUS_LOCKED)) {
        return false;
    }
    *top = (HeldLock){ reference, lock_flags };
    thread->head.lock_top = top + 1;
    return true;
}

/* Releases the newest entry, which the caller has found to be the right one. */
static inline bool monitor_try_exit_newest(Thread *thread)
{
    HeldLock *newest = thread->head.lock_top - 1;
    if (!(newest->flags & LOCK_RECURSIVE)) {
        Object *object = reference_decode(newest->object);
        uint32_t status = atomic_load_explicit(&object->status, memory_order_relaxed) & ~STATUS_CONTENDED;
        if (!atomic_compare_exchange_strong(&object->status, &status, status & ~STATUS_LOCKED))
            return false;
    }
    thread->head.lock_top = newest;
    return true;
}

/* Blocks until it has the lock. Never throws. */
void monitor_enter(Thread *thread, Handle object, LockFlags lock_flags);

/* The same, for monitorenter or a synchronized method in the top frame. A virtual thread unmounts instead of
 * blocking: then this does not return, and continuation.c does what the caller would have done next. */
void monitor_enter_from_java(Thread *thread, Handle object, LockFlags lock_flags);

/* Throws IllegalMonitorStateException if the thread does not hold it; otherwise no safepoint. */
void monitor_exit(Thread *thread, Object *object);

/* Releases the newest LOCK_METHOD entry, if there is one. No safepoint; keeps a pending exception. */
void monitor_exit_method(Thread *thread);

bool monitor_is_held(const Thread *thread, const Object *object);

/* Releases whatever a thread that is ending still holds. */
void monitor_exit_all(Thread *thread);

/* As Object's methods, exceptions included. Zero waits for ever. Only Object.wait0 may call the first,
 * which says whether it was notified. */
bool monitor_wait(Thread *thread, Handle object, int64_t milliseconds);
void monitor_notify(Thread *thread, Object *object);
void monitor_notify_all(Thread *thread, Object *object);

/* For resuming a virtual thread, with no safepoint. If the first fails, the thread is queued and blocking
 * again. The second lists a lock whose object's header is already taken. */
bool monitor_acquire_for_waiter(Thread *thread, ThreadSync *waiter);
void monitor_list_lock(Thread *thread, HeldLock lock);
void monitor_release_waiter(ThreadSync *waiter);

/* For the flight recorder, once the waiter has the monitor and its frames are back. No safepoint. */
void monitor_record_resumption(Thread *thread, const ThreadSync *waiter, bool was_entering);

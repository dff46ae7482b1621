/*
 * monitor.c: the slow paths of monitors.
 *
 * Invariant: while a thread is in line to enter, either the header says CONTENDED, or another thread has been
 * woken from that line that will set it again. So one release wakes one thread of each line, and those that
 * follow are fast until such a thread has had its turn.
 */
#include "sync/monitor.h"

#include "heap/heap.h"
#include "object/agent_events.h"
#include "object/recorder.h"
#include "object/upcalls.h"
#include "sync/monitor_queue.h"
#include "sync/virtual_thread.h"

constexpr size_t FIRST_LOCK_LIST_SIZE = 16;

/* About the cost of blocking and being woken. */
constexpr uint32_t SPIN_LIMIT = 200;

static Mutex spare_lock;
static ThreadSync *first_spare;

/* ---- Threads ---- */

void sync_prepare_thread(Thread *thread)
{
    HOLD(&spare_lock);
    thread->sync = first_spare ? first_spare : memory_allocate(MEMORY_THREADS, sizeof(ThreadSync));
    first_spare = thread->sync->next;
    thread->sync->thread = thread;
    thread->sync->has_permit = false;
    thread->sync->contention = (Contention){};
}

/* The allocation starts with the null entry that lies before the first. */
static void resize_lock_list(Thread *thread, size_t capacity)
{
    HeldLock *old = thread->lock_base ? thread->lock_base - 1 : nullptr;
    size_t old_size = (size_t)(thread->head.lock_end - old) * sizeof(HeldLock);
    ptrdiff_t count = thread->head.lock_top - thread->lock_base;
    HeldLock *list = memory_resize(MEMORY_THREADS, old, old_size, (capacity + 1) * sizeof(HeldLock));
    thread->lock_base = list + 1;
    thread->head.lock_top = thread->lock_base + count;
    thread->head.lock_end = thread->lock_base + capacity;
}

void sync_attach_thread(Thread *thread)
{
    if (!thread->sync)
        sync_prepare_thread(thread);
    resize_lock_list(thread, FIRST_LOCK_LIST_SIZE);
}

void sync_detach_thread(Thread *thread)
{
    if (thread->lock_base) {
        HeldLock *list = thread->lock_base - 1;
        memory_release(MEMORY_THREADS, list, (size_t)(thread->head.lock_end - list) * sizeof(HeldLock));
        thread->lock_base = thread->head.lock_top = thread->head.lock_end = nullptr;
    }
    HOLD(&spare_lock);
    thread->sync->next = first_spare;
    first_spare = thread->sync;
    thread->sync = nullptr;
}

/* ---- The header's bits ---- */

static bool acquire_by_spinning(Object *object, uint32_t bits)
{
    for (uint32_t spins = 0; spins < SPIN_LIMIT; spins++) {
        uint32_t status = atomic_load_explicit(&object->status, memory_order_relaxed);
        if (status & STATUS_CONTENDED)
            return false;
        if (!(status & STATUS_LOCKED) &&
            atomic_compare_exchange_weak(&object->status, &status, status | bits))
            return true;
        spin_pause();
    }
    return false;
}

static uint32_t acquiring_bits(const ThreadSync *waiter)
{
    return STATUS_LOCKED | (waiter->has_followers ? STATUS_CONTENDED : 0);
}

/* A virtual thread cannot have its turn while the carriers are all queued behind it, so they stand apart. */
static QueuePlace place_to_enter(const ThreadSync *waiter)
{
    return waiter->virtual_thread.slot ? QUEUED_TO_ENTER_UNMOUNTED : QUEUED_TO_ENTER;
}

/* False if the monitor is free. */
static bool queue_to_enter(Thread *thread, ThreadSync *waiter, Handle monitor)
{
    Object *object = handle_get(monitor);
    MonitorQueue *queue = monitor_queue_of(thread, object);
    HOLD(&queue->lock);
    uint32_t status = atomic_load(&object->status);
    do {
        if (!(status & STATUS_LOCKED))
            return false;
    } while (!atomic_compare_exchange_weak(&object->status, &status, status | STATUS_CONTENDED));
    waiter->monitor = monitor;
    monitor_queue_move(queue, waiter, place_to_enter(waiter));
    return true;
}

/* The thread may be queued to enter already, or just have been woken from there. */
static void acquire(Thread *thread, Handle monitor)
{
    ThreadSync *sync = thread->sync;
    bool has_blocked = false;
    for (;;) {
        while (sync->place != QUEUED_NOWHERE)
            sync_block(thread, NO_DEADLINE);
        if (acquire_by_spinning(handle_get(monitor), acquiring_bits(sync)))
            break;
        if (queue_to_enter(thread, sync, monitor) && !has_blocked) {
            sync_set_activity(thread, ACTIVITY_BLOCKED);
            has_blocked = true;
        }
    }
    sync->has_followers = false;
    if (has_blocked)
        sync_set_activity(thread, ACTIVITY_RUNNABLE);
}

/* Objects move, so the hash stands for the address. */
static void record_entering(Thread *thread, const ThreadSync *waiter, int64_t start, Object *object)
{
    if (waiter->releaser_id)
        RECORD_SPAN(JavaMonitorEnter, start, of_class(object_class(object)), of_number(waiter->releaser_id),
                    of_number(heap_identity_hash(thread, object)));
}

static void record_waiting(Thread *thread, const ThreadSync *notified, int64_t start, Object *object,
                           int64_t milliseconds)
{
    RECORD_SPAN(JavaMonitorWait, start, of_class(object_class(object)),
                of_number(notified ? notified->notifier_id : 0), of_number(milliseconds),
                of_number(!notified && !sync_is_interrupted(thread)),
                of_number(heap_identity_hash(thread, object)));
}

void monitor_record_resumption(Thread *thread, const ThreadSync *waiter, bool was_entering)
{
    Object *object = handle_get(waiter->monitor);
    if (was_entering)
        record_entering(thread, waiter, waiter->unmounted_at, object);
    else
        record_waiting(thread, waiter->was_notified ? waiter : nullptr, waiter->unmounted_at, object,
                       waiter->timeout);
}

static void acquire_and_record(Thread *thread, Handle monitor)
{
    int64_t start = RECORDER_START(JavaMonitorEnter);
    thread->sync->releaser_id = 0;
    acquire(thread, monitor);
    record_entering(thread, thread->sync, start, handle_get(monitor));
}

static void dequeue_successor(Thread *thread, MonitorQueue *queue, ThreadSync *successor)
{
    successor->has_followers = !monitor_queue_is_alone(successor);
    if (RECORDS(JavaMonitorEnter))
        successor->releaser_id = recorder_thread_id(thread);
    monitor_queue_move(queue, successor, QUEUED_NOWHERE);
}

/* Returns a system thread to wake. */
static ThreadSync *release_to_successors(Thread *thread, Object *object)
{
    MonitorQueue *queue = monitor_queue_of(thread, object);
    HOLD(&queue->lock);
    atomic_fetch_and(&object->status, ~(STATUS_LOCKED | STATUS_CONTENDED));
    ThreadSync *unmounted = monitor_queue_first(queue, object, QUEUED_TO_ENTER_UNMOUNTED);
    if (unmounted) {
        /* The waiter may be freed as soon as it is out of the queue. */
        Object *virtual_thread = handle_get(unmounted->virtual_thread);
        dequeue_successor(thread, queue, unmounted);
        virtual_thread_unblock(thread, virtual_thread);
    }
    ThreadSync *successor = monitor_queue_first(queue, object, QUEUED_TO_ENTER);
    if (successor)
        dequeue_successor(thread, queue, successor);
    return successor;
}

static void release(Thread *thread, Object *object)
{
    uint32_t status = atomic_load_explicit(&object->status, memory_order_relaxed);
    while (!(status & STATUS_CONTENDED)) {
        if (atomic_compare_exchange_weak(&object->status, &status, status & ~STATUS_LOCKED))
            return;
    }
    ThreadSync *successor = release_to_successors(thread, object);
    if (successor)
        sync_wake(successor);
}

/* ---- The lock list ---- */

static HeldLock *newest_entry_for(const Thread *thread, const Object *object)
{
    for (HeldLock *entry = thread->head.lock_top; entry-- != thread->lock_base;) {
        if (reference_decode(entry->object) == object)
            return entry;
    }
    return nullptr;
}

bool monitor_is_held(const Thread *thread, const Object *object)
{
    return (atomic_load_explicit(&object->status, memory_order_relaxed) & STATUS_LOCKED) &&
           newest_entry_for(thread, object);
}

void monitor_list_lock(Thread *thread, HeldLock lock)
{
    if (thread->head.lock_top == thread->head.lock_end)
        resize_lock_list(thread, 2 * (size_t)(thread->head.lock_end - thread->lock_base));
    *thread->head.lock_top++ = lock;
}

void monitor_enter(Thread *thread, Handle object, LockFlags lock_flags)
{
    if (monitor_try_enter(thread, handle_get(object), lock_flags))
        return;
    bool is_held = monitor_is_held(thread, handle_get(object));
    bool is_reported = UNLIKELY(agents_exist) && !is_held && (handle_get(object)->status & STATUS_LOCKED);
    if (is_reported && AGENT_WANTS(MONITOR_CONTENDED_ENTER))
        agents_note_monitor(thread, MONITOR_CONTENDED, object, 0);
    if (!is_held)
        acquire_and_record(thread, object);
    monitor_list_lock(thread, (HeldLock){ *object.slot, is_held ? lock_flags | LOCK_RECURSIVE : lock_flags });
    if (is_reported && AGENT_WANTS(MONITOR_CONTENDED_ENTERED))
        agents_note_monitor(thread, MONITOR_ENTERED, object, 0);
}

static void exit_entry(Thread *thread, HeldLock *entry)
{
    HeldLock removed = *entry;
    HeldLock *top = --thread->head.lock_top;
    memmove(entry, entry + 1, (size_t)(top - entry) * sizeof(HeldLock));
    if (removed.flags & LOCK_RECURSIVE)
        return;

    /* Only code that does not nest its locks can leave a later entry, which inherits the header's bit. */
    for (; entry != top; entry++) {
        if (entry->object.bits == removed.object.bits) {
            entry->flags &= ~LOCK_RECURSIVE;
            return;
        }
    }
    release(thread, reference_decode(removed.object));
}

static HeldLock *require_owner(Thread *thread, const Object *object)
{
    HeldLock *entry = newest_entry_for(thread, object);
    if (!entry)
        throw_new(thread, EXCEPTION_ILLEGAL_MONITOR_STATE, "current thread is not owner");
    return entry;
}

void monitor_exit(Thread *thread, Object *object)
{
    HeldLock *entry = require_owner(thread, object);
    if (entry)
        exit_entry(thread, entry);
}

void monitor_exit_method(Thread *thread)
{
    for (HeldLock *entry = thread->head.lock_top; entry-- != thread->lock_base;) {
        if (entry->flags & LOCK_METHOD) {
            exit_entry(thread, entry);
            return;
        }
    }
}

void monitor_exit_all(Thread *thread)
{
    while (thread->head.lock_top != thread->lock_base)
        exit_entry(thread, thread->head.lock_top - 1);
}

/* ---- Wait sets ---- */

static void join_wait_set(MonitorQueue *queue, ThreadSync *sync, Handle object)
{
    HOLD(&queue->lock);
    sync->monitor = object;
    monitor_queue_move(queue, sync, QUEUED_IN_WAIT_SET);
}

/* False if a notification came first. */
static bool leave_wait_set(MonitorQueue *queue, ThreadSync *sync)
{
    HOLD(&queue->lock);
    if (sync->place != QUEUED_IN_WAIT_SET)
        return false;
    monitor_queue_move(queue, sync, QUEUED_NOWHERE);
    return true;
}

/* ---- Virtual threads ---- */

static bool runs_virtual_thread(const Thread *thread)
{
    return thread->sync->continuation && thread->sync->continuation->virtual_thread.slot;
}

void monitor_release_waiter(ThreadSync *waiter)
{
    global_handle_release(waiter->monitor);
    global_handle_release(waiter->virtual_thread);
    memory_release(MEMORY_THREADS, waiter, sizeof *waiter);
}

/* Saves the virtual thread's frames. Null if it is pinned, and so must block its carrier. */
static ThreadSync *prepare_to_unmount(Thread *thread, Handle object, SuspensionCause cause,
                                      LockFlags lock_flags)
{
    if (thread->sync->continuation->pins) {
        sync_note_pinning(thread, PINNED_CRITICAL_SECTION);
        return nullptr;
    }
    ThreadSync *waiter = memory_allocate(MEMORY_THREADS, sizeof *waiter);
    waiter->unmounted_at =
        cause == SUSPENDED_ENTERING ? RECORDER_START(JavaMonitorEnter) : RECORDER_START(JavaMonitorWait);
    waiter->monitor = global_handle_new(GLOBAL_STRONG, handle_get(object));
    waiter->virtual_thread =
        global_handle_new(GLOBAL_STRONG, handle_get(thread->sync->continuation->virtual_thread));
    Pinned pinning = continuation_save(thread, (Suspension){ cause, lock_flags, waiter });
    if (pinning == PINNED_NOT)
        return waiter;
    sync_note_pinning(thread, pinning);
    thread_take_exception(thread);
    monitor_release_waiter(waiter);
    return nullptr;
}

/* The library may resume it for a reason of its own, or none, while it is still queued. */
bool monitor_acquire_for_waiter(Thread *thread, ThreadSync *waiter)
{
    Object *object = handle_get(waiter->monitor);
    if (waiter->place == QUEUED_IN_WAIT_SET)
        leave_wait_set(monitor_queue_of(thread, object), waiter);
    while (waiter->place == QUEUED_NOWHERE) {
        if (acquire_by_spinning(object, acquiring_bits(waiter)))
            return true;
        if (queue_to_enter(thread, waiter, waiter->monitor))
            break;
    }
    virtual_thread_note_blocking(handle_get(waiter->virtual_thread));
    return false;
}

void monitor_enter_from_java(Thread *thread, Handle object, LockFlags lock_flags)
{
    if (!runs_virtual_thread(thread) || monitor_is_held(thread, handle_get(object))) {
        monitor_enter(thread, object, lock_flags);
        return;
    }
    if (!acquire_by_spinning(handle_get(object), STATUS_LOCKED)) {
        ThreadSync *waiter = prepare_to_unmount(thread, object, SUSPENDED_ENTERING, lock_flags);
        if (!waiter) {
            acquire_and_record(thread, object);
            sync_record_pinning(thread, "Contended monitor enter");
        } else if (monitor_acquire_for_waiter(thread, waiter)) {
            continuation_stay(thread);
            monitor_release_waiter(waiter);
        } else {
            continuation_leave(thread);
        }
    }
    monitor_list_lock(thread, (HeldLock){ *object.slot, lock_flags });
}

static void wait_unmounted_unless_pinned(Thread *thread, Handle object, int64_t milliseconds)
{
    ThreadSync *waiter = prepare_to_unmount(thread, object, SUSPENDED_IN_WAIT, LOCK_PLAIN);
    if (!waiter)
        return;
    waiter->timeout = milliseconds;
    virtual_thread_note_waiting(handle_get(waiter->virtual_thread), milliseconds);
    join_wait_set(monitor_queue_of(thread, handle_get(object)), waiter, waiter->monitor);
    release(thread, handle_get(object));
    continuation_leave(thread);
}

/* ---- Waiting and notifying ---- */

/* The thread's entries stay in its lock list throughout, so there is no count to save. */
bool monitor_wait(Thread *thread, Handle object, int64_t milliseconds)
{
    SuspensionCause resumption = sync_take_resumption(thread);
    if (resumption == SUSPENDED_NOTIFIED || !require_owner(thread, handle_get(object)) ||
        sync_throw_if_interrupted(thread, nullptr) || resumption)
        return resumption == SUSPENDED_NOTIFIED;
    if (runs_virtual_thread(thread))
        wait_unmounted_unless_pinned(thread, object, milliseconds);
    int64_t deadline = milliseconds ? deadline_after(milliseconds, 1000000) : NO_DEADLINE;
    ThreadSync *sync = thread->sync;
    MonitorQueue *queue = monitor_queue_of(thread, handle_get(object));
    int64_t start = RECORDER_START(JavaMonitorWait);
    join_wait_set(queue, sync, object);
    sync_set_activity(thread, milliseconds ? ACTIVITY_WAITING_TIMED : ACTIVITY_WAITING);
    release(thread, handle_get(object));

    sync_watch_briefly(thread, false);
    while (sync->place == QUEUED_IN_WAIT_SET && !sync_is_interrupted(thread) && sync_block(thread, deadline))
        continue;
    bool was_notified = !leave_wait_set(queue, sync);
    acquire(thread, object);
    sync_set_activity(thread, ACTIVITY_RUNNABLE);
    if (start)
        record_waiting(thread, was_notified ? sync : nullptr, start, handle_get(object), milliseconds);
    sync_record_pinning(thread, "Object.wait");

    /* A notified thread returns normally even if interrupted, or the notification would be lost. */
    if (!was_notified)
        sync_throw_if_interrupted(thread, nullptr);
    return was_notified;
}

/* Waiters are not woken, which would be futile while we hold the monitor, but queued to enter. */
static void notify(Thread *thread, Object *object, bool notifies_all)
{
    if (!require_owner(thread, object) || !(atomic_load(&object->status) >> STATUS_HASH_SHIFT))
        return;
    MonitorQueue *queue = monitor_queue_of(thread, object);
    HOLD(&queue->lock);
    ThreadSync *waiter = monitor_queue_first(queue, object, QUEUED_IN_WAIT_SET);
    if (waiter)
        atomic_fetch_or(&object->status, STATUS_CONTENDED);
    while (waiter) {
        waiter->was_notified = true;
        if (RECORDS(JavaMonitorWait))
            waiter->notifier_id = recorder_thread_id(thread);
        if (waiter->virtual_thread.slot)
            virtual_thread_note_notified(handle_get(waiter->virtual_thread));
        else
            sync_set_activity(waiter->thread, ACTIVITY_BLOCKED);
        monitor_queue_move(queue, waiter, place_to_enter(waiter));
        waiter = notifies_all ? monitor_queue_first(queue, object, QUEUED_IN_WAIT_SET) : nullptr;
    }
}

void monitor_notify(Thread *thread, Object *object)
{
    notify(thread, object, false);
}

void monitor_notify_all(Thread *thread, Object *object)
{
    notify(thread, object, true);
}

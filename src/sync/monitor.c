/*
 * monitor.c: the slow paths of monitors.
 *
 * A monitor has no structure of its own. Threads that wait for one are listed in a queue that the object's
 * identity hash picks, which it shares with other objects. A queue's lock is held only while RUNNING, so
 * the waiters' handles can be compared under it.
 *
 * Invariant: while a thread is queued to enter, either the header says CONTENDED, or another thread has been
 * woken that will set it again. So one release wakes one thread, and those that follow are fast until that
 * thread has had its turn.
 */
#include "sync/monitor.h"

#include "heap/heap.h"
#include "object/upcalls.h"
#include "sync/thread_sync.h"

constexpr uint32_t QUEUE_COUNT = 256;
constexpr size_t FIRST_LOCK_LIST_SIZE = 16;

/* About the cost of blocking and being woken. */
constexpr uint32_t SPIN_LIMIT = 200;

typedef struct {
    alignas(64) Mutex lock;
    ThreadSync *first;
    ThreadSync *last;
} MonitorQueue;

static MonitorQueue queues[QUEUE_COUNT];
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

/* ---- Queues ---- */

static MonitorQueue *queue_of(Thread *thread, Object *object)
{
    return &queues[(uint32_t)heap_identity_hash(thread, object) % QUEUE_COUNT];
}

static void queue_append(MonitorQueue *queue, ThreadSync *waiter, QueuePlace place)
{
    waiter->place = place;
    waiter->next = nullptr;
    waiter->previous = queue->last;
    *(queue->last ? &queue->last->next : &queue->first) = waiter;
    queue->last = waiter;
}

static void queue_remove(MonitorQueue *queue, ThreadSync *waiter)
{
    *(waiter->previous ? &waiter->previous->next : &queue->first) = waiter->next;
    *(waiter->next ? &waiter->next->previous : &queue->last) = waiter->previous;
    waiter->place = QUEUED_NOWHERE;
}

static ThreadSync *queue_find(ThreadSync *waiter, const Object *object, QueuePlace place)
{
    while (waiter && (waiter->place != place || handle_get(waiter->monitor) != object))
        waiter = waiter->next;
    return waiter;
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

/* False if the monitor is free. */
static bool queue_to_enter(Thread *thread, Handle monitor)
{
    Object *object = handle_get(monitor);
    MonitorQueue *queue = queue_of(thread, object);
    HOLD(&queue->lock);
    uint32_t status = atomic_load(&object->status);
    do {
        if (!(status & STATUS_LOCKED))
            return false;
    } while (!atomic_compare_exchange_weak(&object->status, &status, status | STATUS_CONTENDED));
    thread->sync->monitor = monitor;
    queue_append(queue, thread->sync, QUEUED_TO_ENTER);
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
        if (acquire_by_spinning(handle_get(monitor),
                                STATUS_LOCKED | (sync->has_followers ? STATUS_CONTENDED : 0)))
            break;
        if (queue_to_enter(thread, monitor)) {
            sync_set_activity(thread, ACTIVITY_BLOCKED);
            has_blocked = true;
        }
    }
    sync->has_followers = false;
    if (has_blocked)
        sync_set_activity(thread, ACTIVITY_RUNNABLE);
}

static ThreadSync *release_to_successor(Thread *thread, Object *object)
{
    MonitorQueue *queue = queue_of(thread, object);
    HOLD(&queue->lock);
    atomic_fetch_and(&object->status, ~(STATUS_LOCKED | STATUS_CONTENDED));
    ThreadSync *successor = queue_find(queue->first, object, QUEUED_TO_ENTER);
    if (successor) {
        successor->has_followers = queue_find(successor->next, object, QUEUED_TO_ENTER);
        queue_remove(queue, successor);
    }
    return successor;
}

static void release(Thread *thread, Object *object)
{
    uint32_t status = atomic_load_explicit(&object->status, memory_order_relaxed);
    while (!(status & STATUS_CONTENDED)) {
        if (atomic_compare_exchange_weak(&object->status, &status, status & ~STATUS_LOCKED))
            return;
    }
    ThreadSync *successor = release_to_successor(thread, object);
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

void monitor_enter(Thread *thread, Handle object, LockFlags lock_flags)
{
    if (monitor_try_enter(thread, handle_get(object), lock_flags))
        return;
    if (monitor_is_held(thread, handle_get(object)))
        lock_flags |= LOCK_RECURSIVE;
    else
        acquire(thread, object);
    if (thread->head.lock_top == thread->head.lock_end)
        resize_lock_list(thread, 2 * (size_t)(thread->head.lock_end - thread->lock_base));
    *thread->head.lock_top++ = (HeldLock){ *object.slot, lock_flags };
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
    queue_append(queue, sync, QUEUED_IN_WAIT_SET);
}

/* False if a notification came first. */
static bool leave_wait_set(MonitorQueue *queue, ThreadSync *sync)
{
    HOLD(&queue->lock);
    if (sync->place != QUEUED_IN_WAIT_SET)
        return false;
    queue_remove(queue, sync);
    return true;
}

/* The thread's entries stay in its lock list throughout, so there is no count to save. */
void monitor_wait(Thread *thread, Handle object, int64_t milliseconds)
{
    if (!require_owner(thread, handle_get(object)) || sync_throw_if_interrupted(thread, nullptr))
        return;
    int64_t deadline = milliseconds ? deadline_after(milliseconds, 1000000) : NO_DEADLINE;
    ThreadSync *sync = thread->sync;
    MonitorQueue *queue = queue_of(thread, handle_get(object));
    join_wait_set(queue, sync, object);
    sync_set_activity(thread, milliseconds ? ACTIVITY_WAITING_TIMED : ACTIVITY_WAITING);
    release(thread, handle_get(object));

    while (sync->place == QUEUED_IN_WAIT_SET && !sync_is_interrupted(thread) && sync_block(thread, deadline))
        continue;
    bool was_notified = !leave_wait_set(queue, sync);
    acquire(thread, object);
    sync_set_activity(thread, ACTIVITY_RUNNABLE);

    /* A notified thread returns normally even if interrupted, or the notification would be lost. */
    if (!was_notified)
        sync_throw_if_interrupted(thread, nullptr);
}

/* Waiters are not woken, which would be futile while we hold the monitor, but queued to enter. */
static void notify(Thread *thread, Object *object, bool notifies_all)
{
    if (!require_owner(thread, object) || !(atomic_load(&object->status) >> STATUS_HASH_SHIFT))
        return;
    MonitorQueue *queue = queue_of(thread, object);
    HOLD(&queue->lock);
    ThreadSync *waiter = queue_find(queue->first, object, QUEUED_IN_WAIT_SET);
    if (waiter)
        atomic_fetch_or(&object->status, STATUS_CONTENDED);
    while (waiter) {
        sync_set_activity(waiter->thread, ACTIVITY_BLOCKED);
        waiter->place = QUEUED_TO_ENTER;
        waiter = notifies_all ? queue_find(waiter->next, object, QUEUED_IN_WAIT_SET) : nullptr;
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

#include "sync/virtual_thread.h"

#include "heap/heap.h"
#include "object/known.h"
#include "sync/thread_sync.h"

#define VIRTUAL_THREAD "java/lang/VirtualThread"

typedef enum : int32_t {
    VIRTUAL_NEW = 0,
    VIRTUAL_PARKED = 4,
    VIRTUAL_TIMED_PARKED = 7,
    VIRTUAL_BLOCKING = 12,
    VIRTUAL_BLOCKED = 13,
    VIRTUAL_WAITING = 15,
    VIRTUAL_WAIT = 16,
    VIRTUAL_TIMED_WAITING = 17,
    VIRTUAL_TIMED_WAIT = 18,
    VIRTUAL_TERMINATED = 99,
} VirtualState;

static KnownField state_field = KNOWN_FIELD(VIRTUAL_THREAD, "state");
static KnownField notified_field = KNOWN_FIELD(VIRTUAL_THREAD, "notified");
static KnownField timeout_field = KNOWN_FIELD(VIRTUAL_THREAD, "timeout");
static KnownField listed_field = KNOWN_FIELD(VIRTUAL_THREAD, "onWaitingList");
static KnownField next_field = KNOWN_FIELD(VIRTUAL_THREAD, "next");

static struct {
    Mutex lock;
    Handle first; /* global */
    ThreadSync *taker;
} unblocked;

static _Atomic VirtualState *state_of(const Object *virtual_thread)
{
    return &OBJECT_FIELD(_Atomic VirtualState, virtual_thread, known_offset(&state_field));
}

bool is_virtual_thread(const Object *java_thread)
{
    static KnownClass class = KNOWN_CLASS(VIRTUAL_THREAD);
    return java_thread && object_class(java_thread) == known_class_if_loaded(&class);
}

Activity virtual_thread_activity(const Object *virtual_thread)
{
    switch (atomic_load(state_of(virtual_thread))) {
    case VIRTUAL_NEW:
        return ACTIVITY_NEW;
    case VIRTUAL_PARKED:
        return ACTIVITY_PARKED;
    case VIRTUAL_TIMED_PARKED:
        return ACTIVITY_PARKED_TIMED;
    case VIRTUAL_BLOCKED:
        return ACTIVITY_BLOCKED;
    case VIRTUAL_WAIT:
        return ACTIVITY_WAITING;
    case VIRTUAL_TIMED_WAIT:
        return ACTIVITY_WAITING_TIMED;
    case VIRTUAL_TERMINATED:
        return ACTIVITY_TERMINATED;
    default:
        return ACTIVITY_RUNNABLE;
    }
}

void virtual_thread_note_blocking(Object *virtual_thread)
{
    *state_of(virtual_thread) = VIRTUAL_BLOCKING;
}

void virtual_thread_note_waiting(Object *virtual_thread, int64_t milliseconds)
{
    OBJECT_FIELD(bool, virtual_thread, known_offset(&notified_field)) = false;
    OBJECT_FIELD(int64_t, virtual_thread, known_offset(&timeout_field)) = milliseconds;
    *state_of(virtual_thread) = milliseconds ? VIRTUAL_TIMED_WAITING : VIRTUAL_WAITING;
}

void virtual_thread_note_notified(Object *virtual_thread)
{
    OBJECT_FIELD(_Atomic bool, virtual_thread, known_offset(&notified_field)) = true;
    VirtualState state = *state_of(virtual_thread);
    if (state == VIRTUAL_WAIT || state == VIRTUAL_TIMED_WAIT)
        atomic_compare_exchange_strong(state_of(virtual_thread), &state, VIRTUAL_BLOCKED);
}

void virtual_thread_unblock(Thread *thread, Object *virtual_thread)
{
    if (atomic_exchange(&OBJECT_FIELD(_Atomic bool, virtual_thread, known_offset(&listed_field)), true))
        return;
    HOLD(&unblocked.lock);
    if (!unblocked.first.slot)
        unblocked.first = global_handle_new(GLOBAL_STRONG, nullptr);
    heap_store(thread, virtual_thread, known_offset(&next_field), handle_get(unblocked.first));
    *unblocked.first.slot = reference_encode(virtual_thread);
    if (unblocked.taker)
        sync_wake(unblocked.taker);
}

static Object *take(ThreadSync *taker)
{
    HOLD(&unblocked.lock);
    unblocked.taker = taker;
    Object *first = handle_get(unblocked.first);
    if (first)
        *unblocked.first.slot = (Reference){};
    return first;
}

Object *virtual_threads_take_unblocked(Thread *thread)
{
    Object *first = nullptr;
    while (!(first = take(thread->sync)))
        sync_block(thread, NO_DEADLINE);
    return first;
}

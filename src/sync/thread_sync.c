#include "sync/thread_sync.h"

#include "base/system.h"
#include "object/recorder.h"
#include "object/upcalls.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

enum : uint32_t {
    EVENT_CLEAR,
    EVENT_SET,
    EVENT_SLEEPING,
};

constexpr int64_t NANOSECONDS_PER_SECOND = 1000000000;

static KnownField thread_eetop = KNOWN_FIELD("java/lang/Thread", "eetop");
static KnownField thread_holder = KNOWN_FIELD("java/lang/Thread", "holder");
static KnownField thread_interrupted = KNOWN_FIELD("java/lang/Thread", "interrupted");
static KnownField holder_status = KNOWN_FIELD("java/lang/Thread$FieldHolder", "threadStatus");

ThreadSync *sync_of(const Object *java_thread)
{
    return OBJECT_FIELD(ThreadSync * _Atomic, java_thread, known_offset(&thread_eetop));
}

void sync_bind(Object *java_thread, ThreadSync *sync)
{
    OBJECT_FIELD(ThreadSync * _Atomic, java_thread, known_offset(&thread_eetop)) = sync;
}

static _Atomic Activity *activity_field(const Object *java_thread)
{
    const Object *holder = java_thread ? object_load(java_thread, known_offset(&thread_holder)) : nullptr;
    return holder ? &OBJECT_FIELD(_Atomic Activity, holder, known_offset(&holder_status)) : nullptr;
}

void activity_set(const Object *java_thread, Activity activity)
{
    _Atomic Activity *field = activity_field(java_thread);
    if (field)
        atomic_store_explicit(field, activity, memory_order_release);
}

Activity activity_of(const Object *java_thread)
{
    _Atomic Activity *field = activity_field(java_thread);
    return field ? *field : ACTIVITY_RUNNABLE;
}

_Atomic bool sync_times_delays;

static void note_delay(Delays *delays, bool starts)
{
    if (delays->since)
        delays->nanoseconds += system_monotonic_nanoseconds() - delays->since;
    delays->since = starts && sync_times_delays ? system_monotonic_nanoseconds() : 0;
    delays->count += starts;
}

void sync_set_activity(const Thread *thread, Activity activity)
{
    Contention *contention = &thread->sync->contention;
    note_delay(&contention->blocked, activity == ACTIVITY_BLOCKED);
    note_delay(&contention->waited, activity != ACTIVITY_BLOCKED && activity != ACTIVITY_RUNNABLE);
    activity_set(reference_decode(thread->head.carrier_thread), activity);
}

static _Atomic bool *interrupt_flag(const Thread *thread)
{
    const Object *java_thread = reference_decode(thread->head.carrier_thread);
    return &OBJECT_FIELD(_Atomic bool, java_thread, known_offset(&thread_interrupted));
}

bool sync_is_interrupted(const Thread *thread)
{
    return thread->head.carrier_thread.bits && *interrupt_flag(thread);
}

bool sync_throw_if_interrupted(Thread *thread, const char *message)
{
    if (!sync_is_interrupted(thread))
        return false;
    *interrupt_flag(thread) = false;
    throw_new(thread, EXCEPTION_INTERRUPTED, message ? "%s" : nullptr, message);
    return true;
}

int64_t deadline_after(int64_t amount, int64_t nanoseconds_each)
{
    int64_t deadline = 0;
    if (__builtin_mul_overflow(amount, nanoseconds_each, &deadline) ||
        __builtin_add_overflow(deadline, system_monotonic_nanoseconds(), &deadline))
        return NO_DEADLINE - 1;
    return deadline;
}

/* Each time that it is in vain, twice as many tries are left out: the waker may need the processor. */
void sync_watch_briefly(const Thread *thread, bool is_for_lock)
{
    const _Atomic uint32_t *event = &thread->sync->event;
    constexpr int64_t WATCH_NANOSECONDS = 20000;
    constexpr uint32_t LONGEST_ABSTINENCE = 256;
    static thread_local uint32_t abstinence;
    static thread_local uint32_t tries_to_skip;
    if (tries_to_skip > 0) {
        tries_to_skip--;
        return;
    }
    int64_t deadline = system_monotonic_nanoseconds() + WATCH_NANOSECONDS;
    while ((is_for_lock || *event == EVENT_CLEAR) && system_monotonic_nanoseconds() < deadline)
        spin_pause();
    if (*event != EVENT_CLEAR)
        abstinence /= 2;
    else
        tries_to_skip = abstinence = abstinence < LONGEST_ABSTINENCE ? abstinence * 2 + 1 : abstinence;
}

bool sync_block(Thread *thread, int64_t deadline)
{
    _Atomic uint32_t *event = &thread->sync->event;
    uint32_t expected = EVENT_CLEAR;
    bool has_timed_out = false;
    if (atomic_compare_exchange_strong(event, &expected, EVENT_SLEEPING)) {
        struct timespec until = { deadline / NANOSECONDS_PER_SECOND, deadline % NANOSECONDS_PER_SECOND };
        thread_become_safe(thread);
        has_timed_out =
            syscall(SYS_futex, event, FUTEX_WAIT_BITSET_PRIVATE, EVENT_SLEEPING,
                    deadline == NO_DEADLINE ? nullptr : &until, nullptr, FUTEX_BITSET_MATCH_ANY) &&
            errno == ETIMEDOUT;
        thread_become_running(thread);
    }
    atomic_store(event, EVENT_CLEAR);
    return !has_timed_out;
}

void sync_wake(ThreadSync *sync)
{
    if (atomic_exchange(&sync->event, EVENT_SET) == EVENT_SLEEPING)
        syscall(SYS_futex, &sync->event, FUTEX_WAKE_PRIVATE, 1);
}

void sync_park(Thread *thread, int64_t deadline)
{
    _Atomic bool *has_permit = &thread->sync->has_permit;
    if (atomic_exchange(has_permit, false) || sync_is_interrupted(thread))
        return;
    sync_set_activity(thread, deadline == NO_DEADLINE ? ACTIVITY_PARKED : ACTIVITY_PARKED_TIMED);
    while (sync_block(thread, deadline) && !atomic_exchange(has_permit, false))
        continue;
    sync_set_activity(thread, ACTIVITY_RUNNABLE);
}

void sync_unpark(ThreadSync *sync)
{
    atomic_store(&sync->has_permit, true);
    sync_wake(sync);
}

void sync_sleep(Thread *thread, int64_t nanoseconds)
{
    int64_t deadline = deadline_after(nanoseconds, 1);
    sync_set_activity(thread, ACTIVITY_SLEEPING);
    while (!sync_is_interrupted(thread) && sync_block(thread, deadline))
        continue;
    sync_set_activity(thread, ACTIVITY_RUNNABLE);
    sync_throw_if_interrupted(thread, "sleep interrupted");
}

void sync_note_pinning(const Thread *thread, Pinned pinning)
{
    thread->sync->pinned_at = RECORDER_START(VirtualThreadPinned);
    thread->sync->pinning = pinning;
}

void sync_record_pinning(const Thread *thread, const char *operation)
{
    ThreadSync *sync = thread->sync;
    const char *reason = sync->pinning == PINNED_NATIVE             ? "Native or VM frame on stack"
                         : sync->pinning == PINNED_CRITICAL_SECTION ? "In critical section"
                                                                    : "Freeze or preempt failed";
    RECORD_SPAN(VirtualThreadPinned, sync->pinned_at, of_text(operation), of_text(reason),
                of_thread(reference_decode(thread->head.carrier_thread)));
    sync->pinned_at = 0;
}

/*
 * pause.c: stopping every other thread.
 *
 * The pausing thread sets each stack limit to STOP_REQUESTED and then reads each state; a thread that
 * starts running sets its state and then reads its limit. Both are sequentially consistent, so one of them
 * sees the other. Becoming SAFE is only a release store, and its wake-up can be missed, so the pausing
 * thread's wait has a short timeout.
 */
#include "base/log.h"
#include "object/recorder.h"
#include "thread/thread.h"

#include <inttypes.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

constexpr uint32_t SPINS_BEFORE_SLEEP = 200;
constexpr long RECHECK_NANOSECONDS = 500000;

PauseTotals pause_totals;
static int64_t requested_at;
static int64_t stopped_at;
static _Atomic uint32_t arrivals;
static _Atomic uint32_t ended_pauses;

static void wait_for_change(_Atomic uint32_t *word, uint32_t seen, const struct timespec *timeout)
{
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, seen, timeout, nullptr, 0);
}

static void announce_change(_Atomic uint32_t *word)
{
    atomic_fetch_add(word, 1);
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr, nullptr, 0);
}

void pause_note_safe(void)
{
    announce_change(&arrivals);
}

void thread_wait_out_pause(Thread *thread)
{
    for (;;) {
        uint32_t seen = ended_pauses;
        if (thread->head.stack_limit != STOP_REQUESTED)
            return;
        thread->state = THREAD_SAFE;
        pause_note_safe();
        wait_for_change(&ended_pauses, seen, nullptr);
        thread->state = THREAD_RUNNING;
    }
}

static void wait_until_safe(const Thread *other)
{
    for (uint32_t spins = 0;; spins++) {
        uint32_t seen = arrivals;
        if (other->state == THREAD_SAFE)
            return;
        if (spins >= SPINS_BEFORE_SLEEP)
            wait_for_change(&arrivals, seen, &(struct timespec){ .tv_nsec = RECHECK_NANOSECONDS });
    }
}

void pause_begin(Thread *thread)
{
    thread_become_safe(thread);
    pthread_mutex_lock(&thread_list_lock);
    thread->state = THREAD_RUNNING;
    thread->is_pausing = true;
    requested_at = system_nanoseconds_since_start();
    for (Thread *other = first_thread; other; other = other->next) {
        if (other != thread)
            other->head.stack_limit = STOP_REQUESTED;
    }
    for (const Thread *other = first_thread; other; other = other->next) {
        if (other != thread)
            wait_until_safe(other);
    }
    stopped_at = system_nanoseconds_since_start();
}

static void record_pause(int64_t now)
{
    uint32_t threads = 0;
    for (const Thread *other = first_thread; other; other = other->next)
        threads++;
    RECORD_BETWEEN(SafepointBegin, requested_at, stopped_at, of_number(pause_totals.count),
                   of_number(threads), of_number(0));
    RECORD_AT(SafepointEnd, now, of_number(pause_totals.count));
}

static void account_for_pause(void)
{
    int64_t now = system_nanoseconds_since_start();
    if (RECORDS(SafepointBegin) || RECORDS(SafepointEnd))
        record_pause(now);
    pause_totals.count++;
    pause_totals.nanoseconds += now - requested_at;
    pause_totals.stopping_nanoseconds += stopped_at - requested_at;
    LOG(SAFEPOINT, INFO,
        "Safepoint \"Pause\", Reaching safepoint: %" PRId64 " ns, At safepoint: %" PRId64
        " ns, Total: %" PRId64 " ns",
        stopped_at - requested_at, now - stopped_at, now - requested_at);
}

void pause_end(Thread *thread)
{
    account_for_pause();
    thread->is_pausing = false;
    for (Thread *other = first_thread; other; other = other->next)
        atomic_store_explicit(&other->head.stack_limit, thread_resting_limit(other), memory_order_release);
    pthread_mutex_unlock(&thread_list_lock);
    announce_change(&ended_pauses);
}

bool thread_detain(Thread *other)
{
    other->head.stack_limit = STOP_REQUESTED;
    return other->state == THREAD_SAFE;
}

void thread_let_go(Thread *other)
{
    other->head.stack_limit = thread_resting_limit(other);
    announce_change(&ended_pauses);
}

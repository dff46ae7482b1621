/*
 * background.c: the collector's own thread. It marks the old generation, and collects when the program has
 * gone quiet, so that the memory of a burst goes back to the system. It is RUNNING while it marks, so a
 * pause stops it like any other thread.
 */
#include "base/flags.h"
#include "heap/collector.h"
#include "heap/marking.h"

#include <semaphore.h>
#include <sys/prctl.h>
#include <time.h>

constexpr size_t BYTES_BETWEEN_POLLS = 16 * KILOBYTE;

/* How long a finished marking waits for a young collection that would have happened anyway. */
constexpr int64_t FINISH_DELAY_MILLISECONDS = 50;

static sem_t wakeups;
static _Atomic bool is_waiting;

/* False if the time passed with no collection. Zero waits for ever. */
static bool await_collection(Thread *thread, int64_t milliseconds, bool is_urgent)
{
    uint64_t count = collector_count();
    int64_t deadline = system_monotonic_nanoseconds() + milliseconds * 1000000;
    struct timespec until = { deadline / 1000000000, deadline % 1000000000 };
    is_waiting = is_urgent;
    thread_become_safe(thread);
    if (milliseconds)
        sem_clockwait(&wakeups, CLOCK_MONOTONIC, &until);
    else
        sem_wait(&wakeups);
    thread_become_running(thread);
    return collector_count() != count || system_monotonic_nanoseconds() < deadline;
}

static void collect(Thread *thread, CollectionCause cause)
{
    pause_begin(thread);
    collector_run(EFFORT_YOUNG, cause);
    collector_end_pause(thread);
}

static void mark(Thread *thread)
{
    while (marking.is_active) {
        if (!marking_advance(BYTES_BETWEEN_POLLS))
            thread_poll(thread);
        else if (!await_collection(thread, FINISH_DELAY_MILLISECONDS, true))
            collect(thread, CAUSE_MARKING);
    }
}

static void *run(void *argument)
{
    Thread *thread = argument;
    prctl(PR_SET_NAME, "Collector");
    thread_attach(thread);
    for (;;) {
        mark(thread);
        if (await_collection(thread, flags.IdleGCDelay, false))
            continue;
        collect(thread, CAUSE_IDLE);
        mark(thread);
        for (uint64_t count = collector_count(); collector_count() == count;)
            await_collection(thread, 0, true);
    }
}

/* If the system has no thread to give, young collections do all the marking. */
static void start(void)
{
    sem_init(&wakeups, 0, 0);
    Thread *thread = thread_create(0);
    pthread_t system_thread;
    if (thread && pthread_create(&system_thread, nullptr, run, thread) != 0)
        thread_destroy(thread);
}

void background_wake(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    int unheard = 0;
    sem_getvalue(&wakeups, &unheard);
    if ((atomic_exchange(&is_waiting, false) || marking.is_active) && unheard == 0)
        sem_post(&wakeups);
}

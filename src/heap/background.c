/*
 * background.c: the collector's own thread. It marks the old generation, gives memory back to the system, and
 * collects when the program has gone quiet. It is RUNNING while it works, so a pause stops it like any other.
 */
#include "base/flags.h"
#include "heap/collector.h"
#include "heap/marking.h"
#include "heap/sizing.h"
#include "heap/sparse_regions.h"

#include <malloc.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>

constexpr uint32_t REGIONS_BETWEEN_POLLS = 64;
constexpr size_t STACK_BYTES = MEGABYTE;

/* How long work that needs a pause waits for a young collection that would have happened anyway. */
constexpr int64_t BUSY_DELAY_MILLISECONDS = 500;
constexpr int64_t IDLE_DELAY_MILLISECONDS = 20;
constexpr uint32_t IDLE_MARKING_LIMIT = 8;
constexpr int64_t NANOSECONDS_BETWEEN_TRIMS = 10000000000;

static sem_t wakeups;
static _Atomic bool is_waiting;

/* False if the time passed with no collection. Zero waits for ever. */
static bool await_collection(Thread *thread, int64_t milliseconds, bool is_urgent)
{
    uint64_t count = heap_collection_count();
    int64_t deadline = system_monotonic_nanoseconds() + milliseconds * 1000000;
    struct timespec until = { deadline / 1000000000, deadline % 1000000000 };
    is_waiting = is_urgent;
    thread_become_safe(thread);
    if (milliseconds)
        sem_clockwait(&wakeups, CLOCK_MONOTONIC, &until);
    else
        sem_wait(&wakeups);
    thread_become_running(thread);
    return heap_collection_count() != count || system_monotonic_nanoseconds() < deadline;
}

static bool trim(bool keeps_spare)
{
    HOLD(&nursery.lock);
    return regions_trim(keeps_spare ? sizing_regions_to_keep() : 0, REGIONS_BETWEEN_POLLS);
}

static Extent claim_expected_page(void)
{
    HOLD(&nursery.lock);
    return space.resident < nursery.expected && space.resident < space.limit ? regions_claim_fresh_page()
                                                                             : (Extent){};
}

/* Page faults should not be in a pause. Whoever has begun to use the pages meanwhile loses nothing. */
static void populate(Thread *thread, Extent pages)
{
    thread_become_safe(thread);
    madvise(pages.top, extent_size(pages), MADV_POPULATE_WRITE);
    thread_become_running(thread);
}

static void prepare_pages(Thread *thread)
{
    for (Extent page; space.resident < nursery.expected && extent_size(page = claim_expected_page());)
        populate(thread, page);
}

/* The pause that starts a marking sets bits all over the bitmap. */
static void prepare_marks(Thread *thread)
{
    uint64_t *words = marking.marks.words;
    if (words && nursery.expected && collector_expects_marking() && !marking.is_active)
        populate(thread, (Extent){ (uint8_t *)&words[(size_t)space.first * BITMAP_WORDS_PER_REGION],
                                   (uint8_t *)&words[(size_t)space.high_water * BITMAP_WORDS_PER_REGION] });
}

/* Until no marking or compaction is under way. */
static void work(Thread *thread, bool keeps_spare)
{
    int64_t delay = keeps_spare ? BUSY_DELAY_MILLISECONDS : IDLE_DELAY_MILLISECONDS;
    do {
        prepare_pages(thread);
        if (marking.is_active && marking_try_slice() != SLICE_WAS_LAST)
            thread_poll(thread);
        else if ((marking.is_active || sparse_regions_exist()) && !await_collection(thread, delay, true))
            collector_collect(thread, EFFORT_YOUNG, CAUSE_MARKING);
        while (!marking.is_active && !(marking_tidy(REGIONS_BETWEEN_POLLS) && trim(keeps_spare)))
            thread_poll(thread);
    } while (marking.is_active || sparse_regions_exist());
}

/* malloc keeps what the largest compilation freed. */
static void trim_native_heap(Thread *thread)
{
    thread_become_safe(thread);
    malloc_trim(0);
    thread_become_running(thread);
}

static void shrink(Thread *thread)
{
    uint32_t markings = 0;
    do {
        collector_collect(thread, EFFORT_YOUNG, CAUSE_IDLE);
        work(thread, false);
    } while (++markings < IDLE_MARKING_LIMIT && sparse_regions_are_worthwhile(0));
    trim_native_heap(thread);
}

static void *run(void *argument)
{
    Thread *thread = argument;
    prctl(PR_SET_NAME, "Collector");
    thread_attach(thread);
    for (int64_t trimmed_at = system_nanoseconds_since_start();;) {
        work(thread, true);
        if (system_nanoseconds_since_start() - trimmed_at > NANOSECONDS_BETWEEN_TRIMS) {
            trim_native_heap(thread);
            trimmed_at = system_nanoseconds_since_start();
        }
        prepare_marks(thread);
        if (await_collection(thread, flags.IdleGCDelay, false))
            continue;
        shrink(thread);
        for (uint64_t count = heap_collection_count(); heap_collection_count() == count;)
            await_collection(thread, 0, true);
    }
}

/* If the system has no thread to give, young collections do all the marking. */
static void start(void)
{
    sem_init(&wakeups, 0, 0);
    Thread *thread = thread_create(0);
    if (thread && !system_start_thread(run, thread, STACK_BYTES))
        thread_destroy(thread);
}

void background_wake(bool has_work)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    int unheard = 0;
    sem_getvalue(&wakeups, &unheard);
    if ((atomic_exchange(&is_waiting, false) || has_work) && unheard == 0)
        sem_post(&wakeups);
}

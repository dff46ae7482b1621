#include "heap/work_pool.h"

#include "base/flags.h"

#include <sched.h>
#include <semaphore.h>
#include <sys/prctl.h>

constexpr ptrdiff_t PARCEL_SLOTS = 2048;
constexpr uint32_t SPINS_BEFORE_YIELD = 100;
constexpr uint32_t PROCESSORS_USED_FULLY = 8;
constexpr size_t HELPER_STACK = 256 * KILOBYTE;

static struct {
    alignas(64) _Atomic bool is_locked;
    SlotRangeVector ranges;
    _Atomic uint32_t busy_helpers;
    void (*work)(uint32_t worker, const Parcel *parcel);

    /* What idle workers spin on. */
    alignas(64) _Atomic bool has_work;
    _Atomic bool is_open; /* to helpers, which worker 0 has then made ready for */
    _Atomic uint32_t idle_workers;

    alignas(64) uint32_t called_helpers; /* in this collection */
    uint32_t started_helpers;
    sem_t calls;
} pool;

uint32_t work_pool_worker_count(void)
{
    if (flags.ParallelGCThreads <= 0) {
        uint32_t processors = (uint32_t)system_processor_count();
        flags.ParallelGCThreads =
            processors <= PROCESSORS_USED_FULLY ? processors : (processors + PROCESSORS_USED_FULLY) / 2;
    }
    return flags.ParallelGCThreads < WORKER_LIMIT ? (uint32_t)flags.ParallelGCThreads : WORKER_LIMIT;
}

static void wait_a_little(uint32_t *spins)
{
    if (++*spins < SPINS_BEFORE_YIELD)
        spin_pause();
    else
        sched_yield();
}

static void lock(void)
{
    for (uint32_t spins = 0; atomic_exchange_explicit(&pool.is_locked, true, memory_order_acquire);)
        wait_a_little(&spins);
}

static void unlock(void)
{
    if (pool.has_work != (pool.ranges.count > 0))
        pool.has_work = pool.ranges.count > 0;
    atomic_store_explicit(&pool.is_locked, false, memory_order_release);
}

/* Leaves half for the others. */
static void fill(Parcel *parcel)
{
    uint32_t wanted = pool.ranges.count < 2 * PARCEL_RANGES ? (pool.ranges.count + 1) / 2 : PARCEL_RANGES;
    parcel->count = 0;
    for (ptrdiff_t room = PARCEL_SLOTS; parcel->count < wanted && room > 0;) {
        SlotRange range = VECTOR_POP(&pool.ranges);
        if (range.end - range.first > room) {
            pool.ranges.items[pool.ranges.count++].first += room;
            range.end = range.first + room;
        }
        room -= range.end - range.first;
        parcel->items[parcel->count++] = range;
    }
}

static bool take(Parcel *parcel, bool is_helper)
{
    if (!pool.has_work)
        return false;
    lock();
    parcel->count = 0;
    if (!is_helper || pool.is_open)
        fill(parcel);
    if (is_helper && parcel->count)
        pool.busy_helpers++;
    unlock();
    return parcel->count;
}

/* Only a busy helper gives work, and one becomes busy before the pool is seen empty. */
static bool is_finished(bool is_helper)
{
    if (is_helper)
        return !pool.is_open;
    if (pool.has_work || pool.busy_helpers)
        return false;
    lock();
    bool is_over = !pool.ranges.count && !pool.busy_helpers;
    unlock();
    return is_over;
}

static bool await(Parcel *parcel, bool is_helper)
{
    if (take(parcel, is_helper))
        return true;
    pool.idle_workers++;
    bool has_taken = false;
    for (uint32_t spins = 0; !has_taken && !is_finished(is_helper); wait_a_little(&spins))
        has_taken = take(parcel, is_helper);
    pool.idle_workers--;
    return has_taken;
}

bool work_pool_await(Parcel *parcel)
{
    return await(parcel, false);
}

void work_pool_give(const Parcel *parcel)
{
    lock();
    for (uint32_t i = 0; i < parcel->count; i++)
        VECTOR_APPEND(MEMORY_COLLECTOR, &pool.ranges, parcel->items[i]);
    unlock();
}

bool work_pool_is_hungry(void)
{
    return atomic_load_explicit(&pool.idle_workers, memory_order_relaxed) && !pool.has_work;
}

static void *run_helper(void *)
{
    static _Atomic uint32_t numbers;
    uint32_t worker = ++numbers;
    prctl(PR_SET_NAME, "Collector help");
    for (;;) {
        sem_wait(&pool.calls);
        for (Parcel parcel; await(&parcel, true); pool.busy_helpers--)
            pool.work(worker, &parcel);
    }
}

static bool start_helper(void)
{
    if (!pool.started_helpers)
        sem_init(&pool.calls, 0, 0);
    bool has_started = system_start_thread(run_helper, nullptr, HELPER_STACK);
    pool.started_helpers += has_started;
    return has_started;
}

void work_pool_call_helpers(void)
{
    uint32_t wanted = 2 * pool.called_helpers + 1;
    pool.is_open = true;
    for (; pool.called_helpers < wanted && pool.called_helpers + 1 < work_pool_worker_count();
         pool.called_helpers++) {
        if (pool.called_helpers == pool.started_helpers && !start_helper())
            return;
        sem_post(&pool.calls);
    }
}

void work_pool_open(SlotRangeVector *ranges, void (*work)(uint32_t worker, const Parcel *parcel))
{
    lock();
    SlotRangeVector emptied = pool.ranges;
    pool.ranges = *ranges;
    *ranges = emptied;
    VECTOR_RECYCLE(MEMORY_COLLECTOR, ranges, pool.ranges.count);
    pool.work = work;
    unlock();
}

void work_pool_close(void)
{
    pool.is_open = false;
    for (; pool.called_helpers; pool.called_helpers--)
        sem_trywait(&pool.calls);
}

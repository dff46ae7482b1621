/*
 * allocation.c: events about allocation.
 *
 * A thread is sampled after a random number of bytes, and the sample weighs all that it has allocated since
 * its last. Going by bytes, not by time, keeps a site's chance in proportion to what it allocates. The mean
 * distance follows the program, so as to keep to the throttle.
 */
#include "heap/heap.h"
#include "observe/recorder/events.h"

constexpr size_t LEAST_DISTANCE = 8 * KILOBYTE;
constexpr size_t GREATEST_DISTANCE = GIGABYTE;

_Atomic uint32_t allocation_sampling_start;

static _Atomic size_t mean_distance = LEAST_DISTANCE;
static _Atomic uint32_t samples_in_window;
static _Atomic uint32_t quota = UINT32_MAX; /* for a window */

void allocation_samples_throttle(int64_t size, int64_t milliseconds)
{
    int64_t share = size < 0 || milliseconds <= 0 ? INT32_MAX : size * THROTTLING_WINDOW / milliseconds;
    quota = size == 0 ? 0 : share < 1 ? 1 : share > INT32_MAX ? INT32_MAX : (uint32_t)share;
}

void allocation_samples_review(void)
{
    double ratio = (atomic_exchange(&samples_in_window, 0) + 0.5) / (quota + 0.5);
    size_t distance = (size_t)((double)mean_distance * (ratio < 0.25 ? 0.25 : ratio > 1 ? 1 : ratio));
    mean_distance = distance < LEAST_DISTANCE ? LEAST_DISTANCE : distance;
}

static size_t draw_distance(ThreadRecorder *recorder)
{
    if (++samples_in_window > quota && mean_distance < GREATEST_DISTANCE)
        mean_distance += mean_distance / 2;
    recorder->random_state = recorder->random_state * 6364136223846793005U + 1442695040888963407U;
    return mean_distance / 2 + (recorder->random_state >> 32) % mean_distance;
}

static void consider_sample(Thread *thread, const Class *class, size_t size)
{
    ThreadRecorder *recorder = recorder_of(thread);
    size_t allocated = heap_allocated_by(thread);

    /* A distance that was drawn in a burst must not outlast it. */
    size_t weight = allocated - recorder->bytes_at_last_sample;
    if ((allocated < recorder->bytes_at_next_sample && weight < 2 * mean_distance) || quota == 0)
        return;
    if (recorder->sampling_start != allocation_sampling_start)
        weight = size;
    recorder->sampling_start = allocation_sampling_start;
    recorder->bytes_at_last_sample = allocated;
    recorder->bytes_at_next_sample = allocated + draw_distance(recorder);
    RECORD(ObjectAllocationSample, of_class(class), of_number(weight));
}

void recorder_note_allocation(Thread *thread, const Class *class, size_t size, size_t plot_size)
{
    if (RECORDS(ObjectAllocationSample))
        consider_sample(thread, class, size);
    if (plot_size > size)
        RECORD(ObjectAllocationInNewTLAB, of_class(class), of_number(size), of_number(plot_size));
    else if (plot_size)
        RECORD(ObjectAllocationOutsideTLAB, of_class(class), of_number(size));
}

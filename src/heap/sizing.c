#include "heap/sizing.h"

#include "base/flags.h"
#include "heap/old_space.h"

#include <math.h>

constexpr double SMALLEST_NURSERY = 4 * MEGABYTE;
constexpr double LARGEST_NURSERY = 256 * MEGABYTE;

/* About what a process occupies with an empty heap. */
constexpr double BASE_FOOTPRINT = 32 * MEGABYTE;

/* One percent of running time is worth this many percent of the footprint. */
constexpr double PRICE_OF_TIME = 25;

constexpr double MEMORY_OF_AVERAGES = 0.75;
constexpr size_t SMALLEST_ALLOWANCE = 16 * MEGABYTE;

/* When survivors all survive again, they are promoted at once for this many collections. */
constexpr uint32_t EAGER_PROMOTION_RUN = 15;

/* Finding out again takes this many, of which the later copy two nurseries' survivors. */
constexpr uint32_t AGEING_TRIAL = 3;

static struct {
    double nursery_bytes;

    /* Sums over recent collections, in which each older one counts for less. */
    double collections;
    double allocated_bytes;
    double running_time;
    double pause_time;
    double working_time;

    size_t survivor_bytes;
    uint32_t eager_promotions_left;
    uint32_t trials_left;
    bool is_at_pause_goal;
} sizing = { .nursery_bytes = SMALLEST_NURSERY };

/* Half of what is free, so that the survivors fit too. */
uint32_t sizing_nursery_regions(void)
{
    size_t size = (size_t)sizing.nursery_bytes / (sizing.trials_left && sizing.is_at_pause_goal ? 2 : 1);
    if (size < flags.NewSize)
        size = flags.NewSize;
    uint32_t wanted = regions_for(flags.MaxNewSize && flags.MaxNewSize < size ? flags.MaxNewSize : size);
    uint32_t room = (regions_free() + 1) / 2;
    return wanted < room ? wanted : room;
}

uint32_t sizing_survivor_regions(void)
{
    return sizing.eager_promotions_left ? 0 : regions_for((size_t)sizing.nursery_bytes / 3);
}

static void choose_promotion(ScavengeResult result)
{
    if (sizing.trials_left)
        sizing.trials_left--;
    if (sizing.eager_promotions_left == 1)
        sizing.trials_left = AGEING_TRIAL;
    if (sizing.eager_promotions_left)
        sizing.eager_promotions_left--;
    else if (sizing.survivor_bytes > REGION_BYTES &&
             result.resurvived_bytes > sizing.survivor_bytes / 8 * 7 &&
             result.survivor_bytes > sizing.survivor_bytes / 2)
        sizing.eager_promotions_left = EAGER_PROMOTION_RUN;
    sizing.survivor_bytes = result.survivor_bytes;
}

/*
 * If a collection takes the same time whatever the nursery's size N, its share of the running time is c / N,
 * where c is what the program allocates in that time. The sum of that share, at its price, and N's share of
 * the footprint is least at N = sqrt(price * c * footprint). Where a collection instead takes time in
 * proportion to N, because a fixed part survives, growing gains nothing, and the pause goal stops it.
 */
void sizing_note_scavenge(ScavengeResult result, size_t allocated_bytes, ScavengeTimes times)
{
    choose_promotion(result);
    sizing.collections = sizing.collections * MEMORY_OF_AVERAGES + 1;
    sizing.allocated_bytes = sizing.allocated_bytes * MEMORY_OF_AVERAGES + (double)allocated_bytes;
    sizing.running_time = sizing.running_time * MEMORY_OF_AVERAGES + (double)times.running + 1;
    sizing.pause_time = sizing.pause_time * MEMORY_OF_AVERAGES + (double)times.pause + 1;
    sizing.working_time = sizing.working_time * MEMORY_OF_AVERAGES + (double)times.working + 1;

    double cost = sizing.allocated_bytes / sizing.running_time * sizing.pause_time / sizing.collections;
    double best = sqrt(PRICE_OF_TIME * cost * (BASE_FOOTPRINT + (double)old_space.live_bytes));
    double within_goal = sizing.allocated_bytes / sizing.working_time * (double)flags.MaxGCPauseMillis * 1e6;

    /* Memory that has been touched is paid for, so a smaller nursery is adopted slowly. */
    best = fmin(fmax(best, sizing.nursery_bytes * 0.98), sizing.nursery_bytes * 1.5);
    sizing.is_at_pause_goal = within_goal < best && within_goal > 2 * SMALLEST_NURSERY;
    sizing.nursery_bytes = fmax(SMALLEST_NURSERY, fmin(fmin(best, within_goal), LARGEST_NURSERY));
}

void sizing_note_idle(void)
{
    sizing = (typeof(sizing)){ .nursery_bytes = SMALLEST_NURSERY };
}

size_t sizing_old_room(void)
{
    size_t limit = (size_t)space.limit * REGION_BYTES;
    return old_space.live_bytes < limit ? limit - old_space.live_bytes : 0;
}

size_t sizing_old_allowance(void)
{
    size_t live = old_space.live_bytes;
    size_t allowance =
        (live > old_space.unproven_bytes ? live - old_space.unproven_bytes : 0) / 2 + SMALLEST_ALLOWANCE;
    if (live + allowance < flags.InitialHeapSize / 2)
        allowance = flags.InitialHeapSize / 2 - live;
    return (allowance < sizing_old_room() / 2 ? allowance : sizing_old_room() / 2) + REGION_BYTES;
}

uint32_t sizing_regions_to_keep(void)
{
    return sizing_nursery_regions() + sizing_survivor_regions() + regions_for(sizing_old_allowance());
}

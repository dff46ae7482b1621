/*
 * collector.c: every pause is a young collection, or a full one. The old generation's marking starts in a
 * young collection, runs in the background, and ends in another, which also sweeps. If the background thread
 * falls behind the rate of promotion, young collections make up the difference.
 */
#include "heap/collector.h"

#include "base/flags.h"
#include "base/log.h"
#include "heap/compaction.h"
#include "heap/marking.h"
#include "heap/old_space.h"
#include "heap/sizing.h"
#include "heap/thread_heap.h"
#include "object/upcalls.h"

#include <inttypes.h>

/* A young collection does this much marking in any case, in the hope that it is the last. */
constexpr size_t FINISHING_BUDGET = 512 * KILOBYTE;

/* Below this, being idle is not worth a thread's notice. */
constexpr uint32_t REGIONS_WORTH_WATCHING = 16 * MEGABYTE / REGION_BYTES;

constexpr uint64_t STRESS_FULL_INTERVAL = 509;
constexpr size_t STRESS_MARKING_BUDGET = 8 * KILOBYTE;

static struct {
    _Atomic uint64_t count;
    int64_t last_end;
    int64_t last_marking_end;
    size_t promoted_before_marking;
    size_t survivor_bytes;
    uint32_t free_after_full;
    bool is_marking_for_idleness;
    CollectionTotals totals[COLLECTION_KIND_COUNT];
} collector = { .free_after_full = UINT32_MAX };

uint64_t collector_count(void)
{
    return collector.count;
}

static uint32_t free_regions(void)
{
    return space.in_use < space.limit ? space.limit - space.in_use : 0;
}

static void retire_buffers(void)
{
    for (Thread *thread = first_thread; thread; thread = thread->next) {
        if (!thread->heap)
            continue;
        thread->heap->allocated_bytes -= (size_t)(thread->head.allocation_end - thread->head.allocation_top);
        thread->heap->buffer_size /= 2;
        thread->head.allocation_top = thread->head.allocation_end = nullptr;
    }
    nursery.current = (Extent){};
}

static void start_marking_if_due(CollectionCause cause)
{
    if (cause == CAUSE_IDLE)
        collector.is_marking_for_idleness = true;
    bool is_due = cause == CAUSE_IDLE || cause == CAUSE_CLASSES || cause == CAUSE_STRESS ||
                  old_space.promoted_bytes >= sizing_old_allowance() / 2;
    if (marking.is_active || !is_due)
        return;
    marking_start(GENERATION_OLD, SOFT_KEEP_RECENT);
    collector.promoted_before_marking = old_space.promoted_bytes;
}

/* Marking should be through everything that could be alive when the rest of the allowance is used up. */
static size_t marking_owed(void)
{
    double progress = (double)(old_space.promoted_bytes - collector.promoted_before_marking) /
                      ((double)sizing_old_allowance() / 2);
    size_t expected = (size_t)(progress * (double)(old_space.live_bytes + collector.promoted_before_marking));
    size_t owed = expected > marking.scanned_bytes ? expected - marking.scanned_bytes : 0;
    return owed + (flags.StressGC ? STRESS_MARKING_BUDGET : FINISHING_BUDGET);
}

static void note_marking_end(void)
{
    if (collector.is_marking_for_idleness)
        sizing_note_idle();
    regions_trim(collector.is_marking_for_idleness ? 0 : sizing_regions_to_keep());
    collector.is_marking_for_idleness = false;
    collector.last_marking_end = system_monotonic_nanoseconds();
}

/* True if the old generation was swept too. */
static bool collect_young(CollectionCause cause, int64_t start)
{
    bool must_finish = marking.is_active && cause == CAUSE_CLASSES;
    start_marking_if_due(cause);
    ScavengeResult result = scavenge(cause == CAUSE_IDLE ? 0 : sizing_survivor_regions());
    collector.survivor_bytes = result.survivor_bytes;
    if (cause == CAUSE_ALLOCATION)
        sizing_note_scavenge(result, nursery.used_regions * REGION_BYTES, start - collector.last_end,
                             system_nanoseconds_since_start() - start);
    if (!marking.is_active || !marking_advance(must_finish ? SIZE_MAX : marking_owed()))
        return false;
    marking_finish();
    old_space_sweep();
    note_marking_end();
    return true;
}

static void collect_fully(CollectionEffort effort)
{
    compact_heap(effort == EFFORT_LAST_RESORT ? SOFT_CLEAR_ALL : SOFT_KEEP_RECENT);
    collector.survivor_bytes = 0;
    collector.free_after_full = free_regions();
    note_marking_end();
}

static bool needs_compaction(bool has_swept)
{
    bool is_nearly_full =
        free_regions() < space.limit / 16 && free_regions() <= collector.free_after_full / 4;
    return is_nearly_full || (has_swept && sizing_is_fragmented());
}

static void report(CollectionKind kind, bool has_swept, CollectionCause cause, HeapUsage before,
                   int64_t start)
{
    static const char *const causes[] = {
        [CAUSE_ALLOCATION] = "Allocation Failure",
        [CAUSE_EXPLICIT] = "System.gc()",
        [CAUSE_CLASSES] = "Metadata GC Threshold",
        [CAUSE_MARKING] = "Marking Done",
        [CAUSE_IDLE] = "Idle",
        [CAUSE_STRESS] = "Stress",
    };
    collector.last_end = system_nanoseconds_since_start();
    collector.totals[kind].count++;
    collector.totals[kind].nanoseconds += collector.last_end - start;
    HeapUsage usage = heap_usage();
    management_note_collection(&(CollectionRecord){ kind, has_swept || kind == COLLECTION_FULL, causes[cause],
                                                    collector.totals[kind].count, start, collector.last_end,
                                                    before, usage });
    if (!LOG_IS_ON(GC, INFO))
        return;
    const char *young_title = has_swept ? "Young (Mixed)" : "Young (Normal)";
    LOG(GC, INFO, "GC(%" PRIu64 ") Pause %s (%s) %zuM->%zuM(%zuM) %.3fms", collector.count,
        kind == COLLECTION_FULL ? "Full" : young_title, causes[cause], before.used / MEGABYTE,
        usage.used / MEGABYTE, usage.capacity / MEGABYTE, (double)(collector.last_end - start) / 1e6);
}

void collector_run(CollectionEffort effort, CollectionCause cause)
{
    int64_t start = system_nanoseconds_since_start();
    HeapUsage before = heap_usage();
    if (cause == CAUSE_STRESS && collector.count % STRESS_FULL_INTERVAL == STRESS_FULL_INTERVAL - 1)
        effort = EFFORT_FULL;
    retire_buffers();
    store_log_gather();
    references_prepare(flags.MaxHeapSize > old_space.live_bytes ? flags.MaxHeapSize - old_space.live_bytes
                                                                : 0);
    if (flags.VerifyHeap)
        verify_heap("before", false);

    bool has_swept = effort == EFFORT_YOUNG && collect_young(cause, start);
    if (effort == EFFORT_YOUNG && needs_compaction(has_swept))
        effort = EFFORT_FULL;
    if (effort != EFFORT_YOUNG)
        collect_fully(effort);
    nursery.used_regions = 0;
    if (free_regions())
        nursery.overdraft = 0;
    nursery.budget = sizing_nursery_regions();

    if (flags.VerifyHeap)
        verify_heap("after", has_swept && effort == EFFORT_YOUNG);
    report(effort == EFFORT_YOUNG ? COLLECTION_YOUNG : COLLECTION_FULL, has_swept, cause, before, start);
    collector.count++;
}

void collector_end_pause(Thread *thread)
{
    bool wants_background = marking.is_active || space.resident > REGIONS_WORTH_WATCHING;
    pause_end(thread);
    if (wants_background)
        background_wake();
    if (heap_has_pending_references())
        references_notify_pending();
}

void heap_collect(Thread *thread)
{
    pause_begin(thread);
    collector_run(EFFORT_FULL, CAUSE_EXPLICIT);
    collector_end_pause(thread);
}

void heap_collect_for_classes(Thread *thread, bool is_last_resort)
{
    pause_begin(thread);
    collector_run(is_last_resort ? EFFORT_LAST_RESORT : EFFORT_YOUNG, CAUSE_CLASSES);
    collector_end_pause(thread);
}

HeapUsage heap_usage(void)
{
    HOLD(&nursery.lock);
    size_t limit = flags.MaxHeapSize;
    size_t young =
        nursery.used_regions * REGION_BYTES - extent_size(nursery.current) + collector.survivor_bytes;
    size_t used = young + old_space.live_bytes + old_space.promoted_bytes;
    uint32_t unused_budget =
        nursery.budget > nursery.used_regions ? nursery.budget - nursery.used_regions : 0;
    uint32_t planned = space.in_use + unused_budget;
    size_t capacity = (planned > space.resident ? planned : space.resident) * REGION_BYTES;
    if (capacity < flags.InitialHeapSize)
        capacity = flags.InitialHeapSize;
    if (capacity > limit)
        capacity = limit;
    if (used > capacity)
        used = capacity;
    if (young > used)
        young = used;
    return (HeapUsage){
        .used = used,
        .young = young,
        .survivors = collector.survivor_bytes < young ? collector.survivor_bytes : young,
        .young_room = unused_budget * REGION_BYTES,
        .capacity = capacity,
        .limit = limit,
    };
}

CollectionTotals heap_collection_totals(CollectionKind kind)
{
    return collector.totals[kind];
}

int64_t heap_last_full_collection_time(void)
{
    return collector.last_marking_end;
}

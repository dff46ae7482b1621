/*
 * collector.c: every pause is a young collection, or a full one. The old generation's marking starts in a
 * young collection, runs in the background, and ends in another, which also sweeps. If the background thread
 * falls behind, the heap grows for a while, then allocating threads help, and at last the pauses do.
 */
#include "heap/collector.h"

#include "base/flags.h"
#include "base/log.h"
#include "base/reserve.h"
#include "heap/compaction.h"
#include "heap/footprint.h"
#include "heap/marking.h"
#include "heap/old_space.h"
#include "heap/sizing.h"
#include "heap/sparse_regions.h"
#include "heap/thread_heap.h"
#include "object/agent_events.h"
#include "object/recorder.h"
#include "object/upcalls.h"

#include <inttypes.h>
#include <malloc.h>
#include <math.h>
#include <unistd.h>

/* A young collection does this much marking in any case, in the hope that it is the last. */
constexpr size_t FINISHING_BUDGET = 512 * KILOBYTE;

constexpr double GRACE_FOR_THREADS = 1;
constexpr double GRACE_FOR_PAUSES = 2.5;
constexpr size_t BYTES_MARKED_IN_A_MICROSECOND = 1000;

/* Below this, being idle is not worth a thread's notice. */
constexpr uint32_t REGIONS_WORTH_WATCHING = 16 * MEGABYTE / REGION_BYTES;

constexpr uint32_t REGIONS_WORTH_PREPARING = 128 * MEGABYTE / REGION_BYTES;

constexpr uint64_t STRESS_FULL_INTERVAL = 509;
constexpr size_t STRESS_MARKING_BUDGET = 8 * KILOBYTE;

/* In nanoseconds. Marking for this reason takes about a fiftieth of a processor. */
constexpr int64_t STALE_MARKING_AGE = 20000000000;
constexpr int64_t STALE_AGE_PER_BYTE = 100;

static const char *const causes[] = {
    [CAUSE_ALLOCATION] = "Allocation Failure",
    [CAUSE_EXPLICIT] = "System.gc()",
    [CAUSE_CLASSES] = "Metadata GC Threshold",
    [CAUSE_MARKING] = "Marking Done",
    [CAUSE_IDLE] = "Idle",
    [CAUSE_FOOTPRINT] = "Process Memory Limit",
    [CAUSE_STRESS] = "Stress",
    [CAUSE_WHITE_BOX] = "WhiteBox",
};

static struct {
    _Atomic uint64_t count;
    int64_t last_end;
    int64_t last_marking_end;
    int64_t marking_start;
    size_t promoted_before_marking;
    size_t promoted_while_marking;
    size_t debt; /* the marking that allocating threads are to do before the next collection */
    size_t survivor_bytes;
    size_t copied_bytes;
    uint32_t free_after_full;
    bool is_fragmented;
    bool expects_marking;
    CollectionTotals totals[COLLECTION_KIND_COUNT];
} collector = { .free_after_full = UINT32_MAX };

uint64_t heap_collection_count(void)
{
    return collector.count;
}

bool collector_expects_marking(void)
{
    return collector.expects_marking;
}

static void retire_buffers(void)
{
    for (Thread *thread = first_thread; thread; thread = thread->next) {
        if (!thread->heap)
            continue;
        thread->heap->allocated_bytes -= (size_t)(thread->head.allocation_end - thread->head.allocation_top);
        thread->heap->plot_size /= 2;
        thread->heap->plot_end = nullptr;
        thread->head.allocation_top = thread->head.allocation_end = nullptr;
    }
    nursery.current = (Extent){};
}

/* So that a marking that takes as long as the last ends when the allowance does. */
static bool has_promoted_enough(void)
{
    size_t allowance = sizing_old_allowance();
    size_t lead = collector.promoted_while_marking + allowance / 8;
    return old_space.promoted_bytes + (lead < allowance / 2 ? lead : allowance / 2) >= allowance;
}

/* What was alive may have died, with nothing promoted since. */
static bool is_marking_stale(void)
{
    int64_t age = system_nanoseconds_since_start() - collector.last_marking_end;
    int64_t old_bytes = (int64_t)(old_space.live_bytes + old_space.promoted_bytes);
    return space.in_use > 4 * REGIONS_WORTH_WATCHING &&
           age > STALE_MARKING_AGE + old_bytes * STALE_AGE_PER_BYTE;
}

static bool is_marking_due(CollectionCause cause)
{
    if (cause == CAUSE_CLASSES)
        return true;
    if (sparse_regions_exist())
        return old_space.promoted_bytes >= sizing_old_allowance();
    return cause == CAUSE_IDLE || cause == CAUSE_STRESS || collector.is_fragmented || has_promoted_enough() ||
           is_marking_stale();
}

static void start_marking(CollectionCause cause)
{
    sparse_regions_choose(cause == CAUSE_IDLE ? 0 : sizing_old_allowance());
    marking_start(GENERATION_SPARSE, SOFT_KEEP_RECENT);
    collector.promoted_before_marking = old_space.promoted_bytes;
    collector.marking_start = system_nanoseconds_since_start();
}

/* Once `grace` spans have been promoted, marking is to be through everything within one more. */
static size_t marking_owed(double grace)
{
    double span = fmin((double)sizing_old_allowance() / 2, (double)sizing_old_room() / 6 + REGION_BYTES);
    double progress =
        fmax((double)(old_space.promoted_bytes - collector.promoted_before_marking) / span - grace, 0);
    size_t expected = (size_t)(progress * (double)(old_space.live_bytes + collector.promoted_before_marking));
    return expected > marking.scanned_bytes ? expected - marking.scanned_bytes : 0;
}

static size_t marking_budget(void)
{
    return marking_owed(GRACE_FOR_PAUSES) + (flags.StressGC ? STRESS_MARKING_BUDGET : FINISHING_BUDGET);
}

/* The debt is shared out over the nursery. A thread that cannot mark waits about as long as that
 * would take. */
void collector_assist(Thread *thread, size_t allocated_bytes)
{
    if (LIKELY(!collector.debt) || !marking.is_active)
        return;
    size_t share = (size_t)((double)collector.debt * (double)allocated_bytes /
                            (double)((nursery.budget + 1) * REGION_BYTES));
    for (size_t done = 0; done < share && marking.is_active; done += MARKING_SLICE) {
        SliceResult result = marking_try_slice();
        if (result == SLICE_WAS_LAST)
            return;
        if (result == SLICE_TAKEN) {
            thread_become_safe(thread);
            usleep((useconds_t)((share - done < MEGABYTE ? share - done : MEGABYTE) /
                                BYTES_MARKED_IN_A_MICROSECOND));
            thread_become_running(thread);
            return;
        }
        thread_poll(thread);
    }
}

static void finish_marking(void)
{
    collector.promoted_while_marking = old_space.promoted_bytes - collector.promoted_before_marking;
    marking_finish();
    old_space_sweep();
    old_space.unproven_bytes = collector.promoted_while_marking;
    collector.is_fragmented = sparse_regions_are_worthwhile(2 * sizing_old_allowance());
    collector.last_marking_end = system_nanoseconds_since_start();
    RECORD_BETWEEN(GCPhaseConcurrent, collector.marking_start, collector.last_marking_end,
                   of_number(collector.count), of_text("Concurrent Mark"));
    LOG(GC_PHASES, INFO, "GC(%" PRIu64 ") Concurrent Mark %zuM live %.3fms", collector.count,
        old_space.live_bytes / MEGABYTE,
        (double)(collector.last_marking_end - collector.marking_start) / 1e6);
}

/* True if the old generation was swept too. */
static bool collect_young(CollectionCause cause, int64_t start)
{
    bool must_finish = marking.is_active && cause == CAUSE_CLASSES;
    if (cause == CAUSE_IDLE)
        sizing_note_idle();
    if (!marking.is_active && is_marking_due(cause))
        start_marking(cause);
    int64_t working_start = system_thread_nanoseconds();
    ScavengeResult result = scavenge(cause == CAUSE_IDLE ? 0 : sizing_survivor_regions());
    collector.survivor_bytes = result.survivor_bytes + result.large_survivor_bytes;
    collector.copied_bytes = result.survivor_bytes + result.promoted_bytes;
    int64_t pause_time = system_nanoseconds_since_start() - start;
    int64_t working_time = system_thread_nanoseconds() - working_start;
    RECORD_BETWEEN(GCPhasePauseLevel1, start, start + pause_time, of_number(collector.count),
                   of_text("Evacuate"));
    LOG(GC_PHASES, INFO,
        "GC(%" PRIu64 ") Evacuate %zuK kept young, %zuK promoted, %.3fms on a processor, %.3fms",
        collector.count, result.survivor_bytes / KILOBYTE, result.promoted_bytes / KILOBYTE,
        (double)working_time / 1e6, (double)pause_time / 1e6);
    if (cause == CAUSE_ALLOCATION)
        sizing_note_scavenge(result, nursery.used_regions * REGION_BYTES,
                             (ScavengeTimes){ start - collector.last_end, pause_time, working_time });
    if (!marking.is_active || !marking_advance(must_finish ? SIZE_MAX : marking_budget()))
        return false;
    finish_marking();
    RECORD_BETWEEN(GCPhasePauseLevel1, start + pause_time, collector.last_marking_end,
                   of_number(collector.count), of_text("Finish Marking and Sweep"));
    return true;
}

static void collect_fully(CollectionEffort effort)
{
    int64_t start = RECORDER_START(GCPhasePauseLevel1);
    compact_heap(effort == EFFORT_LAST_RESORT ? SOFT_CLEAR_ALL : SOFT_KEEP_RECENT);
    RECORD_SPAN(GCPhasePauseLevel1, start, of_number(collector.count), of_text("Mark and Compact"));
    collector.survivor_bytes = 0;
    collector.is_fragmented = false;
    collector.last_marking_end = system_nanoseconds_since_start();
    regions_trim(sizing_regions_to_keep(), REGION_LIMIT);
    if (footprint_limits_heap())
        malloc_trim(0);
    footprint_review(true);
    collector.free_after_full = regions_free();
}

static bool is_nearly_full(void)
{
    return regions_free() < space.limit / 16 && regions_free() <= collector.free_after_full / 4;
}

static uint32_t expected_regions(void)
{
    uint32_t expected = space.in_use + nursery.budget + regions_for(collector.copied_bytes);
    return space.in_use > REGIONS_WORTH_PREPARING && expected < space.limit ? expected : 0;
}

static void log_generations(HeapUsage before, HeapUsage after)
{
    SCRATCH_ARENA(arena);
    LOG(GC_HEAP, INFO, "GC(%" PRIu64 ") Young: %zuK->%zuK", collector.count, before.young / KILOBYTE,
        after.young / KILOBYTE);
    LOG(GC_HEAP, INFO, "GC(%" PRIu64 ") Old: %zuK->%zuK", collector.count,
        (before.used - before.young) / KILOBYTE, (after.used - after.young) / KILOBYTE);
    LOG(GC_HEAP, DEBUG, "GC(%" PRIu64 ") Process: %s", collector.count, footprint_describe(&arena));
}

static void report(CollectionKind kind, bool has_swept, CollectionCause cause, HeapUsage before,
                   int64_t start)
{
    collector.last_end = system_nanoseconds_since_start();
    collector.totals[kind].count++;
    collector.totals[kind].nanoseconds += collector.last_end - start;
    HeapUsage usage = heap_usage();
    CollectionRecord record = { kind,          has_swept || kind == COLLECTION_FULL,
                                causes[cause], collector.totals[kind].count,
                                start,         collector.last_end,
                                before,        usage };
    management_note_collection(&record);
    recorder_note_collection(&record, collector.count);
    log_generations(before, usage);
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
    LOG(GC_START, INFO, "GC(%" PRIu64 ") Pause %s (%s)", collector.count,
        effort == EFFORT_YOUNG ? "Young (Normal)" : "Full", causes[cause]);
    if (agents_exist)
        agents_note_collection(false);

    /* Start-up is spared this, and a program that has not collected yet is far from the limit on mappings. */
    reserve_establish(flags.MaxHeapSize);
    retire_buffers();
    store_log_gather();
    references_prepare(sizing_old_room());
    if (flags.VerifyHeap)
        verify_heap("before", false);

    bool has_swept = effort == EFFORT_YOUNG && collect_young(cause, start);
    nursery.used_regions = 0;
    footprint_review(false);
    if (effort == EFFORT_YOUNG && is_nearly_full())
        effort = EFFORT_FULL;
    if (effort != EFFORT_YOUNG)
        collect_fully(effort);
    if (regions_free())
        nursery.overdraft = 0;
    nursery.budget = sizing_nursery_regions();
    nursery.expected = cause == CAUSE_ALLOCATION ? expected_regions() : 0;
    collector.expects_marking = marking.is_active || is_marking_due(CAUSE_ALLOCATION);
    collector.debt = marking.is_active ? marking_owed(GRACE_FOR_THREADS) : 0;

    if (flags.VerifyHeap)
        verify_heap("after", has_swept && effort == EFFORT_YOUNG);
    report(effort == EFFORT_YOUNG ? COLLECTION_YOUNG : COLLECTION_FULL, has_swept, cause, before, start);
    collector.count++;
    if (agents_exist)
        agents_note_collection(true);
}

void collector_end_pause(Thread *thread)
{
    bool has_work = marking.is_active || marking.stale_end > space.first ||
                    nursery.expected > space.resident || (nursery.expected && collector.expects_marking);
    bool is_worth_watching = space.resident > REGIONS_WORTH_WATCHING;
    pause_end(thread);
    reserve_refill();
    if (has_work || is_worth_watching)
        background_wake(has_work);
    if (heap_has_pending_references())
        references_notify_pending();
}

void collector_collect(Thread *thread, CollectionEffort effort, CollectionCause cause)
{
    pause_begin(thread);
    collector_run(effort, cause);
    collector_end_pause(thread);
}

void heap_collect(Thread *thread)
{
    collector_collect(thread, EFFORT_FULL, CAUSE_EXPLICIT);
}

void heap_collect_for_classes(Thread *thread, bool is_last_resort)
{
    collector_collect(thread, is_last_resort ? EFFORT_LAST_RESORT : EFFORT_YOUNG, CAUSE_CLASSES);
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

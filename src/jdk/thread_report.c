#include "jdk/thread_report.h"

#include "heap/walk.h"
#include "jdk/live_frames.h"
#include "jdk/member_names.h"
#include "jdk/support.h"
#include "jdk/thread_object.h"
#include "jdk/thread_registry.h"
#include "jdk/threads.h"
#include "sync/virtual_thread.h"

#define SYNCHRONIZER "java/util/concurrent/locks/AbstractOwnableSynchronizer"

static KnownClass synchronizer_class = KNOWN_CLASS(SYNCHRONIZER);

/* A stack, with the monitors that its frames hold, oldest first. */
typedef struct {
    StackWalker walker;
    const HeldLock *first_lock;
    const HeldLock *lock_top;
} LockingStack;

static void take_lock(Thread *thread, Arena *arena, LockingStack *stack, int32_t depth, ThreadReport *report)
{
    const Object *object = reference_decode((--stack->lock_top)->object);
    if (object != handle_get(report->awaited))
        VECTOR_PUSH(arena, &report->monitors, (OwnedMonitor){ handle_new(thread, object), depth });
}

static bool newest_lock_is(const LockingStack *stack, LockFlags kind)
{
    return stack->lock_top > stack->first_lock && (stack->lock_top[-1].flags & LOCK_METHOD) == kind;
}

/* The lock list does not name frames, so its entries are dealt out by what each method's code must hold. */
static void deal_out_locks(Thread *thread, Arena *arena, LockingStack stack, ThreadReport *report)
{
    bool is_entering = report->activity == ACTIVITY_BLOCKED;
    for (int32_t depth = 0; (uint32_t)depth < report->trace.count && walker_next_method(&stack.walker);) {
        const Method *method = stack.walker.position.method;
        uint32_t bci = stack.walker.position.bci;
        for (uint32_t i = frame_block_lock_count(method, bci); i && newest_lock_is(&stack, LOCK_PLAIN); i--)
            take_lock(thread, arena, &stack, depth, report);
        if ((method->access & ACCESS_SYNCHRONIZED) && !(is_entering && bci == 0) &&
            newest_lock_is(&stack, LOCK_METHOD))
            take_lock(thread, arena, &stack, depth, report);
        is_entering = false;
        depth += !method_is_hidden(method);
    }
    while (stack.lock_top > stack.first_lock)
        take_lock(thread, arena, &stack, -1, report);
}

static bool has_released(const ThreadSync *sync, const Object *object)
{
    return sync->place != QUEUED_NOWHERE && handle_get(sync->monitor) == object;
}

/* From each locked object's address to that of its owner. Filled when it is first asked. */
typedef struct {
    Arena *arena;
    NumberMap owners;
    bool is_filled;
} MonitorOwners;

static void note_monitors_of(MonitorOwners *all, const Thread *subject)
{
    const ContinuationEntry *entry = virtual_thread_entry(subject);
    for (const HeldLock *lock = subject->lock_base; lock != subject->head.lock_top; lock++) {
        const Object *object = reference_decode(lock->object);
        const Object *owner = entry && lock >= subject->lock_base + entry->outer_locks
                                  ? handle_get(entry->virtual_thread)
                                  : reference_decode(subject->head.carrier_thread);
        if (object && !has_released(subject->sync, object))
            number_map_put(all->arena, &all->owners, (uintptr_t)object, (uintptr_t)owner);
    }
}

static const Object *monitor_owner(MonitorOwners *all, const Object *object)
{
    for (const Thread *subject = first_thread; subject && !all->is_filled; subject = subject->next) {
        if (subject->sync)
            note_monitors_of(all, subject);
    }
    all->is_filled = true;
    return (const Object *)(uintptr_t)number_map_get(&all->owners, (uintptr_t)object);
}

static const Object *synchronizer_owner(const Object *object)
{
    const Class *class = known_class_if_loaded(&synchronizer_class);
    return class && object_is_instance(object, class)
               ? object_load(object, FIELD_OFFSET(SYNCHRONIZER, "exclusiveOwnerThread"))
               : nullptr;
}

static void note_awaited(Thread *thread, MonitorOwners *owners, const ThreadSync *waiter,
                         ThreadReport *report)
{
    if (activity_is_parked(report->activity)) {
        const Object *blocker = object_load(handle_get(report->java_thread), THREAD_FIELD("parkBlocker"));
        report->awaited = handle_new(thread, blocker);
        report->owner = handle_new(thread, synchronizer_owner(blocker));
    } else if (waiter && waiter->place != QUEUED_NOWHERE) {
        report->awaited = handle_new(thread, handle_get(waiter->monitor));
        report->owner = handle_new(thread, monitor_owner(owners, handle_get(waiter->monitor)));
    }
}

static LockingStack running_stack(const Thread *subject, const Object *java_thread)
{
    LockingStack stack = { walker_start(&subject->head.top), subject->lock_base, subject->head.lock_top };
    const ContinuationEntry *entry = virtual_thread_entry(subject);
    if (entry && handle_get(entry->virtual_thread) == java_thread) {
        stack.first_lock += entry->outer_locks;
    } else if (entry) {
        stack.walker = walker_start_at_carrier(&subject->head.top);
        stack.lock_top = stack.first_lock + entry->outer_locks;
    }
    return stack;
}

static bool is_in_native_method(const ThreadReport *report)
{
    return report->activity == ACTIVITY_RUNNABLE && report->trace.count &&
           method_widen(report->trace.items[0].method)->native;
}

static void note_stack(Thread *thread, Arena *arena, LockingStack stack, ThreadReport *report)
{
    StackWalker walker = stack.walker;
    trace_record(arena, &walker, &report->trace);
    deal_out_locks(thread, arena, stack, report);
    report->is_in_native = is_in_native_method(report);
}

static bool report_unmounted(Thread *thread, MonitorOwners *owners, const Object *java_thread,
                             ThreadReport *report)
{
    Arena *arena = owners->arena;
    report->activity = virtual_thread_activity(java_thread);
    if (report->activity == ACTIVITY_NEW || report->activity == ACTIVITY_TERMINATED)
        return false;
    SuspendedStack saved = continuation_inspect(
        arena, object_load(java_thread, FIELD_OFFSET("java/lang/VirtualThread", "cont")));
    note_awaited(thread, owners, saved.waiter, report);
    note_stack(thread, arena, (LockingStack){ saved.walker, saved.locks, saved.locks + saved.lock_count },
               report);
    return true;
}

static bool take_report(Thread *thread, MonitorOwners *owners, const Object *java_thread,
                        ThreadReport *report)
{
    *report = (ThreadReport){ .java_thread = handle_new(thread, java_thread) };
    const Thread *subject = library_thread_of(java_thread);
    if (!subject)
        return is_virtual_thread(java_thread) && report_unmounted(thread, owners, java_thread, report);
    bool is_carrying =
        subject->head.current_thread.bits && reference_decode(subject->head.current_thread) != java_thread;
    report->activity =
        is_carrying ? ACTIVITY_WAITING : activity_of(reference_decode(subject->head.carrier_thread));
    report->contention = subject->sync->contention;
    if (is_carrying)
        report->owner = report->awaited = handle_new(thread, reference_decode(subject->head.current_thread));
    else
        note_awaited(thread, owners, subject->sync, report);
    note_stack(thread, owners->arena, running_stack(subject, java_thread), report);
    return true;
}

bool thread_report_take(Thread *thread, Arena *arena, const Object *java_thread, ThreadReport *report)
{
    return take_report(thread, &(MonitorOwners){ .arena = arena }, java_thread, report);
}

/* By the address of each thread's object, so it holds until the pause ends. */
static NumberMap number_reports(Arena *arena, const ThreadReports *reports)
{
    NumberMap numbers = {};
    for (uint32_t i = 0; i < reports->count; i++)
        number_map_put(arena, &numbers, (uintptr_t)handle_get(reports->items[i].java_thread), i + 1);
    return numbers;
}

ThreadReports thread_reports_take_some(Thread *thread, Arena *arena, const NumberMap *ids)
{
    ThreadReports reports = {};
    MonitorOwners owners = { .arena = arena };
    const Reference *first = thread->handle_top;
    library_push_platform_threads(thread);
    for (const Reference *slot = thread->handle_top; slot-- != first;) {
        const Object *java_thread = reference_decode(*slot);
        ThreadReport report;
        if ((!ids || number_map_get(ids, (uint64_t)java_thread_id(java_thread))) &&
            take_report(thread, &owners, java_thread, &report))
            VECTOR_PUSH(arena, &reports, report);
    }
    NumberMap numbers = number_reports(arena, &reports);
    VECTOR_FOR_EACH (report, &reports)
        report->owner_number = (uint32_t)number_map_get(&numbers, (uintptr_t)handle_get(report->owner));
    return reports;
}

ThreadReports thread_reports_take_all(Thread *thread, Arena *arena)
{
    return thread_reports_take_some(thread, arena, nullptr);
}

typedef struct {
    HeapVisitor visitor;
    Thread *thread;
    Arena *arena;
    ThreadReports *reports;
    NumberMap numbers;
} SynchronizerSearch;

static void note_if_owned(HeapVisitor *visitor, Object *object)
{
    const SynchronizerSearch *search = (SynchronizerSearch *)visitor;
    const Object *owner = synchronizer_owner(object);
    uint64_t number = owner ? number_map_get(&search->numbers, (uintptr_t)owner) : 0;
    if (number)
        VECTOR_PUSH(search->arena, &search->reports->items[number - 1].synchronizers,
                    handle_new(search->thread, object));
}

void thread_reports_add_synchronizers(Thread *thread, Arena *arena, ThreadReports *reports)
{
    SynchronizerSearch search = { { note_if_owned }, thread, arena, reports, number_reports(arena, reports) };
    if (known_class_if_loaded(&synchronizer_class))
        heap_walk(&search.visitor);
}

const ThreadReport *thread_report_obstacle(const ThreadReports *reports, const ThreadReport *report,
                                           bool counts_synchronizers)
{
    bool is_held_up = report->activity == ACTIVITY_BLOCKED ||
                      (counts_synchronizers && activity_is_parked(report->activity));
    return is_held_up && report->owner_number ? &reports->items[report->owner_number - 1] : nullptr;
}

bool thread_report_is_deadlocked(const ThreadReports *reports, const ThreadReport *report,
                                 bool counts_synchronizers)
{
    const ThreadReport *next = report;
    for (uint32_t steps = 0; next && steps < reports->count; steps++) {
        next = thread_report_obstacle(reports, next, counts_synchronizers);
        if (next == report)
            return true;
    }
    return false;
}

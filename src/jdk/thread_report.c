#include "jdk/thread_report.h"

#include "heap/walk.h"
#include "jdk/live_frames.h"
#include "jdk/member_names.h"
#include "jdk/support.h"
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

/* The entry that a mounted virtual thread runs under, if there is one. */
static const ContinuationEntry *virtual_entry(const Thread *subject)
{
    const ContinuationEntry *entry = subject->sync->continuation;
    while (entry && !entry->virtual_thread.slot)
        entry = entry->outer;
    return entry;
}

static const Object *monitor_owner(const Object *object)
{
    for (const Thread *subject = first_thread; subject; subject = subject->next) {
        if (!subject->sync || has_released(subject->sync, object))
            continue;
        const ContinuationEntry *entry = virtual_entry(subject);
        for (const HeldLock *lock = subject->lock_base; lock != subject->head.lock_top; lock++) {
            if (reference_decode(lock->object) != object)
                continue;
            return entry && lock >= subject->lock_base + entry->outer_locks
                       ? handle_get(entry->virtual_thread)
                       : reference_decode(subject->head.carrier_thread);
        }
    }
    return nullptr;
}

static const Object *synchronizer_owner(const Object *object)
{
    const Class *class = known_class_if_loaded(&synchronizer_class);
    return class && object_is_instance(object, class)
               ? object_load(object, FIELD_OFFSET(SYNCHRONIZER, "exclusiveOwnerThread"))
               : nullptr;
}

static void note_awaited(Thread *thread, const ThreadSync *waiter, ThreadReport *report)
{
    if (activity_is_parked(report->activity)) {
        const Object *blocker =
            object_load(handle_get(report->java_thread), FIELD_OFFSET("java/lang/Thread", "parkBlocker"));
        report->awaited = handle_new(thread, blocker);
        report->owner = handle_new(thread, synchronizer_owner(blocker));
    } else if (waiter && waiter->place != QUEUED_NOWHERE) {
        report->awaited = handle_new(thread, handle_get(waiter->monitor));
        report->owner = handle_new(thread, monitor_owner(handle_get(waiter->monitor)));
    }
}

static LockingStack running_stack(const Thread *subject, const Object *java_thread)
{
    LockingStack stack = { walker_start(&subject->head.top), subject->lock_base, subject->head.lock_top };
    const ContinuationEntry *entry = virtual_entry(subject);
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

static bool report_unmounted(Thread *thread, Arena *arena, const Object *java_thread, ThreadReport *report)
{
    report->activity = virtual_thread_activity(java_thread);
    if (report->activity == ACTIVITY_NEW || report->activity == ACTIVITY_TERMINATED)
        return false;
    SuspendedStack saved = continuation_inspect(
        arena, object_load(java_thread, FIELD_OFFSET("java/lang/VirtualThread", "cont")));
    note_awaited(thread, saved.waiter, report);
    note_stack(thread, arena, (LockingStack){ saved.walker, saved.locks, saved.locks + saved.lock_count },
               report);
    return true;
}

bool thread_report_take(Thread *thread, Arena *arena, const Object *java_thread, ThreadReport *report)
{
    *report = (ThreadReport){ .java_thread = handle_new(thread, java_thread) };
    const Thread *subject = library_thread_of(java_thread);
    if (!subject)
        return is_virtual_thread(java_thread) && report_unmounted(thread, arena, java_thread, report);
    bool is_carrying =
        subject->head.current_thread.bits && reference_decode(subject->head.current_thread) != java_thread;
    report->activity =
        is_carrying ? ACTIVITY_WAITING : activity_of(reference_decode(subject->head.carrier_thread));
    report->contention = subject->sync->contention;
    if (is_carrying)
        report->owner = report->awaited = handle_new(thread, reference_decode(subject->head.current_thread));
    else
        note_awaited(thread, subject->sync, report);
    note_stack(thread, arena, running_stack(subject, java_thread), report);
    return true;
}

ThreadReports thread_reports_take_all(Thread *thread, Arena *arena)
{
    ThreadReports reports = {};
    const Reference *first = thread->handle_top;
    library_push_platform_threads(thread);
    for (const Reference *slot = thread->handle_top; slot-- != first;) {
        ThreadReport report;
        if (thread_report_take(thread, arena, reference_decode(*slot), &report))
            VECTOR_PUSH(arena, &reports, report);
    }
    return reports;
}

static ThreadReport *report_of(const ThreadReports *reports, const Object *java_thread)
{
    for (uint32_t i = 0; java_thread && i < reports->count; i++) {
        if (handle_get(reports->items[i].java_thread) == java_thread)
            return &reports->items[i];
    }
    return nullptr;
}

typedef struct {
    HeapVisitor visitor;
    Thread *thread;
    Arena *arena;
    ThreadReports *reports;
} SynchronizerSearch;

static void note_if_owned(HeapVisitor *visitor, Object *object)
{
    const SynchronizerSearch *search = (SynchronizerSearch *)visitor;
    ThreadReport *report = report_of(search->reports, synchronizer_owner(object));
    if (report)
        VECTOR_PUSH(search->arena, &report->synchronizers, handle_new(search->thread, object));
}

void thread_reports_add_synchronizers(Thread *thread, Arena *arena, ThreadReports *reports)
{
    if (known_class_if_loaded(&synchronizer_class))
        heap_walk(&(&(SynchronizerSearch){ { note_if_owned }, thread, arena, reports })->visitor);
}

const ThreadReport *thread_report_obstacle(const ThreadReports *reports, const ThreadReport *report,
                                           bool counts_synchronizers)
{
    bool is_held_up = report->activity == ACTIVITY_BLOCKED ||
                      (counts_synchronizers && activity_is_parked(report->activity));
    return is_held_up ? report_of(reports, handle_get(report->owner)) : nullptr;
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

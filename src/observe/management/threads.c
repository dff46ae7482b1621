/* threads.c: ThreadMXBean, and the snapshots of HotSpotDiagnosticMXBean.dumpThreads. */
#include "jdk/threads.h"
#include "jdk/support.h"
#include "jdk/thread_object.h"
#include "jdk/thread_registry.h"
#include "jdk/thread_report.h"
#include "sync/virtual_thread.h"

#define INFO "java/lang/management/ThreadInfo"
#define SNAPSHOT "jdk/internal/vm/ThreadSnapshot"
#define SNAPSHOT_LOCK SNAPSHOT "$ThreadLock"

constexpr int32_t STATE_IN_NATIVE = 0x400000;

static KnownClass info_class = KNOWN_CLASS(INFO);
static _Atomic bool reports_cpu_time = true;
static _Atomic bool reports_allocation = true;

/* ---- ThreadInfo ---- */

typedef struct {
    int32_t depth; /* negative for whole stacks */
    bool wants_monitors;
    bool wants_synchronizers;
} InfoRequest;

static int64_t delay_milliseconds(Delays delays)
{
    int64_t ongoing = delays.since ? system_monotonic_nanoseconds() - delays.since : 0;
    return sync_times_delays ? (delays.nanoseconds + ongoing) / 1000000 : -1;
}

static Handle new_info(Thread *thread, ThreadReport report, InfoRequest request)
{
    static KnownMethod constructor =
        KNOWN_METHOD(INFO, "<init>",
                     "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ"
                     "[Ljava/lang/StackTraceElement;[Ljava/lang/Object;[I[Ljava/lang/Object;)V");
    if (request.depth >= 0 && report.trace.count > (uint32_t)request.depth)
        report.trace.count = (uint32_t)request.depth;
    int32_t count = 0;
    for (uint32_t i = 0; request.wants_monitors && i < report.monitors.count; i++) {
        if (report.monitors.items[i].depth < (int32_t)report.trace.count)
            report.monitors.items[count++] = report.monitors.items[i];
    }
    Handle stack = handle_new(thread, trace_to_elements(thread, &report.trace));
    Handle monitors = stack.slot ? new_object_array(thread, core.object, count) : stack;
    Handle depths =
        monitors.slot ? handle_new(thread, heap_new_array(thread, core.array[KIND_INT], count)) : monitors;
    Handle synchronizers =
        depths.slot ? new_object_array(thread, core.object, (int32_t)report.synchronizers.count) : depths;
    if (!synchronizers.slot)
        return synchronizers;
    for (int32_t i = 0; i < count; i++) {
        store_element(thread, monitors, i, handle_get(report.monitors.items[i].object));
        ARRAY_ELEMENTS(int32_t, handle_get(depths))[i] = report.monitors.items[i].depth;
    }
    for (uint32_t i = 0; i < report.synchronizers.count; i++)
        store_element(thread, synchronizers, (int32_t)i, handle_get(report.synchronizers.items[i]));
    Contention contention = report.contention;
    return java_construct(
        thread, known_method(thread, &constructor),
        VALUES({ .handle = report.java_thread },
               { .i = report.activity | (report.is_in_native ? STATE_IN_NATIVE : 0) },
               { .handle = report.awaited }, { .handle = report.owner }, { .j = contention.blocked.count },
               { .j = delay_milliseconds(contention.blocked) }, { .j = contention.waited.count },
               { .j = delay_milliseconds(contention.waited) }, { .handle = stack }, { .handle = monitors },
               { .handle = depths }, { .handle = synchronizers }));
}

/* With no ids, of all threads. */
static ThreadReports take_reports(Thread *thread, Arena *arena, Handle ids, bool wants_synchronizers)
{
    NumberMap wanted = {};
    for (int32_t i = 0; ids.slot && i < array_length(handle_get(ids)); i++)
        number_map_put(arena, &wanted, ARRAY_ELEMENTS(uint64_t, handle_get(ids))[i], true);
    pause_begin(thread);
    ThreadReports reports = thread_reports_take_some(thread, arena, ids.slot ? &wanted : nullptr);
    if (wants_synchronizers)
        thread_reports_add_synchronizers(thread, arena, &reports);
    pause_end(thread);
    return reports;
}

/* With no ids, of all the reports. */
static void fill_infos(Thread *thread, const ThreadReports *reports, Handle ids, InfoRequest request,
                       Handle infos)
{
    SCRATCH_ARENA(arena);
    NumberMap numbers = {};
    for (uint32_t i = 0; i < reports->count; i++)
        number_map_put(&arena, &numbers, (uint64_t)java_thread_id(handle_get(reports->items[i].java_thread)),
                       i + 1);
    for (int32_t i = 0; !thread_has_exception(thread) && i < array_length(handle_get(infos)); i++) {
        HANDLE_SCOPE(thread);
        uint64_t number = ids.slot ? number_map_get(&numbers, ARRAY_ELEMENTS(uint64_t, handle_get(ids))[i])
                                   : (uint64_t)i + 1;
        if (number)
            store_element(thread, infos, i,
                          handle_get(new_info(thread, reports->items[number - 1], request)));
    }
}

static Slot thread_infos(Thread *thread, Arguments arguments)
{
    SCRATCH_ARENA(arena);
    ThreadReports reports = take_reports(thread, &arena, argument_handle(arguments, 0), false);
    fill_infos(thread, &reports, argument_handle(arguments, 0),
               (InfoRequest){ .depth = argument(arguments, 1).i }, argument_handle(arguments, 2));
    return RESULT_VOID;
}

static Slot dump_threads(Thread *thread, Arguments arguments)
{
    SCRATCH_ARENA(arena);
    Handle ids = argument_handle(arguments, 0);
    InfoRequest request = { argument(arguments, 3).i, argument(arguments, 1).i, argument(arguments, 2).i };
    ThreadReports reports = take_reports(thread, &arena, ids, request.wants_synchronizers);
    Class *class = known_class(thread, &info_class);
    Handle infos = class ? new_object_array(thread, class,
                                            ids.slot ? array_length(handle_get(ids)) : (int32_t)reports.count)
                         : (Handle){};
    fill_infos(thread, &reports, ids, request, infos);
    return result_object(handle_get(infos));
}

/* ---- Deadlocks ---- */

static Object *deadlocked_threads(Thread *thread, bool counts_synchronizers)
{
    SCRATCH_ARENA(arena);
    ThreadReports reports = take_reports(thread, &arena, (Handle){}, false);
    VECTOR(Handle) found = {};
    VECTOR_FOR_EACH (report, &reports) {
        if (thread_report_is_deadlocked(&reports, report, counts_synchronizers))
            VECTOR_PUSH(&arena, &found, report->java_thread);
    }
    Handle threads = found.count ? new_object_array(thread, core.thread, (int32_t)found.count) : (Handle){};
    for (uint32_t i = 0; threads.slot && i < found.count; i++)
        store_element(thread, threads, (int32_t)i, handle_get(found.items[i]));
    return handle_get(threads);
}

static Slot find_monitor_deadlocks(Thread *thread, Arguments)
{
    return result_object(deadlocked_threads(thread, false));
}

static Slot find_deadlocks(Thread *thread, Arguments)
{
    return result_object(deadlocked_threads(thread, true));
}

/* ---- Usage ---- */

/* Id 0 is the caller's. */
static int64_t usage(const Thread *thread, int64_t id, UsageKind kind)
{
    return library_thread_usage(id ? id : java_thread_id(reference_decode(thread->head.current_thread)),
                                kind);
}

static Slot fill_usages(const Thread *thread, Arguments arguments, UsageKind kind)
{
    const Object *ids = argument_object(arguments, 0);
    int64_t *usages = ARRAY_ELEMENTS(int64_t, argument_object(arguments, 1));
    for (int32_t i = 0; i < array_length(ids); i++)
        usages[i] = usage(thread, ARRAY_ELEMENTS(int64_t, ids)[i], kind);
    return RESULT_VOID;
}

#define USAGE_BUILTINS(one, several, kind)                                 \
    static Slot one(Thread *thread, Arguments arguments)                   \
    {                                                                      \
        return result_long(usage(thread, argument(arguments, 0).j, kind)); \
    }                                                                      \
    static Slot several(Thread *thread, Arguments arguments)               \
    {                                                                      \
        return fill_usages(thread, arguments, kind);                       \
    }

USAGE_BUILTINS(cpu_time, cpu_times, USAGE_CPU_TIME)
USAGE_BUILTINS(user_time, user_times, USAGE_USER_TIME)
USAGE_BUILTINS(allocation, allocations, USAGE_ALLOCATION)

static Slot total_allocation(Thread *thread, Arguments)
{
    pause_begin(thread);
    size_t total = heap_allocated_by_ended_threads();
    for (const Thread *subject = first_thread; subject; subject = subject->next)
        total += heap_allocated_by(subject);
    pause_end(thread);
    return result_long((int64_t)total);
}

static Slot reset_contention_times(Thread *thread, Arguments)
{
    pause_begin(thread);
    for (const Thread *subject = first_thread; subject; subject = subject->next) {
        if (subject->sync)
            subject->sync->contention.blocked.nanoseconds = subject->sync->contention.waited.nanoseconds = 0;
    }
    pause_end(thread);
    return RESULT_VOID;
}

static Slot reset_peak(Thread *, Arguments)
{
    library_reset_peak_thread_count();
    return RESULT_VOID;
}

static Slot all_threads(Thread *thread, Arguments)
{
    return result_object(library_all_threads(thread));
}

#define SWITCH_BUILTINS(getter, setter, variable)     \
    static Slot getter(Thread *, Arguments)           \
    {                                                 \
        return result_int(variable);                  \
    }                                                 \
    static Slot setter(Thread *, Arguments arguments) \
    {                                                 \
        (variable) = argument(arguments, 0).i;        \
        return RESULT_VOID;                           \
    }

SWITCH_BUILTINS(is_cpu_time_on, switch_cpu_time, reports_cpu_time)
SWITCH_BUILTINS(is_allocation_on, switch_allocation, reports_allocation)
SWITCH_BUILTINS(is_contention_on, switch_contention, sync_times_delays)

/* ---- Snapshots ---- */

typedef enum : int32_t {
    BLOCKER_PARK,
    BLOCKER_ENTERING,
    BLOCKER_WAITING,
} BlockerKind;

static BlockerKind blocker_kind(Activity activity)
{
    if (activity_is_parked(activity))
        return BLOCKER_PARK;
    return activity == ACTIVITY_BLOCKED ? BLOCKER_ENTERING : BLOCKER_WAITING;
}

static Object *new_snapshot_locks(Thread *thread, const ThreadReport *report)
{
    static KnownClass lock_class = KNOWN_CLASS(SNAPSHOT_LOCK);
    Class *class = known_class(thread, &lock_class);
    Handle locks = class ? new_object_array(thread, class, (int32_t)report->monitors.count) : (Handle){};
    for (uint32_t i = 0; locks.slot && i < report->monitors.count; i++) {
        Handle lock = new_known_instance(thread, &lock_class);
        if (!lock.slot)
            return nullptr;
        OBJECT_FIELD(int32_t, handle_get(lock), FIELD_OFFSET(SNAPSHOT_LOCK, "depth")) =
            report->monitors.items[i].depth;
        store_field(thread, lock, FIELD_OFFSET(SNAPSHOT_LOCK, "obj"),
                    handle_get(report->monitors.items[i].object));
        store_element(thread, locks, (int32_t)i, handle_get(lock));
    }
    return handle_get(locks);
}

static Slot create_snapshot(Thread *thread, Arguments arguments)
{
    static KnownClass snapshot_class = KNOWN_CLASS(SNAPSHOT);
    SCRATCH_ARENA(arena);
    Handle snapshot = new_known_instance(thread, &snapshot_class);
    if (!snapshot.slot)
        return RESULT_VOID;
    ThreadReport report;
    pause_begin(thread);
    const Object *subject = argument_object(arguments, 0);
    bool is_alive = thread_report_take(thread, &arena, subject, &report);
    store_field(thread, snapshot, FIELD_OFFSET(SNAPSHOT, "name"), java_thread_name(subject));
    if (is_virtual_thread(subject))
        store_field(thread, snapshot, FIELD_OFFSET(SNAPSHOT, "carrierThread"),
                    object_load(subject, FIELD_OFFSET("java/lang/VirtualThread", "carrierThread")));
    pause_end(thread);
    if (!is_alive)
        return RESULT_VOID;
    OBJECT_FIELD(int32_t, handle_get(snapshot), FIELD_OFFSET(SNAPSHOT, "threadStatus")) = report.activity;
    OBJECT_FIELD(int32_t, handle_get(snapshot), FIELD_OFFSET(SNAPSHOT, "blockerTypeOrdinal")) =
        blocker_kind(report.activity);
    store_field(thread, snapshot, FIELD_OFFSET(SNAPSHOT, "blockerObject"), handle_get(report.awaited));
    const Field *owner = class_declared_field(object_class(handle_get(snapshot)),
                                              symbol_of("parkBlockerOwner"), symbol_of("Ljava/lang/Thread;"));
    if (owner && activity_is_parked(report.activity)) /* only later updates of JDK 25 have it */
        store_field(thread, snapshot, owner->offset, handle_get(report.owner));
    store_field(thread, snapshot, FIELD_OFFSET(SNAPSHOT, "stackTrace"),
                trace_to_elements(thread, &report.trace));
    if (!thread_has_exception(thread))
        store_field(thread, snapshot, FIELD_OFFSET(SNAPSHOT, "locks"), new_snapshot_locks(thread, &report));
    return result_object(handle_get(snapshot));
}

// clang-format off
BUILTINS(thread_bean_builtins, "sun/management/ThreadImpl",
    { "getThreads", nullptr, all_threads },
    { "getThreadInfo1", nullptr, thread_infos },
    { "dumpThreads0", nullptr, dump_threads },
    { "findMonitorDeadlockedThreads0", nullptr, find_monitor_deadlocks },
    { "findDeadlockedThreads0", nullptr, find_deadlocks },
    { "getThreadTotalCpuTime0", nullptr, cpu_time },
    { "getThreadTotalCpuTime1", nullptr, cpu_times },
    { "getThreadUserCpuTime0", nullptr, user_time },
    { "getThreadUserCpuTime1", nullptr, user_times },
    { "getThreadAllocatedMemory0", nullptr, allocation },
    { "getThreadAllocatedMemory1", nullptr, allocations },
    { "getTotalThreadAllocatedMemory", nullptr, total_allocation },
    { "setThreadCpuTimeEnabled0", nullptr, switch_cpu_time },
    { "setThreadAllocatedMemoryEnabled0", nullptr, switch_allocation },
    { "setThreadContentionMonitoringEnabled0", nullptr, switch_contention },
    { "resetContentionTimes0", nullptr, reset_contention_times },
    { "resetPeakThreadCount0", nullptr, reset_peak });

BUILTINS(thread_switch_builtins, "sun/management/VMManagementImpl",
    { "isThreadCpuTimeEnabled", nullptr, is_cpu_time_on },
    { "isThreadAllocatedMemoryEnabled", nullptr, is_allocation_on },
    { "isThreadContentionMonitoringEnabled", nullptr, is_contention_on });

BUILTINS(snapshot_builtins, SNAPSHOT, { "create", nullptr, create_snapshot });
// clang-format on

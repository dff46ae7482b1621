/* thread_facts.c: threads' names, groups, states, monitors and processor time. */
#include "jdk/thread_object.h"
#include "jdk/thread_registry.h"
#include "jdk/thread_report.h"
#include "jdk/threads.h"
#include "jvmti/agent_threads.h"
#include "sync/virtual_thread.h"

#define THREAD "java/lang/Thread"
#define GROUP "java/lang/ThreadGroup"

static KnownClass group_class = KNOWN_CLASS(GROUP);

static char *text_of(const Object *string)
{
    SCRATCH_ARENA(arena);
    return strdup(string ? string_to_text(&arena, string) : "");
}

static jvmtiError get_current(jvmtiEnv *, jthread *result)
{
    REQUIRE(result, NULL_POINTER);
    ENTER_FOR_AGENT();
    *result = agent_current_thread(thread);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_all(jvmtiEnv *, jint *count, jthread **result)
{
    ENTER_FOR_AGENT();
    Reference *first = thread->handle_top;
    library_push_platform_threads(thread);
    for (Reference *low = first, *high = thread->handle_top - 1; low < high; low++, high--) {
        Reference older = *high;
        *high = *low;
        *low = older;
    }
    return agent_give_handles(thread, first, count, result);
}

static jvmtiError get_state(jvmtiEnv *, jthread given, jint *result)
{
    REQUIRE(result, NULL_POINTER);
    ENTER_FOR_AGENT();
    Handle java_thread;
    TRY(agent_find_thread(thread, given, &java_thread));
    *result = agent_thread_state(handle_get(java_thread));
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_info(jvmtiEnv *, jthread given, jvmtiThreadInfo *info)
{
    static KnownMethod virtual_group = KNOWN_METHOD(THREAD, "virtualThreadGroup", "()L" GROUP ";");
    REQUIRE(info, NULL_POINTER);
    ENTER_FOR_AGENT();
    Handle java_thread;
    TRY(agent_find_thread(thread, given, &java_thread));
    const Object *object = handle_get(java_thread);
    bool is_platform = java_thread_holder(object);
    *info = (jvmtiThreadInfo){
        .name = text_of(java_thread_name(object)),
        .priority = is_platform ? *java_thread_priority_field(object) : JVMTI_THREAD_NORM_PRIORITY,
        .is_daemon = !is_platform || *java_thread_daemon_field(object),
        .context_class_loader =
            object_to_jni(thread, object_load(object, THREAD_FIELD("contextClassLoader"))),
    };
    if (agent_thread_state(handle_get(java_thread)) & JVMTI_THREAD_STATE_TERMINATED)
        return JVMTI_ERROR_NONE;
    Value group = { .handle = handle_new(thread, is_platform ? java_thread_group(object) : nullptr) };
    if (!is_platform)
        TRY(agent_call(thread, &virtual_group, nullptr, &group));
    info->thread_group = handle_to_jni(group.handle);
    return JVMTI_ERROR_NONE;
}

/* ---- Groups ---- */

static jvmtiError get_top_groups(jvmtiEnv *, jint *count, jthreadGroup **result)
{
    ENTER_FOR_AGENT();
    return agent_give_handles(thread, handle_new(thread, handle_get(library_system_group())).slot, count,
                              result);
}

static jvmtiError get_group_info(jvmtiEnv *, jthreadGroup given, jvmtiThreadGroupInfo *info)
{
    REQUIRE(info, NULL_POINTER);
    ENTER_FOR_AGENT();
    const Object *group = object_of_jni(given);
    REQUIRE(object_is_instance(group, known_class_if_loaded(&group_class)), INVALID_THREAD_GROUP);
    *info =
        (jvmtiThreadGroupInfo){ .parent =
                                    object_to_jni(thread, object_load(group, FIELD_OFFSET(GROUP, "parent"))),
                                .name = text_of(object_load(group, FIELD_OFFSET(GROUP, "name"))),
                                .max_priority = OBJECT_FIELD(jint, group, FIELD_OFFSET(GROUP, "maxPriority")),
                                .is_daemon = OBJECT_FIELD(bool, group, FIELD_OFFSET(GROUP, "daemon")) };
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_children(jvmtiEnv *, jthreadGroup group, jint *thread_count, jthread **threads,
                               jint *group_count, jthreadGroup **groups)
{
    static KnownMethod subgroups = KNOWN_METHOD(GROUP, "subgroupsAsArray", "()[L" GROUP ";");
    ENTER_FOR_AGENT();
    REQUIRE(object_is_instance(object_of_jni(group), known_class_if_loaded(&group_class)),
            INVALID_THREAD_GROUP);
    RESULT_SCOPE(thread);
    Value array;
    TRY(agent_call(thread, &subgroups, VALUES({ .handle = handle_of_jni(group) }), &array));
    Reference *first = thread->handle_top;
    for (int32_t i = 0; i < array_length(handle_get(array.handle)); i++)
        handle_new(thread, array_load(handle_get(array.handle), i));
    TRY(results_give_handles(&results, first, group_count, groups));
    const Reference *all = thread->handle_top;
    library_push_platform_threads(thread);
    first = thread->handle_top;
    for (const Reference *slot = first; slot-- != all;) {
        if (java_thread_group(reference_decode(*slot)) == object_of_jni(group))
            handle_new(thread, reference_decode(*slot));
    }
    return results_give_handles(&results, first, thread_count, threads);
}

/* ---- Monitors ---- */

static ThreadReport report_on(Subject *subject)
{
    ThreadReport report;
    if (!subject->is_in_pause)
        pause_begin(subject->observer);
    subject->is_in_pause = true;
    thread_report_take(subject->observer, &subject->arena, handle_get(subject->java_thread), &report);
    return report;
}

static bool owns(const OwnedMonitor *first, const OwnedMonitor *end, const Object *object)
{
    while (first != end && handle_get(first->object) != object)
        first++;
    return first != end;
}

/* Each only once, at its newest frame. Returns how many there are. */
static jint gather_distinct_monitors(ThreadReport *report)
{
    OwnedMonitor *end = report->monitors.items;
    VECTOR_FOR_EACH (monitor, &report->monitors) {
        if (!owns(report->monitors.items, end, handle_get(monitor->object)))
            *end++ = *monitor;
    }
    return (jint)(end - report->monitors.items);
}

static jvmtiError get_monitor_depths(jvmtiEnv *, jthread given, jint *count,
                                     jvmtiMonitorStackDepthInfo **result)
{
    REQUIRE(count && result, NULL_POINTER);
    ENTER_WITH_SUBJECT(given, false);
    ThreadReport report = report_on(&subject);
    *count = gather_distinct_monitors(&report);
    *result = AGENT_ARRAY(jvmtiMonitorStackDepthInfo, *count);
    REQUIRE(*result, OUT_OF_MEMORY);
    for (jint i = 0; i < *count; i++) {
        (*result)[i].stack_depth = report.monitors.items[i].depth;
        results_give(&subject.results, &(*result)[i].monitor, report.monitors.items[i].object);
    }
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_monitors(jvmtiEnv *env, jthread given, jint *count, jobject **result)
{
    REQUIRE(result, NULL_POINTER);
    jvmtiMonitorStackDepthInfo *monitors = nullptr;
    TRY(get_monitor_depths(env, given, count, &monitors));
    *result = (jobject *)monitors;
    for (jint i = 0; i < *count; i++)
        (*result)[i] = monitors[i].monitor;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_contended(jvmtiEnv *, jthread given, jobject *result)
{
    REQUIRE(result, NULL_POINTER);
    ENTER_WITH_SUBJECT(given, false);
    ThreadReport report = report_on(&subject);
    results_give(&subject.results, result, report.activity == ACTIVITY_BLOCKED ? report.awaited : (Handle){});
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_monitor_usage(jvmtiEnv *, jobject object, jvmtiMonitorUsage *usage)
{
    REQUIRE(usage, NULL_POINTER);
    ENTER_FOR_AGENT();
    REQUIRE(object_of_jni(object), INVALID_OBJECT);
    RESULT_SCOPE(thread);
    SCRATCH_ARENA(arena);
    pause_begin(thread);
    ThreadReports reports = thread_reports_take_all(thread, &arena);
    pause_end(thread);
    *usage = (jvmtiMonitorUsage){ .waiters = AGENT_ARRAY(jthread, reports.count),
                                  .notify_waiters = AGENT_ARRAY(jthread, reports.count) };
    REQUIRE(usage->waiters && usage->notify_waiters, OUT_OF_MEMORY);
    VECTOR_FOR_EACH (report, &reports) {
        VECTOR_FOR_EACH (monitor, &report->monitors) {
            if (handle_get(monitor->object) == object_of_jni(object) && usage->entry_count++ == 0)
                results_give(&results, &usage->owner, report->java_thread);
        }
        if (handle_get(report->awaited) != object_of_jni(object) || activity_is_parked(report->activity))
            continue;
        if (report->activity == ACTIVITY_BLOCKED)
            results_give(&results, &usage->waiters[usage->waiter_count++], report->java_thread);
        else
            results_give(&results, &usage->notify_waiters[usage->notify_waiter_count++], report->java_thread);
    }
    return JVMTI_ERROR_NONE;
}

void agents_note_monitor(Thread *thread, MonitorStep step, Handle object, int64_t detail)
{
    HANDLE_SCOPE(thread);
    jthread self = agent_current_thread(thread);
    jobject monitor = object_to_jni(thread, handle_get(object));
    if (step == MONITOR_CONTENDED)
        POST(thread, MONITOR_CONTENDED_ENTER, MonitorContendedEnter, self, monitor);
    else if (step == MONITOR_ENTERED)
        POST(thread, MONITOR_CONTENDED_ENTERED, MonitorContendedEntered, self, monitor);
    else if (step == MONITOR_WAITING)
        POST(thread, MONITOR_WAIT, MonitorWait, self, monitor, detail);
    else
        POST(thread, MONITOR_WAITED, MonitorWaited, self, monitor, detail != 0);
}

/* ---- Processor time ---- */

static jvmtiError get_own_time(jvmtiEnv *, jlong *nanoseconds)
{
    REQUIRE(nanoseconds, NULL_POINTER);
    *nanoseconds = system_thread_nanoseconds();
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_time_of(jvmtiEnv *, jthread given, jlong *nanoseconds)
{
    REQUIRE(nanoseconds, NULL_POINTER);
    ENTER_FOR_AGENT();
    Handle java_thread;
    TRY(agent_find_thread(thread, given, &java_thread));
    REQUIRE(!is_virtual_thread(handle_get(java_thread)), UNSUPPORTED_OPERATION);
    *nanoseconds = library_thread_usage(java_thread_id(handle_get(java_thread)), USAGE_CPU_TIME);
    return *nanoseconds < 0 ? JVMTI_ERROR_THREAD_NOT_ALIVE : JVMTI_ERROR_NONE;
}

static jvmtiError get_timer_info(jvmtiEnv *, jvmtiTimerInfo *info)
{
    REQUIRE(info, NULL_POINTER);
    *info = (jvmtiTimerInfo){ .max_value = -1, .kind = JVMTI_TIMER_TOTAL_CPU };
    return JVMTI_ERROR_NONE;
}

void thread_facts_fill(jvmtiInterface_1 *table)
{
    table->GetCurrentThread = get_current;
    table->GetAllThreads = get_all;
    table->GetThreadState = get_state;
    table->GetThreadInfo = get_info;
    table->GetTopThreadGroups = get_top_groups;
    table->GetThreadGroupInfo = get_group_info;
    table->GetThreadGroupChildren = get_children;
    table->GetOwnedMonitorInfo = get_monitors;
    table->GetOwnedMonitorStackDepthInfo = get_monitor_depths;
    table->GetCurrentContendedMonitor = get_contended;
    table->GetObjectMonitorUsage = get_monitor_usage;
    table->GetCurrentThreadCpuTime = get_own_time;
    table->GetThreadCpuTime = get_time_of;
    table->GetCurrentThreadCpuTimerInfo = get_timer_info;
    table->GetThreadCpuTimerInfo = get_timer_info;
}

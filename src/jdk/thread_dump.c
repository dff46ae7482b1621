/* thread_dump.c: what every thread is doing, in the shape that thread-dump analysers read. */
#include "jdk/support.h"
#include "jdk/thread_object.h"
#include "jdk/thread_registry.h"
#include "jdk/thread_report.h"
#include "jdk/threads.h"
#include "sync/virtual_thread.h"

#include <inttypes.h>

static const char *activity_title(Activity activity)
{
    switch (activity) {
    case ACTIVITY_NEW:
        return "NEW";
    case ACTIVITY_TERMINATED:
        return "TERMINATED";
    case ACTIVITY_RUNNABLE:
        return "RUNNABLE";
    case ACTIVITY_SLEEPING:
        return "TIMED_WAITING (sleeping)";
    case ACTIVITY_WAITING:
        return "WAITING (on object monitor)";
    case ACTIVITY_WAITING_TIMED:
        return "TIMED_WAITING (on object monitor)";
    case ACTIVITY_PARKED:
        return "WAITING (parking)";
    case ACTIVITY_PARKED_TIMED:
        return "TIMED_WAITING (parking)";
    case ACTIVITY_BLOCKED:
        return "BLOCKED (on object monitor)";
    }
    return "UNKNOWN";
}

static void print_object(const char *prefix, Handle object, FILE *output)
{
    SCRATCH_ARENA(arena);
    const Class *class = object_class(handle_get(object));
    fprintf(output, "%s<0x%016" PRIxPTR "> (a %s", prefix, (uintptr_t)handle_get(object),
            class_external_name(&arena, class));
    if (class == core.class)
        fprintf(output, " for %s", class_external_name(&arena, mirror_class(handle_get(object))));
    fputs(")\n", output);
}

static const char *name_of(Arena *arena, const ThreadReport *report)
{
    const Object *name = java_thread_name(handle_get(report->java_thread));
    return name ? string_to_text(arena, name) : "";
}

static void print_heading(const ThreadReport *report, FILE *output)
{
    SCRATCH_ARENA(arena);
    const Object *java_thread = handle_get(report->java_thread);
    const Thread *subject = library_thread_of(java_thread);
    int64_t id = java_thread_id(java_thread);
    const char *doing =
        report->activity == ACTIVITY_BLOCKED ? "waiting for monitor entry" : "waiting on condition";
    fprintf(output,
            "\"%s\" #%" PRId64 " [%d]%s prio=%d os_prio=0 cpu=%.2fms tid=0x%016" PRIxPTR " nid=%d %s\n",
            name_of(&arena, report), id, subject->library->system_id, subject->is_daemon ? " daemon" : "",
            *java_thread_priority_field(java_thread), (double)library_thread_usage(id, USAGE_CPU_TIME) / 1e6,
            (uintptr_t)subject, subject->library->system_id,
            report->activity == ACTIVITY_RUNNABLE ? "runnable" : doing);
    if (is_virtual_thread(reference_decode(subject->head.current_thread)))
        fprintf(output, "   Carrying virtual thread #%" PRId64 "\n",
                java_thread_id(reference_decode(subject->head.current_thread)));
    else
        fprintf(output, "   java.lang.Thread.State: %s\n", activity_title(report->activity));
}

static const char *awaiting_prefix(Activity activity)
{
    if (activity_is_parked(activity))
        return "\t- parking to wait for  ";
    return activity == ACTIVITY_BLOCKED ? "\t- waiting to lock " : "\t- waiting on ";
}

static void print_stack(const ThreadReport *report, FILE *output)
{
    uint32_t count = report->trace.count < trace_depth_limit() ? report->trace.count : trace_depth_limit();
    for (int32_t depth = 0; depth < (int32_t)count; depth++) {
        trace_print_frame(method_widen(report->trace.items[depth].method), report->trace.items[depth].bci,
                          output);
        if (depth == 0 && report->awaited.slot)
            print_object(awaiting_prefix(report->activity), report->awaited, output);
        VECTOR_FOR_EACH (monitor, &report->monitors) {
            if (monitor->depth == depth || (monitor->depth < 0 && depth == 0))
                print_object("\t- locked ", monitor->object, output);
        }
    }
}

static void print_synchronizers(const ThreadReport *report, FILE *output)
{
    fputs("   Locked ownable synchronizers:\n", output);
    VECTOR_FOR_EACH (synchronizer, &report->synchronizers)
        print_object("\t- ", *synchronizer, output);
    fputs(report->synchronizers.count ? "\n" : "\t- None\n\n", output);
}

/* Each cycle is printed from its oldest thread. */
static bool leads_deadlock(const ThreadReports *reports, const ThreadReport *first)
{
    if (!thread_report_is_deadlocked(reports, first, true))
        return false;
    const ThreadReport *next = thread_report_obstacle(reports, first, true);
    while (next > first)
        next = thread_report_obstacle(reports, next, true);
    return next == first;
}

static void print_deadlock(const ThreadReports *reports, const ThreadReport *first, FILE *output)
{
    SCRATCH_ARENA(arena);
    fputs("Found one Java-level deadlock:\n=============================\n", output);
    const ThreadReport *report = first;
    do {
        fprintf(output, "\"%s\":\n", name_of(&arena, report));
        print_object(report->activity == ACTIVITY_BLOCKED ? "  waiting to lock monitor "
                                                          : "  waiting for ownable synchronizer ",
                     report->awaited, output);
        report = thread_report_obstacle(reports, report, true);
        fprintf(output, "  which is held by \"%s\"\n\n", name_of(&arena, report));
    } while (report != first);
}

void library_print_threads(Thread *thread, bool with_synchronizers, FILE *output)
{
    HANDLE_SCOPE(thread);
    SCRATCH_ARENA(arena);
    pause_begin(thread);
    ThreadReports reports = thread_reports_take_all(thread, &arena);
    if (with_synchronizers)
        thread_reports_add_synchronizers(thread, &arena, &reports);
    fputs("Full thread dump Reprise for OpenJDK 64-Bit Server VM (" REPRISE_VERSION "):\n\n", output);
    VECTOR_FOR_EACH (report, &reports) {
        print_heading(report, output);
        print_stack(report, output);
        fputc('\n', output);
        if (with_synchronizers)
            print_synchronizers(report, output);
    }
    VECTOR_FOR_EACH (report, &reports) {
        if (leads_deadlock(&reports, report))
            print_deadlock(&reports, report, output);
    }
    fflush(output);
    pause_end(thread);
}

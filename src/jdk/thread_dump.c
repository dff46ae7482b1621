/* thread_dump.c: what every thread is doing, in the shape that thread-dump analysers read. */
#include "jdk/support.h"
#include "jdk/threads.h"
#include "sync/thread_sync.h"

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

static void print_monitor(const char *verb, const Object *object, FILE *output)
{
    SCRATCH_ARENA(arena);
    fprintf(output, "\t- %s <0x%016" PRIxPTR "> (a %s)\n", verb, (uintptr_t)object,
            class_external_name(&arena, object_class(object)));
}

static void print_thread(const Thread *subject, const Object *java_thread, FILE *output)
{
    SCRATCH_ARENA(arena);
    const Object *name = object_load(java_thread, FIELD_OFFSET("java/lang/Thread", "name"));
    fprintf(output, "\"%s\" #%" PRId64 "%s\n   java.lang.Thread.State: %s\n",
            name ? string_to_text(&arena, name) : "",
            OBJECT_FIELD(int64_t, java_thread, FIELD_OFFSET("java/lang/Thread", "tid")),
            subject->is_daemon ? " daemon" : "", activity_title(activity_of(java_thread)));
    thread_print_stack(subject, output);
    const ThreadSync *sync = subject->sync;
    const Object *awaited = sync->place == QUEUED_NOWHERE ? nullptr : handle_get(sync->monitor);
    if (awaited)
        print_monitor(sync->place == QUEUED_TO_ENTER ? "waiting to lock" : "waiting on", awaited, output);
    for (const HeldLock *lock = subject->head.lock_top; lock-- != subject->lock_base;) {
        if (!(lock->flags & LOCK_RECURSIVE) && reference_decode(lock->object) != awaited)
            print_monitor("locked", reference_decode(lock->object), output);
    }
    fputc('\n', output);
}

void library_print_threads(Thread *thread, FILE *output)
{
    pause_begin(thread);
    fputs("Full thread dump Reprise for OpenJDK 64-Bit Server VM (" REPRISE_VERSION "):\n\n", output);
    for (const Thread *subject = first_thread; subject; subject = subject->next) {
        if (subject->head.carrier_thread.bits && subject->sync)
            print_thread(subject, reference_decode(subject->head.carrier_thread), output);
    }
    fflush(output);
    pause_end(thread);
}

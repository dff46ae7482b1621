/* object_natives.c: the builtins of Object and String. */
#include "jdk/support.h"
#include "object/agent_events.h"
#include "sync/monitor.h"
#include "sync/thread_sync.h"

static Slot get_class(Thread *, Arguments arguments)
{
    return result_class(object_class(argument_object(arguments, 0)));
}

static Slot identity_hash(Thread *thread, Arguments arguments)
{
    Object *object = argument_object(arguments, 0);
    return result_int(object ? heap_identity_hash(thread, object) : 0);
}

static Slot clone_object(Thread *thread, Arguments arguments)
{
    const Class *class = object_class(argument_object(arguments, 0));
    if (class_is_subtype(class, core.cloneable) && class->head.shape != SHAPE_WEAK_INSTANCE)
        return result_object(heap_clone(thread, argument_handle(arguments, 0)));
    SCRATCH_ARENA(arena);
    throw_new(thread, EXCEPTION_CLONE_NOT_SUPPORTED, "%s", class_external_name(&arena, class));
    return RESULT_VOID;
}

static Slot notify(Thread *thread, Arguments arguments)
{
    monitor_notify(thread, argument_object(arguments, 0));
    return RESULT_VOID;
}

static Slot notify_all(Thread *thread, Arguments arguments)
{
    monitor_notify_all(thread, argument_object(arguments, 0));
    return RESULT_VOID;
}

static Slot wait_on(Thread *thread, Arguments arguments)
{
    Handle object = argument_handle(arguments, 0);
    int64_t milliseconds = argument(arguments, 1).j;
    if (milliseconds < 0) {
        throw_new(thread, EXCEPTION_ILLEGAL_ARGUMENT, "timeout value is negative");
        return RESULT_VOID;
    }
    if (AGENT_WANTS(MONITOR_WAIT) && !thread->sync->resumed)
        agents_note_monitor(thread, MONITOR_WAITING, object, milliseconds);
    bool was_notified = monitor_wait(thread, object, milliseconds);
    if (AGENT_WANTS(MONITOR_WAITED))
        agents_note_monitor(thread, MONITOR_WAITED, object, !was_notified && !thread_has_exception(thread));
    return RESULT_VOID;
}

static Slot intern(Thread *thread, Arguments arguments)
{
    return result_object(string_intern(thread, argument_handle(arguments, 0)));
}

// clang-format off
BUILTINS(object_builtins, "java/lang/Object",
    { "getClass", nullptr, get_class },
    { "hashCode", nullptr, identity_hash },
    { "clone", nullptr, clone_object },
    { "notify", nullptr, notify },
    { "notifyAll", nullptr, notify_all },
    { "wait0", nullptr, wait_on });

BUILTINS(identity_builtins, "java/lang/System", { "identityHashCode", nullptr, identity_hash });
BUILTINS(string_builtins, "java/lang/String", { "intern", nullptr, intern });
// clang-format on

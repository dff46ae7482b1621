/* object_natives.c: the builtins of Object and String. */
#include "jdk/support.h"
#include "sync/monitor.h"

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
    if (argument(arguments, 1).j < 0)
        throw_new(thread, EXCEPTION_ILLEGAL_ARGUMENT, "timeout value is negative");
    else
        monitor_wait(thread, argument_handle(arguments, 0), argument(arguments, 1).j);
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

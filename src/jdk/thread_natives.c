/* thread_natives.c: java.lang.Thread's builtins. */
#include "base/flags.h"
#include "jdk/support.h"
#include "jdk/thread_object.h"
#include "jdk/thread_registry.h"
#include "jdk/threads.h"
#include "sync/monitor.h"
#include "sync/thread_sync.h"

#include <sched.h>
#include <sys/prctl.h>

static Slot current(Thread *thread, Arguments)
{
    return (Slot){ .bits = thread->head.current_thread.bits };
}

static Slot current_carrier(Thread *thread, Arguments)
{
    return (Slot){ .bits = thread->head.carrier_thread.bits };
}

static Slot set_current(Thread *thread, Arguments arguments)
{
    thread->head.current_thread = argument(arguments, 1).reference;
    return RESULT_VOID;
}

static Slot scoped_value_cache(Thread *thread, Arguments)
{
    return (Slot){ .bits = thread->head.scoped_value_cache.bits };
}

static Slot set_scoped_value_cache(Thread *thread, Arguments arguments)
{
    thread->head.scoped_value_cache = argument(arguments, 0).reference;
    return RESULT_VOID;
}

static Slot yield(Thread *thread, Arguments)
{
    thread_become_safe(thread);
    sched_yield();
    thread_become_running(thread);
    return RESULT_VOID;
}

static Slot sleep_nanoseconds(Thread *thread, Arguments arguments)
{
    if (argument(arguments, 0).j < 0)
        throw_new(thread, EXCEPTION_ILLEGAL_ARGUMENT, "nanosecond timeout value out of range");
    else
        sync_sleep(thread, argument(arguments, 0).j);
    return RESULT_VOID;
}

/* An archive is made on one thread, so that it is always the same. */
static Slot start(Thread *thread, Arguments arguments)
{
    if (!flags.AssembleArchive)
        library_start_thread(thread, argument_handle(arguments, 0));
    return RESULT_VOID;
}

static Slot holds_lock(Thread *thread, Arguments arguments)
{
    const Object *object = argument_object(arguments, 0);
    return result_int(require_object(thread, object) && monitor_is_held(thread, object));
}

static Slot all_threads(Thread *thread, Arguments)
{
    return result_object(library_all_threads(thread));
}

static Slot set_priority(Thread *, Arguments arguments)
{
    *java_thread_priority_field(argument_object(arguments, 0)) = argument(arguments, 1).i;
    return RESULT_VOID;
}

static Slot interrupt(Thread *, Arguments arguments)
{
    ThreadSync *sync = sync_of(argument_object(arguments, 0));
    if (sync)
        sync_unpark(sync);
    return RESULT_VOID;
}

static Slot set_native_name(Thread *thread, Arguments arguments)
{
    SCRATCH_ARENA(arena);
    if (argument(arguments, 0).reference.bits == thread->head.carrier_thread.bits)
        prctl(PR_SET_NAME, string_to_text(&arena, argument_object(arguments, 1)));
    return RESULT_VOID;
}

/* The main thread is number 3. */
static Slot next_id_address(Thread *, Arguments)
{
    static int64_t next_id = 4;
    return result_long((intptr_t)&next_id);
}

// clang-format off
BUILTINS(thread_builtins, "java/lang/Thread",
    { "currentThread", nullptr, current },
    { "currentCarrierThread", nullptr, current_carrier },
    { "setCurrentThread", nullptr, set_current },
    { "scopedValueCache", nullptr, scoped_value_cache },
    { "setScopedValueCache", nullptr, set_scoped_value_cache },
    { "ensureMaterializedForStackWalk", nullptr, builtin_zero },
    { "yield0", nullptr, yield },
    { "sleepNanos0", nullptr, sleep_nanoseconds },
    { "start0", nullptr, start },
    { "holdsLock", nullptr, holds_lock },
    { "getThreads", nullptr, all_threads },
    { "setPriority0", nullptr, set_priority },
    { "interrupt0", nullptr, interrupt },
    { "clearInterruptEvent", nullptr, builtin_zero },
    { "setNativeName", nullptr, set_native_name },
    { "getNextThreadIdOffset", nullptr, next_id_address });

// clang-format on

/* reference_natives.c: java.lang.ref's builtins, and the Reference Handler thread's wait. */
#include "base/flags.h"
#include "jdk/support.h"
#include "sync/thread_sync.h"

static KnownField referent = KNOWN_FIELD("java/lang/ref/Reference", "referent");
static ThreadSync *_Atomic reference_handler;

void references_notify_pending(void)
{
    ThreadSync *handler = reference_handler;
    if (handler)
        sync_wake(handler);
}

static Slot wait_for_pending(Thread *thread, Arguments)
{
    reference_handler = thread->sync;
    while (!heap_has_pending_references())
        sync_block(thread, NO_DEADLINE);
    return RESULT_VOID;
}

static Slot has_pending(Thread *, Arguments)
{
    return result_int(heap_has_pending_references());
}

static Slot take_pending(Thread *, Arguments)
{
    return result_object(heap_take_pending_references());
}

/* Updates of JDK 25 differ: in the first ones, get() reads the field itself. */
static Slot get(Thread *, Arguments arguments)
{
    return result_object(object_load(argument_object(arguments, 0), known_offset(&referent)));
}

static Slot refers_to(Thread *, Arguments arguments)
{
    return result_int(object_load(argument_object(arguments, 0), known_offset(&referent)) ==
                      argument_object(arguments, 1));
}

static Slot clear(Thread *thread, Arguments arguments)
{
    heap_store(thread, argument_object(arguments, 0), known_offset(&referent), nullptr);
    return RESULT_VOID;
}

static Slot is_finalization_enabled(Thread *, Arguments)
{
    return result_int(flags.EnableFinalization);
}

// clang-format off
BUILTINS(reference_builtins, "java/lang/ref/Reference",
    { "waitForReferencePendingList", nullptr, wait_for_pending },
    { "hasReferencePendingList", nullptr, has_pending },
    { "getAndClearReferencePendingList", nullptr, take_pending },
    { "get0", nullptr, get },
    { "refersTo0", nullptr, refers_to },
    { "clear0", nullptr, clear });

BUILTINS(phantom_builtins, "java/lang/ref/PhantomReference",
    { "refersTo0", nullptr, refers_to },
    { "clear0", nullptr, clear });

BUILTINS(finalizer_builtins, "java/lang/ref/Finalizer",
    { "isFinalizationEnabled", nullptr, is_finalization_enabled },
    { "reportComplete", nullptr, builtin_zero });
// clang-format on

/* continuation_natives.c: the builtins of Continuation and VirtualThread. */
#include "heap/java_string.h"
#include "jdk/support.h"
#include "object/agent_events.h"
#include "object/recorder.h"
#include "sync/thread_sync.h"
#include "sync/virtual_thread.h"

static Slot enter(Thread *thread, Arguments arguments)
{
    continuation_run(thread, argument_handle(arguments, 0), argument(arguments, 1).i,
                     argument(arguments, 2).i);
    return RESULT_VOID;
}

static Slot yield(Thread *thread, Arguments)
{
    if (sync_take_resumption(thread))
        return result_int(PINNED_NOT);
    Pinned pinned = continuation_save(thread, (Suspension){ .cause = SUSPENDED_IN_YIELD });
    if (pinned) {
        sync_note_pinning(thread, pinned);
        return result_int(pinned);
    }
    continuation_leave(thread);
}

static Slot pin(Thread *thread, Arguments)
{
    if (thread->sync->continuation)
        thread->sync->continuation->pins++;
    return RESULT_VOID;
}

static Slot unpin(Thread *thread, Arguments)
{
    ContinuationEntry *entry = thread->sync->continuation;
    if (entry && !entry->pins)
        throw_new(thread, EXCEPTION_ILLEGAL_STATE, "not pinned");
    else if (entry)
        entry->pins--;
    return RESULT_VOID;
}

static Slot is_pinned(Thread *thread, Arguments)
{
    return result_int(thread->sync->continuation ? continuation_pinning(thread) : PINNED_NOT);
}

static Slot record_pinning(Thread *thread, Arguments arguments)
{
    SCRATCH_ARENA(arena);
    sync_record_pinning(thread, string_to_text(&arena, argument_object(arguments, 0)));
    return RESULT_VOID;
}

static Slot take_unblocked(Thread *thread, Arguments)
{
    return result_object(virtual_threads_take_unblocked(thread));
}

static Slot note_start(Thread *thread, Arguments)
{
    if (agents_exist)
        agents_note_thread_start(thread);
    return RESULT_VOID;
}

static Slot note_end(Thread *thread, Arguments)
{
    if (agents_exist)
        agents_note_thread_end(thread);
    return RESULT_VOID;
}

// clang-format off
BUILTINS(continuation_support_builtins, "jdk/internal/vm/ContinuationSupport", { "isSupported0", nullptr, builtin_true });

BUILTINS(continuation_builtins, "jdk/internal/vm/Continuation",
    { "registerNatives", nullptr, builtin_zero },
    { "enterSpecial", nullptr, enter },
    { "doYield", nullptr, yield },
    { "pin", nullptr, pin },
    { "unpin", nullptr, unpin },
    { "isPinned0", nullptr, is_pinned });

/* Agents hear of mounts from continuation_run, which also sees those of monitors. */
BUILTINS(virtual_thread_builtins, "java/lang/VirtualThread",
    { "registerNatives", nullptr, builtin_zero },
    { "takeVirtualThreadListToUnblock", nullptr, take_unblocked },
    { "postPinnedEvent", nullptr, record_pinning },
    { "notifyJvmtiStart", nullptr, note_start },
    { "notifyJvmtiEnd", nullptr, note_end },
    { "notifyJvmtiMount", nullptr, builtin_zero },
    { "notifyJvmtiUnmount", nullptr, builtin_zero },
    { "notifyJvmtiDisableSuspend", nullptr, builtin_zero });
// clang-format on

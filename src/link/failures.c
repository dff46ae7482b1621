#include "link/failures.h"

#include "heap/heap.h"
#include "object/upcalls.h"

/* Causes can form a cycle. */
constexpr uint32_t MOST_CAUSES = 8;

typedef struct ResolutionFailure {
    struct ResolutionFailure *next;
    Reference *error;
    uint16_t index;
} ResolutionFailure;

static KnownField cause_field = KNOWN_FIELD("java/lang/Throwable", "cause");
static KnownField backtrace_field = KNOWN_FIELD("java/lang/Throwable", "backtrace");
static KnownField depth_field = KNOWN_FIELD("java/lang/Throwable", "depth");

/* Null, with an exception, if the heap is full. A throwable whose cause is yet to be set is its own. */
static Handle copy_without_traces(Thread *thread, Handle original, uint32_t causes)
{
    Handle copy = handle_new(thread, heap_clone(thread, original));
    if (!copy.slot)
        return copy;
    Handle cause = handle_new(thread, object_load(handle_get(original), known_offset(&cause_field)));
    if (handle_get(cause) == handle_get(original))
        cause = copy;
    else if (cause.slot)
        cause = causes ? copy_without_traces(thread, cause, causes - 1) : (Handle){};
    if (thread_has_exception(thread))
        return (Handle){};
    heap_store(thread, handle_get(copy), known_offset(&cause_field), handle_get(cause));
    heap_store(thread, handle_get(copy), known_offset(&backtrace_field), nullptr);
    OBJECT_FIELD(int32_t, handle_get(copy), known_offset(&depth_field)) = 0;
    return copy;
}

Reference *failure_keep(Thread *thread, ClassGroup *group)
{
    if (thread->is_speculating || !exception_pending_is(thread, EXCEPTION_LINKAGE))
        return nullptr;
    HANDLE_SCOPE(thread);
    Handle error = handle_new(thread, thread_take_exception(thread));
    Handle copy = copy_without_traces(thread, error, MOST_CAUSES);
    thread_throw(thread, handle_get(error));
    return heap_new_root(thread, group, handle_get(copy.slot ? copy : error));
}

void failure_throw_again(Thread *thread, Reference *kept)
{
    HANDLE_SCOPE(thread);
    thread_take_exception(thread);
    Handle error = copy_without_traces(thread, (Handle){ kept }, MOST_CAUSES);
    if (!error.slot)
        return;
    throwable_fill_in_stack_trace(thread, error);
    thread_throw(thread, handle_get(error));
}

void resolution_note_failure(Thread *thread, Class *user, uint16_t index)
{
    Reference *error = failure_keep(thread, user->group);
    if (!error)
        return;
    ResolutionFailure *failure = METADATA_NEW(&user->group->metadata, ResolutionFailure);
    *failure = (ResolutionFailure){ user->failures, error, index };
    while (!atomic_compare_exchange_weak(&user->failures, &failure->next, failure)) {
    }
}

bool resolution_repeat_failure(Thread *thread, const Class *user, uint16_t index)
{
    for (const ResolutionFailure *failure = user->failures; failure; failure = failure->next) {
        if (failure->index == index) {
            failure_throw_again(thread, failure->error);
            return true;
        }
    }
    return false;
}

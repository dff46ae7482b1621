#include "sync/continuation.h"

#include "code/code_record.h"
#include "code/stack_walker.h"
#include "heap/heap.h"
#include "object/agent_events.h"
#include "object/upcalls.h"
#include "sync/monitor.h"
#include "sync/thread_sync.h"

#define CONTINUATION "jdk/internal/vm/Continuation"
#define CHUNK "jdk/internal/vm/StackChunk"

/* A continuation may be resumed a little deeper than it ran. The stack has more than this to spare. */
constexpr size_t RESUMPTION_ALLOWANCE = 8 * KILOBYTE;

static KnownClass chunk_class = KNOWN_CLASS(CHUNK);
static KnownField continuation_tail = KNOWN_FIELD(CONTINUATION, "tail");

/* The library takes a chunk for empty when this equals `bottom`, which stays zero. */
static KnownField chunk_top = KNOWN_FIELD(CHUNK, "sp");

/* The start of the long[]. The frames follow, and then a byte of flags for each lock. In the Object[], the
 * locked objects come first, and then the frames' references in the order in which they are visited. */
typedef struct {
    FrameAnchor top; /* the frames' links and this are as they were on the stack */
    ThreadSync *waiter;
    uint64_t collections; /* while there have been no more, the frames' own references are good */
    uint32_t size;
    uint32_t lock_count;
    uint32_t reference_count;
    SuspensionCause cause;
    uint8_t lock_flags;
} SavedStack;

typedef struct {
    RootVisitor visitor;
    Reference *references;
    uint32_t count;
    uint32_t capacity;
} ReferenceCursor;

static const FrameLink *entry_frame_of(const SavedStack *stack)
{
    return (const FrameLink *)(stack->top.stack_pointer + stack->size + ENTRY_FRAME_SIZE);
}

static Object *chunk_of(const Object *continuation)
{
    return object_load(continuation, known_offset(&continuation_tail));
}

static SavedStack *saved_stack(const Object *chunk)
{
    return (SavedStack *)ARRAY_ELEMENTS(int64_t, object_load(chunk, injected.chunk_frames));
}

static Reference *saved_references(const Object *chunk)
{
    return ARRAY_ELEMENTS(Reference, object_load(chunk, injected.chunk_references));
}

static uint32_t capacity_of(const Object *chunk, uint32_t array_offset)
{
    const Object *array = chunk ? object_load(chunk, array_offset) : nullptr;
    return array ? (uint32_t)array_length(array) : 0;
}

static HeldLock *own_locks(const Thread *thread)
{
    return thread->lock_base + thread->sync->continuation->outer_locks;
}

/* ---- Saving ---- */

/* Counts those that do not fit, too. */
static void save_reference(RootVisitor *visitor, Reference *slot)
{
    ReferenceCursor *cursor = (ReferenceCursor *)visitor;
    if (cursor->count < cursor->capacity)
        cursor->references[cursor->count] = *slot;
    cursor->count++;
}

/* Programs park in the same few places. Code is freed, and has_been_parked cleared, only in a pause. */
struct ParkingSites {
    int64_t pause_count;
    SiteRoots sites[64];
};

static ParkingSites *parking_sites_of(const Thread *thread)
{
    ParkingSites *known = thread->sync->parking_sites;
    if (UNLIKELY(!known))
        known = thread->sync->parking_sites = memory_allocate(MEMORY_THREADS, sizeof *known);
    if (UNLIKELY(known->pause_count != pause_totals.count))
        *known = (ParkingSites){ .pause_count = pause_totals.count };
    return known;
}

static void save_listed(ReferenceCursor *cursor, const FrameLink *frame, const SiteRoots *roots)
{
    Reference *next = cursor->references + cursor->count;
    cursor->count += 1 + roots->count;
    if (cursor->count > cursor->capacity)
        return;
    *next++ = roots->keeper;
    for (uint32_t i = 0; i < roots->count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, (const uint8_t *)frame + (roots->offsets[i] & ~1), sizeof bits);
        next[i].bits = (uint32_t)(roots->offsets[i] & 1 ? bits >> REFERENCE_SHIFT : bits);
    }
}

/* Stops at the first entry frame, and returns it. */
static FrameLink *save_frames(const Thread *thread, ReferenceCursor *cursor)
{
    ParkingSites *known = parking_sites_of(thread);
    for (FrameAnchor at = thread->head.top;; frame_pop(&at)) {
        SiteRoots *roots = &known->sites[(uint32_t)(uintptr_t)at.pc * 0x9e3779b1U >> 26];
        if (roots->pc == at.pc) {
            save_listed(cursor, at.frame, roots);
            continue;
        }
        StackWalker walker = walker_start(&at);
        walker_next_frame(&walker);
        if (walker.kind == FRAME_ENTRY)
            return at.frame;
        walker_visit_roots(&walker, &cursor->visitor);
        if (walker.code) {
            walker.code->has_been_parked = true;
            code_list_roots(walker.code, &at, roots);
        }
    }
}

static Pinned pinning_apart_from_frames(const Thread *thread)
{
    const ContinuationEntry *entry = thread->sync->continuation;
    if (entry->pins)
        return PINNED_CRITICAL_SECTION;
    return !entry->virtual_thread.slot && thread->head.lock_top > own_locks(thread) ? PINNED_MONITOR
                                                                                    : PINNED_NOT;
}

static bool is_own_entry_frame(const Thread *thread, const FrameLink *frame)
{
    return frame_saved_anchor(frame)->frame == thread->sync->continuation->caller;
}

Pinned continuation_pinning(Thread *thread)
{
    StackWalker walker = walker_start(&thread->head.top);
    while (walker_next_frame(&walker) && walker.kind != FRAME_ENTRY)
        continue;
    return is_own_entry_frame(thread, walker.at.frame) ? pinning_apart_from_frames(thread) : PINNED_NATIVE;
}

static bool ensure_array(Thread *thread, uint32_t offset, Kind kind, uint32_t length)
{
    Handle continuation = thread->sync->continuation->continuation;
    uint32_t capacity = capacity_of(chunk_of(handle_get(continuation)), offset);
    if (capacity >= length)
        return true;
    const Object *array =
        heap_new_array(thread, core.array[kind], (int32_t)(capacity ? length + length / 4 : length));
    if (array)
        heap_store(thread, chunk_of(handle_get(continuation)), offset, array);
    return array;
}

static bool ensure_chunk(Thread *thread, uint32_t words, uint32_t references)
{
    Handle continuation = thread->sync->continuation->continuation;
    if (!chunk_of(handle_get(continuation))) {
        const Object *chunk = heap_new_instance(thread, known_class_if_loaded(&chunk_class));
        if (!chunk)
            return false;
        heap_store(thread, handle_get(continuation), known_offset(&continuation_tail), chunk);
    }
    return ensure_array(thread, injected.chunk_frames, KIND_LONG, words) &&
           ensure_array(thread, injected.chunk_references, KIND_REFERENCE, references);
}

/* Fills the chunk's Object[] as far as it goes, and describes the stack. */
static SavedStack save_references(Thread *thread, const Object *chunk)
{
    ReferenceCursor cursor = { { save_reference },
                               .capacity = capacity_of(chunk, injected.chunk_references) };
    if (cursor.capacity) {
        cursor.references = saved_references(chunk);
        heap_before_store(thread, object_load(chunk, injected.chunk_references), nullptr);
    }
    for (HeldLock *lock = own_locks(thread); lock < thread->head.lock_top; lock++)
        save_reference(&cursor.visitor, &lock->object);
    SavedStack stack = { .top = thread->head.top, .lock_count = cursor.count };
    const FrameLink *entry = save_frames(thread, &cursor);
    stack.size = (uint32_t)((const uint8_t *)entry - ENTRY_FRAME_SIZE - stack.top.stack_pointer);
    stack.reference_count = cursor.count;
    return stack;
}

static void forget_references(const Object *chunk, uint32_t count)
{
    uint32_t capacity = capacity_of(chunk, injected.chunk_references);
    if (capacity)
        memset(saved_references(chunk), 0, (count < capacity ? count : capacity) * sizeof(Reference));
}

Pinned continuation_save(Thread *thread, Suspension suspension)
{
    Pinned pinned = pinning_apart_from_frames(thread);
    if (pinned)
        return pinned;
    Handle continuation = thread->sync->continuation->continuation;
    Object *chunk = chunk_of(handle_get(continuation));
    SavedStack stack = save_references(thread, chunk);
    if (!is_own_entry_frame(thread, entry_frame_of(&stack))) {
        forget_references(chunk, stack.reference_count);
        return PINNED_NATIVE;
    }
    uint32_t words =
        (uint32_t)(align_up(sizeof stack + stack.size + stack.lock_count, sizeof(int64_t)) / sizeof(int64_t));
    if (capacity_of(chunk, injected.chunk_frames) < words ||
        capacity_of(chunk, injected.chunk_references) < stack.reference_count) {
        if (!ensure_chunk(thread, words, stack.reference_count))
            return PINNED_EXCEPTION;
        chunk = chunk_of(handle_get(continuation));
        save_references(thread, chunk);
    }

    stack.collections = heap_collection_count();
    stack.cause = suspension.cause;
    stack.lock_flags = (uint8_t)suspension.lock_flags;
    stack.waiter = suspension.waiter;
    *saved_stack(chunk) = stack;
    uint8_t *lock_flags = mempcpy(saved_stack(chunk) + 1, stack.top.stack_pointer, stack.size);
    for (uint32_t i = 0; i < stack.lock_count; i++)
        lock_flags[i] = (uint8_t)own_locks(thread)[i].flags;
    OBJECT_FIELD(int32_t, chunk, known_offset(&chunk_top)) = (int32_t)words;
    return PINNED_NOT;
}

static void empty_chunk(Object *chunk)
{
    forget_references(chunk, saved_stack(chunk)->reference_count);
    OBJECT_FIELD(int32_t, chunk, known_offset(&chunk_top)) = 0;
}

void continuation_stay(Thread *thread)
{
    empty_chunk(chunk_of(handle_get(thread->sync->continuation->continuation)));
}

void continuation_leave(Thread *thread)
{
    thread->head.lock_top = own_locks(thread);
    _longjmp(thread->sync->continuation->exit, 1);
}

/* ---- Resuming ---- */

static HeldLock saved_lock(const Object *chunk, uint32_t index)
{
    const SavedStack *stack = saved_stack(chunk);
    return (HeldLock){ saved_references(chunk)[index], ((const uint8_t *)(stack + 1))[stack->size + index] };
}

/* Puts the frames above `entry`, and returns their top. */
static FrameAnchor restore_frames(const SavedStack *stack, const FrameLink *entry)
{
    ptrdiff_t distance = (const uint8_t *)entry - (const uint8_t *)entry_frame_of(stack);
    FrameAnchor top = stack->top;
    top.frame = (FrameLink *)((uint8_t *)top.frame + distance);
    top.stack_pointer += distance;
    if (top.registers)
        top.registers = (SavedRegisters *)((uint8_t *)top.registers + distance);
    memcpy(top.stack_pointer, stack + 1, stack->size);
    for (FrameLink *frame = top.frame; frame != entry; frame = frame->caller)
        frame->caller = (FrameLink *)((uint8_t *)frame->caller + distance);
    return top;
}

static void restore_reference(RootVisitor *visitor, Reference *slot)
{
    ReferenceCursor *cursor = (ReferenceCursor *)visitor;
    *slot = cursor->references[cursor->count++];
}

static void restore_references(const FrameAnchor *top, ReferenceCursor *cursor)
{
    for (StackWalker walker = walker_start(top); walker_next_frame(&walker) && walker.kind != FRAME_ENTRY;)
        walker_visit_roots(&walker, &cursor->visitor);
}

/* A method's lock is taken before its first instruction, which is where its frame stands. */
static void complete_monitor_enter(Thread *thread, LockFlags lock_flags)
{
    FrameAnchor *top = &thread->head.top;
    if (top->registers) {
        top->pc = jit_runtime_call_return();
    } else if (!(lock_flags & LOCK_METHOD)) {
        frame_state(top->frame)->instruction++;
        frame_state(top->frame)->extent -= sizeof(Slot);
    }
}

/* Nothing here is a safepoint, until the frames run. */
static void resume(Thread *thread, Object *chunk)
{
    const SavedStack *stack = saved_stack(chunk);
    if ((uintptr_t)thread->head.top.stack_pointer - stack->size <
        thread->real_stack_limit - RESUMPTION_ALLOWANCE) {
        throw_stack_overflow(thread);
        return;
    }
    if (stack->waiter && !monitor_acquire_for_waiter(thread, stack->waiter))
        return;

    ReferenceCursor cursor = { { restore_reference }, saved_references(chunk), .count = stack->lock_count };

    for (uint32_t i = 0; i < stack->lock_count; i++)
        monitor_list_lock(thread, saved_lock(chunk, i));
    thread->head.top = restore_frames(stack, java_push_entry_frame(thread));
    if (stack->collections != heap_collection_count())
        restore_references(&thread->head.top, &cursor);
    if (stack->waiter && stack->waiter->unmounted_at)
        monitor_record_resumption(thread, stack->waiter, stack->cause == SUSPENDED_ENTERING);

    if (stack->cause == SUSPENDED_ENTERING) {
        monitor_list_lock(thread, (HeldLock){ *stack->waiter->monitor.slot, stack->lock_flags });
        complete_monitor_enter(thread, stack->lock_flags);
    } else {
        thread->sync->resumed =
            stack->waiter && stack->waiter->was_notified ? SUSPENDED_NOTIFIED : stack->cause;
    }
    if (stack->waiter)
        monitor_release_waiter(stack->waiter);
    empty_chunk(chunk);
    java_resume(thread);
}

void continuation_run(Thread *thread, Handle continuation, bool has_started, bool is_virtual_thread)
{
    static KnownMethod enter = KNOWN_METHOD(CONTINUATION, "enter", "(L" CONTINUATION ";Z)V");
    HANDLE_SCOPE(thread);
    const FrameAnchor top = thread->head.top;
    uint8_t *const c_stack_pointer = thread->head.c_stack_pointer;
    ContinuationEntry entry;
    entry.outer = thread->sync->continuation;
    entry.continuation = continuation;
    entry.virtual_thread =
        handle_new(thread, is_virtual_thread ? reference_decode(thread->head.current_thread) : nullptr);
    entry.caller = top.frame;
    entry.outer_locks = (uint32_t)(thread->head.lock_top - thread->lock_base);
    entry.pins = 0;
    thread->sync->continuation = &entry;
    if (UNLIKELY(agents_exist))
        agents_note_mount(thread);
    if (_setjmp(entry.exit) == 0) {
        if (has_started)
            resume(thread, chunk_of(handle_get(continuation)));
        else
            java_call(thread, known_method(thread, &enter),
                      VALUES({ .handle = continuation }, { .i = false }));
    }
    thread->sync->continuation = entry.outer;
    thread->head.top = top;
    thread->head.c_stack_pointer = c_stack_pointer;
    if (UNLIKELY(agents_exist))
        agents_note_mount(thread);
}

SuspendedStack continuation_inspect(Arena *arena, const Object *continuation)
{
    const Object *chunk = chunk_of(continuation);
    if (!chunk || !OBJECT_FIELD(int32_t, chunk, known_offset(&chunk_top)))
        return (SuspendedStack){};
    const SavedStack *stack = saved_stack(chunk);
    size_t size = stack->size + ENTRY_FRAME_SIZE;
    FrameLink *entry = (FrameLink *)((uint8_t *)arena_allocate(arena, size + sizeof(FrameLink)) + size);
    FrameAnchor top = restore_frames(stack, entry);
    restore_references(
        &top,
        &(ReferenceCursor){ { restore_reference }, saved_references(chunk), .count = stack->lock_count });
    SuspendedStack copy = { walker_start(&top), stack->waiter,
                            ARENA_ARRAY(arena, HeldLock, stack->lock_count), stack->lock_count };
    if (stack->cause == SUSPENDED_IN_YIELD)
        walker_next_method(&copy.walker);
    for (uint32_t i = 0; i < stack->lock_count; i++)
        copy.locks[i] = saved_lock(chunk, i);
    return copy;
}

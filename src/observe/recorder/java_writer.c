/* java_writer.c: the natives behind the library's EventWriter, which writes into a buffer of the thread's. */
#include "jdk/support.h"
#include "jdk/threads.h"
#include "observe/recorder/events.h"
#include "sync/virtual_thread.h"

#define WRITER "jdk/jfr/internal/event/EventWriter"
#define WRITER_FIELD(Type, writer, name) OBJECT_FIELD(Type, writer, FIELD_OFFSET(WRITER, name))

constexpr size_t BUFFER_BYTES = 16 * KILOBYTE;

/* The library drops what is larger. */
constexpr size_t LARGEST_EVENT = 256 * MEGABYTE;

/* ---- Frames that a kind of event leaves out ---- */

typedef struct {
    const Symbol *class;
    const Symbol *method; /* null for all */
} FramePattern;

typedef struct StackFilter {
    struct StackFilter *next;
    int64_t id;
    int32_t count;
    FramePattern patterns[];
} StackFilter;

/* They are few and small, so they are never freed. */
static StackFilter *_Atomic newest_filter;

static const Symbol *element_symbol(const Object *strings, int32_t index)
{
    SCRATCH_ARENA(arena);
    return array_load(strings, index) ? symbol_of(string_to_text(&arena, array_load(strings, index)))
                                      : nullptr;
}

static Slot register_filter(Thread *, Arguments arguments)
{
    int32_t count = array_length(argument_object(arguments, 0));
    StackFilter *filter =
        memory_allocate(MEMORY_RECORDER, sizeof *filter + (size_t)count * sizeof(FramePattern));
    filter->count = count;
    for (int32_t i = 0; i < count; i++)
        filter->patterns[i] = (FramePattern){ element_symbol(argument_object(arguments, 0), i),
                                              element_symbol(argument_object(arguments, 1), i) };
    filter->next = newest_filter;
    do
        filter->id = filter->next ? filter->next->id + 1 : 0;
    while (!atomic_compare_exchange_weak(&newest_filter, &filter->next, filter));
    return result_long(filter->id);
}

static bool is_filtered(const StackFilter *filter, const Method *method)
{
    for (int32_t i = 0; filter && i < filter->count; i++) {
        FramePattern pattern = filter->patterns[i];
        if (pattern.class == method->holder->name && (!pattern.method || pattern.method == method->name))
            return true;
    }
    return false;
}

static uint32_t count_skipped(const Thread *thread, int32_t skipped, int64_t filter_id)
{
    const StackFilter *filter = filter_id < 0 ? nullptr : newest_filter;
    while (filter && filter->id != filter_id)
        filter = filter->next;
    if (!filter)
        return (uint32_t)skipped;
    int32_t count = 0;
    for (StackWalker walker = walker_start(&thread->head.top); walker_next_method(&walker); count++) {
        if (count >= skipped && !is_filtered(filter, walker.position.method))
            break;
    }
    return (uint32_t)count;
}

/* ---- Constants ---- */

static Slot stack_id(Thread *thread, Arguments arguments)
{
    CapturedFrame frames[DEEPEST_STACK];
    CapturedStack stack = { .frames = frames,
                            .capacity = recorded_stack_depth,
                            .to_skip =
                                count_skipped(thread, argument(arguments, 0).i, argument(arguments, 1).j) };
    stack_capture(&stack, java_frames_saved(thread));
    return result_long((int64_t)recorder_stack_id(thread, &stack));
}

static Slot class_id(Thread *, Arguments arguments)
{
    HOLD(&storage_lock);
    return result_long((int64_t)constant_of_class(argument_class(arguments, 0)));
}

static Slot thread_id(Thread *, Arguments arguments)
{
    HOLD(&storage_lock);
    return result_long((int64_t)constant_of_java_thread(argument_object(arguments, 0)));
}

static Slot add_string(Thread *, Arguments arguments)
{
    HOLD(&storage_lock);
    constant_add_string((uint64_t)argument(arguments, 0).j, argument_object(arguments, 2));
    return result_int(true);
}

/* ---- The writer ---- */

/* Each event begins here. A virtual thread uses its carrier's writer. */
static Slot get_writer(Thread *thread, Arguments)
{
    ThreadRecorder *recorder = recorder_of(thread);
    Object *writer = handle_get(thread->library->event_writer);
    if (!writer)
        return RESULT_VOID;
    const Object *java_thread = reference_decode(thread->head.current_thread);
    WRITER_FIELD(int64_t, writer, "threadID") = recorder_thread_id(thread);
    WRITER_FIELD(bool, writer, "excluded") = thread_is_excluded(java_thread);
    WRITER_FIELD(bool, writer, "pinVirtualThread") = is_virtual_thread(java_thread);
    recorder->writer_epoch = recorder->known_epoch;
    return result_object(writer);
}

static void point_writer_at(Object *writer, const ThreadBuffer *buffer, size_t used)
{
    WRITER_FIELD(int64_t, writer, "startPosition") = (intptr_t)buffer->start;
    WRITER_FIELD(int64_t, writer, "currentPosition") = (intptr_t)(buffer->start + used);
    WRITER_FIELD(int64_t, writer, "maxPosition") = (intptr_t)buffer->end;
}

/* Under storage_lock. Keeps the `used` bytes of the event that is being written. */
static void renew_buffer(ThreadBuffer *buffer, size_t used, size_t size)
{
    size_t old_size = (size_t)(buffer->end - buffer->start);
    uint8_t *start = size == old_size ? buffer->start : memory_allocate(MEMORY_RECORDER, size);
    if (used)
        memmove(start, buffer->committed, used);
    if (start != buffer->start)
        memory_release(MEMORY_RECORDER, buffer->start, old_size);
    buffer->start = buffer->committed = buffer->taken = start;
    buffer->end = start + size;
}

static void give_buffer(ThreadBuffer *buffer)
{
    HOLD(&storage_lock);
    storage_add_buffer(buffer);
    renew_buffer(buffer, 0, BUFFER_BYTES);
}

static Slot new_writer(Thread *thread, Arguments arguments)
{
    static KnownClass writer_class = KNOWN_CLASS(WRITER);
    Object *writer = handle_get(new_known_instance(thread, &writer_class));
    if (!writer)
        return RESULT_VOID;
    ThreadBuffer *buffer = &recorder_of(thread)->buffer;
    give_buffer(buffer);
    point_writer_at(writer, buffer, 0);
    WRITER_FIELD(bool, writer, "valid") = true;
    thread->library->event_writer = global_handle_new(GLOBAL_STRONG, writer);
    return get_writer(thread, arguments);
}

static Slot make_room(Thread *thread, Arguments arguments)
{
    Object *writer = argument_object(arguments, 0);
    ThreadBuffer *buffer = &recorder_of(thread)->buffer;
    size_t used = (uint32_t)argument(arguments, 1).i;
    size_t needed = used + (uint32_t)argument(arguments, 2).i;
    if (needed > LARGEST_EVENT) {
        WRITER_FIELD(bool, writer, "valid") = false;
        return RESULT_VOID;
    }
    HOLD(&storage_lock);
    storage_drain(buffer);
    renew_buffer(buffer, used, needed <= BUFFER_BYTES ? BUFFER_BYTES : needed + needed / 2);
    point_writer_at(writer, buffer, used);
    return RESULT_VOID;
}

/* Any other answer than the event's end has the library write it again from there. */
static Slot commit(Thread *thread, Arguments arguments)
{
    ThreadRecorder *recorder = recorder_of(thread);
    HOLD(&recorder->buffer.lock);
    if (recorder->writer_epoch == storage_epoch)
        recorder->buffer.committed = (uint8_t *)argument(arguments, 0).j;
    return result_long((intptr_t)recorder->buffer.committed);
}

// clang-format off
BUILTINS(writer_builtins, "jdk/jfr/internal/JVM",
    { "registerStackFilter", nullptr, register_filter },
    { "unregisterStackFilter", nullptr, builtin_zero },
    { "getStackTraceId", nullptr, stack_id },
    { "getClassId", nullptr, class_id },
    { "getThreadId", nullptr, thread_id },
    { "addStringConstant", nullptr, add_string },
    { "getEventWriter", nullptr, get_writer },
    { "newEventWriter", nullptr, new_writer },
    { "flush", "(L" WRITER ";II)V", make_room },
    { "commit", nullptr, commit });
// clang-format on

#include "observe/recorder/events.h"

#include "heap/heap.h"
#include "jdk/support.h"
#include "jdk/threads.h"

constexpr size_t USUAL_EVENT_BYTES = 32;

bool recorder_wants[RECORDED_EVENT_COUNT];

bool thread_is_excluded(const Object *java_thread)
{
    return java_thread && OBJECT_FIELD(bool, java_thread, injected.thread_is_excluded);
}

void thread_set_excluded(Object *java_thread, bool is_excluded)
{
    OBJECT_FIELD(bool, java_thread, injected.thread_is_excluded) = is_excluded;
}

/* ---- Fields ---- */

static uint64_t constant_for(const RecordedField *field, Datum datum)
{
    switch (datum.kind) {
    case DATUM_TEXT:
        return constant_of_name(field->type, datum.text);
    case DATUM_CLASS:
        return constant_of_class(datum.class);
    case DATUM_METHOD:
        return constant_of_method(datum.method);
    case DATUM_LOADER:
        return constant_of_loader(datum.loader);
    case DATUM_THREAD:
        return constant_of_java_thread(datum.thread);
    default:
        return (uint64_t)datum.number;
    }
}

static bool is_of(const RecordedField *field, NamedType type)
{
    return field->type == named_types[type];
}

static void put_plain(Buffer *buffer, const RecordedField *field, Datum datum)
{
    bool is_real = is_of(field, RECORDED_FLOAT) || is_of(field, RECORDED_DOUBLE);
    CHECK(datum.kind == (is_of(field, RECORDED_STRING) ? DATUM_TEXT : is_real ? DATUM_REAL : DATUM_NUMBER));
    if (datum.kind == DATUM_TEXT)
        put_text(buffer, datum.text);
    else if (is_of(field, RECORDED_FLOAT))
        put_big_endian(buffer, __builtin_bit_cast(uint32_t, (float)datum.real), sizeof(float));
    else if (is_real)
        put_big_endian(buffer, __builtin_bit_cast(uint64_t, datum.real), sizeof(double));
    else if (is_of(field, RECORDED_BYTE))
        put_big_endian(buffer, (uint64_t)datum.number, 1);
    else
        put_number(buffer, is_of(field, RECORDED_INT) ? (uint32_t)datum.number : (uint64_t)datum.number);
}

/* A struct's fields are given in its place. Returns the data that are left. */
static const Datum *put_fields(Buffer *buffer, const RecordedType *type, const Datum *data, const Datum *end)
{
    for (const RecordedField *field = type->fields; field != type->fields + type->field_count; field++) {
        if (data == end)
            FATAL("too few fields for %s", type->name);
        if (field->is_constant)
            put_number(buffer, constant_for(field, *data++));
        else if (field->type->field_count)
            data = put_fields(buffer, field->type, data, end);
        else
            put_plain(buffer, field, *data++);
    }
    return data;
}

void event_append(RecordedEvent event, int64_t start, int64_t end, uint64_t thread, uint64_t stack,
                  const Datum *data, uint32_t count)
{
    const RecordedType *type = event_types[event];
    if (!storage_has_room(USUAL_EVENT_BYTES))
        return;
    Buffer *buffer = &pending->events;
    uint32_t mark = put_event_start(buffer, type->id, start);
    if (type->has_duration)
        put_number(buffer, end ? (uint64_t)(end - start) : 0);
    if (type->has_thread)
        put_number(buffer, thread);
    if (type->has_stack)
        put_number(buffer, stack);
    if (put_fields(buffer, type, data, data + count) != data + count)
        FATAL("too many fields for %s", type->name);
    put_event_end(buffer, mark);
}

static void commit_running(Thread *thread, RecordedEvent event, int64_t start, int64_t end, const Datum *data,
                           uint32_t count)
{
    const RecordedType *type = event_types[event];
    if (thread && type->has_stack && thread_is_excluded(reference_decode(thread->head.current_thread)))
        return;
    CapturedFrame frames[DEEPEST_STACK];
    CapturedStack stack = { .frames = frames, .capacity = recorded_stack_depth };
    if (thread && type->has_stack && type->wants_stack)
        stack_capture(&stack, java_frames_saved(thread));
    HOLD(&storage_lock);
    event_append(event, start, end, type->has_thread ? constant_of_running_thread(thread) : 0,
                 constant_of_stack(&stack), data, count);
}

void recorder_commit(RecordedEvent event, int64_t start, int64_t end, const Datum *data, uint32_t count)
{
    if (end && end - start < event_types[event]->threshold)
        return;
    Thread *thread = current_thread;
    bool was_safe = thread && thread->state == THREAD_SAFE;
    if (was_safe)
        thread_become_running(thread);
    commit_running(thread, event, start, end, data, count);
    if (was_safe)
        thread_become_safe(thread);
}

int64_t recorder_thread_id(Thread *thread)
{
    ThreadRecorder *recorder = recorder_of(thread);
    const Object *java_thread = reference_decode(thread->head.current_thread);
    int64_t id = java_thread ? library_thread_id(java_thread) : 0;
    if (recorder->known_thread == id && recorder->known_epoch == storage_epoch)
        return id;
    HOLD(&storage_lock);
    recorder->known_epoch = storage_epoch;
    recorder->known_thread = (int64_t)constant_of_java_thread(java_thread);
    return id;
}

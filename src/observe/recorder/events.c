#include "observe/recorder/events.h"

#include "base/fingerprint.h"
#include "heap/heap.h"
#include "jdk/support.h"
#include "jdk/thread_object.h"
#include "jdk/threads.h"

constexpr size_t USUAL_EVENT_BYTES = 32;
constexpr size_t THREAD_BUFFER_BYTES = 4 * KILOBYTE;

bool recorder_wants[RECORDED_EVENT_COUNT];

bool thread_is_excluded(const Object *java_thread)
{
    return java_thread && OBJECT_FIELD(bool, java_thread, injected.thread_is_excluded);
}

void thread_set_excluded(Object *java_thread, bool is_excluded)
{
    OBJECT_FIELD(bool, java_thread, injected.thread_is_excluded) = is_excluded;
}

/* ---- Constants ---- */

/* Forgets what an earlier epoch wrote, and addresses that may have been reused. */
static ThreadRecorder *current_recorder_of(Thread *thread)
{
    ThreadRecorder *recorder = recorder_of(thread);
    if (recorder->seen_epoch != storage_epoch || recorder->seen_unloadings != unloading_count) {
        recorder->seen_epoch = storage_epoch;
        recorder->seen_unloadings = unloading_count;
        memset(recorder->seen, 0, sizeof recorder->seen);
    }
    return recorder;
}

static SeenConstant *seen_slot(ThreadRecorder *recorder, uint64_t key)
{
    return &recorder->seen[(key >> 8) % COUNT_OF(recorder->seen)];
}

static uint64_t seen_stack(ThreadRecorder *recorder, const CapturedStack *stack)
{
    uint64_t key = stack_identity(stack);
    SeenConstant *seen = seen_slot(recorder, key);
    if (seen->key != key) {
        HOLD(&storage_lock);
        *seen = (SeenConstant){ key, constant_of_stack(stack) };
    }
    return seen->id;
}

uint64_t recorder_stack_id(Thread *thread, const CapturedStack *stack)
{
    return seen_stack(current_recorder_of(thread), stack);
}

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

static uint64_t seen_constant(ThreadRecorder *recorder, const RecordedField *field, Datum datum)
{
    if (datum.kind == DATUM_NUMBER || !datum.number)
        return (uint64_t)datum.number;
    int64_t identity = datum.kind == DATUM_THREAD ? java_thread_id(datum.thread) : datum.number;
    uint64_t key = datum.kind == DATUM_TEXT ? fingerprint_text(field->type->id, datum.text)
                                            : fingerprint_more(field->type->id, &identity, sizeof identity);
    SeenConstant *seen = seen_slot(recorder, key);
    if (seen->key != key) {
        HOLD(&storage_lock);
        *seen = (SeenConstant){ key, constant_for(field, datum) };
    }
    return seen->id;
}

/* ---- Events ---- */

typedef struct {
    const RecordedType *type;
    int64_t start;
    int64_t end;
    uint64_t thread;
    uint64_t stack;
    const Datum *data; /* that are left to write */
    const Datum *data_end;
    ThreadRecorder *recorder; /* null if storage_lock is held */
} Event;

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

/* A struct's fields are given in its place. */
static void put_fields(Buffer *buffer, const RecordedType *type, Event *event)
{
    for (const RecordedField *field = type->fields; field != type->fields + type->field_count; field++) {
        if (event->data == event->data_end)
            FATAL("too few fields for %s", type->name);
        if (field->is_constant && event->recorder)
            put_number(buffer, seen_constant(event->recorder, field, *event->data++));
        else if (field->is_constant)
            put_number(buffer, constant_for(field, *event->data++));
        else if (field->type->field_count)
            put_fields(buffer, field->type, event);
        else
            put_plain(buffer, field, *event->data++);
    }
}

static void put_event(Buffer *buffer, Event event)
{
    const RecordedType *type = event.type;
    uint32_t mark = put_event_start(buffer, type->id, event.start);
    if (type->has_duration)
        put_number(buffer, event.end ? (uint64_t)(event.end - event.start) : 0);
    if (type->has_thread)
        put_number(buffer, event.thread);
    if (type->has_stack)
        put_number(buffer, event.stack);
    put_fields(buffer, type, &event);
    if (event.data != event.data_end)
        FATAL("too many fields for %s", type->name);
    put_event_end(buffer, mark);
}

void event_append(RecordedEvent event, int64_t start, int64_t end, uint64_t thread, uint64_t stack,
                  const Datum *data, uint32_t count)
{
    if (storage_has_room(USUAL_EVENT_BYTES))
        put_event(&pending->events,
                  (Event){ event_types[event], start, end, thread, stack, data, data + count, nullptr });
}

/* False if the epoch has ended since the draft was begun. */
static bool commit_draft(ThreadRecorder *recorder)
{
    ThreadBuffer *buffer = &recorder->buffer;
    if (!buffer->is_listed || buffer->vm_events.count >= THREAD_BUFFER_BYTES) {
        HOLD(&storage_lock);
        storage_add_buffer(buffer);
        storage_drain(buffer);
    }
    HOLD(&buffer->lock);
    if (recorder->seen_epoch != storage_epoch)
        return false;
    put_bytes(&buffer->vm_events, recorder->draft.items, recorder->draft.count);
    return true;
}

static void commit_to_own_buffer(Thread *thread, Event event, const CapturedStack *stack)
{
    do {
        event.recorder = current_recorder_of(thread);
        event.thread = (uint64_t)recorder_thread_id(thread);
        event.stack = stack->count ? seen_stack(event.recorder, stack) : 0;
        event.recorder->draft.count = 0;
        put_event(&event.recorder->draft, event);
    } while (!commit_draft(event.recorder));
}

static void commit_running(Thread *thread, RecordedEvent event, int64_t start, int64_t end, const Datum *data,
                           uint32_t count)
{
    const RecordedType *type = event_types[event];
    const Object *java_thread = thread ? reference_decode(thread->head.current_thread) : nullptr;
    if (type->has_stack && thread_is_excluded(java_thread))
        return;
    CapturedFrame frames[DEEPEST_STACK];
    CapturedStack stack = { .frames = frames, .capacity = recorded_stack_depth };
    if (thread && type->has_stack && type->wants_stack)
        stack_capture(&stack, java_frames_saved(thread));
    if (java_thread && java_thread_id(java_thread)) {
        Event own = { .type = type, .start = start, .end = end, .data = data, .data_end = data + count };
        commit_to_own_buffer(thread, own, &stack);
        return;
    }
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
    int64_t id = java_thread ? java_thread_id(java_thread) : 0;
    if (recorder->known_thread == id && recorder->known_epoch == storage_epoch)
        return id;
    HOLD(&storage_lock);
    recorder->known_epoch = storage_epoch;
    recorder->known_thread = (int64_t)constant_of_java_thread(java_thread);
    return id;
}

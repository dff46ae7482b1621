#include "observe/recorder/storage.h"

#include "object/known.h"
#include "observe/recorder/constants.h"
#include "observe/recorder/sampler.h"

constexpr size_t PENDING_LIMIT = 64 * MEGABYTE;

Mutex storage_lock;
_Atomic uint64_t storage_epoch = 1;
Batch *pending;

static ThreadBuffer *first_buffer;
static size_t lost_bytes;

ThreadRecorder *recorder_of(Thread *thread)
{
    ThreadRecorder *known = thread->recorder;
    if (known)
        return known;
    ThreadRecorder *fresh = memory_allocate(MEMORY_RECORDER, sizeof *fresh);
    if (atomic_compare_exchange_strong(&thread->recorder, &known, fresh))
        return fresh;
    memory_release(MEMORY_RECORDER, fresh, sizeof *fresh);
    return known;
}

void storage_add_buffer(ThreadBuffer *buffer)
{
    if (buffer->is_listed)
        return;
    buffer->is_listed = true;
    buffer->next = first_buffer;
    first_buffer = buffer;
}

bool storage_has_room(size_t size)
{
    bool has_room = pending && pending->events.count < PENDING_LIMIT;
    lost_bytes += pending && !has_room ? size : 0;
    return has_room;
}

size_t storage_take_losses(void)
{
    HOLD(&storage_lock);
    size_t bytes = lost_bytes;
    lost_bytes = 0;
    return bytes;
}

void storage_drain(ThreadBuffer *buffer)
{
    HOLD(&buffer->lock);
    size_t size = (size_t)(buffer->committed - buffer->taken);
    if (storage_has_room(size + buffer->vm_events.count)) {
        put_bytes(&pending->events, buffer->taken, size);
        put_bytes(&pending->events, buffer->vm_events.items, buffer->vm_events.count);
    }
    buffer->taken = buffer->committed;
    buffer->vm_events.count = 0;
}

static void remove_buffer(ThreadBuffer *buffer)
{
    HOLD(&storage_lock);
    storage_drain(buffer);
    ThreadBuffer **link = &first_buffer;
    while (*link != buffer)
        link = &(*link)->next;
    *link = buffer->next;
}

void recorder_release_thread(Thread *thread)
{
    ThreadRecorder *recorder = atomic_exchange(&thread->recorder, nullptr);
    ThreadBuffer *buffer = &recorder->buffer;
    if (buffer->is_listed)
        remove_buffer(buffer);
    memory_release(MEMORY_RECORDER, buffer->start, (size_t)(buffer->end - buffer->start));
    buffer_release(&buffer->vm_events);
    buffer_release(&recorder->draft);
    sample_release(recorder->sample);
    memory_release(MEMORY_RECORDER, recorder, sizeof *recorder);
}

/* The library pools strings too, and must write them again. Its statics never move. */
static void begin_epoch(void)
{
    static KnownClass string_pool = KNOWN_CLASS("jdk/jfr/internal/StringPool");
    const Class *class = known_class_if_loaded(&string_pool);
    if (class)
        OBJECT_FIELD(volatile int16_t, class_mirror(class),
                     class_declared_field(class, symbol_of("generation"), nullptr)->offset) += 1;
    storage_epoch++;
    constants_forget();
}

Batch *storage_take(bool ends_epoch)
{
    if (ends_epoch)
        begin_epoch();
    for (ThreadBuffer *buffer = first_buffer; buffer; buffer = buffer->next)
        storage_drain(buffer);
    Batch *batch = pending;
    pending = batch ? memory_allocate(MEMORY_RECORDER, sizeof *batch) : nullptr;
    return batch;
}

void storage_open(void)
{
    storage_close();
    pending = memory_allocate(MEMORY_RECORDER, sizeof *pending);
}

void storage_close(void)
{
    batch_release(pending);
    pending = nullptr;
    storage_take(true);
}

size_t batch_size(const Batch *batch)
{
    size_t size = batch->events.count;
    for (size_t i = 0; i < COUNT_OF(batch->pools); i++)
        size += batch->pools[i].entries.count;
    return size;
}

void batch_release(Batch *batch)
{
    if (!batch)
        return;
    buffer_release(&batch->events);
    for (size_t i = 0; i < COUNT_OF(batch->pools); i++)
        buffer_release(&batch->pools[i].entries);
    memory_release(MEMORY_RECORDER, batch, sizeof *batch);
}

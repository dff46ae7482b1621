/* objects.c: making and copying objects, and their identity hashes. */
#include "heap/heap.h"
#include "heap/thread_heap.h"
#include "object/upcalls.h"

static Object *allocate(Thread *thread, const Class *class, size_t size, int32_t length)
{
    Object *object = heap_try_allocate(thread, class, size);
    if (UNLIKELY(!object))
        return heap_allocate_slowly(thread, class, size, length);
    if (class_is_array(class))
        ((Array *)object)->length = length;
    return object;
}

static Object *register_finalizer(Thread *thread, Object *object)
{
    static KnownMethod register_method =
        KNOWN_METHOD("java/lang/ref/Finalizer", "register", "(Ljava/lang/Object;)V");
    HANDLE_SCOPE(thread);
    Handle handle = handle_new(thread, object);
    java_call(thread, known_method(thread, &register_method), VALUES({ .handle = handle }));
    if (thread_has_exception(thread))
        return nullptr;

    /* Java has run, so the object may be old by now, and callers may skip the barrier. */
    object = handle_get(handle);
    heap_before_store(thread, object, nullptr);
    return object;
}

Object *heap_new_instance(Thread *thread, const Class *class)
{
    Object *object = allocate(thread, class, class->head.instance_size, 0);
    return UNLIKELY(class->has_finalizer) && object ? register_finalizer(thread, object) : object;
}

static bool check_length(Thread *thread, int32_t length)
{
    if (length < 0)
        throw_new(thread, EXCEPTION_NEGATIVE_ARRAY_SIZE, "%d", length);
    return length >= 0;
}

Object *heap_new_array(Thread *thread, const Class *class, int32_t length)
{
    if (!check_length(thread, length))
        return nullptr;
    if (length > ARRAY_LENGTH_LIMIT) {
        throw_out_of_memory(thread, "Requested array size exceeds VM limit");
        return nullptr;
    }
    return allocate(thread, class, array_size(class, length), length);
}

static Object *new_nested_array(Thread *thread, const Class *class, uint32_t dimensions,
                                const int32_t *lengths)
{
    Object *array = heap_new_array(thread, class, lengths[0]);
    if (!array || dimensions == 1)
        return array;
    HANDLE_SCOPE(thread);
    Handle outer = handle_new(thread, array);
    for (int32_t i = 0; i < lengths[0]; i++) {
        Object *inner = new_nested_array(thread, class_component(class), dimensions - 1, lengths + 1);
        if (!inner)
            return nullptr;
        heap_store_element(thread, handle_get(outer), i, inner);
    }
    return handle_get(outer);
}

Object *heap_new_multi_array(Thread *thread, const Class *class, uint32_t dimensions, const int32_t *lengths)
{
    for (uint32_t i = 0; i < dimensions; i++) {
        if (!check_length(thread, lengths[i]))
            return nullptr;
    }
    return new_nested_array(thread, class, dimensions, lengths);
}

/* The C library's copy moves whole aligned words or more, so a racing reader sees no torn field. */
Object *heap_clone(Thread *thread, Handle original)
{
    const Object *source = handle_get(original);
    const Class *class = object_class(source);
    size_t size = object_size(source);
    Object *copy = allocate(thread, class, size, class_is_array(class) ? array_length(source) : 0);
    if (!copy)
        return nullptr;
    memcpy(copy + 1, handle_get(original) + 1, size - sizeof(Object));
    return class->has_finalizer ? register_finalizer(thread, copy) : copy;
}

void heap_copy_references(Thread *thread, Object *target, Reference *to, const Reference *from, size_t count)
{
    if (atomic_load_explicit(&target->status, memory_order_relaxed) & STATUS_UNLOGGED)
        heap_log_stores(thread, target, to, count);
    heap_before_publishing();
    memmove(to, from, count * sizeof(Reference));
}

/* Each thread has its own sequence, so a program's hashes repeat from run to run. */
static uint32_t next_hash(ThreadHeap *heap)
{
    uint32_t hash = 0;
    while (!hash) {
        heap->hash_state = heap->hash_state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
        hash = (uint32_t)(heap->hash_state >> (32 + STATUS_HASH_SHIFT));
    }
    return hash;
}

int32_t heap_identity_hash(Thread *thread, Object *object)
{
    uint32_t status = atomic_load_explicit(&object->status, memory_order_relaxed);
    while (!(status >> STATUS_HASH_SHIFT)) {
        uint32_t hashed = status | next_hash(thread->heap) << STATUS_HASH_SHIFT;
        if (atomic_compare_exchange_strong(&object->status, &status, hashed))
            status = hashed;
    }
    return (int32_t)(status >> STATUS_HASH_SHIFT);
}

void heap_pin(Thread *thread, Object *array)
{
    VECTOR_APPEND(MEMORY_COLLECTOR, &thread->heap->pins, array);
}

void heap_unpin(Thread *thread, Object *array)
{
    ObjectVector *pins = &thread->heap->pins;
    for (uint32_t i = pins->count; i-- > 0;) {
        if (pins->items[i] == array) {
            pins->items[i] = VECTOR_LAST(pins);
            pins->count--;
            return;
        }
    }
    FATAL("native code released an array that this thread does not hold");
}

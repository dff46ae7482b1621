/*
 * heap.h: allocation and the barriers, as the rest of the VM sees them.
 *
 * Allocation returns zeroed objects, or null with an exception. What it returns has STATUS_UNLOGGED
 * clear until the next safepoint, immovable objects apart.
 */
#pragma once

#include "thread/handles.h"

/* From the flags, after metadata_initialize. Returns a complaint, or null. */
const char *heap_initialize(void);

/* Each thread that allocates or stores calls these on itself, while attached. */
void heap_attach_thread(Thread *thread);
void heap_detach_thread(Thread *thread);

/* Refills the thread's buffer or collects, and writes the header, and the length if it is an array. */
Object *heap_allocate_slowly(Thread *thread, const Class *class, size_t size, int32_t length);

/* Zeroed bytes for an object, or null if that would take a collection. No safepoint. */
uint8_t *heap_take_without_collecting(Thread *thread, size_t size);

/* Null if the buffer has no room. No safepoint. */
static inline Object *heap_try_allocate(Thread *thread, const Class *class, size_t size)
{
    Object *object = (Object *)thread->head.allocation_top;
    if (UNLIKELY((size_t)(thread->head.allocation_end - thread->head.allocation_top) < size))
        return nullptr;
    thread->head.allocation_top += size;
    object->class = class_narrow(class);
    return object;
}

/* The class is initialized, or being so, and not abstract. Registers the object if it has a finalizer. */
Object *heap_new_instance(Thread *thread, const Class *class);

/* Throws for a negative or impossible length. */
Object *heap_new_array(Thread *thread, const Class *class, int32_t length);
Object *heap_new_multi_array(Thread *thread, const Class *class, uint32_t dimensions, const int32_t *lengths);
Object *heap_clone(Thread *thread, Handle original);

/* In the first 2 GB, from IMMOVABLE_LOWEST, for as long as the group lives. Never collects or throws,
 * so it is no safepoint. `size` is object_size's, once the caller has filled in a mirror's class or an
 * array's length. Stores into them need the barrier at once. */
Object *heap_new_immovable(ClassGroup *group, const Class *class, size_t size);

/* Whether to stop defining classes, so that heap_new_immovable never fails. */
bool heap_immovables_are_short(void);

/* A slot in the first 2 GB that keeps `object` alive as long as the group. No safepoint. */
Reference *heap_new_root(Thread *thread, ClassGroup *group, const Object *object);

/* Lets one group's metadata point at a class of another. No safepoint. */
static inline void heap_keep_class(Thread *thread, ClassGroup *group, const Class *class)
{
    if (class->keeper.bits && class->group != group)
        heap_new_root(thread, group, reference_decode(class->keeper));
}

/* The object by which a frame keeps alive what its compiled code holds. Releasing needs a pause. */
Reference heap_new_code_keeper(const uint8_t *code);
void heap_release_code_keeper(Reference keeper);

/* The barrier's slow path: `slot`, in `object`, is about to change. No safepoint; runs on either stack. */
void heap_log_store(Thread *thread, Object *object, Reference *slot);
void heap_log_stores(Thread *thread, Object *object, Reference *first, size_t count);

static inline void heap_before_store(Thread *thread, Object *object, Reference *slot)
{
    if (UNLIKELY(atomic_load_explicit(&object->status, memory_order_relaxed) & STATUS_UNLOGGED))
        heap_log_store(thread, object, slot);
}

/* Whoever loads a reference must see the object's header, length and final fields. The loads depend on the
 * reference, which orders them on every processor; this orders the stores. */
static inline void heap_before_publishing(void)
{
    if (!PROCESSOR_KEEPS_ORDER)
        atomic_thread_fence(memory_order_release);
}

/* The stores and the copy are no safepoints. */
static inline void heap_store(Thread *thread, Object *object, size_t offset, const Object *value)
{
    heap_before_store(thread, object, object_slot(object, offset));
    heap_before_publishing();
    *object_slot(object, offset) = reference_encode(value);
}

static inline void heap_store_element(Thread *thread, Object *array, int32_t index, const Object *value)
{
    heap_store(thread, array, array_base_offset(KIND_REFERENCE) + (size_t)index * sizeof(Reference), value);
}

/* The ranges may overlap. No type check. */
void heap_copy_references(Thread *thread, Object *target, Reference *to, const Reference *from, size_t count);

/* Every load of a referent or from a weak table goes through here. Marking looks again at whatever
 * the program holds before it ends, so there is nothing to tell the collector. */
static inline Object *heap_load_weak(const Reference *slot)
{
    return reference_decode(*slot);
}

/* Never zero. No safepoint. */
int32_t heap_identity_hash(Thread *thread, Object *object);

/* A full collection, as System.gc asks for. */
void heap_collect(Thread *thread);

/* Starts a marking or ends the one in progress; or, as a last resort, frees all that can be. */
void heap_collect_for_classes(Thread *thread, bool is_last_resort);

/* Keeps an array of primitives in place, and alive, so that native code can hold its address. Pins nest.
 * Neither is a safepoint. */
void heap_pin(Thread *thread, Object *array);
void heap_unpin(Thread *thread, Object *array);

typedef struct {
    size_t used;
    size_t young;      /* the part of that in the young generation */
    size_t survivors;  /* the part of that which has been through a collection */
    size_t young_room; /* how much more may be allocated before the next */
    size_t capacity;   /* how much it may hold before it next grows */
    size_t limit;
} HeapUsage;

HeapUsage heap_usage(void);

typedef enum : uint8_t {
    COLLECTION_YOUNG,
    COLLECTION_FULL,
    COLLECTION_KIND_COUNT,
} CollectionKind;

typedef struct {
    int64_t count;
    int64_t nanoseconds;
} CollectionTotals;

CollectionTotals heap_collection_totals(CollectionKind kind);

struct CollectionRecord {
    CollectionKind kind;
    bool has_collected_old;
    const char *cause;
    int64_t number; /* among its kind, from 1 */
    int64_t start;  /* in nanoseconds since the VM started */
    int64_t end;
    HeapUsage before;
    HeapUsage after;
};

/* How many pauses have collected so far. */
uint64_t heap_collection_count(void);

/* Bytes so far. The thread is the caller, or stopped. */
size_t heap_allocated_by(const Thread *thread);
size_t heap_allocated_by_ended_threads(void);

/* When the old generation was last collected, in nanoseconds since the VM started. */
int64_t heap_last_full_collection_time(void);

/* The java.lang.ref.References that the collector has found dead, chained through `discovered`. */
bool heap_has_pending_references(void);
Object *heap_take_pending_references(void);

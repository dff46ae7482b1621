/* heap.c: a heap that only grows. */
#include "heap/heap.h"

#include "base/flags.h"
#include "heap/immovable.h"
#include "heap/thread_heap.h"
#include "object/upcalls.h"

constexpr size_t BUFFER_BYTES = 32 * KILOBYTE;

static uint8_t *heap_start;
static _Atomic size_t heap_used;

const char *heap_initialize(void)
{
    if (!flags.MaxHeapSize)
        flags.MaxHeapSize = align_up(system_physical_memory() / 4, 2 * MEGABYTE);
    heap_start =
        pages_reserve_between(LOW_ADDRESS_LIMIT, HEAP_ADDRESS_LIMIT, flags.MaxHeapSize, PAGES_WRITABLE);
    return heap_start && immovable_initialize() ? nullptr : "Could not reserve enough space for object heap";
}

void heap_attach_thread(Thread *thread)
{
    static _Atomic uint64_t threads_so_far;
    thread->heap = memory_allocate(MEMORY_COLLECTOR, sizeof(ThreadHeap));
    thread->heap->hash_state = ++threads_so_far * UINT64_C(0x9e3779b97f4a7c15);
}

void heap_detach_thread(Thread *thread)
{
    memory_release(MEMORY_COLLECTOR, thread->heap, sizeof(ThreadHeap));
    thread->heap = nullptr;
}

Object *heap_allocate_slowly(Thread *thread, const Class *class, size_t size, int32_t length)
{
    size_t taken = size + BUFFER_BYTES;
    if (heap_used + taken > flags.MaxHeapSize) {
        throw_out_of_memory(thread, "Java heap space");
        return nullptr;
    }
    thread->head.allocation_top = heap_start + atomic_fetch_add(&heap_used, taken);
    thread->head.allocation_end = thread->head.allocation_top + taken;
    Object *object = heap_try_allocate(thread, class, size);
    if (class_is_array(class))
        ((Array *)object)->length = length;
    return object;
}

void heap_log_store(Thread *, Object *object, Reference *)
{
    atomic_fetch_and(&object->status, ~STATUS_UNLOGGED);
}

void heap_log_stores(Thread *thread, Object *object, Reference *first, size_t)
{
    heap_log_store(thread, object, first);
}

void heap_collect(Thread *)
{
}

HeapUsage heap_usage(void)
{
    return (HeapUsage){ heap_used, flags.MaxHeapSize, flags.MaxHeapSize };
}

int64_t heap_last_full_collection_time(void)
{
    return 0;
}

bool heap_has_pending_references(void)
{
    return false;
}

Object *heap_take_pending_references(void)
{
    return nullptr;
}

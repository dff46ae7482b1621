/* heap.c: the heap's start, and the slow path of allocation. */
#include "heap/heap.h"

#include "base/flags.h"
#include "base/log.h"
#include "base/reserve.h"
#include "base/warning.h"
#include "heap/collector.h"
#include "heap/footprint.h"
#include "heap/immovable.h"
#include "heap/sizing.h"
#include "heap/thread_heap.h"
#include "heap/work_pool.h"
#include "object/agent_events.h"
#include "object/recorder.h"
#include "object/upcalls.h"

#include <math.h>

/* A thread takes a plot of the nursery, larger each time, and clears it a step at a time for its buffer. */
constexpr size_t SMALLEST_PLOT = 2 * KILOBYTE;
constexpr size_t PLOTS_PER_NURSERY = 32;
constexpr size_t SMALLEST_HEAP = 2 * MEGABYTE;
constexpr size_t SMALL_HEAP = 126 * MEGABYTE;

/* Under a limit on addresses, the heap's range takes half of what the VM's other ranges leave. */
constexpr size_t FIXED_ADDRESSES = 3 * GIGABYTE;
constexpr size_t ADDRESSES_FOR_EACH_BYTE = 4;

Nursery nursery;
static _Atomic size_t allocated_by_ended_threads;

static double share_of_memory(double percentage)
{
    return percentage / 100 * (double)(flags.MaxRAM ? flags.MaxRAM : system_physical_memory());
}

static bool is_percentage(double value)
{
    return value >= 0 && value <= 100;
}

static size_t default_heap_limit(size_t address_limit)
{
    double small_share = share_of_memory(flags.MinRAMPercentage);
    double share =
        small_share < SMALL_HEAP ? small_share : fmax(share_of_memory(flags.MaxRAMPercentage), SMALL_HEAP);
    if (flags.MaxProcessMemory && flags_was_given("MaxProcessMemory") && !flags_was_given("MaxRAMPercentage"))
        share = (double)flags.MaxProcessMemory;
    if (address_limit)
        share = fmin(share,
                     fmax(((double)address_limit - FIXED_ADDRESSES) / ADDRESSES_FOR_EACH_BYTE, SMALL_HEAP));
    return (size_t)fmax(fmin(share, LARGEST_HEAP), (double)flags.InitialHeapSize);
}

static const char *settle_flags(size_t address_limit)
{
    if (!is_percentage(flags.MaxRAMPercentage) || !is_percentage(flags.MinRAMPercentage))
        return "MaxRAMPercentage and MinRAMPercentage must be numbers from 0 to 100";
    if (!flags.MaxHeapSize)
        flags.MaxHeapSize = default_heap_limit(address_limit);
    if (flags.MaxHeapSize < SMALLEST_HEAP)
        return "Too small maximum heap";
    if (flags.InitialHeapSize > flags.MaxHeapSize)
        return "Initial heap size set to a larger value than the maximum heap size";
    if (flags.MaxHeapSize > LARGEST_HEAP) {
        warn_user("the heap is limited to %zu GB", LARGEST_HEAP / GIGABYTE);
        flags.MaxHeapSize = LARGEST_HEAP;
        flags.InitialHeapSize = flags.InitialHeapSize < LARGEST_HEAP ? flags.InitialHeapSize : LARGEST_HEAP;
    }
    flags.MaxHeapSize = align_up(flags.MaxHeapSize, SMALLEST_HEAP);
    return nullptr;
}

const char *heap_initialize(void)
{
    const char *complaint = footprint_initialize();
    size_t address_limit = reserve_address_limit();
    complaint = complaint ? complaint : settle_flags(address_limit);
    if (complaint)
        return complaint;
    if (!regions_initialize(flags.MaxHeapSize) || !immovable_initialize())
        return "Could not reserve enough space for object heap";
    if (address_limit)
        reserve_establish(flags.MaxHeapSize);
    nursery.budget = sizing_nursery_regions();
    footprint_review(true);
    LOG(GC_INIT, INFO, "CPUs: %d available", system_processor_count());
    LOG(GC_INIT, INFO, "Heap Max Capacity: %zuM", flags.MaxHeapSize / MEGABYTE);
    LOG(GC_INIT, INFO, "Parallel Workers: %u", work_pool_worker_count());
    return nullptr;
}

void heap_attach_thread(Thread *thread)
{
    static _Atomic uint64_t threads_so_far;
    thread->heap = memory_allocate(MEMORY_COLLECTOR, sizeof(ThreadHeap));
    thread->heap->hash_state = ++threads_so_far * UINT64_C(0x9e3779b97f4a7c15);
    thread->heap->sampling_state = (uint32_t)thread->heap->hash_state;
}

size_t heap_allocated_by(const Thread *thread)
{
    size_t unused = (size_t)(thread->head.allocation_end - thread->head.allocation_top);
    return thread->heap ? thread->heap->allocated_bytes - unused : 0;
}

size_t heap_allocated_by_ended_threads(void)
{
    return allocated_by_ended_threads;
}

void heap_detach_thread(Thread *thread)
{
    ThreadHeap *heap = thread->heap;
    allocated_by_ended_threads += heap_allocated_by(thread);
    store_log_hand_over(&heap->log);
    store_log_release(&heap->log);
    VECTOR_RELEASE(MEMORY_COLLECTOR, &heap->pins);
    memory_release(MEMORY_COLLECTOR, heap, sizeof *heap);
    thread->heap = nullptr;
}

typedef struct {
    Extent extent; /* empty if there was no room */
    bool is_zero;
} Block;

/* The first request after a collection may be larger than the nursery. */
static bool may_take(uint32_t count)
{
    return space.in_use + count <= space.limit + nursery.overdraft &&
           (!nursery.used_regions || nursery.used_regions + count <= nursery.budget);
}

static Block take_large(size_t size)
{
    Block block = {};
    RegionIndex index =
        may_take(regions_for(size)) ? region_take_large(GENERATION_YOUNG, size, &block.is_zero) : 0;
    if (index) {
        nursery.used_regions += regions_for(size);
        block.extent = (Extent){ region_start(index), region_start(index) + size };
    }
    return block;
}

/* At least `size` bytes, and up to `wanted`. */
static Block take(size_t size, size_t wanted)
{
    HOLD(&nursery.lock);
    if (size > SMALL_OBJECT_LIMIT)
        return take_large(size);
    if (extent_size(nursery.current) < size) {
        RegionIndex index = may_take(1) ? region_take(GENERATION_YOUNG, &nursery.current_is_zero) : 0;
        if (!index)
            return (Block){};
        nursery.used_regions++;
        nursery.current = region_extent(index);
    }
    size_t taken = wanted < extent_size(nursery.current) ? wanted : extent_size(nursery.current);
    uint8_t *start = extent_take(&nursery.current, taken);
    return (Block){ { start, start + taken }, nursery.current_is_zero };
}

/* Takes the block within the pause, so that no other thread gets the room first. */
static Block collect_and_take(Thread *thread, size_t size, size_t wanted)
{
    int64_t failed_at = RECORDER_START(AllocationRequiringGC);
    uint64_t earlier_collections = heap_collection_count();
    pause_begin(thread);
    Block block = take(size, wanted);
    for (CollectionEffort effort = EFFORT_YOUNG; !block.extent.top && effort <= EFFORT_LAST_RESORT;
         effort++) {
        collector_run(effort, CAUSE_ALLOCATION);
        block = take(size, wanted);
    }
    if (!block.extent.top)
        nursery.overdraft = 1;

    /* The newest collection made the room, whichever thread ran it. */
    if (failed_at && heap_collection_count() != earlier_collections)
        RECORD_AT(AllocationRequiringGC, failed_at, of_number(heap_collection_count() - 1), of_number(size));
    collector_end_pause(thread);
    return block;
}

static void collect_for_stress(Thread *thread)
{
    static _Atomic uint64_t allocations;
    if (++allocations % (uint64_t)flags.StressGC == 0)
        collector_collect(thread, EFFORT_YOUNG, CAUSE_STRESS);
}

/* Just `size` if the object is not worth giving up the current plot for. Under stress there are no plots, so
 * that every allocation comes here. */
static size_t wanted_size(const Thread *thread, size_t size)
{
    ThreadHeap *heap = thread->heap;
    if (flags.StressGC || size > SMALL_OBJECT_LIMIT ||
        (size_t)(heap->plot_end - thread->head.allocation_top) > heap->plot_size / 16 + KILOBYTE)
        return size;
    if (heap->plot_size < REGION_BYTES && heap->plot_size < nursery.budget * REGION_BYTES / PLOTS_PER_NURSERY)
        heap->plot_size = heap->plot_size < SMALLEST_PLOT ? SMALLEST_PLOT : 2 * heap->plot_size;
    return size > heap->plot_size ? size : heap->plot_size;
}

/* The plot has room. */
static uint8_t *extend_buffer_and_take(Thread *thread, size_t size)
{
    ThreadHead *head = &thread->head;
    uint8_t *start = head->allocation_top;
    uint8_t *end = (uint8_t *)align_up((uintptr_t)start + size, ALLOCATION_STEP);
    end = end < thread->heap->plot_end ? end : thread->heap->plot_end;
    if (end > head->allocation_end) {
        memset(head->allocation_end, 0, (size_t)(end - head->allocation_end));
        thread->heap->allocated_bytes += (size_t)(end - head->allocation_end);
        head->allocation_end = end;
    }
    head->allocation_top += size;
    return start;
}

/* Null if the heap is full. */
static uint8_t *take_from_nursery(Thread *thread, size_t size)
{
    if (UNLIKELY(flags.StressGC))
        collect_for_stress(thread);
    size_t wanted = wanted_size(thread, size);
    collector_assist(thread, wanted);
    Block block = take(size, wanted);
    if (!block.extent.top && size <= flags.MaxHeapSize)
        block = collect_and_take(thread, size, wanted);
    if (!block.extent.top && footprint_limits_heap() && footprint_await_room(thread, size))
        block = take(size, wanted);
    if (extent_size(block.extent) > size) {
        thread->heap->allocated_bytes = heap_allocated_by(thread);
        thread->head.allocation_top = thread->head.allocation_end = block.extent.top;
        thread->heap->plot_end = block.extent.end;
        return extend_buffer_and_take(thread, size);
    }

    /* Under a limit on the process, what the heap has handed out must show in the resident size. */
    if (block.extent.top && (!block.is_zero || flags.MaxProcessMemory))
        memset(block.extent.top, 0, size);
    thread->heap->allocated_bytes += extent_size(block.extent);
    return block.extent.top;
}

/* The object that runs past the buffer's end is the sample, so each has a chance in proportion to
 * its size. */
static Object *sample_if_due(Thread *thread, Object *object)
{
    ThreadHeap *heap = thread->heap;
    if (heap->allocated_bytes < heap->next_sample || !thread->library)
        return object;
    heap->next_sample = heap->allocated_bytes +
                        ((uint64_t)thread_heap_random(heap) * (uint64_t)agents_sampling_interval >> 31);
    HANDLE_SCOPE(thread);
    Handle sample = handle_new(thread, object);
    agents_note_allocation(thread, sample);
    heap_before_store(thread, handle_get(sample), nullptr);
    return handle_get(sample);
}

static size_t block_size_around(const Thread *thread, const Object *object, size_t size)
{
    const uint8_t *start = (const uint8_t *)object;
    return start + size == thread->head.allocation_top ? (size_t)(thread->heap->plot_end - start) : size;
}

static bool fits_plot(const Thread *thread, size_t size)
{
    return size <= SMALL_OBJECT_LIMIT &&
           size <= (size_t)(thread->heap->plot_end - thread->head.allocation_top);
}

uint8_t *heap_take_without_collecting(Thread *thread, size_t size)
{
    return fits_plot(thread, size) ? extend_buffer_and_take(thread, size) : nullptr;
}

Object *heap_allocate_slowly(Thread *thread, const Class *class, size_t size, int32_t length)
{
    bool fits = fits_plot(thread, size);
    if (!fits && UNLIKELY(reserve_state == RESERVE_LOW) && !footprint_regain_reserve(thread, PURPOSE_OBJECT))
        return nullptr;
    Object *object = (Object *)(fits ? extend_buffer_and_take : take_from_nursery)(thread, size);
    if (!object) {
        if (footprint_limits_heap())
            footprint_throw(thread, PURPOSE_OBJECT);
        else
            throw_out_of_memory(thread, "Java heap space");
        return nullptr;
    }
    object->class = class_narrow(class);
    if (class_is_array(class))
        ((Array *)object)->length = length;
    if (recorder_wants_allocations())
        recorder_note_allocation(thread, class, size, fits ? 0 : block_size_around(thread, object, size));
    return AGENT_WANTS(SAMPLED_OBJECT_ALLOC) ? sample_if_due(thread, object) : object;
}

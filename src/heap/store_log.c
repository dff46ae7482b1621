#include "heap/store_log.h"

#include "heap/collector.h"
#include "heap/thread_heap.h"

/* Logging one store costs about as much as scanning this many elements. A marking looks up each one's bit. */
static uint64_t elements_per_store(void)
{
    return collector_expects_marking() ? 4 : 32;
}

StoreLog shared_log;
static Mutex hand_over_lock;

/* Chance would now and then have a pause scan a huge array for the sake of a few stores. Threads
 * race here. */
static bool has_had_many_stores(const Object *array, size_t count)
{
    Region *region = &regions[region_of(array)];
    if (region->logged_after != (uint8_t)heap_collection_count()) {
        region->logged_after = (uint8_t)heap_collection_count();
        region->logged_slots = 0;
    }
    region->logged_slots += (uint32_t)(elements_per_store() + count);
    return region->logged_slots >= (uint32_t)array_length(array);
}

/*
 * A few stores into a long array are logged one by one, each through the slow path; after many, it is
 * cheaper to log the array and scan it all. Choosing that at random, with the odds of the two costs,
 * switches after the right number of stores on average and needs no count for each array.
 */
static bool is_worth_logging_whole(ThreadHeap *heap, const Object *object, size_t count)
{
    if (object_class(object)->head.shape != SHAPE_REFERENCE_ARRAY)
        return true;
    if (regions[region_of(object)].is_large)
        return has_had_many_stores(object, count);
    return (uint64_t)thread_heap_random(heap) * (uint32_t)array_length(object) >> 32 <
           elements_per_store() + count;
}

void heap_log_stores(Thread *thread, Object *object, Reference *first, size_t count)
{
    ThreadHeap *heap = thread->heap;
    if (first && !count)
        return;
    if (first && !is_worth_logging_whole(heap, object, count))
        VECTOR_APPEND(MEMORY_COLLECTOR, &heap->log.ranges, (SlotRange){ first, first + count });
    else if (atomic_fetch_and(&object->status, ~STATUS_UNLOGGED) & STATUS_UNLOGGED)
        VECTOR_APPEND(MEMORY_COLLECTOR, &heap->log.objects, object);
}

void heap_log_store(Thread *thread, Object *object, Reference *slot)
{
    heap_log_stores(thread, object, slot, 1);
}

void store_log_hand_over(StoreLog *log)
{
    HOLD(&hand_over_lock);
    VECTOR_FOR_EACH (object, &log->objects)
        VECTOR_APPEND(MEMORY_COLLECTOR, &shared_log.objects, *object);
    VECTOR_FOR_EACH (range, &log->ranges)
        VECTOR_APPEND(MEMORY_COLLECTOR, &shared_log.ranges, *range);
    VECTOR_RECYCLE(MEMORY_COLLECTOR, &log->objects, log->objects.count);
    VECTOR_RECYCLE(MEMORY_COLLECTOR, &log->ranges, log->ranges.count);
}

void store_log_gather(void)
{
    for (const Thread *thread = first_thread; thread; thread = thread->next) {
        if (thread->heap)
            store_log_hand_over(&thread->heap->log);
    }
}

void store_log_remember(Reference *slot)
{
    if (generation_of(*slot) >= GENERATION_SPARSE && !address_is_young(slot))
        VECTOR_APPEND(MEMORY_COLLECTOR, &shared_log.ranges, (SlotRange){ slot, slot + 1 });
}

void store_log_forget_condemned(void)
{
    uint32_t kept = 0;
    VECTOR_FOR_EACH (object, &shared_log.objects) {
        if (!address_is_young(*object))
            shared_log.objects.items[kept++] = *object;
    }
    shared_log.objects.count = kept;
    kept = 0;
    VECTOR_FOR_EACH (range, &shared_log.ranges) {
        if (!address_is_young(range->first))
            shared_log.ranges.items[kept++] = *range;
    }
    shared_log.ranges.count = kept;
}

void store_log_release(StoreLog *log)
{
    VECTOR_RELEASE(MEMORY_COLLECTOR, &log->objects);
    VECTOR_RELEASE(MEMORY_COLLECTOR, &log->ranges);
}

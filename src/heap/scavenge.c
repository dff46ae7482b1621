/*
 * scavenge.c: the steps of a young collection. It condemns the young regions and perhaps a batch of sparse
 * old ones, and has the workers copy what the roots and the logged slots lead to.
 *
 * A pinned array is forwarded to itself, and its region is young afterwards.
 */
#include "heap/scavenge.h"

#include "heap/evacuation.h"
#include "heap/marking.h"
#include "heap/roots.h"
#include "heap/sparse_regions.h"
#include "heap/store_log.h"

typedef struct {
    Object *array;
    NarrowClass class;
    uint32_t status;
} PinnedHeader;

/* These bound the gaps that a collection leaves between the objects that threads hold. */
constexpr uint32_t SEPARATIONS_PER_THREAD = 16;
constexpr uint32_t SEPARATIONS_PER_COLLECTION = 512;

static RegionVector condemned;
static ObjectVector logged_objects;
static VECTOR(PinnedHeader) pinned;
static uint32_t separations_made;
static uint32_t separation_limit;

static void pin(Object *array)
{
    Reference reference = reference_encode(array);
    if (generation_of(reference) != GENERATION_CONDEMNED || regions[region_of(array)].is_large) {
        evacuation_visit_root(&reference);
    } else if (!object_is_forwarded(array)) {
        VECTOR_APPEND(MEMORY_COLLECTOR, &pinned, (PinnedHeader){ array, array->class, array->status });
        regions[region_of(array)].is_pinned = true;
        array->class.bits = FORWARDED;
        array->status = reference.bits;
    }
}

static void visit_thread_root(Reference *slot)
{
    bool separates = separations_made < separation_limit && generation_of(*slot) == GENERATION_CONDEMNED &&
                     !object_is_forwarded(reference_decode(*slot));
    evacuation_visit_root(slot);
    if (separates) {
        separations_made++;
        evacuation_separate();
    }
}

/* What the innermost frames hold is what their thread is about to write. Packed together, such objects would
 * share cache lines with other threads', which they did not do in the buffers where they were allocated. */
static void visit_threads(void)
{
    separations_made = 0;
    for (Thread *thread = first_thread; thread; thread = thread->next) {
        separation_limit = separations_made + SEPARATIONS_PER_THREAD;
        if (separation_limit > SEPARATIONS_PER_COLLECTION)
            separation_limit = SEPARATIONS_PER_COLLECTION;
        roots_each_of_thread(thread, visit_thread_root);
    }
}

static void scan_logged_objects(void)
{
    constexpr uint32_t lookahead = 8;
    for (uint32_t i = 0; i < logged_objects.count; i++) {
        if (i + lookahead < logged_objects.count)
            __builtin_prefetch(logged_objects.items[i + lookahead], 1);
        status_set_in_pause(logged_objects.items[i], STATUS_UNLOGGED, 0);
        evacuation_note_fields(logged_objects.items[i]);
    }
    VECTOR_RECYCLE(MEMORY_COLLECTOR, &logged_objects, logged_objects.count);
}

static bool update_if_alive(Reference *slot)
{
    if (generation_of(*slot) != GENERATION_CONDEMNED)
        return true;
    const Object *object = reference_decode(*slot);
    if (object_is_forwarded(object))
        slot->bits = object->status;
    return object_is_forwarded(object);
}

static bool referent_is_alive(Reference *slot)
{
    bool is_alive = update_if_alive(slot);
    if (is_alive)
        store_log_remember(slot);
    return is_alive;
}

static void visit_weak_root(Reference *slot)
{
    if (!update_if_alive(slot))
        *slot = (Reference){};
}

static uint32_t workers_used(void)
{
    return evacuation.is_shared ? work_pool_worker_count() : 1;
}

static void finish_tracing(void)
{
    evacuation_finish();
    for (uint32_t i = 1; i < workers_used(); i++)
        references_merge(&evacuation.workers[0].discovered, &evacuation.workers[i].discovered);
}

/* True if old regions are among them. */
static bool condemn(void)
{
    RegionVector emptied = condemned;
    condemned = space.young;
    space.young = emptied;
    VECTOR_FOR_EACH (index, &condemned)
        region_set_generation(*index, GENERATION_CONDEMNED);
    bool has_old = sparse_regions_condemn_batch(&condemned);
    ObjectVector spare = logged_objects;
    logged_objects = shared_log.objects;
    shared_log.objects = spare;
    return has_old;
}

static void release_condemned(void)
{
    VECTOR_FOR_EACH (header, &pinned) {
        header->array->class = header->class;
        header->array->status = header->status & ~STATUS_UNLOGGED;
    }
    VECTOR_FOR_EACH (index, &condemned) {
        if (regions[*index].is_pinned)
            generations[*index] = GENERATION_YOUNG;
        regions[*index].is_pinned = false;
        if (generations[*index] == GENERATION_CONDEMNED)
            region_release(*index);
        else if (generations[*index] == GENERATION_YOUNG)
            VECTOR_APPEND(MEMORY_COLLECTOR, &space.young, *index);
    }
    pinned.count = 0;
    condemned.count = 0;
}

static void gather_result(Evacuator *worker, ScavengeResult *total)
{
    total->survivor_bytes += worker->result.survivor_bytes - extent_size(worker->survivors);
    total->large_survivor_bytes += worker->result.large_survivor_bytes;
    total->promoted_bytes += worker->result.promoted_bytes + old_allocator_settle(worker->old);
    total->resurvived_bytes += worker->result.resurvived_bytes;
    worker->result = (ScavengeResult){};
    worker->survivors = (Extent){};
}

/* After all results, which mark what has been promoted. */
static void gather_lists(Evacuator *worker)
{
    VECTOR_FOR_EACH (range, &worker->remembered)
        VECTOR_APPEND(MEMORY_COLLECTOR, &shared_log.ranges, *range);
    VECTOR_FOR_EACH (slot, &worker->into_sparse)
        sparse_regions_note_slot(*slot, **slot);
    VECTOR_FOR_EACH (reference, &worker->reached)
        marking_reach(*reference);
    VECTOR_RECYCLE(MEMORY_COLLECTOR, &worker->remembered, worker->remembered.count);
    VECTOR_RECYCLE(MEMORY_COLLECTOR, &worker->into_sparse, worker->into_sparse.count);
    VECTOR_RECYCLE(MEMORY_COLLECTOR, &worker->reached, worker->reached.count);
    VECTOR_RECYCLE(MEMORY_COLLECTOR, &worker->stack, 0);
    VECTOR_RECYCLE(MEMORY_COLLECTOR, &worker->ranges, 0);
}

static void prepare_workers(uint32_t survivor_regions)
{
    evacuation.is_shared = false;
    evacuation.watches_old = marking.is_active || sparse_regions_exist();
    evacuation.survivor_regions_left = survivor_regions;
    evacuation.workers[0].steps = 0;
    for (uint32_t i = 0; i < work_pool_worker_count(); i++)
        evacuation.workers[i].old = &old_space.allocators[i];
}

ScavengeResult scavenge(uint32_t survivor_regions)
{
    RootSet roots = condemn() ? ROOTS_ALL : ROOTS_MAYBE_YOUNG;
    prepare_workers(survivor_regions);
    work_pool_open(&shared_log.ranges, evacuation_work);
    roots_each_pinned(pin);
    visit_threads();
    roots_each_global(roots, evacuation_visit_root);
    scan_logged_objects();
    finish_tracing();
    references_process(&evacuation.workers[0].discovered,
                       &(Tracer){ referent_is_alive, evacuation_note_slot, finish_tracing });
    work_pool_close();
    roots_each_weak(roots, visit_weak_root);

    ScavengeResult result = {};
    for (uint32_t i = 0; i < workers_used(); i++)
        gather_result(&evacuation.workers[i], &result);
    for (uint32_t i = 0; i < workers_used(); i++)
        gather_lists(&evacuation.workers[i]);
    release_condemned();
    old_space.promoted_bytes += result.promoted_bytes;
    sparse_regions_settle_batch();
    return result;
}

/*
 * scavenge.c: copies the live young objects, depth first, so that a child follows its parent in memory.
 *
 * A copied object's header has FORWARDED in its class word and the copy's reference in its status word. A
 * pinned array is forwarded to itself, and its region stays young. A large object changes generation where
 * it lies. While the old generation is being marked, the old objects met on the way are shaded.
 */
#include "heap/scavenge.h"

#include "heap/marking.h"
#include "heap/old_space.h"
#include "heap/roots.h"
#include "heap/store_log.h"

constexpr uint32_t FORWARDED = 1;
constexpr uint32_t STATUS_SURVIVOR = 1U << STATUS_AGE_SHIFT;

/* Work is put off until there is this much, so that its memory has been prefetched, and no longer. */
constexpr ptrdiff_t BATCH = 64;

/* A slot is pushed once at most, and takes four bytes of the heap. The stack is touched only as it grows. */
constexpr size_t STACK_BYTES_PER_REGION = REGION_BYTES / sizeof(Reference) * sizeof(Reference *);
constexpr size_t STACK_BYTES_KEPT = 256 * KILOBYTE;

typedef struct {
    Object *array;
    uint32_t status;
} PinnedHeader;

static struct {
    Reference **stack; /* slots in the heap that refer to condemned objects */
    Reference **top;
    SlotRangeVector ranges; /* long arrays, which are scanned a batch at a time */
    Extent survivors;
    uint32_t survivor_regions_left;
    RegionVector condemned;
    StoreLog log;
    VECTOR(PinnedHeader) pinned;
    DiscoveredReferences discovered;
    ScavengeResult result;
} state;

static inline bool is_forwarded(const Object *object)
{
    return object->class.bits & FORWARDED;
}

static inline uint32_t status_of(const Object *object)
{
    return atomic_load_explicit(&object->status, memory_order_relaxed);
}

static inline void forward(Object *object, const Object *copy)
{
    object->class.bits |= FORWARDED;
    atomic_store_explicit(&object->status, reference_encode(copy).bits, memory_order_relaxed);
}

SPECIALIZED void note_slot(Reference *slot)
{
    Generation generation = generation_of(*slot);
    if (generation == GENERATION_CONDEMNED) {
        __builtin_prefetch(reference_decode(*slot), 1);
        *state.top++ = slot;
    } else if (UNLIKELY(generation == GENERATION_YOUNG)) {
        store_log_remember(slot);
    } else if (marking.is_active) {
        marking_reach(*slot);
    }
}

static void note_slot_out_of_line(Reference *slot)
{
    note_slot(slot);
}

static void scan_referent(Object *reference)
{
    Reference *slot = referent_slot(reference);
    if (generation_of(*slot) != GENERATION_CONDEMNED ||
        !references_discover(&state.discovered, reference, SOFT_KEEP_ALL))
        note_slot(slot);
}

SPECIALIZED void scan(Object *object, const Class *class)
{
    if (marking.is_active)
        marking_reach_class(class);
    if (class->head.shape <= SHAPE_WEAK_INSTANCE) {
        instance_each_slot(object, class, note_slot);
        if (UNLIKELY(class->head.shape == SHAPE_WEAK_INSTANCE))
            scan_referent(object);
    } else if (class->head.shape == SHAPE_REFERENCE_ARRAY) {
        if (array_length(object) > BATCH)
            VECTOR_APPEND(MEMORY_COLLECTOR, &state.ranges, array_slots(object));
        else
            run_each_slot(object,
                          (ReferenceRun){ sizeof(Object) + sizeof(int32_t), (uint32_t)array_length(object) },
                          note_slot);
    }
}

static bool refill_survivors(void)
{
    RegionIndex index = region_take(GENERATION_YOUNG, nullptr);
    state.survivor_regions_left--;
    if (index)
        state.survivors = region_extent(index);
    return index;
}

SPECIALIZED uint32_t note_promotion(const Object *object, size_t size, uint32_t status)
{
    state.result.promoted_bytes += size;
    if (status & STATUS_SURVIVOR)
        state.result.resurvived_bytes += size;
    if (marking.is_active)
        marking_cover(object, size);
    return (status & ~STATUS_SURVIVOR) | STATUS_UNLOGGED;
}

/* An array of primitives costs nothing to keep young once more. */
static void keep_large(Object *object, const Class *class, size_t size)
{
    uint32_t status = status_of(object);
    if (class->head.shape == SHAPE_PRIMITIVE_ARRAY && !(status & STATUS_SURVIVOR)) {
        region_set_generation(region_of(object), GENERATION_YOUNG);
        status |= STATUS_SURVIVOR;
    } else {
        region_set_generation(region_of(object), GENERATION_OLD);
        status = note_promotion(object, size, status & ~STATUS_SURVIVOR);
    }
    atomic_store_explicit(&object->status, status, memory_order_relaxed);
    scan(object, class);
}

/* Sizes are multiples of eight. Two overlapping moves cover most objects with no loop. */
SPECIALIZED void copy_words(uint8_t *to, const uint8_t *from, size_t size)
{
    if (size - 16 <= 16) {
        memcpy(to, from, 16);
        memcpy(to + size - 16, from + size - 16, 16);
    } else if (size - 32 <= 32) {
        memcpy(to, from, 32);
        memcpy(to + size - 32, from + size - 32, 32);
    } else {
        memcpy(to, from, size);
    }
}

SPECIALIZED Reference evacuate(Reference reference)
{
    Object *object = reference_decode(reference);
    uint32_t status = status_of(object);
    if (is_forwarded(object))
        return (Reference){ status };
    const Class *class = object_class(object);
    size_t size = class_is_array(class) ? array_size(class, array_length(object)) : class->head.instance_size;
    if (UNLIKELY(size > SMALL_OBJECT_LIMIT)) {
        if (generation_of(reference) == GENERATION_CONDEMNED)
            keep_large(object, class, size);
        return reference;
    }

    Object *copy;
    if (!(status & STATUS_SURVIVOR) &&
        (extent_size(state.survivors) >= size || (state.survivor_regions_left && refill_survivors()))) {
        copy = (Object *)extent_take(&state.survivors, size);
        state.result.survivor_bytes += size;
        status |= STATUS_SURVIVOR;
    } else {
        copy = (Object *)old_space_allocate(size);
        status = note_promotion(copy, size, status);
    }
    copy_words((uint8_t *)copy, (const uint8_t *)object, size);
    atomic_store_explicit(&copy->status, status, memory_order_relaxed);
    forward(object, copy);
    scan(copy, class);
    return reference_encode(copy);
}

/* A slot that was logged twice has been updated already. */
static void drain_stack(void)
{
    while (state.top != state.stack) {
        Reference *slot = *--state.top;
        if (UNLIKELY(generation_of(*slot) != GENERATION_CONDEMNED)) {
            note_slot_out_of_line(slot);
            continue;
        }
        Reference moved = evacuate(*slot);
        *slot = moved;
        if (!address_is_young(slot) && generation_of(moved) >= GENERATION_YOUNG)
            store_log_remember(slot);
    }
}

static inline void drain_if_due(void)
{
    if (state.top - state.stack >= BATCH)
        drain_stack();
}

static void scan_range(SlotRange range)
{
    for (Reference *slot = range.first; slot != range.end; slot++) {
        note_slot(slot);
        drain_if_due();
    }
}

static void drain(void)
{
    drain_stack();
    while (state.ranges.count) {
        scan_range(VECTOR_POP(&state.ranges));
        drain_stack();
    }
}

static void visit_root(Reference *slot)
{
    Generation generation = generation_of(*slot);
    if (generation == GENERATION_CONDEMNED) {
        *slot = evacuate(*slot);
        drain_if_due();
    } else if (marking.is_active) {
        marking_reach(*slot);
    }
}

static void pin(Object *array)
{
    Reference reference = reference_encode(array);
    if (generation_of(reference) != GENERATION_CONDEMNED || regions[region_of(array)].is_large) {
        visit_root(&reference);
    } else if (!is_forwarded(array)) {
        VECTOR_APPEND(MEMORY_COLLECTOR, &state.pinned, (PinnedHeader){ array, status_of(array) });
        regions[region_of(array)].is_pinned = true;
        forward(array, array);
    }
}

static void scan_logged(Object *object)
{
    status_set_in_pause(object, STATUS_UNLOGGED, 0);
    const Class *class = object_class(object);
    if (class->head.shape == SHAPE_REFERENCE_ARRAY) {
        scan_range(array_slots(object));
        return;
    }
    object_each_slot(object, note_slot_out_of_line);
    if (class->head.shape == SHAPE_WEAK_INSTANCE)
        note_slot(referent_slot(object));
    drain_if_due();
}

static void scan_logs(void)
{
    constexpr uint32_t lookahead = 8;
    const StoreLog *log = &state.log;
    for (uint32_t i = 0; i < log->objects.count; i++) {
        if (i + lookahead < log->objects.count)
            __builtin_prefetch(log->objects.items[i + lookahead], 1);
        scan_logged(log->objects.items[i]);
    }
    for (uint32_t i = 0; i < log->ranges.count; i++) {
        if (i + lookahead < log->ranges.count)
            __builtin_prefetch(log->ranges.items[i + lookahead].first, 1);
        scan_range(log->ranges.items[i]);
    }
}

static bool update_if_alive(Reference *slot)
{
    if (generation_of(*slot) != GENERATION_CONDEMNED)
        return true;
    const Object *object = reference_decode(*slot);
    if (is_forwarded(object))
        slot->bits = status_of(object);
    return is_forwarded(object);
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

static void condemn(void)
{
    RegionVector emptied = state.condemned;
    state.condemned = space.young;
    space.young = emptied;
    VECTOR_FOR_EACH (index, &state.condemned)
        region_set_generation(*index, GENERATION_CONDEMNED);
    StoreLog spare = state.log;
    state.log = shared_log;
    shared_log = spare;
}

static void release_condemned(void)
{
    VECTOR_FOR_EACH (header, &state.pinned) {
        header->array->class.bits &= ~FORWARDED;
        header->array->status = header->status;
    }
    VECTOR_FOR_EACH (index, &state.condemned) {
        if (regions[*index].is_pinned)
            generations[*index] = GENERATION_YOUNG;
        regions[*index].is_pinned = false;
        if (generations[*index] == GENERATION_CONDEMNED)
            region_release(*index);
        else if (generations[*index] == GENERATION_YOUNG)
            VECTOR_APPEND(MEMORY_COLLECTOR, &space.young, *index);
    }
    state.pinned.count = 0;
    state.condemned.count = 0;
    state.log.objects.count = 0;
    state.log.ranges.count = 0;
}

static void prepare_stack(void)
{
    if (!state.stack)
        state.stack =
            (Reference **)pages_reserve(space.limit * STACK_BYTES_PER_REGION + MEGABYTE, PAGES_WRITABLE);
    if (!state.stack)
        FATAL("no address space for the collector's stack");
    state.top = state.stack;
}

static void shrink_stack(void)
{
    Reference **beyond_kept = state.stack + STACK_BYTES_KEPT / sizeof(Reference *);
    if (beyond_kept[-1]) {
        beyond_kept[-1] = nullptr;
        pages_discard((uint8_t *)beyond_kept, space.limit * STACK_BYTES_PER_REGION);
    }
}

ScavengeResult scavenge(uint32_t survivor_regions)
{
    state.result = (ScavengeResult){};
    state.survivors = (Extent){};
    state.survivor_regions_left = survivor_regions;
    prepare_stack();
    condemn();
    roots_each_pinned(pin);
    roots_each_strong(ROOTS_MAYBE_YOUNG, visit_root);
    scan_logs();
    drain();
    references_process(&state.discovered, &(Tracer){ referent_is_alive, note_slot_out_of_line, drain });
    roots_each_weak(ROOTS_MAYBE_YOUNG, visit_weak_root);
    release_condemned();
    shrink_stack();
    old_space.promoted_bytes += state.result.promoted_bytes;
    return state.result;
}

#include "heap/evacuation.h"

#include "heap/collector.h"
#include "heap/marking.h"

constexpr uint32_t STATUS_SURVIVOR = 1U << STATUS_AGE_SHIFT;

/* An object with more slots than this is scanned in pieces, as ranges. */
constexpr uint32_t WIDEST_OBJECT = 32;

/* Work is put off until there is this much, so that its memory has been prefetched, and no longer. */
constexpr uint32_t BATCH = 64;

/* A worker does this many slots in a step, between which it looks to its stack's room and to the others. */
constexpr uint32_t STEP = 128;
constexpr uint32_t STEPS_BETWEEN_CALLS = 64;

/* Processors fetch lines in pairs. */
constexpr size_t CACHE_LINE_PAIR = 128;

Evacuation evacuation;

typedef union {
    uint64_t word;
    struct {
        uint32_t status;
        NarrowClass class;
    };
} Header;

/* The stack's top, which the inner loop keeps in a register. */
typedef struct {
    Evacuator *self;
    Reference **top;
} Scanner;

static void remember(Evacuator *self, Reference *slot)
{
    VECTOR_APPEND(MEMORY_COLLECTOR, &self->remembered, (SlotRange){ slot, slot + 1 });
}

static inline void reach(Evacuator *self, Reference reference)
{
    if (marking.is_active && marking_has_yet_to_reach(reference))
        VECTOR_APPEND(MEMORY_COLLECTOR, &self->reached, reference);
}

static void note_old_target(Evacuator *self, Reference *slot, Reference target)
{
    reach(self, target);
    if (generation_of(target) == GENERATION_SPARSE && !address_is_young(slot))
        VECTOR_APPEND(MEMORY_COLLECTOR, &self->into_sparse, slot);
}

SPECIALIZED void note_slot(Scanner *scanner, Reference *slot)
{
    Reference target = read_slot(slot);
    Generation generation = generation_of(target);
    if (generation == GENERATION_CONDEMNED) {
        __builtin_prefetch(reference_decode(target), 1);
        *scanner->top++ = slot;
    } else if (UNLIKELY(generation == GENERATION_YOUNG)) {
        if (!address_is_young(slot))
            remember(scanner->self, slot);
    } else if (evacuation.watches_old && target.bits) {
        note_old_target(scanner->self, slot, target);
    }
}

/* Backwards, so that the first field is copied first, in the order in which programs tend to read. */
SPECIALIZED void note_run(Scanner *scanner, const Object *object, ReferenceRun run)
{
    Reference *first = object_slot(object, run.offset);
#pragma clang loop unroll(disable)
    for (Reference *slot = first + run.count; slot-- != first;)
        note_slot(scanner, slot);
}

static void put_off(Evacuator *self, const Object *object, ReferenceRun run)
{
    Reference *first = object_slot(object, run.offset);
    if (run.count)
        VECTOR_APPEND(MEMORY_COLLECTOR, &self->ranges, (SlotRange){ first, first + run.count });
}

static ReferenceRun elements_of(const Object *array)
{
    return (ReferenceRun){ array_base_offset(KIND_REFERENCE), (uint32_t)array_length(array) };
}

/* Leaves out a referent. */
static void put_off_fields(Evacuator *self, const Object *object, const Class *class)
{
    if (class->head.shape == SHAPE_REFERENCE_ARRAY)
        put_off(self, object, elements_of(object));
    for (uint32_t i = 0; !class_is_array(class) && i < class->reference_run_count; i++)
        put_off(self, object, class->reference_runs[i]);
}

static bool discovers(Evacuator *self, Object *reference)
{
    return generation_of(*referent_slot(reference)) == GENERATION_CONDEMNED &&
           references_discover(&self->discovered, reference, SOFT_KEEP_ALL);
}

SPECIALIZED void scan(Scanner *scanner, Object *object, const Class *class, size_t size)
{
    if (UNLIKELY(evacuation.watches_old) && class->keeper.bits)
        reach(scanner->self, class->keeper);
    if (class->head.shape == SHAPE_PRIMITIVE_ARRAY)
        return;
    if (UNLIKELY(size > WIDEST_OBJECT * sizeof(Reference))) {
        put_off_fields(scanner->self, object, class);
    } else if (class->head.shape == SHAPE_REFERENCE_ARRAY) {
        note_run(scanner, object, elements_of(object));
    } else {
        for (uint32_t i = class->reference_run_count; i-- > 0;)
            note_run(scanner, object, class->reference_runs[i]);
    }
    if (UNLIKELY(class->head.shape == SHAPE_WEAK_INSTANCE) && !discovers(scanner->self, object))
        note_slot(scanner, referent_slot(object));
}

static bool refill_survivors(Evacuator *self)
{
    HOLD(&nursery.lock);
    RegionIndex index = evacuation.survivor_regions_left ? region_take(GENERATION_YOUNG, nullptr) : 0;
    if (!index)
        return false;
    evacuation.survivor_regions_left--;
    self->result.survivor_bytes += REGION_BYTES - extent_size(self->survivors);
    self->survivors = region_extent(index);
    return true;
}

static uint32_t promoted_status(uint32_t status)
{
    return (status & ~STATUS_SURVIVOR) | STATUS_UNLOGGED;
}

/* It changes generation where it lies. An array of primitives costs nothing to keep young once more. */
static void keep_large(Evacuator *self, Object *object, size_t size)
{
    HOLD(&nursery.lock);
    if (generations[region_of(object)] != GENERATION_CONDEMNED)
        return;
    const Class *class = object_class(object);
    if (class->head.shape == SHAPE_PRIMITIVE_ARRAY && !(object->status & STATUS_SURVIVOR)) {
        status_set_in_pause(object, STATUS_SURVIVOR, 0);
        region_set_generation(region_of(object), GENERATION_YOUNG);
        self->result.large_survivor_bytes += size;
        return;
    }
    status_set_in_pause(object, STATUS_UNLOGGED, STATUS_SURVIVOR);
    if (marking.is_active)
        marking_cover(object, size);
    region_set_generation(region_of(object), GENERATION_OLD);
    self->result.promoted_bytes += size;
    reach(self, class->keeper);
    put_off_fields(self, object, class);
    if (class->head.shape == SHAPE_WEAK_INSTANCE)
        put_off(self, object,
                (ReferenceRun){ (uint32_t)((uint8_t *)referent_slot(object) - (uint8_t *)object), 1 });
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
    } else if (size > sizeof(Header)) {
        memcpy(to, from, size);
    }
}

/* If it fails, `seen` is the header that another worker wrote. */
SPECIALIZED bool forward(Object *object, Header *seen, const uint8_t *copy, bool is_shared)
{
    Header forwarding = { .status = reference_encode((const Object *)copy).bits, .class = { FORWARDED } };
    if (is_shared)
        return atomic_compare_exchange_strong((_Atomic uint64_t *)object, &seen->word, forwarding.word);
    atomic_store_explicit((_Atomic uint64_t *)object, forwarding.word, memory_order_relaxed);
    return true;
}

SPECIALIZED Reference evacuate(Scanner *scanner, Reference reference, bool is_shared)
{
    Evacuator *self = scanner->self;
    Object *object = reference_decode(reference);
    Header header = { atomic_load_explicit((_Atomic uint64_t *)object, memory_order_relaxed) };
    if (header.class.bits & FORWARDED)
        return (Reference){ header.status };
    const Class *class = class_widen(header.class);
    size_t size = class_is_array(class) ? array_size(class, array_length(object)) : class->head.instance_size;
    if (UNLIKELY(size > SMALL_OBJECT_LIMIT)) {
        keep_large(self, object, size);
        return reference;
    }

    bool stays_young = !(header.status & (STATUS_SURVIVOR | STATUS_UNLOGGED)) &&
                       (extent_size(self->survivors) >= size ||
                        (evacuation.survivor_regions_left && refill_survivors(self)));
    Extent *room = stays_young ? &self->survivors : old_allocator_room(self->old, size);
    uint8_t *copy = room->top;
    if (UNLIKELY(!forward(object, &header, copy, is_shared)))
        return (Reference){ header.status };
    room->top = copy + size;
    if (header.status & STATUS_SURVIVOR)
        self->result.resurvived_bytes += size;
    header.status = stays_young ? header.status | STATUS_SURVIVOR : promoted_status(header.status);
    copy_words(copy, (const uint8_t *)object, size);
    memcpy(copy, &header, sizeof header);
    scan(scanner, (Object *)copy, class, size);
    return reference_encode((const Object *)copy);
}

/* With room for a step, or for a batch and one more range. */
static Scanner start_scanner(Evacuator *self)
{
    while (UNLIKELY(self->stack.capacity - self->stack.count < STEP * WIDEST_OBJECT))
        self->stack.items = vector_grow_on_heap(MEMORY_COLLECTOR, self->stack.items, &self->stack.capacity,
                                                sizeof(Reference *));
    return (Scanner){ self, self->stack.items + self->stack.count };
}

static void end_scanner(Scanner scanner)
{
    scanner.self->stack.count = (uint32_t)(scanner.top - scanner.self->stack.items);
}

/* A slot that was logged twice may have been updated since it was pushed. */
SPECIALIZED void take_step(Evacuator *self, bool is_shared)
{
    Scanner scanner = start_scanner(self);
    Reference **bottom = self->stack.items;
    for (uint32_t left = STEP; left && scanner.top != bottom; left--) {
        Reference *slot = *--scanner.top;
        Reference target = read_slot(slot);
        if (LIKELY(generation_of(target) == GENERATION_CONDEMNED)) {
            target = evacuate(&scanner, target, is_shared);
            *slot = target;
        }
        if (generation_of(target) >= GENERATION_YOUNG && !address_is_young(slot))
            remember(self, slot);
    }
    end_scanner(scanner);
}

static void take_step_alone(Evacuator *self)
{
    take_step(self, false);
}

static void take_shared_step(Evacuator *self)
{
    take_step(self, true);
}

/* The first slots of the newest ranges, until the stack has a batch. */
static void push_from_ranges(Evacuator *self)
{
    Scanner scanner = start_scanner(self);
    Reference **enough = scanner.top + BATCH;
    for (uint32_t left = STEP; left && self->ranges.count && scanner.top < enough; left--) {
        SlotRange *range = &VECTOR_LAST(&self->ranges);
        uint32_t count = range->end - range->first < BATCH ? (uint32_t)(range->end - range->first) : BATCH;
        note_run(&scanner, (const Object *)range->first, (ReferenceRun){ 0, count });
        range->first += count;
        self->ranges.count -= range->first == range->end;
    }
    end_scanner(scanner);
}

/* Half of the newest ranges, or else every other slot near the stack's top. */
static void share_work(Evacuator *self)
{
    Parcel parcel;
    parcel.count = 0;
    if (self->ranges.count == 1 &&
        self->ranges.items->end - self->ranges.items->first > 2 * (ptrdiff_t)BATCH) {
        SlotRange *range = self->ranges.items;
        parcel.items[parcel.count++] =
            (SlotRange){ range->first + (range->end - range->first) / 2, range->end };
        range->end = parcel.items[0].first;
    } else if (self->ranges.count > 1) {
        while (parcel.count < PARCEL_RANGES && parcel.count < self->ranges.count)
            parcel.items[parcel.count++] = VECTOR_POP(&self->ranges);
    } else {
        parcel.count = self->stack.count / 2 < PARCEL_RANGES ? self->stack.count / 2 : PARCEL_RANGES;
        self->stack.count -= parcel.count;
        Reference **first = self->stack.items + self->stack.count - parcel.count;
        for (size_t i = 0; i < parcel.count; i++) {
            parcel.items[i] = (SlotRange){ first[2 * i], first[2 * i] + 1 };
            first[i] = first[2 * i + 1];
        }
    }
    if (parcel.count)
        work_pool_give(&parcel);
}

static void drain(Evacuator *self)
{
    while (self->stack.count || self->ranges.count) {
        if (self == evacuation.workers && ++self->steps % STEPS_BETWEEN_CALLS == 0 &&
            work_pool_worker_count() > 1) {
            if (!evacuation.is_shared)
                evacuation.is_shared = true;
            work_pool_call_helpers();
        }
        if (evacuation.is_shared && work_pool_is_hungry())
            share_work(self);
        if (!self->stack.count)
            push_from_ranges(self);
        (evacuation.is_shared ? take_shared_step : take_step_alone)(self);
    }
}

void evacuation_work(uint32_t worker, const Parcel *parcel)
{
    Evacuator *self = &evacuation.workers[worker];
    for (uint32_t i = 0; i < parcel->count; i++) {
        __builtin_prefetch(parcel->items[i].first, 1);
        VECTOR_APPEND(MEMORY_COLLECTOR, &self->ranges, parcel->items[i]);
    }
    drain(self);
}

void evacuation_finish(void)
{
    drain(evacuation.workers);
    for (Parcel parcel; work_pool_await(&parcel);)
        evacuation_work(0, &parcel);
}

static void skip_to_next_line(Extent *room)
{
    size_t gap = align_up((uintptr_t)room->top, CACHE_LINE_PAIR) - (uintptr_t)room->top;
    if (gap && gap <= extent_size(*room))
        room->top += gap;
}

/* Nothing walks a region from object to object, so a gap needs no filler. */
void evacuation_separate(void)
{
    Evacuator *self = evacuation.workers;
    drain(self);
    skip_to_next_line(&self->survivors);
    skip_to_next_line(&self->old->hole.room);
}

static void end_visit(Scanner scanner)
{
    end_scanner(scanner);
    if (scanner.self->stack.count >= BATCH || scanner.self->ranges.count >= BATCH)
        drain(scanner.self);
}

void evacuation_visit_root(Reference *slot)
{
    if (generation_of(*slot) != GENERATION_CONDEMNED) {
        reach(evacuation.workers, *slot);
        return;
    }
    Scanner scanner = start_scanner(evacuation.workers);
    *slot = evacuate(&scanner, *slot, evacuation.is_shared);
    end_visit(scanner);
}

void evacuation_note_slot(Reference *slot)
{
    Scanner scanner = start_scanner(evacuation.workers);
    note_slot(&scanner, slot);
    end_scanner(scanner);
}

void evacuation_note_fields(Object *object)
{
    const Class *class = object_class(object);
    Scanner scanner = start_scanner(evacuation.workers);
    if (class_is_array(class) || class->head.instance_size > WIDEST_OBJECT * sizeof(Reference)) {
        put_off_fields(scanner.self, object, class);
    } else {
        for (uint32_t i = 0; i < class->reference_run_count; i++)
            note_run(&scanner, object, class->reference_runs[i]);
    }
    if (class->head.shape == SHAPE_MIRROR)
        put_off(scanner.self, object, mirror_class(object)->static_references);
    if (class->head.shape == SHAPE_WEAK_INSTANCE)
        note_slot(&scanner, referent_slot(object));
    end_visit(scanner);
}

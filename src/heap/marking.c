#include "heap/marking.h"

#include "heap/immovable.h"
#include "heap/roots.h"

/* Objects wait this long between leaving the stack and being read, while their memory is fetched. */
constexpr uint32_t PREFETCH_DISTANCE = 16;
constexpr ptrdiff_t ELEMENTS_PER_STEP = 256;

Marking marking;

void marking_start(Generation youngest, SoftPolicy soft_policy)
{
    if (!marking.marks.words)
        marking.marks = bitmap_create();
    else if (marking.is_active)
        bitmap_clear(marking.marks);
    for (RegionIndex index = space.first; index < space.high_water; index++)
        regions[index].marked_bytes = 0;
    references_forget(&marking.discovered);
    marking.stack.count = 0;
    marking.ranges.count = 0;
    marking.immovables = (Extent){ immovable.start, immovable.top };
    marking.scanned_bytes = 0;
    marking.youngest = youngest;
    marking.soft_policy = soft_policy;
    marking.is_active = true;
}

static inline bool is_traced(Reference reference)
{
    return (uint8_t)(generation_of(reference) - 1) < marking.youngest;
}

/* The program may be storing into the slot, so it is read once. */
static inline Reference read_slot(const Reference *slot)
{
    return (Reference){ atomic_load_explicit((const _Atomic uint32_t *)&slot->bits, memory_order_relaxed) };
}

SPECIALIZED void shade(Reference *slot)
{
    Reference reference = read_slot(slot);
    if (is_traced(reference))
        marking_push(reference);
}

void marking_shade(Reference *slot)
{
    shade(slot);
}

static bool is_alive(Reference *slot)
{
    Reference reference = read_slot(slot);
    return !is_traced(reference) || bitmap_test(marking.marks, reference.bits);
}

static void scan_referent(Object *reference)
{
    Reference *slot = referent_slot(reference);
    if (!is_alive(slot) && !references_discover(&marking.discovered, reference, marking.soft_policy))
        shade(slot);
}

/* These three return how many bytes of work they were. */
SPECIALIZED size_t scan_elements(SlotRange range)
{
    if (range.end - range.first > ELEMENTS_PER_STEP) {
        VECTOR_APPEND(MEMORY_COLLECTOR, &marking.ranges,
                      (SlotRange){ range.first + ELEMENTS_PER_STEP, range.end });
        range.end = range.first + ELEMENTS_PER_STEP;
    }
    range_each_slot(range, shade);
    return (size_t)(range.end - range.first) * sizeof(Reference);
}

SPECIALIZED size_t scan(Object *object)
{
    const Class *class = object_class(object);
    if (class_is_array(class)) {
        size_t size = array_size(class, array_length(object));
        marking_cover(object, size);
        return class->head.shape == SHAPE_PRIMITIVE_ARRAY
                   ? size
                   : sizeof(Array) + scan_elements(array_slots(object));
    }
    marking_cover(object, class->head.instance_size);
    instance_each_slot(object, class, shade);
    if (UNLIKELY(class->head.shape == SHAPE_WEAK_INSTANCE))
        scan_referent(object);
    return class->head.instance_size;
}

static size_t scan_next_immovable(void)
{
    const Object *object = (const Object *)marking.immovables.top;
    size_t size = object_size(object);
    extent_take(&marking.immovables, size);
    object_each_slot(object, marking_shade);
    return size;
}

bool marking_advance(size_t budget)
{
    Object *queue[PREFETCH_DISTANCE];
    uint32_t taken = 0;
    uint32_t added = 0;
    size_t scanned = 0;
    while (scanned < budget || taken != added) {
        bool wants_more = added - taken < PREFETCH_DISTANCE && scanned < budget;
        if (wants_more && marking.stack.count) {
            Object *object = reference_decode(VECTOR_POP(&marking.stack));
            __builtin_prefetch(object);
            queue[added++ % PREFETCH_DISTANCE] = object;
        } else if (wants_more && marking.ranges.count) {
            scanned += scan_elements(VECTOR_POP(&marking.ranges));
        } else if (taken != added) {
            scanned += scan(queue[taken++ % PREFETCH_DISTANCE]);
        } else if (extent_size(marking.immovables)) {
            scanned += scan_next_immovable();
        } else {
            break;
        }
    }
    marking.scanned_bytes += scanned;
    return !marking.stack.count && !marking.ranges.count && !extent_size(marking.immovables);
}

static void advance_to_the_end(void)
{
    marking_advance(SIZE_MAX);
}

static void clear_if_dead(Reference *slot)
{
    if (!is_alive(slot))
        *slot = (Reference){};
}

void marking_finish(void)
{
    references_process(&marking.discovered, &(Tracer){ is_alive, marking_shade, advance_to_the_end });
    roots_each_weak(ROOTS_ALL, clear_if_dead);
    references_forget(&marking.discovered);
    VECTOR_RELEASE(MEMORY_COLLECTOR, &marking.stack);
    marking.is_active = false;
}

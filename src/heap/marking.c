#include "heap/marking.h"

#include "code/code_record.h"
#include "heap/roots.h"
#include "heap/sparse_regions.h"
#include "object/upcalls.h"

/* Objects wait this long between leaving the stack and being read, while their memory is fetched. */
constexpr uint32_t PREFETCH_DISTANCE = 16;
constexpr ptrdiff_t ELEMENTS_PER_STEP = 256;

Marking marking;

static void mark_group(ClassGroup *group)
{
    group->is_marked = true;
    if (group->first_to_mark.bits)
        VECTOR_APPEND(MEMORY_COLLECTOR, &marking.immovables, reference_decode(group->first_to_mark));
}

/* What a group gets later need not be scanned, since every store into it is logged. */
static void unmark_groups_and_code(void)
{
    marking.immovables.count = 0;
    for (ClassGroup *group = newest_group; group; group = group->next) {
        group->first_to_mark = group->newest_object;
        group->is_marked = false;
        if (group->is_permanent)
            mark_group(group);
    }
    VECTOR_FOR_EACH (code, &all_code)
        (*code)->is_marked = false;
}

void marking_reach_immovable(const Object *object)
{
    if (address_is_archived(object))
        return;
    ClassGroup *group = immovable_group(object);
    if (group && !group->is_marked)
        mark_group(group);
    if (group || immovable_code(object)->is_marked)
        return;
    immovable_code(object)->is_marked = true;
    VECTOR_APPEND(MEMORY_COLLECTOR, &marking.immovables, object);
}

MarkBitmap marking_exchange_bitmap(MarkBitmap stale)
{
    MarkBitmap finished = marking.marks;
    marking.marks = stale;
    marking.stale_end = stale.words ? space.high_water : 0;
    return finished;
}

bool marking_tidy(uint32_t region_count)
{
    if (marking.stale_end <= space.first)
        return true;
    RegionIndex first =
        marking.stale_end - space.first > region_count ? marking.stale_end - region_count : space.first;
    bitmap_clear_regions(marking.marks, first, marking.stale_end);
    marking.stale_end = first;
    return first == space.first;
}

static void shade_slots(Object *archived)
{
    object_each_slot(archived, marking_shade);
}

void marking_start(Generation youngest, SoftPolicy soft_policy)
{
    if (!marking.marks.words)
        marking.marks = bitmap_create();
    else if (marking.is_active)
        bitmap_clear(marking.marks);
    marking_tidy(REGION_LIMIT);
    for (RegionIndex index = space.first; index < space.high_water; index++)
        regions[index].marked_bytes = 0;
    references_forget(&marking.discovered);
    marking.stack.count = 0;
    marking.ranges.count = 0;
    unmark_groups_and_code();
    marking.scanned_bytes = 0;
    marking.youngest = youngest;
    marking.soft_policy = soft_policy;
    marking.is_active = true;
    archived_objects_each(shade_slots);
}

SPECIALIZED void shade(Reference *slot)
{
    Reference target = read_slot(slot);
    marking_reach(target);
    if (UNLIKELY(generation_of(target) == GENERATION_SPARSE))
        sparse_regions_note_slot(slot, target);
}

void marking_shade(Reference *slot)
{
    shade(slot);
}

static bool is_alive(Reference *slot)
{
    Reference reference = read_slot(slot);
    if (marking_traces(reference))
        return bitmap_test(marking.marks, reference.bits);
    const Object *object = reference_decode(reference);
    return !object || !object_is_immovable(object) || address_is_archived(object) ||
           immovable_group(object)->is_marked;
}

static void scan_referent(Object *reference)
{
    Reference *slot = referent_slot(reference);
    if (!is_alive(slot) && !references_discover(&marking.discovered, reference, marking.soft_policy))
        shade(slot);
    else
        sparse_regions_note_slot(slot, read_slot(slot));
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
    marking_reach_class(class);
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

/* Code may have been freed since its keeper was reached, and the keeper used again. */
static size_t scan_code(const Object *keeper)
{
    const InstalledCode *code = keeper->class.bits ? immovable_code(keeper) : nullptr;
    if (!code)
        return 0;
    VECTOR_FOR_EACH (object, &code->objects)
        marking_reach(*object);
    return code->objects.count * sizeof(Reference);
}

static size_t scan_next_immovable(void)
{
    const Object *object = VECTOR_POP(&marking.immovables);
    if (!immovable_group(object))
        return scan_code(object);
    if (immovable_older(object))
        VECTOR_APPEND(MEMORY_COLLECTOR, &marking.immovables, immovable_older(object));
    object_each_slot(object, marking_shade);
    return object_size(object);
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
        } else if (marking.immovables.count) {
            scanned += scan_next_immovable();
        } else {
            break;
        }
    }
    marking.scanned_bytes += scanned;
    return !marking.stack.count && !marking.ranges.count && !marking.immovables.count;
}

SliceResult marking_try_slice(void)
{
    static atomic_flag is_taken = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set_explicit(&is_taken, memory_order_acquire))
        return SLICE_TAKEN;
    bool was_last = marking_advance(MARKING_SLICE);
    atomic_flag_clear_explicit(&is_taken, memory_order_release);
    return was_last ? SLICE_WAS_LAST : SLICE_DONE;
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

static bool has_dead_group(void)
{
    const ClassGroup *group = newest_group;
    while (group && !class_group_is_dead(group))
        group = group->next;
    return group;
}

static void unload_dead_groups(void)
{
    jit_forget_dead_classes();
    classes_forget_dead();
    for (const ClassGroup *group = newest_group; group; group = group->next) {
        if (class_group_is_dead(group))
            immovable_release_group(group);
    }
    ClassGroup *kept = nullptr;
    ClassGroup **link = &kept;
    for (ClassGroup *group = newest_group, *next; group; group = next) {
        next = group->next;
        if (class_group_is_dead(group)) {
            metadata_release(&group->metadata);
        } else {
            *link = group;
            link = &group->next;
        }
    }
    *link = nullptr;
    newest_group = kept;
}

void marking_finish(void)
{
    references_process(&marking.discovered, &(Tracer){ is_alive, marking_shade, advance_to_the_end });
    roots_each_weak(ROOTS_ALL, clear_if_dead);
    references_forget(&marking.discovered);
    jit_forget_dead_code(is_alive);
    if (has_dead_group())
        unload_dead_groups();
    classes_note_marking_end();
    VECTOR_RELEASE(MEMORY_COLLECTOR, &marking.stack);
    marking.is_active = false;
}

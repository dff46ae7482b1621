/* supertypes.c: the tables that make a type check one probe. class_layout.h describes them. */
#include "base/number_map.h"
#include "link/building.h"

constexpr uint32_t LARGEST_TABLE = (1U << (32 - SECONDARY_HASH_SHIFT)) / sizeof(SecondarySlot);

constexpr uint32_t SHORT_LIST = 64;

/* A table doubles after this many multipliers have failed. */
constexpr uint32_t ATTEMPTS = 48;
constexpr uint32_t ATTEMPTS_AT_LARGEST = 20000;

static void build_display(Class *class, const Class *primary_super)
{
    ClassHead *head = &class->head;
    head->check_offset = offsetof(ClassHead, never_a_supertype);
    if (primary_super) {
        memcpy(head->display, primary_super->head.display, sizeof head->display);
        head->depth = primary_super->head.depth + !class->is_secondary;
        head->ancestors = primary_super->head.ancestors;
    }
    if (class->is_secondary)
        return;
    if (head->depth < DISPLAY_SIZE) {
        head->display[head->depth] = class_narrow(class);
        head->check_offset = offsetof(ClassHead, display) + head->depth * sizeof(NarrowClass);
        head->ancestors = low_address(head->display);
        return;
    }
    NarrowClass *ancestors = METADATA_ARRAY(&class->group->metadata, NarrowClass, head->depth + 1);
    for (uint32_t i = 0; i < head->depth; i++)
        ancestors[i] = FROM_LOW_ADDRESS(const NarrowClass, head->ancestors)[i];
    ancestors[head->depth] = class_narrow(class);
    head->ancestors = low_address(ancestors);
}

static bool is_among(Class *const *classes, uint32_t count, const Class *class)
{
    for (uint32_t i = 0; i < count; i++) {
        if (classes[i] == class)
            return true;
    }
    return false;
}

/* Each comes after its own supertypes. */
static void collect_secondaries(Arena *scratch, Class *class, Class *const *secondaries, uint32_t count)
{
    Class **distinct = ARENA_ARRAY(scratch, Class *, count + 1);
    uint32_t found = 0;
    NumberMap seen = {};
    for (uint32_t i = 0; i < count; i++) {
        uintptr_t key = (uintptr_t)secondaries[i];
        if (count <= SHORT_LIST ? is_among(distinct, found, secondaries[i]) : number_map_get(&seen, key))
            continue;
        distinct[found++] = secondaries[i];
        if (count > SHORT_LIST)
            number_map_put(scratch, &seen, key, true);
    }
    if (class->is_secondary)
        distinct[found++] = class;
    class->secondary_count = found;
    class->secondaries =
        (Class **)metadata_copy(&class->group->metadata, (const void *)distinct, found * sizeof(Class *));
}

/* `marks` holds, for each slot, the last multiplier that put a type there. */
static bool is_perfect(const Class *class, uint32_t *marks)
{
    for (uint32_t i = 0; i < class->secondary_count; i++) {
        size_t slot = (uintptr_t)secondary_slot(&class->head, class_narrow(class->secondaries[i])) /
                      sizeof(SecondarySlot);
        if (marks[slot] == class->head.secondary_multiplier)
            return false;
        marks[slot] = class->head.secondary_multiplier;
    }
    return true;
}

bool supertypes_choose_hash(Arena *scratch, Class *class)
{
    uint32_t size = 1;
    while (size < class->secondary_count)
        size *= 2;
    for (; size <= LARGEST_TABLE; size *= 2) {
        uint32_t *marks = ARENA_ARRAY(scratch, uint32_t, size);
        class->head.secondary_mask = (size - 1) * sizeof(SecondarySlot);
        class->head.secondary_multiplier = 1;
        for (uint32_t i = 0; i < (size == LARGEST_TABLE ? ATTEMPTS_AT_LARGEST : ATTEMPTS); i++) {
            class->head.secondary_multiplier *= 0x9E3779B5;
            if (is_perfect(class, marks))
                return true;
        }
    }
    return false;
}

bool supertypes_build(Arena *scratch, Class *class, const Class *primary_super, Class *const *secondaries,
                      uint32_t count)
{
    build_display(class, primary_super);
    collect_secondaries(scratch, class, secondaries, count);
    if (class->secondary_count > SUPERTYPE_LIMIT)
        return false;
    if (class->super && !class_is_array(class) && class->secondary_count == class->super->secondary_count) {
        class->head.secondary_multiplier = class->super->head.secondary_multiplier;
        class->head.secondary_mask = class->super->head.secondary_mask;
    } else if (!supertypes_choose_hash(scratch, class)) {
        return false;
    }
    class->head.secondary_table = low_address(
        metadata_allocate(&class->group->metadata, class->head.secondary_mask + sizeof(SecondarySlot)));
    for (uint32_t i = 0; i < class->secondary_count; i++) {
        NarrowClass type = class_narrow(class->secondaries[i]);
        ((SecondarySlot *)secondary_slot(&class->head, type))->type = type;
    }
    return true;
}

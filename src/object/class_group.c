#include "object/class_group.h"

ClassGroup *_Atomic newest_group;

ClassGroup *class_group_new(bool is_permanent)
{
    MetadataArena arena = { .is_releasable = !is_permanent };
    ClassGroup *group = metadata_allocate_unlocked(&arena, sizeof *group);
    group->metadata = arena;
    group->is_permanent = group->is_marked = is_permanent;
    group->next = newest_group;
    while (!atomic_compare_exchange_weak(&newest_group, &group->next, group)) {
    }
    return group;
}

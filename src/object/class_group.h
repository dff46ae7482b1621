/*
 * class_group.h: classes that live and die together, with their metadata, mirrors and root slots. A loader's
 * classes are one group, except that a hidden class that is not strong has a group to itself.
 *
 * A group is alive while any of these is reachable: one of its immovable objects, an instance of one of its
 * classes, or a frame of one of its methods. So whoever keeps a pointer to metadata of another group that is
 * not permanent also keeps a reference to that group's keeper, or is told when classes are unloaded.
 */
#pragma once

#include "layout/object_layout.h"
#include "object/metadata.h"

/* Room set aside for classes of one size; see secondary_allocate. Under the metadata's lock. */
typedef struct {
    uint32_t next; /* an address */
    uint32_t left;
    uint32_t taken;
} ClassRun;

typedef struct ClassGroup {
    MetadataArena metadata; /* which holds this too */
    struct Loader *loader;  /* if it is a loader's own */
    struct ClassGroup *next;
    Reference keeper; /* its first block of root slots; null if it is permanent */
    Reference root_block;
    uint32_t used_roots;
    Reference newest_object; /* of its immovable ones, which are chained */
    Reference first_to_mark; /* the newest when the marking began */
    ClassRun interfaces;
    ClassRun secondary_arrays;
    bool is_marked; /* by the last marking, or the one in progress */
    bool is_permanent;
} ClassGroup;

extern ClassGroup *_Atomic newest_group;

/* No safepoint. */
ClassGroup *class_group_new(bool is_permanent);

/* Only once a marking has finished, in its pause. */
static inline bool class_group_is_dead(const ClassGroup *group)
{
    return !group->is_marked;
}

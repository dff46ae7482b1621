/*
 * immovable.h: the space of objects that never move: mirrors, blocks of root slots, and the keepers of
 * compiled code. To the barrier they are old. Each lives as long as its class group, or its code.
 */
#pragma once

#include "archive/archive.h"
#include "code/installed_code.h"

/* Lies before each object. */
typedef struct {
    uint32_t group; /* 0 for the keeper of compiled code */
    union {
        Reference older; /* in the group */
        uint32_t code;   /* its start */
    };
} ImmovablePrefix;

bool immovable_initialize(void);
bool immovable_space_contains(const void *address);

/* In a pause: frees all of a group's. */
void immovable_release_group(const ClassGroup *group);

static inline ImmovablePrefix *immovable_prefix(const Object *object)
{
    return (ImmovablePrefix *)object - 1;
}

static inline ClassGroup *immovable_group(const Object *object)
{
    return FROM_LOW_ADDRESS(ClassGroup, immovable_prefix(object)->group);
}

static inline InstalledCode *immovable_code(const Object *keeper)
{
    return code_find(FROM_LOW_ADDRESS(const uint8_t, immovable_prefix(keeper)->code));
}

/* Null after the group's oldest. */
static inline Object *immovable_older(const Object *object)
{
    return reference_decode(immovable_prefix(object)->older);
}

/* The archive's objects are immovable too, but have no prefix and never die. */
void archived_objects_each(void (*action)(Object *object));

/* In a pause: those, and the objects of all groups. */
void immovable_each(void (*action)(Object *object));

static inline bool object_is_immovable(const Object *object)
{
    return (uintptr_t)object < LOW_ADDRESS_LIMIT;
}

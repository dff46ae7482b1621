/* immovable.h: the space of objects that never move and never die. To the barrier they are old. */
#pragma once

#include "object/object.h"

bool immovable_initialize(void);

/* The objects lie end to end in [start, top). */
typedef struct {
    uint8_t *start;
    uint8_t *_Atomic top;
} ImmovableSpace;

extern ImmovableSpace immovable;

static inline bool object_is_immovable(const Object *object)
{
    return (uintptr_t)object < LOW_ADDRESS_LIMIT;
}

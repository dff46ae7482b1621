/* walk.h: visiting every object that can still be reached, however weakly, for dumps and statistics. */
#pragma once

#include "object/object.h"

/* Embed one as the first member of a struct to give it state. */
typedef struct HeapVisitor {
    void (*visit)(struct HeapVisitor *visitor, Object *object);
} HeapVisitor;

/* In a pause. Each object comes once, the mirrors included. It changes nothing in the heap. */
void heap_walk(HeapVisitor *visitor);

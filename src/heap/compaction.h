/* compaction.h: the full collection. */
#pragma once

#include "heap/references.h"

/* In a pause. Afterwards every object is old, and the small ones are packed into the lowest regions. */
void compact_heap(SoftPolicy soft_policy);

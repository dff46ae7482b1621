/* scavenge.h: the young collection. */
#pragma once

#include "heap/regions.h"

typedef struct {
    size_t survivor_bytes;       /* that stay young */
    size_t large_survivor_bytes; /* that stay young too, but were not copied */
    size_t promoted_bytes;
    size_t resurvived_bytes; /* of those promoted, the ones that were survivors before */
} ScavengeResult;

/* In a pause, with the logs gathered. Objects that survive for the first time stay young while they fit in
 * `survivor_regions`; all others are promoted. */
ScavengeResult scavenge(uint32_t survivor_regions);

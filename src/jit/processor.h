/* processor.h: which of the processor's features compiled code and the leaf routines may use. */
#pragma once

#include "base/arena.h"

/* From the flags. Returns a complaint, or null. */
const char *processor_settle_features(Arena *arena);

/* A bit for each CpuFeature. */
uint32_t cpu_features_in_use(void);

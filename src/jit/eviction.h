/*
 * eviction.h: a full code cache. Code that has not run since the last eviction goes first, and then the
 * oldest. What is still hot comes back, a little later each time, so a cache that is too small does not
 * thrash.
 */
#pragma once

#include "jit/tiering.h"
#include "thread/thread.h"

/* For a method whose code found no room. False if it is not worth trying again. A safepoint. */
bool eviction_make_room(Thread *thread, MethodTiering *wanting);

/* How many more calls and iterations the method must run before it is compiled. */
static inline uint32_t eviction_penalty(const MethodTiering *tiering)
{
    return tiering->evictions ? 256U << tiering->evictions : 0;
}

/*
 * footprint.h: the memory of the whole process, and the one limit on it.
 *
 * The limit is held against resident size, so it covers what native libraries take as well. The heap may have
 * whatever the rest leaves over. The rest grows on credit: when that is spent, the process is measured again.
 *
 * The system's own limits are met by the same gates, which close while the reserve (base/reserve.h) is short.
 */
#pragma once

#include "thread/thread.h"

typedef enum : uint8_t {
    PURPOSE_OBJECT,
    PURPOSE_CLASS,
    PURPOSE_THREAD,
    PURPOSE_NATIVE_MEMORY,
} Purpose;

/* Settles MaxProcessMemory. Returns a complaint, or null. */
const char *footprint_initialize(void);

/* One line that says where it went. */
const char *footprint_describe(Arena *arena);

/* Call it before taking about this much outside the heap. It may collect. False with an OutOfMemoryError. */
bool footprint_admit(Thread *thread, size_t bytes, Purpose purpose);

/* The part of that which concerns the reserve. */
bool footprint_regain_reserve(Thread *thread, Purpose purpose);

/* After a collection: waits a while for Java code to free the dead direct buffers, and says if that was
 * enough. */
bool footprint_await_room(Thread *thread, size_t bytes);

/* Whether to put off what takes memory and can wait. */
bool footprint_is_tight(void);

/* In a pause: sets how many regions the heap may have. A review that is not `needed` may be skipped. */
void footprint_review(bool is_needed);

/* Whether the process's limit holds the heap below its own. */
bool footprint_limits_heap(void);
void footprint_throw(Thread *thread, Purpose purpose);

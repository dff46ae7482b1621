/* collector.h: deciding which collection to run. */
#pragma once

#include "heap/heap.h"
#include "heap/regions.h"

/* The regions that threads allocate from. The lock guards it and the regions, outside a pause. */
typedef struct {
    Mutex lock;
    Extent current;
    bool current_is_zero;
    uint32_t used_regions;
    uint32_t budget;
    uint32_t expected;  /* how many regions will be in use in the next collection, if the heap is large */
    uint32_t overdraft; /* regions allowed past the limit, so that a program can handle running out */
} Nursery;

extern Nursery nursery;

typedef enum : uint8_t {
    CAUSE_ALLOCATION,
    CAUSE_EXPLICIT,
    CAUSE_CLASSES,
    CAUSE_MARKING,
    CAUSE_IDLE,
    CAUSE_FOOTPRINT,
    CAUSE_STRESS,
    CAUSE_WHITE_BOX,
} CollectionCause;

/* In ascending order of cost. */
typedef enum : uint8_t {
    EFFORT_YOUNG,
    EFFORT_FULL,
    EFFORT_LAST_RESORT, /* clears soft references too */
} CollectionEffort;

/* In a pause. It may make more effort than it is asked to. */
void collector_run(CollectionEffort effort, CollectionCause cause);

/* Ends a pause in which there may have been a collection. */
void collector_end_pause(Thread *thread);

/* Both of those, in a pause of its own. */
void collector_collect(Thread *thread, CollectionEffort effort, CollectionCause cause);

/* Before a thread takes this much of the nursery. A safepoint. */
void collector_assist(Thread *thread, size_t allocated_bytes);

/* Whether the next collection will be part of a marking, as far as the last could tell. */
bool collector_expects_marking(void);

/* background.c: tells the collector's own thread, which it starts if need be, of a collection. */
void background_wake(bool has_work);

/* verify.c: checks every reachable object, in a pause, and ends the process if one is wrong. */
void verify_heap(const char *when, bool old_space_was_swept);

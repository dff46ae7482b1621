/*
 * work_pool.h: how threads share a young collection's work, which is ranges of slots to scan.
 *
 * The thread that holds the pause is worker 0. It calls helpers only when the collection has proved long,
 * and never waits for one to arrive: a helper counts only while it holds work. So a busy machine, or more
 * workers than processors, costs little.
 */
#pragma once

#include "heap/object_slots.h"

constexpr uint32_t WORKER_LIMIT = 64;

/* The most that one call takes or gives. */
constexpr uint32_t PARCEL_RANGES = 128;

typedef struct {
    SlotRange items[PARCEL_RANGES];
    uint32_t count;
} Parcel;

/* ParallelGCThreads, or what suits the processors. */
uint32_t work_pool_worker_count(void);

/* Worker 0 opens it with the first work, whose vector it empties. A helper calls `work` with each parcel. */
void work_pool_open(SlotRangeVector *ranges, void (*work)(uint32_t worker, const Parcel *parcel));
void work_pool_close(void);

/* Doubles the number of workers, up to the count. */
void work_pool_call_helpers(void);

/* Worker 0 takes a parcel. False once there are none, and no helper could give any more. */
bool work_pool_await(Parcel *parcel);
void work_pool_give(const Parcel *parcel);

/* Whether a worker has nothing to do. */
bool work_pool_is_hungry(void);

/*
 * storage.h: recorded data on its way to a chunk.
 *
 * Events refer to constants, such as stacks and classes, which each chunk must hold. An epoch is a span in
 * which a constant is written once. The VM's events are added with their constants under `storage_lock`. The
 * library's are written to a buffer of the thread's own, and written again if the epoch ended meanwhile.
 */
#pragma once

#include "observe/recorder/encoding.h"
#include "observe/recorder/types.h"

typedef struct {
    Buffer entries;
    uint32_t count;
} Pool;

typedef struct {
    Buffer events;
    Pool pools[FIRST_LIBRARY_TYPE]; /* by type id */
} Batch;

/* What the library's EventWriter writes to. */
typedef struct JavaBuffer {
    Mutex lock; /* guards the two marks; taken after storage_lock */
    uint8_t *start;
    uint8_t *end;
    uint8_t *committed;
    uint8_t *taken;
    struct JavaBuffer *next;
} JavaBuffer;

typedef struct Sample Sample;

struct ThreadRecorder {
    JavaBuffer buffer;
    uint64_t writer_epoch; /* in which its current event was begun */

    /* The thread whose constant it has written, and when. */
    int64_t known_thread;
    uint64_t known_epoch;

    Sample *_Atomic sample;
    size_t bytes_at_last_sample;
    size_t bytes_at_next_sample;
    uint64_t random_state;
    uint32_t sampling_start;

    /* The periodic events'. */
    int64_t user_time;
    int64_t total_time;
    int64_t measured_at;
};

extern Mutex storage_lock;
extern _Atomic uint64_t storage_epoch;

/* Under storage_lock. Null while nothing is being recorded. */
extern Batch *pending;

/* Any thread may ask for any listed thread's. */
ThreadRecorder *recorder_of(Thread *thread);

/* These run under storage_lock. */
void storage_add_buffer(JavaBuffer *buffer);
void storage_drain(JavaBuffer *buffer);
bool storage_has_room(size_t size); /* counts the loss if not */
size_t batch_size(const Batch *batch);

/* Gives all that is pending, and starts a new batch. */
Batch *storage_take(bool ends_epoch);

/* For a recording that starts, and one that stops. */
void storage_open(void);
void storage_close(void);

/* Bytes that were dropped since the last call, because the disk could not keep up. */
size_t storage_take_losses(void);
void batch_release(Batch *batch);

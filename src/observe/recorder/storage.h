/*
 * storage.h: recorded data on its way to a chunk.
 *
 * Events refer to constants, such as stacks and classes, which each chunk must hold. An epoch is a span in
 * which a constant is written once, under `storage_lock`. A Java thread writes its events to a buffer of its
 * own, and writes one again if the epoch ended meanwhile. The VM's service threads write under the lock.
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

typedef struct ThreadBuffer {
    Mutex lock; /* guards the two marks and `vm_events`; taken after storage_lock */

    /* What the library's EventWriter writes to. */
    uint8_t *start;
    uint8_t *end;
    uint8_t *committed;
    uint8_t *taken;

    Buffer vm_events;
    struct ThreadBuffer *next;
    bool is_listed;
} ThreadBuffer;

typedef struct {
    uint64_t key;
    uint64_t id;
} SeenConstant;

typedef struct Sample Sample;

struct ThreadRecorder {
    ThreadBuffer buffer;
    uint64_t writer_epoch; /* in which its current event was begun */

    /* The thread whose constant it has written, and when. */
    int64_t known_thread;
    uint64_t known_epoch;

    /* Other constants that it knows to be written, so that it need not take the lock. */
    SeenConstant seen[64];
    uint64_t seen_epoch;
    uint64_t seen_unloadings;
    Buffer draft; /* of one of the VM's events */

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
void storage_add_buffer(ThreadBuffer *buffer);
void storage_drain(ThreadBuffer *buffer);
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

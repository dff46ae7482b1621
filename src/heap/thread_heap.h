/* thread_heap.h: what the heap keeps for each thread. The thread owns it, except in a pause. */
#pragma once

#include "heap/store_log.h"

struct ThreadHeap {
    StoreLog log;
    ObjectVector pins;
    uint8_t *plot_end;      /* the buffer may be extended this far */
    size_t plot_size;       /* of the next plot */
    size_t allocated_bytes; /* counting the whole of the current buffer */
    size_t next_sample;     /* for agents, in those bytes */
    uint64_t hash_state;
    uint32_t sampling_state;
};

/* Only its high bits are any good, so scale it rather than mask it. */
static inline uint32_t thread_heap_random(ThreadHeap *heap)
{
    heap->sampling_state = heap->sampling_state * 1664525 + 1013904223;
    return heap->sampling_state;
}

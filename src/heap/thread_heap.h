/* thread_heap.h: what the heap keeps for each thread. The thread owns it, except in a pause. */
#pragma once

#include "thread/thread.h"

typedef VECTOR(Object *) ObjectVector;

struct ThreadHeap {
    ObjectVector log; /* old objects stored into since the last collection */
    ObjectVector pins;
    size_t buffer_size; /* of the next allocation buffer */
    uint64_t hash_state;
};

/*
 * reserve.h: memory that is kept for when the system refuses more, as it does under `ulimit -v`, `ulimit -d`
 * and vm.max_map_count.
 *
 * Most of the VM's allocations are in places that cannot throw. They draw on the reserve, and while it is
 * short, the places that can throw do so: see heap/footprint.h. It is never touched, so it takes only
 * addresses.
 */
#pragma once

#include "base/memory.h"

typedef enum : uint8_t {
    RESERVE_WHOLE,
    RESERVE_DRAWN_ON,
    RESERVE_LOW, /* half of it has gone */
} ReserveState;

extern _Atomic ReserveState reserve_state;

/* There is none until this is first called. Later calls do nothing. */
void reserve_establish(size_t heap_limit);

/* Call it after a refusal, and try again. It is fatal if nothing is left. */
void reserve_spend(MemoryAccount account, size_t refused_bytes);

/* Takes back what the system will give. */
ReserveState reserve_refill(void);

/* The lower of the process's limits on addresses and on data, or zero if it has neither. */
size_t reserve_address_limit(void);

/* allocator.h: what the two halves of the register allocator share. */
#pragma once

#include "compiler/backend/machine.h"

typedef struct {
    Machine *machine;
    const Block *block;
    MachineBlock *selected;
    RegisterFile file;  /* `saved` is kept in the values, and filled in only at a block's ends */
    RegisterSet locked; /* what the current instruction needs */
    uint32_t position;
} Allocator;

/* Beyond any use that is likely to come soon. */
constexpr uint32_t FAR_AWAY = 1U << 24;

/* How many instructions off the value's next use is, overlooking those on much colder paths. */
uint32_t allocator_distance(const Allocator *allocator, Value *value);

/* One of `candidates`, which is not empty. */
Register allocator_prefer(const Allocator *allocator, Value *value, RegisterSet candidates,
                          RegisterSet reusable);
void allocator_assign(Allocator *allocator, Value *value, Register reg);
void allocator_release(Allocator *allocator, Value *value);

/* Fills the empty register file for the start of the current block. */
void allocator_enter_block(Allocator *allocator);

/* successors.h: where control may go after an instruction, apart from exceptions and subroutines. */
#pragma once

#include "classfile/bytecode.h"

typedef struct {
    Switch cases; /* which follow `first` */
    uint32_t first[2];
    uint32_t first_count;
    uint32_t count;
} Successors;

static inline Successors successors_of(const uint8_t *code, uint32_t bci)
{
    Successors all = {};
    Flow flow = opcode_table[code[bci]].flow;
    if (flow == FLOW_BRANCH || flow == FLOW_JUMP)
        all.first[all.first_count++] = bytecode_target(code, bci);
    if (flow == FLOW_BRANCH || flow == FLOW_NEXT)
        all.first[all.first_count++] = bci + bytecode_length(code, bci);
    if (flow == FLOW_SWITCH) {
        all.cases = bytecode_switch(code, bci);
        all.first[all.first_count++] = all.cases.default_target;
    }
    all.count = all.first_count + all.cases.count;
    return all;
}

static inline uint32_t successor_at(const Successors *all, uint32_t index)
{
    return index < all->first_count ? all->first[index]
                                    : switch_target(&all->cases, index - all->first_count);
}

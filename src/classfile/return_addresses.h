/* return_addresses.h: how long a subroutine's return address is needed. */
#pragma once

#include "base/bit_set.h"
#include "classfile/bytecode.h"

static inline bool is_subroutine_call(const uint8_t *at)
{
    return *at == OP_JSR || *at == OP_JSR_W;
}

static inline bool is_subroutine_return(const uint8_t *at)
{
    return at[0] == OP_RET || (at[0] == OP_WIDE && at[1] == OP_RET);
}

/* The local that a ret names. */
static inline int32_t return_address_used(const uint8_t *at)
{
    return *at == OP_WIDE ? read_u2(at + 2) : at[1];
}

/* The instructions from which a ret may still use the address in `home`. It errs towards too many. */
BitSet return_address_liveness(Arena *arena, const Bytecode *code, int32_t home);

/* return_addresses.h: where a subroutine keeps its return address, and how long that is needed. */
#pragma once

#include "base/bit_set.h"
#include "classfile/bytecode.h"

/* In place of a local's index. */
constexpr int32_t ADDRESS_IS_DROPPED = -1;
constexpr int32_t ADDRESS_IS_UNTRACED = -2;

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

/* The local in which the subroutine that starts at `entry` puts its address. */
int32_t return_address_home(const Bytecode *code, uint32_t entry);

/* The instructions from which a ret may still use the address in `home`. It errs towards too many. */
BitSet return_address_liveness(Arena *arena, const Bytecode *code, int32_t home);

#include "classfile/return_addresses.h"

#include "base/vector.h"
#include "classfile/handler_index.h"
#include "classfile/successors.h"

typedef struct {
    const Bytecode *code;
    HandlerIndex handlers;
    BitSet live;
    int32_t home;
} Liveness;

static bool is_live_after(const Liveness *liveness, uint32_t bci)
{
    const uint8_t *bytes = liveness->code->bytes;
    if (is_subroutine_call(bytes + bci))
        return bit_set_has(liveness->live, bytecode_target(bytes, bci)) ||
               bit_set_has(liveness->live, bci + bytecode_length(bytes, bci));
    Successors successors = successors_of(bytes, bci);
    for (uint32_t i = 0; i < successors.count; i++) {
        if (bit_set_has(liveness->live, successor_at(&successors, i)))
            return true;
    }
    return false;
}

static bool is_live_before(const Liveness *liveness, uint32_t bci)
{
    const Bytecode *code = liveness->code;
    if (is_subroutine_return(code->bytes + bci))
        return liveness->home == return_address_used(code->bytes + bci);
    HANDLERS_NEAR (number, &liveness->handlers, bci) {
        const ExceptionHandler *row = &code->handlers[*number];
        if (handler_covers(row, bci) && bit_set_has(liveness->live, row->handler))
            return true;
    }
    LocalAccess local = bytecode_local_access(code->bytes, bci);
    return (local.action != LOCAL_STORE || local.index != liveness->home) && is_live_after(liveness, bci);
}

BitSet return_address_liveness(Arena *arena, const Bytecode *code, int32_t home)
{
    SCRATCH_ARENA(scratch);
    Liveness liveness = { code, handler_index_create(&scratch, code), bit_set_create(arena, code->length + 1),
                          home };
    VECTOR(uint16_t) starts = {};
    for (uint32_t bci = 0; bci < code->length; bci += bytecode_length(code->bytes, bci))
        VECTOR_PUSH(&scratch, &starts, (uint16_t)bci);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (uint32_t i = starts.count; i-- > 0;) {
            if (bit_set_has(liveness.live, starts.items[i]) || !is_live_before(&liveness, starts.items[i]))
                continue;
            bit_set_add(liveness.live, starts.items[i]);
            has_grown = true;
        }
    }
    return liveness.live;
}

/*
 * local_flow.c: which locals hold references. Both questions are answered by spreading a set of locals
 * forwards along every path, 64 locals at a time. An instruction is visited again only when its set has
 * grown, so the order of the code does not matter.
 */
#include "classfile/code_flow.h"
#include "classfile/handler_index.h"
#include "classfile/successors.h"

typedef struct {
    const Bytecode *code;
    HandlerIndex handlers;
    uint64_t *before; /* by bci; each bit is one of the 64 locals from `first_local` */
    BitSet reached;
    BitSet pending;
    uint32_t lowest_pending;
    uint32_t first_local;
} Spread;

static Spread spread_create(Arena *arena, const Bytecode *code)
{
    return (Spread){ .code = code,
                     .handlers = handler_index_create(arena, code),
                     .before = arena_allocate_uninitialized(arena, (code->length + 1) * sizeof(uint64_t)),
                     .reached = bit_set_create(arena, code->length + 1),
                     .pending = bit_set_create(arena, code->length + 1) };
}

static void reach(Spread *spread, uint32_t bci, uint64_t bits)
{
    bool was_reached = bit_set_has(spread->reached, bci);
    if (was_reached && !(bits & ~spread->before[bci]))
        return;
    spread->before[bci] = was_reached ? spread->before[bci] | bits : bits;
    bit_set_add(spread->reached, bci);
    bit_set_add(spread->pending, bci);
    if (bci < spread->lowest_pending)
        spread->lowest_pending = bci;
}

static void spread_start(Spread *spread, uint32_t word, uint32_t bci, uint64_t bits)
{
    bit_set_clear(spread->reached);
    bit_set_clear(spread->pending);
    spread->first_local = word * 64;
    spread->lowest_pending = bci;
    reach(spread, bci, bits);
}

static bool take_pending(Spread *spread, uint32_t *bci)
{
    *bci = spread->lowest_pending = bit_set_next(spread->pending, spread->lowest_pending);
    if (*bci >= spread->code->length)
        return false;
    bit_set_remove(spread->pending, *bci);
    return true;
}

/* A handler sees the locals as they were before the instruction. */
static void pass_on(Spread *spread, uint32_t bci, uint64_t before, uint64_t after)
{
    const Bytecode *code = spread->code;
    HANDLERS_NEAR (row, &spread->handlers, bci) {
        if (handler_covers(&code->handlers[*row], bci))
            reach(spread, code->handlers[*row].handler, before);
    }
    Successors successors = successors_of(code->bytes, bci);
    for (uint32_t i = 0; i < successors.count; i++)
        reach(spread, successor_at(&successors, i), after);
}

static uint64_t local_bit(const Spread *spread, uint32_t local)
{
    return local - spread->first_local < 64 ? UINT64_C(1) << (local - spread->first_local) : 0;
}

static uint64_t bits_touched(const Spread *spread, LocalAccess local, LocalAction action)
{
    if (local.action != action)
        return 0;
    return local_bit(spread, local.index) | local_bit(spread, local.index + kind_slots(local.kind) - 1);
}

/* The locals that some instruction loads, or stores, as a reference. */
static BitSet reference_locals(Arena *arena, const Bytecode *code, LocalAction action)
{
    BitSet locals = bit_set_create(arena, code->max_locals);
    for (uint32_t bci = 0; bci < code->length; bci += bytecode_length(code->bytes, bci)) {
        LocalAccess local = bytecode_local_access(code->bytes, bci);
        if (local.action == action && local.kind == KIND_REFERENCE)
            bit_set_add(locals, local.index);
    }
    return locals;
}

/* Spreads those that are not yet overwritten. Verified code can aload only a reference, so no types are
 * needed. */
static uint64_t find_loaded(Spread *spread)
{
    uint64_t loaded = 0;
    for (uint32_t bci; take_pending(spread, &bci);) {
        LocalAccess local = bytecode_local_access(spread->code->bytes, bci);
        if (local.kind == KIND_REFERENCE)
            loaded |= spread->before[bci] & bits_touched(spread, local, LOCAL_LOAD);
        uint64_t open = spread->before[bci] & ~loaded;
        if (open)
            pass_on(spread, bci, open, open & ~bits_touched(spread, local, LOCAL_STORE));
    }
    return loaded;
}

void code_flow_live_references(Arena *arena, const Bytecode *code, uint32_t bci, BitSet locals)
{
    BitSet candidates = reference_locals(arena, code, LOCAL_LOAD);
    Spread spread = spread_create(arena, code);
    for (uint32_t word = 0; word < candidates.word_count; word++) {
        if (!candidates.words[word])
            continue;
        spread_start(&spread, word, bci, candidates.words[word]);
        locals.words[word] |= find_loaded(&spread);
    }
}

/* Spreads those that may hold something else. */
static void spread_other_values(Spread *spread)
{
    for (uint32_t bci; take_pending(spread, &bci);) {
        LocalAccess local = bytecode_local_access(spread->code->bytes, bci);
        uint64_t stored = bits_touched(spread, local, LOCAL_STORE);
        uint64_t before = spread->before[bci];
        pass_on(spread, bci, before, local.kind == KIND_REFERENCE ? before & ~stored : before | stored);
    }
}

void code_flow_stored_references(Arena *arena, const Bytecode *code, uint32_t bci, BitSet locals)
{
    BitSet candidates = reference_locals(arena, code, LOCAL_STORE);
    Spread spread = spread_create(arena, code);
    for (uint32_t word = 0; word < candidates.word_count; word++) {
        if (!candidates.words[word] && !locals.words[word])
            continue;
        spread_start(&spread, word, 0, ~locals.words[word]);
        spread_other_values(&spread);
        locals.words[word] = bit_set_has(spread.reached, bci) ? ~spread.before[bci] : 0;
    }
}

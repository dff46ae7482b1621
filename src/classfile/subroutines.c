/*
 * subroutines.c: removes jsr and ret, so that nothing else need know of them.
 *
 * The code is copied once for each context, that is, each chain of jsr instructions that can be active.
 * A copy holds what is reachable in its context. A jsr becomes "aconst_null; goto" into the callee's copy,
 * and a ret becomes a goto back into the caller's. Code may also leave a subroutine without returning. It
 * then stays in the subroutine's copy until the next goto, jsr or exception, which leads to the caller's.
 */
#include "classfile/code_flow.h"

#include "base/vector.h"
#include "classfile/handler_index.h"
#include "classfile/return_addresses.h"
#include "classfile/successors.h"

constexpr uint32_t CONTEXT_LIMIT = 1024;
constexpr uint32_t UNREACHED = 0;
constexpr uint32_t REACHED = 1;

typedef struct Context {
    struct Context *caller;
    uint32_t call_bci;
    int32_t home;        /* of its return address */
    BitSet may_return;   /* by old bci */
    uint32_t *positions; /* by old bci: UNREACHED, REACHED, and later the new bci plus one */
} Context;

typedef struct {
    Context *context;
    uint32_t bci;
} Place;

typedef struct {
    Arena *arena;
    const ClassFile *file;
    const Bytecode *code;
    VECTOR(Context *) contexts;
    VECTOR(Place) pending;
    const char *complaint;
} Inliner;

static Context *new_context(Inliner *inliner, Context *caller, uint32_t call_bci)
{
    Context *context = ARENA_NEW(inliner->arena, Context);
    *context = (Context){ .caller = caller,
                          .call_bci = call_bci,
                          .positions = ARENA_ARRAY(inliner->arena, uint32_t, inliner->code->length + 1) };
    VECTOR_PUSH(inliner->arena, &inliner->contexts, context);
    if (inliner->contexts.count > CONTEXT_LIMIT)
        inliner->complaint = "Too many subroutine calls";
    return context;
}

static void trace_return_address(Inliner *inliner, Context *context, uint32_t entry)
{
    context->home = code_flow_return_address_home(inliner->file, inliner->code, entry);
    if (context->home == ADDRESS_IS_UNTRACEABLE)
        inliner->complaint = "A subroutine does not keep its return address in one local";
    VECTOR_FOR_EACH (other, &inliner->contexts) {
        if ((*other)->may_return.words && (*other)->home == context->home) {
            context->may_return = (*other)->may_return;
            return;
        }
    }
    context->may_return = return_address_liveness(inliner->arena, inliner->code, context->home);
}

/* Without this, each way out of a subroutine would have its own copy of the rest of the method. */
static Place leave_abandoned(Place place)
{
    while (place.context->caller && !bit_set_has(place.context->may_return, place.bci))
        place.context = place.context->caller;
    return place;
}

static Place call_target(Inliner *inliner, Place call)
{
    const uint8_t *bytes = inliner->code->bytes;
    uint32_t target = bytecode_target(bytes, call.bci);
    call = leave_abandoned(call);

    /* Subroutines cannot recurse, so one that seems active was left by a jump. */
    for (Context *active = call.context; active->caller; active = active->caller) {
        if (bytecode_target(bytes, active->call_bci) == target)
            call.context = active->caller;
    }
    VECTOR_FOR_EACH (context, &inliner->contexts) {
        if ((*context)->caller == call.context && (*context)->call_bci == call.bci)
            return (Place){ *context, target };
    }
    Context *callee = new_context(inliner, call.context, call.bci);
    trace_return_address(inliner, callee, target);
    return (Place){ callee, target };
}

static Place return_target(Inliner *inliner, Place place)
{
    const uint8_t *bytes = inliner->code->bytes;
    for (const Context *left = place.context; left->caller; left = left->caller) {
        if (left->home == return_address_used(bytes + place.bci))
            return (Place){ left->caller, left->call_bci + bytecode_length(bytes, left->call_bci) };
    }
    inliner->complaint = "Return from a subroutine that is not active";
    return place;
}

/* Those that become a goto_w, which can reach any copy. */
static bool is_transfer(const uint8_t *at)
{
    return is_subroutine_call(at) || is_subroutine_return(at) || opcode_table[*at].flow == FLOW_JUMP;
}

static Place transfer_target(Inliner *inliner, Place place)
{
    const uint8_t *bytes = inliner->code->bytes;
    if (is_subroutine_call(bytes + place.bci))
        return call_target(inliner, place);
    if (is_subroutine_return(bytes + place.bci))
        return return_target(inliner, place);
    return leave_abandoned((Place){ place.context, bytecode_target(bytes, place.bci) });
}

static Place handler_target(const ExceptionHandler *row, Context *context)
{
    return leave_abandoned((Place){ context, row->handler });
}

static void reach(Inliner *inliner, Place place)
{
    if (place.bci >= inliner->code->length) {
        inliner->complaint = "Control flow falls off the end of the code";
    } else if (place.context->positions[place.bci] == UNREACHED) {
        place.context->positions[place.bci] = REACHED;
        VECTOR_PUSH(inliner->arena, &inliner->pending, place);
    }
}

static void reach_successors(Inliner *inliner, Place place)
{
    const Bytecode *code = inliner->code;
    const uint8_t *at = code->bytes + place.bci;
    for (const ExceptionHandler *row = code->handlers; row != code->handlers + code->handler_count; row++) {
        if (handler_covers(row, place.bci))
            reach(inliner, handler_target(row, place.context));
    }
    if (is_transfer(at)) {
        reach(inliner, transfer_target(inliner, place));
        return;
    }
    Successors successors = successors_of(code->bytes, place.bci);
    for (uint32_t i = 0; i < successors.count; i++)
        reach(inliner, (Place){ place.context, successor_at(&successors, i) });
}

static uint32_t new_length(const uint8_t *bytes, uint32_t bci, uint32_t position)
{
    if (is_transfer(bytes + bci))
        return is_subroutine_call(bytes + bci) + opcode_table[OP_GOTO_W].length;
    uint32_t length = bytecode_length(bytes, bci);
    if (opcode_table[bytes[bci]].flow != FLOW_SWITCH)
        return length;
    return length - (uint32_t)(align_up(bci + 1, 4) - bci) + (uint32_t)(align_up(position + 1, 4) - position);
}

static uint32_t position_of(Place place)
{
    return place.context->positions[place.bci] - 1;
}

static void write_u4(uint8_t *at, uint32_t value)
{
    value = __builtin_bswap32(value);
    memcpy(at, &value, sizeof value);
}

static void write_switch(const uint8_t *bytes, Place place, uint8_t *output)
{
    uint32_t position = position_of(place);
    Switch old = bytecode_switch(bytes, place.bci);
    size_t old_operands = align_up(place.bci + 1, 4);
    uint8_t *operands = output + align_up(position + 1, 4);
    output[position] = bytes[place.bci];
    memcpy(operands, bytes + old_operands, place.bci + bytecode_length(bytes, place.bci) - old_operands);
    write_u4(operands, position_of((Place){ place.context, old.default_target }) - position);
    for (uint32_t i = 0; i < old.count; i++) {
        uint8_t *entry = operands + 12 + (size_t)i * (old.is_table ? 4 : 8);
        write_u4(entry, position_of((Place){ place.context, switch_target(&old, i) }) - position);
    }
}

static void write_instruction(Inliner *inliner, Place place, uint8_t *output)
{
    const uint8_t *bytes = inliner->code->bytes;
    const uint8_t *at = bytes + place.bci;
    uint32_t position = position_of(place);
    Flow flow = opcode_table[*at].flow;
    if (is_transfer(at)) {
        Place target = transfer_target(inliner, place);
        if (is_subroutine_call(at))
            output[position++] = OP_ACONST_NULL;
        output[position] = OP_GOTO_W;
        write_u4(output + position + 1, position_of(target) - position);
    } else if (flow == FLOW_SWITCH) {
        write_switch(bytes, place, output);
    } else if (flow == FLOW_BRANCH) {
        int32_t distance =
            (int32_t)(position_of((Place){ place.context, bytecode_target(bytes, place.bci) }) - position);
        if (distance != (int16_t)distance)
            inliner->complaint = "A branch is too long once subroutines are inlined";
        output[position] = *at;
        output[position + 1] = (uint8_t)(distance >> 8);
        output[position + 2] = (uint8_t)distance;
    } else {
        memcpy(output + position, at, bytecode_length(bytes, place.bci));
    }
}

/* Numbers every reached instruction, and returns them in their new order. */
static uint32_t lay_out(Inliner *inliner)
{
    uint32_t position = 0;
    VECTOR_FOR_EACH (context, &inliner->contexts) {
        for (uint32_t bci = 0; bci < inliner->code->length && position <= UINT16_MAX; bci++) {
            if ((*context)->positions[bci] == UNREACHED)
                continue;
            (*context)->positions[bci] = position + 1;
            position += new_length(inliner->code->bytes, bci, position);
            VECTOR_PUSH(inliner->arena, &inliner->pending, (Place){ *context, bci });
        }
    }
    if (position > UINT16_MAX)
        inliner->complaint = "The method is too long once subroutines are inlined";
    return position;
}

static void copy_handlers(Inliner *inliner, Bytecode *result)
{
    VECTOR(ExceptionHandler) rows = {};
    const Bytecode *code = inliner->code;
    for (const ExceptionHandler *row = code->handlers; row != code->handlers + code->handler_count; row++) {
        const Context *open = nullptr;
        VECTOR_FOR_EACH (place, &inliner->pending) {
            if (!handler_covers(row, place->bci))
                continue;
            uint32_t start = position_of(*place);
            if (open != place->context) {
                uint16_t handler = (uint16_t)position_of(handler_target(row, place->context));
                VECTOR_PUSH(inliner->arena, &rows,
                            (ExceptionHandler){ (uint16_t)start, 0, handler, row->class_index });
                open = place->context;
            }
            VECTOR_LAST(&rows).end = (uint16_t)(start + new_length(code->bytes, place->bci, start));
        }
    }
    if (rows.count > UINT16_MAX)
        inliner->complaint = "Too many exception handlers once subroutines are inlined";
    result->handlers = rows.items;
    result->handler_count = (uint16_t)rows.count;
}

const char *code_inline_subroutines(Arena *arena, const ClassFile *file, Bytecode *code,
                                    const uint16_t **original_indexes)
{
    Inliner inliner = { .arena = arena, .file = file, .code = code };
    reach(&inliner, (Place){ new_context(&inliner, nullptr, 0), 0 });
    while (inliner.pending.count > 0 && !inliner.complaint)
        reach_successors(&inliner, VECTOR_POP(&inliner.pending));
    Bytecode result = *code;
    if (!inliner.complaint)
        result.length = lay_out(&inliner);
    if (inliner.complaint)
        return inliner.complaint;

    uint8_t *output = arena_allocate(arena, result.length);
    uint16_t *originals = ARENA_ARRAY(arena, uint16_t, result.length);
    VECTOR_FOR_EACH (place, &inliner.pending) {
        write_instruction(&inliner, *place, output);
        originals[position_of(*place)] = (uint16_t)place->bci;
        if (is_subroutine_call(code->bytes + place->bci))
            originals[position_of(*place) + 1] = (uint16_t)place->bci;
    }
    copy_handlers(&inliner, &result);
    result.bytes = output;
    *code = result;
    *original_indexes = originals;
    return inliner.complaint;
}

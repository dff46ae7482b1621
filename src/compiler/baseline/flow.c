/* flow.c: what is worked out before the one pass: the blocks, and which locals are live. */
#include "classfile/handler_index.h"
#include "compiler/answer_log.h"
#include "compiler/baseline/baseline.h"

enum : uint8_t {
    MARK_TARGET = 1,
    MARK_REACHED = 2,
    MARK_JOIN = 4,
    MARK_HEADER = 8,
    MARK_COVERED = 16,
};

/* A sweep carries liveness over one backward jump, so a chain of thousands would take as many sweeps. */
constexpr uint32_t LIVENESS_STEP_LIMIT = 1 << 23;

/* What liveness needs to know about an instruction. */
typedef struct {
    uint16_t bci;
    uint8_t local;
    LocalAction action;
} Step;

typedef struct {
    const Bytecode *code;
    BaselineFlow *flow;
    Step *steps;
    uint32_t step_count;
    HandlerIndex handlers; /* for liveness, if there are any */
} Survey;

bool baseline_is_covered(const BaselineScope *scope, uint32_t bci)
{
    return scope->flow.marks[bci] & MARK_COVERED;
}

static inline void mark_reached(uint8_t *mark)
{
    *mark |= *mark & MARK_REACHED ? MARK_JOIN : MARK_REACHED;
}

static void mark_target(BaselineFlow *flow, uint32_t from, uint32_t target)
{
    uint8_t *mark = &flow->marks[target];
    flow->block_count += !(*mark & MARK_TARGET);
    *mark |= MARK_TARGET;
    mark_reached(mark);
    if (target <= from) {
        *mark |= MARK_HEADER | MARK_JOIN;
        flow->block_numbers[target] = (uint16_t)from; /* until the block exists to hold it */
        flow->has_loops = true;
    }
}

static void mark_successors(BaselineFlow *flow, const uint8_t *bytes, uint32_t bci, uint32_t next)
{
    Flow kind = opcode_table[bytes[bci]].flow;
    if (kind == FLOW_NEXT || kind == FLOW_BRANCH)
        mark_reached(&flow->marks[next]);
    if (kind == FLOW_BRANCH || kind == FLOW_JUMP)
        mark_target(flow, bci, bytecode_target(bytes, bci));
    if (kind == FLOW_SWITCH) {
        Switch instruction = bytecode_switch(bytes, bci);
        mark_target(flow, bci, instruction.default_target);
        for (uint32_t i = 0; i < instruction.count; i++)
            mark_target(flow, bci, switch_target(&instruction, i));
    }
}

static Step step_at(BaselineFlow *flow, const uint8_t *bytes, uint32_t bci)
{
    Opcode opcode = bytes[bci];
    bool has_local = (opcode >= OP_ILOAD && opcode <= OP_ALOAD_3) ||
                     (opcode >= OP_ISTORE && opcode <= OP_ASTORE_3) || opcode == OP_IINC || opcode == OP_WIDE;
    LocalAccess local = has_local ? bytecode_local_access(bytes, bci) : (LocalAccess){};
    if (!has_local || local.index >= TRACKED_LOCALS)
        return (Step){ .bci = (uint16_t)bci };
    if (local.action != LOCAL_LOAD)
        flow->stored |= UINT64_C(1) << local.index;
    return (Step){ (uint16_t)bci, (uint8_t)local.index, local.action };
}

static void mark_instructions(Survey *survey)
{
    const uint8_t *bytes = survey->code->bytes;
    BaselineFlow *flow = survey->flow;
    uint32_t cell = sizeof(ProfileHead);
    flow->marks[0] = MARK_REACHED;
    for (uint32_t bci = 0, next; bci < survey->code->length; bci = next) {
        next = bci + bytecode_length(bytes, bci);
        survey->steps[survey->step_count++] = step_at(flow, bytes, bci);
        mark_successors(flow, bytes, bci, next);
        if (flow->cells) {
            flow->cells[bci] = cell;
            cell += profile_cell_size(bytes, bci);
        }
    }
    for (uint32_t i = 0; i < survey->code->handler_count; i++) {
        const ExceptionHandler *row = &survey->code->handlers[i];
        flow->block_count += !(flow->marks[row->handler] & MARK_TARGET);
        flow->marks[row->handler] |= MARK_TARGET | MARK_JOIN;
        for (uint32_t bci = row->start; bci < row->end; bci++)
            flow->marks[bci] |= MARK_COVERED;
    }
}

static void make_blocks(Baseline *self, const Survey *survey)
{
    BaselineFlow *flow = survey->flow;
    flow->blocks = arena_allocate_uninitialized(self->arena, flow->block_count * sizeof(BaselineBlock));
    for (uint32_t i = 0, count = 0; count < flow->block_count; i++) {
        uint16_t bci = survey->steps[i].bci;
        uint8_t mark = flow->marks[bci];
        if (!(mark & MARK_TARGET))
            continue;
        flow->blocks[count++] = (BaselineBlock){ .label = label_new(self->out),
                                                 .bci = bci,
                                                 .loop_end = flow->block_numbers[bci],
                                                 .carrier = NO_REGISTER,
                                                 .is_join = mark & MARK_JOIN,
                                                 .is_header = mark & MARK_HEADER };
        flow->block_numbers[bci] = (uint16_t)count;
    }
}

/* Most handlers never run. The interpreter takes the first few exceptions that arrive at one. */
static void choose_handlers(Baseline *self, const BaselineScope *scope)
{
    const Numbers *traps = ORACLE_ASK(self->oracle, Numbers, TRAPS, scope->method.index);
    for (uint32_t i = 0; i < traps->count; i++) {
        uint32_t bci = traps->values[i] >> 8;
        for (uint32_t j = 0; j < scope->code->handler_count; j++) {
            const ExceptionHandler *row = &scope->code->handlers[j];
            if ((traps->values[i] & UINT8_MAX) == TRAP_EXCEPTION && bci >= row->start && bci < row->end)
                baseline_block_at(scope, row->handler)->awaits_exception = true;
        }
    }
}

/* ---- Liveness. For references it must agree with code_flow_live_references. ---- */

static inline uint64_t live_after(const Survey *survey, uint32_t bci, uint64_t at_next)
{
    const uint8_t *bytes = survey->code->bytes;
    const uint64_t *live = survey->flow->live;
    switch (opcode_table[bytes[bci]].flow) {
    case FLOW_NEXT:
        return at_next;
    case FLOW_BRANCH:
        return at_next | live[bytecode_target(bytes, bci)];
    case FLOW_JUMP:
        return live[bytecode_target(bytes, bci)];
    case FLOW_SWITCH: {
        Switch instruction = bytecode_switch(bytes, bci);
        uint64_t after = live[instruction.default_target];
        for (uint32_t i = 0; i < instruction.count; i++)
            after |= live[switch_target(&instruction, i)];
        return after;
    }
    default:
        return 0;
    }
}

static uint64_t live_in_handlers(const Survey *survey, uint32_t bci)
{
    uint64_t live = 0;
    HANDLERS_NEAR (number, &survey->handlers, bci) {
        const ExceptionHandler *row = &survey->code->handlers[*number];
        if (handler_covers(row, bci))
            live |= survey->flow->live[row->handler];
    }
    return live;
}

/* Returns whether something changed that an earlier part of the sweep has read. */
static bool sweep_backwards(const Survey *survey, uint64_t always_live)
{
    const BaselineFlow *flow = survey->flow;
    uint8_t read_early = survey->code->handler_count ? MARK_TARGET : MARK_HEADER;
    bool has_changed = false;
    uint64_t live = 0;
    for (uint32_t i = survey->step_count; i-- > 0;) {
        Step step = survey->steps[i];
        live = live_after(survey, step.bci, live);
        if (step.action == LOCAL_STORE)
            live &= ~(UINT64_C(1) << step.local);
        else if (step.action != LOCAL_UNTOUCHED)
            live |= UINT64_C(1) << step.local;
        if (flow->marks[step.bci] & MARK_COVERED)
            live |= live_in_handlers(survey, step.bci);
        live |= always_live;
        has_changed |= (flow->marks[step.bci] & read_early) && flow->live[step.bci] != live;
        flow->live[step.bci] = live;
    }
    return has_changed;
}

static void find_live_locals(Baseline *self, const BaselineScope *scope, const Survey *survey)
{
    BaselineFlow *flow = survey->flow;
    flow->live = arena_allocate_uninitialized(self->arena, scope->code->length * sizeof *flow->live);
    for (uint32_t i = 0; i < flow->block_count; i++)
        flow->live[flow->blocks[i].bci] = 0;
    bool locks_receiver =
        (scope->info->access & (ACCESS_SYNCHRONIZED | ACCESS_STATIC)) == ACCESS_SYNCHRONIZED;
    for (uint32_t work = 0; sweep_backwards(survey, locks_receiver && !(flow->stored & 1));) {
        work += survey->step_count;
        if (work > LIVENESS_STEP_LIMIT)
            compilation_abandon(self->compilation, "too many backward jumps for its length");
    }
    flow->live[0] |= locks_receiver;
}

void baseline_find_blocks(Baseline *self, BaselineScope *scope)
{
    uint32_t length = scope->code->length;
    BaselineFlow *flow = &scope->flow;
    flow->marks = ARENA_ARRAY(self->arena, uint8_t, length + 1);
    flow->block_numbers = ARENA_ARRAY(self->arena, uint16_t, length + 1);
    if (self->is_profiling)
        flow->cells = arena_allocate_uninitialized(self->arena, length * sizeof *flow->cells);
    Survey survey = { .code = scope->code,
                      .flow = flow,
                      .steps = arena_allocate_uninitialized(self->arena, length * sizeof(Step)) };
    mark_instructions(&survey);
    make_blocks(self, &survey);
    if (scope->caller)
        return;
    if (scope->code->handler_count) {
        choose_handlers(self, scope);
        survey.handlers = handler_index_create(self->arena, scope->code);
    }
    find_live_locals(self, scope, &survey);
}

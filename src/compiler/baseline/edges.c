/*
 * edges.c: how the model of the frame passes from block to block.
 *
 * A block with one way in inherits everything. At a join every value is at home, apart from the top operand,
 * and a register stays in use only if all edges agree on it. A loop header picks its own registers, which
 * each edge then fills.
 */
#include "compiler/baseline/baseline.h"

/* Of the eleven general registers. A call empties them all, so a loop with calls gains less. */
constexpr uint32_t LOOP_REGISTERS = 7;
constexpr uint32_t LOOP_REGISTERS_WITH_CALLS = 4;

/* The top operand's slot, or `top` if there is none. */
static uint32_t top_operand(const Baseline *self, const BaselineBlock *target)
{
    const BaselineScope *scope = self->scope;
    uint32_t bottom = scope->base + (target == &scope->exit ? 0 : scope->code->max_locals);
    if (self->top <= bottom || self->top <= scope->floor || target->is_header || target->is_compiled)
        return self->top;
    return self->top - (self->slots[self->top - 1].kind == KIND_VOID ? 2 : 1);
}

static void carry(Baseline *self, BaselineBlock *target, uint32_t index)
{
    SlotValue value = slots_peek(self, index);
    slots_set(self, index, UNKNOWN_VALUE);
    if (target->carrier == NO_REGISTER)
        target->carrier = value.reg != NO_REGISTER && !(self->frozen & register_bit(value.reg))
                              ? value.reg
                              : slots_allocate(self, value.kind);
    if (value.reg != target->carrier)
        slots_forget_registers(self, register_bit(target->carrier));
    slots_move_to(self, target->carrier, value);
    slots_set(self, index, (SlotValue){ 0, value.kind, target->carrier, value.flags & VALUE_FACTS });
}

static void intersect(const Baseline *self, SlotState *entry)
{
    for (uint32_t index = 0; index < entry->count; index++) {
        SlotValue *agreed = &entry->slots[index];
        SlotValue arriving = self->slots[index];
        if (agreed->kind != arriving.kind) {
            *agreed = UNKNOWN_VALUE;
            continue;
        }
        if (agreed->reg != arriving.reg)
            agreed->reg = NO_REGISTER;
        agreed->flags &= arriving.flags & (agreed->payload == arriving.payload ? UINT8_MAX : ~VALUE_CONSTANT);
    }
}

/* Then local 0 is not null on any edge, whatever the model has forgotten. */
static bool keeps_receiver(const BaselineScope *scope)
{
    return !(scope->info->access & ACCESS_STATIC) && !(scope->flow.stored & 1);
}

/* For a block whose registers are settled. Everything is at home. */
static void conform(Baseline *self, SlotState entry)
{
    SlotMove moves[REGISTER_COUNT];
    uint32_t count = 0;
    RegisterMask filled = 0;
    for (uint32_t index = 0; index < entry.count; index++) {
        SlotValue wanted = entry.slots[index];
        SlotValue value = self->slots[index];
        bool is_receiver = index == 0 && keeps_receiver(self->root);
        self->must_restart |= (wanted.flags & VALUE_CONSTANT) || (filled & register_bit(wanted.reg)) ||
                              ((wanted.flags & ~value.flags & VALUE_FACTS) && !is_receiver);
        if (!(register_bit(wanted.reg) & ~filled))
            continue;
        filled |= register_bit(wanted.reg);
        Register source = value.kind == wanted.kind ? value.reg : NO_REGISTER;
        moves[count++] = (SlotMove){ { (int32_t)index, wanted.kind, source, VALUE_COPY }, wanted.reg };
    }
    slots_move_all(self, moves, count);

    /* A conditional branch goes on with these registers too. */
    slots_forget_registers(self, filled);
    for (uint32_t index = 0; index < entry.count; index++) {
        SlotValue value = self->slots[index];
        if (entry.slots[index].reg == NO_REGISTER || entry.slots[index].kind != value.kind)
            continue;
        value.reg = entry.slots[index].reg;
        slots_set(self, index, value);
    }
}

/* ---- Loop headers ---- */

typedef struct {
    uint16_t weights[TRACKED_LOCALS];
    Kind kinds[TRACKED_LOCALS];
    uint64_t used;
    bool has_calls;
} LoopUsage;

static void measure_loop(const BaselineScope *scope, const BaselineBlock *header, LoopUsage *usage)
{
    const uint8_t *bytes = scope->code->bytes;
    for (uint32_t bci = header->bci; bci < header->loop_end; bci += bytecode_length(bytes, bci)) {
        usage->has_calls |= bytes[bci] >= OP_INVOKEVIRTUAL && bytes[bci] <= OP_INVOKEDYNAMIC;
        LocalAccess local = bytecode_local_access(bytes, bci);
        if (local.action == LOCAL_UNTOUCHED || local.index >= TRACKED_LOCALS)
            continue;
        if (!usage->weights[local.index])
            usage->kinds[local.index] = local.kind;
        usage->weights[local.index] += local.action == LOCAL_LOAD ? 1 : 2;
        usage->used |= UINT64_C(1) << local.index;
    }
    usage->used &= scope->flow.live[header->bci];
}

static uint32_t take_heaviest(LoopUsage *usage)
{
    uint32_t best = (uint32_t)__builtin_ctzll(usage->used);
    for (uint64_t rest = usage->used; rest; rest &= rest - 1) {
        uint32_t local = (uint32_t)__builtin_ctzll(rest);
        best = usage->weights[local] > usage->weights[best] ? local : best;
    }
    usage->used &= ~(UINT64_C(1) << best);
    return best;
}

/* These leave alone the registers that division, shifts and the first arguments need. */
static void choose_loop_registers(const Baseline *self, const BaselineBlock *header, SlotValue *slots)
{
    static const Register general[LOOP_REGISTERS] = { RBX, R12, R13, R14, R9, R8, RDI };
    LoopUsage usage = {};
    measure_loop(self->scope, header, &usage);
    uint32_t general_count = 0;
    Register vector = XMM14;
    while (usage.used) {
        uint32_t local = take_heaviest(&usage);
        Kind kind = usage.kinds[local];
        if (kind_is_floating(kind)
                ? vector == XMM4
                : general_count == (usage.has_calls ? LOOP_REGISTERS_WITH_CALLS : LOOP_REGISTERS))
            continue;
        slots[local].kind = kind;
        slots[local].reg = kind_is_floating(kind) ? vector-- : general[general_count++];
    }
}

/* A state that any edge can conform to. */
static SlotState general_state(Baseline *self, const BaselineBlock *target)
{
    const BaselineScope *scope = self->scope;
    SlotState state = slots_save(self);
    for (uint32_t index = 0; index < state.count; index++) {
        Kind kind = index < scope->code->max_locals ? KIND_VOID : state.slots[index].kind;
        state.slots[index] = (SlotValue){ 0, kind, NO_REGISTER, VALUE_HOME };
    }
    if (target->is_header)
        choose_loop_registers(self, target, state.slots);
    if (keeps_receiver(scope) && (scope->flow.live[target->bci] & 1)) {
        state.slots[0].kind = KIND_REFERENCE;
        state.slots[0].flags |= VALUE_NOT_NULL;
    }
    return state;
}

/* ---- Edges ---- */

static void flush_for(Baseline *self, const BaselineBlock *target, uint32_t end)
{
    const BaselineScope *scope = self->scope;
    uint64_t dead = scope->flow.live ? ~scope->flow.live[target->bci] : 0;
    for (uint32_t index = scope->floor; index < end; index++) {
        bool is_dead = index < scope->code->max_locals && index < TRACKED_LOCALS && (dead >> index & 1);
        if (!(self->slots[index].flags & VALUE_HOME) && !is_dead)
            slots_flush(self, index, index + 1);
    }
}

Label baseline_edge(Baseline *self, BaselineBlock *target)
{
    if (!target->is_join) {
        target->entry = slots_save(self);
        return target->label;
    }
    if (target->is_header || target->is_compiled || (self->distrusts_joins && !self->attempt)) {
        /* What is dead there may be needed if the branch is not taken. */
        slots_flush(self, 0, self->top);
        if (!target->entry.slots)
            target->entry = general_state(self, target);
        self->must_restart |= target->carrier != NO_REGISTER;
        conform(self, target->entry);
        return target->label;
    }
    uint32_t carried = top_operand(self, target);
    flush_for(self, target, carried);
    if (carried < self->top)
        carry(self, target, carried);
    if (target->entry.slots)
        intersect(self, &target->entry);
    else
        target->entry = slots_save(self);
    return target->label;
}

void baseline_jump(Baseline *self, BaselineBlock *target)
{
    if (target != &self->scope->exit)
        slots_forget_dead(self, target->bci);
    self->owed_jump = baseline_edge(self, target);
    self->is_reachable = false;
}

void baseline_settle_jump(Baseline *self, Label next)
{
    if (self->owed_jump.index && self->owed_jump.index != next.index)
        emit_jump(self->out, self->owed_jump);
    self->owed_jump = (Label){};
}

/* Counting is also the poll, since the countdown is never long. */
static void start_iteration(Baseline *self, const BaselineBlock *header)
{
    const BaselineScope *scope = self->scope;
    self->favored = self->occupied;
    if (self->top == scope->code->max_locals) {
        SlowPath *entry = slow_add(self, SLOW_LOOP_ENTRY);
        entry->after = header->entry;
        entry->resume = header->label;
    }
    bool is_counting = self->compilation->request.level != PLAIN_LEVEL;
    SlowPath slow =
        slow_runtime(self, (RoutineCall){ .routine = is_counting ? ROUTINE_LOOP_IS_HOT : ROUTINE_POLL },
                     RESUME_REEXECUTE, NO_REGISTER);
    if (is_counting) {
        emit_decrement(self->out, WIDTH_32,
                       at_relocated(RELOCATION_COUNTDOWNS, scope->method.index, offsetof(Countdowns, loops)));
        emit_jump_if(self->out, IF_NEGATIVE, slow.entry);
    } else {
        sequence_poll(self->out, slow.entry);
    }
    slow_resume(self, slow);
    baseline_count(self, offsetof(ProfileHead, backedges));
}

void baseline_enter_block(Baseline *self, BaselineBlock *block)
{
    baseline_settle_jump(self, block->label);
    label_bind(self->out, block->label);
    slots_restore(self, block->entry);
    block->is_compiled = true;
    self->is_reachable = true;
    if (block == &self->scope->exit)
        return;
    self->scope->bci = block->bci;
    slots_forget_dead(self, block->bci);
    if (block->is_join && !self->attempt)
        block->entry = slots_save(self);
    if (block->is_header)
        start_iteration(self, block);
}

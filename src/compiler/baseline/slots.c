/*
 * slots.c: the model of the frame, and with it the register allocator.
 *
 * A copy's source is a lower slot that is at home. That home keeps its contents even when the slot dies,
 * because a store to a local first loads the copies of it.
 */
#include "compiler/baseline/baseline.h"

constexpr RegisterMask GENERAL_REGISTERS =
    0xffffU & ~(1U << RSP | 1U << RBP | 1U << SCRATCH | 1U << SECOND_SCRATCH | 1U << THREAD_REGISTER);
constexpr RegisterMask VECTOR_REGISTERS = 0xffff0000U & ~(1U << VECTOR_SCRATCH);

static inline RegisterMask registers_for(Kind kind)
{
    return kind_is_floating(kind) ? VECTOR_REGISTERS : GENERAL_REGISTERS;
}

static inline void retain(Baseline *self, Register reg)
{
    self->uses[reg]++;
    self->occupied |= register_bit(reg);
}

static inline void release(Baseline *self, Register reg)
{
    if (--self->uses[reg] == 0)
        self->occupied &= ~register_bit(reg);
}

static inline void set_register(Baseline *self, SlotValue *slot, Register reg)
{
    release(self, slot->reg);
    retain(self, reg);
    slot->reg = reg;
}

void slots_set(Baseline *self, uint32_t index, SlotValue value)
{
    release(self, self->slots[index].reg);
    retain(self, value.reg);
    self->slots[index] = value;
}

/* ---- Moving values ---- */

void slots_move_to(Baseline *self, Register target, SlotValue value)
{
    if (value.reg != NO_REGISTER)
        emit_copy(self->out, width_of(value.kind), target, value.reg);
    else if (!(value.flags & VALUE_CONSTANT))
        emit_load(self->out, value.kind, target, slot_home((uint32_t)value.payload));
    else if (value.kind == KIND_REFERENCE && value.payload)
        emit_move_relocated(self->out, in_register(target), RELOCATION_OBJECT, (uint32_t)value.payload);
    else
        emit_move_immediate(self->out, target,
                            value.kind == KIND_LONG ? (int64_t)value.payload : (uint32_t)value.payload);
}

void slots_write(Baseline *self, Kind kind, Operand target, SlotValue value)
{
    if (value.reg != NO_REGISTER) {
        emit_store(self->out, kind, target, value.reg);
    } else if (!(value.flags & VALUE_CONSTANT)) {
        Kind bits = kind_size(kind) == 8 ? KIND_LONG : KIND_INT;
        emit_load(self->out, bits, SCRATCH, slot_home((uint32_t)value.payload));
        emit_store(self->out, kind_is_floating(kind) ? bits : kind, target, SCRATCH);
    } else if (value.kind == KIND_REFERENCE && value.payload) {
        emit_move_relocated(self->out, target, RELOCATION_OBJECT, (uint32_t)value.payload);
    } else {
        emit_store_immediate(self->out, (Width)kind_size(kind), target, value.payload);
    }
}

/* The slot's value in a form that says where to find it, wherever it is put. */
static inline SlotValue detach(const Baseline *self, uint32_t index)
{
    SlotValue value = self->slots[index];
    if ((value.flags & VALUE_RECOVERABLE) == VALUE_HOME) {
        value.flags |= VALUE_COPY;
        value.payload = (int32_t)index;
    } else if ((value.flags & VALUE_COPY) && value.reg == NO_REGISTER &&
               self->slots[value.payload].kind == value.kind) {
        value.reg = self->slots[value.payload].reg;
        value.flags |= self->slots[value.payload].flags & VALUE_NOT_NULL;
    }
    value.flags &= ~VALUE_HOME;
    return value;
}

static void send_home(Baseline *self, uint32_t index)
{
    SlotValue *slot = &self->slots[index];
    slots_write(self, slot->kind, slot_home(index), detach(self, index));
    slot->flags = (slot->flags & ~VALUE_COPY) | VALUE_HOME;
    if (index >= self->slots_needed)
        self->slots_needed = index + 1;
}

void slots_flush(Baseline *self, uint32_t first, uint32_t end)
{
    for (uint32_t index = first; index < end; index++) {
        if (!(self->slots[index].flags & VALUE_HOME))
            send_home(self, index);
    }
}

static bool is_read_by_another(const SlotMove *moves, uint32_t count, uint32_t index)
{
    for (uint32_t i = 0; i < count; i++) {
        if (i != index && moves[i].source.reg == moves[index].target)
            return true;
    }
    return false;
}

static void break_cycle(Baseline *self, SlotMove *moves, uint32_t count)
{
    Register blocked = moves[0].target;
    Register scratch = register_is_vector(blocked) ? VECTOR_SCRATCH : SCRATCH;
    emit_copy(self->out, WIDTH_64, scratch, blocked);
    for (uint32_t i = 0; i < count; i++) {
        if (moves[i].source.reg == blocked)
            moves[i].source.reg = scratch;
    }
}

void slots_move_all(Baseline *self, SlotMove *moves, uint32_t count)
{
    while (count > 0) {
        uint32_t before = count;
        for (uint32_t i = count; i-- > 0;) {
            if (moves[i].source.reg != moves[i].target && is_read_by_another(moves, count, i))
                continue;
            slots_move_to(self, moves[i].target, moves[i].source);
            moves[i] = moves[--count];
        }
        if (count != before)
            continue;
        break_cycle(self, moves, count);
    }
}

/* ---- Registers ---- */

RegisterMask slots_irreplaceable_registers(const Baseline *self)
{
    RegisterMask registers = 0;
    for (uint32_t index = 0; index < self->top; index++) {
        if (!(self->slots[index].flags & VALUE_RECOVERABLE))
            registers |= register_bit(self->slots[index].reg);
    }
    return registers;
}

void slots_forget_registers(Baseline *self, RegisterMask registers)
{
    for (uint32_t index = 0; index < self->top && (self->occupied & registers); index++) {
        SlotValue *slot = &self->slots[index];
        if (!(register_bit(slot->reg) & registers))
            continue;
        if (!(slot->flags & VALUE_RECOVERABLE))
            send_home(self, index);
        set_register(self, slot, NO_REGISTER);
    }
    self->logged &= ~registers;
}

static inline RegisterMask prefer(RegisterMask candidates, RegisterMask preferred)
{
    return candidates & preferred ? candidates & preferred : candidates;
}

static Register evict(Baseline *self, RegisterMask candidates)
{
    candidates &= ~self->frozen;
    if (!candidates)
        baseline_reject_inlining(self);
    candidates = prefer(candidates, ~self->favored);
    candidates = prefer(candidates, ~slots_irreplaceable_registers(self));
    candidates = prefer(candidates, ~(register_bit(self->last_evicted) * 2 - 1));
    self->last_evicted = (Register)__builtin_ctz(candidates);
    slots_forget_registers(self, register_bit(self->last_evicted));
    return self->last_evicted;
}

Register slots_allocate(Baseline *self, Kind kind)
{
    RegisterMask candidates = registers_for(kind) & ~self->pinned;
    RegisterMask free = candidates & ~self->occupied;
    Register reg = free ? (Register)__builtin_ctz(prefer(free, ~self->favored)) : evict(self, candidates);
    self->pinned |= register_bit(reg);
    self->logged &= ~register_bit(reg);
    return reg;
}

void slots_vacate(Baseline *self, Register reg)
{
    RegisterMask bit = register_bit(reg);
    if (self->frozen & bit)
        baseline_reject_inlining(self);
    self->pinned |= bit;
    RegisterMask free = GENERAL_REGISTERS & ~self->occupied & ~self->pinned & ~(1U << RAX | 1U << RDX);
    if ((self->occupied & bit) && free) {
        Register other = (Register)__builtin_ctz(free);
        emit_copy(self->out, WIDTH_64, other, reg);
        self->logged &= ~register_bit(other);
        for (uint32_t index = 0; index < self->top; index++) {
            if (self->slots[index].reg == reg)
                set_register(self, &self->slots[index], other);
        }
    }
    slots_forget_registers(self, bit);
}

Register slots_in_register(Baseline *self, SlotValue *value)
{
    if (value->reg != NO_REGISTER)
        return value->reg;
    Register reg = slots_allocate(self, value->kind);
    slots_move_to(self, reg, *value);
    value->reg = reg;
    if ((value->flags & VALUE_COPY) && (uint32_t)value->payload < self->top) {
        SlotValue *source = &self->slots[value->payload];
        if (source->kind == value->kind && source->reg == NO_REGISTER)
            set_register(self, source, reg);
    }
    return reg;
}

Register slots_result(Baseline *self, Kind kind, Register reusable)
{
    if (register_bit(reusable) & registers_for(kind) & ~self->occupied)
        return reusable;
    return slots_allocate(self, kind);
}

Register slots_writable(Baseline *self, SlotValue value)
{
    Register reg = slots_result(self, value.kind, value.reg);
    slots_move_to(self, reg, value);
    return reg;
}

Operand slots_operand(Baseline *self, SlotValue *value)
{
    if (value->reg == NO_REGISTER && (value->flags & VALUE_COPY))
        return slot_home((uint32_t)value->payload);
    return in_register(slots_in_register(self, value));
}

/* ---- Operands ---- */

void slots_push(Baseline *self, SlotValue value)
{
    retain(self, value.reg);
    self->slots[self->top++] = value;
    if (kind_slots(value.kind) == 2) {
        retain(self, NO_REGISTER);
        self->slots[self->top++] = UNKNOWN_VALUE;
    }
}

void slots_push_register(Baseline *self, Kind kind, Register reg)
{
    self->logged &= ~register_bit(reg);
    slots_push(self,
               (SlotValue){ 0, kind_on_stack(kind), reg, kind == KIND_BOOLEAN ? VALUE_BIT : VALUE_PLAIN });
}

void slots_push_not_null(Baseline *self, Register reg)
{
    slots_push_register(self, KIND_REFERENCE, reg);
    self->slots[self->top - 1].flags = VALUE_NOT_NULL;
}

void slots_push_constant(Baseline *self, Constant constant)
{
    if (!kind_is_floating(constant.kind) && constant.bits == (int32_t)constant.bits) {
        ValueFlags facts = constant.kind == KIND_REFERENCE && constant.bits            ? VALUE_NOT_NULL
                           : constant.kind == KIND_INT && (uint64_t)constant.bits <= 1 ? VALUE_BIT
                                                                                       : VALUE_PLAIN;
        slots_push(self,
                   (SlotValue){ (int32_t)constant.bits, constant.kind, NO_REGISTER, VALUE_CONSTANT | facts });
        return;
    }
    Register reg = slots_allocate(self, constant.kind);
    if (constant.kind == KIND_LONG) {
        emit_move_immediate(self->out, reg, constant.bits);
    } else if (constant.bits == 0) {
        emit_vector(self->out, FLOATING_XOR, reg, reg, in_register(reg));
    } else {
        emit_move_immediate(self->out, SCRATCH, constant.bits);
        emit_copy(self->out, width_of(constant.kind), reg, SCRATCH);
    }
    slots_push_register(self, constant.kind, reg);
}

SlotValue slots_peek(Baseline *self, uint32_t index)
{
    SlotValue value = detach(self, index);
    self->pinned |= register_bit(value.reg);
    return value;
}

void slots_truncate(Baseline *self, uint32_t top)
{
    while (self->top > top)
        release(self, self->slots[--self->top].reg);
}

SlotValue slots_pop(Baseline *self, Kind kind)
{
    uint32_t index = self->top - kind_slots(kind);
    SlotValue value = slots_peek(self, index);
    slots_truncate(self, index);
    return value;
}

/* ---- Locals ---- */

static inline bool is_dead_at(const BaselineScope *scope, uint32_t local, uint32_t bci)
{
    return scope->flow.live && local < TRACKED_LOCALS && !(scope->flow.live[bci] >> local & 1);
}

void slots_load_local(Baseline *self, Kind kind, uint32_t local)
{
    uint32_t index = self->scope->base + local;
    SlotValue *slot = &self->slots[index];
    if (slot->kind != kind)
        slots_set(self, index, (SlotValue){ 0, kind, NO_REGISTER, VALUE_HOME });
    slots_push(self, detach(self, index));
    if (is_dead_at(self->scope, local, self->scope->next_bci))
        slots_set(self, index, UNKNOWN_VALUE);
}

static void load_copies_of(Baseline *self, uint32_t source)
{
    for (uint32_t index = self->scope->base + self->scope->code->max_locals; index < self->top; index++) {
        SlotValue *slot = &self->slots[index];
        if (!(slot->flags & VALUE_COPY) || (uint32_t)slot->payload != source)
            continue;
        RegisterMask pinned = self->pinned;
        SlotValue value = slots_peek(self, index);
        slots_in_register(self, &value);
        value.flags &= ~VALUE_COPY;
        slots_set(self, index, value);
        self->pinned = pinned;
    }
}

void slots_store_local(Baseline *self, Kind kind, uint32_t local)
{
    uint32_t index = self->scope->base + local;
    SlotValue value = slots_pop(self, kind);
    load_copies_of(self, index);
    if (is_dead_at(self->scope, local, self->scope->next_bci)) {
        slots_set(self, index, UNKNOWN_VALUE);
        return;
    }
    if (value.flags & VALUE_COPY) {
        slots_in_register(self, &value);
        value.flags &= ~VALUE_COPY;
    }
    slots_set(self, index, value);

    /* Nothing says when such a local dies, and the collector does not update a dead one. */
    if (local >= TRACKED_LOCALS) {
        send_home(self, index);
        slots_set(self, index, UNKNOWN_VALUE);
    }
}

void slots_forget_dead(Baseline *self, uint32_t bci)
{
    const BaselineScope *scope = self->scope;
    if (!scope->flow.live)
        return;
    for (uint32_t local = 0; local < scope->code->max_locals; local++) {
        if (self->slots[local].kind != KIND_VOID &&
            (local >= TRACKED_LOCALS || is_dead_at(scope, local, bci)))
            slots_set(self, local, UNKNOWN_VALUE);
    }
}

void slots_note_not_null(Baseline *self, SlotValue value)
{
    if ((value.flags & VALUE_COPY) && self->slots[value.payload].kind == KIND_REFERENCE)
        self->slots[value.payload].flags |= VALUE_NOT_NULL;
    if (!(self->occupied & register_bit(value.reg)))
        return;
    for (uint32_t index = 0; index < self->top; index++) {
        if (self->slots[index].reg == value.reg)
            self->slots[index].flags |= VALUE_NOT_NULL;
    }
}

/* ---- Whole states ---- */

SlotState slots_save(Baseline *self)
{
    size_t size = self->top * sizeof(SlotValue);
    return (SlotState){ memcpy(arena_allocate_uninitialized(self->arena, size), self->slots, size),
                        self->top };
}

void slots_restore(Baseline *self, SlotState state)
{
    memset(self->uses, 0, sizeof self->uses);
    self->occupied = 0;
    self->pinned = 0;
    self->logged = 0;
    self->top = state.count;
    for (uint32_t index = 0; index < state.count; index++) {
        self->slots[index] = state.slots[index];
        retain(self, state.slots[index].reg);
    }
}

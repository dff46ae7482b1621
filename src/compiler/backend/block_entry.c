/* block_entry.c: which values a block finds in registers. Its predecessors must then arrange that. */
#include "compiler/backend/allocator.h"

/* With calls in this share of its iterations, a loop gains nothing from holding values across them. */
constexpr float CALLING_SHARE = 0.3F;

/* A value keeps its register at a merge if less than this share of the arrivals must reload it. */
constexpr float RELOAD_SHARE_IF_USED = 0.35F;
constexpr float RELOAD_SHARE_IF_UNUSED = 0.03F;
constexpr uint32_t SOON = 24;

static RegisterSet vacant(const Allocator *allocator, const Value *value)
{
    return value_registers(value) & ~allocator->file.occupied;
}

static void admit(Allocator *allocator, Value *value, Register reg, bool is_saved)
{
    allocator_assign(allocator, value, reg);
    value->is_saved = is_saved;
}

static void enter_method(Allocator *allocator)
{
    VECTOR_FOR_EACH (node, &allocator->block->nodes) {
        if ((*node)->op == IR_PARAMETER && machine_parameter_place(*node).form == OPERAND_REGISTER)
            admit(allocator, machine_value(allocator->machine, *node), machine_parameter_place(*node).base,
                  false);
    }
}

static const RegisterFile *exit_of(const Allocator *allocator, uint32_t predecessor)
{
    return &machine_block(allocator->machine, allocator->block->predecessors.items[predecessor])->exit;
}

static Register register_of_input(const Allocator *allocator, const Node *phi, uint32_t predecessor)
{
    return register_file_find(exit_of(allocator, predecessor),
                              machine_value(allocator->machine, phi->inputs[predecessor]));
}

/* ---- Merges ---- */

static void consider_keeping(Allocator *allocator, Value *value, Register reg)
{
    const Block *block = allocator->block;
    float reloads = 0;
    bool is_saved = true;
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        Register there = register_file_find(exit_of(allocator, i), value);
        if (there == NO_REGISTER)
            reloads += block->predecessors.items[i]->frequency;
        else
            is_saved &= (exit_of(allocator, i)->saved & register_bit(there)) != 0;
    }
    if (reloads > 0) {
        uint32_t distance = allocator_distance(allocator, value);
        if (distance >= FAR_AWAY && (is_saved || value->uses.count == 0) && block->predecessors.count > 1 &&
            reloads > block->frequency * RELOAD_SHARE_IF_UNUSED / 8)
            return;
        if (reloads > block->frequency * (distance < SOON ? RELOAD_SHARE_IF_USED : RELOAD_SHARE_IF_UNUSED))
            return;
    }
    admit(allocator, value, reg, is_saved);
}

static void displace_for(Allocator *allocator, Value *phi)
{
    Value *victim = nullptr;
    uint32_t farthest = allocator_distance(allocator, phi);
    FOR_EACH_REGISTER (reg, value_registers(phi)) {
        uint32_t distance = allocator_distance(allocator, allocator->file.holders[reg]);
        if (distance > farthest) {
            victim = allocator->file.holders[reg];
            farthest = distance;
        }
    }
    if (victim)
        allocator_release(allocator, victim);
}

/* Those that can stay in the register of their likeliest input go first. */
static void place_merge_phis(Allocator *allocator, uint32_t likeliest)
{
    VECTOR_FOR_EACH (node, &allocator->block->phis) {
        Value *phi = machine_value(allocator->machine, *node);
        Register reg = register_of_input(allocator, *node, likeliest);
        if (vacant(allocator, phi) & register_bit(reg))
            admit(allocator, phi, reg, false);
    }
    VECTOR_FOR_EACH (node, &allocator->block->phis) {
        Value *phi = machine_value(allocator->machine, *node);
        if (phi->reg != NO_REGISTER || phi->uses.count == 0)
            continue;
        if (!vacant(allocator, phi))
            displace_for(allocator, phi);
        if (vacant(allocator, phi))
            admit(allocator, phi, allocator_prefer(allocator, phi, vacant(allocator, phi), 0), false);
    }
}

static void enter_merge(Allocator *allocator)
{
    const BlockVector *predecessors = &allocator->block->predecessors;
    uint32_t likeliest = 0;
    for (uint32_t i = 1; i < predecessors->count; i++) {
        if (predecessors->items[i]->frequency > predecessors->items[likeliest]->frequency)
            likeliest = i;
    }
    const RegisterFile *file = exit_of(allocator, likeliest);
    FOR_EACH_REGISTER (reg, file->occupied) {
        Value *value = file->holders[reg];
        if (!bit_set_has(allocator->selected->live_in, value->index))
            continue;
        if (predecessors->count == 1)
            admit(allocator, value, (Register)reg, file->saved & register_bit((Register)reg));
        else
            consider_keeping(allocator, value, (Register)reg);
    }
    place_merge_phis(allocator, likeliest);
}

/* ---- Loops ---- */

typedef struct {
    Value *value;
    Register arrives_in;
    float weight;
} Candidate;

typedef VECTOR(Candidate) Candidates;

/* How often the value is used from the header to `end`, for each run of the header. */
static float weigh(const Allocator *allocator, const Value *value, uint32_t end)
{
    float weight = 0;
    for (uint32_t i = value->next_use; i < value->uses.count && value->uses.items[i].position <= end; i++) {
        if (value->uses.items[i].position > allocator->position)
            weight += value->uses.items[i].frequency;
    }
    return weight / allocator->block->frequency;
}

static void insert_by_weight(const Allocator *allocator, Candidates *candidates, Candidate candidate)
{
    VECTOR_PUSH(allocator->machine->arena, candidates, candidate);
    Candidate *place = &VECTOR_LAST(candidates);
    for (; place != candidates->items && place[-1].weight < candidate.weight; place--)
        *place = place[-1];
    *place = candidate;
}

static Candidates gather_candidates(const Allocator *allocator, RegisterSet registers, bool has_calls)
{
    Machine *machine = allocator->machine;
    const MachineBlock *header = allocator->selected;
    const Loop *loop = allocator->block->loop;
    uint32_t end = has_calls && header->first_call_position
                       ? header->first_call_position
                       : machine_block(machine, loop->last)->last_position;
    Candidates candidates = {};
    VECTOR_FOR_EACH (node, &allocator->block->phis) {
        Value *phi = machine_value(machine, *node);
        float weight = weigh(allocator, phi, end);
        /* In memory, a phi costs a store as well as its loads. */
        if (value_registers(phi) == registers && (weight > 0 || !has_calls))
            insert_by_weight(allocator, &candidates,
                             (Candidate){ phi, register_of_input(allocator, *node, 0), weight + 1 });
    }
    for (uint32_t i = bit_set_next(header->live_in, 0); i != BIT_SET_END && !has_calls;
         i = bit_set_next(header->live_in, i + 1)) {
        Value *value = machine->values.items[i];
        if (value_registers(value) != registers)
            continue;
        Candidate candidate = { value, register_file_find(exit_of(allocator, 0), value),
                                weigh(allocator, value, end) };
        bool passes_through = candidate.arrives_in != NO_REGISTER && loop->is_innermost &&
                              header->call_frequency < allocator->block->frequency * RELOAD_SHARE_IF_UNUSED;
        if (candidate.weight > RELOAD_SHARE_IF_UNUSED || passes_through)
            insert_by_weight(allocator, &candidates, candidate);
    }
    return candidates;
}

static bool is_saved_on_arrival(const Allocator *allocator, const Candidate *candidate)
{
    return candidate->value->node->block != allocator->block &&
           (candidate->arrives_in == NO_REGISTER ||
            (exit_of(allocator, 0)->saved & register_bit(candidate->arrives_in)));
}

/* Invariants get what the loop's own values leave over, and phis all but a few for short-lived values. */
static void enter_loop(Allocator *allocator, RegisterSet registers, uint32_t pressure)
{
    constexpr int32_t WORKING_REGISTERS = 2;
    bool has_calls = allocator->selected->call_frequency > allocator->block->frequency * CALLING_SHARE;
    Candidates candidates = gather_candidates(allocator, registers, has_calls);
    int32_t room = __builtin_popcount(registers) - WORKING_REGISTERS;
    int32_t room_for_invariants = __builtin_popcount(registers) - (int32_t)pressure;
    uint32_t chosen = 0;
    VECTOR_FOR_EACH (candidate, &candidates) {
        bool is_phi = candidate->value->node->block == allocator->block;
        bool is_barely_worth_it = candidate->weight <= RELOAD_SHARE_IF_UNUSED;
        if (room <= 0 || (!is_phi && room_for_invariants <= (is_barely_worth_it ? 1 : 0)))
            continue;
        room--;
        room_for_invariants -= !is_phi;
        candidates.items[chosen++] = *candidate;
    }
    candidates.count = chosen;
    VECTOR_FOR_EACH (candidate, &candidates) {
        if (vacant(allocator, candidate->value) & register_bit(candidate->arrives_in))
            admit(allocator, candidate->value, candidate->arrives_in,
                  is_saved_on_arrival(allocator, candidate));
    }
    VECTOR_FOR_EACH (candidate, &candidates) {
        Value *value = candidate->value;
        if (value->reg == NO_REGISTER)
            admit(allocator, value, allocator_prefer(allocator, value, vacant(allocator, value), 0),
                  is_saved_on_arrival(allocator, candidate));
    }
}

void allocator_enter_block(Allocator *allocator)
{
    const Block *block = allocator->block;
    if (block->predecessors.count == 0) {
        enter_method(allocator);
    } else if (block_is_loop_header(block)) {
        enter_loop(allocator, GENERAL_REGISTERS, allocator->selected->pressure[0]);
        enter_loop(allocator, VECTOR_REGISTERS, allocator->selected->pressure[1]);
    } else {
        enter_merge(allocator);
    }
}

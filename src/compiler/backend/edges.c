/* edges.c: frame slots, and the moves that reconcile one block's registers with the next's. */
#include "compiler/backend/machine.h"

/* How many of the slots that were handed out last are looked at for one that is free again. */
constexpr uint32_t SLOT_SEARCH_LIMIT = 64;

/* The registers whose value the successor expects in a slot where it may not be yet. */
static RegisterSet unsaved_leavers(const MachineBlock *from, const MachineBlock *to)
{
    RegisterSet leavers = 0;
    FOR_EACH_REGISTER (reg, from->exit.occupied & ~from->exit.saved) {
        const Value *value = from->exit.holders[reg];
        if (bit_set_has(to->live_in, value->index) && register_file_find(&to->entry, value) == NO_REGISTER)
            leavers |= register_bit((Register)reg);
    }
    return leavers;
}

static void charge_edge(Machine *machine, const Block *block, const Block *successor)
{
    const MachineBlock *from = machine_block(machine, block);
    const MachineBlock *to = machine_block(machine, successor);
    FOR_EACH_REGISTER (reg, unsaved_leavers(from, to)) {
        from->exit.holders[reg]->needs_slot = true;
        from->exit.holders[reg]->save_cost += block->frequency;
    }
    VECTOR_FOR_EACH (node, &successor->phis) {
        Value *phi = machine_value(machine, *node);
        if (register_file_find(&to->entry, phi) != NO_REGISTER)
            continue;
        phi->needs_slot = true;
        phi->save_cost = __builtin_inff();
        if (phi->first_position > from->last_position)
            phi->first_position = from->last_position;
        if (phi->last_position < from->last_position)
            phi->last_position = from->last_position;
    }
}

typedef struct {
    int32_t offset;
    uint32_t busy_until;
} FrameSlot;

static void assign_slots(Machine *machine)
{
    uint32_t locals = machine->graph->osr_local_count;
    int32_t bottom = locals ? frame_local_offset(locals - 1) : 0;
    VECTOR(FrameSlot) slots = {};
    VECTOR_FOR_EACH (entry, &machine->values) {
        Value *value = *entry;
        if (!value->needs_slot)
            continue;
        value->is_saved_at_definition = value->save_cost >= value->node->block->frequency * 0.99F;
        if (value->node->op == IR_OSR_LOCAL) {
            value->is_saved_at_definition = true;
            value->slot = frame_local_offset((uint32_t)value->node->constant);
            continue;
        }
        if (value->node->type == TYPE_VECTOR) {
            value->slot = bottom -= (int32_t)VECTOR_BYTES;
            continue;
        }
        uint32_t i = slots.count > SLOT_SEARCH_LIMIT ? slots.count - SLOT_SEARCH_LIMIT : 0;
        while (i < slots.count && slots.items[i].busy_until >= value->first_position)
            i++;
        if (i == slots.count)
            VECTOR_PUSH(machine->arena, &slots, { .offset = bottom -= (int32_t)sizeof(Slot) });
        slots.items[i].busy_until = value->last_position;
        value->slot = slots.items[i].offset;
    }
    machine->frame_size = (uint32_t)align_up((size_t)-bottom, FRAME_ALIGNMENT);
    machine->needs_frame |=
        machine->frame_size > 0 || machine->graph->compilation->request.entry_bci != NORMAL_ENTRY;
}

static Operand place_in(const RegisterFile *file, const Value *value)
{
    Register reg = register_file_find(file, value);
    return reg == NO_REGISTER ? at(RBP, value->slot) : in_register(reg);
}

static void add_move(Machine *machine, MachineBlock *from, Operand to, const Value *value)
{
    Move move = { .to = to, .type = value->node->type };
    if (value_is_constant(value))
        move.constant = value->node;
    else
        move.from = place_in(&from->exit, value);
    if (move.constant || !operand_equals(move.to, move.from))
        VECTOR_PUSH(machine->arena, &from->moves, move);
}

static void find_moves(Machine *machine, const Block *block, const Block *successor)
{
    MachineBlock *from = machine_block(machine, block);
    const MachineBlock *to = machine_block(machine, successor);
    FOR_EACH_REGISTER (reg, unsaved_leavers(from, to)) {
        const Value *value = from->exit.holders[reg];
        if (!value->is_saved_at_definition)
            add_move(machine, from, at(RBP, value->slot), value);
    }
    FOR_EACH_REGISTER (reg, to->entry.occupied) {
        if (to->entry.holders[reg]->node->block != successor)
            add_move(machine, from, in_register((Register)reg), to->entry.holders[reg]);
    }
    uint32_t index = block_predecessor_index(successor, block);
    VECTOR_FOR_EACH (phi, &successor->phis)
        add_move(machine, from, place_in(&to->entry, machine_value(machine, *phi)),
                 machine_value(machine, (*phi)->inputs[index]));
}

static void for_each_jump(Machine *machine, void (*visit)(Machine *, const Block *, const Block *))
{
    VECTOR_FOR_EACH (block, &machine->graph->blocks) {
        if (block_terminator(*block)->op == IR_JUMP)
            visit(machine, *block, (*block)->successors.items[0]);
    }
}

void machine_resolve_edges(Machine *machine)
{
    for_each_jump(machine, charge_edge);
    assign_slots(machine);
    for_each_jump(machine, find_moves);
}

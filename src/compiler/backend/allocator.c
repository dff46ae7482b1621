/*
 * allocator.c: register allocation within blocks, as a linear scan that splits on demand.
 *
 * When no register is free, the value whose next use is farthest gives its up, and comes back at that use.
 * A call on a cold path therefore costs the hot path nothing. Whether the stores stay where the values were
 * evicted, or become one at the definition, is decided afterwards from their frequencies.
 */
#include "compiler/backend/allocator.h"

constexpr float COLD_USE_SHARE = 0.1F;
constexpr uint32_t USE_SEARCH_LIMIT = 12;
constexpr uint32_t HINT_DEPTH = 3;

static const UsePoint *upcoming_use(const Allocator *allocator, Value *value)
{
    while (value->next_use < value->uses.count &&
           value->uses.items[value->next_use].position <= allocator->position)
        value->next_use++;
    for (uint32_t i = value->next_use; i < value->uses.count && i < value->next_use + USE_SEARCH_LIMIT; i++) {
        if (value->uses.items[i].frequency >= allocator->block->frequency * COLD_USE_SHARE)
            return &value->uses.items[i];
    }
    return nullptr;
}

uint32_t allocator_distance(const Allocator *allocator, Value *value)
{
    const UsePoint *use = upcoming_use(allocator, value);
    const Loop *loop = allocator->block->loop;
    if (!loop)
        return use ? use->position - allocator->position : 2 * FAR_AWAY;
    uint32_t start = machine_block(allocator->machine, loop->header)->first_position;
    uint32_t end = machine_block(allocator->machine, loop->last)->last_position;
    if (use && use->position <= end)
        return use->position - allocator->position;
    uint32_t previous = value->next_use ? value->uses.items[value->next_use - 1].position : 0;
    if (value->first_position < start && previous >= start)
        return end - allocator->position + previous - start;
    return value->next_use < value->uses.count
               ? FAR_AWAY + value->uses.items[value->next_use].position - allocator->position
               : 2 * FAR_AWAY;
}

/* ---- Choosing ---- */

/* The register that the phis which the value flows into have, or that their other inputs had. */
static RegisterSet wanted_by_phis(const Allocator *allocator, const Value *value, RegisterSet candidates)
{
    const Value *phi = value->phi;
    for (uint32_t depth = 0; phi && depth < HINT_DEPTH; depth++, phi = phi->phi) {
        if (phi->node->block->id <= allocator->block->id && phi != value)
            return candidates & register_bit(register_file_find(
                                    &machine_block(allocator->machine, phi->node->block)->entry, phi));
    }
    for (uint32_t i = 0; value->phi && i < value->phi->node->input_count && i < USE_SEARCH_LIMIT; i++) {
        const Value *other = machine_value(allocator->machine, value->phi->node->inputs[i]);
        if (!value_is_constant(other) && (candidates & register_bit(other->last_register)))
            return register_bit(other->last_register);
    }
    return 0;
}

static RegisterSet narrow_to(RegisterSet candidates, RegisterSet preferred)
{
    return candidates & preferred ? candidates & preferred : candidates;
}

Register allocator_prefer(const Allocator *allocator, Value *value, RegisterSet candidates,
                          RegisterSet reusable)
{
    constexpr RegisterSet FOR_ARGUMENTS = 1U << RDI | 1U << RSI | 1U << RDX | 1U << RCX;
    const Loop *loop = allocator->block->loop;
    const RegisterFile *at_header = loop ? &machine_block(allocator->machine, loop->header)->entry : nullptr;
    if (!value_is_constant(value)) {
        if (at_header)
            candidates = narrow_to(candidates, register_bit(register_file_find(at_header, value)));
        const UsePoint *use = upcoming_use(allocator, value);
        candidates = narrow_to(candidates, use ? register_bit(use->wanted) : 0);
        candidates = narrow_to(candidates, wanted_by_phis(allocator, value, candidates));
        candidates = narrow_to(candidates, register_bit(value->last_register));
    }
    candidates = narrow_to(candidates, reusable);
    if (at_header)
        candidates = narrow_to(candidates, ~at_header->occupied);
    return register_first(narrow_to(candidates, ~FOR_ARGUMENTS));
}

void allocator_assign(Allocator *allocator, Value *value, Register reg)
{
    allocator->file.holders[reg] = value;
    allocator->file.occupied |= register_bit(reg);
    value->reg = reg;
    value->last_register = reg;
}

void allocator_release(Allocator *allocator, Value *value)
{
    allocator->file.occupied &= ~register_bit(value->reg);
    value->reg = NO_REGISTER;
}

static void add_step(Allocator *allocator, StepKind kind, Value *value, Register reg)
{
    VECTOR_PUSH(allocator->machine->arena, &allocator->selected->steps, { kind, reg, { value } });
}

static void save(Allocator *allocator, Value *value)
{
    if (value->is_saved || value_is_constant(value))
        return;
    add_step(allocator, STEP_SAVE, value, value->reg);
    value->is_saved = true;
    value->needs_slot = true;
    value->save_cost += allocator->block->frequency;
}

static void evict(Allocator *allocator, Value *value)
{
    save(allocator, value);
    add_step(allocator, STEP_DROP, value, value->reg);
    allocator_release(allocator, value);
}

static RegisterSet free_registers(const Allocator *allocator, RegisterSet allowed)
{
    return allowed & ~(allocator->file.occupied | allocator->locked);
}

/* Returns the free ones among `allowed`, having freed one if there was none. */
static RegisterSet make_room(Allocator *allocator, RegisterSet allowed)
{
    if (free_registers(allocator, allowed))
        return free_registers(allocator, allowed);
    Value *victim = nullptr;
    uint32_t farthest = 0;
    FOR_EACH_REGISTER (reg, allowed & ~allocator->locked) {
        Value *value = allocator->file.holders[reg];
        uint32_t distance = allocator_distance(allocator, value) << value->is_saved;
        if (distance >= farthest) {
            victim = value;
            farthest = distance;
        }
    }
    CHECK(victim);
    evict(allocator, victim);
    return free_registers(allocator, allowed);
}

static void place(Allocator *allocator, Value *value, RegisterSet candidates)
{
    Register reg = allocator_prefer(allocator, value, candidates, 0);
    if (value->reg == NO_REGISTER)
        value->is_saved = true;
    allocator_release(allocator, value);
    allocator_assign(allocator, value, reg);
    add_step(allocator, STEP_PLACE, value, reg);
}

/* ---- Instructions ---- */

/* Whether only the instruction's operands still need the value. */
static bool is_last_use(const Instruction *instruction, const Value *value)
{
    for (uint32_t i = instruction->outliving_count; i < instruction->dying.count; i++) {
        if (instruction->dying.items[i] == value)
            return true;
    }
    return value_is_constant(value);
}

static void release_dying(Allocator *allocator, const Instruction *instruction)
{
    VECTOR_FOR_EACH (value, &instruction->dying) {
        allocator_release(allocator, *value);
        if ((*value)->last_position < instruction->position)
            (*value)->last_position = instruction->position;
    }
    for (uint32_t i = 0; i < instruction->use_count; i++) {
        if (value_is_constant(instruction->uses[i].value))
            allocator_release(allocator, instruction->uses[i].value);
    }
}

static void define_result(Allocator *allocator, Instruction *instruction, Register reg)
{
    Value *result = machine_value(allocator->machine, instruction->node);
    instruction->result = reg;
    allocator_assign(allocator, result, reg);
    result->is_saved = false;
}

static void run(Allocator *allocator, Instruction *instruction)
{
    VECTOR_PUSH(allocator->machine->arena, &allocator->selected->steps,
                { STEP_RUN, NO_REGISTER, { .instruction = instruction } });
}

/* The arguments stay where they are, since the emitter moves them all at once. */
static void allocate_call(Allocator *allocator, Instruction *instruction)
{
    FOR_EACH_REGISTER (reg, allocator->file.occupied & instruction->clobbers) {
        Value *value = allocator->file.holders[reg];
        RegisterSet safe = free_registers(allocator, value_registers(value) & ~instruction->clobbers);
        if (is_last_use(instruction, value))
            continue;
        if (safe && !value->is_saved)
            place(allocator, value, safe);
        else
            save(allocator, value);
    }
    run(allocator, instruction);
    FOR_EACH_REGISTER (reg, allocator->file.occupied & instruction->clobbers)
        allocator_release(allocator, allocator->file.holders[reg]);
    if (instruction->node->type != TYPE_VOID) {
        Value *result = machine_value(allocator->machine, instruction->node);
        RegisterSet candidates = free_registers(allocator, value_registers(result));
        define_result(allocator, instruction,
                      allocator_prefer(allocator, result, candidates, register_bit(XMM0)));
    }
    release_dying(allocator, instruction);
}

static void vacate_clobbered(Allocator *allocator, const Instruction *instruction)
{
    allocator->locked |= instruction->clobbers;
    FOR_EACH_REGISTER (reg, allocator->file.occupied & instruction->clobbers) {
        Value *value = allocator->file.holders[reg];
        RegisterSet candidates = free_registers(allocator, value_registers(value));
        if (candidates)
            place(allocator, value, candidates);
        else
            evict(allocator, value);
    }
}

static void place_operands(Allocator *allocator, const Instruction *instruction)
{
    const Use *end = instruction->uses + instruction->use_count;
    for (const Use *use = instruction->uses; use != end; use++)
        allocator->locked |= register_bit(use->value->reg);
    for (const Use *use = instruction->uses; use != end; use++) {
        Value *value = use->value;
        if (value->reg != NO_REGISTER)
            continue;
        bool is_worth_loading = !value_is_constant(value) && !is_last_use(instruction, value) &&
                                __builtin_popcount(free_registers(allocator, value_registers(value))) > 2 &&
                                allocator_distance(allocator, value) < USE_SEARCH_LIMIT;
        if (use->needs_register || is_worth_loading)
            place(allocator, value, make_room(allocator, value_registers(value)));
        allocator->locked |= register_bit(value->reg);
    }
}

/* A null check fails before its instruction has written anything, so its state may share a register too. */
static bool may_overwrite(const Instruction *instruction, const Value *value)
{
    for (uint32_t i = 0; i < instruction->outliving_count; i++) {
        if (instruction->dying.items[i] == value)
            return true;
    }
    return is_last_use(instruction, value);
}

static void allocate_result(Allocator *allocator, Instruction *instruction)
{
    Value *result = machine_value(allocator->machine, instruction->node);
    RegisterSet allowed = value_registers(result);
    RegisterSet reusable = instruction->clobbers;
    for (uint32_t i = 0; i < instruction->reusable_count; i++) {
        if (may_overwrite(instruction, instruction->uses[i].value))
            reusable |= register_bit(instruction->uses[i].value->reg);
    }
    reusable &= allowed;
    RegisterSet candidates =
        reusable ? reusable | free_registers(allocator, allowed) : make_room(allocator, allowed);
    Register reg = allocator_prefer(allocator, result, candidates, reusable);
    if (allocator->file.occupied & register_bit(reg))
        allocator_release(allocator, allocator->file.holders[reg]);
    define_result(allocator, instruction, reg);
}

static void allocate_instruction(Allocator *allocator, Instruction *instruction)
{
    const Node *node = instruction->node;
    allocator->position = instruction->position;
    allocator->locked = 0;
    if (node_is(node, IS_CALL)) {
        allocate_call(allocator, instruction);
        return;
    }
    if (node->op == IR_PARAMETER && machine_parameter_place(node).form == OPERAND_REGISTER) {
        release_dying(allocator, instruction);
        return;
    }
    vacate_clobbered(allocator, instruction);
    place_operands(allocator, instruction);
    for (uint32_t i = 0; i < instruction->temporary_count; i++) {
        instruction->temporaries[i] = register_first(make_room(allocator, GENERAL_REGISTERS));
        allocator->locked |= register_bit(instruction->temporaries[i]);
    }
    if (node->type != TYPE_VOID)
        allocate_result(allocator, instruction);
    run(allocator, instruction);
    release_dying(allocator, instruction);
}

static RegisterFile current_file(const Allocator *allocator)
{
    RegisterFile file = allocator->file;
    file.saved = 0;
    FOR_EACH_REGISTER (reg, file.occupied)
        file.saved |= file.holders[reg]->is_saved ? register_bit((Register)reg) : 0;
    return file;
}

void machine_allocate_registers(Machine *machine)
{
    Allocator allocator = { .machine = machine };
    BitSet live = bit_set_create(machine->arena, machine->values.count + 1);
    VECTOR_FOR_EACH (block, &machine->graph->blocks) {
        MachineBlock *selected = machine_block(machine, *block);
        allocator.block = *block;
        allocator.selected = selected;
        allocator.position = selected->first_position;
        machine_find_deaths(machine, *block, live);
        allocator_enter_block(&allocator);
        selected->entry = current_file(&allocator);
        VECTOR_FOR_EACH (instruction, &selected->instructions)
            allocate_instruction(&allocator, instruction);
        selected->exit = current_file(&allocator);
        FOR_EACH_REGISTER (reg, allocator.file.occupied)
            allocator_release(&allocator, allocator.file.holders[reg]);
    }
}

/* emitter.c: replays the allocator's steps block by block, and writes the frame, calls and control flow. */
#include "compiler/backend/emitter.h"

constexpr uint32_t LOOP_ALIGNMENT = 32;

/* ---- Where values are ---- */

static void vacate(Emitter *emitter, Register reg)
{
    Value *holder = emitter->holders[reg];
    if (holder && holder->reg == reg)
        holder->reg = NO_REGISTER;
    emitter->holders[reg] = nullptr;
}

static void vacate_all(Emitter *emitter, RegisterSet registers)
{
    FOR_EACH_REGISTER (reg, registers)
        vacate(emitter, (Register)reg);
}

static void occupy(Emitter *emitter, Register reg, Value *value, bool is_saved)
{
    vacate(emitter, reg);
    emitter->holders[reg] = value;
    value->reg = reg;
    value->is_saved = is_saved;
}

static void store_in_slot(Emitter *emitter, const Value *value)
{
    emitter_move(emitter, emitter_move_of(emitter, at(RBP, value->slot), value->node));
}

/* ---- Calls ---- */

static void pass_arguments(Emitter *emitter, const Node *call)
{
    Move *moves = ARENA_ARRAY(emitter->arena, Move, call->input_count);
    ArgumentCursor cursor = {};
    for (uint32_t i = 0; i < call->input_count; i++) {
        Operand place = argument_next(&cursor, kind_of_type(call->inputs[i]->type));
        if (call->op == IR_CALL_RUNTIME)
            place = at_runtime_argument(i);
        if (call->op == IR_CALL_RUNTIME && call->constant == ROUTINE_NEW_MULTI_ARRAY && i >= 2)
            place = at(THREAD_REGISTER,
                       (int32_t)(offsetof(ThreadHead, integer_arguments) + (i - 2) * sizeof(Slot)));
        moves[i] = emitter_move_of(emitter, place, call->inputs[i]);
    }
    emitter_move_all(emitter, moves, call->input_count);
}

/* Until the code is complete, a site's `landing_pad` is the index of a label. */
static CodeSite describe_call(Emitter *emitter)
{
    CodeSite site = emitter_describe(emitter);
    if (emitter->instruction[1].node->op == IR_CATCH)
        site.landing_pad = emitter_label(emitter, emitter->block->successors.items[1]).index;
    return site;
}

static void call_interface(Emitter *emitter, const Node *call, CodeSite site)
{
    Graph *graph = emitter->machine->graph;
    ClassId interface = oracle_method(graph->oracle, (MethodId){ (uint32_t)call->constant })->holder;
    SlowPath miss = {
        .entry = label_new(emitter->assembler),
        .routine = ROUTINE_THROW_NOT_IMPLEMENTING,
        .arguments = { { .to = at_runtime_argument(0), .from = in_register(RDI), .type = TYPE_REFERENCE },
                       { .to = at_runtime_argument(1), .constant = graph_class(graph, interface) } },
        .argument_count = 2,
        .site = site,
        .has_site = true,
    };
    VECTOR_PUSH(emitter->arena, &emitter->slow_paths, miss);
    sequence_call_interface(emitter->assembler, interface, call->dispatch_index, miss.entry);
}

static void call_method(Emitter *emitter, const Node *call, CodeSite site)
{
    Assembler *assembler = emitter->assembler;
    if (call->dispatch == DISPATCH_STATIC || call->dispatch == DISPATCH_DIRECT) {
        sequence_call_method(assembler, (MethodId){ (uint32_t)call->constant });
        return;
    }
    emit_move(assembler, WIDTH_32, RAX, at_class_of(RDI));
    if (call->dispatch == DISPATCH_VIRTUAL)
        sequence_call_virtual(assembler, call->dispatch_index);
    else
        call_interface(emitter, call, site);
}

static void emit_call(Emitter *emitter, const Node *call, Register result)
{
    pass_arguments(emitter, call);
    vacate_all(emitter, emitter->instruction->clobbers);
    if (emitter->machine->graph->uses_vector_api)
        emit_zero_upper_lanes(emitter->assembler);
    CodeSite site = call->state ? describe_call(emitter) : (CodeSite){};
    if (call->op == IR_CALL)
        call_method(emitter, call, site);
    else
        emit_call_routine(emitter->assembler, (Routine)call->constant);
    if (call->state)
        emitter_add_site(emitter, site);
    if (call->type == TYPE_VOID)
        return;
    Operand from = call->op == IR_CALL_RUNTIME ? AT_THREAD(result)
                                               : in_register(type_is_floating(call->type) ? XMM0 : RAX);
    emitter_move(emitter, (Move){ .to = in_register(result), .from = from, .type = call->type });
}

/* ---- Control flow ---- */

static bool falls_into(const Emitter *emitter, const Block *successor)
{
    return machine_block(emitter->machine, successor)->destination == emitter->next_block;
}

static void go_to(Emitter *emitter, const Block *successor)
{
    if (!falls_into(emitter, successor))
        emit_jump(emitter->assembler, emitter_label(emitter, successor));
}

static void emit_branch(Emitter *emitter, const Node *node)
{
    Block **successors = emitter->block->successors.items;
    Condition condition = emit_relation(emitter, node);
    bool is_inverted =
        falls_into(emitter, successors[0]) ||
        (!falls_into(emitter, successors[1]) && successors[1]->probability > successors[0]->probability);
    emit_jump_if(emitter->assembler, is_inverted ? condition_negate(condition) : condition,
                 emitter_label(emitter, successors[is_inverted]));
    go_to(emitter, successors[!is_inverted]);
}

static void emit_switch(Emitter *emitter, const Node *node)
{
    Assembler *assembler = emitter->assembler;
    Label table = label_new(assembler);
    VECTOR_PUSH(emitter->arena, &emitter->tables, { table, emitter->block });
    emit_load_address(assembler, WIDTH_32, SCRATCH, at_label(table));
    emit_move(assembler, WIDTH_32, SCRATCH,
              at_indexed(SCRATCH, emitter_register(emitter, node->inputs[0]), 2, 0));
    emit_jump_indirect(assembler, in_register(SCRATCH));
}

static void emit_terminator(Emitter *emitter, const Node *node)
{
    Assembler *assembler = emitter->assembler;
    MachineBlock *selected = machine_block(emitter->machine, emitter->block);
    switch (node->op) {
    case IR_JUMP:
    case IR_CATCH:
        emitter_move_all(emitter, selected->moves.items, selected->moves.count);
        go_to(emitter, emitter->block->successors.items[0]);
        break;
    case IR_BRANCH:
        emit_branch(emitter, node);
        break;
    case IR_SWITCH:
        emit_switch(emitter, node);
        break;
    case IR_RETURN:
        if (node->input_count)
            emitter_load(emitter, type_is_floating(node->inputs[0]->type) ? XMM0 : RAX, node->inputs[0]);
        if (emitter->machine->graph->uses_vector_api)
            emit_zero_upper_lanes(assembler);
        if (emitter->machine->needs_frame)
            emit_leave(assembler);
        emit_return(assembler);
        break;
    case IR_DEOPTIMIZE:
        emit_jump(assembler, emitter_exit(emitter, node));
        break;
    default:
        emit_breakpoint(assembler);
    }
}

static void emit_poll(Emitter *emitter)
{
    const SlowPath *path = emitter_slow_path(
        emitter, emitter->machine->graph->reads_session ? ROUTINE_POLL_IN_SESSION : ROUTINE_POLL);
    sequence_poll(emitter->assembler, path->entry);
    label_bind(emitter->assembler, path->resume);
}

static void emit_input(Emitter *emitter, const Node *node, Register result)
{
    Operand from = node->op == IR_PARAMETER        ? machine_parameter_place(node)
                   : node->op == IR_OSR_LOCAL      ? at(RBP, frame_local_offset((uint32_t)node->constant))
                   : node->op == IR_EXCEPTION      ? AT_THREAD(exception)
                   : node->op == IR_CURRENT_THREAD ? AT_THREAD(current_thread)
                                                   : at(THREAD_REGISTER, (int32_t)node->constant);
    emitter_move(emitter, (Move){ .to = in_register(result), .from = from, .type = node->type });
    if (node->op == IR_EXCEPTION)
        emit_store_immediate(emitter->assembler, WIDTH_32, from, 0);
}

static void emit_arithmetic(Emitter *emitter, const Node *node, Register result)
{
    if (node->type == TYPE_VECTOR || node->inputs[0]->type == TYPE_VECTOR)
        emit_vector_node(emitter, node, result);
    else if (node->op >= IR_CONVERT)
        emit_conversion_node(emitter, node, result);
    else if (type_is_floating(node->type))
        emit_floating_node(emitter, node, result);
    else
        emit_integer_node(emitter, node, result);
}

static void emit_node(Emitter *emitter, const Node *node, Register result)
{
    switch (node->op) {
    case IR_PARAMETER:
    case IR_OSR_LOCAL:
    case IR_EXCEPTION:
    case IR_CURRENT_THREAD:
    case IR_LOAD_THREAD:
        emit_input(emitter, node, result);
        break;
    case IR_ADD ... IR_REINTERPRET:
    case IR_BROADCAST ... IR_REDUCE:
        emit_arithmetic(emitter, node, result);
        break;
    case IR_ORDER ... IR_SELECT:
        emit_choice_node(emitter, node, result);
        break;
    case IR_NEW ... IR_UNLOCK:
        emit_object_node(emitter, node, result);
        break;
    case IR_POLL:
        emit_poll(emitter);
        break;
    case IR_GUARD:
        Condition fails = condition_negate(emit_relation(emitter, node));
        emit_jump_if(emitter->assembler, fails, emitter_exit(emitter, node));
        break;
    case IR_CALL ... IR_CALL_LEAF:
        emit_call(emitter, node, result);
        break;
    case IR_JUMP ... IR_UNREACHABLE:
        emit_terminator(emitter, node);
        break;
    default:
        emit_memory_node(emitter, node, result);
    }
}

/* ---- Blocks ---- */

static void run_instruction(Emitter *emitter, const Instruction *instruction)
{
    emitter->instruction = instruction;
    emit_node(emitter, instruction->node, instruction->result);
    for (uint32_t i = 0; i < instruction->use_count; i++) {
        Value *value = instruction->uses[i].value;
        if (value_is_constant(value) && value->reg != NO_REGISTER)
            vacate(emitter, value->reg);
    }
    if (instruction->result == NO_REGISTER)
        return;
    Value *result = machine_value(emitter->machine, instruction->node);
    occupy(emitter, instruction->result, result, false);
    if (result->is_saved_at_definition && result->node->op != IR_OSR_LOCAL)
        store_in_slot(emitter, result);
}

static void take_step(Emitter *emitter, const Step *step)
{
    Value *value = step->value;
    switch (step->kind) {
    case STEP_PLACE:
        emitter_load(emitter, step->reg, value->node);
        occupy(emitter, step->reg, value, value->reg == NO_REGISTER || value->is_saved);
        break;
    case STEP_SAVE:
        if (!value->is_saved_at_definition)
            store_in_slot(emitter, value);
        value->is_saved = true;
        break;
    case STEP_DROP:
        vacate(emitter, step->reg);
        break;
    case STEP_RUN:
        run_instruction(emitter, step->instruction);
    }
}

static void emit_block(Emitter *emitter, const Block *block)
{
    const MachineBlock *selected = machine_block(emitter->machine, block);
    emitter->block = block;
    if (selected->is_aligned)
        emit_align(emitter->assembler, LOOP_ALIGNMENT);
    label_bind(emitter->assembler, selected->label);
    vacate_all(emitter, ALL_REGISTERS);
    FOR_EACH_REGISTER (reg, selected->entry.occupied) {
        Value *value = selected->entry.holders[reg];
        occupy(emitter, (Register)reg, value, selected->entry.saved & register_bit((Register)reg));
        if (value->node->block == block && value->is_saved_at_definition)
            store_in_slot(emitter, value);
    }
    VECTOR_FOR_EACH (step, &selected->steps)
        take_step(emitter, step);
}

static void emit_body(Emitter *emitter)
{
    const BlockVector *layout = &emitter->machine->layout;
    VECTOR_FOR_EACH (block, layout)
        machine_block(emitter->machine, *block)->label = label_new(emitter->assembler);
    for (uint32_t i = 0; i < layout->count; i++) {
        emitter->next_block = i + 1 < layout->count ? layout->items[i + 1] : nullptr;
        emit_block(emitter, layout->items[i]);
    }
}

void machine_emit(Machine *machine)
{
    Compilation *compilation = machine->graph->compilation;
    Assembler assembler;
    assembler_start(&assembler, compilation, machine->values.count * 16 + 256);
    Emitter emitter = {
        .assembler = &assembler, .machine = machine, .arena = machine->arena, .code = &compilation->code
    };
    bool checks_stack = machine->needs_frame && compilation->request.entry_bci == NORMAL_ENTRY;
    Label overflow = label_new(&assembler);
    if (checks_stack)
        sequence_enter_frame(&assembler, machine->frame_size, overflow);
    else if (machine->needs_frame)
        emit_load_address(&assembler, WIDTH_64, RSP, at(RBP, -(int32_t)machine->frame_size));
    emit_body(&emitter);
    emitter_write_slow_paths(&emitter);
    if (checks_stack) {
        /* The entry stays intact for a caller that was already on its way in. */
        for (uint32_t i = 0; i < CALL_INSTRUCTION_BYTES; i++)
            emit_breakpoint(&assembler);
        label_bind(&assembler, overflow);
        sequence_decline_call(&assembler, compilation->request.method);
    }
    assembler_end_instructions(&assembler);
    emitter_write_data(&emitter);
    assembler_finish(&assembler);
    compilation->code.frame_size = machine->frame_size;
    VECTOR_FOR_EACH (site, &compilation->code.sites) {
        if (site->landing_pad)
            site->landing_pad = label_offset(&assembler, (Label){ site->landing_pad });
    }
}

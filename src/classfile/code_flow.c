#include "classfile/code_flow.h"

#include "base/vector.h"
#include "classfile/descriptor.h"
#include "classfile/handler_index.h"
#include "classfile/successors.h"

typedef struct {
    Arena *arena;
    const ClassFile *file;
    const Bytecode *code;
    HandlerIndex handlers;
    BitSet reached_rows;
    OperandFlow flow;
    VECTOR(uint16_t) pending;
    const OperandStack *stack;
    uint32_t bci;
} Simulation;

static const OperandStack empty_stack = { .below = &empty_stack };

static void complain(Simulation *simulation, const char *problem)
{
    if (!simulation->flow.complaint)
        simulation->flow.complaint =
            arena_format(simulation->arena, "%s at offset %u", problem, simulation->bci);
}

static void push_slot(Simulation *simulation, bool is_reference, uint32_t producer)
{
    OperandStack *top = arena_allocate_uninitialized(simulation->arena, sizeof *top);
    *top =
        (OperandStack){ simulation->stack, simulation->stack->depth + 1, (uint16_t)producer, is_reference };
    simulation->stack = top;
    if (top->depth > simulation->code->max_stack)
        complain(simulation, "Operand stack overflow");
}

static const OperandStack *pop_slot(Simulation *simulation)
{
    const OperandStack *top = simulation->stack;
    if (top->depth == 0)
        complain(simulation, "Operand stack underflow");
    simulation->stack = top->below;
    return top;
}

static void push(Simulation *simulation, Kind kind)
{
    for (uint32_t i = kind_slots(kind); i > 0; i--)
        push_slot(simulation, kind == KIND_REFERENCE, simulation->bci);
}

static void pop(Simulation *simulation, Kind kind)
{
    for (uint32_t i = kind_slots(kind); i > 0; i--) {
        if (pop_slot(simulation)->is_reference != (kind == KIND_REFERENCE))
            complain(simulation, "Bad type on operand stack");
    }
}

static Kind kind_of_effect(char letter)
{
    return letter == 'A' ? KIND_REFERENCE : kind_of_letter(letter);
}

static void apply_effect(Simulation *simulation, const char *effect)
{
    const char *colon = strchr(effect, ':');
    for (const char *letter = colon; letter > effect; letter--)
        pop(simulation, kind_of_effect(letter[-1]));
    if (colon[1])
        push(simulation, kind_of_effect(colon[1]));
}

/* Pops `count` slots, and pushes those that `order` names, where 0 was the top. */
static void shuffle(Simulation *simulation, uint32_t count, const char *order)
{
    const OperandStack *popped[4];
    for (uint32_t i = 0; i < count; i++)
        popped[i] = pop_slot(simulation);
    for (; *order; order++)
        push_slot(simulation, popped[*order - '0']->is_reference, popped[*order - '0']->producer);
}

static Kind constant_kind(const ClassFile *file, uint16_t index)
{
    switch (constant_tag(file, index)) {
    case TAG_INTEGER:
    case TAG_FLOAT:
        return KIND_INT;
    case TAG_LONG:
    case TAG_DOUBLE:
        return KIND_LONG;
    case TAG_FIELD:
    case TAG_DYNAMIC:
        return kind_of_letter(constant_member_descriptor(file, index).text[0]);
    default:
        return KIND_REFERENCE;
    }
}

static void simulate_call(Simulation *simulation, const uint8_t *at)
{
    Kind parameters[UINT8_MAX + 1];
    uint32_t count = 0;
    if (*at != OP_INVOKESTATIC && *at != OP_INVOKEDYNAMIC)
        parameters[count++] = KIND_REFERENCE;
    const char *type = constant_member_descriptor(simulation->file, read_u2(at + 1)).text + 1;
    for (; *type != ')'; type = descriptor_skip_type(type))
        parameters[count++] = kind_of_letter(*type);
    while (count > 0)
        pop(simulation, parameters[--count]);
    push(simulation, kind_of_letter(type[1]));
}

static void simulate_field(Simulation *simulation, const uint8_t *at)
{
    Kind kind = constant_kind(simulation->file, read_u2(at + 1));
    bool stores = *at == OP_PUTSTATIC || *at == OP_PUTFIELD;
    if (stores)
        pop(simulation, kind);
    if (*at >= OP_GETFIELD)
        pop(simulation, KIND_REFERENCE);
    if (!stores)
        push(simulation, kind);
}

static void simulate(Simulation *simulation, const uint8_t *at)
{
    static const struct {
        uint8_t count;
        char order[7];
    } shuffles[] = { { 1, "" },     { 2, "" },      { 1, "00" },     { 2, "010" }, { 3, "0210" },
                     { 2, "1010" }, { 3, "10210" }, { 4, "103210" }, { 2, "01" } };
    switch (*at) {
    case OP_POP ... OP_SWAP:
        shuffle(simulation, shuffles[*at - OP_POP].count, shuffles[*at - OP_POP].order);
        break;
    case OP_LDC ... OP_LDC2_W:
        push(simulation, constant_kind(simulation->file, *at == OP_LDC ? at[1] : read_u2(at + 1)));
        break;
    case OP_GETSTATIC ... OP_PUTFIELD:
        simulate_field(simulation, at);
        break;
    case OP_INVOKEVIRTUAL ... OP_INVOKEDYNAMIC:
        simulate_call(simulation, at);
        break;
    case OP_MULTIANEWARRAY:
        for (uint32_t i = 0; i < at[3]; i++)
            pop(simulation, KIND_INT);
        push(simulation, KIND_REFERENCE);
        break;
    case OP_CHECKCAST: /* keeps its operand's producer */
        if (!simulation->stack->is_reference)
            complain(simulation, "Bad type on operand stack");
        break;
    default:
        apply_effect(simulation, opcode_table[at[*at == OP_WIDE]].effect);
    }
}

/*
 * A stack map may call a slot "top", and then paths can bring a reference and a number to it. Nothing can use
 * such a slot, so it counts as a number. The chain is copied, since earlier instructions share it.
 */
static const OperandStack *without_disputed_references(Arena *arena, const OperandStack *known,
                                                       const OperandStack *other)
{
    OperandStack *copies = ARENA_ARRAY(arena, OperandStack, known->depth);
    for (OperandStack *copy = copies; known->depth > 0; copy++) {
        *copy = (OperandStack){ known->depth > 1 ? copy + 1 : &empty_stack, known->depth, NO_PRODUCER,
                                known->is_reference && other->is_reference };
        known = known->below;
        other = other->below;
    }
    return copies;
}

static void enqueue(Simulation *simulation, uint32_t target, const OperandStack *stack)
{
    simulation->flow.before[target] = stack;
    VECTOR_PUSH(simulation->arena, &simulation->pending, (uint16_t)target);
}

static void merge(Simulation *simulation, uint32_t target)
{
    const OperandStack *known = simulation->flow.before[target];
    bool is_disputed = false;
    for (const OperandStack *slot = known, *other = simulation->stack; slot != other; other = other->below) {
        is_disputed |= slot->is_reference && !other->is_reference;
        if (slot->producer != other->producer)
            ((OperandStack *)slot)->producer = NO_PRODUCER;
        slot = slot->below;
    }
    if (is_disputed)
        enqueue(simulation, target, without_disputed_references(simulation->arena, known, simulation->stack));
}

static void reach(Simulation *simulation, uint32_t target)
{
    if (target >= simulation->code->length)
        complain(simulation, "Control flow falls off the end of the code");
    else if (!simulation->flow.before[target])
        enqueue(simulation, target, simulation->stack);
    else if (simulation->flow.before[target]->depth != simulation->stack->depth)
        complain(simulation, "Inconsistent operand stacks");
    else
        merge(simulation, target);
}

static void reach_successors(Simulation *simulation)
{
    Successors successors = successors_of(simulation->code->bytes, simulation->bci);
    for (uint32_t i = 0; i < successors.count; i++)
        reach(simulation, successor_at(&successors, i));
}

/* A handler that covers only dead code is dead too, and in an old class file it may be nonsense. */
static void reach_handlers(Simulation *simulation)
{
    HANDLERS_NEAR (number, &simulation->handlers, simulation->bci) {
        const ExceptionHandler *row = &simulation->code->handlers[*number];
        if (!handler_covers(row, simulation->bci) || bit_set_has(simulation->reached_rows, *number))
            continue;
        bit_set_add(simulation->reached_rows, *number);
        simulation->stack = &empty_stack;
        push_slot(simulation, true, NO_PRODUCER);
        reach(simulation, row->handler);
    }
}

OperandFlow code_flow_operands(Arena *arena, const ClassFile *file, const Bytecode *code)
{
    Simulation simulation = { .arena = arena,
                              .file = file,
                              .code = code,
                              .handlers = handler_index_create(arena, code),
                              .reached_rows = bit_set_create(arena, code->handler_count),
                              .stack = &empty_stack };
    simulation.flow.before = ARENA_ARRAY(arena, const OperandStack *, code->length);
    reach(&simulation, 0);
    while (simulation.pending.count > 0 && !simulation.flow.complaint) {
        simulation.bci = VECTOR_POP(&simulation.pending);
        reach_handlers(&simulation);
        simulation.stack = simulation.flow.before[simulation.bci];
        simulate(&simulation, code->bytes + simulation.bci);
        reach_successors(&simulation);
    }
    return simulation.flow;
}

/* ---- Return addresses ---- */

/* No instruction that pushes can start there, since another must follow it. */
constexpr uint16_t ADDRESS_PRODUCER = NO_PRODUCER - 1;

static bool holds_return_address(const OperandStack *stack)
{
    while (stack->depth > 0 && stack->producer != ADDRESS_PRODUCER)
        stack = stack->below;
    return stack->depth > 0;
}

/* What lies below the address is not known, so popping it draws complaints, which do not matter here. */
int32_t code_flow_return_address_home(const ClassFile *file, const Bytecode *code, uint32_t entry)
{
    SCRATCH_ARENA(arena);
    Simulation simulation = { .arena = &arena, .file = file, .code = code, .stack = &empty_stack };
    simulation.flow.before = ARENA_ARRAY(&arena, const OperandStack *, code->length);
    push_slot(&simulation, true, ADDRESS_PRODUCER);
    reach(&simulation, entry);
    int32_t home = ADDRESS_IS_DROPPED;
    while (simulation.pending.count > 0) {
        simulation.bci = VECTOR_POP(&simulation.pending);
        simulation.stack = simulation.flow.before[simulation.bci];
        LocalAccess local = bytecode_local_access(code->bytes, simulation.bci);
        bool is_stored = local.action == LOCAL_STORE && simulation.stack->producer == ADDRESS_PRODUCER;
        bool calls_another = opcode_table[code->bytes[simulation.bci]].flow == FLOW_SUBROUTINE;
        if (calls_another || (is_stored && home != ADDRESS_IS_DROPPED && home != local.index))
            return ADDRESS_IS_UNTRACEABLE;
        home = is_stored ? local.index : home;
        simulate(&simulation, code->bytes + simulation.bci);
        if (holds_return_address(simulation.stack))
            reach_successors(&simulation);
    }
    return home;
}

#include "classfile/code_flow.h"

#include "base/vector.h"
#include "classfile/descriptor.h"

typedef struct {
    Arena *arena;
    const ClassFile *file;
    const Bytecode *code;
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

static void reach(Simulation *simulation, uint32_t target)
{
    if (target >= simulation->code->length) {
        complain(simulation, "Control flow falls off the end of the code");
        return;
    }
    const OperandStack *known = simulation->flow.before[target];
    if (!known) {
        simulation->flow.before[target] = simulation->stack;
        VECTOR_PUSH(simulation->arena, &simulation->pending, (uint16_t)target);
        return;
    }
    for (const OperandStack *other = simulation->stack; known != other; other = other->below) {
        if (known->depth != other->depth || known->is_reference != other->is_reference) {
            complain(simulation, "Inconsistent operand stacks");
            return;
        }
        if (known->producer != other->producer)
            ((OperandStack *)known)->producer = NO_PRODUCER;
        known = known->below;
    }
}

static void reach_successors(Simulation *simulation)
{
    const uint8_t *bytes = simulation->code->bytes;
    uint32_t bci = simulation->bci;
    Flow flow = opcode_table[bytes[bci]].flow;
    if (flow == FLOW_BRANCH || flow == FLOW_JUMP)
        reach(simulation, bytecode_target(bytes, bci));
    if (flow == FLOW_BRANCH || flow == FLOW_NEXT)
        reach(simulation, bci + bytecode_length(bytes, bci));
    if (flow == FLOW_SWITCH) {
        Switch instruction = bytecode_switch(bytes, bci);
        reach(simulation, instruction.default_target);
        for (uint32_t i = 0; i < instruction.count; i++)
            reach(simulation, switch_target(&instruction, i));
    }
}

OperandFlow code_flow_operands(Arena *arena, const ClassFile *file, const Bytecode *code)
{
    Simulation simulation = { .arena = arena, .file = file, .code = code, .stack = &empty_stack };
    simulation.flow.before = ARENA_ARRAY(arena, const OperandStack *, code->length);
    reach(&simulation, 0);
    for (uint32_t i = 0; i < code->handler_count; i++) {
        simulation.stack = &empty_stack;
        push_slot(&simulation, true, NO_PRODUCER);
        reach(&simulation, code->handlers[i].handler);
    }
    while (simulation.pending.count > 0 && !simulation.flow.complaint) {
        simulation.bci = VECTOR_POP(&simulation.pending);
        simulation.stack = simulation.flow.before[simulation.bci];
        simulate(&simulation, code->bytes + simulation.bci);
        reach_successors(&simulation);
    }
    return simulation.flow;
}

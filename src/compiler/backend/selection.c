/* selection.c: makes an instruction of each node, folding loads and bit tests into their only users. */
#include "compiler/backend/machine.h"
#include "compiler/ir/builder.h"

/* A load is folded only into a user that follows it this closely. */
constexpr uint32_t FOLDING_DISTANCE = 6;

typedef struct {
    Machine *machine;
    uint32_t *use_counts; /* by node id; frame states count too */
    Node **folded;        /* by node id: the load that it absorbs */
    const Block *block;
    Instruction *instruction;
    uint32_t position;
} Selector;

ClassId machine_statics_of(const Machine *machine, const Node *base)
{
    if (!node_is_constant(base) || base->type != TYPE_REFERENCE || !base->constant)
        return (ClassId){};
    return oracle_object(machine->graph->oracle, node_object(base))->mirrored;
}

Operand machine_parameter_place(const Node *parameter)
{
    ArgumentCursor cursor = { (uint32_t)parameter->constant, (uint32_t)parameter->constant };
    return argument_next(&cursor, kind_of_type(parameter->type));
}

/* ---- Folding ---- */

static bool is_foldable_load(const Selector *selector, const Node *node, const Node *user)
{
    if (node->block != user->block || selector->use_counts[node->id] != 1)
        return false;
    if (node->op == IR_LOAD)
        return node->type == TYPE_VECTOR ? !node->widening && node->vector_bytes % VECTOR_BYTES == 0
                                         : kind_size(node->kind) >= 4;
    return node->op == IR_LENGTH || node->op == IR_CLASS_OF;
}

/* The index of the load in the block, or that of the user if something in between forbids moving it. */
static uint32_t find_movable_load(const Selector *selector, const Node *load, uint32_t user_index)
{
    Node **nodes = selector->block->nodes.items;
    uint32_t first = user_index > FOLDING_DISTANCE ? user_index - FOLDING_DISTANCE : 0;
    for (uint32_t i = user_index; i-- > first;) {
        if (nodes[i] == load)
            return i;
        if (!nodes[i])
            continue;
        const Node *folded = selector->folded[nodes[i]->id];
        bool is_ordered = load->state || (load->flags & (NODE_PINNED | NODE_ACQUIRES));
        if (!node_is(nodes[i], IS_REMOVABLE) || nodes[i]->state || (folded && folded->state) ||
            (is_ordered && (folded || node_is(nodes[i], IS_GUARDED))))
            break;
    }
    return user_index;
}

static bool try_folding(Selector *selector, uint32_t index, uint32_t input)
{
    Node **nodes = selector->block->nodes.items;
    Node *load = nodes[index]->inputs[input];
    if (!is_foldable_load(selector, load, nodes[index]))
        return false;
    uint32_t found = find_movable_load(selector, load, index);
    if (found == index)
        return false;
    selector->folded[nodes[index]->id] = load;
    nodes[found] = nullptr;
    return true;
}

/* The processor's comparison answers "greater" without looking at parity, but not "less". */
static void orient_floating_test(Node *node)
{
    Relation decisive = node->relation & WHEN_UNORDERED ? WHEN_GREATER : WHEN_LESS;
    if ((node->relation & WHEN_NOT_EQUAL) == decisive)
        node_set_test(node, test_swap(test_of_node(node)));
}

static void fold_into_test(Selector *selector, uint32_t index)
{
    Node *node = selector->block->nodes.items[index];
    if (relation_is_subtype_test(node->relation))
        return;
    if (type_is_floating(node->inputs[0]->type)) {
        orient_floating_test(node);
        try_folding(selector, index, 1);
    } else if (!try_folding(selector, index, 0) && try_folding(selector, index, 1)) {
        node_set_test(node, test_swap(test_of_node(node)));
    }
}

static void fold_loads(Selector *selector, uint32_t index)
{
    Node *node = selector->block->nodes.items[index];
    switch (node->op) {
    case IR_ADD ... IR_MULTIPLY:
    case IR_AND ... IR_XOR:
        if (node_is_constant(node->inputs[1]) || try_folding(selector, index, 1))
            return;
        if (node_is(node, IS_COMMUTATIVE) && try_folding(selector, index, 0)) {
            node->inputs[0] = node->inputs[1];
            node->inputs[1] = selector->folded[node->id];
        }
        return;
    case IR_CONVERT:
        if (node->type == TYPE_LONG && node->inputs[0]->type == TYPE_INT)
            try_folding(selector, index, 0);
        return;
    default:
        if (node_is(node, IS_TEST))
            fold_into_test(selector, index);
    }
}

/* ---- Operands ---- */

static Value *value_for(Machine *machine, Node *node)
{
    Value **value = &machine->value_of[node->id];
    if (!*value) {
        *value = ARENA_NEW(machine->arena, Value);
        **value = (Value){ .node = node, .reg = NO_REGISTER, .last_register = NO_REGISTER };
    }
    return *value;
}

static void define(Selector *selector, Node *node)
{
    Machine *machine = selector->machine;
    Value *value = value_for(machine, node);
    value->index = machine->values.count;
    value->first_position = selector->position;
    value->last_position = selector->position;
    VECTOR_PUSH(machine->arena, &machine->values, value);
}

static void note_use(Selector *selector, Value *value, Register wanted)
{
    if (value_is_constant(value))
        return;
    if (value->uses.capacity == 0) {
        value->uses.capacity = selector->use_counts[value->node->id];
        value->uses.items =
            arena_allocate_uninitialized(selector->machine->arena, value->uses.capacity * sizeof(UsePoint));
    }
    VECTOR_PUSH(selector->machine->arena, &value->uses,
                { selector->position, selector->block->frequency, wanted });
}

static void use(Selector *selector, Node *node, bool needs_register)
{
    Value *value = value_for(selector->machine, node);
    Instruction *instruction = selector->instruction;
    instruction->uses[instruction->use_count++] = (Use){ value, needs_register };
    note_use(selector, value, NO_REGISTER);
}

static void use_address(Selector *selector, const Node *access)
{
    Node *base = access->inputs[0];
    bool is_absolute =
        base->op == IR_CLASS || node_equals(base, 0) || machine_statics_of(selector->machine, base).index;
    if (!is_absolute)
        use(selector, base, true);
    if (node_is(access, IS_ACCESS) && !node_equals(access->inputs[1], 0))
        use(selector, access->inputs[1], true);
}

static void use_anywhere(Selector *selector, Node *node)
{
    if (node == selector->instruction->folded)
        use_address(selector, node);
    else
        use(selector, node, false);
}

static void use_test(Selector *selector, const Node *node)
{
    Node *left = node->inputs[0];
    Node *right = node->inputs[1];
    if (relation_is_subtype_test(node->relation)) {
        use(selector, left, true);
        use(selector, right, right->op != IR_CLASS);
    } else if (left == selector->instruction->folded) {
        use_address(selector, left);
        use(selector, right, right->block || (right->type == TYPE_LONG && !node_is_immediate(right)));
    } else {
        bool compares_in_place = left->block && !right->block && !type_is_floating(left->type) &&
                                 (right->type != TYPE_LONG || node_is_immediate(right));
        use(selector, left, !compares_in_place);
        use_anywhere(selector, right);
    }
}

static void use_arguments(Selector *selector, const Node *call)
{
    Instruction *instruction = selector->instruction;
    ArgumentCursor cursor = {};
    for (uint32_t i = 0; i < call->input_count; i++) {
        Value *value = value_for(selector->machine, call->inputs[i]);
        Operand place = argument_next(&cursor, kind_of_type(value->node->type));
        instruction->uses[instruction->use_count++] = (Use){ value, false };
        note_use(selector, value, place.form == OPERAND_REGISTER ? place.base : NO_REGISTER);
    }
    instruction->clobbers = call->op == IR_CALL_LEAF ? ALL_REGISTERS & ~PRESERVED_BY_C : ALL_REGISTERS;
    if (call->op == IR_CALL_LEAF && call->constant == ROUTINE_COPY_SPARINGLY &&
        !selector->machine->graph->uses_vector_api)
        instruction->clobbers = 1U << RDI | 1U << RSI | 1U << RDX | 1U << RCX | 1U << XMM14;
}

static void use_stored_value(Selector *selector, Node *value)
{
    bool is_direct =
        !value->block && (type_bits(value->type) == 32 || value->constant == (int32_t)value->constant);
    use(selector, value, !is_direct);
}

/* Returns how many of the uses the result may overwrite. */
static uint32_t use_arithmetic(Selector *selector, const Node *node)
{
    Instruction *instruction = selector->instruction;
    if (type_uses_vector_register(node->type) && node->input_count == 2) {
        use(selector, node->inputs[0], true);
        bool is_extreme = node->op == IR_MINIMUM || node->op == IR_MAXIMUM;
        if (is_extreme)
            use(selector, node->inputs[1], true);
        else
            use_anywhere(selector, node->inputs[1]);
        /* Before AVX an instruction overwrites its first operand, and an extreme takes both orders. */
        bool has_avx = compilation_cpu_has(selector->machine->graph->compilation, CPU_AVX);
        return has_avx ? instruction->use_count : !is_extreme;
    }
    if (node->input_count == 1 && instruction->folded) {
        use_address(selector, instruction->folded);
        return instruction->use_count;
    }
    switch (node->op) {
    case IR_MULTIPLY_HIGH ... IR_UNSIGNED_REMAINDER:
        use(selector, node->inputs[0], false);
        use(selector, node->inputs[1], false);
        instruction->clobbers = register_bit(RDX);
        return 2;
    case IR_SHIFT_LEFT ... IR_SHIFT_RIGHT_UNSIGNED:
        use(selector, node->inputs[0], false);
        use(selector, node->inputs[1], node->inputs[1]->block);
        return 2;
    case IR_REDUCE:
        use(selector, node->inputs[0], true);
        instruction->clobbers = register_bit(REDUCTION_TEMPORARY);
        return 0;
    case IR_ORDER:
        use(selector, node->inputs[0], true);
        use(selector, node->inputs[1], true);
        return 2;
    case IR_BLEND:
        for (uint32_t i = 0; i < node->input_count; i++)
            use(selector, node->inputs[i], true);
        return node->input_count;
    case IR_MULTIPLY_ADD:
        use(selector, node->inputs[2], false);
        use(selector, node->inputs[0], true);
        use(selector, node->inputs[1], false);
        return 1;
    default:
        use(selector, node->inputs[0], node->input_count == 1);
        if (node->input_count == 2)
            use_anywhere(selector, node->inputs[1]);
        return node_is(node, IS_COMMUTATIVE) && !instruction->folded ? 2 : 1;
    }
}

static bool is_fixed_array(const Node *node)
{
    constexpr uint64_t LENGTH_LIMIT = 1 << 20;
    return node->op == IR_NEW_ARRAY && node->inputs[0]->op == IR_CLASS && node_is_constant(node->inputs[1]) &&
           (uint64_t)node->inputs[1]->constant < LENGTH_LIMIT;
}

static uint32_t use_inputs(Selector *selector, const Node *node)
{
    Instruction *instruction = selector->instruction;
    switch (node->op) {
    case IR_ADD ... IR_ORDER:
    case IR_BROADCAST ... IR_REDUCE:
    case IR_DECODE:
        return use_arithmetic(selector, node);
    case IR_SELECT:
        use(selector, node->inputs[3], type_is_floating(node->type));
        use(selector, node->inputs[2], type_is_floating(node->type));
        use_test(selector, node);
        return instruction->use_count;
    case IR_TEST:
    case IR_GUARD:
    case IR_BRANCH:
        use_test(selector, node);
        return instruction->use_count;
    case IR_CLASS_OF:
    case IR_LENGTH:
    case IR_LOAD:
    case IR_ADDRESS:
        use_address(selector, node);
        return instruction->use_count;
    case IR_STORE:
        use_address(selector, node);
        use_stored_value(selector, node->inputs[2]);
        return 0;
    case IR_LOAD_MASKED ... IR_FETCH_AND_ADD:
        use_address(selector, node);
        for (uint32_t i = 2; i < node->input_count; i++)
            use(selector, node->inputs[i], i == 2 || node->op == IR_STORE_MASKED);
        return 0;
    case IR_NEW_ARRAY:
    case IR_BOX:
        use(selector, node->inputs[0], node->inputs[0]->block);
        use(selector, node->inputs[1], !is_fixed_array(node));
        return 0;
    case IR_LOCK:
    case IR_UNLOCK:
        instruction->temporary_count = 2;
        if (node->op == IR_LOCK || node->constant != LOCK_METHOD)
            use(selector, node->inputs[0], true);
        return 0;
    case IR_CALL ... IR_CALL_LEAF:
        use_arguments(selector, node);
        return 0;
    default:
        for (uint32_t i = 0; i < node->input_count; i++)
            use(selector, node->inputs[i], node->op == IR_SWITCH);
        return 0;
    }
}

/* ---- Blocks ---- */

static void use_phi_inputs(Selector *selector, const Block *successor)
{
    uint32_t index = block_predecessor_index(successor, selector->block);
    VECTOR_FOR_EACH (phi, &successor->phis) {
        Value *input = value_for(selector->machine, (*phi)->inputs[index]);
        note_use(selector, input, NO_REGISTER);
        if (!input->phi || input->phi->node->block->frequency < successor->frequency)
            input->phi = value_for(selector->machine, *phi);
    }
}

static void select_node(Selector *selector, Node *node, Instruction *instruction)
{
    Machine *machine = selector->machine;
    *instruction = (Instruction){
        .node = node,
        .folded = selector->folded[node->id],
        .uses = arena_allocate_uninitialized(machine->arena, (node->input_count + 1U) * sizeof(Use)),
        .position = ++selector->position,
        .result = NO_REGISTER,
    };
    selector->instruction = instruction;
    instruction->reusable_count = (uint16_t)use_inputs(selector, node);
    if (node->type != TYPE_VOID)
        define(selector, node);
    if (node->op == IR_JUMP)
        use_phi_inputs(selector, selector->block->successors.items[0]);
    machine->needs_frame |= node->state || (instruction->folded && instruction->folded->state) ||
                            node_is(node, IS_OPAQUE | IS_CALL) || (node->flags & NODE_BARRIER);
}

static void select_block(Selector *selector, Block *block)
{
    Machine *machine = selector->machine;
    MachineBlock *selected = machine_block(machine, block);
    selector->block = block;
    for (uint32_t i = 0; i < block->nodes.count; i++)
        fold_loads(selector, i);
    node_vector_compact(&block->nodes);

    selected->first_value = machine->values.count;
    selected->first_position = ++selector->position;
    VECTOR_FOR_EACH (phi, &block->phis)
        define(selector, *phi);
    selected->instructions.items =
        arena_allocate_uninitialized(machine->arena, block->nodes.count * sizeof(Instruction));
    VECTOR_FOR_EACH (node, &block->nodes)
        select_node(selector, *node, &selected->instructions.items[selected->instructions.count++]);
    selected->last_position = selector->position;
}

void machine_select(Machine *machine)
{
    Graph *graph = machine->graph;
    machine->blocks = ARENA_ARRAY(machine->arena, MachineBlock, graph->blocks.count);
    machine->value_of = ARENA_ARRAY(machine->arena, Value *, graph->node_count);
    Selector selector = {
        .machine = machine,
        .use_counts = graph_count_uses(graph),
        .folded = ARENA_ARRAY(machine->arena, Node *, graph->node_count),
    };
    VECTOR_FOR_EACH (block, &graph->blocks)
        select_block(&selector, *block);
}

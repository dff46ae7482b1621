/* graph.c: making and editing nodes and blocks. */
#include "compiler/ir/ir.h"

#define FLOATS (IS_FLOATING | IS_REMOVABLE)
#define REMOVABLE IS_REMOVABLE
#define PURE (IS_REMOVABLE | IS_NUMBERED)
#define COMMUTES IS_COMMUTATIVE
#define GUARDED IS_GUARDED
#define TESTS IS_TEST
#define ADDRESSES IS_ACCESS
#define OPAQUE IS_OPAQUE
#define SAFEPOINT IS_SAFEPOINT
#define CALLS IS_CALL
#define ENDS_BLOCK IS_TERMINATOR

const OperationInfo operation_table[IR_OPERATION_COUNT] = {
#define OPERATION(name, text, inputs, properties) { text, inputs, properties },
#include "compiler/ir/operations.def"
#undef OPERATION
};

constexpr uint32_t CONSTANT_BUCKETS = 256;

/* The work budget. Every pass takes time roughly in proportion to the nodes ever made. */
constexpr uint32_t NODE_LIMIT = 300000;

Range range_of_kind(Kind kind)
{
    switch (kind) {
    case KIND_BOOLEAN:
        return (Range){ 0, 1 };
    case KIND_BYTE:
        return (Range){ INT8_MIN, INT8_MAX };
    case KIND_CHAR:
        return (Range){ 0, UINT16_MAX };
    case KIND_SHORT:
        return (Range){ INT16_MIN, INT16_MAX };
    default:
        return range_of_type(type_of_kind(kind));
    }
}

Relation relation_negate(Relation relation, Type type)
{
    if (relation_is_subtype_test(relation))
        return relation ^ (WHEN_SUBTYPE | WHEN_NOT_SUBTYPE);
    return relation ^ (type_is_floating(type) ? WHEN_ORDERED | WHEN_UNORDERED : WHEN_ORDERED);
}

Relation relation_swap(Relation relation)
{
    return (relation & (WHEN_EQUAL | WHEN_UNORDERED)) |
           (relation & WHEN_LESS_AND_BELOW ? WHEN_GREATER_AND_ABOVE : 0) |
           (relation & WHEN_GREATER_AND_ABOVE ? WHEN_LESS_AND_BELOW : 0) |
           (relation & WHEN_LESS_BUT_ABOVE ? WHEN_GREATER_BUT_BELOW : 0) |
           (relation & WHEN_GREATER_BUT_BELOW ? WHEN_LESS_BUT_ABOVE : 0);
}

Graph *graph_create(Compilation *compilation)
{
    Graph *graph = ARENA_NEW(compilation->arena, Graph);
    graph->compilation = compilation;
    graph->arena = compilation->arena;
    graph->oracle = compilation->oracle;
    graph->constants = ARENA_ARRAY(graph->arena, Node *, CONSTANT_BUCKETS);
    return graph;
}

Node *node_create(Graph *graph, Operation op, Type type, uint32_t input_count, Node *const *inputs)
{
    if (graph->node_count == NODE_LIMIT || input_count > UINT16_MAX)
        compilation_abandon(graph->compilation, "the work budget is spent");
    Node *node = arena_allocate_uninitialized(graph->arena, sizeof(Node) + input_count * sizeof(Node *));
    *node = (Node){
        .op = op,
        .type = type,
        .kind = KIND_VOID,
        .alias = ALIAS_NONE,
        .id = graph->node_count++,
        .input_count = (uint16_t)input_count,
        .inputs = (Node **)(node + 1),
    };
    if (type_is_integer(type))
        node->range = range_of_type(type);
    graph->allocates |= op >= IR_NEW && op <= IR_BOX;
    for (uint32_t i = 0; i < input_count; i++)
        node->inputs[i] = inputs ? inputs[i] : nullptr;
    return node;
}

Node *node_copy(Graph *graph, const Node *node)
{
    Node *copy = node_create(graph, node->op, node->type, node->input_count, node->inputs);
    uint32_t id = copy->id;
    Node **inputs = copy->inputs;
    *copy = *node;
    copy->id = id;
    copy->inputs = inputs;
    copy->block = nullptr;
    copy->replacement = nullptr;
    copy->facts = nullptr;
    return copy;
}

FrameState *state_copy(Graph *graph, const FrameState *state)
{
    size_t size = state_size(state) * sizeof(Node *);
    FrameState *copy = arena_allocate_uninitialized(graph->arena, sizeof(FrameState) + size);
    *copy = *state;
    copy->snapshots = nullptr;
    copy->copy = nullptr;
    copy->mark = 0;
    copy->values = (Node **)memcpy(copy + 1, (const void *)state->values, size);
    return copy;
}

FrameState *state_map(Graph *graph, FrameState *state, NodeMap *map, void *context)
{
    if (!state)
        return nullptr;
    FrameState *caller = state_map(graph, state->caller, map, context);
    FrameState *copy = caller != state->caller || state->snapshots ? state_copy(graph, state) : state;
    for (uint32_t i = 0; i < state_size(state); i++) {
        Node *value = state->values[i] ? map(context, state->values[i]) : nullptr;
        if (value != state->values[i] && copy == state)
            copy = state_copy(graph, state);
        copy->values[i] = value;
    }
    copy->caller = caller;
    Snapshot **end = &copy->snapshots;
    for (const Snapshot *old = state->snapshots; old; old = old->next, end = &(*end)->next) {
        *end = arena_copy(graph->arena, old, sizeof(Snapshot) + old->field_count * sizeof(SnapshotField));
        for (uint32_t i = 0; i < old->field_count; i++)
            (*end)->fields[i].value = map(context, old->fields[i].value);
    }
    return copy;
}

Node *node_map(Graph *graph, const Node *node, NodeMap *map, void *context)
{
    Node *copy = node_copy(graph, node);
    for (uint32_t i = 0; i < copy->input_count; i++)
        copy->inputs[i] = map(context, node->inputs[i]);
    copy->state = state_map(graph, node->state, map, context);
    copy->memory = nullptr;
    return copy;
}

static Node *intern(Graph *graph, Operation op, Type type, int64_t bits)
{
    uint64_t hash = ((uint64_t)bits * 8 + type + op) * UINT64_C(0x9e3779b97f4a7c15);
    Node **bucket = &graph->constants[(hash >> 32) % CONSTANT_BUCKETS];
    for (Node *node = *bucket; node; node = node->next_in_bucket) {
        if (node->constant == bits && node->type == type && node->op == op)
            return node;
    }
    Node *node = node_create(graph, op, type, 0, nullptr);
    node->constant = bits;
    node->next_in_bucket = *bucket;
    *bucket = node;
    if (op == IR_CLASS)
        node->range.low = 1;
    else if (type_is_integer(type))
        node->range = (Range){ bits, bits };
    else if (type == TYPE_REFERENCE && bits)
        node->object = (ObjectType){ oracle_object(graph->oracle, node_object(node))->class, true, true };
    return node;
}

Node *graph_constant(Graph *graph, Type type, int64_t bits)
{
    return intern(graph, IR_CONSTANT, type, type_bits(type) == 32 ? (int32_t)bits : bits);
}

Node *graph_class(Graph *graph, ClassId class)
{
    return intern(graph, IR_CLASS, TYPE_INT, class.index);
}

Block *block_create(Graph *graph)
{
    Block *block = ARENA_NEW(graph->arena, Block);
    block->id = graph->blocks.count;
    block->probability = 1;
    block->dominator_jump = block;
    VECTOR_PUSH(graph->arena, &graph->blocks, block);
    return block;
}

Node *block_append(Graph *graph, Block *block, Node *node)
{
    node->block = block;
    VECTOR_PUSH(graph->arena, &block->nodes, node);
    return node;
}

Node *block_insert_before_end(Graph *graph, Block *block, Node *node)
{
    Node *terminator = VECTOR_POP(&block->nodes);
    block_append(graph, block, node);
    block_append(graph, block, terminator);
    return node;
}

Node *block_add_phi(Graph *graph, Block *block, Type type, uint32_t input_count)
{
    Node *phi = node_create(graph, IR_PHI, type, input_count, nullptr);
    phi->block = block;
    VECTOR_PUSH(graph->arena, &block->phis, phi);
    return phi;
}

/* Most blocks have one or two edges each way, fewer than a vector first makes room for. */
static void add_edge(Graph *graph, BlockVector *edges, Block *block)
{
    if (edges->capacity == 0)
        *edges = (BlockVector){ .items = ARENA_ARRAY(graph->arena, Block *, 2), .capacity = 2 };
    VECTOR_PUSH(graph->arena, edges, block);
}

void block_link(Graph *graph, Block *from, Block *to)
{
    add_edge(graph, &from->successors, to);
    add_edge(graph, &to->predecessors, from);
}

void block_jump(Graph *graph, Block *from, Block *to)
{
    block_append(graph, from, node_create(graph, IR_JUMP, TYPE_VOID, 0, nullptr));
    block_link(graph, from, to);
}

uint32_t block_predecessor_index(const Block *block, const Block *predecessor)
{
    uint32_t index = 0;
    while (block->predecessors.items[index] != predecessor)
        index++;
    return index;
}

void block_remove_predecessor(Block *block, uint32_t index)
{
    uint32_t last = --block->predecessors.count;
    block->predecessors.items[index] = block->predecessors.items[last];
    VECTOR_FOR_EACH (phi, &block->phis) {
        (*phi)->inputs[index] = (*phi)->inputs[last];
        (*phi)->input_count--;
    }
}

void node_vector_compact(NodeVector *nodes)
{
    uint32_t count = 0;
    VECTOR_FOR_EACH (node, nodes) {
        if (*node)
            nodes->items[count++] = *node;
    }
    nodes->count = count;
}

/* The jumps form a skew-binary list: two of equal length make way for one that spans both. */
void block_set_dominator(Block *block, Block *dominator)
{
    Block *jump = dominator->dominator_jump;
    bool spans_both = dominator->depth - jump->depth == jump->depth - jump->dominator_jump->depth;
    block->dominator = dominator;
    block->depth = dominator->depth + 1;
    block->dominator_jump = spans_both ? jump->dominator_jump : dominator;
}

Block *block_common_dominator(Block *first, Block *second)
{
    while (first != second) {
        if (first->depth < second->depth) {
            second =
                second->dominator_jump->depth >= first->depth ? second->dominator_jump : second->dominator;
        } else if (first->depth > second->depth) {
            first = first->dominator_jump->depth >= second->depth ? first->dominator_jump : first->dominator;
        } else {
            bool jumps = first->dominator_jump != second->dominator_jump;
            first = jumps ? first->dominator_jump : first->dominator;
            second = jumps ? second->dominator_jump : second->dominator;
        }
    }
    return first;
}

static void resolve_use(void *, Node **use)
{
    *use = node_resolve(*use);
}

[[gnu::always_inline]] static inline void visit_nodes(const NodeVector *nodes, uint32_t mark,
                                                      UseVisitor visit, void *context)
{
    VECTOR_FOR_EACH (node, nodes) {
        for (uint32_t i = 0; i < (*node)->input_count; i++)
            visit(context, &(*node)->inputs[i]);
        state_visit((*node)->state, mark, visit, context);
    }
}

[[gnu::always_inline]] static inline void visit_uses(Graph *graph, UseVisitor visit, void *context)
{
    uint32_t mark = graph_new_mark(graph);
    VECTOR_FOR_EACH (block, &graph->blocks) {
        visit_nodes(&(*block)->phis, mark, visit, context);
        visit_nodes(&(*block)->nodes, mark, visit, context);
        state_visit((*block)->entry_state, mark, visit, context);
    }
}

void graph_resolve(Graph *graph)
{
    visit_uses(graph, resolve_use, nullptr);
}

static void count_use(void *counts, Node **use)
{
    ((uint32_t *)counts)[(*use)->id]++;
}

uint32_t *graph_count_uses(Graph *graph)
{
    uint32_t *counts = ARENA_ARRAY(graph->arena, uint32_t, graph->node_count);
    visit_uses(graph, count_use, counts);
    return counts;
}

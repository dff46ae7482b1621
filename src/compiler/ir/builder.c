#include "compiler/ir/builder.h"

Builder builder_create(Graph *graph, uint32_t expected_nodes)
{
    uint32_t bucket_count = 64;
    while (bucket_count < expected_nodes)
        bucket_count *= 2;
    return (Builder){
        .graph = graph,
        .buckets = ARENA_ARRAY(graph->arena, Node *, bucket_count),
        .bucket_mask = bucket_count - 1,
    };
}

void builder_resume(Builder *builder, Block *block)
{
    builder->block = block;
    builder->memory = block->memory;
    builder->is_doomed = false;
}

Block *builder_leave(Builder *builder)
{
    Block *block = builder->block;
    block->memory = builder->memory;
    builder->block = nullptr;
    return block;
}

static void learn_from_edge(Graph *graph, Block *block)
{
    const Block *predecessor = block->predecessors.items[0];
    const Node *terminator = block_terminator(predecessor);
    if (terminator->op != IR_BRANCH)
        return;
    Test test = test_of_node(terminator);
    knowledge_record(graph, block, predecessor->successors.items[0] == block ? test : test_negate(test));
}

void builder_enter(Builder *builder, Block *block)
{
    Graph *graph = builder->graph;
    if (block->predecessors.count == 0) {
        block->memory = memory_summarize(graph, nullptr, alias_set(ALIAS_ANY), true);
    } else {
        Block *dominator = block->predecessors.items[0];
        VECTOR_FOR_EACH (predecessor, &block->predecessors)
            dominator = block_common_dominator(dominator, *predecessor);
        block_set_dominator(block, dominator);
        block->memory = memory_merge(graph, block);
        if (block->predecessors.count == 1)
            learn_from_edge(graph, block);
    }
    builder_resume(builder, block);
}

void builder_enter_loop(Builder *builder, Block *header, AliasSet stored, bool is_opaque)
{
    Block *preheader = header->predecessors.items[0];
    block_set_dominator(header, preheader);
    header->memory = header->entry_memory =
        memory_summarize(builder->graph, preheader->memory, stored, is_opaque);
    builder_resume(builder, header);
}

static uint32_t hash_node(const Node *node)
{
    uint32_t hash = node->op + (uint32_t)node->constant * 67;
    for (uint32_t i = 0; i < node->input_count; i++)
        hash = hash * 31 + node->inputs[i]->id;
    return hash * 0x9e3779b1U >> 12;
}

static bool same_value(const Node *first, const Node *second)
{
    if (first->op != second->op || first->type != second->type || first->constant != second->constant ||
        first->relation != second->relation || first->kind != second->kind || first->shift != second->shift ||
        first->memory != second->memory || first->vector_bytes != second->vector_bytes ||
        first->widening != second->widening)
        return false;
    for (uint32_t i = 0; i < first->input_count; i++) {
        if (first->inputs[i] != second->inputs[i])
            return false;
    }
    return true;
}

/* Returns an equal value that is available here, or enters this one. */
static Node *number_value(Builder *builder, Node *node)
{
    constexpr uint32_t SEARCH_LIMIT = 32;
    Node **bucket = &builder->buckets[hash_node(node) & builder->bucket_mask];
    Node *other = *bucket;
    for (uint32_t i = 0; other && i < SEARCH_LIMIT; i++, other = other->next_in_bucket) {
        if (same_value(node, other) && block_dominates(other->block, builder->block))
            return other;
    }
    node->next_in_bucket = *bucket;
    *bucket = node;
    return nullptr;
}

static Node *add_guard(Builder *builder, Node *guard)
{
    Test test = fold_test(builder, test_of_node(guard));
    Verdict verdict = knowledge_decide(builder->graph, builder->block, test);
    if (verdict == VERDICT_TRUE)
        return nullptr;
    if (verdict == VERDICT_FALSE) {
        builder->is_doomed = true;
        test = (Test){ WHEN_NOT_EQUAL, graph_int(builder->graph, 0), graph_int(builder->graph, 0) };
    }
    node_set_test(guard, test);
    knowledge_record(builder->graph, builder->block, test);
    return block_append(builder->graph, builder->block, guard);
}

static Node *find_equivalent(Builder *builder, Node *node)
{
    Node *simpler = fold_node(builder, node);
    if (simpler)
        return simpler;
    if (node->op == IR_LOAD && !(node->flags & (NODE_PINNED | NODE_ACQUIRES))) {
        Node *value = memory_find_value(builder, node);
        if (value)
            return node->type == TYPE_INT ? build_narrow(builder, value, node->kind) : value;
        knowledge_infer(builder->graph, node);
        return number_value(builder, node);
    }
    if (node->op == IR_STORE && !(node->flags & NODE_PINNED) && node_is_allocation(node->inputs[0]))
        return memory_find_value(builder, node) == node->inputs[2] ? node->inputs[2] : nullptr;
    knowledge_infer(builder->graph, node);
    if (!node_is(node, IS_NUMBERED))
        return nullptr;
    if (type_is_integer(node->type) && node->range.low == node->range.high)
        return graph_constant(builder->graph, node->type, node->range.low);
    return number_value(builder, node);
}

/* A monitor that is released and taken again at once may as well be kept. */
static bool cancel_unlock(Block *block, const Node *lock)
{
    constexpr uint32_t REACH = 6;
    for (uint32_t i = block->nodes.count; i > 0 && block->nodes.count - i < REACH; i--) {
        Node **node = &block->nodes.items[i - 1];
        if ((*node)->op == IR_UNLOCK && (*node)->inputs[0] == lock->inputs[0] &&
            (*node)->constant == lock->constant) {
            *node = nullptr;
            node_vector_compact(&block->nodes);
            return true;
        }
        if (!node_is(*node, IS_REMOVABLE) || (*node)->state)
            break;
    }
    return false;
}

Node *builder_add(Builder *builder, Node *node)
{
    if (node->op == IR_GUARD)
        return add_guard(builder, node);
    if (node->op == IR_LOCK && cancel_unlock(builder->block, node))
        return nullptr;
    Node *equivalent = find_equivalent(builder, node);
    if (equivalent)
        return equivalent;
    memory_record(builder, node);
    return block_append(builder->graph, builder->block, node);
}

void builder_end(Builder *builder, Node *terminator)
{
    block_append(builder->graph, builder_leave(builder), terminator);
}

Node *build_unary(Builder *builder, Operation op, Type type, Node *input)
{
    return builder_add(builder, NODE(builder->graph, op, type, input));
}

Node *build_binary(Builder *builder, Operation op, Node *left, Node *right)
{
    return builder_add(builder, NODE(builder->graph, op, left->type, left, right));
}

Node *build_with_constant(Builder *builder, Operation op, Node *left, int64_t right)
{
    bool is_shift = op >= IR_SHIFT_LEFT && op <= IR_SHIFT_RIGHT_UNSIGNED;
    return build_binary(builder, op, left,
                        graph_constant(builder->graph, is_shift ? TYPE_INT : left->type, right));
}

Node *build_narrow(Builder *builder, Node *value, Kind kind)
{
    Range limits = range_of_kind(kind);
    if (value->type != TYPE_INT || (value->range.low >= limits.low && value->range.high <= limits.high))
        return value;
    if (kind == KIND_BOOLEAN)
        return build_with_constant(builder, IR_AND, value, 1);
    Node *node = NODE(builder->graph, IR_NARROW, TYPE_INT, value);
    node->kind = kind;
    return builder_add(builder, node);
}

Node *build_test(Builder *builder, Test test)
{
    Node *node = NODE(builder->graph, IR_TEST, TYPE_INT, test.left, test.right);
    node->relation = test.relation;
    return builder_add(builder, node);
}

Node *build_select(Builder *builder, Test test, Node *if_true, Node *if_false)
{
    Node *node = NODE(builder->graph, IR_SELECT, if_true->type, test.left, test.right, if_true, if_false);
    node->relation = test.relation;
    return builder_add(builder, node);
}

Node *build_guard(Builder *builder, Test test, TrapReason reason, FrameState *state)
{
    Node *node = NODE(builder->graph, IR_GUARD, TYPE_VOID, test.left, test.right);
    node->relation = test.relation;
    node->reason = reason;
    node->state = state;
    return builder_add(builder, node);
}

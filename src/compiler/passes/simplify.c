/*
 * simplify.c: sends the whole graph through the builder again, now that the loops and what they do to memory
 * are known. That folds, numbers values, forwards stores, and removes the branches that are decided.
 */
#include "compiler/passes/loops/loops.h"
#include "compiler/passes/passes.h"

typedef struct {
    Builder builder;
    Graph *graph;
    uint32_t reached; /* the mark of the blocks that have been built */
    bool has_changed_edges;
} Simplifier;

/* The one value that a phi can have, or null. */
static Node *sole_input(Node *phi)
{
    Node *sole = nullptr;
    for (uint32_t i = 0; i < phi->input_count; i++) {
        Node *input = node_resolve(phi->inputs[i]);
        if (input != phi && sole && input != sole)
            return nullptr;
        sole = input == phi ? sole : input;
    }
    return sole;
}

static bool remove_redundant_phis(Block *block)
{
    uint32_t count = block->phis.count;
    VECTOR_FOR_EACH (phi, &block->phis) {
        (*phi)->replacement = sole_input(*phi);
        if ((*phi)->replacement)
            *phi = nullptr;
    }
    node_vector_compact(&block->phis);
    return block->phis.count < count;
}

/* Inner loops first, since their phis are what keeps those of the outer ones alive. */
static bool remove_all_redundant_phis(Graph *graph)
{
    bool has_removed = false;
    for (bool is_changing = graph->loops.count > 0; is_changing; has_removed |= is_changing) {
        is_changing = false;
        for (uint32_t i = graph->blocks.count; i-- > 0;)
            is_changing |= remove_redundant_phis(graph->blocks.items[i]);
    }
    return has_removed;
}

static void drop_successors(Simplifier *simplifier, Block *block, const Block *kept)
{
    VECTOR_FOR_EACH (successor, &block->successors) {
        if (*successor != kept)
            block_remove_predecessor(*successor, block_predecessor_index(*successor, block));
    }
    block->successors.count = 0;
    block->cases.count = 0;
    simplifier->has_changed_edges = true;
}

static void end_with_jump(Simplifier *simplifier, Block *block, Block *target)
{
    drop_successors(simplifier, block, target);
    block->successors.items[block->successors.count++] = target;
    target->probability = 1;
    builder_end(&simplifier->builder, node_create(simplifier->graph, IR_JUMP, TYPE_VOID, 0, nullptr));
}

static void rebuild_terminator(Simplifier *simplifier, Block *block, Node *terminator)
{
    Builder *builder = &simplifier->builder;
    if (terminator->op == IR_BRANCH) {
        Test test = fold_test(builder, test_of_node(terminator));
        Verdict verdict = knowledge_decide(simplifier->graph, block, test);
        node_set_test(terminator, test);
        if (verdict != VERDICT_UNKNOWN) {
            end_with_jump(simplifier, block, block->successors.items[verdict == VERDICT_FALSE]);
            return;
        }
    }
    const Node *index = terminator->op == IR_SWITCH ? terminator->inputs[0] : nullptr;
    if (index && node_is_constant(index) && (uint64_t)index->constant < block->cases.count)
        end_with_jump(simplifier, block, block->successors.items[block->cases.items[index->constant]]);
    else
        builder_end(builder, terminator);
}

static void rebuild_nodes(Simplifier *simplifier, Block *block)
{
    Builder *builder = &simplifier->builder;
    NodeVector nodes = block->nodes;
    block->nodes = (NodeVector){ ARENA_ARRAY(simplifier->graph->arena, Node *, nodes.count), 0, nodes.count };
    for (uint32_t i = 0; i + 1 < nodes.count && !builder->is_doomed; i++) {
        Node *node = nodes.items[i];
        node_resolve_inputs(node);
        node->facts = nullptr;
        node->memory = nullptr;
        Node *value = builder_add(builder, node);
        if (value != node && node->type != TYPE_VOID)
            node->replacement = value;
    }
    if (builder->is_doomed) {
        drop_successors(simplifier, block, nullptr);
        builder_end(builder, node_create(simplifier->graph, IR_UNREACHABLE, TYPE_VOID, 0, nullptr));
        block->entry_state = nullptr;
        return;
    }
    node_resolve_inputs(VECTOR_LAST(&nodes));
    rebuild_terminator(simplifier, block, VECTOR_LAST(&nodes));
}

/* What comes round a back edge is known from the last time that the builder saw it. */
static void infer_phis(Graph *graph, const Block *block)
{
    VECTOR_FOR_EACH (phi, &block->phis) {
        node_resolve_inputs(*phi);
        knowledge_infer(graph, *phi);
    }
}

/* Returns false if the block cannot be reached any more. */
static bool enter(Simplifier *simplifier, Block *block)
{
    VECTOR_FOR_EACH (phi, &block->phis)
        (*phi)->facts = nullptr;
    if (block_is_loop_header(block)) {
        if (block->predecessors.count < 2 || block->predecessors.items[0]->mark != simplifier->reached)
            return false;
        infer_phis(simplifier->graph, block);
        loop_bound_counters(block->loop);
        builder_enter_loop(&simplifier->builder, block, block->loop->stored, block->loop->is_opaque);
        return true;
    }
    for (uint32_t i = block->predecessors.count; i-- > 0;) {
        if (block->predecessors.items[i]->mark != simplifier->reached)
            block_remove_predecessor(block, i);
    }
    if (block->id > 0 && block->predecessors.count == 0)
        return false;
    builder_enter(&simplifier->builder, block);
    remove_redundant_phis(block);
    infer_phis(simplifier->graph, block);
    return true;
}

void simplify(Graph *graph)
{
    if (!graph->needs_simplifying)
        return;
    graph->needs_simplifying = false;
    if (remove_all_redundant_phis(graph))
        graph_resolve(graph);
    graph_summarize_loops(graph);
    Simplifier simplifier = { builder_create(graph, graph->node_count / 2), graph, graph_new_mark(graph),
                              false };
    VECTOR_FOR_EACH (block, &graph->blocks) {
        if (!enter(&simplifier, *block))
            continue;
        (*block)->mark = simplifier.reached;
        rebuild_nodes(&simplifier, *block);
    }
    if (simplifier.has_changed_edges)
        graph_analyze(graph);
    remove_all_redundant_phis(graph);
    graph_resolve(graph);
}

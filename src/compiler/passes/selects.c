/* selects.c: turns a branch that is hard to predict, and only chooses between cheap values, into selects. */
#include "compiler/ir/builder.h"
#include "compiler/passes/passes.h"

/* In instructions, on the assumption that the rarer way is always mispredicted. */
constexpr float MISPREDICTION_COST = 36;
constexpr uint32_t COST_LIMIT = 6;
constexpr uint32_t TOO_COSTLY = COST_LIMIT + 1;

static uint32_t cost_of_arm(const Block *arm)
{
    for (uint32_t i = 0; i + 1 < arm->nodes.count; i++) {
        const Node *node = arm->nodes.items[i];
        if (!node_is(node, IS_NUMBERED) || node_is(node, IS_GUARDED) || node->op == IR_SQUARE_ROOT ||
            node->type == TYPE_VECTOR)
            return TOO_COSTLY;
    }
    return block_terminator(arm)->op == IR_JUMP ? arm->nodes.count - 1 : TOO_COSTLY;
}

static bool is_truth_value(const Node *first, const Node *second)
{
    return first->type == TYPE_INT && node_is_constant(first) && node_is_constant(second) &&
           (first->constant | second->constant) == 1;
}

static uint32_t cost_of_select(const Node *branch, Type type)
{
    if (type >= TYPE_FLOAT)
        return type == branch->inputs[0]->type ? 4 : TOO_COSTLY;
    return relation_is_subtype_test(branch->relation) ? 4 : 2;
}

static bool is_worthwhile(const Block *block)
{
    Block *const *arms = block->successors.items;
    const Node *branch = block_terminator(block);
    uint32_t cost = cost_of_arm(arms[0]) + cost_of_arm(arms[1]);
    if (cost > COST_LIMIT || arms[0]->successors.items[0] != arms[1]->successors.items[0])
        return false;
    const Block *merge = arms[0]->successors.items[0];
    float risk = __builtin_fminf(arms[0]->probability, arms[1]->probability) * MISPREDICTION_COST;
    bool is_free = cost == 0;
    VECTOR_FOR_EACH (phi, &merge->phis) {
        const Node *first = (*phi)->inputs[block_predecessor_index(merge, arms[0])];
        const Node *second = (*phi)->inputs[block_predecessor_index(merge, arms[1])];
        if (first == second)
            continue;
        is_free &= is_truth_value(first, second);
        cost += cost_of_select(branch, first->type);
    }
    return cost <= COST_LIMIT && (is_free || risk > (float)cost);
}

/* Leaves the first arm, empty, as the only way to the merge. */
static void convert(Graph *graph, Block *block)
{
    Block *const *arms = block->successors.items;
    Block *merge = arms[0]->successors.items[0];
    const Node *branch = VECTOR_POP(&block->nodes);
    for (uint32_t i = 0; i < 2; i++) {
        Node *jump = VECTOR_POP(&arms[i]->nodes);
        VECTOR_FOR_EACH (node, &arms[i]->nodes)
            knowledge_move_up(graph, block, *node);
        arms[i]->nodes.count = 0;
        block_append(graph, arms[i], jump);
    }
    VECTOR_FOR_EACH (phi, &merge->phis) {
        Node **first = &(*phi)->inputs[block_predecessor_index(merge, arms[0])];
        Node *second = (*phi)->inputs[block_predecessor_index(merge, arms[1])];
        if (*first == second)
            continue;
        *first = block_append(
            graph, block,
            NODE(graph, IR_SELECT, second->type, branch->inputs[0], branch->inputs[1], *first, second));
        (*first)->relation = branch->relation;
    }
    block_append(graph, block, node_create(graph, IR_JUMP, TYPE_VOID, 0, nullptr));
    arms[0]->probability = 1;
    block->successors.count = 1;
}

void make_selects(Graph *graph)
{
    bool has_converted = false;
    VECTOR_FOR_EACH (block, &graph->blocks) {
        if (block_terminator(*block)->op == IR_BRANCH && is_worthwhile(*block)) {
            convert(graph, *block);
            has_converted = true;
        }
    }
    if (!has_converted)
        return;
    graph_analyze(graph);
    graph->needs_simplifying = true;
}

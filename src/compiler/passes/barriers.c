/*
 * barriers.c: removes write barriers that cannot fire. Between two safepoints, an object that was just
 * allocated needs none, and neither does an object other than an array that has passed one.
 */
#include "compiler/passes/passes.h"

/* The objects that need no barrier, newest first. Blocks share the tails of their lists. */
typedef struct Exempt {
    const struct Exempt *older;
    const Node *object;
    uint32_t count;
} Exempt;

constexpr uint32_t EXEMPT_LIMIT = 32;

static const Exempt *add_exempt(Graph *graph, const Exempt *older, const Node *object)
{
    Exempt *exempt = ARENA_NEW(graph->arena, Exempt);
    *exempt = (Exempt){ older && older->count < EXEMPT_LIMIT ? older : nullptr, object, 1 };
    exempt->count += exempt->older ? exempt->older->count : 0;
    return exempt;
}

static bool is_exempt(const Exempt *list, const Node *object)
{
    while (list && list->object != object)
        list = list->older;
    return list;
}

static const Exempt *common_tail(const Exempt *first, const Exempt *second)
{
    while (first && second && first != second) {
        if (first->count >= second->count)
            first = first->older;
        else
            second = second->older;
    }
    return first == second ? first : nullptr;
}

static const Exempt *visit_node(Graph *graph, const Exempt *list, Node *node)
{
    if (node_is(node, IS_SAFEPOINT))
        return node_is_allocation(node) ? add_exempt(graph, nullptr, node) : nullptr;
    if (node->op != IR_STORE || !(node->flags & NODE_BARRIER))
        return list;
    if (is_exempt(list, node->inputs[0])) {
        node->flags &= ~NODE_BARRIER;
        return list;
    }
    return alias_is_field(node->alias) ? add_exempt(graph, list, node->inputs[0]) : list;
}

void remove_barriers(Graph *graph)
{
    const Exempt **at_end = ARENA_ARRAY(graph->arena, const Exempt *, graph->blocks.count);
    VECTOR_FOR_EACH (entry, &graph->blocks) {
        const Block *block = *entry;
        const Exempt *list = block->predecessors.count ? at_end[block->predecessors.items[0]->id] : nullptr;
        VECTOR_FOR_EACH (predecessor, &block->predecessors)
            list = common_tail(list, at_end[(*predecessor)->id]);
        VECTOR_FOR_EACH (node, &block->nodes)
            list = visit_node(graph, list, *node);
        at_end[block->id] = list;
    }
}

/* dead_stores.c: removes a store that a later one in its block overwrites before anything can look. */
#include "compiler/ir/builder.h"
#include "compiler/passes/passes.h"

constexpr uint32_t REACH = 32;

static bool is_plain_store(const Node *node)
{
    return node->op == IR_STORE && !(node->flags & NODE_PINNED) && node->alias != ALIAS_ANY && !node->state &&
           node->inputs[2]->type != TYPE_VECTOR;
}

/* The interpreter sees all memory once a frame state is used. */
static bool may_observe(const Node *node, const Node *store)
{
    if (node->state || node_is_opaque(node) || node_is(node, IS_CALL | IS_SAFEPOINT))
        return true;
    return node->op != IR_STORE && node_is(node, IS_ACCESS) &&
           (alias_set(node->alias) & alias_set(store->alias));
}

static bool is_overwritten(const Block *block, uint32_t index)
{
    const Node *store = block->nodes.items[index];
    for (uint32_t i = index + 1; i < block->nodes.count && i <= index + REACH; i++) {
        const Node *later = block->nodes.items[i];
        if (may_observe(later, store))
            return false;
        if (is_plain_store(later) && memory_is_same_place(later, store))
            return true;
    }
    return false;
}

void remove_dead_stores(Graph *graph)
{
    VECTOR_FOR_EACH (block, &graph->blocks) {
        NodeVector *nodes = &(*block)->nodes;
        for (uint32_t i = 0; i < nodes->count; i++) {
            if (is_plain_store(nodes->items[i]) && is_overwritten(*block, i))
                nodes->items[i] = nullptr;
        }
        node_vector_compact(nodes);
    }
}

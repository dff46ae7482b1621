/* memory.c: finds what a load will read by walking back through the effects that dominate it. */
#include "compiler/ir/builder.h"

/* Bounds the walk, and with it the cost of long runs of stores. */
constexpr uint32_t WALK_LIMIT = 96;

static const Effect *add_effect(Graph *graph, Effect effect)
{
    Effect *added = arena_allocate_uninitialized(graph->arena, sizeof(Effect));
    *added = effect;
    return added;
}

const Effect *memory_summarize(Graph *graph, const Effect *previous, AliasSet stored, bool is_opaque)
{
    if (!stored && !is_opaque)
        return previous;
    return add_effect(graph, (Effect){ .previous = previous, .stored = stored, .is_opaque = is_opaque });
}

const Effect *memory_merge(Graph *graph, const Block *block)
{
    const Effect *common = block->dominator->memory;
    AliasSet stored = 0;
    bool is_opaque = false;
    VECTOR_FOR_EACH (predecessor, &block->predecessors) {
        for (const Effect *effect = (*predecessor)->memory; effect != common; effect = effect->previous) {
            stored |= effect->stored;
            is_opaque |= effect->is_opaque;
        }
    }
    return memory_summarize(graph, common, stored, is_opaque);
}

void memory_record(Builder *builder, Node *node)
{
    if (node->op == IR_STORE || node_is_allocation(node))
        builder->memory =
            add_effect(builder->graph, (Effect){ builder->memory, node, node_stores(node), false });
    else
        builder->memory =
            memory_summarize(builder->graph, builder->memory, node_stores(node), node_is_opaque(node));
}

/* Whether `other` is sure not to be the object that `allocation` makes. */
static bool predates(const Node *other, const Node *allocation)
{
    if (!node_is_allocation(allocation))
        return false;
    return node_is_allocation(other) || !other->block || other->op == IR_PARAMETER ||
           (other->block != allocation->block && block_dominates(other->block, allocation->block));
}

static uint32_t access_size(const Node *access)
{
    const Node *value = access->op == IR_STORE ? access->inputs[2] : access;
    return value->type == TYPE_VECTOR ? VECTOR_BYTES : kind_size(access->kind);
}

static bool same_index(const Node *first, const Node *second)
{
    return first->inputs[1] == second->inputs[1] && first->shift == second->shift;
}

static bool may_overlap(const Node *first, const Node *second)
{
    const Node *base = first->inputs[0];
    const Node *other = second->inputs[0];
    if (base != other && (predates(base, other) || predates(other, base) || (!base->block && !other->block)))
        return false;
    return !same_index(first, second) || (first->constant < second->constant + access_size(second) &&
                                          second->constant < first->constant + access_size(first));
}

bool memory_is_same_place(const Node *access, const Node *store)
{
    return access->inputs[0] == store->inputs[0] && same_index(access, store) &&
           access->constant == store->constant && type_of_kind(access->kind) == type_of_kind(store->kind) &&
           access_size(access) == access_size(store);
}

Node *memory_find_value(Builder *builder, Node *access)
{
    AliasSet aliases = alias_set(access->alias);
    access->memory = nullptr;
    if (!aliases)
        return nullptr;
    bool has_passed_opaque = false;
    const Effect *effect = builder->memory;
    for (uint32_t steps = 0; steps < WALK_LIMIT; steps++, effect = effect->previous) {
        if (effect->node == access->inputs[0]) {
            if (has_passed_opaque || access->type == TYPE_VECTOR)
                break;
            return graph_constant(builder->graph, type_of_kind(access->kind), 0);
        }
        if (effect->is_opaque && !(access->flags & NODE_IMMUTABLE))
            break;
        has_passed_opaque |= effect->is_opaque;
        if (!(effect->stored & aliases))
            continue;
        if (!effect->node || effect->node->op != IR_STORE)
            break;
        if (memory_is_same_place(access, effect->node))
            return effect->node->inputs[2];
        if (may_overlap(access, effect->node))
            break;
    }
    access->memory = effect;
    return nullptr;
}

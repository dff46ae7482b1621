/* walk.c: what each operation does to a virtual object, and the pass itself. */
#include "compiler/optimizer_answers.h"
#include "compiler/passes/escape/escape.h"
#include "compiler/passes/passes.h"

constexpr uint32_t ATTEMPT_LIMIT = 8;
constexpr uint32_t NO_SLOT = SLOT_LIMIT;

static Node *input_of(const Escape *escape, const Node *node, uint32_t input)
{
    return objects_resolve(&escape->objects, escape_alias(escape, node->inputs[input]));
}

static Shape *shape_for(Escape *escape, const Node *allocation)
{
    VECTOR_FOR_EACH (shape, &escape->shapes) {
        const Node *other = (*shape)->allocation;
        if (other->op == allocation->op && other->inputs[0] == allocation->inputs[0] &&
            (other->op != IR_NEW_ARRAY || other->inputs[1] == allocation->inputs[1]))
            return *shape;
    }
    Shape *shape = ARENA_NEW(escape->arena, Shape);
    shape->allocation = allocation;
    if (node_is_box(allocation))
        shape->slots[shape->slot_count++] =
            (ShapeSlot){ (uint32_t)allocation->constant, allocation->kind, ALIAS_ANY, false };
    VECTOR_PUSH(escape->arena, &escape->shapes, shape);
    return shape;
}

static bool visit_allocation(Escape *escape, Node *node)
{
    if (!escape->tracked_index[node->id] || escape->is_pinned[node->id] ||
        escape->virtuals.count >= VIRTUAL_LIMIT)
        return false;
    Node *object = escape->aliases[node->id] = escape_new_virtual(escape, shape_for(escape, node), node);
    if (node_is_box(node))
        escape_writable(escape, object)->values[0] = escape_alias(escape, node->inputs[1]);
    return true;
}

/* ---- Fields ---- */

/* A path that cannot be taken may still treat the object as one of another class. */
static bool is_inside(const Node *allocation, const Node *access)
{
    if (allocation->op == IR_NEW_ARRAY) {
        uint64_t position = (uint64_t)(access->constant - array_base_offset(allocation->kind));
        return access->alias == alias_of_array(allocation->kind) && !(access->flags & NODE_PINNED) &&
               position < (uint64_t)allocation->inputs[1]->constant * kind_size(allocation->kind);
    }
    return allocation->op == IR_NEW && alias_is_field(access->alias) &&
           access->constant + kind_size(access->kind) <= allocation->constant;
}

static bool overlaps(const ShapeSlot *slot, const Node *access)
{
    return slot->offset < access->constant + kind_size(access->kind) &&
           access->constant < slot->offset + kind_size(slot->kind);
}

/* Slots never overlap, so one for another class's field only writes zero where there is zero. */
static uint32_t find_slot(Shape *shape, const Node *access)
{
    if (!node_equals(access->inputs[1], 0) || access->vector_bytes ||
        shape->allocation->op == IR_BOX_VECTOR || (access->op == IR_STORE && node_is_box(shape->allocation)))
        return NO_SLOT;
    for (uint32_t i = 0; i < shape->slot_count; i++) {
        const ShapeSlot *slot = &shape->slots[i];
        if (slot->offset == access->constant && slot->kind == access->kind &&
            (slot->alias == access->alias || slot->alias == ALIAS_ANY))
            return i;
        if (overlaps(slot, access))
            return NO_SLOT;
    }
    if (shape->slot_count == SLOT_LIMIT || !is_inside(shape->allocation, access))
        return NO_SLOT;
    shape->slots[shape->slot_count] =
        (ShapeSlot){ (uint32_t)access->constant, access->kind, access->alias, false };
    return shape->slot_count++;
}

static bool visit_access(Escape *escape, const Node *access, const Node *object)
{
    Shape *shape = escape_shape(escape, object);
    uint32_t slot = find_slot(shape, access);
    if (slot == NO_SLOT)
        return false;
    if (access->op == IR_LOAD) {
        escape->aliases[access->id] =
            escape_slot_value(escape, objects_find(&escape->objects, object), shape, slot);
        return true;
    }
    Node *value = escape_alias(escape, access->inputs[2]);
    if (kind_size(access->kind) < sizeof(int32_t) && access->kind != KIND_BOOLEAN) {
        value = escape_emit(escape, NODE(escape->graph, IR_NARROW, TYPE_INT, value));
        value->kind = access->kind;
    }
    escape_writable(escape, object)->values[slot] = node_equals(value, 0) ? nullptr : value;
    return true;
}

/* ---- Comparisons ---- */

static Node *emit_select(Escape *escape, Node *index, Node *length, Node *if_below, Node *otherwise)
{
    Node *select = NODE(escape->graph, IR_SELECT, if_below->type, index, length, if_below, otherwise);
    select->relation = WHEN_BELOW;
    return escape_emit(escape, select);
}

/* What a box compares as: the cached one if its value has one, and else `stranger`. */
static Node *identity_of_box(Escape *escape, const Node *box, Node *stranger)
{
    Graph *graph = escape->graph;
    Node *cache = escape_shape(escape, box)->allocation->inputs[2];
    Node *value = objects_find(&escape->objects, box)->values[0];
    Type type = value->type;
    Node *length =
        graph_constant(graph, type, oracle_object(graph->oracle, node_object(cache))->array_length);
    Node *index = escape_emit(
        escape, NODE(graph, IR_ADD, type, value, graph_constant(graph, type, -LOWEST_CACHED_BOX)));
    Node *safe_index = emit_select(escape, index, length, index, graph_constant(graph, type, 0));
    Node *cached = NODE(graph, IR_LOAD, TYPE_REFERENCE, cache, safe_index);
    cached->kind = KIND_REFERENCE;
    cached->flags = NODE_PINNED; /* the tests that come before it may decide the select */
    cached->constant = array_base_offset(KIND_REFERENCE);
    cached->shift = (uint8_t)__builtin_ctz(kind_size(KIND_REFERENCE));
    return emit_select(escape, index, length, escape_emit(escape, cached), stranger ? stranger : cache);
}

static void visit_comparison(Escape *escape, Node *node)
{
    Graph *graph = escape->graph;
    Node *left = input_of(escape, node, 0);
    Node *right = input_of(escape, node, 1);
    if (left->op != IR_VIRTUAL && right->op != IR_VIRTUAL) {
        escape_edit_input(escape, node, 0, left);
        escape_edit_input(escape, node, 1, right);
        return;
    }
    Node *object = left->op == IR_VIRTUAL ? left : right;
    Node *other = left->op == IR_VIRTUAL ? right : left;
    bool may_be_cached = object->constant == BOX_LENGTH && object != other && !node_equals(other, 0) &&
                         (other->op != IR_VIRTUAL || other->constant == BOX_LENGTH);
    if (may_be_cached && other->op == IR_VIRTUAL)
        other = identity_of_box(escape, other, graph_null(graph));
    escape_edit_input(escape, node, 0,
                      may_be_cached ? identity_of_box(escape, object, nullptr) : graph_int(graph, 0));
    escape_edit_input(escape, node, 1, may_be_cached ? other : graph_int(graph, object != other));
}

/* ---- Locks ---- */

static bool visit_lock(Escape *escape, const Node *node, Node *object)
{
    const ElidedLock *newest = escape->objects.locks;
    if (node->op == IR_LOCK && object->op == IR_VIRTUAL && object->constant != BOX_LENGTH) {
        ElidedLock lock = { newest, object, (LockFlags)node->constant };
        escape->objects.locks = arena_copy(escape->arena, &lock, sizeof lock);
        return true;
    }
    if (node->op == IR_UNLOCK && newest && newest->flags == node->constant &&
        (node->constant == LOCK_METHOD || newest->object == object)) {
        escape->objects.locks = newest->older;
        return true;
    }
    for (; newest; newest = newest->older)
        escape_pin(escape, newest->object);
    return false;
}

/* ---- The walk ---- */

/* Returns whether the node is of no more use. */
static bool dissolve(Escape *escape, Node *node)
{
    if (node->input_count == 0)
        return false;
    Node *object = input_of(escape, node, 0);
    if (node->op == IR_LOCK || node->op == IR_UNLOCK)
        return visit_lock(escape, node, object);
    if (node_is_allocation(node) || node_is_box(node))
        return visit_allocation(escape, node);
    if (object->op != IR_VIRTUAL)
        return false;
    if (node->op == IR_LOAD || node->op == IR_STORE)
        return visit_access(escape, node, object);
    const Node *allocation = escape_shape(escape, object)->allocation;
    if (node->op == IR_UNBOX_VECTOR && allocation->op == IR_BOX_VECTOR)
        escape->aliases[node->id] = objects_find(&escape->objects, object)->values[0];
    if (node->op == IR_CLASS_OF || (node->op == IR_LENGTH && allocation->op == IR_NEW_ARRAY))
        escape->aliases[node->id] = allocation->inputs[node->op == IR_LENGTH];
    return escape->aliases[node->id];
}

static void visit_node(Escape *escape, Node *node, FrameState *checkpoint)
{
    if (dissolve(escape, node))
        return;
    bool compares = node_is(node, IS_TEST) && node->inputs[0]->type == TYPE_REFERENCE;
    if (compares)
        visit_comparison(escape, node);
    escape->checkpoint = nullptr;
    for (uint32_t i = compares ? 2 : 0; i < node->input_count; i++) {
        if (node->inputs[i]->type != TYPE_REFERENCE)
            continue;
        if (!escape->checkpoint && input_of(escape, node, i)->op == IR_VIRTUAL)
            escape->checkpoint = escape_rewrite_state(escape, checkpoint);
        escape_edit_input(escape, node, i, escape_make_real(escape, input_of(escape, node, i)));
    }
    FrameState *state = node->state ? escape_rewrite_state(escape, node->state) : nullptr;
    if (state != node->state)
        VECTOR_PUSH(escape->arena, &escape->edits, { .user = node, .state = state });
    escape_emit(escape, node);
}

static void visit_block(Escape *escape, Block *block)
{
    BlockPlan *plan = &escape->plans[block->id];
    escape->block = block;
    plan->nodes =
        (NodeVector){ arena_allocate_uninitialized(escape->arena, block->nodes.count * sizeof(Node *)), 0,
                      block->nodes.count };
    if (block_is_loop_header(block))
        escape_enter_loop(escape);
    else if (block->predecessors.count > 1)
        escape_enter_merge(escape);
    else
        escape->objects = block->id ? escape->plans[block->predecessors.items[0]->id].exit : (Objects){};
    FrameState *checkpoint = nullptr;
    VECTOR_FOR_EACH (node, &block->nodes) {
        if ((*node)->op != IR_CHECKPOINT)
            visit_node(escape, *node, checkpoint);
        checkpoint = (*node)->op == IR_CHECKPOINT ? (*node)->state : nullptr;
    }
    plan->entry_state = escape_rewrite_state(escape, block->entry_state);
    escape->objects.is_shared = true;
    plan->exit = escape->objects;
    if (block->loop && loop_latch(block->loop) == block)
        escape_close_loop(escape, block->loop->header);
}

static bool walk(Escape *escape)
{
    escape->has_failed = false;
    escape->virtuals.count = 0;
    escape->edits.count = 0;
    memset((void *)escape->aliases, 0, escape->node_count * sizeof(Node *));
    memset(escape->plans, 0, escape->graph->blocks.count * sizeof(BlockPlan));
    VECTOR_FOR_EACH (block, &escape->graph->blocks)
        visit_block(escape, *block);
    return !escape->has_failed;
}

static void replace_removed(const Escape *escape, const NodeVector *nodes)
{
    VECTOR_FOR_EACH (node, nodes) {
        Node *alias = escape->aliases[(*node)->id];
        if (alias && alias->op != IR_VIRTUAL)
            (*node)->replacement = alias;
    }
}

static void commit(Escape *escape)
{
    VECTOR_FOR_EACH (edit, &escape->edits) {
        if (edit->state)
            edit->user->state = edit->state;
        else
            edit->user->inputs[edit->input] = edit->value;
    }
    VECTOR_FOR_EACH (entry, &escape->graph->blocks) {
        Block *block = *entry;
        const BlockPlan *plan = &escape->plans[block->id];
        replace_removed(escape, &block->phis);
        replace_removed(escape, &block->nodes);
        block->phis = plan->phis;
        block->nodes = plan->nodes;
        block->entry_state = plan->entry_state;
    }
    VECTOR_FOR_EACH (virtual, &escape->virtuals)
        virtual->node->dispatch_index = UINT32_MAX;
    graph_resolve(escape->graph);
    escape->graph->needs_simplifying = true;
}

void remove_allocations(Graph *graph)
{
    Escape escape = { .graph = graph, .arena = graph->arena, .node_count = graph->node_count };
    if (!graph->allocates || !escape_find_candidates(&escape))
        return;
    escape_find_liveness(&escape);
    graph_summarize_loops(graph);
    escape.aliases = ARENA_ARRAY(graph->arena, Node *, escape.node_count);
    escape.plans = ARENA_ARRAY(graph->arena, BlockPlan, graph->blocks.count);
    escape.lock_list = node_create(graph, IR_VIRTUAL, TYPE_REFERENCE, 0, nullptr);
    escape.lock_list->constant = LOCK_LIST_LENGTH;
    escape.lock_list->dispatch_index = UINT32_MAX;
    for (uint32_t attempt = 0; attempt < ATTEMPT_LIMIT; attempt++) {
        if (walk(&escape)) {
            commit(&escape);
            return;
        }
        if (!escape_spread_pins(&escape))
            return;
    }
}

void remove_checkpoints(Graph *graph)
{
    if (!graph->allocates)
        return;
    VECTOR_FOR_EACH (block, &graph->blocks) {
        VECTOR_FOR_EACH (node, &(*block)->nodes) {
            if ((*node)->op == IR_CHECKPOINT)
                *node = nullptr;
        }
        node_vector_compact(&(*block)->nodes);
    }
}

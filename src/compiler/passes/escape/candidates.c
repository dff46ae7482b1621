/* candidates.c: which values escape analysis follows, and where they are live. */
#include "compiler/passes/escape/escape.h"

constexpr int64_t SIZE_LIMIT = 256;

/* An object that escapes this often, for each time it is made, stays where it is. */
constexpr float ESCAPING_SHARE = 0.7F;

static bool is_tracked(const Escape *escape, const Node *node)
{
    return escape->tracked_index[node->id];
}

static bool may_be_virtual(Graph *graph, const Node *node)
{
    if (node_is_box(node))
        return true;
    if (!node_is_allocation(node) || node->inputs[0]->op != IR_CLASS)
        return false;
    if (node->op == IR_NEW_ARRAY)
        return node_is_constant(node->inputs[1]) && (uint64_t)node->inputs[1]->constant <= SLOT_LIMIT;
    return node->constant <= SIZE_LIMIT &&
           oracle_class(graph->oracle, node_class(node->inputs[0]))->shape == SHAPE_INSTANCE;
}

static void track(Escape *escape, Node *node)
{
    VECTOR_PUSH(escape->arena, &escape->tracked, node);
    escape->tracked_index[node->id] = escape->tracked.count;
}

/* A loop's phi can be virtual only if it starts so. */
static void find_tracked(Escape *escape)
{
    VECTOR_FOR_EACH (block, &escape->graph->blocks) {
        VECTOR_FOR_EACH (phi, &(*block)->phis) {
            bool has_tracked_input = false;
            for (uint32_t i = 0; i < (*phi)->input_count; i++)
                has_tracked_input |= is_tracked(escape, (*phi)->inputs[i]);
            if (has_tracked_input)
                track(escape, *phi);
        }
        VECTOR_FOR_EACH (entry, &(*block)->nodes) {
            Node *node = *entry;
            if (node->type == TYPE_REFERENCE && (node->op == IR_LOAD ? is_tracked(escape, node->inputs[0])
                                                                     : may_be_virtual(escape->graph, node)))
                track(escape, node);
        }
    }
}

/* Without `from`, at once. A load is pinned only by its base: what it yields is not known here. */
static void pin_with(Escape *escape, const Node *from, const Node *to)
{
    if (!is_tracked(escape, to))
        return;
    if (from && is_tracked(escape, from))
        VECTOR_PUSH(escape->arena, &escape->pin_edges, { from, to });
    else
        escape->is_pinned[to->id] = true;
}

static void note_phi(Escape *escape, const Node *phi)
{
    for (uint32_t i = 0; i < phi->input_count; i++) {
        pin_with(escape, phi->inputs[i], phi);
        if (phi->inputs[i]->op != IR_LOAD)
            pin_with(escape, phi, phi->inputs[i]);
    }
}

static void note_use(Escape *escape, const Node *user, uint32_t input)
{
    const Node *value = user->inputs[input];
    bool is_plain_access = (user->op == IR_LOAD || user->op == IR_STORE) && node_equals(user->inputs[1], 0);
    if (is_plain_access && input == 0) {
        if (user->op == IR_LOAD)
            pin_with(escape, value, user);
        return;
    }
    if (value->op == IR_LOAD || user->op == IR_CLASS_OF || user->op == IR_UNBOX_VECTOR ||
        user->op == IR_LENGTH || user->op == IR_LOCK || user->op == IR_UNLOCK ||
        (node_is(user, IS_TEST) && input < 2))
        return;
    if (user->block->frequency >= value->block->frequency * ESCAPING_SHARE)
        pin_with(escape, is_plain_access ? user->inputs[0] : nullptr, value);
}

bool escape_spread_pins(Escape *escape)
{
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        VECTOR_FOR_EACH (edge, &escape->pin_edges) {
            if (escape->is_pinned[edge->from->id] && !escape->is_pinned[edge->to->id])
                has_changed = escape->is_pinned[edge->to->id] = true;
        }
    }
    VECTOR_FOR_EACH (node, &escape->tracked) {
        if (!escape->is_pinned[(*node)->id] && node_is(*node, IS_SAFEPOINT))
            return true;
    }
    return false;
}

bool escape_find_candidates(Escape *escape)
{
    escape->tracked_index = ARENA_ARRAY(escape->arena, uint32_t, escape->node_count);
    find_tracked(escape);
    if (escape->tracked.count == 0)
        return false;
    escape->is_pinned = ARENA_ARRAY(escape->arena, bool, escape->node_count);
    VECTOR_FOR_EACH (block, &escape->graph->blocks) {
        VECTOR_FOR_EACH (phi, &(*block)->phis)
            note_phi(escape, *phi);
        VECTOR_FOR_EACH (node, &(*block)->nodes) {
            for (uint32_t i = 0; i < (*node)->input_count; i++) {
                if (is_tracked(escape, (*node)->inputs[i]))
                    note_use(escape, *node, i);
            }
        }
    }
    return escape_spread_pins(escape);
}

/* ---- Liveness, in one backward pass, as in the back end ---- */

typedef struct {
    const Escape *escape;
    BitSet live;
} Scan;

static void make_live(void *context, Node **use)
{
    const Scan *scan = context;
    if (is_tracked(scan->escape, *use))
        bit_set_add(scan->live, scan->escape->tracked_index[(*use)->id] - 1);
}

static void kill_all(const Scan *scan, const NodeVector *nodes)
{
    VECTOR_FOR_EACH (node, nodes) {
        if (is_tracked(scan->escape, *node))
            bit_set_remove(scan->live, scan->escape->tracked_index[(*node)->id] - 1);
    }
}

static void scan_block(Escape *escape, Block *block)
{
    Scan scan = { escape, escape->live_in[block->id] };
    uint32_t mark = graph_new_mark(escape->graph);
    VECTOR_FOR_EACH (successor, &block->successors) {
        bit_set_add_all(scan.live, escape->live_in[(*successor)->id]);
        uint32_t index = (*successor)->phis.count ? block_predecessor_index(*successor, block) : 0;
        VECTOR_FOR_EACH (phi, &(*successor)->phis)
            make_live(&scan, &(*phi)->inputs[index]);
    }
    state_visit(block->entry_state, mark, make_live, &scan);
    VECTOR_FOR_EACH (node, &block->nodes) {
        for (uint32_t i = 0; i < (*node)->input_count; i++)
            make_live(&scan, &(*node)->inputs[i]);
        state_visit((*node)->state, mark, make_live, &scan);
    }
    kill_all(&scan, &block->nodes);
    kill_all(&scan, &block->phis);
}

void escape_find_liveness(Escape *escape)
{
    const BlockVector *blocks = &escape->graph->blocks;
    escape->live_in = ARENA_ARRAY(escape->arena, BitSet, blocks->count);
    for (uint32_t i = 0; i < blocks->count; i++)
        escape->live_in[i] = bit_set_create(escape->arena, escape->tracked.count);
    for (uint32_t i = blocks->count; i-- > 0;)
        scan_block(escape, blocks->items[i]);
    VECTOR_FOR_EACH (loop, &escape->graph->loops) {
        for (uint32_t i = (*loop)->header->id + 1; i <= (*loop)->last->id; i++)
            bit_set_add_all(escape->live_in[i], escape->live_in[(*loop)->header->id]);
    }
}

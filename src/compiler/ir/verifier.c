/* verifier.c: checks the invariants that ir.h states. */
#include "compiler/ir/ir.h"

typedef struct {
    Graph *graph;
    const Block *block;
    const Node *user;
    const FrameState *state;
    uint32_t defined; /* the mark of the nodes that have been passed */
    const char *complaint;
} Verifier;

static void require(Verifier *verifier, bool holds, const char *complaint)
{
    if (holds || verifier->complaint)
        return;
    const Node *user = verifier->user;
    verifier->complaint = arena_format(verifier->graph->arena, "b%u, %s: %s", verifier->block->id,
                                       user ? operation_table[user->op].text : "edges", complaint);
}

static void check_available(Verifier *verifier, const Node *value, const Block *block)
{
    require(verifier, !value->replacement, "uses a value that was replaced");
    require(verifier, value->type != TYPE_VOID, "uses a node that has no value");
    if (!node_is(value, IS_FLOATING))
        require(verifier, value->mark == verifier->defined && block_dominates(value->block, block),
                "uses a value whose definition does not dominate it");
}

static void check_state_use(void *context, Node **use)
{
    Verifier *verifier = context;
    check_available(verifier, *use, verifier->block);
    const Snapshot *snapshot = verifier->state->snapshots;
    while (snapshot && snapshot->object != *use)
        snapshot = snapshot->next;
    require(verifier, (*use)->op != IR_VIRTUAL || snapshot, "names a removed object without its contents");
}

static void check_state(Verifier *verifier, FrameState *state)
{
    verifier->state = state;
    state_visit(state, 0, check_state_use, verifier);
}

static void check_types(Verifier *verifier, const Node *node)
{
    bool is_shift = node->op >= IR_SHIFT_LEFT && node->op <= IR_SHIFT_RIGHT_UNSIGNED;
    if (node_is(node, IS_TEST))
        require(verifier, node->relation && node->inputs[0]->type == node->inputs[1]->type,
                "compares different types");
    if (node->op >= IR_ADD && node->op <= IR_ROTATE_LEFT) {
        for (uint32_t i = 0; i < (is_shift ? 1 : node->input_count); i++)
            require(verifier, node->inputs[i]->type == node->type, "has an input of another type");
    }
    if (node->op == IR_SELECT)
        require(verifier, node->inputs[2]->type == node->type && node->inputs[3]->type == node->type,
                "has an input of another type");
    if (node->op == IR_SELECT && node->type >= TYPE_FLOAT)
        require(verifier, node->inputs[0]->type == node->type, "chooses by a test of another type");
    if (node->op == IR_STORE && node->inputs[2]->type != TYPE_VECTOR)
        require(verifier, node->inputs[2]->type == type_of_kind(node->kind),
                "stores a value of another type");
}

static void check_node(Verifier *verifier, Node *node)
{
    int32_t expected = operation_table[node->op].input_count;
    verifier->user = node;
    require(verifier, node->block == verifier->block && node->mark != verifier->defined, "is in two places");
    require(verifier, node->op != IR_PHI && !node_is(node, IS_FLOATING),
            "cannot stand among a block's nodes");
    require(verifier, node_is(node, IS_TERMINATOR) == (node == block_terminator(verifier->block)),
            "a block must end with its only terminator");
    require(verifier, expected < 0 || expected == node->input_count, "has the wrong number of inputs");
    bool needs_state = node->op == IR_GUARD || node->op == IR_DEOPTIMIZE ||
                       (node_is(node, IS_SAFEPOINT) && node->op != IR_UNLOCK);
    require(verifier, !needs_state || node->state, "has no frame state");
    if (verifier->complaint)
        return;
    for (uint32_t i = 0; i < node->input_count; i++) {
        check_available(verifier, node->inputs[i], verifier->block);
        require(verifier, node->inputs[i]->op != IR_VIRTUAL, "uses a removed object");
    }
    check_types(verifier, node);
    check_state(verifier, node->state);
    node->mark = verifier->defined;
}

static bool lists(const BlockVector *blocks, const Block *block)
{
    VECTOR_FOR_EACH (entry, blocks) {
        if (*entry == block)
            return true;
    }
    return false;
}

static void check_edges(Verifier *verifier, const Block *block)
{
    const Node *terminator = block_terminator(block);
    uint32_t count = block->successors.count;
    uint32_t expected = terminator->op == IR_JUMP                                   ? 1
                        : terminator->op == IR_BRANCH || terminator->op == IR_CATCH ? 2
                                                                                    : 0;
    verifier->user = nullptr;
    require(verifier, terminator->op == IR_SWITCH ? count > 0 : count == expected,
            "the terminator has the wrong successors");
    if (terminator->op == IR_CATCH)
        require(verifier,
                block->nodes.count > 1 && node_is(block->nodes.items[block->nodes.count - 2], IS_CALL),
                "a catch must follow a call");
    VECTOR_FOR_EACH (successor, &block->successors) {
        require(verifier, lists(&(*successor)->predecessors, block), "a successor does not list it");
        require(verifier,
                terminator->op == IR_JUMP ||
                    ((*successor)->predecessors.count == 1 && !(*successor)->phis.count),
                "an edge has no room for code");
        require(verifier,
                (*successor)->id > block->id ||
                    (block_is_loop_header(*successor) && loop_latch((*successor)->loop) == block &&
                     block_dominates(*successor, block)),
                "an edge leads back, but not from a latch to its header");
    }
    VECTOR_FOR_EACH (predecessor, &block->predecessors)
        require(verifier, lists(&(*predecessor)->successors, block), "a predecessor does not list it");
}

static void check_phis(Verifier *verifier, const Block *block)
{
    verifier->block = block;
    VECTOR_FOR_EACH (phi, &block->phis) {
        verifier->user = *phi;
        require(verifier, (*phi)->block == block, "is in two places");
        require(verifier, (*phi)->input_count == block->predecessors.count,
                "needs one input for each predecessor");
        for (uint32_t i = 0; i < (*phi)->input_count && !verifier->complaint; i++) {
            check_available(verifier, (*phi)->inputs[i], block->predecessors.items[i]);
            require(verifier, (*phi)->inputs[i]->type == (*phi)->type, "has an input of another type");
            require(verifier, (*phi)->inputs[i]->op != IR_VIRTUAL, "uses a removed object");
        }
    }
}

const char *graph_verify(Graph *graph)
{
    Verifier verifier = { .graph = graph, .defined = graph_new_mark(graph) };
    VECTOR_FOR_EACH (block, &graph->blocks) {
        verifier.block = *block;
        VECTOR_FOR_EACH (phi, &(*block)->phis)
            (*phi)->mark = verifier.defined;
        VECTOR_FOR_EACH (node, &(*block)->nodes)
            check_node(&verifier, *node);
        check_edges(&verifier, *block);
        check_state(&verifier, (*block)->entry_state);
    }
    VECTOR_FOR_EACH (block, &graph->blocks)
        check_phis(&verifier, *block);
    return verifier.complaint;
}

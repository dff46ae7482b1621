/* sinking.c: moves each computation down to the least frequent block that still dominates its uses. */
#include "compiler/passes/passes.h"

/* A move may lengthen the lives of the inputs, so it must save this share of the runs. */
constexpr float GAIN = 0.3F;

typedef struct {
    Block **latest; /* by node id: the common dominator of the uses that have been passed */
    Block *block;
} Sinker;

static void note_use(void *context, Node **use)
{
    const Sinker *sinker = context;
    Block **latest = &sinker->latest[(*use)->id];
    if ((*use)->block && *latest != (*use)->block)
        *latest = *latest ? block_common_dominator(*latest, sinker->block) : sinker->block;
}

static bool may_sink(const Node *node)
{
    if (node->op == IR_LOAD)
        return node->alias == ALIAS_NONE && !node->flags;
    return node_is(node, IS_NUMBERED) && node->type != TYPE_VECTOR &&
           (!node->input_count || node->inputs[0]->type != TYPE_VECTOR);
}

static Block *choose_block(const Node *node, Block *latest)
{
    Block *best = node->block;
    float frequency = best->frequency * (1 - GAIN);
    for (Block *block = latest; block != node->block; block = block->dominator) {
        if (block->frequency < frequency && (!block->loop || loop_contains(block->loop, node->block))) {
            best = block;
            frequency = block->frequency;
        }
    }
    return best;
}

static void prepend(Graph *graph, Block *block, Node *node)
{
    block_append(graph, block, node);
    memmove((void *)(block->nodes.items + 1), (void *)block->nodes.items,
            (block->nodes.count - 1) * sizeof(Node *));
    block->nodes.items[0] = node;
}

static void visit_block(Graph *graph, Sinker *sinker, Block *block)
{
    uint32_t mark = graph_new_mark(graph);
    sinker->block = block;
    if (block_terminator(block)->op == IR_JUMP) {
        const Block *successor = block->successors.items[0];
        uint32_t index = block_predecessor_index(successor, block);
        VECTOR_FOR_EACH (phi, &successor->phis)
            note_use(sinker, &(*phi)->inputs[index]);
    }
    for (uint32_t i = block->nodes.count; i-- > 0;) {
        Node *node = block->nodes.items[i];
        sinker->block =
            may_sink(node) && sinker->latest[node->id] ? choose_block(node, sinker->latest[node->id]) : block;
        if (sinker->block != block) {
            block->nodes.items[i] = nullptr;
            prepend(graph, sinker->block, node);
        }
        for (uint32_t input = 0; input < node->input_count; input++)
            note_use(sinker, &node->inputs[input]);
        state_visit(node->state, mark, note_use, sinker);
    }
    node_vector_compact(&block->nodes);
}

void sink_values(Graph *graph)
{
    Sinker sinker = { ARENA_ARRAY(graph->arena, Block *, graph->node_count), nullptr };
    for (uint32_t i = graph->blocks.count; i-- > 0;) {
        graph->blocks.items[i]->entry_state = nullptr;
        visit_block(graph, &sinker, graph->blocks.items[i]);
    }
}

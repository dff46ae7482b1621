/* dead_code.c: removes the values that no effect depends on. */
#include "compiler/passes/passes.h"

typedef struct {
    Graph *graph;
    NodeVector pending;
    uint32_t mark;
} Marker;

static void mark_use(void *context, Node **use)
{
    Marker *marker = context;
    if ((*use)->mark == marker->mark)
        return;
    (*use)->mark = marker->mark;
    VECTOR_PUSH(marker->graph->arena, &marker->pending, *use);
}

/* An array's length may be too large, and its allocation must then throw. */
static bool has_effect(const Node *node)
{
    constexpr int64_t HARMLESS_LENGTH = 1 << 16;
    if (node->op == IR_NEW_ARRAY)
        return node->inputs[1]->range.high > HARMLESS_LENGTH;
    return (!node_is(node, IS_REMOVABLE) && node->op != IR_NEW) || (node->flags & NODE_ACQUIRES) ||
           (node->state && node_is(node, IS_GUARDED));
}

static void sweep(NodeVector *nodes, uint32_t mark)
{
    uint32_t count = 0;
    VECTOR_FOR_EACH (node, nodes) {
        if ((*node)->mark == mark)
            nodes->items[count++] = *node;
    }
    nodes->count = count;
}

void remove_dead_code(Graph *graph)
{
    Marker marker = { graph, {}, graph_new_mark(graph) };
    VECTOR_FOR_EACH (block, &graph->blocks) {
        state_visit((*block)->entry_state, marker.mark, mark_use, &marker);
        VECTOR_FOR_EACH (node, &(*block)->nodes) {
            if (has_effect(*node))
                mark_use(&marker, node);
        }
        while (marker.pending.count > 0) {
            Node *node = VECTOR_POP(&marker.pending);
            for (uint32_t i = 0; i < node->input_count; i++)
                mark_use(&marker, &node->inputs[i]);
            state_visit(node->state, marker.mark, mark_use, &marker);
        }
    }
    VECTOR_FOR_EACH (block, &graph->blocks) {
        sweep(&(*block)->phis, marker.mark);
        sweep(&(*block)->nodes, marker.mark);
    }
}

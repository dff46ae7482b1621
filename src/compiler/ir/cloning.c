/*
 * cloning.c: a value of the region that is used after it needs a phi wherever the two copies meet. Those are
 * the blocks outside whose immediate dominator was inside. Any other block sees what its dominator does.
 */
#include "compiler/ir/cloning.h"

#include "compiler/ir/builder.h"

typedef struct Meeting {
    struct Meeting *next;
    const Node *original;
    Node *phi;
} Meeting;

typedef struct {
    Clone clone;
    uint32_t copy_mark;
    Block **tops;       /* by id: the nearest dominator where the copies meet */
    Meeting **meetings; /* by that block's id */
    Block *block;       /* where values are being looked up */
} Cloner;

uint32_t loop_node_count(const Graph *graph, const Loop *loop)
{
    uint32_t count = 0;
    for (uint32_t i = loop->header->id; i <= loop->last->id; i++)
        count += graph->blocks.items[i]->nodes.count;
    return count;
}

BlockVector loop_blocks(Graph *graph, const Loop *loop)
{
    uint32_t count = loop->last->id - loop->header->id + 1;
    return (BlockVector){ arena_copy(graph->arena, (void *)&graph->blocks.items[loop->header->id],
                                     count * sizeof(Block *)),
                          count, count };
}

static bool is_original(const Cloner *cloner, const Block *block)
{
    return block && block->mark == cloner->clone.mark;
}

/* Afterwards only jumps leave the region. */
static void split_exits(Cloner *cloner, BlockVector *region)
{
    Graph *graph = cloner->clone.graph;
    for (uint32_t i = 0, count = region->count; i < count; i++) {
        Block *block = region->items[i];
        VECTOR_FOR_EACH (successor, &block->successors) {
            Block *outside = *successor;
            if (block_terminator(block)->op == IR_JUMP || is_original(cloner, outside))
                continue;
            Block *edge = *successor = block_create(graph);
            edge->mark = cloner->clone.mark;
            edge->probability = outside->probability;
            VECTOR_PUSH(graph->arena, &edge->predecessors, block);
            outside->predecessors.count = 0;
            outside->probability = 1;
            block_jump(graph, edge, outside);
            VECTOR_PUSH(graph->arena, region, edge);
        }
    }
}

static Node *copy_of(void *context, Node *node)
{
    const Cloner *cloner = context;
    return is_original(cloner, node->block) ? cloner->clone.nodes[node->id] : node;
}

static void copy_nodes(Cloner *cloner, const NodeVector *nodes, NodeVector *copies, Block *block)
{
    Graph *graph = cloner->clone.graph;
    VECTOR_FOR_EACH (node, nodes) {
        Node *copy = cloner->clone.nodes[(*node)->id] = node_copy(graph, *node);
        copy->block = block;
        VECTOR_PUSH(graph->arena, copies, copy);
    }
}

static void map_nodes(Cloner *cloner, const NodeVector *nodes, NodeMap *map)
{
    VECTOR_FOR_EACH (node, nodes) {
        for (uint32_t i = 0; i < (*node)->input_count; i++)
            (*node)->inputs[i] = map(cloner, (*node)->inputs[i]);
        (*node)->state = state_map(cloner->clone.graph, (*node)->state, map, cloner);
    }
}

static void add_arrival(Cloner *cloner, Block *outside, const Block *original, Block *copy)
{
    Graph *graph = cloner->clone.graph;
    uint32_t index = block_predecessor_index(outside, original);
    VECTOR_PUSH(graph->arena, &outside->predecessors, copy);
    VECTOR_FOR_EACH (entry, &outside->phis) {
        Node *phi = *entry;
        Node **inputs = ARENA_ARRAY(graph->arena, Node *, phi->input_count + 1);
        memcpy((void *)inputs, (void *)phi->inputs, phi->input_count * sizeof(Node *));
        inputs[phi->input_count++] = copy_of(cloner, inputs[index]);
        phi->inputs = inputs;
    }
}

static void connect_copy(Cloner *cloner, const Block *block)
{
    Graph *graph = cloner->clone.graph;
    Block **copies = cloner->clone.blocks;
    Block *copy = copies[block->id];
    map_nodes(cloner, &copy->phis, copy_of);
    map_nodes(cloner, &copy->nodes, copy_of);
    copy->entry_state = state_map(graph, block->entry_state, copy_of, cloner);
    VECTOR_FOR_EACH (from, &block->predecessors)
        VECTOR_PUSH(graph->arena, &copy->predecessors,
                    is_original(cloner, *from) ? copies[(*from)->id] : *from);
    VECTOR_FOR_EACH (to, &block->successors) {
        VECTOR_PUSH(graph->arena, &copy->successors, is_original(cloner, *to) ? copies[(*to)->id] : *to);
        if (!is_original(cloner, *to))
            add_arrival(cloner, *to, block, copy);
    }
}

/* ---- Uses after the region ---- */

static Node *value_at_end(Cloner *cloner, const Block *block, Node *original)
{
    if (is_original(cloner, block))
        return original;
    if (block->mark == cloner->copy_mark)
        return cloner->clone.nodes[original->id];
    Block *top = cloner->tops[block->id];
    for (const Meeting *meeting = cloner->meetings[top->id]; meeting; meeting = meeting->next) {
        if (meeting->original == original)
            return meeting->phi;
    }
    Graph *graph = cloner->clone.graph;
    Node *phi = block_add_phi(graph, top, original->type, top->predecessors.count);
    phi->range = original->range;
    Meeting meeting = { cloner->meetings[top->id], original, phi };
    cloner->meetings[top->id] = arena_copy(graph->arena, &meeting, sizeof meeting);
    for (uint32_t i = 0; i < phi->input_count; i++)
        phi->inputs[i] = value_at_end(cloner, top->predecessors.items[i], original);
    return phi;
}

static Node *value_here(void *context, Node *node)
{
    Cloner *cloner = context;
    return is_original(cloner, node->block) ? value_at_end(cloner, cloner->block, node) : node;
}

/* The tests behind these facts are now of a phi, and the original may yet prove narrower than its copy. */
static void forget_facts_about_originals(const Cloner *cloner, const NodeVector *nodes)
{
    VECTOR_FOR_EACH (node, nodes) {
        for (Fact **link = &(*node)->facts; *link;) {
            if (is_original(cloner, (*link)->other->block))
                *link = (*link)->next;
            else
                link = &(*link)->next;
        }
    }
}

static void repair_block(Cloner *cloner, Block *block)
{
    cloner->block = block;
    forget_facts_about_originals(cloner, &block->phis);
    forget_facts_about_originals(cloner, &block->nodes);
    map_nodes(cloner, &block->nodes, value_here);
    block->entry_state = state_map(cloner->clone.graph, block->entry_state, value_here, cloner);
    if (block_terminator(block)->op != IR_JUMP)
        return;
    const Block *successor = block->successors.items[0];
    uint32_t index = block_predecessor_index(successor, block);
    for (uint32_t i = 0; i < successor->phis.count; i++) {
        Node *phi = successor->phis.items[i];
        phi->inputs[index] = value_here(cloner, phi->inputs[index]);
    }
}

static void repair_uses(Cloner *cloner, uint32_t first, uint32_t end)
{
    Graph *graph = cloner->clone.graph;
    cloner->tops = ARENA_ARRAY(graph->arena, Block *, end);
    cloner->meetings = ARENA_ARRAY(graph->arena, Meeting *, end);
    for (uint32_t i = first + 1; i < end; i++) {
        Block *block = graph->blocks.items[i];
        if (!is_original(cloner, block))
            cloner->tops[i] =
                is_original(cloner, block->dominator) ? block : cloner->tops[block->dominator->id];
    }
    for (uint32_t i = first + 1; i < end; i++) {
        if (cloner->tops[i])
            repair_block(cloner, graph->blocks.items[i]);
    }
}

Clone clone_region(Graph *graph, BlockVector region)
{
    Cloner cloner = { .clone = { .graph = graph, .mark = graph_new_mark(graph) },
                      .copy_mark = graph_new_mark(graph) };
    uint32_t block_count = graph->blocks.count;
    VECTOR_FOR_EACH (block, &region)
        (*block)->mark = cloner.clone.mark;
    split_exits(&cloner, &region);
    cloner.clone.blocks = ARENA_ARRAY(graph->arena, Block *, graph->blocks.count);
    cloner.clone.nodes = ARENA_ARRAY(graph->arena, Node *, graph->node_count);
    VECTOR_FOR_EACH (block, &region) {
        Block *copy = cloner.clone.blocks[(*block)->id] = block_create(graph);
        copy->mark = cloner.copy_mark;
        copy->probability = (*block)->probability;
        copy->cases = (*block)->cases;
        copy_nodes(&cloner, &(*block)->phis, &copy->phis, copy);
        copy_nodes(&cloner, &(*block)->nodes, &copy->nodes, copy);
    }
    VECTOR_FOR_EACH (block, &region)
        connect_copy(&cloner, *block);
    repair_uses(&cloner, region.items[0]->id, block_count);
    graph->needs_simplifying = true;
    return cloner.clone;
}

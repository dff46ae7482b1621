/* control_flow.c: the order of blocks, dominators, loops and frequencies. */
#include "compiler/ir/ir.h"

/* However rarely a profile saw a loop end, its blocks count as no hotter than this many times its entry. */
constexpr float TRIP_LIMIT = 1 / RARELY;

typedef struct {
    Block *block;
    uint32_t next;
} Visit;

/* Of two successors, the likelier is visited last, which puts it first. */
static Block *successor_to_visit(const Block *block, uint32_t step)
{
    Block **successors = block->successors.items;
    if (block->successors.count == 2 && successors[1]->probability > successors[0]->probability)
        return successors[step];
    return successors[block->successors.count - 1 - step];
}

static void order_reachable_blocks(Graph *graph, uint32_t mark)
{
    uint32_t total = graph->blocks.count;
    Block **order = graph->blocks.items;
    Visit *stack = arena_allocate_uninitialized(graph->arena, total * sizeof(Visit));
    uint32_t depth = 0;
    uint32_t position = total;
    stack[depth++] = (Visit){ order[0], 0 };
    order[0]->mark = mark;
    while (depth > 0) {
        Visit *top = &stack[depth - 1];
        if (top->next == top->block->successors.count) {
            order[--position] = top->block;
            depth--;
            continue;
        }
        Block *successor = successor_to_visit(top->block, top->next++);
        if (successor->mark != mark) {
            successor->mark = mark;
            stack[depth++] = (Visit){ successor, 0 };
        }
    }
    graph->blocks.count = total - position;
    memmove((void *)order, (void *)(order + position), graph->blocks.count * sizeof(Block *));
}

static void absorb_successor(Graph *graph, Block *block)
{
    Block *next = block->successors.items[0];
    VECTOR_FOR_EACH (phi, &next->phis)
        (*phi)->replacement = (*phi)->inputs[0];
    block->nodes.count--;
    VECTOR_FOR_EACH (node, &next->nodes)
        block_append(graph, block, *node);
    block->successors = next->successors;
    block->cases = next->cases;
    block->memory = next->memory;
    block->entry_state = next->entry_state;
    VECTOR_FOR_EACH (successor, &block->successors)
        (*successor)->predecessors.items[block_predecessor_index(*successor, next)] = block;
    next->mark = 0;
}

/* Returns whether any phi was replaced. */
static bool tidy_blocks(Graph *graph, uint32_t reachable)
{
    VECTOR_FOR_EACH (block, &graph->blocks) {
        for (uint32_t i = (*block)->predecessors.count; i-- > 0;) {
            if ((*block)->predecessors.items[i]->mark != reachable)
                block_remove_predecessor(*block, i);
        }
    }
    bool has_replaced = false;
    uint32_t count = 0;
    VECTOR_FOR_EACH (entry, &graph->blocks) {
        Block *block = *entry;
        if (block->mark != reachable)
            continue;
        while (block_terminator(block)->op == IR_JUMP &&
               block->successors.items[0]->predecessors.count == 1) {
            has_replaced |= block->successors.items[0]->phis.count > 0;
            absorb_successor(graph, block);
        }
        block->id = count;
        block->loop = nullptr;
        graph->blocks.items[count++] = block;
    }
    graph->blocks.count = count;
    return has_replaced;
}

static void find_dominators(Graph *graph)
{
    for (uint32_t i = 1; i < graph->blocks.count; i++) {
        Block *block = graph->blocks.items[i];
        Block *dominator = block->predecessors.items[0];
        VECTOR_FOR_EACH (predecessor, &block->predecessors) {
            if ((*predecessor)->id < block->id)
                dominator = block_common_dominator(dominator, *predecessor);
        }
        block_set_dominator(block, dominator);
    }
}

/* Inner loops have been found already, and are stepped over. */
static void claim_loop_blocks(Graph *graph, Loop *loop, BlockVector *pending)
{
    loop->header->loop = loop;
    VECTOR_PUSH(graph->arena, pending, loop_latch(loop));
    while (pending->count > 0) {
        Block *block = VECTOR_POP(pending);
        Loop *inner = block->loop;
        if (!inner) {
            block->loop = loop;
            VECTOR_FOR_EACH (predecessor, &block->predecessors)
                VECTOR_PUSH(graph->arena, pending, *predecessor);
            continue;
        }
        while (inner->parent)
            inner = inner->parent;
        if (inner != loop) {
            inner->parent = loop;
            loop->is_innermost = false;
            VECTOR_PUSH(graph->arena, pending, loop_preheader(inner));
        }
    }
}

static bool find_loops(Graph *graph)
{
    BlockVector pending = {};
    bool has_loops = false;
    for (uint32_t i = graph->blocks.count; i-- > 0;) {
        Block *block = graph->blocks.items[i];
        if (block->predecessors.count != 2 || block->predecessors.items[1]->id < block->id)
            continue;
        Loop *loop = ARENA_NEW(graph->arena, Loop);
        *loop = (Loop){ .header = block, .is_innermost = true };
        claim_loop_blocks(graph, loop, &pending);
        has_loops = true;
    }
    return has_loops;
}

/* `next` chains the blocks of each loop by their old ids, with an inner loop's header standing for it. */
typedef struct {
    Block **next;
    Block **first_inside; /* by header */
} Nesting;

static void place_blocks(Graph *graph, const Nesting *nesting, Block *first)
{
    for (Block *block = first; block; block = nesting->next[block->id]) {
        graph->blocks.items[graph->blocks.count++] = block;
        if (!block_is_loop_header(block))
            continue;
        Loop *loop = block->loop;
        loop->depth = loop->parent ? loop->parent->depth + 1 : 1;
        VECTOR_PUSH(graph->arena, &graph->loops, loop);
        place_blocks(graph, nesting, nesting->first_inside[block->id]);
        loop->last = VECTOR_LAST(&graph->blocks);
    }
}

static void gather_loops(Graph *graph)
{
    uint32_t count = graph->blocks.count;
    Nesting nesting = { ARENA_ARRAY(graph->arena, Block *, count),
                        ARENA_ARRAY(graph->arena, Block *, count) };
    Block *first = nullptr;
    for (uint32_t i = count; i-- > 0;) {
        Block *block = graph->blocks.items[i];
        Loop *owner = block_is_loop_header(block) ? block->loop->parent : block->loop;
        Block **head = owner ? &nesting.first_inside[owner->header->id] : &first;
        nesting.next[i] = *head;
        *head = block;
    }
    graph->blocks.count = 0;
    place_blocks(graph, &nesting, first);
    for (uint32_t i = 0; i < count; i++)
        graph->blocks.items[i]->id = i;
}

/* Given the frequency of `first`, and the trip counts of the loops that start after it. */
static void spread_frequencies(Graph *graph, const Block *first, const Block *last, const float *trips)
{
    for (uint32_t i = first->id + 1; i <= last->id; i++) {
        Block *block = graph->blocks.items[i];
        float sum = 0;
        VECTOR_FOR_EACH (predecessor, &block->predecessors) {
            if ((*predecessor)->id < i)
                sum += (*predecessor)->frequency;
        }
        if (block_is_loop_header(block))
            sum *= trips[i];
        else if (block->predecessors.count == 1)
            sum *= block->probability;
        block->frequency = __builtin_fminf(__builtin_fmaxf(sum, 1e-20F), 1e20F);
    }
}

static void find_frequencies(Graph *graph)
{
    float *trips = ARENA_ARRAY(graph->arena, float, graph->blocks.count);
    for (uint32_t i = graph->loops.count; i-- > 0;) {
        Loop *loop = graph->loops.items[i];
        loop->header->frequency = 1;
        spread_frequencies(graph, loop->header, loop->last, trips);
        trips[loop->header->id] = 1 / __builtin_fmaxf(1 - loop_latch(loop)->frequency, 1 / TRIP_LIMIT);
    }
    graph->blocks.items[0]->frequency = 1;
    spread_frequencies(graph, graph->blocks.items[0], VECTOR_LAST(&graph->blocks), trips);
}

void graph_analyze(Graph *graph)
{
    uint32_t reachable = graph_new_mark(graph);
    order_reachable_blocks(graph, reachable);
    if (tidy_blocks(graph, reachable))
        graph_resolve(graph);
    find_dominators(graph);
    graph->loops.count = 0;
    if (find_loops(graph))
        gather_loops(graph);
    find_frequencies(graph);
    VECTOR_FOR_EACH (block, &graph->blocks) {
        if ((*block)->entry_state &&
            !((*block)->successors.count == 1 && block_is_loop_header((*block)->successors.items[0])))
            (*block)->entry_state = nullptr;
    }
}

/* A store into an object that the loop itself allocates changes nothing that was known before the loop. */
static void summarize_node(Loop *innermost, const Node *node)
{
    AliasSet stored = node_stores(node);
    bool is_opaque = node_is_opaque(node);
    if (!stored && !is_opaque)
        return;
    const Node *base = node->op == IR_STORE ? node->inputs[0] : nullptr;
    for (Loop *loop = innermost; loop; loop = loop->parent) {
        if (base && node_is_allocation(base) && loop_contains(loop, base->block))
            return;
        loop->stored |= stored;
        loop->is_opaque |= is_opaque;
    }
}

void graph_summarize_loops(Graph *graph)
{
    VECTOR_FOR_EACH (loop, &graph->loops) {
        (*loop)->stored = 0;
        (*loop)->is_opaque = false;
    }
    VECTOR_FOR_EACH (block, &graph->blocks) {
        if (!(*block)->loop)
            continue;
        VECTOR_FOR_EACH (node, &(*block)->nodes)
            summarize_node((*block)->loop, *node);
    }
}

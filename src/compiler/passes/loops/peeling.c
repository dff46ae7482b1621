/* peeling.c: the loop transformations that copy a whole body: peeling, unrolling and unswitching. */
#include "compiler/ir/cloning.h"
#include "compiler/passes/loops/loops.h"
#include "compiler/passes/passes.h"

constexpr uint32_t PEELED_SIZE = 200;
constexpr uint32_t UNROLLED_SIZE = 160;
constexpr int64_t UNROLLED_TRIPS = 8;
constexpr uint32_t PEEL_LIMIT = 24;
constexpr uint32_t DOUBLED_SIZE = 20;
constexpr float DOUBLED_TRIPS = 12;
constexpr uint32_t DOUBLING_LIMIT = 8;
constexpr uint32_t UNSWITCHED_SIZE = 120;
constexpr float UNSWITCHED_TRIPS = 4;
constexpr float LEAST_FREQUENCY = 0.5F;

/* The copy runs first, and its latch becomes the preheader. */
static void peel(Graph *graph, const Loop *loop)
{
    Block *header = loop->header;
    Block *preheader = loop_preheader(loop);
    Clone clone = clone_region(graph, loop_blocks(graph, loop));
    Block *first = clone.blocks[header->id];
    Block *latch = clone.blocks[loop_latch(loop)->id];
    for (uint32_t i = 0; i < header->phis.count; i++)
        header->phis.items[i]->inputs[0] = first->phis.items[i]->inputs[1];
    block_remove_predecessor(first, 1);
    block_redirect(preheader, first);
    block_redirect(latch, header);
    header->predecessors.items[0] = latch;
    VECTOR_FOR_EACH (node, &latch->nodes) {
        if ((*node)->op == IR_POLL && node + 2 == latch->nodes.items + latch->nodes.count) {
            latch->entry_state = (*node)->state;
            *node = nullptr;
        }
    }
    node_vector_compact(&latch->nodes);
    graph_analyze(graph);
}

static bool starts_real_but_goes_on_fresh(const Loop *loop)
{
    VECTOR_FOR_EACH (phi, &loop->header->phis) {
        Operation next = (*phi)->inputs[1]->op;
        if ((next == IR_NEW || node_is_box((*phi)->inputs[1])) && (*phi)->inputs[0]->op != next &&
            !loop->is_opaque && !(loop->stored & alias_set(alias_of_array(KIND_REFERENCE))))
            return true;
    }
    return false;
}

static uint32_t count_peels(Graph *graph, Loop *loop)
{
    uint32_t size = loop_node_count(graph, loop);
    if (!loop->is_innermost || size > PEELED_SIZE || loop->header->frequency < LEAST_FREQUENCY)
        return 0;
    CountedLoop counted = loop_find_counter(loop);
    const Node *first = counted.counter ? counted.counter->inputs[0] : nullptr;
    if (first && first->type == TYPE_INT && node_is_constant(first) && node_is_constant(counted.limit) &&
        !counted.offset && counted.relation != WHEN_NOT_EQUAL) {
        int64_t distance = counted.limit->constant - first->constant;
        int64_t trips =
            distance / counted.stride + ((counted.relation & WHEN_EQUAL) || distance % counted.stride);
        if (trips > 0 && trips <= UNROLLED_TRIPS && trips * size <= UNROLLED_SIZE)
            return (uint32_t)trips;
    }
    return loop_trips(loop) >= UNSWITCHED_TRIPS && starts_real_but_goes_on_fresh(loop);
}

void peel_loops(Graph *graph)
{
    BlockVector headers = {};
    graph_summarize_loops(graph);
    VECTOR_FOR_EACH (loop, &graph->loops) {
        uint32_t count = count_peels(graph, *loop);
        for (uint32_t i = headers.count + count <= PEEL_LIMIT ? count : 0; i > 0; i--)
            VECTOR_PUSH(graph->arena, &headers, (*loop)->header);
    }
    VECTOR_FOR_EACH (header, &headers)
        peel(graph, (*header)->loop);
}

/* ---- Unrolling, with the exits left in each copy ---- */

static void double_loop(Graph *graph, const Loop *loop)
{
    Block *header = loop->header;
    Block *latch = loop_latch(loop);
    Clone clone = clone_region(graph, loop_blocks(graph, loop));
    Block *second = clone.blocks[header->id];
    for (uint32_t i = 0; i < header->phis.count; i++) {
        second->phis.items[i]->inputs[0] = header->phis.items[i]->inputs[1];
        header->phis.items[i]->inputs[1] = second->phis.items[i]->inputs[1];
    }
    block_remove_predecessor(second, 1);
    second->predecessors.items[0] = latch;
    header->predecessors.items[1] = clone.blocks[latch->id];
    block_redirect(latch, second);
    block_redirect(clone.blocks[latch->id], header);
    VECTOR_FOR_EACH (node, &latch->nodes) {
        if ((*node)->op == IR_POLL)
            *node = nullptr;
    }
    node_vector_compact(&latch->nodes);
    graph_analyze(graph);
}

/* A counted loop with one branch is left to the pass `expand`. */
static uint32_t count_doublings(Graph *graph, Loop *loop)
{
    uint32_t size = 0;
    uint32_t branches = 0;
    for (uint32_t i = loop->header->id; i <= loop->last->id && loop->is_innermost; i++) {
        VECTOR_FOR_EACH (node, &graph->blocks.items[i]->nodes) {
            size += node_is(*node, IS_CALL | IS_OPAQUE) ? DOUBLED_SIZE : (*node)->op != IR_JUMP;
            branches += (*node)->op == IR_BRANCH;
        }
    }
    if (!loop->is_innermost || size > DOUBLED_SIZE || loop_trips(loop) < DOUBLED_TRIPS ||
        loop->header->frequency < DOUBLED_TRIPS || (branches < 2 && loop_find_counter(loop).counter))
        return 0;
    return size * 2 <= DOUBLED_SIZE && loop_trips(loop) >= 2 * DOUBLED_TRIPS ? 2 : 1;
}

void unroll_loops(Graph *graph)
{
    BlockVector headers = {};
    VECTOR_FOR_EACH (loop, &graph->loops) {
        for (uint32_t i = headers.count < DOUBLING_LIMIT ? count_doublings(graph, *loop) : 0; i > 0; i--)
            VECTOR_PUSH(graph->arena, &headers, (*loop)->header);
    }
    VECTOR_FOR_EACH (header, &headers)
        double_loop(graph, (*header)->loop);
    if (headers.count == 0)
        return;
    simplify(graph);
    remove_dead_code(graph);
}

/* ---- Unswitching ---- */

bool loop_should_unswitch(const Graph *graph, const Loop *loop, const Node *branch)
{
    return branch->op == IR_BRANCH && loop->is_innermost && !loop->is_opaque &&
           loop_is_invariant(loop, branch->inputs[0]) && loop_is_invariant(loop, branch->inputs[1]) &&
           branch->block->frequency * 4 > loop->header->frequency &&
           loop->header->frequency > LEAST_FREQUENCY && loop_trips(loop) >= UNSWITCHED_TRIPS &&
           loop_node_count(graph, loop) <= UNSWITCHED_SIZE;
}

void loop_unswitch(Graph *graph, const Node *branch)
{
    const Loop *loop = branch->block->loop;
    Block *preheader = loop_preheader(loop);
    float probability = branch->block->successors.items[0]->probability;
    Block *headers[] = { loop->header,
                         clone_region(graph, loop_blocks(graph, loop)).blocks[loop->header->id] };
    preheader->nodes.count--;
    preheader->successors.count = 0;
    block_append(graph, preheader, node_copy(graph, branch));
    for (uint32_t i = 0; i < COUNT_OF(headers); i++) {
        Block *entry = block_create(graph);
        entry->probability = i == 0 ? probability : 1 - probability;
        entry->entry_state = preheader->entry_state;
        block_link(graph, preheader, entry);
        block_jump(graph, entry, headers[i]);
        headers[i]->predecessors.count--;
        headers[i]->predecessors.items[0] = entry;
    }
    graph_analyze(graph);
}

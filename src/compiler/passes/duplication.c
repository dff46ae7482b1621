/*
 * duplication.c: gives a path its own copy of the merge that it leads to, if that decides the merge's branch
 * or lets an allocation die there.
 */
#include "compiler/ir/builder.h"
#include "compiler/ir/cloning.h"
#include "compiler/passes/passes.h"

constexpr uint32_t COPY_LIMIT = 12;
constexpr uint32_t SIZE_FOR_A_BRANCH = 8;
constexpr uint32_t SIZE_FOR_AN_ALLOCATION = 32;
constexpr float LEAST_FREQUENCY = 0.1F;

static Node *coming_from(const Block *merge, uint32_t index, Node *value)
{
    return value->op == IR_PHI && value->block == merge ? value->inputs[index] : value;
}

static Verdict decide_branch(Graph *graph, const Block *merge, uint32_t index)
{
    const Node *branch = block_terminator(merge);
    if (branch->op != IR_BRANCH || merge->nodes.count > SIZE_FOR_A_BRANCH)
        return VERDICT_UNKNOWN;
    Test test = { branch->relation, coming_from(merge, index, branch->inputs[0]),
                  coming_from(merge, index, branch->inputs[1]) };
    if (test.left == branch->inputs[0] || !node_is_constant(test.right) || type_is_floating(test.left->type))
        return VERDICT_UNKNOWN;
    return knowledge_decide(graph, merge->predecessors.items[index], test);
}

typedef struct {
    uint32_t *counts;
    const Block *block;
} UseCounter;

static void count_if_elsewhere(void *context, Node **use)
{
    const UseCounter *counter = context;
    counter->counts[(*use)->id] += (*use)->block != counter->block;
}

/* By node id: the uses outside the block that defines it. */
static uint32_t *count_uses_elsewhere(Graph *graph)
{
    UseCounter counter = { ARENA_ARRAY(graph->arena, uint32_t, graph->node_count), nullptr };
    VECTOR_FOR_EACH (block, &graph->blocks) {
        uint32_t mark = graph_new_mark(graph);
        counter.block = *block;
        VECTOR_FOR_EACH (phi, &(*block)->phis) {
            for (uint32_t i = 0; i < (*phi)->input_count; i++)
                counter.counts[(*phi)->inputs[i]->id]++;
        }
        VECTOR_FOR_EACH (node, &(*block)->nodes) {
            for (uint32_t i = 0; i < (*node)->input_count; i++)
                count_if_elsewhere(&counter, &(*node)->inputs[i]);
            state_visit((*node)->state, mark, count_if_elsewhere, &counter);
        }
    }
    return counter.counts;
}

/* Whether the merge only looks into the object, and is the last to need it. */
static bool dies_in(Graph *graph, const Block *merge, const Node *phi, uint32_t **use_counts)
{
    uint32_t uses = 0;
    VECTOR_FOR_EACH (node, &merge->nodes) {
        for (uint32_t i = 0; i < (*node)->input_count; i++) {
            if ((*node)->inputs[i] == phi && (*node)->op != IR_LOAD && (*node)->op != IR_CLASS_OF &&
                (*node)->op != IR_GUARD)
                return false;
            uses += (*node)->inputs[i] == phi;
        }
    }
    if (uses == 0)
        return false;
    if (!*use_counts)
        *use_counts = count_uses_elsewhere(graph);
    return (*use_counts)[phi->id] == 0;
}

static bool frees_allocation(Graph *graph, const Block *merge, uint32_t index, uint32_t **use_counts)
{
    VECTOR_FOR_EACH (phi, &merge->phis) {
        const Node *input = (*phi)->inputs[index];
        if ((input->op == IR_NEW || node_is_box(input)) && merge->nodes.count <= SIZE_FOR_AN_ALLOCATION &&
            dies_in(graph, merge, *phi, use_counts))
            return true;
    }
    return false;
}

static void duplicate(Graph *graph, Block *merge, uint32_t index, Verdict verdict)
{
    Block *predecessor = merge->predecessors.items[index];
    BlockVector region = {};
    VECTOR_PUSH(graph->arena, &region, merge);
    Block *copy = clone_region(graph, region).blocks[merge->id];
    block_redirect(predecessor, copy);
    block_remove_predecessor(merge, index);
    for (uint32_t i = copy->predecessors.count; i-- > 0;) {
        if (copy->predecessors.items[i] != predecessor)
            block_remove_predecessor(copy, i);
    }
    if (verdict != VERDICT_UNKNOWN) {
        Block *chosen = copy->successors.items[verdict == VERDICT_FALSE];
        chosen->probability = 1;
        copy->nodes.count--;
        copy->successors.count = 0;
        chosen->predecessors.count = 0;
        block_jump(graph, copy, chosen);
    }
    graph_analyze(graph);
}

static bool may_duplicate(const Block *block)
{
    return block->phis.count > 0 && !block_is_loop_header(block) && block->frequency >= LEAST_FREQUENCY &&
           !(block->successors.count == 1 && block_is_loop_header(block->successors.items[0]));
}

static bool duplicate_first(Graph *graph)
{
    uint32_t *use_counts = nullptr;
    VECTOR_FOR_EACH (entry, &graph->blocks) {
        Block *merge = *entry;
        for (uint32_t i = 0; i < merge->predecessors.count && may_duplicate(merge); i++) {
            if (merge->predecessors.items[i]->frequency < LEAST_FREQUENCY)
                continue;
            Verdict verdict = decide_branch(graph, merge, i);
            if (verdict != VERDICT_UNKNOWN || frees_allocation(graph, merge, i, &use_counts)) {
                duplicate(graph, merge, i, verdict);
                return true;
            }
        }
    }
    return false;
}

void duplicate_merges(Graph *graph)
{
    uint32_t count = 0;
    while (count < COPY_LIMIT && duplicate_first(graph))
        count++;
}

/*
 * expansion.c: unrolling and vectorisation of counted loops whose body is a straight line.
 *
 * The loop stays as it is, but each of its iterations may begin with a strip of many more, which run in
 * inner loops with neither the test nor the poll:
 *
 *     for (;;) {
 *         if (enough iterations are left) { up to STRIP of them, several at a time }
 *         one iteration as before, with its exit and its poll
 *     }
 *
 * So the original serves for the iterations that are left over, and keeps the loop interruptible.
 */
#include "compiler/backend/backend.h"
#include "compiler/passes/loops/loops.h"
#include "compiler/passes/passes.h"

constexpr int64_t STRIP = 1 << 15;
constexpr uint32_t BODY_LIMIT = 96;
constexpr uint32_t UNROLLED_SIZE = 56;
constexpr uint32_t UNROLL_LIMIT = 4;
constexpr float TRIPS_FOR_EACH_COPY = 5;
constexpr float HOT_FREQUENCY = 4;

static bool collect_body(Expansion *expansion)
{
    const Loop *loop = expansion->counted.loop;
    expansion->body.count = 0;
    for (uint32_t i = loop->header->id; i <= loop->last->id; i++) {
        VECTOR_FOR_EACH (entry, &expansion->graph->blocks.items[i]->nodes) {
            Node *node = *entry;
            if (node == expansion->counted.test || node->op == IR_POLL || node->op == IR_JUMP)
                continue;
            if (node_is(node, IS_TERMINATOR | IS_CALL | IS_SAFEPOINT | IS_OPAQUE) ||
                expansion->body.count == BODY_LIMIT)
                return false;
            VECTOR_PUSH(expansion->graph->arena, &expansion->body, node);
        }
    }
    return true;
}

static Node *copy_of(void *expansion, Node *node)
{
    return expansion_value(expansion, node);
}

static void step_scalars(Expansion *expansion, uint32_t count)
{
    const NodeVector *phis = &expansion->counted.loop->header->phis;
    Node **next = ARENA_ARRAY(expansion->graph->arena, Node *, phis->count);
    for (uint32_t iteration = 0; iteration < count; iteration++) {
        VECTOR_FOR_EACH (node, &expansion->body) {
            Node *copy = node_map(expansion->graph, *node, copy_of, expansion);
            expansion->copies[(*node)->id] = builder_add(&expansion->builder, copy);
        }
        for (uint32_t i = 0; i < phis->count; i++)
            next[i] = expansion_value(expansion, phis->items[i]->inputs[1]);
        for (uint32_t i = 0; i < phis->count; i++)
            expansion->copies[phis->items[i]->id] = next[i];
    }
}

static Relation towards_limit(const Expansion *expansion)
{
    return expansion->counted.stride > 0 ? WHEN_LESS : WHEN_GREATER;
}

/* What the counter must not have reached if so many more iterations are to stay short of `limit`. */
static Node *build_limit(Expansion *expansion, Node *limit, int64_t distance)
{
    Range all = range_of_type(limit->type);
    Node *clamped = build_with_constant(&expansion->builder, distance > 0 ? IR_MAXIMUM : IR_MINIMUM, limit,
                                        (distance > 0 ? all.low : all.high) + distance);
    return build_with_constant(&expansion->builder, IR_ADD, clamped, -distance);
}

/* Goes on where the counter has not reached the limit, and returns the block where it has. */
static Block *branch_on_counter(Expansion *expansion, Node *limit, float probability)
{
    Graph *graph = expansion->graph;
    Node *branch =
        NODE(graph, IR_BRANCH, TYPE_VOID, expansion_value(expansion, expansion->counted.counter), limit);
    branch->relation = towards_limit(expansion);
    Block *from = expansion->builder.block;
    builder_end(&expansion->builder, branch);
    for (uint32_t i = 0; i < 2; i++) {
        Block *successor = block_create(graph);
        successor->probability = i == 0 ? probability : 1 - probability;
        block_link(graph, from, successor);
    }
    builder_enter(&expansion->builder, from->successors.items[0]);
    return from->successors.items[1];
}

/* With a phi for each of the original's, starting at its current value. */
static Block *open_loop(Expansion *expansion)
{
    Graph *graph = expansion->graph;
    Block *header = block_create(graph);
    block_jump(graph, builder_leave(&expansion->builder), header);
    builder_enter_loop(&expansion->builder, header, alias_set(ALIAS_ANY), true);
    VECTOR_FOR_EACH (original, &expansion->counted.loop->header->phis) {
        Node *first = expansion->copies[(*original)->id];
        Node *phi = expansion->copies[(*original)->id] = block_add_phi(graph, header, first->type, 2);
        phi->inputs[0] = first;
        phi->kind = first->type == TYPE_VECTOR ? first->kind : KIND_VOID;
        if (type_is_integer(phi->type))
            phi->range = (*original)->range;
    }
    return header;
}

static void build_inner_loop(Expansion *expansion, VectorPlan *plan, Node *limit, uint32_t count, float trips)
{
    const NodeVector *originals = &expansion->counted.loop->header->phis;
    Block *header = open_loop(expansion);
    Block *exit = branch_on_counter(expansion, limit, trips / (trips + 1));
    if (plan)
        vectors_step(plan, count);
    else
        step_scalars(expansion, count);
    block_jump(expansion->graph, builder_leave(&expansion->builder), header);
    for (uint32_t i = 0; i < originals->count; i++) {
        header->phis.items[i]->inputs[1] = expansion->copies[originals->items[i]->id];
        expansion->copies[originals->items[i]->id] = header->phis.items[i];
    }
    builder_enter(&expansion->builder, exit);
}

static Node *build_strip_end(Expansion *expansion, Node *limit)
{
    Builder *builder = &expansion->builder;
    Node *counter = expansion_value(expansion, expansion->counted.counter);
    bool ascends = expansion->counted.stride > 0;
    Test is_last = { WHEN_BELOW,
                     build_binary(builder, IR_SUBTRACT, ascends ? limit : counter, ascends ? counter : limit),
                     graph_constant(expansion->graph, limit->type, STRIP) };
    return build_select(builder, is_last, limit,
                        build_with_constant(builder, IR_ADD, counter, ascends ? STRIP : -STRIP));
}

static void build_strip(Expansion *expansion, VectorPlan *plan, Node *limit, uint32_t copies, float trips)
{
    Node *end = build_strip_end(expansion, limit);
    if (!plan) {
        build_inner_loop(expansion, nullptr, end, copies, trips / (float)copies);
        return;
    }
    uint32_t lanes = vectors_lane_count(plan);
    vectors_begin(plan);
    if (copies > 1)
        build_inner_loop(
            expansion, plan,
            build_limit(expansion, end, (int64_t)(copies - 1) * lanes * expansion->counted.stride), copies,
            trips / (float)(copies * lanes));
    build_inner_loop(expansion, plan, end, 1, copies > 1 ? (float)copies / 2 : trips / (float)lanes);
    vectors_end(plan);
}

/* The old header becomes the merge after the strip, and the new one takes over its edges. */
static void rewire(Expansion *expansion, Block *header, Block *skip)
{
    Graph *graph = expansion->graph;
    Block *merge = expansion->counted.loop->header;
    Block *latch = loop_latch(expansion->counted.loop);
    latch->successors.count = 0;
    block_link(graph, latch, header);
    merge->predecessors.count = 0;
    block_jump(graph, skip, merge);
    block_jump(graph, builder_leave(&expansion->builder), merge);
    for (uint32_t i = 0; i < merge->phis.count; i++) {
        Node *phi = merge->phis.items[i];
        header->phis.items[i]->inputs[1] = phi->inputs[1];
        phi->inputs[0] = header->phis.items[i];
        phi->inputs[1] = expansion->copies[phi->id];
    }
}

static void expand(Expansion *expansion, VectorPlan *plan, uint32_t copies)
{
    const CountedLoop *counted = &expansion->counted;
    Block *preheader = loop_preheader(counted->loop);
    float trips = loop_trips(counted->loop);
    uint32_t least = plan ? vectors_lane_count(plan) : copies;
    float leftover = (float)least / 2 + 1;
    preheader->nodes.count--;
    preheader->successors.count = 0;
    preheader->entry_state = nullptr;
    preheader->memory = memory_summarize(expansion->graph, nullptr, alias_set(ALIAS_ANY), true);
    builder_resume(&expansion->builder, preheader);
    VECTOR_FOR_EACH (phi, &counted->loop->header->phis)
        expansion->copies[(*phi)->id] = (*phi)->inputs[0];
    Node *limit = build_limit(expansion, counted->limit, (least - 1) * counted->stride + counted->offset);
    if (plan)
        limit = vectors_check_overlap(plan, limit,
                                      graph_constant(expansion->graph, limit->type,
                                                     counted->stride > 0 ? range_of_type(limit->type).low
                                                                         : range_of_type(limit->type).high));
    Block *header = open_loop(expansion);
    Block *skip = branch_on_counter(expansion, limit, 1 / leftover);
    build_strip(expansion, plan, limit, copies, trips);
    rewire(expansion, header, skip);
    if (counted->test->op != IR_BRANCH)
        return;
    VECTOR_FOR_EACH (successor, &counted->test->block->successors)
        (*successor)->probability =
            loop_contains(counted->loop, *successor) ? 1 - 1 / leftover : 1 / leftover;
}

static uint32_t count_copies(const Expansion *expansion, uint32_t lanes)
{
    uint32_t copies = UNROLL_LIMIT;
    while (copies > 1 && (copies * expansion->body.count > UNROLLED_SIZE ||
                          (float)(copies * lanes) * (lanes > 1 ? 2 : TRIPS_FOR_EACH_COPY) >
                              loop_trips(expansion->counted.loop)))
        copies /= 2;
    return copies;
}

static bool try_expanding(Expansion *expansion, Loop *loop)
{
    Graph *graph = expansion->graph;
    if (!loop->is_innermost || loop->header->frequency < HOT_FREQUENCY ||
        loop_trips(loop) < TRIPS_FOR_EACH_COPY)
        return false;
    expansion->counted = loop_find_counter(loop);
    if (!expansion->counted.counter || expansion->counted.relation == WHEN_NOT_EQUAL ||
        !collect_body(expansion))
        return false;
    if (!expansion->copies) {
        expansion->copies = ARENA_ARRAY(graph->arena, Node *, expansion->node_count);
        expansion->builder = builder_create(graph, 0);
    }
    VectorPlan *plan = backend_has_vectors(graph->compilation) ? vectors_plan(expansion) : nullptr;
    if (plan && loop_trips(loop) < (float)vectors_lane_count(plan))
        plan = nullptr;
    uint32_t copies = count_copies(expansion, plan ? vectors_lane_count(plan) : 1);
    if (plan || copies > 1)
        expand(expansion, plan, copies);
    return plan || copies > 1;
}

void expand_loops(Graph *graph)
{
    Expansion expansion = { .graph = graph, .node_count = graph->node_count };
    bool has_expanded = false;
    for (uint32_t i = graph->loops.count; i-- > 0;)
        has_expanded |= try_expanding(&expansion, graph->loops.items[i]);
    if (has_expanded)
        graph_analyze(graph);
}

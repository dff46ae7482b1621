/* loops.h: what the loop passes share. */
#pragma once

#include "compiler/ir/builder.h"
#include "compiler/ir/cloning.h"

/* A loop that goes on only while `counter + offset` stands in `relation` to `limit`. */
typedef struct {
    Loop *loop;
    Node *counter; /* null if the loop is not counted */
    Node *limit;
    Node *test; /* a branch or a guard, which runs in every iteration */
    int64_t stride;
    int64_t offset;    /* 0 or the stride */
    Relation relation; /* towards the limit, or WHEN_NOT_EQUAL */
} CountedLoop;

constexpr uint32_t TERM_LIMIT = 8;

typedef struct {
    Node *value;
    int64_t factor;
} Term;

/* In iteration k, counted from 0: the sum of the terms, the constant and k * step, as exact integers. */
typedef struct {
    Term terms[TERM_LIMIT];
    uint32_t term_count;
    int64_t constant;
    int64_t step;
    bool is_unknown;
} Linear;

static inline bool loop_is_invariant(const Loop *loop, const Node *node)
{
    return !loop_contains(loop, node->block);
}

static inline float loop_trips(const Loop *loop)
{
    return loop->header->frequency / loop_preheader(loop)->frequency;
}

/* ---- counters.c ---- */

/* What a header's phi grows by in each iteration, or 0. */
int64_t counter_stride(const Node *phi);
CountedLoop loop_find_counter(Loop *loop);

/* Narrows the ranges of the phis that are seen to move one way. The preheader's facts are up to date. */
void loop_bound_counters(const Loop *loop);

/* The value, provided that the counter does not wrap. Unless `is_exact`, only modulo its type's size. */
Linear linear_of(const CountedLoop *counted, Node *node, bool is_exact);

/* first + second * factor */
Linear linear_add(Linear first, Linear second, int64_t factor);

static inline Linear linear_constant(int64_t constant)
{
    return (Linear){ .constant = constant };
}

/* ---- peeling.c ---- */

bool loop_should_unswitch(const Graph *graph, const Loop *loop, const Node *branch);

/* Makes the branch before the loop, with a copy of the loop for each way. Simplifying does the rest. */
void loop_unswitch(Graph *graph, const Node *branch);

/* ---- expansion.c ---- */

/* What to run in place of some number of a straight loop's iterations. */
typedef struct Expansion Expansion;

struct Expansion {
    Graph *graph;
    Builder builder;
    CountedLoop counted;
    NodeVector body; /* without the loop's test, poll and jumps */
    Node **copies;   /* by node id: its value in the iteration that is being built */
    uint32_t node_count;
};

/* What the node is in the iteration that is being built. */
static inline Node *expansion_value(const Expansion *expansion, Node *node)
{
    Node *copy = node->id < expansion->node_count ? expansion->copies[node->id] : nullptr;
    return copy && !loop_is_invariant(expansion->counted.loop, node) ? copy : node;
}

/* ---- vectors.c ---- */

typedef struct VectorPlan VectorPlan;

/* Null if the body cannot run on vectors. */
VectorPlan *vectors_plan(Expansion *expansion);
uint32_t vectors_lane_count(const VectorPlan *plan);

/* In the preheader, with the phis at their first values: `limit` if the accesses are far enough apart, and
 * else `never`. */
Node *vectors_check_overlap(VectorPlan *plan, Node *limit, Node *never);

/* These change the values of the header's phis: to vectors where need be, on by one step, and back. */
void vectors_begin(VectorPlan *plan);
void vectors_step(VectorPlan *plan, uint32_t count);
void vectors_end(VectorPlan *plan);

/* counters.c: loop counters, and the values that follow them in a straight line. */
#include "compiler/passes/loops/loops.h"

/* With these, no sum of terms comes near overflowing. */
constexpr int64_t FACTOR_LIMIT = 1 << 12;
constexpr int64_t CONSTANT_LIMIT = INT64_C(1) << 48;
constexpr uint32_t LINEAR_DEPTH = 8;

int64_t counter_stride(const Node *phi)
{
    const Node *next = phi->inputs[1];
    if (!type_is_integer(phi->type) || next->op != IR_ADD || next->inputs[0] != phi ||
        !node_is_constant(next->inputs[1]))
        return 0;
    int64_t stride = next->inputs[1]->constant;
    return stride > -FACTOR_LIMIT && stride < FACTOR_LIMIT ? stride : 0;
}

/* Reads a test that holds whenever the loop goes on as one of a counter. */
static CountedLoop match_test(Loop *loop, Node *node, Test test)
{
    Node *counter = test.left->op == IR_ADD ? test.left->inputs[0] : test.left;
    int64_t stride = counter->op == IR_PHI && counter->block == loop->header ? counter_stride(counter) : 0;
    if (!stride || (test.left != counter && test.left != counter->inputs[1]))
        return (CountedLoop){ .loop = loop };
    return (CountedLoop){ loop,         counter, test.right, node, stride, test.left == counter ? 0 : stride,
                          test.relation };
}

typedef void TestVisitor(CountedLoop *result, CountedLoop candidate);

static void visit_test(Loop *loop, Node *node, Test test, TestVisitor *visit, CountedLoop *result)
{
    if (!type_is_integer(test.left->type) || relation_is_subtype_test(test.relation))
        return;
    for (uint32_t i = 0; i < 2; i++, test = test_swap(test)) {
        CountedLoop candidate = match_test(loop, node, test);
        if (candidate.counter)
            visit(result, candidate);
    }
}

/* From the latch upwards. */
static CountedLoop visit_tests(Loop *loop, TestVisitor *visit)
{
    CountedLoop result = { .loop = loop };
    for (const Block *block = loop_latch(loop); loop_contains(loop, block); block = block->dominator) {
        Node *end = block_terminator(block);
        if (end->op == IR_BRANCH && block->loop == loop) {
            bool stays = loop_contains(loop, block->successors.items[0]);
            if (stays != loop_contains(loop, block->successors.items[1]))
                visit_test(loop, end, stays ? test_of_node(end) : test_negate(test_of_node(end)), visit,
                           &result);
        }
        for (uint32_t i = block->nodes.count; i-- > 0;) {
            if (block->nodes.items[i]->op == IR_GUARD)
                visit_test(loop, block->nodes.items[i], test_of_node(block->nodes.items[i]), visit, &result);
        }
    }
    return result;
}

/* The first branch, or else the first guard that stands for a branch. */
static void choose_exit(CountedLoop *result, CountedLoop candidate)
{
    Relation towards = candidate.stride > 0 ? WHEN_LESS : WHEN_GREATER;
    bool ends = (candidate.relation & ~WHEN_EQUAL) == towards ||
                (candidate.relation == WHEN_NOT_EQUAL && (candidate.stride == 1 || candidate.stride == -1));
    bool is_better = candidate.test->op == IR_BRANCH || (candidate.test->reason == TRAP_UNREACHED &&
                                                         (!result->test || result->test->op == IR_GUARD));
    if (ends && is_better && loop_is_invariant(candidate.loop, candidate.limit))
        *result = candidate;
}

CountedLoop loop_find_counter(Loop *loop)
{
    return visit_tests(loop, choose_exit);
}

static void bound_counter(CountedLoop *, CountedLoop test)
{
    Node *phi = test.counter;
    Range all = range_of_type(phi->type);
    Range first = knowledge_range(loop_preheader(test.loop), node_resolve(phi->inputs[0]));
    Range limit = test.limit->range;
    bool is_strict = !(test.relation & WHEN_EQUAL);
    bool is_capped = !(test.relation & WHEN_GREATER) || (!(test.relation & WHEN_ABOVE) && limit.low >= 0);
    Range range = phi->range;
    if (test.stride > 0 && is_capped && (__int128)limit.high - is_strict + test.stride <= all.high &&
        first.high <= all.high - test.offset) {
        int64_t last = limit.high - is_strict + test.stride - test.offset;
        range = (Range){ first.low, first.high > last ? first.high : last };
    } else if (test.stride < 0 && !(test.relation & WHEN_LESS) &&
               (__int128)limit.low + is_strict + test.stride >= all.low &&
               first.low >= all.low - test.offset) {
        int64_t last = limit.low + is_strict + test.stride - test.offset;
        range = (Range){ first.low < last ? first.low : last, first.high };
    }
    phi->range = range_meet(phi->range, range);
}

void loop_bound_counters(const Loop *loop)
{
    visit_tests((Loop *)loop, bound_counter);
}

/* ---- Linear forms ---- */

static bool is_within(int64_t value, int64_t limit)
{
    return value >= -limit && value <= limit;
}

static void add_term(Linear *sum, Node *value, int64_t factor)
{
    uint32_t i = 0;
    while (i < sum->term_count && sum->terms[i].value != value)
        i++;
    if (i == TERM_LIMIT) {
        sum->is_unknown = true;
        return;
    }
    if (i == sum->term_count)
        sum->terms[sum->term_count++] = (Term){ value, 0 };
    sum->terms[i].factor += factor;
    sum->is_unknown |= !is_within(sum->terms[i].factor, FACTOR_LIMIT);
    if (sum->terms[i].factor == 0)
        sum->terms[i] = sum->terms[--sum->term_count];
}

Linear linear_add(Linear first, Linear second, int64_t factor)
{
    if (first.is_unknown || second.is_unknown || !is_within(factor, FACTOR_LIMIT) ||
        !is_within(second.constant, CONSTANT_LIMIT))
        return (Linear){ .is_unknown = true };
    for (uint32_t i = 0; i < second.term_count; i++)
        add_term(&first, second.terms[i].value, second.terms[i].factor * factor);
    first.constant += second.constant * factor;
    first.step += second.step * factor;
    first.is_unknown |= !is_within(first.constant, CONSTANT_LIMIT) || !is_within(first.step, FACTOR_LIMIT);
    return first;
}

static bool may_wrap(const Node *node)
{
    Range all = range_of_type(node->type);
    Range range = range_of_operation(node);
    return range.low == all.low && range.high == all.high;
}

static Linear linear_at_depth(const CountedLoop *counted, Node *node, bool is_exact, uint32_t depth);

static Linear linear_of_operation(const CountedLoop *counted, Node *node, bool is_exact, uint32_t depth)
{
    bool scales = (node->op == IR_MULTIPLY || node->op == IR_SHIFT_LEFT) && node_is_constant(node->inputs[1]);
    bool converts = (node->op == IR_CONVERT && type_is_integer(node->inputs[0]->type)) ||
                    (node->op == IR_ZERO_EXTEND && node->inputs[0]->range.low >= 0);
    if (depth == 0 || !(scales || converts || node->op == IR_ADD || node->op == IR_SUBTRACT) ||
        (is_exact && may_wrap(node)))
        return (Linear){ .is_unknown = true };
    Linear left = linear_at_depth(counted, node->inputs[0], is_exact || (converts && node->type == TYPE_LONG),
                                  depth - 1);
    if (converts)
        return left;
    if (!scales)
        return linear_add(left, linear_at_depth(counted, node->inputs[1], is_exact, depth - 1),
                          node->op == IR_ADD ? 1 : -1);
    return linear_add((Linear){}, left,
                      node->op == IR_MULTIPLY ? node->inputs[1]->constant
                                              : (int64_t)(UINT64_C(1) << node_shift_count(node)));
}

static Linear linear_at_depth(const CountedLoop *counted, Node *node, bool is_exact, uint32_t depth)
{
    if (node_is_constant(node))
        return linear_add((Linear){}, linear_constant(node->constant), 1);
    if (loop_is_invariant(counted->loop, node)) {
        Linear parts = linear_of_operation(counted, node, true, depth);
        return parts.is_unknown ? (Linear){ .terms = { { node, 1 } }, .term_count = 1 } : parts;
    }
    if (node->op != IR_PHI)
        return linear_of_operation(counted, node, is_exact, depth);
    if (node->block != counted->loop->header || !counter_stride(node) ||
        (is_exact && node != counted->counter))
        return (Linear){ .is_unknown = true };
    Linear first = linear_at_depth(counted, node->inputs[0], true, LINEAR_DEPTH / 2);
    first.step = counter_stride(node);
    return first;
}

Linear linear_of(const CountedLoop *counted, Node *node, bool is_exact)
{
    return linear_at_depth(counted, node, is_exact,
                           loop_is_invariant(counted->loop, node) ? LINEAR_DEPTH / 2 : LINEAR_DEPTH);
}

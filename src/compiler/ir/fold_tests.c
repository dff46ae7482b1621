/* fold_tests.c: rewrites of tests, and of the values chosen by them, under the rules of fold.c. */
#include "compiler/ir/fold.h"

#include <math.h>

static bool holds_for(Relation relation, int64_t left, int64_t right)
{
    if (left == right)
        return relation & WHEN_EQUAL;
    return relation & (left < right ? WHEN_LESS : WHEN_GREATER) &
           ((uint64_t)left < (uint64_t)right ? WHEN_BELOW : WHEN_ABOVE);
}

static Test constant_test(Graph *graph, bool holds)
{
    return (Test){ holds ? WHEN_EQUAL : WHEN_NOT_EQUAL, graph_int(graph, 0), graph_int(graph, 0) };
}

/* order(x, y) < 0  =>  x < y */
static Test unwrap_order(Graph *graph, Test test)
{
    const Node *order = test.left;
    int64_t bound = test.right->constant;
    bool is_floating = type_is_floating(order->inputs[0]->type);
    Relation relation = (holds_for(test.relation, -1, bound) ? WHEN_LESS : 0) |
                        (holds_for(test.relation, 0, bound) ? WHEN_EQUAL : 0) |
                        (holds_for(test.relation, 1, bound) ? WHEN_GREATER : 0);
    if (relation == WHEN_NEVER || relation == WHEN_ORDERED)
        return constant_test(graph, relation == WHEN_ORDERED);
    if (is_floating && holds_for(test.relation, order->constant, bound))
        relation |= WHEN_UNORDERED;
    return (Test){ relation, order->inputs[0], order->inputs[1] };
}

/* (test ? a : b) == c  =>  test, or its negation */
static Test unwrap_choice(Graph *graph, Test test, int64_t if_true, int64_t if_false)
{
    bool when_true = holds_for(test.relation, if_true, test.right->constant);
    if (when_true == holds_for(test.relation, if_false, test.right->constant))
        return constant_test(graph, when_true);
    return when_true ? test_of_node(test.left) : test_negate(test_of_node(test.left));
}

/* x + a < b  =>  x < b - a, where neither wraps */
static Test unwrap_sum(Builder *builder, Test test)
{
    Node *value = test.left->inputs[0];
    int64_t addend = test.left->inputs[1]->constant;
    int64_t bound = test.right->constant - addend;
    Range range = knowledge_range(builder->block, value);
    if (!relation_is_signed(test.relation) || range.low + addend < INT32_MIN ||
        range.high + addend > INT32_MAX || bound != (int32_t)bound)
        return test;
    return (Test){ test.relation, value, graph_int(builder->graph, (int32_t)bound) };
}

static bool is_mirror_load(const Node *node)
{
    return node->op == IR_LOAD && node->inputs[0]->type == TYPE_INT &&
           node->constant == offsetof(ClassHead, mirror);
}

/* x.getClass() == Y.class  =>  class_of x == Y */
static Test unwrap_mirrors(Graph *graph, Test test)
{
    if (is_mirror_load(test.right))
        return (Test){ test.relation, test.left->inputs[0], test.right->inputs[0] };
    if (!node_is_constant(test.right) || node_equals(test.right, 0))
        return test;
    ClassId class = oracle_object(graph->oracle, node_object(test.right))->mirrored;
    return class.index ? (Test){ test.relation, test.left->inputs[0], graph_class(graph, class) } : test;
}

static Node *as_int(Graph *graph, Node *wide)
{
    if (node_is_constant(wide))
        return wide->constant == (int32_t)wide->constant ? graph_int(graph, (int32_t)wide->constant)
                                                         : nullptr;
    return wide->op == IR_CONVERT && wide->inputs[0]->type == TYPE_INT ? wide->inputs[0] : nullptr;
}

static Test fold_floating_test(Graph *graph, Test test)
{
    if (!node_is_constant(test.left) || !node_is_constant(test.right))
        return test;
    double left = floating_value(test.left);
    double right = floating_value(test.right);
    if (isunordered(left, right))
        return constant_test(graph, test.relation & WHEN_UNORDERED);
    return constant_test(graph, holds_for(test.relation, (left > right) - (left < right), 0));
}

static Test fold_test_once(Builder *builder, Test test)
{
    Graph *graph = builder->graph;
    Node *left = test.left;
    Node *right = test.right;
    if (relation_is_subtype_test(test.relation)) {
        if (right->op == IR_CLASS && oracle_class(graph->oracle, node_class(right))->is_exact)
            test.relation = test.relation == WHEN_SUBTYPE ? WHEN_EQUAL : WHEN_NOT_EQUAL;
        return test;
    }
    if (!left->block && right->block)
        return test_swap(test);
    if (type_is_floating(left->type))
        return fold_floating_test(graph, test);
    if (is_mirror_load(left))
        return unwrap_mirrors(graph, test);
    if (left->type == TYPE_LONG && as_int(graph, left) && as_int(graph, right))
        return (Test){ test.relation, as_int(graph, left), as_int(graph, right) };
    if (!node_is_constant(right))
        return test;
    /* x % 2^n == 0  =>  x & (2^n - 1) == 0 */
    if (has_constant_right(left, IR_REMAINDER) && is_power_of_two(left->inputs[1]->constant) &&
        !right->constant && (test.relation == WHEN_EQUAL || test.relation == WHEN_NOT_EQUAL))
        return (Test){ test.relation,
                       build_with_constant(builder, IR_AND, left->inputs[0], left->inputs[1]->constant - 1),
                       right };
    if (left->type == TYPE_INT && has_constant_right(left, IR_ADD))
        return unwrap_sum(builder, test);
    if (left->op == IR_ORDER)
        return unwrap_order(graph, test);
    if (left->op == IR_TEST)
        return unwrap_choice(graph, test, 1, 0);
    if (left->op == IR_SELECT && node_is_constant(left->inputs[2]) && node_is_constant(left->inputs[3]))
        return unwrap_choice(graph, test, left->inputs[2]->constant, left->inputs[3]->constant);
    return test;
}

Test fold_test(Builder *builder, Test test)
{
    for (;;) {
        Test folded = fold_test_once(builder, test);
        if (folded.left == test.left)
            return folded;
        test = folded;
    }
}

static Node *fold_select(Builder *builder, const Node *node, Test test)
{
    Graph *graph = builder->graph;
    const Node *if_true = node->inputs[2];
    const Node *if_false = node->inputs[3];
    /* x < y ? x : y  =>  minimum x y */
    Relation order = test.relation & ~WHEN_EQUAL;
    if (type_is_integer(node->type) && (order == WHEN_LESS || order == WHEN_GREATER) &&
        ((if_true == test.left && if_false == test.right) ||
         (if_true == test.right && if_false == test.left)))
        return build_binary(builder, (order == WHEN_LESS) == (if_true == test.left) ? IR_MINIMUM : IR_MAXIMUM,
                            test.left, test.right);
    /* test ? x + y : x  =>  x + (test ? y : 0), which keeps the choice out of a sum's chain */
    for (uint32_t i = 0; i < 2 && type_is_integer(node->type); i++) {
        const Node *sum = node->inputs[2 + i];
        Node *start = node->inputs[3 - i];
        if (sum->op == IR_ADD && start->op == IR_PHI && (sum->inputs[0] == start || sum->inputs[1] == start))
            return build_binary(builder, IR_ADD, start,
                                build_select(builder, i == 0 ? test : test_negate(test),
                                             sum->inputs[sum->inputs[0] == start],
                                             graph_constant(graph, node->type, 0)));
    }
    if (node->type == TYPE_LONG && node_equals(if_true, 1) && node_equals(if_false, 0))
        return build_unary(builder, IR_CONVERT, TYPE_LONG, build_test(builder, test));
    if (node->type == TYPE_INT && node_equals(if_true, 1) && node_equals(if_false, 0))
        return build_test(builder, test);
    if (node->type == TYPE_INT && node_equals(if_true, 0) && node_equals(if_false, 1))
        return build_test(builder, test_negate(test));
    return nullptr;
}

Node *fold_choice(Builder *builder, Node *node)
{
    Graph *graph = builder->graph;
    Test test = fold_test(builder, test_of_node(node));
    if (!type_is_floating(node->type) || test.left->type == node->type)
        node_set_test(node, test);
    Verdict verdict = knowledge_decide(graph, builder->block, test);
    if (node->op == IR_TEST)
        return verdict == VERDICT_UNKNOWN ? nullptr : graph_int(graph, verdict == VERDICT_TRUE);
    Node *if_true = node->inputs[2];
    Node *if_false = node->inputs[3];
    if (verdict != VERDICT_UNKNOWN || if_true == if_false)
        return verdict == VERDICT_TRUE ? if_true : if_false;
    return fold_select(builder, node, test);
}

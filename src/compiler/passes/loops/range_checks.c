/* range_checks.c: replaces the checks of a value that follows a loop's counter by checks of its extremes. */
#include "compiler/passes/loops/hoister.h"

/* A long that takes part in a predicate is required to be smaller than this, so that sums are exact. */
constexpr int64_t MODEST = INT64_C(1) << 47;

/* A loop that is sure to end this soon needs no poll. */
constexpr int64_t BRIEF_TRIPS = 1 << 16;
constexpr float BRIEF_PROFILED_TRIPS = 200;
constexpr uint32_t BRIEF_BODY = 48;

/* With fewer trips than this, checks before the loop cost more than those in it. */
constexpr float WORTHWHILE_TRIPS = 3.5F;

/* ---- Linear predicates ---- */

static Node *build_sum(Hoister *hoister, const Linear *sum)
{
    Builder *builder = &hoister->builder;
    Node *total = graph_constant(hoister->graph, TYPE_LONG, 0);
    for (uint32_t round = 0; round < 2; round++) {
        for (const Term *term = sum->terms; term != sum->terms + sum->term_count; term++) {
            if ((term->factor < 0) != round)
                continue;
            Node *value = term->value->type == TYPE_LONG
                              ? term->value
                              : build_unary(builder, IR_CONVERT, TYPE_LONG, term->value);
            value = build_with_constant(builder, IR_MULTIPLY, value, round ? -term->factor : term->factor);
            total = build_binary(builder, round ? IR_SUBTRACT : IR_ADD, total, value);
        }
    }
    return build_with_constant(builder, IR_ADD, total, sum->constant);
}

static bool predicate_modest(Hoister *hoister, const Linear *sum, TrapReason reason)
{
    for (const Term *term = sum->terms; term != sum->terms + sum->term_count; term++) {
        Range range = knowledge_range(hoister->preheader, term->value);
        if (range.low >= -MODEST && range.high <= MODEST)
            continue;
        Test is_modest = { WHEN_BELOW, build_with_constant(&hoister->builder, IR_ADD, term->value, MODEST),
                           graph_constant(hoister->graph, TYPE_LONG, 2 * MODEST) };
        if (!predicate(hoister, is_modest, reason))
            return false;
    }
    return !sum->is_unknown;
}

/* Requires that first <= second, where neither has a step. */
static bool predicate_order(Hoister *hoister, Linear first, Linear second, TrapReason reason)
{
    Linear difference = linear_add(first, second, -1);
    if (!predicate_modest(hoister, &difference, reason))
        return false;
    Linear sides[2] = {};
    for (const Term *term = difference.terms; term != difference.terms + difference.term_count; term++) {
        Linear *side = &sides[term->factor < 0];
        side->terms[side->term_count++] =
            (Term){ term->value, term->factor < 0 ? -term->factor : term->factor };
    }
    bool is_strict = difference.constant > 0;
    if (sides[0].term_count && sides[1].term_count)
        sides[0].constant = difference.constant - is_strict;
    else if (sides[0].term_count)
        sides[1].constant = is_strict - difference.constant;
    else
        sides[0].constant = difference.constant - is_strict;
    return predicate(hoister,
                     (Test){ is_strict ? WHEN_LESS : WHEN_LESS_EQUAL, build_sum(hoister, &sides[0]),
                             build_sum(hoister, &sides[1]) },
                     reason);
}

static Linear at_iteration(Linear value, Linear iteration)
{
    int64_t step = value.step;
    value.step = 0;
    return linear_add(value, iteration, step);
}

/* Rules out that the counter wraps, and finds the last iteration. */
static bool make_counter_sound(Hoister *hoister)
{
    const CountedLoop *counted = &hoister->counted;
    if (hoister->is_counter_sound || !counted->counter)
        return hoister->is_counter_sound;
    int64_t direction = counted->stride > 0 ? 1 : -1;
    int64_t pace = counted->stride * direction;
    Linear first = linear_of(counted, counted->counter->inputs[0], true);
    first.constant += counted->offset;
    Linear final = linear_of(counted, counted->limit, true);
    final.constant -= counted->relation & WHEN_EQUAL ? 0 : direction;
    Linear room =
        linear_constant(counted->counter->type == TYPE_INT ? INT32_MAX + (int64_t)(direction < 0) : MODEST);
    Linear distance = linear_add((Linear){}, linear_add(final, first, -1), direction);
    bool can_wrap = pace > 1 || (counted->relation & WHEN_EQUAL);
    if ((counted->offset &&
         !predicate_order(hoister, linear_add((Linear){}, first, direction), room, TRAP_LOOP_RANGE)) ||
        (can_wrap && !predicate_order(hoister, linear_add(linear_constant(pace), final, direction), room,
                                      TRAP_LOOP_RANGE)) ||
        !predicate_modest(hoister, &distance, TRAP_LOOP_RANGE))
        return false;
    if (pace > 1) {
        Node *wide = build_sum(hoister, &distance);
        Node *quotient = (pace & (pace - 1)) == 0
                             ? build_with_constant(&hoister->builder, IR_SHIFT_RIGHT, wide,
                                                   __builtin_ctzll((uint64_t)pace))
                             : build_with_constant(&hoister->builder, IR_DIVIDE, wide, pace);
        distance = linear_of(counted, quotient, true);
    }
    hoister->last_iteration = distance;
    hoister->is_counter_sound = true;
    return true;
}

/* A test for inequality is one for order, if the counter starts on the right side. */
static void orient_counter(Hoister *hoister)
{
    CountedLoop *counted = &hoister->counted;
    Relation relation = counted->stride > 0 ? WHEN_LESS : WHEN_GREATER;
    Test starts_before = { counted->offset ? relation : relation | WHEN_EQUAL, counted->counter->inputs[0],
                           counted->limit };
    if (!predicate(hoister, starts_before, TRAP_LOOP_RANGE)) {
        counted->counter = nullptr;
        return;
    }
    Node *node = counted->test;
    Test test = { relation, counted->offset ? counted->counter->inputs[1] : counted->counter,
                  counted->limit };
    node_set_test(node, node->relation == WHEN_NOT_EQUAL ? test : test_negate(test));
    counted->relation = relation;
}

/* What comes before the loop's test also runs in the iteration that fails it, even if that is the first. */
static Linear last_iteration_for(Hoister *hoister, bool has_passed_test)
{
    if (has_passed_test)
        return hoister->last_iteration;
    Linear count = linear_add(hoister->last_iteration, linear_constant(1), 1);
    if (count.is_unknown)
        return count;
    return linear_of(&hoister->counted,
                     build_with_constant(&hoister->builder, IR_MAXIMUM, build_sum(hoister, &count), 0), true);
}

/* An alignment check, say, of an address that moves by multiples of the alignment. */
static bool predicate_low_bits(Hoister *hoister, Test test, TrapReason reason)
{
    int64_t mask = test.left->inputs[1]->constant;
    Linear value = linear_of(&hoister->counted, test.left->inputs[0], false);
    if (value.is_unknown || mask < 0 || (mask & (mask + 1)) || (value.step & mask) ||
        !make_counter_sound(hoister))
        return false;
    Node *first = build_sum(hoister, &value);
    if (test.left->type == TYPE_INT)
        first = build_unary(&hoister->builder, IR_CONVERT, TYPE_INT, first);
    test.left = build_with_constant(&hoister->builder, IR_AND, first, mask);
    return predicate(hoister, test, reason);
}

static bool predicate_range(Hoister *hoister, const Node *guard, bool has_passed_test)
{
    Test test = loop_is_invariant(hoister->loop, guard->inputs[0]) ? test_swap(test_of_node(guard))
                                                                   : test_of_node(guard);
    bool is_unsigned = (test.relation & ~WHEN_EQUAL) == WHEN_BELOW;
    bool is_upper = is_unsigned || (test.relation & ~WHEN_EQUAL) == WHEN_LESS;
    TrapReason reason =
        is_unsigned && runs_every_iteration(hoister, guard->block) ? TRAP_LOOP_RANGE : TRAP_LOOP_GUESS;
    if (!type_is_integer(test.left->type) || !loop_is_invariant(hoister->loop, test.right) ||
        relation_is_subtype_test(test.relation) || !may_predicate(hoister, reason))
        return false;
    if (test.left->op == IR_AND && node_is_constant(test.left->inputs[1]))
        return predicate_low_bits(hoister, test, reason);
    Linear value = linear_of(&hoister->counted, test.left, !is_unsigned);
    if (value.is_unknown || (!is_upper && (test.relation & ~WHEN_EQUAL) != WHEN_GREATER) ||
        !make_counter_sound(hoister))
        return false;
    Linear first = at_iteration(value, (Linear){});
    Linear last = at_iteration(value, last_iteration_for(hoister, has_passed_test));
    Linear lowest = value.step > 0 ? first : last;
    Linear bound = linear_of(&hoister->counted, test.right, true);
    bound.constant += test.relation & WHEN_EQUAL ? 0 : is_upper ? -1 : 1;
    if (!is_upper)
        return predicate_order(hoister, bound, lowest, reason);
    if ((is_unsigned && !predicate_order(hoister, (Linear){}, lowest, reason)) ||
        !predicate_order(hoister, value.step > 0 ? last : first, bound, reason))
        return false;
    if (is_unsigned && test.left == hoister->counted.counter && value.step > 0 && test.left->range.low < 0)
        test.left->range.low = 0;
    return true;
}

static void remove_range_checks(Hoister *hoister, Block *block)
{
    const Node *test = hoister->counted.test;
    bool has_passed_test = block != test->block && block_dominates(test->block, block);
    VECTOR_FOR_EACH (node, &block->nodes) {
        if (*node == test)
            has_passed_test = true;
        else if ((*node)->op == IR_GUARD && predicate_range(hoister, *node, has_passed_test))
            *node = nullptr;
    }
    node_vector_compact(&block->nodes);
}

/* ---- Polls ---- */

/* A leaf routine may take any time, as a copy of an array does. */
static bool has_call(const Graph *graph, const Loop *loop)
{
    for (uint32_t i = loop->header->id; i <= loop->last->id; i++) {
        VECTOR_FOR_EACH (node, &graph->blocks.items[i]->nodes) {
            if (node_is(*node, IS_CALL))
                return true;
        }
    }
    return false;
}

static void remove_brief_poll(Hoister *hoister)
{
    const Loop *loop = hoister->loop;
    uint32_t size = loop_node_count(hoister->graph, loop);
    if (!loop->is_innermost || loop->is_opaque || size > BRIEF_BODY ||
        loop_trips(loop) > BRIEF_PROFILED_TRIPS || loop_preheader(loop)->frequency < 0.1F ||
        has_call(hoister->graph, loop) || !make_counter_sound(hoister) ||
        !predicate_order(hoister, hoister->last_iteration, linear_constant(BRIEF_TRIPS), TRAP_LOOP_LENGTH))
        return;
    VECTOR_FOR_EACH (node, &loop_latch(loop)->nodes) {
        if ((*node)->op == IR_POLL)
            *node = nullptr;
    }
    node_vector_compact(&loop_latch(loop)->nodes);
}

void remove_counter_checks(Hoister *hoister)
{
    Loop *loop = hoister->loop;
    Block **blocks = hoister->graph->blocks.items;
    hoister->is_counter_sound = false;
    hoister->counted = loop_find_counter(loop);
    if (loop_trips(loop) < WORTHWHILE_TRIPS)
        return;
    if (hoister->counted.counter && hoister->counted.relation == WHEN_NOT_EQUAL)
        orient_counter(hoister);
    for (uint32_t i = loop->header->id; i <= loop->last->id && hoister->counted.counter; i++) {
        if (is_worth_leaving(hoister, blocks[i]))
            remove_range_checks(hoister, blocks[i]);
    }
    remove_brief_poll(hoister);
}

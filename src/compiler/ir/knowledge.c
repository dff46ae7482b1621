/* knowledge.c: ranges, object types, and the outcomes of tests. */
#include "compiler/ir/builder.h"

/* Only a value's newest facts are consulted. */
constexpr uint32_t FACT_LIMIT = 48;

static int64_t smaller(int64_t first, int64_t second)
{
    return first < second ? first : second;
}

static int64_t larger(int64_t first, int64_t second)
{
    return first > second ? first : second;
}

static Range range_join(Range first, Range second)
{
    return (Range){ smaller(first.low, second.low), larger(first.high, second.high) };
}

/* A result that may wrap can be anything. */
static Range range_fit(Type type, __int128 low, __int128 high)
{
    Range all = range_of_type(type);
    return low < all.low || high > all.high ? all : (Range){ (int64_t)low, (int64_t)high };
}

static Range range_of_product(Type type, Range left, Range right)
{
    __int128 corners[] = { (__int128)left.low * right.low, (__int128)left.low * right.high,
                           (__int128)left.high * right.low, (__int128)left.high * right.high };
    __int128 low = corners[0];
    __int128 high = corners[0];
    for (uint32_t i = 1; i < COUNT_OF(corners); i++) {
        low = corners[i] < low ? corners[i] : low;
        high = corners[i] > high ? corners[i] : high;
    }
    return range_fit(type, low, high);
}

static Range range_of_shift(const Node *node, Range left, Range right)
{
    Range all = range_of_type(node->type);
    if (right.low != right.high)
        return node->op != IR_SHIFT_LEFT && left.low >= 0 ? (Range){ 0, left.high } : all;
    uint32_t count = (uint32_t)right.low & (type_bits(node->type) - 1);
    if (node->op == IR_SHIFT_LEFT)
        return range_fit(node->type, left.low * ((__int128)1 << count), left.high * ((__int128)1 << count));
    if (node->op == IR_SHIFT_RIGHT || left.low >= 0 || count == 0)
        return (Range){ left.low >> count, left.high >> count };
    return (Range){ 0, all.high >> (count - 1) };
}

static Range range_of_binary(const Node *node, Range left, Range right)
{
    Range all = range_of_type(node->type);
    switch (node->op) {
    case IR_ADD:
        return range_fit(node->type, (__int128)left.low + right.low, (__int128)left.high + right.high);
    case IR_SUBTRACT:
        return range_fit(node->type, (__int128)left.low - right.high, (__int128)left.high - right.low);
    case IR_MULTIPLY:
        return range_of_product(node->type, left, right);
    case IR_DIVIDE:
        if (right.low > 0)
            return (Range){ smaller(left.low / right.low, 0), larger(left.high / right.low, 0) };
        return all;
    case IR_REMAINDER:
        if (right.low >= 0 && right.high > 0)
            return (Range){ left.low >= 0 ? 0 : 1 - right.high, right.high - 1 };
        return left.low >= 0 ? (Range){ 0, left.high } : all;
    case IR_MINIMUM:
        return (Range){ smaller(left.low, right.low), smaller(left.high, right.high) };
    case IR_MAXIMUM:
        return (Range){ larger(left.low, right.low), larger(left.high, right.high) };
    case IR_AND:
        if (left.low < 0 && right.low < 0)
            return all;
        return (Range){ 0,
                        smaller(left.low < 0 ? all.high : left.high, right.low < 0 ? all.high : right.high) };
    case IR_OR:
    case IR_XOR:
        if (left.low < 0 || right.low < 0 || left.high < 0 || right.high < 0)
            return all;
        return (Range){ 0, (int64_t)(UINT64_MAX >> __builtin_clzll((uint64_t)(left.high | right.high | 1))) };
    case IR_SHIFT_LEFT ... IR_SHIFT_RIGHT_UNSIGNED:
        return range_of_shift(node, left, right);
    default:
        return all;
    }
}

Range range_of_operation(const Node *node)
{
    Range all = range_of_type(node->type);
    switch (node->op) {
    case IR_ADD ... IR_REMAINDER:
    case IR_MINIMUM ... IR_SHIFT_RIGHT_UNSIGNED:
        return range_of_binary(node, node->inputs[0]->range, node->inputs[1]->range);
    case IR_CONVERT:
        if (!type_is_integer(node->inputs[0]->type))
            return all;
        return range_fit(node->type, node->inputs[0]->range.low, node->inputs[0]->range.high);
    case IR_ZERO_EXTEND:
        return node->inputs[0]->range.low >= 0 ? node->inputs[0]->range : (Range){ 0, UINT32_MAX };
    case IR_BIT_COUNT ... IR_TRAILING_ZEROS:
        return (Range){ 0, type_bits(node->inputs[0]->type) };
    case IR_ORDER:
        return (Range){ -1, 1 };
    case IR_TEST:
    case IR_COMPARE_AND_SET:
        return (Range){ 0, 1 };
    case IR_SELECT:
        return range_join(node->inputs[2]->range, node->inputs[3]->range);
    case IR_LENGTH:
        return (Range){ 0, ARRAY_LENGTH_LIMIT };
    case IR_NARROW:
    case IR_LOAD:
    case IR_CALL:
        return range_of_kind(node->kind);
    default:
        return all;
    }
}

/* ---- Object types ---- */

ObjectType object_type_declared(Graph *graph, ClassId class)
{
    if (!class.index)
        return (ObjectType){};
    const ClassInfo *info = oracle_class(graph->oracle, class);
    if (info->access & ACCESS_INTERFACE && info->shape < SHAPE_PRIMITIVE_ARRAY)
        return (ObjectType){};
    if (info->is_secondary)
        return object_type_declared(graph, oracle_primitive_array_class(graph->oracle, KIND_REFERENCE));
    return (ObjectType){ .class = class, .is_exact = info->is_exact };
}

static bool is_subtype(Graph *graph, ClassId class, ClassId super)
{
    return class.index == super.index || oracle_is_subtype(graph->oracle, class, super);
}

ObjectType object_type_merge(Graph *graph, ObjectType first, ObjectType second)
{
    ObjectType merged = { .is_non_null = first.is_non_null && second.is_non_null };
    if (!first.class.index || !second.class.index)
        return merged;
    merged.is_exact = first.is_exact && second.is_exact && first.class.index == second.class.index;
    if (is_subtype(graph, first.class, second.class))
        merged.class = second.class;
    else if (is_subtype(graph, second.class, first.class))
        merged.class = first.class;
    return merged;
}

/* Both are true of one value. */
static ObjectType object_type_meet(Graph *graph, ObjectType first, ObjectType second)
{
    bool prefers_second =
        !first.class.index || (!first.is_exact && second.class.index &&
                               (second.is_exact || is_subtype(graph, second.class, first.class)));
    ObjectType type = prefers_second ? second : first;
    type.is_non_null = first.is_non_null || second.is_non_null;
    return type;
}

/* `places` says where each value is chosen, if that is known. */
static ObjectType type_of_choice(Graph *graph, Node *const *values, uint32_t count, Block *const *places)
{
    ObjectType merged = {};
    bool has_any = false;
    bool has_null = false;
    for (uint32_t i = 0; i < count; i++) {
        if (node_equals(values[i], 0)) {
            has_null = true;
            continue;
        }
        ObjectType type = places ? knowledge_type(graph, places[i], values[i]) : values[i]->object;
        merged = has_any ? object_type_merge(graph, merged, type) : type;
        has_any = true;
    }
    merged.is_non_null &= !has_null;
    return merged;
}

static ObjectType type_of_operation(Graph *graph, const Node *node)
{
    switch (node->op) {
    case IR_NEW:
    case IR_NEW_ARRAY:
    case IR_BOX_VECTOR:
    case IR_BOX:
        if (node->inputs[0]->op == IR_CLASS)
            return (ObjectType){ node_class(node->inputs[0]), true, true };
        return (ObjectType){ .is_non_null = true };
    case IR_SELECT:
        return type_of_choice(graph, node->inputs + 2, 2, nullptr);
    case IR_PHI:
        return type_of_choice(graph, node->inputs, node->input_count, node->block->predecessors.items);
    default:
        return (ObjectType){};
    }
}

static Range range_of_phi(const Node *phi)
{
    Range range = { INT64_MAX, INT64_MIN };
    for (uint32_t i = 0; i < phi->input_count; i++)
        range = range_join(range, knowledge_range(phi->block->predecessors.items[i], phi->inputs[i]));
    return range;
}

void knowledge_infer(Graph *graph, Node *node)
{
    if (type_is_integer(node->type))
        node->range =
            range_meet(node->range, node->op == IR_PHI ? range_of_phi(node) : range_of_operation(node));
    else if (node->type == TYPE_REFERENCE)
        node->object = object_type_meet(graph, node->object, type_of_operation(graph, node));
}

void knowledge_move_up(Graph *graph, Block *block, Node *node)
{
    if (type_is_integer(node->type))
        node->range = range_of_operation(node);
    else if (node->op == IR_SELECT && node->type == TYPE_REFERENCE)
        node->object = type_of_operation(graph, node);
    block_append(graph, block, node);
}

/* ---- Facts ---- */

static void add_fact(Graph *graph, Node *node, Fact fact)
{
    if (!node->block)
        return;
    fact.next = node->facts;
    node->facts = arena_allocate_uninitialized(graph->arena, sizeof(Fact));
    *node->facts = fact;
}

void knowledge_record(Graph *graph, Block *block, Test test)
{
    bool is_about_class = test.left->op == IR_CLASS_OF && test.right->op == IR_CLASS;
    add_fact(graph, is_about_class ? test.left->inputs[0] : test.left,
             (Fact){ nullptr, block, test.right, test.relation, is_about_class });
    if (!relation_is_subtype_test(test.relation))
        add_fact(graph, test.right, (Fact){ nullptr, block, test.left, relation_swap(test.relation), false });
}

static Range apply_fact(Range range, Relation relation, Range other)
{
    bool is_strict = !(relation & WHEN_EQUAL);
    if (!(relation & WHEN_GREATER) || (!(relation & WHEN_ABOVE) && other.low >= 0))
        range.high = smaller(range.high, other.high - (is_strict && other.high > INT64_MIN));
    if (!(relation & WHEN_LESS) || (!(relation & WHEN_BELOW) && other.low >= 0 && range.low >= 0))
        range.low = larger(range.low, other.low + (is_strict && other.low < INT64_MAX));
    if (!(relation & WHEN_ABOVE) && other.low >= 0)
        range.low = larger(range.low, 0);
    if (is_strict && other.low == other.high && range.low < range.high) {
        range.low += range.low == other.low;
        range.high -= range.high == other.low;
    }
    return range;
}

static Range range_at_depth(const Block *block, const Node *node, uint32_t depth)
{
    Range range = node->range;
    if (depth > 0 && node->op == IR_ADD && node_is_constant(node->inputs[1])) {
        Range left = range_at_depth(block, node->inputs[0], depth - 1);
        range = range_meet(range, range_of_binary(node, left, node->inputs[1]->range));
    } else if (depth > 0 && node->op == IR_CONVERT && node->inputs[0]->type == TYPE_INT) {
        range = range_meet(range, range_at_depth(block, node->inputs[0], depth - 1));
    }
    const Fact *fact = node->facts;
    for (uint32_t i = 0; fact && i < FACT_LIMIT; i++, fact = fact->next) {
        if (!relation_is_subtype_test(fact->relation) && block_dominates(fact->block, block))
            range = apply_fact(range, fact->relation, fact->other->range);
    }
    return range;
}

Range knowledge_range(const Block *block, const Node *node)
{
    return range_at_depth(block, node, 2);
}

/* Hoisting must see each test that vouches for an array's elements, so only tests of classes do. */
static ObjectType type_of_equal(Graph *graph, const Node *other)
{
    ObjectType type = other->object;
    bool has_elements =
        type.class.index && oracle_class(graph->oracle, type.class)->shape == SHAPE_REFERENCE_ARRAY;
    return has_elements ? (ObjectType){ .is_non_null = type.is_non_null } : type;
}

ObjectType knowledge_type(Graph *graph, const Block *block, const Node *node)
{
    ObjectType type = node->object;
    const Fact *fact = node->facts;
    for (uint32_t i = 0; fact && i < FACT_LIMIT; i++, fact = fact->next) {
        if (!block_dominates(fact->block, block))
            continue;
        if (!fact->is_about_class) {
            if (fact->relation == WHEN_EQUAL && !node_equals(fact->other, 0))
                type = object_type_meet(graph, type, type_of_equal(graph, fact->other));
            type.is_non_null |= fact->relation == WHEN_NOT_EQUAL && node_equals(fact->other, 0);
        } else if (fact->relation == WHEN_EQUAL || fact->relation == WHEN_SUBTYPE) {
            type = object_type_meet(
                graph, type, (ObjectType){ node_class(fact->other), fact->relation == WHEN_EQUAL, true });
        }
    }
    return type;
}

/* ---- Deciding ---- */

static Verdict verdict_of(bool holds)
{
    return holds ? VERDICT_TRUE : VERDICT_FALSE;
}

static Relation outcomes_of_ranges(Range left, Range right)
{
    Relation possible = WHEN_NEVER;
    if (left.low <= right.high && right.low <= left.high)
        possible |= WHEN_EQUAL;
    bool may_agree = (left.high >= 0 && right.high >= 0) || (left.low < 0 && right.low < 0);
    if (may_agree && left.low < right.high)
        possible |= WHEN_LESS_AND_BELOW;
    if (may_agree && left.high > right.low)
        possible |= WHEN_GREATER_AND_ABOVE;
    if (left.low < 0 && right.high >= 0)
        possible |= WHEN_LESS_BUT_ABOVE;
    if (left.high >= 0 && right.low < 0)
        possible |= WHEN_GREATER_BUT_BELOW;
    return possible;
}

static Relation outcomes_of_facts(const Block *block, const Node *left, const Node *right,
                                  bool is_subtype_test)
{
    Relation possible = is_subtype_test ? WHEN_SUBTYPE | WHEN_NOT_SUBTYPE : WHEN_ORDERED | WHEN_UNORDERED;
    const Fact *fact = left->facts;
    for (uint32_t i = 0; fact && i < FACT_LIMIT; i++, fact = fact->next) {
        if (fact->other == right && relation_is_subtype_test(fact->relation) == is_subtype_test &&
            block_dominates(fact->block, block))
            possible &= fact->relation;
    }
    return possible;
}

static bool is_decrement_of(const Node *node, const Node *original)
{
    return node->op == IR_ADD && node->inputs[0] == original && node_equals(node->inputs[1], -1);
}

/* The ways in which hash tables and stacks keep an index below a positive length. */
static bool is_reduced_below(const Node *index, const Node *length)
{
    if (index->op == IR_AND)
        return is_decrement_of(index->inputs[0], length) || is_decrement_of(index->inputs[1], length);
    if (index->op == IR_REMAINDER)
        return index->inputs[1] == length && index->inputs[0]->range.low >= 0;
    return is_decrement_of(index, length);
}

static Relation outcomes_of_integers(const Block *block, const Node *left, const Node *right)
{
    Range right_range = knowledge_range(block, right);
    if (right_range.low > 0 && is_reduced_below(left, right))
        return WHEN_LESS_AND_BELOW;
    return outcomes_of_ranges(knowledge_range(block, left), right_range);
}

/* Whether no object can be of this type and an instance of `class` as well. */
static bool are_disjoint(Graph *graph, ObjectType type, ClassId class)
{
    if (!type.class.index || is_subtype(graph, type.class, class))
        return false;
    if (type.is_exact)
        return true;
    return !oracle_class(graph->oracle, type.class)->is_secondary &&
           !oracle_class(graph->oracle, class)->is_secondary && !is_subtype(graph, class, type.class);
}

static Relation outcomes_of_references(Graph *graph, const Block *block, const Node *left, const Node *right)
{
    if (node_is_constant(left) && node_is_constant(right))
        return WHEN_NOT_EQUAL;
    ObjectType left_type = knowledge_type(graph, block, left);
    if (node_equals(right, 0))
        return left_type.is_non_null ? WHEN_NOT_EQUAL : WHEN_ORDERED;
    bool is_left_known = node_is_allocation(left) || node_is_constant(left) || left->op == IR_PARAMETER;
    bool is_right_known = node_is_allocation(right) || node_is_constant(right) || right->op == IR_PARAMETER;
    if ((node_is_allocation(left) && is_right_known) || (node_is_allocation(right) && is_left_known))
        return WHEN_NOT_EQUAL;
    ObjectType right_type = knowledge_type(graph, block, right);
    if ((left_type.is_non_null || right_type.is_non_null) && right_type.class.index &&
        are_disjoint(graph, left_type, right_type.class))
        return WHEN_NOT_EQUAL;
    return WHEN_ORDERED;
}

static bool has_passed_subtype_test(Graph *graph, const Block *block, const Node *object, ClassId class)
{
    const Fact *fact = object->facts;
    for (uint32_t i = 0; fact && i < FACT_LIMIT; i++, fact = fact->next) {
        if (fact->relation == WHEN_SUBTYPE && block_dominates(fact->block, block) &&
            is_subtype(graph, node_class(fact->other), class))
            return true;
    }
    return false;
}

static Relation outcomes_of_class(Graph *graph, const Block *block, Test test)
{
    const Node *object = test.left->inputs[0];
    ClassId class = node_class(test.right);
    ObjectType type = knowledge_type(graph, block, object);
    if (relation_is_subtype_test(test.relation)) {
        if ((type.class.index && is_subtype(graph, type.class, class)) ||
            has_passed_subtype_test(graph, block, object, class))
            return WHEN_SUBTYPE;
        return are_disjoint(graph, type, class) ? WHEN_NOT_SUBTYPE
                                                : outcomes_of_facts(block, object, test.right, true);
    }
    if (type.is_exact)
        return type.class.index == class.index ? WHEN_EQUAL : WHEN_NOT_EQUAL;
    if (type.class.index && !is_subtype(graph, class, type.class))
        return WHEN_NOT_EQUAL;
    return outcomes_of_facts(block, object, test.right, false) & WHEN_ORDERED;
}

static Relation possible_outcomes(Graph *graph, const Block *block, Test test)
{
    const Node *left = test.left;
    const Node *right = test.right;
    bool is_subtype_test = relation_is_subtype_test(test.relation);
    if (left == right && is_subtype_test)
        return WHEN_SUBTYPE;
    if (left == right)
        return type_is_floating(left->type) ? WHEN_EQUAL | WHEN_UNORDERED : WHEN_EQUAL;
    if (left->op == IR_CLASS && right->op == IR_CLASS) {
        if (!is_subtype_test)
            return WHEN_NOT_EQUAL;
        return is_subtype(graph, node_class(left), node_class(right)) ? WHEN_SUBTYPE : WHEN_NOT_SUBTYPE;
    }
    if (left->op == IR_CLASS_OF && right->op == IR_CLASS)
        return outcomes_of_class(graph, block, test);
    Relation possible = outcomes_of_facts(block, left, right, is_subtype_test);
    if (is_subtype_test || type_is_floating(left->type))
        return possible;
    if (left->type == TYPE_REFERENCE)
        return possible & outcomes_of_references(graph, block, left, right);
    return possible & outcomes_of_integers(block, left, right);
}

Verdict knowledge_decide(Graph *graph, const Block *block, Test test)
{
    Relation possible = possible_outcomes(graph, block, test);
    if ((possible & test.relation) && (possible & ~test.relation))
        return VERDICT_UNKNOWN;
    return verdict_of(!(possible & ~test.relation));
}

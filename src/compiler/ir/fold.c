/*
 * fold.c: local rewrites. Each rule keeps Java's result for every input, and gives something that is
 * smaller or closer to the canonical form (constants on the right and outermost), so rewriting ends.
 */
#include "compiler/ir/fold.h"

#include <math.h>

static Node *floating_constant(Graph *graph, Type type, double value)
{
    Slot slot = type == TYPE_FLOAT ? (Slot){ .f = (float)value } : (Slot){ .d = value };
    return graph_constant(graph, type, slot.j);
}

static Node *evaluate_integers(Graph *graph, const Node *node, int64_t left, int64_t right)
{
    Type type = node->type;
    uint32_t count = (uint32_t)right & (type_bits(type) - 1);
    switch (node->op) {
    case IR_ADD:
        return graph_constant(graph, type, left + right);
    case IR_SUBTRACT:
        return graph_constant(graph, type, left - right);
    case IR_MULTIPLY:
        return graph_constant(graph, type, left * right);
    case IR_DIVIDE:
        return right == 0 ? nullptr : graph_constant(graph, type, right == -1 ? -left : left / right);
    case IR_REMAINDER:
        return right == 0 ? nullptr : graph_constant(graph, type, right == -1 ? 0 : left % right);
    case IR_MINIMUM:
        return graph_constant(graph, type, left < right ? left : right);
    case IR_MAXIMUM:
        return graph_constant(graph, type, left > right ? left : right);
    case IR_AND:
        return graph_constant(graph, type, left & right);
    case IR_OR:
        return graph_constant(graph, type, left | right);
    case IR_XOR:
        return graph_constant(graph, type, left ^ right);
    case IR_SHIFT_LEFT:
        return graph_constant(graph, type, (int64_t)((uint64_t)left << count));
    case IR_SHIFT_RIGHT:
        return graph_constant(graph, type, left >> count);
    case IR_SHIFT_RIGHT_UNSIGNED:
        return graph_constant(graph, type,
                              (int64_t)((type == TYPE_INT ? (uint32_t)left : (uint64_t)left) >> count));
    default:
        return nullptr;
    }
}

/* A double holds the exact result of these operations on floats closely enough to round the same way. */
static Node *fold_floating(Builder *builder, const Node *node)
{
    Graph *graph = builder->graph;
    if (!node_is_constant(node->inputs[1]) || node->op >= IR_MINIMUM)
        return nullptr;
    double right = floating_value(node->inputs[1]);
    if (!node_is_constant(node->inputs[0])) {
        if (node->op == IR_MULTIPLY && right == 2)
            return build_binary(builder, IR_ADD, node->inputs[0], node->inputs[0]);
        /* x / 2^n  =>  x * 2^-n */
        int exponent = 0;
        if (node->op != IR_DIVIDE || fabs(frexp(right, &exponent)) != 0.5 || exponent < -100 ||
            exponent > 100)
            return nullptr;
        return build_binary(builder, IR_MULTIPLY, node->inputs[0],
                            floating_constant(graph, node->type, 1 / right));
    }
    double left = floating_value(node->inputs[0]);
    switch (node->op) {
    case IR_ADD:
        return floating_constant(graph, node->type, left + right);
    case IR_SUBTRACT:
        return floating_constant(graph, node->type, left - right);
    case IR_MULTIPLY:
        return floating_constant(graph, node->type, left * right);
    default:
        return floating_constant(graph, node->type, left / right);
    }
}

static Node *fold_and_mask(Builder *builder, Node *left, int64_t mask)
{
    if (mask == 0)
        return graph_constant(builder->graph, left->type, 0);
    bool is_low_mask = (mask & (mask + 1)) == 0;
    if (mask == -1 || (is_low_mask && left->range.low >= 0 && left->range.high <= mask))
        return left;
    /* (long) x & 0xffffffff  =>  zero_extend x */
    if (mask == UINT32_MAX && left->op == IR_CONVERT && left->inputs[0]->type == TYPE_INT)
        return build_unary(builder, IR_ZERO_EXTEND, TYPE_LONG, left->inputs[0]);
    /* (byte) x & 0xff  =>  x & 0xff */
    if (left->op == IR_NARROW && mask > 0 && mask >> (kind_size(left->kind) * 8) == 0)
        return build_with_constant(builder, IR_AND, left->inputs[0], mask);
    return nullptr;
}

static Node *fold_division(Builder *builder, const Node *node, Node *left, int64_t right)
{
    bool is_quotient = node->op == IR_DIVIDE;
    if (right == 1 || right == -1)
        return build_with_constant(builder, IR_MULTIPLY, left, is_quotient ? right : 0);
    if (!is_power_of_two(right) || left->range.low < 0)
        return nullptr;
    if (is_quotient)
        return build_with_constant(builder, IR_SHIFT_RIGHT, left, __builtin_ctzll((uint64_t)right));
    return build_with_constant(builder, IR_AND, left, right - 1);
}

static Node *fold_shift(Builder *builder, const Node *node, Node *left, int64_t count)
{
    int64_t mask = type_bits(node->type) - 1;
    if (count & ~mask)
        return build_with_constant(builder, node->op, left, count & mask);
    if (count == 0)
        return left;
    /* (x << a) << b  =>  x << (a + b) */
    if (has_constant_right(left, node->op) && node_shift_count(left) + count <= mask)
        return build_with_constant(builder, node->op, left->inputs[0], node_shift_count(left) + count);
    return nullptr;
}

static Node *fold_constant_right(Builder *builder, const Node *node, Node *left, int64_t right)
{
    /* (x op a) op b  =>  x op (a op b) */
    if (node_is(node, IS_COMMUTATIVE) && has_constant_right(left, node->op)) {
        Node *combined = evaluate_integers(builder->graph, node, left->inputs[1]->constant, right);
        if (combined)
            return build_binary(builder, node->op, left->inputs[0], combined);
    }
    switch (node->op) {
    case IR_XOR:
        if (right == 1 && left->op == IR_TEST)
            return build_test(builder, test_negate(test_of_node(left)));
        return right == 0 ? left : nullptr;
    case IR_ADD:
    case IR_OR:
        return right == 0 ? left : nullptr;
    case IR_SUBTRACT:
        return build_with_constant(builder, IR_ADD, left, -right);
    case IR_MULTIPLY:
        if (right == 0)
            return node->inputs[1];
        if (right == -1)
            return build_unary(builder, IR_NEGATE, node->type, left);
        return is_power_of_two(right)
                   ? build_with_constant(builder, IR_SHIFT_LEFT, left, __builtin_ctzll((uint64_t)right))
                   : nullptr;
    case IR_DIVIDE:
    case IR_REMAINDER:
        return fold_division(builder, node, left, right);
    case IR_AND:
        return fold_and_mask(builder, left, right);
    case IR_SHIFT_LEFT ... IR_SHIFT_RIGHT_UNSIGNED:
        return fold_shift(builder, node, left, right);
    default:
        return nullptr;
    }
}

/* (x << n) | (x >>> (width - n))  =>  rotate_left x */
static Node *fold_rotation(Builder *builder, Node *up, Node *down)
{
    if (!has_constant_right(up, IR_SHIFT_LEFT) || !has_constant_right(down, IR_SHIFT_RIGHT_UNSIGNED) ||
        up->inputs[0] != down->inputs[0] ||
        up->inputs[1]->constant + down->inputs[1]->constant != type_bits(up->type))
        return nullptr;
    Node *rotation = NODE(builder->graph, IR_ROTATE_LEFT, up->type, up->inputs[0]);
    rotation->constant = up->inputs[1]->constant;
    return builder_add(builder, rotation);
}

static Node *fold_difference(Builder *builder, Node *left, Node *right)
{
    if (left == right)
        return graph_constant(builder->graph, left->type, 0);
    if (node_equals(left, 0))
        return build_unary(builder, IR_NEGATE, right->type, right);
    /* (x + y) - x  =>  y */
    if (left->op == IR_ADD && (left->inputs[0] == right || left->inputs[1] == right))
        return left->inputs[left->inputs[0] == right];
    /* x - (x - y)  =>  y */
    return right->op == IR_SUBTRACT && right->inputs[0] == left ? right->inputs[1] : nullptr;
}

static Node *fold_integers(Builder *builder, Node *node)
{
    Node *left = node->inputs[0];
    Node *right = node->inputs[1];
    if (node->op == IR_MINIMUM || node->op == IR_MAXIMUM) {
        if (left == right || left->range.high <= right->range.low)
            return node->op == IR_MINIMUM ? left : right;
        if (right->range.high <= left->range.low)
            return node->op == IR_MINIMUM ? right : left;
    }
    if (node_is_constant(right) && node_is_constant(left))
        return evaluate_integers(builder->graph, node, left->constant, right->constant);
    if (node_is_constant(right))
        return fold_constant_right(builder, node, left, right->constant);
    switch (node->op) {
    case IR_ADD:
        /* (x + a) + y  =>  (x + y) + a */
        for (uint32_t i = 0; i < 2; i++) {
            const Node *sum = node->inputs[i];
            if (has_constant_right(sum, IR_ADD) && sum->inputs[0]->op == IR_PHI)
                return build_binary(builder, IR_ADD,
                                    build_binary(builder, IR_ADD, sum->inputs[0], node->inputs[!i]),
                                    sum->inputs[1]);
        }
        /* (x - y) + y  =>  x */
        if (left->op == IR_SUBTRACT && left->inputs[1] == right)
            return left->inputs[0];
        return right->op == IR_SUBTRACT && right->inputs[1] == left ? right->inputs[0] : nullptr;
    case IR_SUBTRACT:
        return fold_difference(builder, left, right);
    case IR_AND:
        return left == right ? left : nullptr;
    case IR_OR:
        if (left == right)
            return left;
        return left->op == IR_SHIFT_LEFT ? fold_rotation(builder, left, right)
                                         : fold_rotation(builder, right, left);
    case IR_XOR:
        return left == right ? graph_constant(builder->graph, node->type, 0) : nullptr;
    default:
        return nullptr;
    }
}

static Node *fold_binary(Builder *builder, Node *node)
{
    Node *left = node->inputs[0];
    Node *right = node->inputs[1];
    if (node_is(node, IS_COMMUTATIVE) && !node_is_constant(right) &&
        (node_is_constant(left) || left->id > right->id)) {
        node->inputs[0] = right;
        node->inputs[1] = left;
    }
    return type_is_integer(node->type) ? fold_integers(builder, node) : fold_floating(builder, node);
}

static Node *convert_constant(Graph *graph, Type type, const Node *input)
{
    if (type_is_integer(input->type)) {
        if (type_is_integer(type))
            return graph_constant(graph, type, input->constant);
        return floating_constant(graph, type,
                                 type == TYPE_FLOAT ? (float)input->constant : (double)input->constant);
    }
    double value = floating_value(input);
    if (type_is_floating(type))
        return floating_constant(graph, type, value);
    Range all = range_of_type(type);
    if (value <= (double)all.low || value >= (double)all.high)
        return graph_constant(graph, type, value < 0 ? all.low : all.high);
    return graph_constant(graph, type, isnan(value) ? 0 : (int64_t)value);
}

static Node *fold_conversion(Builder *builder, const Node *node, Node *input)
{
    if (node_is_constant(input))
        return convert_constant(builder->graph, node->type, input);
    /* (int) (long) x  =>  x */
    if (node->type == TYPE_INT && input->type == TYPE_LONG &&
        (input->op == IR_CONVERT || input->op == IR_ZERO_EXTEND) && input->inputs[0]->type == TYPE_INT)
        return input->inputs[0];
    return nullptr;
}

static Node *evaluate_unary(Graph *graph, const Node *node, const Node *input)
{
    int64_t value = input->constant;
    uint32_t bits = type_bits(input->type);
    uint64_t pattern = bits == 32 ? (uint32_t)value : (uint64_t)value;
    uint64_t sign = UINT64_C(1) << (bits - 1);
    bool is_floating = type_is_floating(input->type);
    switch (node->op) {
    case IR_NEGATE:
        return graph_constant(graph, node->type, is_floating ? (int64_t)(pattern ^ sign) : -value);
    case IR_ABSOLUTE:
        if (is_floating)
            return graph_constant(graph, node->type, (int64_t)(pattern & ~sign));
        return graph_constant(graph, node->type, value < 0 ? -value : value);
    case IR_BIT_COUNT:
        return graph_int(graph, __builtin_popcountll(pattern));
    case IR_LEADING_ZEROS:
        return graph_int(graph, (pattern ? __builtin_clzll(pattern) : 64) - (int32_t)(64 - bits));
    case IR_TRAILING_ZEROS:
        return graph_int(graph, pattern ? __builtin_ctzll(pattern) : (int32_t)bits);
    case IR_ZERO_EXTEND:
    case IR_REINTERPRET:
        return graph_constant(graph, node->type, (int64_t)pattern);
    case IR_NARROW:
        if (node->kind == KIND_BYTE)
            return graph_int(graph, (int8_t)value);
        return graph_int(graph, node->kind == KIND_CHAR ? (uint16_t)value : (int16_t)value);
    default:
        return nullptr;
    }
}

static Node *fold_unary(Builder *builder, const Node *node)
{
    Node *input = node->inputs[0];
    if (node_is_constant(input))
        return evaluate_unary(builder->graph, node, input);
    bool undoes_itself = node->op == IR_NEGATE || node->op == IR_REINTERPRET || node->op == IR_REVERSE_BYTES;
    if (undoes_itself && input->op == node->op)
        return input->inputs[0];
    if (node->op == IR_NARROW && input->range.low >= range_of_kind(node->kind).low &&
        input->range.high <= range_of_kind(node->kind).high)
        return input;
    return nullptr;
}

/* ---- Objects ---- */

static Node *fold_class_of(Builder *builder, Node *object)
{
    if (node_is_allocation(object))
        return object->inputs[0];
    ObjectType type = knowledge_type(builder->graph, builder->block, object);
    return type.is_exact ? graph_class(builder->graph, type.class) : nullptr;
}

static Node *fold_length(Graph *graph, Node *array)
{
    if (array->op == IR_NEW_ARRAY)
        return array->inputs[1];
    if (node_is_constant(array) && array->constant)
        return graph_int(graph, oracle_object(graph->oracle, node_object(array))->array_length);
    return nullptr;
}

static Node *fold_class_field(Graph *graph, ClassId class, int64_t offset)
{
    const ClassInfo *info = oracle_class(graph->oracle, class);
    switch (offset) {
    case offsetof(ClassHead, mirror):
        return graph_constant(graph, TYPE_REFERENCE, oracle_mirror(graph->oracle, class).index);
    case offsetof(ClassHead, component):
        return info->component.index ? graph_class(graph, info->component) : nullptr;
    case offsetof(ClassHead, shape):
        return graph_int(graph, info->shape);
    default:
        return nullptr;
    }
}

static Node *fold_access(Graph *graph, Node *node)
{
    constexpr int64_t OFFSET_LIMIT = 1 << 27;
    Node *base = node->inputs[0];
    const Node *index = node->inputs[1];
    if (node_is_constant(index) && index->constant >= 0 && index->constant < OFFSET_LIMIT) {
        node->constant += index->constant << node->shift;
        node->shift = 0;
        node->inputs[1] = graph_int(graph, 0);
    }
    if (node->op != IR_LOAD || !node_equals(node->inputs[1], 0))
        return nullptr;
    if (base->op == IR_CLASS)
        return fold_class_field(graph, node_class(base), node->constant);
    if (base->op == IR_BOX && node->constant == base->constant && node->kind == base->kind)
        return base->inputs[1];
    return nullptr;
}

Node *fold_node(Builder *builder, Node *node)
{
    if (node->op == IR_UNBOX_VECTOR && node->inputs[0]->op == IR_BOX_VECTOR)
        return node->inputs[0]->inputs[1];
    if (node->type == TYPE_VECTOR)
        return nullptr;
    switch (node->op) {
    case IR_ADD ... IR_UNSIGNED_REMAINDER:
    case IR_MINIMUM ... IR_SHIFT_RIGHT_UNSIGNED:
        return fold_binary(builder, node);
    case IR_NEGATE:
    case IR_ABSOLUTE:
    case IR_BIT_COUNT ... IR_REVERSE_BYTES:
    case IR_ZERO_EXTEND ... IR_REINTERPRET:
        return fold_unary(builder, node);
    case IR_CONVERT:
        return fold_conversion(builder, node, node->inputs[0]);
    case IR_TEST:
    case IR_SELECT:
        return fold_choice(builder, node);
    case IR_CLASS_OF:
        return fold_class_of(builder, node->inputs[0]);
    case IR_LENGTH:
        return fold_length(builder->graph, node->inputs[0]);
    default:
        return node_is(node, IS_ACCESS) ? fold_access(builder->graph, node) : nullptr;
    }
}

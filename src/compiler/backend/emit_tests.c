/* emit_tests.c: comparisons, and the values chosen by them. */
#include "compiler/backend/emitter.h"

static Condition condition_of(Relation relation)
{
    static const struct {
        Relation relation;
        Condition condition;
    } conditions[] = {
        { WHEN_EQUAL, IF_EQUAL },     { WHEN_NOT_EQUAL, IF_NOT_EQUAL },
        { WHEN_LESS, IF_LESS },       { WHEN_LESS_EQUAL, IF_LESS_OR_EQUAL },
        { WHEN_GREATER, IF_GREATER }, { WHEN_GREATER_EQUAL, IF_GREATER_OR_EQUAL },
        { WHEN_BELOW, IF_BELOW },     { WHEN_BELOW_EQUAL, IF_BELOW_OR_EQUAL },
        { WHEN_ABOVE, IF_ABOVE },     { WHEN_ABOVE_EQUAL, IF_ABOVE_OR_EQUAL },
    };
    for (uint32_t i = 0; i < COUNT_OF(conditions); i++) {
        if (conditions[i].relation == relation)
            return conditions[i].condition;
    }
    FATAL("no condition for the relation %d", relation);
}

uint8_t floating_predicate(Relation relation)
{
    /* By whether it holds when greater, when less and when equal. */
    static const uint8_t predicates[] = { 0x0b, 0x00, 0x11, 0x12, 0x1e, 0x1d, 0x0c, 0x07 };
    return predicates[(relation & WHEN_GREATER ? 4 : 0) + (relation & WHEN_LESS ? 2 : 0) +
                      (relation & WHEN_EQUAL)];
}

static void compare_subtype(Emitter *emitter, const Node *class, const Node *target)
{
    Assembler *assembler = emitter->assembler;
    Register left = emitter_register(emitter, class);
    if (target->op == IR_CLASS) {
        sequence_test_subtype(assembler, left, node_class(target), SCRATCH);
        return;
    }
    Label done = label_new(assembler);
    sequence_test_subtype_quickly(assembler, left, emitter_register(emitter, target), SCRATCH);
    emit_short_jump_if(assembler, IF_EQUAL, done);
    sequence_test_subtype_slowly(assembler, left, emitter_register(emitter, target));
    label_bind(assembler, done);
}

/* Selection has turned the test so that "less" comes only together with "unordered". */
static Condition compare_floating(Emitter *emitter, const Node *node)
{
    Assembler *assembler = emitter->assembler;
    Kind kind = kind_of_type(node->inputs[0]->type);
    Register left = emitter_register(emitter, node->inputs[0]);
    bool is_negated = node->relation & WHEN_UNORDERED;
    Relation ordered = is_negated ? relation_negate(node->relation, TYPE_DOUBLE) : node->relation;
    Condition condition = IF_NOT_EQUAL;
    if (ordered == WHEN_EQUAL) {
        emitter_vector(emitter, floating_scalar(MAP_0F | 0xc2, kind), VECTOR_SCRATCH, left, node->inputs[1]);
        emit_immediate_byte(assembler, 0);
        emit_copy(assembler, WIDTH_32, SCRATCH, VECTOR_SCRATCH);
        emit_test(assembler, WIDTH_32, in_register(SCRATCH), SCRATCH);
    } else {
        emit_floating_compare(assembler, kind, left, emitter_operand(emitter, node->inputs[1]));
        if (ordered != WHEN_NOT_EQUAL)
            condition = ordered == WHEN_GREATER   ? IF_ABOVE
                        : ordered == WHEN_ORDERED ? IF_NO_PARITY
                                                  : IF_ABOVE_OR_EQUAL;
    }
    return is_negated ? condition_negate(condition) : condition;
}

static void test_bits(Emitter *emitter, const Node *left, const Node *right)
{
    Width width = width_of_type(left->type);
    if (node_is_immediate(right))
        emit_test_immediate(emitter->assembler, width, emitter_operand(emitter, left),
                            (int32_t)right->constant);
    else if (left == emitter->instruction->folded)
        emit_test(emitter->assembler, width, emitter_operand(emitter, left),
                  emitter_register(emitter, right));
    else
        emit_test(emitter->assembler, width, emitter_operand(emitter, right),
                  emitter_register(emitter, left));
}

static void compare_integers(Emitter *emitter, const Node *left, const Node *right)
{
    Assembler *assembler = emitter->assembler;
    Width width = width_of_type(left->type);
    Operand operand = emitter_operand(emitter, left);
    if (node_equals(right, 0) && operand.form == OPERAND_REGISTER)
        emit_test(assembler, width, operand, operand.base);
    else if (node_is_immediate(right))
        emit_alu_immediate(assembler, ALU_COMPARE, width, operand, (int32_t)right->constant);
    else if (right->op == IR_CLASS)
        emit_compare_relocated(assembler, operand, RELOCATION_CLASS, node_class(right).index);
    else if (node_is_constant(right) && right->type == TYPE_REFERENCE)
        emit_compare_relocated(assembler, operand, RELOCATION_OBJECT, node_object(right).index);
    else if (operand.form == OPERAND_REGISTER)
        emit_alu(assembler, ALU_COMPARE, width, operand.base, emitter_operand(emitter, right));
    else
        emit_alu_to(assembler, ALU_COMPARE, width, operand, emitter_register(emitter, right));
}

Condition emit_relation(Emitter *emitter, const Node *node)
{
    if (relation_is_subtype_test(node->relation)) {
        compare_subtype(emitter, node->inputs[0], node->inputs[1]);
        return node->relation == WHEN_SUBTYPE ? IF_EQUAL : IF_NOT_EQUAL;
    }
    if (type_is_floating(node->inputs[0]->type))
        return compare_floating(emitter, node);
    if (node->flags & NODE_TESTS_BITS)
        test_bits(emitter, node->inputs[0], node->inputs[1]);
    else
        compare_integers(emitter, node->inputs[0], node->inputs[1]);
    return condition_of(node->relation);
}

static void emit_order(Emitter *emitter, const Node *node, Register result)
{
    Assembler *assembler = emitter->assembler;
    Type type = node->inputs[0]->type;
    Register left = emitter_register(emitter, node->inputs[0]);
    Register right = emitter_register(emitter, node->inputs[1]);
    /* Unordered counts as below. */
    bool is_swapped = type_is_floating(type) && node->constant > 0;
    if (type_is_floating(type))
        emit_floating_compare(assembler, kind_of_type(type), is_swapped ? right : left,
                              in_register(is_swapped ? left : right));
    else
        emit_alu(assembler, ALU_COMPARE, width_of_type(type), left, in_register(right));
    emit_set_if(assembler, type_is_floating(type) ? IF_ABOVE : IF_GREATER, is_swapped ? SCRATCH : result);
    emit_set_if(assembler, type_is_floating(type) ? IF_BELOW : IF_LESS, is_swapped ? result : SCRATCH);
    emit_alu(assembler, ALU_SUBTRACT, WIDTH_32, result, in_register(SCRATCH));
}

/* The test is of values of the same type, and selection has turned it as for compare_floating. */
static void emit_floating_select(Emitter *emitter, const Node *node, Register result)
{
    Assembler *assembler = emitter->assembler;
    Kind kind = kind_of_type(node->type);
    bool is_negated = node->relation & WHEN_UNORDERED;
    emit_vector(assembler, floating_scalar(MAP_0F | 0xc2, kind), VECTOR_SCRATCH,
                emitter_register(emitter, node->inputs[0]), emitter_operand(emitter, node->inputs[1]));
    emit_immediate_byte(assembler, floating_predicate(is_negated ? relation_negate(node->relation, node->type)
                                                                 : node->relation));
    emit_vector(assembler, PREFIX_66 | MAP_0F3A | (kind == KIND_FLOAT ? 0x4a : 0x4b), result,
                emitter_register(emitter, node->inputs[3 - is_negated]),
                emitter_operand(emitter, node->inputs[2 + is_negated]));
    emit_immediate_byte(assembler, (VECTOR_SCRATCH - XMM0) << 4);
}

static void emit_select(Emitter *emitter, const Node *node, Register result)
{
    Assembler *assembler = emitter->assembler;
    Condition condition = emit_relation(emitter, node);
    bool is_inverted = emitter_register(emitter, node->inputs[2]) == result;
    const Node *other = node->inputs[2 + is_inverted];
    if (is_inverted)
        condition = condition_negate(condition);
    else
        emitter_load(emitter, result, node->inputs[3]);
    if (type_is_floating(node->type)) {
        Label done = label_new(assembler);
        emit_short_jump_if(assembler, condition_negate(condition), done);
        emitter_load(emitter, result, other);
        label_bind(assembler, done);
        return;
    }
    if (!other->block)
        emitter_load(emitter, SCRATCH, other);
    emit_move_if(assembler, condition, width_of_type(node->type), result,
                 other->block ? emitter_operand(emitter, other) : in_register(SCRATCH));
}

void emit_choice_node(Emitter *emitter, const Node *node, Register result)
{
    if (node->op == IR_ORDER)
        emit_order(emitter, node, result);
    else if (node->op == IR_TEST)
        emit_set_if(emitter->assembler, emit_relation(emitter, node), result);
    else if (type_is_floating(node->type) && emitter->assembler->has_avx)
        emit_floating_select(emitter, node, result);
    else
        emit_select(emitter, node, result);
}

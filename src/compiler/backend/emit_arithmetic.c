/* emit_arithmetic.c: operations on one integer or floating value at a time. */
#include "compiler/backend/emitter.h"

/* ---- Integers ---- */

/* Brings one input into the result's register, and returns the other. */
static const Node *start_with_either(Emitter *emitter, const Node *node, Register result)
{
    bool is_swapped = node_is(node, IS_COMMUTATIVE) && emitter_register(emitter, node->inputs[1]) == result;
    if (!is_swapped)
        emitter_load(emitter, result, node->inputs[0]);
    return node->inputs[!is_swapped];
}

static void emit_alu_node(Emitter *emitter, const Node *node, Register result, AluOperation operation)
{
    Width width = width_of_type(node->type);
    const Node *right = start_with_either(emitter, node, result);
    if (node_is_immediate(right))
        emit_alu_immediate(emitter->assembler, operation, width, in_register(result),
                           (int32_t)right->constant);
    else
        emit_alu(emitter->assembler, operation, width, result, emitter_operand(emitter, right));
}

static void emit_add(Emitter *emitter, const Node *node, Register result)
{
    Register left = emitter_register(emitter, node->inputs[0]);
    Register right = emitter_register(emitter, node->inputs[1]);
    bool is_immediate = node_is_immediate(node->inputs[1]);
    if (left == NO_REGISTER || left == result || right == result || (right == NO_REGISTER && !is_immediate))
        emit_alu_node(emitter, node, result, ALU_ADD);
    else
        emit_load_address(emitter->assembler, width_of_type(node->type), result,
                          is_immediate ? at(left, (int32_t)node->inputs[1]->constant)
                                       : at_indexed(left, right, 0, 0));
}

static void emit_multiply(Emitter *emitter, const Node *node, Register result)
{
    Assembler *assembler = emitter->assembler;
    Width width = width_of_type(node->type);
    Register left = emitter_register(emitter, node->inputs[0]);
    int32_t factor = (int32_t)node->inputs[1]->constant;
    if (!node_is_immediate(node->inputs[1])) {
        const Node *right = start_with_either(emitter, node, result);
        emit_binary(assembler, X86_MULTIPLY, width, result, emitter_operand(emitter, right));
    } else if (left != NO_REGISTER && (factor == 3 || factor == 5 || factor == 9)) {
        emit_load_address(assembler, width, result,
                          at_indexed(left, left, (uint32_t)__builtin_ctz((uint32_t)factor - 1), 0));
    } else if (left != NO_REGISTER && factor > 3 && (factor & (factor + 1)) == 0) {
        /* One cycle less than a multiplication, which counts in a hash's chain. */
        emit_copy(assembler, width, SCRATCH, left);
        emit_copy(assembler, width, result, left);
        emit_shift_immediate(assembler, SHIFT_LEFT, width, in_register(result),
                             (uint32_t)__builtin_popcount((uint32_t)factor));
        emit_alu(assembler, ALU_SUBTRACT, width, result, in_register(SCRATCH));
    } else {
        emit_multiply_immediate(assembler, width, result, emitter_operand(emitter, node->inputs[0]), factor);
    }
}

static void emit_and(Emitter *emitter, const Node *node, Register result)
{
    const Node *mask = node->inputs[1];
    if (node_equals(mask, UINT8_MAX) || node_equals(mask, UINT16_MAX))
        emit_load(emitter->assembler, mask->constant == UINT8_MAX ? KIND_BOOLEAN : KIND_CHAR, result,
                  emitter_operand(emitter, node->inputs[0]));
    else if (node_equals(mask, UINT32_MAX))
        emit_move(emitter->assembler, WIDTH_32, result, emitter_operand(emitter, node->inputs[0]));
    else
        emit_alu_node(emitter, node, result, ALU_AND);
}

/* The processor faults on the least integer divided by -1. */
static void emit_signed_division(Emitter *emitter, const Node *node, Operand divisor)
{
    Assembler *assembler = emitter->assembler;
    Width width = width_of_type(node->type);
    Label done = label_new(assembler);
    if (node->inputs[1]->range.low < 0 && node->inputs[0]->range.low == range_of_type(node->type).low) {
        Label divide = label_new(assembler);
        emit_alu_immediate(assembler, ALU_COMPARE, width, in_register(RAX), 1);
        emit_short_jump_if(assembler, IF_NO_OVERFLOW, divide);
        emit_move_immediate(assembler, RDX, -1);
        emit_alu(assembler, ALU_SUBTRACT, width, RDX, divisor);
        emit_short_jump_if(assembler, IF_EQUAL, done);
        label_bind(assembler, divide);
    }
    emit_sign_extend_rax(assembler, width);
    emit_unary(assembler, UNARY_DIVIDE, width, divisor);
    label_bind(assembler, done);
}

static void emit_double_width(Emitter *emitter, const Node *node, Register result)
{
    Assembler *assembler = emitter->assembler;
    Width width = width_of_type(node->type);
    emitter_load(emitter, RAX, node->inputs[0]);
    Operand right = emitter_operand(emitter, node->inputs[1]);
    if (node->op <= IR_UNSIGNED_MULTIPLY_HIGH) {
        emit_unary(assembler, node->op == IR_MULTIPLY_HIGH ? UNARY_MULTIPLY : UNARY_MULTIPLY_UNSIGNED, width,
                   right);
    } else if (node->op <= IR_REMAINDER) {
        emit_signed_division(emitter, node, right);
    } else {
        emit_alu(assembler, ALU_XOR, WIDTH_32, RDX, in_register(RDX));
        emit_unary(assembler, UNARY_DIVIDE_UNSIGNED, width, right);
    }
    emit_copy(assembler, width, result, node->op == IR_DIVIDE || node->op == IR_UNSIGNED_DIVIDE ? RAX : RDX);
}

/* Before BMI2, a count can only be in cl. */
static void emit_shift_through_cl(Emitter *emitter, const Node *node, Register result,
                                  ShiftOperation operation)
{
    Assembler *assembler = emitter->assembler;
    Register count = emitter_register(emitter, node->inputs[1]);
    emitter_load(emitter, SCRATCH, node->inputs[0]);
    emit_binary(assembler, X86_EXCHANGE, WIDTH_64, RCX, in_register(count));
    emit_shift_by_cl(assembler, operation, width_of_type(node->type), in_register(SCRATCH));
    emit_binary(assembler, X86_EXCHANGE, WIDTH_64, RCX, in_register(count));
    emit_copy(assembler, width_of_type(node->type), result, SCRATCH);
}

static void emit_shift(Emitter *emitter, const Node *node, Register result)
{
    static const ShiftOperation operations[] = { SHIFT_LEFT, SHIFT_RIGHT, SHIFT_RIGHT_UNSIGNED };
    ShiftOperation operation = operations[node->op - IR_SHIFT_LEFT];
    Width width = width_of_type(node->type);
    if (node->inputs[1]->block && !compilation_cpu_has(emitter->assembler->compilation, CPU_BMI2)) {
        emit_shift_through_cl(emitter, node, result, operation);
        return;
    }
    if (node->inputs[1]->block) {
        if (!node->inputs[0]->block)
            emitter_load(emitter, SCRATCH, node->inputs[0]);
        Operand source =
            node->inputs[0]->block ? emitter_operand(emitter, node->inputs[0]) : in_register(SCRATCH);
        emit_shift_by(emitter->assembler, operation, width, result, source,
                      emitter_register(emitter, node->inputs[1]));
        return;
    }
    emitter_load(emitter, result, node->inputs[0]);
    emit_shift_immediate(emitter->assembler, operation, width, in_register(result),
                         (uint32_t)node->inputs[1]->constant);
}

static void emit_extreme(Emitter *emitter, const Node *node, Register result)
{
    Width width = width_of_type(node->type);
    const Node *other = start_with_either(emitter, node, result);
    if (!other->block)
        emitter_load(emitter, SCRATCH, other);
    Operand right = other->block ? emitter_operand(emitter, other) : in_register(SCRATCH);
    emit_alu(emitter->assembler, ALU_COMPARE, width, result, right);
    emit_move_if(emitter->assembler, node->op == IR_MINIMUM ? IF_GREATER : IF_LESS, width, result, right);
}

static void emit_rotation(Assembler *assembler, Width width, Register result, Register input, uint32_t count)
{
    if (compilation_cpu_has(assembler->compilation, CPU_BMI2)) {
        emit_vex(assembler, PREFIX_F2 | MAP_0F3A | 0xf0 | encoding_of_width(width), result, NO_REGISTER,
                 in_register(input));
        emit_immediate_byte(assembler, (uint8_t)(width * 8 - count));
    } else {
        emit_copy(assembler, width, result, input);
        emit_shift_immediate(assembler, SHIFT_ROTATE_LEFT, width, in_register(result), count);
    }
}

static void emit_integer_unary(Emitter *emitter, const Node *node, Register result)
{
    static const Encoding counts[] = { X86_POPULATION_COUNT, X86_LEADING_ZEROS, X86_TRAILING_ZEROS };
    Assembler *assembler = emitter->assembler;
    Width width = width_of_type(node->inputs[0]->type);
    Register input = emitter_register(emitter, node->inputs[0]);
    switch (node->op) {
    case IR_NEGATE:
        emit_copy(assembler, width, result, input);
        emit_unary(assembler, UNARY_NEGATE, width, in_register(result));
        break;
    case IR_ABSOLUTE:
        emit_copy(assembler, width, SCRATCH, input);
        emit_copy(assembler, width, result, input);
        emit_unary(assembler, UNARY_NEGATE, width, in_register(result));
        emit_move_if(assembler, IF_NEGATIVE, width, result, in_register(SCRATCH));
        break;
    case IR_ROTATE_LEFT:
        emit_rotation(assembler, width, result, input, (uint32_t)node->constant);
        break;
    case IR_REVERSE_BYTES:
        emit_copy(assembler, width, result, input);
        emit_byte_swap(assembler, width, result);
        break;
    default:
        emit_binary(assembler, counts[node->op - IR_BIT_COUNT], width, result, in_register(input));
    }
}

void emit_integer_node(Emitter *emitter, const Node *node, Register result)
{
    switch (node->op) {
    case IR_ADD:
        emit_add(emitter, node, result);
        break;
    case IR_SUBTRACT:
        emit_alu_node(emitter, node, result, ALU_SUBTRACT);
        break;
    case IR_MULTIPLY:
        emit_multiply(emitter, node, result);
        break;
    case IR_MULTIPLY_HIGH ... IR_UNSIGNED_REMAINDER:
        emit_double_width(emitter, node, result);
        break;
    case IR_MINIMUM ... IR_MAXIMUM:
        emit_extreme(emitter, node, result);
        break;
    case IR_AND:
        emit_and(emitter, node, result);
        break;
    case IR_OR ... IR_XOR:
        emit_alu_node(emitter, node, result, node->op == IR_OR ? ALU_OR : ALU_XOR);
        break;
    case IR_SHIFT_LEFT ... IR_SHIFT_RIGHT_UNSIGNED:
        emit_shift(emitter, node, result);
        break;
    default:
        emit_integer_unary(emitter, node, result);
    }
}

/* ---- Floating point ---- */

Encoding floating_encoding(Operation op)
{
    static const Encoding encodings[IR_OPERATION_COUNT] = {
        [IR_ADD] = FLOATING_ADD,
        [IR_SUBTRACT] = FLOATING_SUBTRACT,
        [IR_MULTIPLY] = FLOATING_MULTIPLY,
        [IR_DIVIDE] = FLOATING_DIVIDE,
        [IR_SQUARE_ROOT] = FLOATING_SQUARE_ROOT,
        [IR_NEGATE] = FLOATING_XOR,
        [IR_ABSOLUTE] = FLOATING_AND,
    };
    return encodings[op];
}

Operand emitter_sign_mask(Emitter *emitter, Operation op, Kind kind)
{
    uint64_t signs = kind == KIND_FLOAT ? UINT64_C(0x8000000080000000) : UINT64_C(0x8000000000000000);
    return emitter_pool(emitter, (int64_t)(op == IR_NEGATE ? signs : ~signs), true);
}

/* The processor answers with its second operand for two zeros or a NaN, so both orders are combined. */
static void emit_floating_extreme(Emitter *emitter, const Node *node, Register result)
{
    Assembler *assembler = emitter->assembler;
    Kind kind = kind_of_type(node->type);
    Register left = emitter_register(emitter, node->inputs[0]);
    Register right = emitter_register(emitter, node->inputs[1]);
    Encoding choose = floating_scalar(node->op == IR_MINIMUM ? FLOATING_MINIMUM : FLOATING_MAXIMUM, kind);
    Label ordered = label_new(assembler);
    Label done = label_new(assembler);
    emit_floating_compare(assembler, kind, left, in_register(right));
    emit_short_jump_if(assembler, IF_NO_PARITY, ordered);
    emit_vector(assembler, floating_scalar(FLOATING_ADD, kind), result, left, in_register(right));
    emit_short_jump_if(assembler, ALWAYS, done);
    label_bind(assembler, ordered);
    emit_vector(assembler, choose, VECTOR_SCRATCH, left, in_register(right));
    emit_vector(assembler, choose, result, right, in_register(left));
    emit_vector(assembler, node->op == IR_MINIMUM ? FLOATING_OR : FLOATING_AND, result, result,
                in_register(VECTOR_SCRATCH));
    label_bind(assembler, done);
}

void emit_floating_node(Emitter *emitter, const Node *node, Register result)
{
    constexpr uint8_t WITHOUT_EXCEPTIONS = 8;
    Assembler *assembler = emitter->assembler;
    Kind kind = kind_of_type(node->type);
    Register left = emitter_register(emitter, node->inputs[0]);
    switch (node->op) {
    case IR_NEGATE:
    case IR_ABSOLUTE:
        emit_vector(assembler, floating_encoding(node->op), result, left,
                    emitter_sign_mask(emitter, node->op, kind));
        break;
    case IR_MINIMUM ... IR_MAXIMUM:
        emit_floating_extreme(emitter, node, result);
        break;
    case IR_ROUND:
        emit_vector(assembler, PREFIX_66 | MAP_0F3A | (kind == KIND_FLOAT ? 0x0a : 0x0b), result, left,
                    in_register(left));
        emit_immediate_byte(assembler, (uint8_t)(node->constant | WITHOUT_EXCEPTIONS));
        break;
    case IR_MULTIPLY_ADD:
        emitter_load(emitter, result, node->inputs[2]);
        emit_vector(assembler, PREFIX_66 | MAP_0F38 | 0xb9 | encoding_of_width(width_of(kind)), result, left,
                    emitter_operand(emitter, node->inputs[1]));
        break;
    default:
        emitter_vector(emitter, floating_scalar(floating_encoding(node->op), kind), result, left,
                       node->inputs[node->input_count - 1]);
    }
}

/* ---- Conversions ---- */

static void emit_convert(Assembler *assembler, Type to, Register result, Type from, Register input)
{
    if (type_is_integer(from) && to == TYPE_LONG) {
        emit_binary(assembler, X86_SIGN_EXTEND_32, WIDTH_64, result, in_register(input));
    } else if (type_is_integer(from) && to == TYPE_INT) {
        emit_move(assembler, WIDTH_32, result, in_register(input));
    } else if (type_is_integer(from)) {
        /* The conversion keeps the upper lanes, and would wait for whatever wrote them last. */
        emit_vector(assembler, FLOATING_XOR, result, result, in_register(result));
        emit_vector(assembler,
                    floating_scalar(FLOATING_FROM_INTEGER, kind_of_type(to)) |
                        encoding_of_width(width_of_type(from)),
                    result, result, in_register(input));
    } else if (type_is_integer(to)) {
        sequence_truncate(assembler, kind_of_type(to), result, kind_of_type(from), input);
    } else {
        emit_vector(assembler, floating_scalar(FLOATING_CONVERT, kind_of_type(from)), result, input,
                    in_register(input));
    }
}

void emit_conversion_node(Emitter *emitter, const Node *node, Register result)
{
    Assembler *assembler = emitter->assembler;
    const Node *source = node->inputs[0];
    if (emitter->instruction->folded) {
        emit_binary(assembler, X86_SIGN_EXTEND_32, WIDTH_64, result, emitter_operand(emitter, source));
        return;
    }
    Register input = emitter_register(emitter, source);
    bool is_unsigned = node->op == IR_CONVERT && node->type == TYPE_LONG && source->type == TYPE_INT &&
                       source->range.low >= 0;
    if (node->op == IR_ZERO_EXTEND || is_unsigned)
        emit_copy(assembler, WIDTH_32, result, input);
    else if (node->op == IR_NARROW)
        emit_load(assembler, node->kind, result, in_register(input));
    else if (node->op == IR_REINTERPRET)
        emit_copy(assembler, width_of_type(node->type), result, input);
    else
        emit_convert(assembler, node->type, result, source->type, input);
}

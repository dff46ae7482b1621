/* arithmetic.c: operators and conversions. */
#include "compiler/baseline/baseline.h"

static const Kind numeric_kinds[] = { KIND_INT, KIND_LONG, KIND_FLOAT, KIND_DOUBLE };

static bool is_spare(const Baseline *self, SlotValue value)
{
    return register_bit(value.reg) & ~self->occupied;
}

/* Pops both operands. If they commute, the left one becomes the one that is best overwritten. */
static void pop_operands(Baseline *self, Kind kind, bool commutes, SlotValue *left, SlotValue *right)
{
    *right = slots_pop(self, kind);
    *left = slots_pop(self, kind);
    if (commutes && !slot_is_number(*right) &&
        (slot_is_number(*left) || (is_spare(self, *right) && !is_spare(self, *left)))) {
        SlotValue other = *left;
        *left = *right;
        *right = other;
    }
}

/* ---- Integers ---- */

static void combine(Baseline *self, AluOperation operation, Kind kind)
{
    SlotValue left;
    SlotValue right;
    pop_operands(self, kind, operation != ALU_SUBTRACT, &left, &right);
    Width width = width_of(kind);
    Register result;
    if (operation == ALU_ADD && slot_is_number(right) && left.reg != NO_REGISTER && !is_spare(self, left)) {
        result = slots_allocate(self, kind);
        emit_load_address(self->out, width, result, at(left.reg, right.payload));
    } else if (slot_is_number(right)) {
        result = slots_writable(self, left);
        emit_alu_immediate(self->out, operation, width, in_register(result), right.payload);
    } else {
        result = slots_writable(self, left);
        emit_alu(self->out, operation, width, result, slots_operand(self, &right));
    }
    slots_push_register(self, kind, result);
}

void baseline_increment(Baseline *self, uint32_t local, int32_t amount)
{
    /* There may be no room on the stack, but the model has some to spare. */
    slots_load_local(self, KIND_INT, local);
    slots_set(self, self->scope->base + local, UNKNOWN_VALUE);
    slots_push_constant(self, (Constant){ amount, KIND_INT });
    combine(self, ALU_ADD, KIND_INT);
    slots_store_local(self, KIND_INT, local);
}

static void multiply(Baseline *self, Kind kind)
{
    SlotValue left;
    SlotValue right;
    pop_operands(self, kind, true, &left, &right);
    Register result;
    if (slot_is_number(right)) {
        Operand source = slots_operand(self, &left);
        result = slots_result(self, kind, left.reg);
        emit_multiply_immediate(self->out, width_of(kind), result, source, right.payload);
    } else {
        result = slots_writable(self, left);
        emit_binary(self->out, X86_MULTIPLY, width_of(kind), result, slots_operand(self, &right));
    }
    slots_push_register(self, kind, result);
}

static void shift(Baseline *self, ShiftOperation operation, Kind kind)
{
    Width width = width_of(kind);
    bool is_constant = slot_is_number(self->slots[self->top - 1]);
    bool needs_cl = !is_constant && !compilation_cpu_has(self->compilation, CPU_BMI2);
    if (needs_cl)
        slots_vacate(self, RCX);
    SlotValue count = slots_pop(self, KIND_INT);
    SlotValue value = slots_pop(self, kind);
    Register result;
    if (is_constant) {
        result = slots_writable(self, value);
        emit_shift_immediate(self->out, operation, width, in_register(result),
                             (uint32_t)count.payload & (width * 8U - 1));
    } else if (needs_cl) {
        slots_move_to(self, RCX, count);
        result = slots_writable(self, value);
        emit_shift_by_cl(self->out, operation, width, in_register(result));
    } else {
        Register amount = slots_in_register(self, &count);
        Operand source = slots_operand(self, &value);
        result = slots_result(self, kind, value.reg);
        emit_shift_by(self->out, operation, width, result, source, amount);
    }
    slots_push_register(self, kind, result);
}

/* By a positive constant: the quotient is the high part of a product, plus one if the dividend is negative.
 */
static void divide_int_by_constant(Baseline *self, bool wants_remainder)
{
    int32_t divisor = slots_pop(self, KIND_INT).payload;
    Register result = slots_writable(self, slots_pop(self, KIND_INT));
    uint32_t bits = 63 - (uint32_t)__builtin_clz((uint32_t)divisor - 1);
    emit_binary(self->out, X86_SIGN_EXTEND_32, WIDTH_64, SECOND_SCRATCH, in_register(result));
    emit_move_immediate(self->out, SCRATCH, (int64_t)((UINT64_C(1) << bits) / (uint32_t)divisor + 1));
    emit_binary(self->out, X86_MULTIPLY, WIDTH_64, SCRATCH, in_register(SECOND_SCRATCH));
    emit_shift_immediate(self->out, SHIFT_RIGHT, WIDTH_64, in_register(SCRATCH), bits);
    emit_shift_immediate(self->out, SHIFT_RIGHT_UNSIGNED, WIDTH_32, in_register(SECOND_SCRATCH), 31);
    if (wants_remainder) {
        emit_alu(self->out, ALU_ADD, WIDTH_32, SCRATCH, in_register(SECOND_SCRATCH));
        emit_multiply_immediate(self->out, WIDTH_32, SCRATCH, in_register(SCRATCH), divisor);
        emit_alu(self->out, ALU_SUBTRACT, WIDTH_32, result, in_register(SCRATCH));
    } else {
        emit_load_address(self->out, WIDTH_32, result, at_indexed(SCRATCH, SECOND_SCRATCH, 0, 0));
    }
    slots_push_register(self, KIND_INT, result);
}

/* The processor traps on the least value divided by -1, so -1 is handled apart. */
static void avoid_minus_one(Baseline *self, Width width, Register divisor, Label done)
{
    Label ordinary = label_new(self->out);
    emit_alu_immediate(self->out, ALU_COMPARE, width, in_register(divisor), -1);
    emit_short_jump_if(self->out, IF_NOT_EQUAL, ordinary);
    emit_unary(self->out, UNARY_NEGATE, width, in_register(RAX));
    emit_move_immediate(self->out, RDX, 0);
    emit_short_jump_if(self->out, ALWAYS, done);
    label_bind(self->out, ordinary);
}

static void divide(Baseline *self, Kind kind, bool wants_remainder)
{
    SlotValue known = self->slots[self->top - kind_slots(kind)];
    bool is_safe = slot_is_number(known) && known.payload > 1;
    if (is_safe && kind == KIND_INT) {
        divide_int_by_constant(self, wants_remainder);
        return;
    }
    Width width = width_of(kind);
    slots_vacate(self, RAX);
    slots_vacate(self, RDX);
    Register divisor = slots_pop_register(self, kind);
    slots_move_to(self, RAX, slots_pop(self, kind));
    Label done = label_new(self->out);
    if (!is_safe) {
        Label failure = slow_throw(self, (RoutineCall){ .routine = ROUTINE_THROW_DIVIDE_BY_ZERO });
        emit_test(self->out, width, in_register(divisor), divisor);
        emit_jump_if(self->out, IF_EQUAL, failure);
        avoid_minus_one(self, width, divisor, done);
    }
    emit_sign_extend_rax(self->out, width);
    emit_unary(self->out, UNARY_DIVIDE, width, in_register(divisor));
    label_bind(self->out, done);
    slots_push_register(self, kind, wants_remainder ? RDX : RAX);
}

/* ---- Floating point ---- */

static void combine_floating(Baseline *self, Encoding operation, Kind kind)
{
    SlotValue left;
    SlotValue right;
    pop_operands(self, kind, false, &left, &right);
    Register source = slots_in_register(self, &left);
    Register result = slots_result(self, kind, source);
    emit_vector(self->out, floating_scalar(operation, kind), result, source, slots_operand(self, &right));
    slots_push_register(self, kind, result);
}

static void negate(Baseline *self, Kind kind)
{
    Register result = slots_writable(self, slots_pop(self, kind));
    if (kind_is_floating(kind)) {
        emit_move_immediate(self->out, SCRATCH, kind == KIND_FLOAT ? INT64_C(1) << 31 : INT64_MIN);
        emit_copy(self->out, WIDTH_64, VECTOR_SCRATCH, SCRATCH);
        emit_vector(self->out, FLOATING_XOR, result, result, in_register(VECTOR_SCRATCH));
    } else {
        emit_unary(self->out, UNARY_NEGATE, width_of(kind), in_register(result));
    }
    slots_push_register(self, kind, result);
}

static void floating_arithmetic(Baseline *self, uint32_t row, Kind kind)
{
    static const Encoding operations[] = { FLOATING_ADD, FLOATING_SUBTRACT, FLOATING_MULTIPLY,
                                           FLOATING_DIVIDE };
    if (row < COUNT_OF(operations))
        combine_floating(self, operations[row], kind);
    else if (kind == KIND_FLOAT)
        baseline_call_leaf(self, ROUTINE_FLOAT_REMAINDER, "(FF)F");
    else
        baseline_call_leaf(self, ROUTINE_DOUBLE_REMAINDER, "(DD)D");
}

void baseline_arithmetic(Baseline *self, Opcode opcode)
{
    static const ShiftOperation shifts[] = { SHIFT_LEFT, SHIFT_RIGHT, SHIFT_RIGHT_UNSIGNED };
    static const AluOperation logic[] = { ALU_AND, ALU_OR, ALU_XOR };
    Kind kind = numeric_kinds[(opcode - OP_IADD) % (opcode >= OP_ISHL ? 2 : 4)];
    if (opcode >= OP_IAND)
        combine(self, logic[(opcode - OP_IAND) / 2], kind);
    else if (opcode >= OP_ISHL)
        shift(self, shifts[(opcode - OP_ISHL) / 2], kind);
    else if (opcode >= OP_INEG)
        negate(self, kind);
    else if (kind_is_floating(kind))
        floating_arithmetic(self, (opcode - OP_IADD) / 4U, kind);
    else if (opcode >= OP_IDIV)
        divide(self, kind, opcode >= OP_IREM);
    else if (opcode >= OP_IMUL)
        multiply(self, kind);
    else
        combine(self, opcode >= OP_ISUB ? ALU_SUBTRACT : ALU_ADD, kind);
}

/* ---- Conversions ---- */

void baseline_narrow(Baseline *self, Kind kind)
{
    SlotValue known = self->slots[self->top - 1];
    if (kind_size(kind) > 2 || (known.flags & VALUE_BIT))
        return;
    SlotValue value = slots_pop(self, KIND_INT);
    Register result;
    if (kind == KIND_BOOLEAN) {
        result = slots_writable(self, value);
        emit_alu_immediate(self->out, ALU_AND, WIDTH_32, in_register(result), 1);
    } else {
        Operand source = slots_operand(self, &value);
        result = slots_result(self, KIND_INT, value.reg);
        emit_load(self->out, kind, result, source);
    }
    slots_push_register(self, kind, result);
}

static void convert_integer(Baseline *self, Kind from, Kind to)
{
    SlotValue value = slots_pop(self, from);
    if (slot_is_number(value)) {
        slots_push_constant(self, (Constant){ value.payload, to });
        return;
    }
    Operand source = slots_operand(self, &value);
    Register result = slots_result(self, to, value.reg);
    emit_binary(self->out, to == KIND_LONG ? X86_SIGN_EXTEND_32 : 0x8b, width_of(to), result, source);
    slots_push_register(self, to, result);
}

static void convert(Baseline *self, Kind from, Kind to)
{
    Register source = slots_pop_register(self, from);
    Register result = slots_result(self, to, source);
    if (!kind_is_floating(to)) {
        sequence_truncate(self->out, to, result, from, source);
    } else if (kind_is_floating(from)) {
        emit_vector(self->out, floating_scalar(FLOATING_CONVERT, from), result, source, in_register(source));
    } else {
        /* Clearing it first spares a wait for its old contents. */
        emit_vector(self->out, FLOATING_XOR, result, result, in_register(result));
        emit_vector(self->out, floating_scalar(FLOATING_FROM_INTEGER, to) | encoding_of_width(width_of(from)),
                    result, result, in_register(source));
    }
    slots_push_register(self, to, result);
}

void baseline_conversion(Baseline *self, Opcode opcode)
{
    static const Kind small_kinds[] = { KIND_BYTE, KIND_CHAR, KIND_SHORT };
    if (opcode >= OP_I2B) {
        baseline_narrow(self, small_kinds[opcode - OP_I2B]);
        return;
    }
    Kind from = kind_of_letter(opcode_table[opcode].effect[0]);
    Kind to = kind_of_letter(opcode_table[opcode].effect[2]);
    if (kind_is_floating(from) || kind_is_floating(to))
        convert(self, from, to);
    else
        convert_integer(self, from, to);
}

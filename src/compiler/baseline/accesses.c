/* accesses.c: fields and array elements. */
#include "compiler/baseline/baseline.h"

void baseline_write_barrier(Baseline *self, SlotValue object, Operand slot, bool is_array)
{
    if (self->logged & register_bit(object.reg))
        return;
    slow_guard_access(self, object);
    SlowPath *slow = slow_add(self, SLOW_LOG_STORE);
    slow->call = (RoutineCall){ ROUTINE_LOG_STORE, { pass_register(object.reg) } };
    slow->slot = slot;
    slow->resume = label_new(self->out);
    sequence_write_barrier(self->out, at_object(object.reg, 0), slow->entry);
    label_bind(self->out, slow->resume);
    if (!is_array)
        self->logged |= register_bit(object.reg);
}

/* A value that one instruction can store. */
static SlotValue pop_for_store(Baseline *self, Kind kind)
{
    SlotValue value = slots_pop(self, kind_on_stack(kind));
    if (!(value.flags & VALUE_CONSTANT))
        slots_in_register(self, &value);
    return value;
}

/* ---- Fields ---- */

static SlotValue pop_holder(Baseline *self, const FieldInfo *field)
{
    SlotValue object = slots_pop(self, KIND_REFERENCE);
    slots_in_register(self, &object);
    if (field->offset >= NULL_GUARD_BYTES)
        slow_check_null(self, &object);
    return object;
}

static void get_field(Baseline *self, const FieldInfo *field)
{
    SlotValue object = pop_holder(self, field);
    Register result = slots_result(self, field->kind, object.reg);
    slow_guard_access(self, object);
    emit_load(self->out, field->kind, result, at_object(object.reg, (int32_t)field->offset));
    slots_push_register(self, field->kind, result);
}

static void put_field(Baseline *self, const FieldInfo *field)
{
    SlotValue value = pop_for_store(self, field->kind);
    SlotValue object = pop_holder(self, field);
    Operand slot = at_object(object.reg, (int32_t)field->offset);
    if (field->kind == KIND_REFERENCE)
        baseline_write_barrier(self, object, slot, false);
    else
        slow_guard_access(self, object);
    slots_write(self, field->kind, slot, value);
}

static Operand at_static(const FieldInfo *field)
{
    return at_relocated(RELOCATION_STATICS, field->holder.index, (int32_t)field->offset);
}

static void get_static(Baseline *self, const FieldInfo *field, uint16_t index)
{
    if (field->is_constant) {
        Constant constant = oracle_field_value(self->oracle, self->scope->method, index, (ObjectId){});
        if (kind_size(constant.kind) >= 4) {
            slots_push_constant(self, constant);
            return;
        }
    }
    slow_check_initialized(self, field->holder);
    Register result = slots_allocate(self, field->kind);
    emit_load(self->out, field->kind, result, at_static(field));
    slots_push_register(self, field->kind, result);
}

static void put_static(Baseline *self, const FieldInfo *field)
{
    SlotValue value = pop_for_store(self, field->kind);
    if (field->kind == KIND_REFERENCE) {
        SlowPath *slow = slow_add(self, SLOW_LOG_STORE);
        slow->call.arguments[0] = pass_class(field->holder);
        slow->slot = at_static(field);
        slow->resume = label_new(self->out);
        sequence_write_barrier(self->out, at_relocated(RELOCATION_STATICS, field->holder.index, 0),
                               slow->entry);
        label_bind(self->out, slow->resume);
    }
    slots_write(self, field->kind, at_static(field), value);
}

static void put(Baseline *self, const FieldInfo *field)
{
    if (field->is_static)
        slow_check_initialized(self, field->holder);
    if (field->kind == KIND_BOOLEAN)
        baseline_narrow(self, KIND_BOOLEAN);
    if (field->is_static)
        put_static(self, field);
    else
        put_field(self, field);
    if (field->is_volatile)
        emit_fence(self->out);
    baseline_note_side_effect(self);
}

void baseline_field(Baseline *self, Opcode opcode, uint16_t index)
{
    const FieldInfo *field = oracle_field(self->oracle, self->scope->method, index);
    if (!field->is_resolved || field->is_static != (opcode <= OP_PUTSTATIC))
        slow_leave(self);
    else if (opcode == OP_GETFIELD)
        get_field(self, field);
    else if (opcode == OP_GETSTATIC)
        get_static(self, field, index);
    else
        put(self, field);
}

/* ---- Arrays ---- */

void baseline_array_length(Baseline *self)
{
    SlotValue array = slots_pop(self, KIND_REFERENCE);
    Register reg = slots_in_register(self, &array);
    Register result = slots_result(self, KIND_INT, reg);
    slow_guard_access(self, array);
    emit_load(self->out, KIND_INT, result, at_length_of(reg));
    slots_push_register(self, KIND_INT, result);
}

typedef struct {
    SlotValue array;
    SlotValue index; /* has a register unless it is a small constant */
} Element;

static Element pop_element(Baseline *self)
{
    SlotValue index = slots_pop(self, KIND_INT);
    SlotValue array = slots_pop(self, KIND_REFERENCE);
    if (!slot_is_number(index) || (uint32_t)index.payload > UINT16_MAX)
        slots_in_register(self, &index);
    slots_in_register(self, &array);
    return (Element){ array, index };
}

static void check_bounds(Baseline *self, Element *element)
{
    Register array = element->array.reg;
    SlotValue index = element->index;
    RoutineArgument passed =
        index.reg == NO_REGISTER ? pass_integer(index.payload) : pass_register(index.reg);
    Label failure =
        slow_throw(self, (RoutineCall){ ROUTINE_THROW_ARRAY_INDEX, { passed, pass_register(array) } });
    slow_guard_access(self, element->array);
    if (index.reg == NO_REGISTER)
        emit_alu_immediate(self->out, ALU_COMPARE, WIDTH_32, at_length_of(array), index.payload);
    else
        emit_alu_to(self->out, ALU_COMPARE, WIDTH_32, at_length_of(array), index.reg);
    emit_jump_if(self->out, IF_BELOW_OR_EQUAL, failure);
    element->array.flags |= VALUE_NOT_NULL;
}

/* May use SCRATCH. */
static Operand element_address(Baseline *self, Element element, Kind kind)
{
    int32_t base = (int32_t)array_base_offset(kind);
    uint32_t shift = (uint32_t)__builtin_ctz(kind_size(kind));
    if (element.index.reg == NO_REGISTER)
        return at_object(element.array.reg, base + (element.index.payload << shift));
    Operand scaled = at_indexed(element.index.reg, element.array.reg, REFERENCE_SHIFT - shift, 0);
    if (shift == 0) {
        scaled.displacement = base;
        return scaled;
    }
    emit_load_address(self->out, WIDTH_64, SCRATCH, scaled);
    return at_indexed(NO_REGISTER, SCRATCH, shift, base);
}

void baseline_array_load(Baseline *self, Kind element_kind)
{
    Element element = pop_element(self);
    bool is_array_spare = register_bit(element.array.reg) & ~self->occupied;
    Register result =
        slots_result(self, element_kind, is_array_spare ? element.array.reg : element.index.reg);
    check_bounds(self, &element);
    emit_load(self->out, element_kind, result, element_address(self, element, element_kind));
    slots_push_register(self, element_kind, result);
}

static void check_stored_class(Baseline *self, Register array, SlotValue value, Register temporary)
{
    Label failure =
        slow_throw(self, (RoutineCall){ ROUTINE_THROW_ARRAY_STORE, { pass_register(value.reg) } });
    SlowPath *slow = slow_add(self, SLOW_SUBTYPE);
    slow->failure = failure;
    slow->resume = label_new(self->out);
    if (!(value.flags & VALUE_NOT_NULL)) {
        emit_test(self->out, WIDTH_32, in_register(value.reg), value.reg);
        emit_short_jump_if(self->out, IF_EQUAL, slow->resume);
    }
    emit_move(self->out, WIDTH_32, SCRATCH, at_class_of(array));
    emit_move(self->out, WIDTH_32, SECOND_SCRATCH, at_class_of(value.reg));
    emit_move(self->out, WIDTH_32, SCRATCH, at(SCRATCH, offsetof(ClassHead, component)));
    sequence_test_subtype_quickly(self->out, SECOND_SCRATCH, SCRATCH, temporary);
    emit_jump_if(self->out, IF_NOT_EQUAL, slow->entry);
    label_bind(self->out, slow->resume);
}

/* The same instruction stores bytes and booleans. */
static SlotValue narrow_if_boolean(Baseline *self, Register array, SlotValue value)
{
    Label done = label_new(self->out);
    slots_move_to(self, SECOND_SCRATCH, value);
    emit_compare_relocated(self->out, at_class_of(array), RELOCATION_CLASS,
                           oracle_primitive_array_class(self->oracle, KIND_BOOLEAN).index);
    emit_short_jump_if(self->out, IF_NOT_EQUAL, done);
    emit_alu_immediate(self->out, ALU_AND, WIDTH_32, in_register(SECOND_SCRATCH), 1);
    label_bind(self->out, done);
    return (SlotValue){ .kind = KIND_INT, .reg = SECOND_SCRATCH };
}

void baseline_array_store(Baseline *self, Kind element_kind)
{
    SlotValue value = pop_for_store(self, element_kind);
    Element element = pop_element(self);
    bool needs_type_check = element_kind == KIND_REFERENCE && !slot_is_null(value);
    if (needs_type_check)
        slots_in_register(self, &value);
    Register temporary = needs_type_check ? slots_allocate(self, KIND_INT) : NO_REGISTER;
    check_bounds(self, &element);
    if (element_kind == KIND_REFERENCE)
        baseline_profile_type(self, value);
    if (needs_type_check)
        check_stored_class(self, element.array.reg, value, temporary);
    if (element_kind == KIND_BYTE && !(value.flags & VALUE_BIT))
        value = narrow_if_boolean(self, element.array.reg, value);
    Operand slot = element_address(self, element, element_kind);
    if (element_kind == KIND_REFERENCE)
        baseline_write_barrier(self, element.array, slot, true);
    slots_write(self, element_kind, slot, value);
    baseline_note_side_effect(self);
}

/* objects.c: allocation, type checks and monitors. */
#include "compiler/baseline/baseline.h"

/* A longer array may not be born young. */
constexpr uint32_t LONGEST_FIXED_ARRAY = 1024;

static ClassId class_at(const Baseline *self, uint16_t index)
{
    return oracle_class_reference(self->oracle, self->scope->method, index);
}

/* ---- Allocation ---- */

static void push_new_object(Baseline *self, Register object)
{
    slots_push_not_null(self, object);
    self->logged |= register_bit(object);
}

static void allocate_in_vm(Baseline *self, RoutineCall call)
{
    slow_call_now(self, call, KIND_REFERENCE);
    emit_load(self->out, KIND_REFERENCE, RAX, AT_THREAD(result));
    slots_push_not_null(self, RAX);
}

void baseline_new(Baseline *self, uint16_t index)
{
    ClassId class = class_at(self, index);
    const ClassInfo *info = class.index ? oracle_class(self->oracle, class) : nullptr;
    if (!info || (info->access & (ACCESS_ABSTRACT | ACCESS_INTERFACE))) {
        slow_leave(self);
        return;
    }
    RoutineCall call = { ROUTINE_NEW_INSTANCE, { pass_class(class) } };
    if (info->has_finalizer) {
        if (!baseline_avoid_in_inlined(self))
            allocate_in_vm(self, call);
        return;
    }
    Register result = slots_allocate(self, KIND_REFERENCE);
    SlowPath slow = slow_runtime(self, call, RESUME_AFTER_ROUTINE, result);
    if (!oracle_is_initialized(self->oracle, class))
        sequence_check_initialized(self->out, class, slow.entry);
    sequence_new_instance(self->out, result, class, info->instance_size, SCRATCH, slow.entry);
    slow_resume(self, slow);
    push_new_object(self, result);
}

void baseline_new_array(Baseline *self, ClassId array, Kind element)
{
    if (!array.index) {
        slow_leave(self);
        return;
    }
    SlotValue length = slots_pop(self, KIND_INT);
    bool is_fixed = slot_is_number(length) && (uint32_t)length.payload <= LONGEST_FIXED_ARRAY;
    RoutineArgument passed =
        is_fixed ? pass_integer(length.payload) : pass_register(slots_in_register(self, &length));
    Register result = slots_allocate(self, KIND_REFERENCE);
    SlowPath slow = slow_runtime(self, (RoutineCall){ ROUTINE_NEW_ARRAY, { pass_class(array), passed } },
                                 RESUME_AFTER_ROUTINE, result);
    if (is_fixed)
        sequence_new_fixed_array(self->out, result, array, element, length.payload, SCRATCH, slow.entry);
    else
        sequence_new_array(self->out, result, array, element, length.reg, SCRATCH, slow.entry);
    slow_resume(self, slow);
    push_new_object(self, result);
}

void baseline_new_multi_array(Baseline *self, uint16_t index, uint32_t dimensions)
{
    ClassId class = class_at(self, index);
    if (!class.index) {
        slow_leave(self);
        return;
    }
    if (baseline_avoid_in_inlined(self))
        return;
    for (uint32_t i = dimensions; i-- > 0;) {
        Operand place = AT_THREAD(integer_arguments);
        place.displacement += (int32_t)(i * sizeof(Slot));
        slots_write(self, KIND_INT, place, slots_pop(self, KIND_INT));
    }
    allocate_in_vm(self, (RoutineCall){ ROUTINE_NEW_MULTI_ARRAY,
                                        { pass_class(class), pass_integer((int32_t)dimensions) } });
}

/* ---- Type checks ---- */

void baseline_profile_type(Baseline *self, SlotValue value)
{
    if (!self->is_profiling)
        return;
    const BaselineScope *scope = self->scope;
    slots_move_to(self, SECOND_SCRATCH, value);
    emit_move_relocated(self->out, in_register(SCRATCH), RELOCATION_PROFILE, scope->method.index);
    memcpy(self->out->next - sizeof(uint32_t), &scope->flow.cells[scope->bci], sizeof(uint32_t));
    emit_call_routine(self->out, ROUTINE_PROFILE_TYPE);
}

/* Leaves the flags at IF_EQUAL exactly if the object, which is not null, is an instance. */
static void test_instance(Baseline *self, Register object, ClassId class)
{
    if (oracle_class(self->oracle, class)->is_exact) {
        emit_compare_relocated(self->out, at_class_of(object), RELOCATION_CLASS, class.index);
        return;
    }
    emit_move(self->out, WIDTH_32, SECOND_SCRATCH, at_class_of(object));
    sequence_test_subtype(self->out, SECOND_SCRATCH, class, SCRATCH);
}

/* Null passes a cast without resolving the class, so a class can stay unresolved in hot code. */
static void require_null(Baseline *self)
{
    SlotValue value = slots_peek(self, self->top - 1);
    Register object = slots_in_register(self, &value);
    baseline_profile_type(self, value);
    SlowPath slow =
        slow_runtime(self, (RoutineCall){ .routine = ROUTINE_DEOPTIMIZE }, RESUME_REEXECUTE, NO_REGISTER);
    emit_test(self->out, WIDTH_32, in_register(object), object);
    emit_jump_if(self->out, IF_NOT_EQUAL, slow.entry);
    slow_resume(self, slow);
}

void baseline_check_cast(Baseline *self, uint16_t index)
{
    ClassId class = class_at(self, index);
    if (!class.index) {
        require_null(self);
        return;
    }
    SlotValue value = slots_peek(self, self->top - 1);
    Register object = slots_in_register(self, &value);
    Label failure = slow_throw(
        self, (RoutineCall){ ROUTINE_THROW_CLASS_CAST, { pass_register(object), pass_class(class) } });
    baseline_profile_type(self, value);
    Label done = label_new(self->out);
    if (!(value.flags & VALUE_NOT_NULL)) {
        emit_test(self->out, WIDTH_32, in_register(object), object);
        emit_short_jump_if(self->out, IF_EQUAL, done);
    }
    test_instance(self, object, class);
    emit_jump_if(self->out, IF_NOT_EQUAL, failure);
    label_bind(self->out, done);
}

void baseline_check_interface(Baseline *self, uint32_t receiver_slot, ClassId interface)
{
    SlotValue value = slots_peek(self, receiver_slot);
    Register object = slots_in_register(self, &value);
    Label failure = slow_throw(self, (RoutineCall){ ROUTINE_THROW_NOT_IMPLEMENTING,
                                                    { pass_register(object), pass_class(interface) } });
    test_instance(self, object, interface);
    emit_jump_if(self->out, IF_NOT_EQUAL, failure);
    self->pinned = 0;
}

void baseline_instance_of(Baseline *self, uint16_t index)
{
    ClassId class = class_at(self, index);
    if (!class.index) {
        require_null(self);
        slots_pop(self, KIND_REFERENCE);
        slots_push_constant(self, (Constant){ 0, KIND_INT });
        return;
    }
    SlotValue value = slots_pop(self, KIND_REFERENCE);
    Register object = slots_in_register(self, &value);
    baseline_profile_type(self, value);
    Label done = label_new(self->out);
    if (!(value.flags & VALUE_NOT_NULL)) {
        emit_alu_immediate(self->out, ALU_COMPARE, WIDTH_32, in_register(object), 1);
        emit_short_jump_if(self->out, IF_BELOW, done);
    }
    test_instance(self, object, class);
    label_bind(self->out, done);
    baseline_condition(self, IF_EQUAL);
}

/* ---- Monitors ---- */

void baseline_monitor_enter(Baseline *self, LockFlags lock_flags)
{
    if (baseline_avoid_in_inlined(self))
        return;
    slots_vacate(self, RAX);
    SlotValue value = slots_pop(self, KIND_REFERENCE);
    Register object = slots_in_register(self, &value);
    slow_check_null(self, &value);
    SlowPath slow = slow_runtime(
        self,
        (RoutineCall){ ROUTINE_MONITOR_ENTER, { pass_register(object), pass_integer((int32_t)lock_flags) } },
        lock_flags == LOCK_METHOD ? RESUME_AT_ENTRY : RESUME_AFTER_ROUTINE, NO_REGISTER);
    sequence_monitor_enter(self->out, object, lock_flags, SCRATCH, SECOND_SCRATCH, slow.entry);
    slow_resume(self, slow);
}

void baseline_monitor_exit(Baseline *self)
{
    if (baseline_avoid_in_inlined(self))
        return;
    slots_vacate(self, RAX);
    SlotValue value = slots_pop(self, KIND_REFERENCE);
    Register object = slots_in_register(self, &value);
    slow_check_null(self, &value);
    SlowPath slow = slow_runtime(self, (RoutineCall){ ROUTINE_MONITOR_EXIT, { pass_register(object) } },
                                 RESUME_AFTER_ROUTINE, NO_REGISTER);
    sequence_monitor_exit(self->out, object, SCRATCH, SECOND_SCRATCH, slow.entry);
    slow_resume(self, slow);
}

/* calls.c: the invoke instructions. */
#include "classfile/descriptor.h"
#include "compiler/baseline/baseline.h"

static uint32_t argument_slots(const char *descriptor, bool has_receiver)
{
    return descriptor_parameter_slots(descriptor) + has_receiver;
}

/* Pops the arguments into their places, and leaves everything else at home and in no register. */
static void pass_arguments(Baseline *self, const char *descriptor, bool has_receiver)
{
    uint32_t base = self->top - argument_slots(descriptor, has_receiver);
    slots_forget_dead(self, self->root->bci);
    slots_flush(self, 0, base);
    SlotMove moves[INTEGER_ARGUMENT_REGISTERS + FLOATING_ARGUMENT_REGISTERS];
    uint32_t count = 0;
    ArgumentCursor cursor = {};
    for (uint32_t index = base; index < self->top; index += kind_slots(self->slots[index].kind)) {
        SlotValue value = slots_peek(self, index);
        if (value.kind == KIND_VOID)
            compilation_abandon(self->compilation, "an argument is half of a long or double");
        Operand place = argument_next(&cursor, value.kind);
        if (place.form == OPERAND_REGISTER)
            moves[count++] = (SlotMove){ value, place.base };
        else
            slots_write(self, value.kind, place, value);
    }
    slots_move_all(self, moves, count);
    slots_truncate(self, base);
    slots_forget_registers(self, UINT32_MAX);
    self->pinned = 0;
}

static void push_result(Baseline *self, Kind kind)
{
    if (kind != KIND_VOID)
        slots_push_register(self, kind, kind_is_floating(kind) ? XMM0 : RAX);
}

void baseline_call_leaf(Baseline *self, Routine routine, const char *descriptor)
{
    if (baseline_avoid_in_inlined(self))
        return;
    pass_arguments(self, descriptor, false);
    emit_call_routine(self->out, routine);
    push_result(self, kind_of_letter(*descriptor_result(descriptor)));
}

static void dispatch(Baseline *self, const CallInfo *call, ClassId holder, ValueFlags receiver_facts)
{
    Label miss = {};
    if (call->dispatch == DISPATCH_INTERFACE)
        miss = slow_throw(self, (RoutineCall){ ROUTINE_THROW_NOT_IMPLEMENTING,
                                               { pass_register(RDI), pass_class(holder) } });
    slow_guard_access(self, (SlotValue){ 0, KIND_REFERENCE, RDI, receiver_facts });
    emit_move(self->out, WIDTH_32, RAX, at_class_of(RDI));
    if (call->dispatch == DISPATCH_INTERFACE)
        sequence_call_interface(self->out, holder, call->dispatch_index, miss);
    else
        sequence_call_virtual(self->out, call->dispatch_index);
}

/* Any appendix has been pushed, and a direct call's receiver checked. */
void baseline_call(Baseline *self, const CallInfo *call)
{
    const MethodInfo *callee = oracle_method(self->oracle, call->method);
    bool has_receiver = call->dispatch != DISPATCH_STATIC;
    if (has_receiver && call->dispatch != DISPATCH_DIRECT) {
        SlotValue receiver = slots_peek(self, self->top - argument_slots(callee->descriptor, true));
        pass_arguments(self, callee->descriptor, true);
        dispatch(self, call, callee->holder, receiver.flags & VALUE_NOT_NULL);
    } else {
        pass_arguments(self, callee->descriptor, has_receiver);
        sequence_call_method(self->out, call->method);
    }
    Kind result = kind_of_letter(*descriptor_result(callee->descriptor));
    slow_add_site(self, RESUME_AFTER_CALL, kind_on_stack(result));
    push_result(self, result);
}

void baseline_check_receiver(Baseline *self, uint32_t slot)
{
    SlotValue receiver = slots_peek(self, slot);
    slow_check_null(self, &receiver);
    self->slots[slot].flags |= VALUE_NOT_NULL;
    self->pinned = 0;
}

/* A loop that counts polls only every few thousand iterations. That is too seldom if it calls C code that has
 * no poll of its own, and runs as long as an array is. */
static void poll_before_long_leaf(Baseline *self, const MethodInfo *callee)
{
    if (!self->scope->flow.has_loops || self->compilation->request.level == PLAIN_LEVEL ||
        !(callee->is_leaf_routine || callee->intrinsic == INTRINSIC_ARRAY_COPY))
        return;
    SlowPath slow =
        slow_runtime(self, (RoutineCall){ .routine = ROUTINE_POLL }, RESUME_REEXECUTE, NO_REGISTER);
    sequence_poll(self->out, slow.entry);
    slow_resume(self, slow);
}

void baseline_invoke(Baseline *self)
{
    const BaselineScope *scope = self->scope;
    const CallInfo *call = oracle_call(self->oracle, scope->method, scope->bci);
    if (call->dispatch == DISPATCH_UNRESOLVED) {
        slow_leave(self);
        return;
    }
    const MethodInfo *callee = oracle_method(self->oracle, call->method);
    if (call->dispatch == DISPATCH_STATIC)
        slow_check_initialized(self, callee->holder);
    poll_before_long_leaf(self, callee);
    if (call->appendix.index)
        slots_push_constant(self, (Constant){ call->appendix.index, KIND_REFERENCE });
    uint32_t base = self->top - argument_slots(callee->descriptor, call->dispatch != DISPATCH_STATIC);
    if (call->dispatch == DISPATCH_VIRTUAL || call->dispatch == DISPATCH_INTERFACE)
        baseline_profile_type(self, slots_peek(self, base));
    if (call->dispatch == DISPATCH_DIRECT || call->checks_named_class)
        baseline_check_receiver(self, base);
    if (call->checks_named_class)
        baseline_check_interface(self, base, call->named_class);
    if (!baseline_try_inlining(self, call, base) && !baseline_avoid_in_inlined(self))
        baseline_call(self, call);
}

/* slow_paths.c: the calls into the VM, most of which lie after the method's body. */
#include "compiler/baseline/baseline.h"

static void add_site_with_depth(Baseline *self, uint32_t depth, Resumption resumption, Kind result)
{
    CompiledCode *code = &self->compilation->code;
    VECTOR_PUSH(self->arena, &code->scopes,
                { self->root->method, NO_SCOPE, 0, (uint16_t)self->root->bci, (uint16_t)depth });
    VECTOR_PUSH(self->arena, &code->sites,
                { .offset = assembler_offset(self->out),
                  .scope = code->scopes.count - 1,
                  .resumption = resumption,
                  .result = result,
                  .reason = TRAP_UNRESOLVED });
}

void slow_add_site(Baseline *self, Resumption resumption, Kind result)
{
    add_site_with_depth(self, self->top - self->root->code->max_locals, resumption, result);
}

static void call_routine(Baseline *self, RoutineCall call)
{
    for (uint32_t i = 0; i < COUNT_OF(call.arguments); i++) {
        RoutineArgument argument = call.arguments[i];
        if (argument.passing == PASS_REGISTER)
            emit_store(self->out, KIND_INT, at_runtime_argument(i), (Register)argument.value);
        else if (argument.passing == PASS_INTEGER)
            emit_store_immediate(self->out, WIDTH_32, at_runtime_argument(i), (int32_t)argument.value);
        else if (argument.passing == PASS_CLASS)
            emit_move_relocated(self->out, at_runtime_argument(i), RELOCATION_CLASS, argument.value);
    }
    emit_call_routine(self->out, call.routine);
}

/* ---- Asking for them ---- */

SlowPath *slow_add(Baseline *self, SlowPathKind kind)
{
    VECTOR_PUSH(self->arena, &self->slow_paths,
                { .kind = kind, .bci = (uint16_t)self->root->bci, .entry = label_new(self->out) });
    return &VECTOR_LAST(&self->slow_paths);
}

Label slow_throw(Baseline *self, RoutineCall call)
{
    if (self->attempt)
        return baseline_fallback(self);
    if (baseline_is_covered(self->root, self->root->bci))
        slots_flush(self, 0, self->root->code->max_locals);
    SlowPath *path = slow_add(self, SLOW_THROW);
    path->call = call;
    return path->entry;
}

SlowPath slow_runtime(Baseline *self, RoutineCall call, Resumption resumption, Register result)
{
    if (self->attempt)
        return (SlowPath){ .entry = baseline_fallback(self) };
    slots_forget_dead(self, self->root->bci);
    self->logged = 0;
    SlowPath *path = slow_add(self, SLOW_RUNTIME);
    path->call = call;
    path->resumption = resumption;
    path->result = result;
    path->resume = label_new(self->out);
    path->before = slots_save(self);
    return *path;
}

void slow_guard_access(Baseline *self, SlotValue object)
{
    if (object.flags & VALUE_NOT_NULL)
        return;
    Label target = slow_throw(self, (RoutineCall){ .routine = ROUTINE_THROW_NULL_POINTER });
    slots_note_not_null(self, object);

    /* The target is a label until the end. */
    VECTOR_PUSH(self->arena, &self->compilation->code.implicit_checks,
                { assembler_offset(self->out), target.index });
}

void slow_check_null(Baseline *self, SlotValue *object)
{
    if (object->flags & VALUE_NOT_NULL)
        return;
    Register reg = slots_in_register(self, object);
    Label failure = slow_throw(self, (RoutineCall){ .routine = ROUTINE_THROW_NULL_POINTER });
    emit_test(self->out, WIDTH_32, in_register(reg), reg);
    emit_jump_if(self->out, IF_EQUAL, failure);
    slots_note_not_null(self, *object);
    object->flags |= VALUE_NOT_NULL;
}

void slow_check_initialized(Baseline *self, ClassId class)
{
    /* While a static method runs, its class is initialized or this thread is initializing it. */
    const MethodInfo *root = self->root->info;
    if (oracle_is_initialized(self->oracle, class) ||
        (root->holder.index == class.index && (root->access & ACCESS_STATIC)))
        return;
    SlowPath slow = slow_runtime(self, (RoutineCall){ ROUTINE_INITIALIZE_CLASS, { pass_class(class) } },
                                 RESUME_REEXECUTE, NO_REGISTER);
    sequence_check_initialized(self->out, class, slow.entry);
    slow_resume(self, slow);
}

void slow_call_now(Baseline *self, RoutineCall call, Kind result)
{
    slots_forget_dead(self, self->root->bci);
    slots_flush(self, 0, self->top);
    slots_forget_registers(self, UINT32_MAX);
    call_routine(self, call);
    slow_add_site(self, result == KIND_VOID ? RESUME_REEXECUTE : RESUME_AFTER_ROUTINE, result);
}

void slow_leave(Baseline *self)
{
    if (self->attempt) {
        self->owed_jump = baseline_fallback(self);
    } else {
        slow_call_now(self, (RoutineCall){ .routine = ROUTINE_DEOPTIMIZE }, KIND_VOID);
    }
    self->is_reachable = false;
}

/* ---- Emitting them ---- */

/* From the homes of the slots below `end`. A collection has not updated the source of a copy, if it is dead.
 */
static void reload(Baseline *self, SlotState state, uint32_t end, bool only_references)
{
    RegisterMask loaded = 0;
    for (uint32_t index = end; index-- > 0;) {
        SlotValue value = state.slots[index];
        if (only_references && value.kind != KIND_REFERENCE)
            continue;
        if ((value.flags & VALUE_COPY) && value.kind == KIND_REFERENCE)
            slots_write(self, KIND_REFERENCE, slot_home((uint32_t)value.payload),
                        (SlotValue){ (int32_t)index, KIND_REFERENCE, NO_REGISTER, VALUE_COPY });
        if (register_bit(value.reg) & ~loaded)
            emit_load(self->out, value.kind, value.reg, slot_home(index));
        loaded |= register_bit(value.reg);
    }
}

static void emit_runtime(Baseline *self, const SlowPath *path)
{
    slots_restore(self, path->before);
    slots_flush(self, 0, self->top);
    call_routine(self, path->call);
    slow_add_site(self, path->resumption, path->result == NO_REGISTER ? KIND_VOID : KIND_REFERENCE);
    reload(self, path->before, path->before.count, true);
    if (path->result != NO_REGISTER)
        emit_load(self->out, KIND_REFERENCE, path->result, AT_THREAD(result));
}

/* The real call behind an inlined one. */
static void emit_call(Baseline *self, const SlowPath *path)
{
    slots_restore(self, path->before);
    baseline_call(self, oracle_call(self->oracle, self->root->method, path->bci));
    uint32_t end = path->after.count;
    if (path->result != NO_REGISTER) {
        end -= path->after.slots[end - 1].kind == KIND_VOID ? 2 : 1;
        slots_move_to(self, path->result, self->slots[end]);
    }
    reload(self, path->after, end, false);
}

static void emit_log_store(Baseline *self, const SlowPath *path)
{
    if (path->call.arguments[0].passing == PASS_CLASS) {
        sequence_log_store(self->out, NO_REGISTER, (ClassId){ path->call.arguments[0].value }, path->slot);
        return;
    }
    emit_load_address(self->out, WIDTH_64, SECOND_SCRATCH, path->slot);
    emit_store(self->out, KIND_LONG, at_runtime_argument(1), SECOND_SCRATCH);
    call_routine(self, path->call);
}

static void emit_loop_entry(Baseline *self, const SlowPath *path)
{
    CompiledCode *code = &self->compilation->code;
    VECTOR_PUSH(self->arena, &code->entries, { assembler_offset(self->out), path->bci, false });
    emit_load_address(self->out, WIDTH_64, RSP, at(RBP, -(int32_t)code->frame_size));
    reload(self, path->after, path->after.count, false);
}

static void emit_slow_path(Baseline *self, const SlowPath *path)
{
    switch (path->kind) {
    case SLOW_THROW:
        call_routine(self, path->call);
        add_site_with_depth(self, baseline_is_covered(self->root, path->bci) ? 0 : ABANDONED_FRAME,
                            RESUME_REEXECUTE, KIND_VOID);
        return;
    case SLOW_RUNTIME:
        emit_runtime(self, path);
        break;
    case SLOW_QUICK:
        call_routine(self, path->call);
        break;
    case SLOW_LOG_STORE:
        emit_log_store(self, path);
        break;
    case SLOW_SUBTYPE:
        sequence_test_subtype_slowly(self->out, SECOND_SCRATCH, SCRATCH);
        emit_jump_if(self->out, IF_NOT_EQUAL, path->failure);
        break;
    case SLOW_CALL:
        emit_call(self, path);
        break;
    case SLOW_LOOP_ENTRY:
        emit_loop_entry(self, path);
        break;
    case SLOW_TABLE:
        return;
    }
    emit_jump(self->out, path->resume);
}

static void emit_table(Baseline *self, const SlowPath *path)
{
    emit_align(self->out, sizeof(uint32_t));
    label_bind(self->out, path->entry);
    for (uint32_t i = 0; i < path->case_count; i++)
        emit_label_address(self->out, path->cases[i]);
}

/* One can ask for more. */
void slow_emit_all(Baseline *self)
{
    for (uint32_t i = 0; i < self->slow_paths.count; i++) {
        SlowPath path = self->slow_paths.items[i];
        self->root->bci = path.bci;
        label_bind(self->out, path.entry);
        emit_slow_path(self, &path);
    }
    assembler_end_instructions(self->out);
    VECTOR_FOR_EACH (path, &self->slow_paths) {
        if (path->kind == SLOW_TABLE)
            emit_table(self, path);
    }
    VECTOR_FOR_EACH (check, &self->compilation->code.implicit_checks)
        check->target = label_offset(self->out, (Label){ check->target });
}

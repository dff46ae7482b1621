/*
 * inlining.c: compiling a small callee in place of its call.
 *
 * Whether that works is found by trying: a callee that turns out to need a frame is rejected, and all that
 * was emitted for the outermost inlined call is taken back. A path that is cold, or a check that fails, goes
 * to the real call instead, for which the arguments are kept as they are.
 */
#include "classfile/descriptor.h"
#include "compiler/baseline/baseline.h"

/* In bytes of bytecode: of one callee, and of all that one call brings in. */
constexpr uint32_t LARGEST_CALLEE = 45;
constexpr uint32_t INLINING_BUDGET = 200;
constexpr uint32_t DEEPEST_INLINING = 8;

/* So that the callee has some to work with. */
constexpr int MOST_FROZEN_REGISTERS = 5;

static const char NEEDS_A_FRAME[] = "callee needs a frame";

/* How much of everything there was. */
typedef struct {
    uint32_t offset;
    uint32_t fixups;
    uint32_t relocations;
    uint32_t implicit_checks;
    uint32_t landmarks;
    uint32_t assumptions;
    uint32_t slow_paths;
    RegisterMask logged;
    SlotState slots;
} Checkpoint;

void baseline_reject_inlining(Baseline *self)
{
    if (!self->attempt)
        compilation_abandon(self->compilation, "out of registers");
    longjmp(self->attempt->rejection, 1);
}

Label baseline_fallback(Baseline *self)
{
    if (self->attempt->has_side_effect)
        baseline_reject_inlining(self);
    if (!self->attempt->fallback.index)
        self->attempt->fallback = label_new(self->out);
    return self->attempt->fallback;
}

static bool leads_to_throw(const BaselineScope *scope)
{
    const uint8_t *bytes = scope->code->bytes;
    uint32_t bci = scope->bci;
    while (opcode_table[bytes[bci]].flow == FLOW_NEXT)
        bci += bytecode_length(bytes, bci);
    return bytes[bci] == OP_ATHROW;
}

bool baseline_avoid_in_inlined(Baseline *self)
{
    if (!self->attempt)
        return false;
    if (!leads_to_throw(self->scope))
        baseline_reject_inlining(self);
    slow_leave(self);
    return true;
}

/* ---- Choosing ---- */

/* Null if it is worth trying. */
static const char *find_objection(const Baseline *self, const CallInfo *call)
{
    const MethodInfo *info = oracle_method(self->oracle, call->method);
    if (self->compilation->request.avoids_inlining)
        return "inlining is off";
    if (info->command >= COMMAND_DONT_INLINE)
        return "disallowed by CompileCommand";
    if (call->dispatch == DISPATCH_INTERFACE)
        return "no static binding";
    if (self->scope->depth >= DEEPEST_INLINING)
        return "too deep";
    if (!baseline_has_intrinsic(self, info)) {
        if (info->code_length == 0 || info->is_leaf_routine)
            return "not bytecode";
        if (info->code_length > (info->command == COMMAND_INLINE ? INLINING_BUDGET : LARGEST_CALLEE))
            return "callee is too large";
        if (!info->has_run)
            return "never run";
        if (info->access & ACCESS_SYNCHRONIZED)
            return NEEDS_A_FRAME;
        if (info->annotations & ANNOTATION_DONT_INLINE)
            return "annotated";
    }
    VECTOR_FOR_EACH (rejected, &self->rejected) {
        if (rejected->index == call->method.index)
            return NEEDS_A_FRAME;
    }
    bool is_bound =
        call->dispatch != DISPATCH_VIRTUAL ||
        (!oracle_class(self->oracle, call->named_class)->is_secondary &&
         oracle_sole_target(self->oracle, call->named_class, call->method).index == call->method.index);
    return is_bound ? nullptr : "no static binding";
}

/* Only the outermost calls are reported, since what they bring in stands or falls with them. */
static void trace_decision(const Baseline *self, const CallInfo *call, const char *objection)
{
    if (!compilation_traces_inlining(self->compilation))
        return;
    const MethodInfo *info = oracle_method(self->oracle, call->method);
    const char *reason = baseline_has_intrinsic(self, info) ? "intrinsic"
                         : info->command == COMMAND_INLINE  ? "force inline by CompileCommand"
                                                            : "small";
    compilation_trace_inlining(self->compilation,
                               (InliningRemark){ self->root->method, call->method, self->root->bci, 0,
                                                 !objection, objection ? objection : reason });
}

/* ---- One callee ---- */

static void freeze(Baseline *self)
{
    if (__builtin_popcount(slots_irreplaceable_registers(self) & UINT16_MAX) > MOST_FROZEN_REGISTERS)
        slots_flush(self, self->scope->floor, self->top);
    self->frozen |= slots_irreplaceable_registers(self);
}

static void compile_bytecode(Baseline *self, BaselineScope *scope)
{
    scope->code = oracle_bytecode(self->oracle, scope->method);
    const Bytecode *code = scope->code;
    if (code->length == 0 || code->length > self->attempt->budget ||
        scope->base + code->max_locals + code->max_stack + 4 > self->slot_limit)
        baseline_reject_inlining(self);
    self->attempt->budget -= code->length;
    baseline_find_blocks(self, scope);
    if (scope->flow.has_loops)
        baseline_reject_inlining(self);
    if (scope->flow.block_count)
        scope->exit =
            (BaselineBlock){ .label = label_new(self->out), .carrier = NO_REGISTER, .is_join = true };
    while (self->top < scope->base + code->max_locals)
        slots_push(self, UNKNOWN_VALUE);
    baseline_compile_blocks(self);
    if (scope->exit.entry.slots)
        baseline_enter_block(self, &scope->exit);
    self->is_reachable = scope->has_returned;
}

/* The result takes the place of the arguments. */
static void drop_arguments(Baseline *self, const BaselineScope *scope)
{
    Kind kind = kind_on_stack(kind_of_letter(*descriptor_result(scope->info->descriptor)));
    SlotValue result = kind == KIND_VOID ? UNKNOWN_VALUE : slots_pop(self, kind);
    if ((result.flags & VALUE_COPY) && (uint32_t)result.payload >= scope->base) {
        slots_in_register(self, &result);
        result.flags &= ~VALUE_COPY;
    }
    slots_truncate(self, scope->base);
    if (kind != KIND_VOID)
        slots_push(self, result);
}

static void compile_callee(Baseline *self, const CallInfo *call, uint32_t base)
{
    BaselineScope scope = { .caller = self->scope,
                            .method = call->method,
                            .info = oracle_method(self->oracle, call->method),
                            .base = base,
                            .floor = self->top,
                            .depth = self->scope->depth + 1 };
    if (call->dispatch == DISPATCH_VIRTUAL)
        VECTOR_PUSH(self->arena, &self->compilation->code.assumptions,
                    { .kind = ASSUME_SOLE_TARGET,
                      .class = call->named_class,
                      .method = call->method,
                      .target = call->method });
    self->scope = &scope;
    self->pinned = 0;
    if (baseline_has_intrinsic(self, scope.info))
        baseline_intrinsic(self, scope.info);
    else
        compile_bytecode(self, &scope);
    if (self->is_reachable)
        drop_arguments(self, &scope);
    self->scope = scope.caller;
}

/* ---- The outermost one ---- */

static Checkpoint take_checkpoint(Baseline *self)
{
    const CompiledCode *code = &self->compilation->code;
    return (Checkpoint){ assembler_offset(self->out),
                         self->out->fixups.count,
                         code->relocations.count,
                         code->implicit_checks.count,
                         code->landmarks.count,
                         code->assumptions.count,
                         self->slow_paths.count,
                         self->logged,
                         slots_save(self) };
}

static void go_back_to(Baseline *self, const Checkpoint *checkpoint)
{
    CompiledCode *code = &self->compilation->code;
    self->out->next = self->out->start + checkpoint->offset;
    self->out->fixups.count = checkpoint->fixups;
    code->relocations.count = checkpoint->relocations;
    code->implicit_checks.count = checkpoint->implicit_checks;
    code->landmarks.count = checkpoint->landmarks;
    code->assumptions.count = checkpoint->assumptions;
    self->slow_paths.count = checkpoint->slow_paths;
    slots_restore(self, checkpoint->slots);
    self->logged = checkpoint->logged;
    self->scope = self->root;
    self->owed_jump = (Label){};
    self->is_reachable = true;
}

/* What the fast path has learned need not hold after the real call, nor be in the same registers before it.
 */
static void add_fallback(Baseline *self, Label entry, SlotState before, uint32_t base)
{
    for (uint32_t index = 0; index < before.count; index++) {
        if (before.slots[index].flags & VALUE_RECOVERABLE)
            before.slots[index].reg = NO_REGISTER;
        if (index < base)
            self->slots[index].flags &= before.slots[index].flags | ~VALUE_FACTS;
    }
    Register result = NO_REGISTER;
    if (self->top > base) {
        SlotValue value = slots_pop(self, self->slots[base].kind);
        result = slots_writable(self, value);
        const MethodInfo *callee = oracle_method(
            self->oracle, oracle_call(self->oracle, self->root->method, self->root->bci)->method);
        slots_push_register(self, kind_of_letter(*descriptor_result(callee->descriptor)), result);
    }
    self->logged = 0;
    SlowPath *path = slow_add(self, SLOW_CALL);
    path->entry = entry;
    path->resume = label_new(self->out);
    path->result = result;
    path->before = before;
    path->after = slots_save(self);
    label_bind(self->out, path->resume);
}

static bool attempt_callee(Baseline *self, InlineAttempt *attempt, const CallInfo *call, uint32_t base)
{
    if (setjmp(attempt->rejection))
        return false;
    compile_callee(self, call, base);
    return self->is_reachable;
}

static bool try_outermost(Baseline *self, const CallInfo *call, uint32_t base)
{
    slots_forget_dead(self, self->root->bci);
    Checkpoint checkpoint = take_checkpoint(self);
    if (call->dispatch == DISPATCH_VIRTUAL)
        baseline_check_receiver(self, base);
    freeze(self);
    SlotState before = slots_save(self);
    InlineAttempt attempt;
    attempt.fallback = (Label){};
    attempt.budget = INLINING_BUDGET;
    attempt.has_side_effect = false;
    self->attempt = &attempt;
    bool has_worked = attempt_callee(self, &attempt, call, base);
    self->attempt = nullptr;
    self->frozen = 0;
    if (!has_worked) {
        go_back_to(self, &checkpoint);
        VECTOR_PUSH(self->arena, &self->rejected, call->method);
    } else if (attempt.fallback.index) {
        add_fallback(self, attempt.fallback, before, base);
    }
    return has_worked;
}

bool baseline_try_inlining(Baseline *self, const CallInfo *call, uint32_t base)
{
    const char *objection = find_objection(self, call);
    if (!self->attempt) {
        if (!objection && !try_outermost(self, call, base))
            objection = NEEDS_A_FRAME;
        trace_decision(self, call, objection);
        return !objection;
    }
    if (objection || leads_to_throw(self->scope))
        return false;
    if (call->dispatch == DISPATCH_VIRTUAL)
        baseline_check_receiver(self, base);
    RegisterMask frozen = self->frozen;
    freeze(self);
    compile_callee(self, call, base);
    self->frozen = frozen;
    return true;
}

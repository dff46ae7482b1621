/* methods.c: a method as a whole: its entry, the order of its blocks, and its returns. */
#include "classfile/descriptor.h"
#include "compiler/baseline/baseline.h"

/* How far above the operand stack inlined methods may reach. */
constexpr uint32_t INLINED_SLOTS = 40;

/* The model is copied at every block and slow path, so this bounds a compilation's memory. */
constexpr uint64_t SLOTS_TIMES_LENGTH_LIMIT = UINT64_C(1) << 24;

/* ---- Blocks ---- */

static void compile_until_end_of_path(Baseline *self)
{
    BaselineScope *scope = self->scope;
    while (self->is_reachable) {
        self->pinned = 0;
        scope->next_bci = scope->bci + bytecode_length(scope->code->bytes, scope->bci);
        baseline_instruction(self);
        scope->bci = scope->next_bci;
        if (self->is_reachable && baseline_block_at(scope, scope->bci)) {
            self->pinned = 0;
            baseline_jump(self, baseline_block_at(scope, scope->bci));
        }
    }
}

static void assume_all_at_home(Baseline *self)
{
    slots_restore(self, (SlotState){ self->slots, 0 });
    while (self->top < self->root->code->max_locals)
        slots_push(self, UNKNOWN_VALUE);
}

static void add_handler_entry(Baseline *self, BaselineBlock *handler)
{
    baseline_settle_jump(self, (Label){});
    handler->awaits_exception = false;
    VECTOR_PUSH(self->arena, &self->compilation->code.entries,
                { assembler_offset(self->out), handler->bci, true });
    assume_all_at_home(self);
    emit_load(self->out, KIND_REFERENCE, RAX, AT_THREAD(exception));
    emit_store_immediate(self->out, WIDTH_32, AT_THREAD(exception), 0);
    slots_push_not_null(self, RAX);
    baseline_jump(self, handler);
}

/* In bytecode order. A block that only a later one leads to takes another round. */
static void compile_pending_blocks(Baseline *self)
{
    const BaselineFlow *flow = &self->scope->flow;
    for (bool is_unfinished = true; is_unfinished;) {
        is_unfinished = false;
        for (BaselineBlock *block = flow->blocks; block != flow->blocks + flow->block_count; block++) {
            if (block->awaits_exception)
                add_handler_entry(self, block);
            if (!block->entry.slots || block->is_compiled)
                continue;
            baseline_enter_block(self, block);
            compile_until_end_of_path(self);
            is_unfinished = flow->has_loops;
        }
    }
}

void baseline_compile_blocks(Baseline *self)
{
    BaselineScope *scope = self->scope;
    baseline_count(self, offsetof(ProfileHead, invocations));
    self->is_reachable = true;
    if (baseline_block_at(scope, 0))
        baseline_jump(self, baseline_block_at(scope, 0));
    compile_until_end_of_path(self);
    compile_pending_blocks(self);
}

/* The interpreter may have reached the requested loop by a way that the compiled code leaves out. */
static void compile_requested_loop(Baseline *self)
{
    int32_t bci = self->compilation->request.entry_bci;
    BaselineBlock *header = bci == NORMAL_ENTRY ? nullptr : baseline_block_at(self->root, (uint32_t)bci);
    if (!header || header->is_compiled)
        return;
    baseline_settle_jump(self, (Label){});
    assume_all_at_home(self);
    baseline_jump(self, header);
    compile_pending_blocks(self);
}

/* ---- Entering and leaving ---- */

static void receive_argument(Baseline *self, ArgumentCursor *cursor, Kind kind)
{
    Operand place = argument_next(cursor, kind);
    if (place.form == OPERAND_REGISTER) {
        slots_push_register(self, kind_on_stack(kind), place.base);
        return;
    }
    emit_load(self->out, KIND_LONG, SCRATCH, place);
    emit_store(self->out, KIND_LONG, slot_home(self->top), SCRATCH);
    slots_push(self, (SlotValue){ 0, kind_on_stack(kind), NO_REGISTER, VALUE_HOME });
}

static void receive_arguments(Baseline *self)
{
    const MethodInfo *info = self->root->info;
    ArgumentCursor cursor = {};
    if (!(info->access & ACCESS_STATIC))
        slots_push_not_null(self, argument_next(&cursor, KIND_REFERENCE).base);
    for (const char *type = info->descriptor + 1; *type != ')'; type = descriptor_skip_type(type))
        receive_argument(self, &cursor, kind_of_letter(*type));
    while (self->top < self->root->code->max_locals)
        slots_push(self, UNKNOWN_VALUE);
    slots_forget_dead(self, 0);
}

/* Returns where the frame's size goes, which inlining may yet raise. */
static uint32_t enter_frame(Baseline *self, Label decline)
{
    emit_push(self->out, RBP);
    emit_copy(self->out, WIDTH_64, RBP, RSP);
    emit_alu_immediate(self->out, ALU_SUBTRACT, WIDTH_64, in_register(RSP), INT32_MAX);
    uint32_t size_offset = assembler_offset(self->out) - sizeof(int32_t);
    sequence_poll(self->out, decline);
    if (self->compilation->request.level != PLAIN_LEVEL) {
        emit_decrement(
            self->out, WIDTH_32,
            at_relocated(RELOCATION_COUNTDOWNS, self->root->method.index, offsetof(Countdowns, calls)));
        emit_jump_if(self->out, IF_NEGATIVE, decline);
    }
    return size_offset;
}

static void lock_method(Baseline *self)
{
    const MethodInfo *info = self->root->info;
    if (info->access & ACCESS_STATIC)
        slots_push_constant(self,
                            (Constant){ oracle_mirror(self->oracle, info->holder).index, KIND_REFERENCE });
    else
        slots_push(self, slots_peek(self, 0));
    self->pinned = 0;
    baseline_monitor_enter(self, LOCK_METHOD);
}

static void unlock_method(Baseline *self)
{
    slots_vacate(self, RAX);
    SlowPath *slow = slow_add(self, SLOW_QUICK);
    slow->call.routine = ROUTINE_UNLOCK_METHOD;
    slow->resume = label_new(self->out);
    sequence_monitor_exit(self->out, NO_REGISTER, SCRATCH, SECOND_SCRATCH, slow->entry);
    label_bind(self->out, slow->resume);
}

static void return_to_caller_scope(Baseline *self, Kind kind)
{
    BaselineScope *scope = self->scope;
    SlotValue result = kind == KIND_VOID ? UNKNOWN_VALUE : slots_pop(self, kind);
    if ((result.flags & VALUE_COPY) && (uint32_t)result.payload >= scope->floor) {
        slots_in_register(self, &result);
        result.flags &= ~VALUE_COPY;
    }
    slots_truncate(self, scope->floor);
    if (kind != KIND_VOID)
        slots_push(self, result);
    if (scope->exit.is_join)
        baseline_jump(self, &scope->exit);
    self->is_reachable = false;
    scope->has_returned = true;
}

void baseline_return(Baseline *self, Kind kind)
{
    if (kind == KIND_INT)
        baseline_narrow(self, kind_of_letter(*descriptor_result(self->scope->info->descriptor)));
    if (self->attempt) {
        return_to_caller_scope(self, kind);
        return;
    }
    if (self->root->info->access & ACCESS_SYNCHRONIZED)
        unlock_method(self);
    if (kind != KIND_VOID)
        slots_move_to(self, kind_is_floating(kind) ? XMM0 : RAX, slots_pop(self, kind));
    sequence_leave_frame(self->out);
    self->is_reachable = false;
}

/* ---- The whole ---- */

static void set_frame_size(Baseline *self, uint32_t size_offset)
{
    const Bytecode *code = self->root->code;
    uint32_t size = interpreter_frame_size(code->max_locals, code->max_stack);
    if (size < interpreter_frame_size(self->slots_needed, 0))
        size = interpreter_frame_size(self->slots_needed, 0);
    self->compilation->code.frame_size = size;
    memcpy(self->out->start + size_offset, &size, sizeof size);
}

/* False if it met control flow that needs `distrusts_joins`. */
static bool compile(Compilation *compilation, bool distrusts_joins)
{
    MethodId method = compilation->request.method;
    Assembler assembler;
    BaselineScope root = { .method = method,
                           .info = oracle_method(compilation->oracle, method),
                           .code = oracle_bytecode(compilation->oracle, method) };
    Baseline self = { .compilation = compilation,
                      .arena = compilation->arena,
                      .oracle = compilation->oracle,
                      .out = &assembler,
                      .scope = &root,
                      .root = &root,
                      .slot_limit = root.code->max_locals + root.code->max_stack + INLINED_SLOTS,
                      .is_profiling = compilation->request.level == PROFILING_LEVEL,
                      .distrusts_joins = distrusts_joins };
    if (root.code->length == 0)
        compilation_abandon(compilation, "it has no bytecode");
    if ((uint64_t)self.slot_limit * root.code->length > SLOTS_TIMES_LENGTH_LIMIT)
        compilation_abandon(compilation, "too many locals for its length");
    self.slots = arena_allocate_uninitialized(self.arena, self.slot_limit * sizeof(SlotValue));
    assembler_start(&assembler, compilation, 256 + root.code->length * 16);
    baseline_find_blocks(&self, &root);

    compilation_start_next_pass(compilation, "emit");
    Label decline = label_new(&assembler);
    uint32_t size_offset = enter_frame(&self, decline);
    receive_arguments(&self);
    if (root.info->access & ACCESS_SYNCHRONIZED)
        lock_method(&self);
    baseline_compile_blocks(&self);
    compile_requested_loop(&self);
    if (self.must_restart)
        return false;
    baseline_settle_jump(&self, (Label){});
    set_frame_size(&self, size_offset);
    label_bind(&assembler, decline);
    sequence_decline_call(&assembler, method);
    compilation_start_next_pass(compilation, "slow paths");
    slow_emit_all(&self);
    assembler_finish(&assembler);
    return true;
}

void baseline_compile(Compilation *compilation)
{
    if (compile(compilation, false))
        return;
    compilation->code = (CompiledCode){};
    compilation_start_next_pass(compilation, "blocks");
    if (!compile(compilation, true))
        compilation_abandon(compilation, "its edges do not agree");
}

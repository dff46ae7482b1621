/* branches.c: comparisons, conditional branches and switches. */
#include "compiler/baseline/baseline.h"

/* In the order of the opcodes. */
static const Condition signed_conditions[] = { IF_EQUAL,   IF_NOT_EQUAL,    IF_LESS, IF_GREATER_OR_EQUAL,
                                               IF_GREATER, IF_LESS_OR_EQUAL };

/* A binary search ends in this many comparisons or fewer. */
constexpr uint32_t LINEAR_CASES = 4;

void baseline_count(Baseline *self, uint32_t profile_offset)
{
    if (self->is_profiling)
        emit_increment(self->out, WIDTH_32,
                       at_relocated(RELOCATION_PROFILE, self->scope->method.index, (int32_t)profile_offset));
}

static void count_at_instruction(Baseline *self, uint32_t offset_in_cell)
{
    if (self->is_profiling)
        baseline_count(self, self->scope->flow.cells[self->scope->bci] + offset_in_cell);
}

static BaselineBlock *branch_target(const BaselineScope *scope)
{
    return baseline_block_at(scope, bytecode_target(scope->code->bytes, scope->bci));
}

/* The current instruction is a branch, and the flags are set. */
static void branch_if(Baseline *self, Condition condition)
{
    self->pinned = 0;
    Label target = baseline_edge(self, branch_target(self->scope));
    if (self->is_profiling) {
        Label not_taken = label_new(self->out);
        emit_short_jump_if(self->out, condition_negate(condition), not_taken);
        count_at_instruction(self, offsetof(BranchCell, taken));
        emit_jump(self->out, target);
        label_bind(self->out, not_taken);
        count_at_instruction(self, offsetof(BranchCell, not_taken));
    } else {
        emit_jump_if(self->out, condition, target);
    }
    slots_forget_dead(self, self->scope->next_bci);
}

static void branch_for_certain(Baseline *self, bool is_taken)
{
    count_at_instruction(self, is_taken ? offsetof(BranchCell, taken) : offsetof(BranchCell, not_taken));
    if (is_taken)
        baseline_jump(self, branch_target(self->scope));
}

static bool holds(Condition condition, int32_t left, int32_t right)
{
    switch (condition & ~1) {
    case IF_EQUAL:
        return (left == right) != (condition & 1);
    case IF_LESS:
        return (left < right) != (condition & 1);
    default:
        return (left <= right) != (condition & 1);
    }
}

static void compare_integers(Baseline *self, SlotValue *left, SlotValue *right)
{
    Width width = width_of(left->kind);
    if (!(right->flags & VALUE_CONSTANT)) {
        Register reg = slots_in_register(self, left);
        emit_alu(self->out, ALU_COMPARE, width, reg, slots_operand(self, right));
        return;
    }
    Register reg = slots_in_register(self, left);
    if (right->payload == 0)
        emit_test(self->out, width, in_register(reg), reg);
    else if (right->kind == KIND_REFERENCE)
        emit_compare_relocated(self->out, in_register(reg), RELOCATION_OBJECT, (uint32_t)right->payload);
    else
        emit_alu_immediate(self->out, ALU_COMPARE, width, in_register(reg), right->payload);
}

void baseline_branch(Baseline *self, Opcode opcode)
{
    Kind kind = opcode >= OP_IF_ACMPEQ ? KIND_REFERENCE : KIND_INT;
    Condition condition =
        signed_conditions[opcode >= OP_IFNULL ? opcode - OP_IFNULL : (opcode - OP_IFEQ) % 6];
    bool has_two_operands = opcode >= OP_IF_ICMPEQ && opcode <= OP_IF_ACMPNE;
    SlotValue right =
        has_two_operands ? slots_pop(self, kind) : (SlotValue){ 0, kind, NO_REGISTER, VALUE_CONSTANT };
    SlotValue left = slots_pop(self, kind);
    if (left.flags & right.flags & VALUE_CONSTANT) {
        branch_for_certain(self, holds(condition, left.payload, right.payload));
    } else if (slot_is_null(right) && (left.flags & VALUE_NOT_NULL)) {
        branch_for_certain(self, condition == IF_NOT_EQUAL);
    } else {
        compare_integers(self, &left, &right);
        branch_if(self, condition);

        /* The edge may have given the register to another value. */
        if (opcode == OP_IFNULL && !branch_target(self->scope)->is_join)
            slots_note_not_null(self, left);
    }
}

/* ---- Comparisons that a branch usually follows ---- */

/* If the next instruction is a branch in [first, last] that nothing else leads to, makes it the current one.
 */
static bool take_next_branch(Baseline *self, Opcode first, Opcode last, Condition *condition)
{
    BaselineScope *scope = self->scope;
    Opcode next = scope->code->bytes[scope->next_bci];
    if (next < first || next > last || baseline_block_at(scope, scope->next_bci))
        return false;
    scope->bci = scope->next_bci;
    scope->next_bci += opcode_table[next].length;
    *condition = signed_conditions[next - OP_IFEQ];
    return true;
}

void baseline_condition(Baseline *self, Condition condition)
{
    Condition wanted;
    if (take_next_branch(self, OP_IFEQ, OP_IFNE, &wanted)) {
        branch_if(self, wanted == IF_NOT_EQUAL ? condition : condition_negate(condition));
        return;
    }
    Register result = slots_allocate(self, KIND_INT);
    emit_set_if(self->out, condition, result);
    slots_push_register(self, KIND_BOOLEAN, result);
}

static void compare_longs(Baseline *self)
{
    SlotValue right = slots_pop(self, KIND_LONG);
    SlotValue left = slots_pop(self, KIND_LONG);
    compare_integers(self, &left, &right);
    Condition condition;
    if (take_next_branch(self, OP_IFEQ, OP_IFLE, &condition)) {
        branch_if(self, condition);
        return;
    }
    Register result = slots_allocate(self, KIND_INT);
    emit_set_if(self->out, IF_GREATER, result);
    emit_set_if(self->out, IF_LESS, SCRATCH);
    emit_alu(self->out, ALU_SUBTRACT, WIDTH_32, result, in_register(SCRATCH));
    slots_push_register(self, KIND_INT, result);
}

/* To the processor a NaN is below. Where it must be greater, the operands trade places. */
static void compare_floating(Baseline *self, Kind kind, bool is_swapped)
{
    SlotValue right = slots_pop(self, kind);
    SlotValue left = slots_pop(self, kind);
    Register first = slots_in_register(self, is_swapped ? &right : &left);
    emit_floating_compare(self->out, kind, first, slots_operand(self, is_swapped ? &left : &right));
    Condition condition;
    if (take_next_branch(self, OP_IFLT, OP_IFLE, &condition)) {
        Condition less = is_swapped ? IF_ABOVE : IF_BELOW;
        Condition at_most = is_swapped ? IF_ABOVE_OR_EQUAL : IF_BELOW_OR_EQUAL;
        branch_if(self, (Condition)(((condition & ~1) == IF_LESS ? less : at_most) ^ (condition & 1)));
        return;
    }
    Register result = slots_allocate(self, KIND_INT);
    emit_set_if(self->out, IF_ABOVE, result);
    emit_alu_immediate(self->out, ALU_SUBTRACT_WITH_BORROW, WIDTH_32, in_register(result), 0);
    if (is_swapped)
        emit_unary(self->out, UNARY_NEGATE, WIDTH_32, in_register(result));
    slots_push_register(self, KIND_INT, result);
}

void baseline_compare(Baseline *self, Opcode opcode)
{
    if (opcode == OP_LCMP)
        compare_longs(self);
    else
        compare_floating(self, opcode <= OP_FCMPG ? KIND_FLOAT : KIND_DOUBLE,
                         opcode == OP_FCMPG || opcode == OP_DCMPG);
}

/* ---- Switches. The key is in SECOND_SCRATCH, and the default is the last case. ---- */

static void search_cases(Baseline *self, const Switch *instruction, const Label *labels, uint32_t first,
                         uint32_t end)
{
    const Operand key = in_register(SECOND_SCRATCH);
    while (end - first > LINEAR_CASES) {
        uint32_t middle = first + (end - first) / 2;
        Label above = label_new(self->out);
        emit_alu_immediate(self->out, ALU_COMPARE, WIDTH_32, key, switch_key(instruction, middle));
        emit_jump_if(self->out, IF_GREATER_OR_EQUAL, above);
        search_cases(self, instruction, labels, first, middle);
        label_bind(self->out, above);
        first = middle;
    }
    for (uint32_t i = first; i < end; i++) {
        emit_alu_immediate(self->out, ALU_COMPARE, WIDTH_32, key, switch_key(instruction, i));
        emit_jump_if(self->out, IF_EQUAL, labels[i]);
    }
    emit_jump(self->out, labels[instruction->count]);
}

static void jump_through_table(Baseline *self, const Switch *instruction, const Label *labels)
{
    const Operand key = in_register(SECOND_SCRATCH);
    if (instruction->lowest_key)
        emit_alu_immediate(self->out, ALU_SUBTRACT, WIDTH_32, key, instruction->lowest_key);
    emit_alu_immediate(self->out, ALU_COMPARE, WIDTH_32, key, (int32_t)instruction->count);
    emit_jump_if(self->out, IF_ABOVE_OR_EQUAL, labels[instruction->count]);
    SlowPath *table = slow_add(self, SLOW_TABLE);
    table->cases = labels;
    table->case_count = instruction->count;
    emit_load_address(self->out, WIDTH_64, SCRATCH, at_label(table->entry));
    emit_move(self->out, WIDTH_32, SCRATCH, at_indexed(SCRATCH, SECOND_SCRATCH, 2, 0));
    emit_jump_indirect(self->out, in_register(SCRATCH));
}

static BaselineBlock *case_target(const Baseline *self, const Switch *instruction, uint32_t index)
{
    return baseline_block_at(self->scope, index == instruction->count ? instruction->default_target
                                                                      : switch_target(instruction, index));
}

/* With everything at home, most edges are bare jumps. */
static bool edge_needs_code(const Baseline *self, const BaselineBlock *target)
{
    const BaselineScope *scope = self->scope;
    return self->is_profiling || target->is_header || target->is_compiled || self->distrusts_joins ||
           (target->is_join && self->top > scope->base + scope->code->max_locals);
}

void baseline_switch(Baseline *self)
{
    Switch instruction = bytecode_switch(self->scope->code->bytes, self->scope->bci);
    slots_move_to(self, SECOND_SCRATCH, slots_pop(self, KIND_INT));
    slots_flush(self, self->scope->floor, self->top);
    Label *labels = ARENA_ARRAY(self->arena, Label, instruction.count + 1);
    for (uint32_t i = 0; i <= instruction.count; i++) {
        BaselineBlock *target = case_target(self, &instruction, i);
        labels[i] = edge_needs_code(self, target) ? label_new(self->out) : baseline_edge(self, target);
    }
    if (instruction.is_table && instruction.count > LINEAR_CASES)
        jump_through_table(self, &instruction, labels);
    else
        search_cases(self, &instruction, labels, 0, instruction.count);

    SlotState state = slots_save(self);
    for (uint32_t i = 0; i <= instruction.count; i++) {
        BaselineBlock *target = case_target(self, &instruction, i);
        if (labels[i].index == target->label.index)
            continue;
        baseline_settle_jump(self, (Label){});
        label_bind(self->out, labels[i]);
        slots_restore(self, state);
        count_at_instruction(self, i * sizeof(uint32_t));
        baseline_jump(self, target);
    }
    self->is_reachable = false;
}

/* flow.c: blocks and branches, and the instructions that only move values. */
#include "compiler/llvm/function.h"

static const Kind typed_kinds[] = { KIND_INT, KIND_LONG, KIND_FLOAT, KIND_DOUBLE, KIND_REFERENCE, KIND_VOID };

static void mark_target(Activation *activation, uint32_t from, uint32_t target)
{
    activation->positions[target].starts_block = true;
    activation->positions[target].is_loop |= target <= from;
}

static void find_blocks(Activation *activation)
{
    const Bytecode *code = activation->code;
    for (uint32_t bci = 0; bci < code->length; bci += bytecode_length(code->bytes, bci)) {
        Flow flow = opcode_table[code->bytes[bci]].flow;
        if (flow == FLOW_BRANCH || flow == FLOW_JUMP)
            mark_target(activation, bci, bytecode_target(code->bytes, bci));
        if (flow != FLOW_SWITCH)
            continue;
        Switch table = bytecode_switch(code->bytes, bci);
        mark_target(activation, bci, table.default_target);
        for (uint32_t i = 0; i < table.count; i++)
            mark_target(activation, bci, switch_target(&table, i));
    }
}

Activation *llvm_activation_new(Function *function, MethodId method)
{
    Activation *caller = function->at;
    Activation *activation = ARENA_NEW(function->arena, Activation);
    const Bytecode *code = oracle_bytecode(function->oracle, method);
    if (!code->length)
        compilation_abandon(function->compilation, "its bytecode is not known");
    *activation = (Activation){ .caller = caller,
                                .method = method,
                                .code = code,
                                .positions = ARENA_ARRAY(function->arena, Position, code->length + 1),
                                .local_kinds = ARENA_ARRAY(function->arena, uint8_t,
                                                           code->max_locals + code->max_stack + 2),
                                .stack = ARENA_ARRAY(function->arena, Operand, code->max_stack + 2),
                                .stack_before = ARENA_ARRAY(function->arena, Operand, code->max_stack + 2),
                                .number = function->activations++,
                                .nesting = caller ? caller->nesting + 1 : 0,
                                .frame_offset = caller ? llvm_callee_frame_offset(caller) : 0 };
    find_blocks(activation);
    return activation;
}

const char *llvm_block_label(Function *function, const Activation *activation, uint32_t bci)
{
    return arena_format(function->arena, "m%u.b%u", activation->number, bci);
}

const char *llvm_edge(Function *function, uint32_t bci)
{
    Activation *at = function->at;
    Position *position = &at->positions[bci];
    position->starts_block = true;
    if (!position->kinds) {
        position->kinds = ARENA_ARRAY(function->arena, Kind, at->depth + 1);
        position->depth = at->depth;
        VECTOR_PUSH(function->arena, &at->pending, bci);
    }
    for (uint32_t i = 0; i < at->depth; i++) {
        Operand operand = at->stack[i];
        position->kinds[i] = operand.kind;
        if (operand.kind != KIND_VOID && operand.text)
            llvm_line(function, "store %s %s, ptr %s", llvm_type(operand.kind), operand.text,
                      llvm_variable(function, at, at->code->max_locals + i, operand.kind));
    }
    return llvm_block_label(function, at, bci);
}

/* ---- Branches ---- */

/* The interpreter then takes the branch, and polls. */
static void poll_if_backward(Function *function, uint32_t target)
{
    if (target > function->at->bci)
        return;
    const char *limit =
        llvm_value(function, "load atomic i64, ptr %%thread monotonic, align 8, !tbaa !%u", SPACE_THREAD + 1);
    llvm_require(function, llvm_value(function, "icmp ne i64 %s, -1", limit));
}

static void branch(Function *function, Opcode opcode)
{
    static const char *const relations[] = { "eq", "ne", "slt", "sge", "sgt", "sle" };
    Activation *at = function->at;
    uint32_t target = bytecode_target(at->code->bytes, at->bci);
    poll_if_backward(function, target);
    if (opcode_table[opcode].flow == FLOW_JUMP) {
        llvm_line(function, "br label %%%s", llvm_edge(function, target));
        return;
    }
    bool has_two = opcode >= OP_IF_ICMPEQ && opcode <= OP_IF_ACMPNE;
    const char *right = has_two ? llvm_pop(function, KIND_INT).text : "0";
    const char *left = llvm_pop(function, KIND_INT).text;
    size_t relation =
        opcode >= OP_IFNULL ? opcode - OP_IFNULL : (size_t)(opcode - OP_IFEQ) % COUNT_OF(relations);
    const char *condition = llvm_value(function, "icmp %s i32 %s, %s", relations[relation], left, right);
    const char *taken = llvm_edge(function, target);
    llvm_line(function, "br i1 %s, label %%%s, label %%%s", condition, taken,
              llvm_edge(function, at->bci + 3));
}

static void branch_by_table(Function *function)
{
    Switch table = bytecode_switch(function->at->code->bytes, function->at->bci);
    uint32_t earliest = table.default_target;
    for (uint32_t i = 0; i < table.count; i++)
        earliest = switch_target(&table, i) < earliest ? switch_target(&table, i) : earliest;
    poll_if_backward(function, earliest);
    const char *key = llvm_pop(function, KIND_INT).text;
    const char **labels = ARENA_ARRAY(function->arena, const char *, table.count);
    for (uint32_t i = 0; i < table.count; i++)
        labels[i] = llvm_edge(function, switch_target(&table, i));
    llvm_line(function, "switch i32 %s, label %%%s [", key, llvm_edge(function, table.default_target));
    for (uint32_t i = 0; i < table.count; i++)
        llvm_line(function, "i32 %d, label %%%s", switch_key(&table, i), labels[i]);
    llvm_line(function, "]");
}

/* ---- Values ---- */

static const char *get_local(Function *function, uint32_t slot, Kind kind)
{
    return llvm_value(function, "load %s, ptr %s", llvm_type(kind),
                      llvm_variable(function, function->at, slot, kind));
}

static void use_local(Function *function, Opcode opcode, uint32_t slot, int32_t increment)
{
    bool is_load = opcode <= OP_ALOAD_3;
    uint32_t variant = opcode - (is_load ? OP_ILOAD : OP_ISTORE);
    uint32_t short_variant = opcode - (is_load ? OP_ILOAD_0 : OP_ISTORE_0);
    if (opcode == OP_IINC) {
        llvm_set_local(
            function, slot,
            (Operand){ llvm_value(function, "add i32 %s, %d", get_local(function, slot, KIND_INT), increment),
                       KIND_INT });
        return;
    }
    if (variant > OP_ALOAD - OP_ILOAD) {
        variant = short_variant / 4;
        slot = short_variant % 4;
    }
    if (is_load)
        llvm_push(function, typed_kinds[variant], get_local(function, slot, typed_kinds[variant]));
    else
        llvm_set_local(function, slot, llvm_pop(function, typed_kinds[variant]));
}

static void shuffle(Activation *at, Opcode opcode)
{
    Operand *top = at->stack + at->depth;
    if (opcode == OP_POP || opcode == OP_POP2) {
        at->depth -= 1 + (opcode == OP_POP2);
    } else if (opcode == OP_SWAP) {
        Operand upper = top[-1];
        top[-1] = top[-2];
        top[-2] = upper;
    } else {
        size_t copied = opcode >= OP_DUP2 ? 2 : 1;
        size_t moved = copied + (size_t)(opcode - OP_DUP) % 3;
        memmove(top - moved + copied, top - moved, moved * sizeof *top);
        memmove(top - moved, top, copied * sizeof *top);
        at->depth += (uint32_t)copied;
    }
}

static void push_literal(Function *function, const uint8_t *instruction)
{
    static const char *const reals[] = { "0.0", "1.0", "2.0" };
    Opcode opcode = *instruction;
    if (opcode == OP_ACONST_NULL)
        llvm_push(function, KIND_REFERENCE, "0");
    else if (opcode <= OP_ICONST_5)
        llvm_push(function, KIND_INT, llvm_number(function, opcode - OP_ICONST_0));
    else if (opcode <= OP_LCONST_1)
        llvm_push(function, KIND_LONG, llvm_number(function, opcode - OP_LCONST_0));
    else if (opcode <= OP_FCONST_2)
        llvm_push(function, KIND_FLOAT, reals[opcode - OP_FCONST_0]);
    else if (opcode <= OP_DCONST_1)
        llvm_push(function, KIND_DOUBLE, reals[opcode - OP_DCONST_0]);
    else
        llvm_push(function, KIND_INT,
                  llvm_number(function, opcode == OP_BIPUSH ? (int8_t)instruction[1]
                                                            : (int16_t)read_u2(instruction + 1)));
}

/* False if it has ended the block. */
static bool translate_instruction(Function *function, const uint8_t *instruction)
{
    Opcode opcode = *instruction;
    switch (opcode) {
    case OP_NOP:
        return true;
    case OP_ACONST_NULL ... OP_SIPUSH:
        push_literal(function, instruction);
        return true;
    case OP_ILOAD ... OP_ALOAD_3:
    case OP_ISTORE ... OP_ASTORE_3:
    case OP_IINC:
        use_local(function, opcode, opcode_table[opcode].length > 1 ? instruction[1] : 0,
                  opcode == OP_IINC ? (int8_t)instruction[2] : 0);
        return true;
    case OP_WIDE:
        use_local(function, instruction[1], read_u2(instruction + 2),
                  instruction[1] == OP_IINC ? (int16_t)read_u2(instruction + 4) : 0);
        return true;
    case OP_POP ... OP_SWAP:
        shuffle(function->at, opcode);
        return true;
    case OP_IADD ... OP_LXOR:
    case OP_I2L ... OP_DCMPG:
        return llvm_arithmetic(function, opcode);
    case OP_IFEQ ... OP_GOTO:
    case OP_IFNULL ... OP_GOTO_W:
        branch(function, opcode);
        return false;
    case OP_TABLESWITCH ... OP_LOOKUPSWITCH:
        branch_by_table(function);
        return false;
    case OP_IRETURN ... OP_RETURN:
        llvm_return(function, typed_kinds[opcode - OP_IRETURN]);
        return false;
    case OP_INVOKEVIRTUAL ... OP_INVOKEDYNAMIC:
        return llvm_invoke(function);
    default:
        return llvm_object_instruction(function, opcode);
    }
}

static void translate_block(Function *function, uint32_t start)
{
    Activation *at = function->at;
    const Position *position = &at->positions[start];
    llvm_place(function, llvm_block_label(function, at, start));
    at->depth = position->depth;
    for (uint32_t i = 0; i < at->depth; i++) {
        Kind kind = position->kinds[i];
        at->stack[i] =
            (Operand){ kind == KIND_VOID ? nullptr : get_local(function, at->code->max_locals + i, kind),
                       kind };
    }
    at->bci = start;
    do {
        memcpy(at->stack_before, at->stack, at->depth * sizeof(Operand));
        at->depth_before = at->depth;
        at->exit = nullptr;
        if (!translate_instruction(function, at->code->bytes + at->bci))
            return;
        at->bci += bytecode_length(at->code->bytes, at->bci);
    } while (!at->positions[at->bci].starts_block);
    llvm_line(function, "br label %%%s", llvm_edge(function, at->bci));
}

void llvm_translate(Function *function)
{
    Activation *at = function->at;
    llvm_line(function, "br label %%%s", llvm_edge(function, 0));
    while (at->pending.count)
        translate_block(function, VECTOR_POP(&at->pending));
    llvm_finish_exits(function);
}

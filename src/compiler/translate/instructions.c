/* instructions.c: dispatches on the opcode, and translates constants, locals and arithmetic. */
#include "compiler/translate/translator.h"

static void translate_constant(Translator *translator, Opcode opcode, const uint8_t *at)
{
    Graph *graph = translator->graph;
    switch (opcode) {
    case OP_ACONST_NULL:
        operand_push(translator, graph_null(graph));
        break;
    case OP_ICONST_M1 ... OP_ICONST_5:
        operand_push(translator, graph_int(graph, opcode - OP_ICONST_0));
        break;
    case OP_LCONST_0 ... OP_LCONST_1:
        operand_push(translator, graph_constant(graph, TYPE_LONG, opcode - OP_LCONST_0));
        break;
    case OP_FCONST_0 ... OP_FCONST_2:
        operand_push(translator,
                     graph_constant(graph, TYPE_FLOAT, (Slot){ .f = (float)(opcode - OP_FCONST_0) }.i));
        break;
    case OP_DCONST_0 ... OP_DCONST_1:
        operand_push(translator, graph_constant(graph, TYPE_DOUBLE, (Slot){ .d = opcode - OP_DCONST_0 }.j));
        break;
    case OP_BIPUSH:
        operand_push(translator, graph_int(graph, (int8_t)at[1]));
        break;
    case OP_SIPUSH:
        operand_push(translator, graph_int(graph, (int16_t)read_u2(at + 1)));
        break;
    default:
        Constant constant = oracle_constant(translator->oracle, translator->activation->method,
                                            opcode == OP_LDC ? at[1] : read_u2(at + 1));
        if (constant.kind == KIND_VOID)
            translate_trap(translator, TRAP_UNRESOLVED);
        else
            operand_push(translator, graph_constant(graph, type_of_kind(constant.kind), constant.bits));
    }
}

static void translate_local(Translator *translator)
{
    Activation *activation = translator->activation;
    LocalAccess access = bytecode_local_access(activation->code->bytes, activation->bci);
    Node **local = &activation->values[access.index];
    if (access.action == LOCAL_STORE) {
        *local = operand_pop(translator);
        if (kind_slots(access.kind) == 2)
            local[1] = nullptr;
        return;
    }
    if (!*local || (*local)->type != type_of_kind(access.kind))
        compilation_abandon(translator->graph->compilation, "a local is read as the wrong type");
    if (access.action == LOCAL_LOAD)
        operand_push(translator, *local);
    else
        *local = build_with_constant(&translator->builder, IR_ADD, *local, access.increment);
}

/* Pops `count` slots, and pushes those that `order` names, where 0 was the top. */
static void translate_shuffle(Activation *activation, Opcode opcode)
{
    static const struct {
        uint8_t count;
        char order[7];
    } shuffles[] = { { 1, "" },     { 2, "" },      { 1, "00" },     { 2, "010" }, { 3, "0210" },
                     { 2, "1010" }, { 3, "10210" }, { 4, "103210" }, { 2, "01" } };
    Node *popped[4] = {};
    for (uint32_t i = 0; i < shuffles[opcode - OP_POP].count; i++)
        popped[i] = activation->values[--activation->top];
    for (const char *order = shuffles[opcode - OP_POP].order; *order; order++)
        activation->values[activation->top++] = popped[*order - '0'];
}

static void translate_binary(Translator *translator, Operation op)
{
    Graph *graph = translator->graph;
    Node *right = operand_pop(translator);
    Node *left = operand_pop(translator);
    if (op == IR_REMAINDER && type_is_floating(left->type)) {
        Node *call = NODE(graph, IR_CALL_LEAF, left->type, left, right);
        call->constant = left->type == TYPE_FLOAT ? ROUTINE_FLOAT_REMAINDER : ROUTINE_DOUBLE_REMAINDER;
        operand_push(translator, builder_add(&translator->builder, call));
        return;
    }
    if ((op == IR_DIVIDE || op == IR_REMAINDER) && type_is_integer(left->type) &&
        !translate_check(translator, (Test){ WHEN_NOT_EQUAL, right, graph_constant(graph, right->type, 0) },
                         TRAP_DIVIDE_BY_ZERO, ROUTINE_THROW_DIVIDE_BY_ZERO, 0, nullptr))
        return;
    operand_push(translator, build_binary(&translator->builder, op, left, right));
}

static void translate_order(Translator *translator, Opcode opcode)
{
    Node *right = operand_pop(translator);
    Node *order = NODE(translator->graph, IR_ORDER, TYPE_INT, operand_pop(translator), right);
    order->constant = opcode == OP_FCMPG || opcode == OP_DCMPG ? 1 : -1;
    operand_push(translator, builder_add(&translator->builder, order));
}

static void translate_arithmetic(Translator *translator, Opcode opcode)
{
    static const Operation by_fours[] = { IR_ADD, IR_SUBTRACT, IR_MULTIPLY, IR_DIVIDE, IR_REMAINDER };
    static const Operation by_twos[] = { IR_SHIFT_LEFT, IR_SHIFT_RIGHT, IR_SHIFT_RIGHT_UNSIGNED,
                                         IR_AND,        IR_OR,          IR_XOR };
    static const Kind narrow_kinds[] = { KIND_BYTE, KIND_CHAR, KIND_SHORT };
    Builder *builder = &translator->builder;
    switch (opcode) {
    case OP_IADD ... OP_DREM:
        translate_binary(translator, by_fours[(opcode - OP_IADD) / 4]);
        break;
    case OP_ISHL ... OP_LXOR:
        translate_binary(translator, by_twos[(opcode - OP_ISHL) / 2]);
        break;
    case OP_I2B ... OP_I2S:
        operand_push(translator,
                     build_narrow(builder, operand_pop(translator), narrow_kinds[opcode - OP_I2B]));
        break;
    case OP_LCMP ... OP_DCMPG:
        translate_order(translator, opcode);
        break;
    default:
        Type type = type_of_kind(kind_of_letter(opcode_table[opcode].effect[2]));
        operand_push(translator, build_unary(builder, opcode <= OP_DNEG ? IR_NEGATE : IR_CONVERT, type,
                                             operand_pop(translator)));
    }
}

static void translate_length(Translator *translator)
{
    Node *array = operand_pop(translator);
    if (translate_null_check(translator, array))
        operand_push(translator, build_unary(&translator->builder, IR_LENGTH, TYPE_INT, array));
}

void translate_instruction(Translator *translator)
{
    static const Kind element_kinds[] = { KIND_INT,       KIND_LONG, KIND_FLOAT, KIND_DOUBLE,
                                          KIND_REFERENCE, KIND_BYTE, KIND_CHAR,  KIND_SHORT };
    Activation *activation = translator->activation;
    activation->top_before = activation->top;
    activation->state_before = nullptr;
    const uint8_t *at = activation->code->bytes + activation->bci;
    Opcode opcode = *at;
    switch (opcode) {
    case OP_NOP:
        break;
    case OP_ACONST_NULL ... OP_LDC2_W:
        translate_constant(translator, opcode, at);
        break;
    case OP_ILOAD ... OP_ALOAD_3:
    case OP_ISTORE ... OP_ASTORE_3:
    case OP_IINC:
    case OP_WIDE:
        translate_local(translator);
        break;
    case OP_IALOAD ... OP_SALOAD:
        translate_array_load(translator, element_kinds[opcode - OP_IALOAD]);
        break;
    case OP_IASTORE ... OP_SASTORE:
        translate_array_store(translator, element_kinds[opcode - OP_IASTORE]);
        break;
    case OP_POP ... OP_SWAP:
        translate_shuffle(activation, opcode);
        break;
    case OP_IADD ... OP_LXOR:
    case OP_I2L ... OP_DCMPG:
        translate_arithmetic(translator, opcode);
        break;
    case OP_IFEQ ... OP_IF_ACMPNE:
    case OP_IFNULL ... OP_IFNONNULL:
        translate_branch(translator);
        break;
    case OP_GOTO:
    case OP_GOTO_W:
        translate_jump(translator, activation, bytecode_target(activation->code->bytes, activation->bci));
        break;
    case OP_TABLESWITCH ... OP_LOOKUPSWITCH:
        translate_switch(translator);
        break;
    case OP_IRETURN ... OP_RETURN:
        translate_return(translator, opcode == OP_RETURN ? nullptr : operand_pop(translator));
        break;
    case OP_GETSTATIC ... OP_PUTFIELD:
        translate_field(translator, opcode);
        break;
    case OP_INVOKEVIRTUAL ... OP_INVOKEDYNAMIC:
        translate_invoke(translator);
        break;
    case OP_NEW ... OP_ANEWARRAY:
    case OP_MULTIANEWARRAY:
        translate_allocation(translator, opcode);
        break;
    case OP_ARRAYLENGTH:
        translate_length(translator);
        break;
    case OP_ATHROW:
        translate_throw(translator, operand_pop(translator));
        break;
    case OP_CHECKCAST:
        translate_cast(translator);
        break;
    case OP_INSTANCEOF:
        translate_instance_of(translator);
        break;
    case OP_MONITORENTER ... OP_MONITOREXIT:
        translate_monitor(translator, opcode == OP_MONITORENTER ? IR_LOCK : IR_UNLOCK);
        break;
    default:
        compilation_abandon(translator->graph->compilation, "an unexpected opcode");
    }
}

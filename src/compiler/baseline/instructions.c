/* instructions.c: which emitter each instruction goes to, and the ones that only move values. */
#include "compiler/baseline/baseline.h"

/* In the order of the opcodes. */
static const Kind typed_kinds[] = { KIND_INT,       KIND_LONG, KIND_FLOAT, KIND_DOUBLE,
                                    KIND_REFERENCE, KIND_BYTE, KIND_CHAR,  KIND_SHORT };

static Constant literal(const uint8_t *at)
{
    static const int64_t floats[] = { 0, 0x3f800000, 0x40000000 };
    switch (*at) {
    case OP_ACONST_NULL:
        return (Constant){ 0, KIND_REFERENCE };
    case OP_LCONST_0 ... OP_LCONST_1:
        return (Constant){ *at - OP_LCONST_0, KIND_LONG };
    case OP_FCONST_0 ... OP_FCONST_2:
        return (Constant){ floats[*at - OP_FCONST_0], KIND_FLOAT };
    case OP_DCONST_0 ... OP_DCONST_1:
        return (Constant){ *at == OP_DCONST_1 ? INT64_C(0x3ff0000000000000) : 0, KIND_DOUBLE };
    case OP_BIPUSH:
        return (Constant){ (int8_t)at[1], KIND_INT };
    case OP_SIPUSH:
        return (Constant){ (int16_t)read_u2(at + 1), KIND_INT };
    default:
        return (Constant){ *at - OP_ICONST_0, KIND_INT };
    }
}

static void load_constant(Baseline *self, uint16_t index)
{
    Constant constant = oracle_constant(self->oracle, self->scope->method, index);
    if (kind_size(constant.kind) < 4)
        slow_leave(self);
    else
        slots_push_constant(self, constant);
}

static void access_local(Baseline *self, LocalAccess local)
{
    if (local.action == LOCAL_LOAD) {
        slots_load_local(self, local.kind, local.index);
        return;
    }
    if (self->scope->base + local.index < self->scope->floor)
        baseline_reject_inlining(self);
    if (local.action == LOCAL_INCREMENT)
        baseline_increment(self, local.index, local.increment);
    else
        slots_store_local(self, local.kind, local.index);
}

/* Pops `count` slots, and pushes those that `order` names, where 0 was the top. */
static void shuffle(Baseline *self, uint32_t count, const char *order)
{
    SlotValue values[4];
    uint32_t first = self->top - count;
    for (uint32_t i = 0; i < count && *order; i++) {
        values[i] = slots_peek(self, self->top - 1 - i);
        if (values[i].kind == KIND_VOID) {
            values[i] = UNKNOWN_VALUE;
        } else if ((values[i].flags & VALUE_COPY) && (uint32_t)values[i].payload >= first) {
            slots_in_register(self, &values[i]);
            values[i].flags &= ~VALUE_COPY;
        }
    }
    slots_truncate(self, first);
    for (; *order; order++) {
        slots_push(self, UNKNOWN_VALUE);
        slots_set(self, self->top - 1, values[*order - '0']);
    }
}

static void rearrange_stack(Baseline *self, Opcode opcode)
{
    static const struct {
        uint8_t count;
        char order[7];
    } shuffles[] = { { 1, "" },     { 2, "" },      { 1, "00" },     { 2, "010" }, { 3, "0210" },
                     { 2, "1010" }, { 3, "10210" }, { 4, "103210" }, { 2, "01" } };
    shuffle(self, shuffles[opcode - OP_POP].count, shuffles[opcode - OP_POP].order);
}

static void throw_operand(Baseline *self)
{
    if (baseline_avoid_in_inlined(self))
        return;
    Register exception = slots_pop_register(self, KIND_REFERENCE);
    self->owed_jump = slow_throw(self, (RoutineCall){ ROUTINE_THROW, { pass_register(exception) } });
    self->is_reachable = false;
}

static void new_reference_array(Baseline *self, uint16_t index)
{
    ClassId component = oracle_class_reference(self->oracle, self->scope->method, index);
    baseline_new_array(self, component.index ? oracle_array_class(self->oracle, component) : component,
                       KIND_REFERENCE);
}

static void object_instruction(Baseline *self, const uint8_t *at)
{
    switch (*at) {
    case OP_NEW:
        baseline_new(self, read_u2(at + 1));
        break;
    case OP_NEWARRAY:
        baseline_new_array(self, oracle_primitive_array_class(self->oracle, kind_of_newarray_operand(at[1])),
                           kind_of_newarray_operand(at[1]));
        break;
    case OP_ANEWARRAY:
        new_reference_array(self, read_u2(at + 1));
        break;
    case OP_MULTIANEWARRAY:
        baseline_new_multi_array(self, read_u2(at + 1), at[3]);
        break;
    case OP_ARRAYLENGTH:
        baseline_array_length(self);
        break;
    case OP_ATHROW:
        throw_operand(self);
        break;
    case OP_CHECKCAST:
        baseline_check_cast(self, read_u2(at + 1));
        break;
    case OP_INSTANCEOF:
        baseline_instance_of(self, read_u2(at + 1));
        break;
    case OP_MONITORENTER:
        baseline_monitor_enter(self, LOCK_PLAIN);
        break;
    case OP_MONITOREXIT:
        baseline_monitor_exit(self);
        break;
    default:
        compilation_abandon(self->compilation, "an instruction that decoding should have removed");
    }
}

void baseline_instruction(Baseline *self)
{
    const BaselineScope *scope = self->scope;
    const uint8_t *at = scope->code->bytes + scope->bci;
    Opcode opcode = *at;
    switch (opcode) {
    case OP_NOP:
        break;
    case OP_ACONST_NULL ... OP_SIPUSH:
        slots_push_constant(self, literal(at));
        break;
    case OP_LDC ... OP_LDC2_W:
        load_constant(self, opcode == OP_LDC ? at[1] : read_u2(at + 1));
        break;
    case OP_ILOAD_0 ... OP_ALOAD_3:
        slots_load_local(self, typed_kinds[(opcode - OP_ILOAD_0) / 4], (opcode - OP_ILOAD_0) % 4);
        break;
    case OP_ILOAD ... OP_ALOAD:
    case OP_ISTORE ... OP_ASTORE_3:
    case OP_IINC:
    case OP_WIDE:
        access_local(self, bytecode_local_access(scope->code->bytes, scope->bci));
        break;
    case OP_IALOAD ... OP_SALOAD:
        baseline_array_load(self, typed_kinds[opcode - OP_IALOAD]);
        break;
    case OP_IASTORE ... OP_SASTORE:
        baseline_array_store(self, typed_kinds[opcode - OP_IASTORE]);
        break;
    case OP_POP ... OP_SWAP:
        rearrange_stack(self, opcode);
        break;
    case OP_IADD ... OP_LXOR:
        baseline_arithmetic(self, opcode);
        break;
    case OP_I2L ... OP_I2S:
        baseline_conversion(self, opcode);
        break;
    case OP_LCMP ... OP_DCMPG:
        baseline_compare(self, opcode);
        break;
    case OP_IFEQ ... OP_IF_ACMPNE:
    case OP_IFNULL:
    case OP_IFNONNULL:
        baseline_branch(self, opcode);
        break;
    case OP_GOTO:
    case OP_GOTO_W:
        baseline_jump(self, baseline_block_at(scope, bytecode_target(scope->code->bytes, scope->bci)));
        break;
    case OP_TABLESWITCH:
    case OP_LOOKUPSWITCH:
        baseline_switch(self);
        break;
    case OP_IRETURN ... OP_RETURN:
        baseline_return(self, opcode == OP_RETURN ? KIND_VOID : typed_kinds[opcode - OP_IRETURN]);
        break;
    case OP_GETSTATIC ... OP_PUTFIELD:
        baseline_field(self, opcode, read_u2(at + 1));
        break;
    case OP_INVOKEVIRTUAL ... OP_INVOKEDYNAMIC:
        baseline_invoke(self);
        break;
    default:
        object_instruction(self, at);
    }
}

/* instructions.c: what each instruction needs of the frame, and does to it. */
#include "classfile/verify/state.h"

static Type type_of_kind(Verifier *verifier, Kind kind)
{
    return type_of_descriptor(verifier, (char[]){ kind_letter(kind), '\0' });
}

/* For the instructions whose effect in the opcode table says everything. */
static void apply_effect(Verifier *verifier, const char *effect)
{
    const char *colon = strchr(effect, ':');
    for (const char *letter = colon; letter-- != effect;) {
        if (*letter == 'A')
            frame_pop_reference(verifier);
        else
            frame_pop_as(verifier, type_of_descriptor(verifier, letter));
    }
    if (colon[1])
        frame_push(verifier,
                   colon[1] == 'A' ? type_plain(SORT_NULL) : type_of_descriptor(verifier, colon + 1));
}

static void check_local(Verifier *verifier, LocalAccess access)
{
    bool is_reference = access.kind == KIND_REFERENCE;
    Type wanted = is_reference ? verifier->object_type : type_of_kind(verifier, access.kind);
    if (access.action == LOCAL_STORE) {
        frame_set_local(verifier, access.index,
                        is_reference ? frame_pop_reference(verifier) : frame_pop_as(verifier, wanted));
        return;
    }
    Type found = verifier->frame.locals[access.index];
    if (is_reference ? !type_is_reference(found) : !type_equals(found, wanted))
        verifier_reject_type(verifier, "Bad local variable type", found, wanted);
    if (access.action == LOCAL_LOAD)
        frame_push(verifier, found);
}

/* Returns the descriptor of its component, or null if it is the null reference. */
static const char *pop_array(Verifier *verifier, const char *allowed_letters)
{
    Type array = frame_pop_reference(verifier);
    const char *component = type_component(verifier, array);
    if (type_sort(array) != SORT_NULL && (!component || !strchr(allowed_letters, *component))) {
        const char *mnemonic = opcode_table[*current_instruction(verifier)].mnemonic;
        verifier->outcome.reason =
            arena_format(verifier->arena, "Invalid type: %s", type_text(verifier, array));
        verifier_reject(verifier, arena_format(verifier->arena, "Bad type on operand stack in %s", mnemonic));
    }
    return component;
}

/* `position` counts from iaload or iastore. */
static void check_element_access(Verifier *verifier, uint32_t position, bool is_store)
{
    static const char *const letters[] = { "I", "J", "F", "D", "L[", "BZ", "C", "S" };
    bool is_reference = *letters[position] == 'L';
    Type element = is_reference ? verifier->object_type : type_of_descriptor(verifier, letters[position]);
    if (is_store)
        frame_pop_as(verifier, element);
    frame_pop_as(verifier, type_plain(SORT_INT));
    const char *component = pop_array(verifier, letters[position]);
    if (is_reference)
        element = component ? type_of_descriptor(verifier, component) : type_plain(SORT_NULL);
    if (!is_store)
        frame_push(verifier, element);
}

/* The top `count` slots must hold whole values. */
static void require_whole_values(Verifier *verifier, uint32_t count)
{
    const TypeFrame *frame = &verifier->frame;
    if (frame->depth < count)
        verifier_reject(verifier, "Operand stack underflow");
    bool is_whole = type_sort(frame->stack[frame->depth - count]) != SORT_SECOND_HALF;
    for (uint32_t i = frame->depth - count; i < frame->depth; i++)
        is_whole &= type_sort(frame->stack[i]) != SORT_TOP;
    if (!is_whole)
        verifier_reject(verifier, "Bad type on operand stack");
}

static void duplicate(Verifier *verifier, uint32_t count, uint32_t skipped)
{
    TypeFrame *frame = &verifier->frame;
    require_whole_values(verifier, count);
    require_whole_values(verifier, count + skipped);
    if (frame->depth + count > verifier->code.max_stack)
        verifier_reject(verifier, "Operand stack overflow");
    Type *bottom = frame->stack + frame->depth - count - skipped;
    memmove(bottom + count, bottom, (count + skipped) * sizeof(Type));
    memcpy(bottom, frame->stack + frame->depth, count * sizeof(Type));
    frame->depth += count;
}

static void swap(Verifier *verifier)
{
    require_whole_values(verifier, 1);
    require_whole_values(verifier, 2);
    Type *pair = verifier->frame.stack + verifier->frame.depth - 2;
    Type lower = pair[0];
    pair[0] = pair[1];
    pair[1] = lower;
}

static Type type_of_constant(Verifier *verifier, uint16_t index)
{
    static const char *const descriptors[] = {
        [TAG_INTEGER] = "I",
        [TAG_FLOAT] = "F",
        [TAG_LONG] = "J",
        [TAG_DOUBLE] = "D",
        [TAG_CLASS] = "Ljava/lang/Class;",
        [TAG_STRING] = "Ljava/lang/String;",
        [TAG_METHOD_HANDLE] = "Ljava/lang/invoke/MethodHandle;",
        [TAG_METHOD_TYPE] = "Ljava/lang/invoke/MethodType;",
    };
    ConstantTag tag = constant_tag(verifier->file, index);
    return type_of_descriptor(verifier, tag == TAG_DYNAMIC
                                            ? constant_member_descriptor(verifier->file, index).text
                                            : descriptors[tag]);
}

static void check_return(Verifier *verifier, Opcode opcode)
{
    static const Kind kinds[] = { KIND_INT, KIND_LONG, KIND_FLOAT, KIND_DOUBLE, KIND_REFERENCE, KIND_VOID };
    Kind declared = kind_on_stack(kind_of_letter(*verifier->result));
    if (kinds[opcode - OP_IRETURN] != declared) {
        const char *complaint =
            declared == KIND_VOID ? "Method does not expect a return value" : "Bad return type";
        verifier_reject(verifier, opcode == OP_RETURN ? "Method expects a return value" : complaint);
    }
    if (verifier->is_constructor && verifier->frame.must_call_constructor)
        verifier_reject(verifier, "Constructor must call super() or this() before return");
    if (declared == KIND_VOID)
        return;
    Type wanted = type_of_descriptor(verifier, verifier->result);
    Type found = declared == KIND_REFERENCE ? frame_pop_reference(verifier) : frame_pop_as(verifier, wanted);
    if (!type_is_assignable(verifier, found, wanted))
        verifier_reject_type(verifier, "Bad return type", found, wanted);
}

/* An object from an earlier pass through this instruction must not pass for the new one. */
static void check_new(Verifier *verifier)
{
    Type fresh = type_make(SORT_UNINITIALIZED, verifier->outcome.bci);
    frame_replace(verifier, fresh, type_plain(SORT_TOP));
    frame_push(verifier, fresh);
}

static void check_new_array(Verifier *verifier, const uint8_t *at)
{
    static const char *const primitive_arrays[] = { "[Z", "[C", "[F", "[D", "[B", "[S", "[I", "[J" };
    for (uint32_t left = *at == OP_MULTIANEWARRAY ? at[3] : 1; left > 0; left--)
        frame_pop_as(verifier, type_plain(SORT_INT));
    Type type = *at == OP_NEWARRAY ? type_called(verifier, primitive_arrays[kind_of_newarray_operand(at[1])])
                                   : type_of_class_constant(verifier, read_u2(at + 1));
    frame_push(verifier, *at == OP_ANEWARRAY ? type_array_of(verifier, type) : type);
}

static void check_object_instruction(Verifier *verifier, const uint8_t *at)
{
    switch (*at) {
    case OP_NEW:
        check_new(verifier);
        break;
    case OP_ARRAYLENGTH:
        pop_array(verifier, "ZCFDBSIJL[");
        frame_push(verifier, type_plain(SORT_INT));
        break;
    case OP_ATHROW:
        frame_pop_as(verifier, type_called(verifier, "java/lang/Throwable"));
        break;
    case OP_CHECKCAST:
    case OP_INSTANCEOF:
        frame_pop_as(verifier, verifier->object_type);
        frame_push(verifier, *at == OP_CHECKCAST ? type_of_class_constant(verifier, read_u2(at + 1))
                                                 : type_plain(SORT_INT));
        break;
    default:
        check_new_array(verifier, at);
    }
}

void instruction_check(Verifier *verifier)
{
    const uint8_t *at = current_instruction(verifier);
    Opcode opcode = *at;
    switch (opcode) {
    case OP_LDC ... OP_LDC2_W:
        frame_push(verifier, type_of_constant(verifier, opcode == OP_LDC ? at[1] : read_u2(at + 1)));
        break;
    case OP_ILOAD ... OP_ALOAD_3:
    case OP_ISTORE ... OP_ASTORE_3:
    case OP_IINC:
    case OP_WIDE:
        if (opcode == OP_WIDE && at[1] == OP_RET)
            verifier_reject(verifier, "Bad instruction");
        check_local(verifier, bytecode_local_access(verifier->code.bytes, verifier->outcome.bci));
        break;
    case OP_IALOAD ... OP_SALOAD:
        check_element_access(verifier, opcode - OP_IALOAD, false);
        break;
    case OP_IASTORE ... OP_SASTORE:
        check_element_access(verifier, opcode - OP_IASTORE, true);
        break;
    case OP_POP ... OP_POP2:
        require_whole_values(verifier, 1 + opcode - OP_POP);
        verifier->frame.depth -= 1 + opcode - OP_POP;
        break;
    case OP_DUP ... OP_DUP2_X2:
        duplicate(verifier, 1 + (opcode - OP_DUP) / 3, (opcode - OP_DUP) % 3);
        break;
    case OP_SWAP:
        swap(verifier);
        break;
    case OP_IRETURN ... OP_RETURN:
        check_return(verifier, opcode);
        break;
    case OP_GETSTATIC ... OP_PUTFIELD:
        field_access_check(verifier);
        break;
    case OP_INVOKEVIRTUAL ... OP_INVOKEDYNAMIC:
        call_check(verifier);
        break;
    case OP_NEW ... OP_INSTANCEOF:
    case OP_MULTIANEWARRAY:
        check_object_instruction(verifier, at);
        break;
    case OP_JSR:
    case OP_JSR_W:
    case OP_RET:
        verifier_reject(verifier, "Bad instruction");
    default:
        apply_effect(verifier, opcode_table[opcode].effect);
    }
}

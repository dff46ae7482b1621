/* members.c: the instructions that name a field or a method. */
#include "classfile/descriptor.h"
#include "classfile/verify/state.h"

constexpr uint32_t PARAMETER_LIMIT = 255;

static uint16_t member_constant(const Verifier *verifier)
{
    return read_u2(current_instruction(verifier) + 1);
}

static Utf8 member_name(const Verifier *verifier)
{
    const ClassFile *file = verifier->file;
    return constant_utf8(file, constant_first(file, constant_second(file, member_constant(verifier))));
}

static Type member_class(Verifier *verifier)
{
    return type_of_class_constant(verifier, constant_first(verifier->file, member_constant(verifier)));
}

/* A protected member from another package may be used only on this class's own instances. */
static void check_protected(Verifier *verifier, Type receiver)
{
    if (type_equals(receiver, verifier->this_type) ||
        !verifier->questions->inherits_protected(verifier->questions, member_constant(verifier)))
        return;
    if (type_component(verifier, receiver) && utf8_is(member_name(verifier), "clone"))
        return;
    if (!type_equals(receiver, verifier->object_type) &&
        type_is_assignable(verifier, receiver, verifier->this_type))
        return;
    const char *mnemonic = opcode_table[*current_instruction(verifier)].mnemonic;
    verifier_reject_type(verifier,
                         arena_format(verifier->arena, "Bad access to protected data in %s", mnemonic),
                         receiver, verifier->this_type);
}

/* A constructor may set its class's own fields before it calls another. */
static bool sets_own_field_early(Verifier *verifier)
{
    const TypeFrame *frame = &verifier->frame;
    return frame->depth > 0 && type_sort(frame->stack[frame->depth - 1]) == SORT_UNINITIALIZED_THIS &&
           type_equals(member_class(verifier), verifier->this_type) &&
           verifier->questions->declares_field(verifier->questions, member_constant(verifier));
}

void field_access_check(Verifier *verifier)
{
    Opcode opcode = *current_instruction(verifier);
    Type type = type_of_descriptor(
        verifier, constant_member_descriptor(verifier->file, member_constant(verifier)).text);
    if (type_component(verifier, member_class(verifier)))
        verifier_reject(verifier, "Expecting reference to class, not array, in a field instruction");
    if (opcode == OP_PUTSTATIC || opcode == OP_PUTFIELD)
        frame_pop_as(verifier, type);
    if (opcode == OP_PUTFIELD && sets_own_field_early(verifier))
        frame_pop_reference(verifier);
    else if (opcode == OP_GETFIELD || opcode == OP_PUTFIELD)
        check_protected(verifier, frame_pop_as(verifier, member_class(verifier)));
    if (opcode == OP_GETSTATIC || opcode == OP_GETFIELD)
        frame_push(verifier, type);
}

static void check_construction(Verifier *verifier)
{
    Type object = frame_pop_reference(verifier);
    Type named = member_class(verifier);
    if (type_sort(object) == SORT_UNINITIALIZED_THIS) {
        if (!type_equals(named, verifier->this_type) && !type_equals(named, verifier->super_type))
            verifier_reject_type(verifier, "Bad <init> method call", named, verifier->this_type);
        frame_replace(verifier, object, verifier->this_type);
        verifier->frame.must_call_constructor = false;
        verifier->locals_version++;
        return;
    }
    if (type_sort(object) != SORT_UNINITIALIZED)
        verifier_reject(verifier, "Bad operand type when invoking <init>");
    Type made = type_of_class_constant(verifier, read_u2(verifier->code.bytes + type_detail(object) + 1));
    if (!type_equals(named, made))
        verifier_reject_type(verifier, "Call to wrong <init> method", named, made);
    check_protected(verifier, made);
    frame_replace(verifier, object, made);
}

static void check_special_receiver(Verifier *verifier)
{
    Type named = member_class(verifier);
    Utf8 name = verifier->names.items[type_detail(named)].text;
    if (!type_equals(named, verifier->this_type) &&
        !verifier->questions->has_direct_supertype(verifier->questions, name)) {
        if (!type_is_assignable(verifier, verifier->this_type, named))
            verifier_reject(
                verifier,
                "Bad invokespecial instruction: current class isn't assignable to reference class.");
        if (constant_tag(verifier->file, member_constant(verifier)) == TAG_INTERFACE_METHOD)
            verifier_reject(verifier, "Bad invokespecial instruction: interface method reference is in an "
                                      "indirect superinterface.");
    }
    frame_pop_as(verifier, verifier->this_type);
}

/* Returns the descriptor of the result. */
static const char *pop_arguments(Verifier *verifier, const char *descriptor)
{
    Type parameters[PARAMETER_LIMIT];
    uint32_t count = 0;
    const char *type = descriptor + 1;
    for (; *type != ')'; type = descriptor_skip_type(type)) {
        if (count == PARAMETER_LIMIT)
            verifier_reject(verifier, "Too many arguments");
        parameters[count++] = type_of_descriptor(verifier, type);
    }
    while (count > 0)
        frame_pop_as(verifier, parameters[--count]);
    return type + 1;
}

void call_check(Verifier *verifier)
{
    const uint8_t *at = current_instruction(verifier);
    const char *descriptor = constant_member_descriptor(verifier->file, member_constant(verifier)).text;
    if (*at == OP_INVOKEINTERFACE && (at[3] != descriptor_parameter_slots(descriptor) + 1 || at[4]))
        verifier_reject(verifier, "Inconsistent args count operand in invokeinterface");
    if (*at == OP_INVOKEDYNAMIC && (at[3] || at[4]))
        verifier_reject(verifier, "Third and fourth operand bytes of invokedynamic must be zero");
    const char *result = pop_arguments(verifier, descriptor);
    if (*at == OP_INVOKEVIRTUAL)
        check_protected(verifier, frame_pop_as(verifier, member_class(verifier)));
    else if (*at == OP_INVOKEINTERFACE)
        frame_pop_as(verifier, member_class(verifier));
    else if (*at == OP_INVOKESPECIAL && member_name(verifier).text[0] == '<')
        check_construction(verifier);
    else if (*at == OP_INVOKESPECIAL)
        check_special_receiver(verifier);
    if (*result != 'V')
        frame_push(verifier, type_of_descriptor(verifier, result));
}

/*
 * native_entries.c: the entries of hot methods that have no bytecode.
 *
 * An entry finds its method in eax, so all methods whose arguments have the same shape share one. Whatever
 * is unusual, it hands to the interpreter with the registers as they were.
 */
#include "jit/native_entries.h"

#include "classfile/descriptor.h"
#include "code/code_record.h"
#include "code/stubs.h"
#include "jit/routine_stubs.h"
#include "object/known.h"
#include "object/upcalls.h"

/* The arguments in the letters I (any word), J, F and D. */
typedef struct {
    char letters[UINT8_MAX + 1];
    uint32_t integer_count;
} Shape;

typedef struct {
    const Symbol *shape;
    Intrinsic intrinsic;
    CodeAddress code;
} SharedEntry;

/* Under code_lock. */
static VECTOR(SharedEntry) shared_entries;

static Shape shape_of(const Method *method)
{
    Shape shape = {};
    char *next = shape.letters;
    if (!method_is_static(method))
        *next++ = 'I';
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_skip_type(type))
        *next++ = strchr("JFD", *type) ? *type : 'I';
    for (const char *letter = shape.letters; *letter; letter++)
        shape.integer_count += *letter == 'I' || *letter == 'J';
    return shape;
}

void entry_call_function(Assembler *assembler, const void *function)
{
    emit_move_immediate(assembler, R11, (intptr_t)function);
    emit_call_indirect(assembler, in_register(R11));
}

/* ---- invokeBasic and the linkTo methods ---- */

static void load_field(Assembler *assembler, Register object, KnownField *field)
{
    emit_move(assembler, WIDTH_32, R10, at_object(object, (int32_t)known_offset(field)));
}

/* From the MemberName in r10 to its method in r10. */
static void load_member_method(Assembler *assembler)
{
    static KnownField method = KNOWN_FIELD("java/lang/invoke/MemberName", "method");
    load_field(assembler, R10, &method);
    emit_move(assembler, WIDTH_32, R10, at_object(R10, (int32_t)injected.resolved_method));
}

/* As class_select does, for the method in r10. Leaves the arguments and eax alone. */
static void select_for_receiver(Assembler *assembler, Label decline)
{
    const Operand index = at(R10, offsetof(Method, dispatch_index));
    Label done = label_new(assembler);
    Label interface = label_new(assembler);
    emit_alu_immediate(assembler, ALU_COMPARE, WIDTH_16, index, (int16_t)NO_DISPATCH_INDEX);
    emit_jump_if(assembler, IF_EQUAL, done);
    emit_move(assembler, WIDTH_32, R11, at_class_of(RDI));
    emit_move(assembler, WIDTH_64, RBX, at(R10, offsetof(Method, holder)));
    emit_load(assembler, KIND_CHAR, R10, index);
    emit_test_immediate(assembler, WIDTH_16, at(RBX, offsetof(Class, access)), ACCESS_INTERFACE);
    emit_jump_if(assembler, IF_NOT_EQUAL, interface);
    emit_unary(assembler, UNARY_NOT, WIDTH_64, in_register(R10));
    emit_move(assembler, WIDTH_32, R10, at_indexed(R11, R10, 2, 0));
    emit_jump(assembler, done);

    label_bind(assembler, interface);
    emit_move(assembler, WIDTH_32, R12, at(R11, offsetof(ClassHead, secondary_multiplier)));
    emit_binary(assembler, X86_MULTIPLY, WIDTH_32, R12, in_register(RBX));
    emit_shift_immediate(assembler, SHIFT_RIGHT_UNSIGNED, WIDTH_32, in_register(R12), SECONDARY_HASH_SHIFT);
    emit_alu(assembler, ALU_AND, WIDTH_32, R12, at(R11, offsetof(ClassHead, secondary_mask)));
    emit_alu(assembler, ALU_ADD, WIDTH_32, R12, at(R11, offsetof(ClassHead, secondary_table)));
    emit_alu(assembler, ALU_COMPARE, WIDTH_32, RBX, at(R12, offsetof(SecondarySlot, type)));
    emit_jump_if(assembler, IF_NOT_EQUAL, decline);
    emit_move(assembler, WIDTH_32, R12, at(R12, offsetof(SecondarySlot, methods)));
    emit_move(assembler, WIDTH_32, R10, at_indexed(R12, R10, 2, 0));
    label_bind(assembler, done);
}

static void write_forwarder(Assembler *assembler, const Method *method, Label decline)
{
    static KnownField form = KNOWN_FIELD("java/lang/invoke/MethodHandle", "form");
    static KnownField entry = KNOWN_FIELD("java/lang/invoke/LambdaForm", "vmentry");
    if (method->intrinsic != INTRINSIC_LINK_TO_STATIC) {
        emit_test(assembler, WIDTH_32, in_register(RDI), RDI);
        emit_jump_if(assembler, IF_EQUAL, decline);
    }
    if (method->intrinsic == INTRINSIC_INVOKE_BASIC) {
        load_field(assembler, RDI, &form);
        load_field(assembler, R10, &entry);
    } else {
        ArgumentCursor last = { .integers = shape_of(method).integer_count - 1 };
        emit_move(assembler, WIDTH_32, R10, argument_next(&last, KIND_REFERENCE));
    }
    load_member_method(assembler);
    if (method->intrinsic == INTRINSIC_LINK_TO_VIRTUAL || method->intrinsic == INTRINSIC_LINK_TO_INTERFACE)
        select_for_receiver(assembler, decline);
    emit_copy(assembler, WIDTH_32, RAX, R10);
    emit_jump_indirect(assembler, at(RAX, offsetof(MethodHead, entry)));
}

/* ---- Native methods ---- */

static void write_attempt(Assembler *assembler, CodeAddress function)
{
    /* An odd number, which aligns the stack. No shortcut has a sixth argument. */
    static const Register kept[] = { RAX, RDI, RSI, RDX, RCX, R8, R9 };
    Label declined = label_new(assembler);
    for (uint32_t i = 0; i < COUNT_OF(kept); i++)
        emit_push(assembler, kept[i]);
    entry_call_function(assembler, function);
    emit_test(assembler, WIDTH_32, in_register(RDX), RDX);
    emit_short_jump_if(assembler, IF_EQUAL, declined);
    emit_alu_immediate(assembler, ALU_ADD, WIDTH_64, in_register(RSP), COUNT_OF(kept) * sizeof(Slot));
    emit_return(assembler);
    label_bind(assembler, declined);
    for (uint32_t i = COUNT_OF(kept); i-- > 0;)
        emit_pop(assembler, kept[i]);
}

static void store_arguments(Assembler *assembler, const Method *method)
{
    Shape shape = shape_of(method);
    ArgumentCursor cursor = {};
    uint32_t slot = 0;
    for (const char *letter = shape.letters; *letter; letter++) {
        Kind kind = kind_of_letter(*letter);
        Operand place = argument_next(&cursor, kind);
        if (place.form != OPERAND_REGISTER)
            emit_move(assembler, WIDTH_64, R10, place);
        Register source = place.form == OPERAND_REGISTER ? place.base : R10;
        emit_store(assembler, register_is_vector(source) ? KIND_DOUBLE : KIND_LONG,
                   at(RBP, frame_local_offset(slot)), source);
        slot += kind_slots(kind);
    }
}

#define IN_STATE(field) \
    at(RBP, (int32_t)offsetof(InterpreterState, field) - (int32_t)sizeof(InterpreterState))

/* Builds the very frame that the interpreter would have, which can therefore also finish it. */
static void build_frame(Assembler *assembler, const Method *method)
{
    store_arguments(assembler, method);
    emit_move(assembler, WIDTH_64, R10, at(RAX, offsetof(Method, body)));
    emit_store(assembler, KIND_INT, IN_STATE(body), R10);
    emit_move(assembler, WIDTH_32, R10, at(R10, offsetof(MethodBody, instructions)));
    emit_store(assembler, KIND_INT, IN_STATE(instruction), R10);
    emit_store_immediate(assembler, WIDTH_32, IN_STATE(extent), (int32_t)method->body->empty_extent);
    emit_store(assembler, KIND_LONG, AT_THREAD(top.frame), RBP);
    emit_store(assembler, KIND_LONG, AT_THREAD(top.stack_pointer), RSP);
    emit_move_immediate(assembler, R10, (intptr_t)stub_return_to_interpreter);
    emit_store(assembler, KIND_LONG, AT_THREAD(top.pc), R10);
}

static void return_result(Assembler *assembler, const Method *method, Label thrown)
{
    emit_alu_immediate(assembler, ALU_COMPARE, WIDTH_32, AT_THREAD(exception), 0);
    emit_jump_if(assembler, IF_NOT_EQUAL, thrown);
    emit_copy(assembler, WIDTH_64, XMM0, RAX);
    if (kind_slots(method->result) == 1)
        emit_move(assembler, WIDTH_32, RAX, in_register(RAX));
    sequence_leave_frame(assembler);
}

static void write_native_call(Assembler *assembler, const Method *method, Label decline)
{
    Label overflow = label_new(assembler);
    Label thrown = label_new(assembler);
    sequence_enter_frame(assembler, method->body->frame_size, overflow);
    build_frame(assembler, method);
    emit_move(assembler, WIDTH_64, RSP, AT_THREAD(c_stack_pointer));
    if (native_is_plain_jni(method)) {
        Label unusual = label_new(assembler);
        jni_entry_write_call(assembler, method, unusual);
        return_result(assembler, method, thrown);
        label_bind(assembler, unusual);
    }
    emit_copy(assembler, WIDTH_64, RDI, THREAD_REGISTER);
    emit_copy(assembler, WIDTH_32, RSI, RAX);
    emit_load_address(assembler, WIDTH_64, RDX, at(RBP, frame_local_offset(0)));
    entry_call_function(assembler, (const void *)native_call);
    return_result(assembler, method, thrown);

    label_bind(assembler, thrown);
    stub_jump_far(assembler, stub_resume);
    label_bind(assembler, overflow);
    emit_leave(assembler);
    emit_jump(assembler, decline);
}

/* ---- Installing ---- */

static bool is_forwarder(const Method *method)
{
    return method->intrinsic >= INTRINSIC_INVOKE_BASIC && method->intrinsic <= INTRINSIC_LINK_TO_INTERFACE;
}

static void write_entry(Assembler *assembler, uint32_t narrow_method)
{
    const Method *method = FROM_LOW_ADDRESS(const Method, narrow_method);
    Label decline = label_new(assembler);
    if (native_shortcut_for(method).function)
        write_attempt(assembler, native_shortcut_for(method).function);
    if (is_forwarder(method))
        write_forwarder(assembler, method, decline);
    else
        write_native_call(assembler, method, decline);
    label_bind(assembler, decline);
    stub_jump_far(assembler, stub_interpret);
}

/* A call of a JNI function also depends on which arguments are references, and on the result's width. */
static const char *describe_shape(Arena *arena, const Method *method)
{
    if (!native_is_plain_jni(method))
        return arena_format(arena, "(%s)%u", shape_of(method).letters, kind_slots(method->result));
    const char *text = method_is_static(method) ? "static JNI (" : "JNI (";
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_skip_type(type))
        text = arena_format(arena, "%s%c", text, *type == '[' ? 'L' : *type);
    return arena_format(arena, "%s)%u", text, method->result);
}

static CodeAddress shared_entry_for(const Method *method)
{
    SCRATCH_ARENA(arena);
    const Symbol *shape = symbol_of(describe_shape(&arena, method));
    Intrinsic intrinsic =
        is_forwarder(method) || native_shortcut_for(method).function ? method->intrinsic : INTRINSIC_NONE;
    HOLD(&code_lock);
    VECTOR_FOR_EACH (entry, &shared_entries) {
        if (entry->shape == shape && entry->intrinsic == intrinsic)
            return entry->code;
    }
    const char *name =
        arena_format(&arena, "%s entry %s", intrinsic ? method->name->text : "native", shape->text);
    CodeAddress code = stub_install(name, write_entry, low_address(method));
    if (code)
        VECTOR_APPEND(MEMORY_CODE, &shared_entries, { shape, intrinsic, code });
    return code;
}

void native_entry_install(Method *method)
{
    if (method->access & (ACCESS_ABSTRACT | ACCESS_SYNCHRONIZED))
        return;
    NativeShortcut shortcut = native_shortcut_for(method);
    CodeAddress entry =
        shortcut.function && !shortcut.can_decline ? shortcut.function : shared_entry_for(method);
    if (entry)
        method->head.entry = entry;
}

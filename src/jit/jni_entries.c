/*
 * jni_entries.c: the rest of a native method's entry, where it calls a JNI function with no C in between.
 * It does what call_through_jni does. The method's frame has been built, and rsp is on the C stack.
 */
#include "classfile/descriptor.h"
#include "jit/native_entries.h"
#include "jit/routine_stubs.h"
#include "object/upcalls.h"
#include "thread/thread.h"

/* C preserves these. */
constexpr Register OLD_HANDLE_TOP = RBX;
constexpr Register FUNCTION = R12;
constexpr Register RESULT = R13;

#define IN_THREAD(field) at(THREAD_REGISTER, offsetof(Thread, field))

static void push_class_handle(Assembler *assembler)
{
    emit_move(assembler, WIDTH_64, R10, at(RAX, offsetof(Method, holder)));
    emit_move(assembler, WIDTH_32, R10, at(R10, offsetof(ClassHead, mirror)));
    emit_store(assembler, KIND_REFERENCE, at(OLD_HANDLE_TOP, 0), R10);
    emit_alu_immediate(assembler, ALU_ADD, WIDTH_64, IN_THREAD(handle_top), sizeof(Reference));
}

static void become_safe(Assembler *assembler)
{
    Label done = label_new(assembler);
    emit_store_immediate(assembler, WIDTH_32, IN_THREAD(state), THREAD_SAFE);
    emit_alu_immediate(assembler, ALU_COMPARE, WIDTH_64, AT_THREAD(stack_limit), (int32_t)STOP_REQUESTED);
    emit_short_jump_if(assembler, IF_NOT_EQUAL, done);
    entry_call_function(assembler, (const void *)pause_note_safe);
    label_bind(assembler, done);
}

static void become_running(Assembler *assembler)
{
    Label done = label_new(assembler);
    emit_move_immediate(assembler, RAX, THREAD_RUNNING);
    emit_binary(assembler, X86_EXCHANGE, WIDTH_32, RAX, IN_THREAD(state));
    emit_move(assembler, WIDTH_64, RAX, AT_THREAD(stack_limit));
    emit_alu(assembler, ALU_COMPARE, WIDTH_64, RAX, IN_THREAD(real_stack_limit));
    emit_short_jump_if(assembler, IF_EQUAL, done);
    emit_copy(assembler, WIDTH_64, RDI, THREAD_REGISTER);
    entry_call_function(assembler, (const void *)routine_POLL);
    label_bind(assembler, done);
}

/* A reference's handle is its place in the frame. The collector may be changing that, but not to or from
 * null. */
static void load_argument(Assembler *assembler, Kind kind, Register target, Operand place)
{
    if (kind != KIND_REFERENCE) {
        emit_load(assembler, register_is_vector(target) ? KIND_DOUBLE : KIND_LONG, target, place);
        return;
    }
    emit_move(assembler, WIDTH_32, R11, place);
    emit_load_address(assembler, WIDTH_64, target, place);
    emit_test(assembler, WIDTH_32, in_register(R11), R11);
    emit_move_if(assembler, IF_EQUAL, WIDTH_64, target, in_register(R11));
}

static void pass_arguments(Assembler *assembler, const Method *method)
{
    uint32_t slot = !method_is_static(method);
    int32_t stack_offset = 0;
    ArgumentCursor cursor = { .integers = 2 };
    emit_alu_immediate(assembler, ALU_SUBTRACT, WIDTH_64, in_register(RSP),
                       (int32_t)align_up(method->argument_slots * sizeof(Slot), FRAME_ALIGNMENT));
    emit_load_address(assembler, WIDTH_64, RDI, IN_THREAD(jni));
    emit_load_address(assembler, WIDTH_64, RSI,
                      slot ? at(RBP, frame_local_offset(0)) : at(OLD_HANDLE_TOP, 0));
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_skip_type(type)) {
        Kind kind = kind_of_letter(*type);
        Operand place = argument_next(&cursor, kind);
        bool is_in_register = place.form == OPERAND_REGISTER;
        load_argument(assembler, kind, is_in_register ? place.base : R10, at(RBP, frame_local_offset(slot)));
        if (!is_in_register) {
            emit_store(assembler, KIND_LONG, at(RSP, stack_offset), R10);
            stack_offset += sizeof(Slot);
        }
        slot += kind_slots(kind);
    }
}

static void convert_result(Assembler *assembler, Kind kind)
{
    if (kind == KIND_REFERENCE) {
        Label done = label_new(assembler);
        emit_move_immediate(assembler, RAX, 0);
        emit_alu_immediate(assembler, ALU_COMPARE, WIDTH_32, AT_THREAD(exception), 0);
        emit_short_jump_if(assembler, IF_NOT_EQUAL, done);
        emit_test(assembler, WIDTH_64, in_register(RESULT), RESULT);
        emit_short_jump_if(assembler, IF_EQUAL, done);
        emit_move(assembler, WIDTH_32, RAX, at(RESULT, 0));
        label_bind(assembler, done);
    } else if (kind == KIND_BOOLEAN) {
        emit_test_immediate(assembler, WIDTH_32, in_register(RESULT), UINT8_MAX);
        emit_set_if(assembler, IF_NOT_EQUAL, RAX);
    } else if (kind == KIND_BYTE || kind == KIND_CHAR || kind == KIND_SHORT) {
        emit_load(assembler, kind, RAX, in_register(RESULT));
    } else {
        emit_copy(assembler, WIDTH_64, RAX, RESULT);
    }
}

void jni_entry_write_call(Assembler *assembler, const Method *method, Label unusual)
{
    emit_move(assembler, WIDTH_64, FUNCTION, at(RAX, offsetof(Method, native)));
    emit_test(assembler, WIDTH_64, in_register(FUNCTION), FUNCTION);
    emit_jump_if(assembler, IF_EQUAL, unusual);
    emit_move(assembler, WIDTH_64, OLD_HANDLE_TOP, IN_THREAD(handle_top));
    emit_alu(assembler, ALU_COMPARE, WIDTH_64, OLD_HANDLE_TOP, IN_THREAD(handle_end));
    emit_jump_if(assembler, IF_EQUAL, unusual);
    if (method_is_static(method))
        push_class_handle(assembler);
    become_safe(assembler);
    pass_arguments(assembler, method);
    emit_call_indirect(assembler, in_register(FUNCTION));
    emit_copy(assembler, WIDTH_64, RESULT, kind_is_floating(method->result) ? XMM0 : RAX);
    become_running(assembler);
    convert_result(assembler, method->result);
    emit_store(assembler, KIND_LONG, IN_THREAD(handle_top), OLD_HANDLE_TOP);
}

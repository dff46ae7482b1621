/* java_call.c: calling Java from C. The callee returns into an entry frame, whose only instruction exits. */
#include "classfile/descriptor.h"
#include "heap/heap.h"
#include "interpret/machine.h"
#include "link/loader.h"
#include "link/resolve.h"

/* It looks like an invoke followed by an exit. Frames name code by a low address. */
static uint32_t entry_code(void)
{
    static const uint8_t code[] = { OP_INVOKESTATIC, 0, 0, QUICK_EXIT };
    static _Atomic uint32_t address;
    if (UNLIKELY(!address))
        address = low_address(metadata_copy(&boot_loader->group->metadata, code, sizeof code));
    return address;
}

FrameLink *java_push_entry_frame(const Thread *thread)
{
    FrameLink *entry =
        (FrameLink *)align_down((uintptr_t)thread->head.top.stack_pointer, FRAME_ALIGNMENT) - 1;
    *entry = (FrameLink){ thread->head.top.frame, thread->head.top.pc };
    *frame_state(entry) =
        (InterpreterState){ .instruction = entry_code(),
                            .extent = (uint32_t)-frame_local_offset(ENTRY_FRAME_LOCALS - 1) };
    *frame_saved_anchor(entry) = thread->head.top;
    return entry;
}

static void pass_arguments(const Method *method, Handle receiver, const Value *arguments, Slot *slot)
{
    if (!method_is_static(method))
        *slot-- = slot_of_object(handle_get(receiver));
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_skip_type(type)) {
        Kind kind = kind_of_letter(*type);
        if (kind == KIND_REFERENCE)
            *slot = slot_of_object(handle_get(arguments->handle));
        else
            *slot = kind_slots(kind) == 2 ? slot_of_long(arguments->j) : slot_of_int(arguments->i);
        slot -= kind_slots(kind);
        arguments++;
    }
}

static Value call(Thread *thread, Method *method, Handle receiver, const Value *arguments)
{
    if (UNLIKELY(thread_c_stack_is_short(thread))) {
        throw_stack_overflow(thread);
        return (Value){ .j = 0 };
    }
    MethodBody *body = method_decode(thread, method);
    if (!body)
        return (Value){ .j = 0 };
    FrameLink *entry = java_push_entry_frame(thread);
    FrameLink *frame = (FrameLink *)((uint8_t *)entry - ENTRY_FRAME_SIZE) - 1;
    *frame = (FrameLink){ entry, stub_return_to_interpreter };
    pass_arguments(method, receiver, arguments, frame_local(frame, 0));
    stub_run_java(thread, frame, body);
    thread->head.top = *frame_saved_anchor(entry);

    Slot result = *frame_local(entry, ENTRY_FRAME_LOCALS);
    if (thread_has_exception(thread) || method->result == KIND_VOID)
        return (Value){ .j = 0 };
    if (method->result == KIND_REFERENCE)
        return (Value){ .handle = handle_new(thread, slot_object(result)) };
    return (Value){ .j = result.j };
}

void java_resume(Thread *thread)
{
    stub_run_java(thread, nullptr, nullptr);
}

Value java_call(Thread *thread, Method *method, const Value *arguments)
{
    if (!method_is_static(method))
        return call(thread, method, arguments[0].handle, arguments + 1);
    if (!class_initialize(thread, method->holder))
        return (Value){ .j = 0 };
    return call(thread, method, (Handle){}, arguments);
}

Value java_call_virtual(Thread *thread, Method *method, const Value *arguments)
{
    const Object *receiver = handle_get(arguments[0].handle);
    Method *selected = receiver ? class_select(object_class(receiver), method) : nullptr;
    if (selected)
        return call(thread, selected, arguments[0].handle, arguments + 1);
    if (receiver)
        throw_not_implementing(thread, object_class(receiver), method->holder);
    else
        throw_new(thread, EXCEPTION_NULL_POINTER, nullptr);
    return (Value){ .j = 0 };
}

Handle java_construct(Thread *thread, Method *constructor, const Value *arguments)
{
    if (!class_initialize(thread, constructor->holder))
        return (Handle){};
    Handle object = handle_new(thread, heap_new_instance(thread, constructor->holder));
    if (object.slot)
        call(thread, constructor, object, arguments);
    return thread_has_exception(thread) ? (Handle){} : object;
}

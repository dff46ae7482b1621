/* foreign_downcalls_x86_64.c: Java calling C through java.lang.foreign. */
#include "code/stack_walker.h"
#include "jdk/boxing.h"
#include "jdk/foreign.h"

#include <errno.h>

/* Loads the registers, pushes the stack, calls, and stores the result registers. */
void stub_downcall(NativeFunction target, ForeignRegisters *registers, const Slot *stack, size_t stack_slots);

static Slot make_downcall(Thread *, Arguments arguments)
{
    ForeignSignature *signature = foreign_signature_new(
        argument_object(arguments, 0), argument_object(arguments, 2), argument_object(arguments, 3));
    signature->captures_errno = argument(arguments, 5).i != 0;
    signature->is_critical = !argument(arguments, 6).i;
    return result_long((intptr_t)signature);
}

static Slot free_downcall(Thread *, Arguments arguments)
{
    foreign_signature_release((ForeignSignature *)argument(arguments, 0).j);
    return result_int(true);
}

static void place_arguments(const ForeignSignature *signature, Arguments arguments, ForeignValues *values)
{
    int32_t slot = 0;
    for (uint32_t i = 0; i < signature->argument_count; i++) {
        Place place = signature->arguments[i];
        Slot value = argument(arguments, slot);
        if (place.kind == KIND_REFERENCE)
            value.bits = (uintptr_t)reference_decode(value.reference);
        if (place.sort == PLACE_OFFSET)
            foreign_slot(values, signature->arguments[i - 1])->j += value.j;
        else
            *foreign_slot(values, place) = value;
        slot += kind_slots(place.kind);
    }
}

static Slot take_result(const ForeignSignature *signature, ForeignValues *values)
{
    if (signature->result_count == 1) {
        Value value = value_load(signature->result, foreign_slot(values, signature->results[0]));
        return kind_slots(signature->result) == 2 ? result_long(value.j) : result_int(value.i);
    }
    Slot *buffer = (Slot *)values->special[SPECIAL_RESULT_BUFFER].j;
    for (uint32_t i = 0; i < signature->result_count; i++) {
        *buffer = *foreign_slot(values, signature->results[i]);
        buffer += result_buffer_stride(signature->results[i]);
    }
    return RESULT_VOID;
}

/* The last argument is the NativeEntryPoint, which keeps the signature alive. */
static Slot link_to_native(Thread *thread, Arguments arguments)
{
    const Method *method = frame_body(thread->head.top.frame)->method;
    const ForeignSignature *signature =
        OBJECT_FIELD(const ForeignSignature *, argument_object(arguments, method->argument_slots - 1),
                     FIELD_OFFSET("jdk/internal/foreign/abi/NativeEntryPoint", "downcallStubAddress"));
    Slot stack[ARGUMENT_LIMIT];
    ForeignValues values;
    values.stack = stack;
    place_arguments(signature, arguments, &values);
    if (!signature->is_critical)
        thread_become_safe(thread);
    stub_downcall((NativeFunction)values.special[SPECIAL_TARGET].j, &values.registers, stack,
                  signature->stack_slots);
    if (signature->captures_errno)
        *(int32_t *)values.special[SPECIAL_STATE_BUFFER].j = errno;
    if (!signature->is_critical)
        thread_become_running(thread);
    return take_result(signature, &values);
}

// clang-format off
BUILTINS(entry_point_builtins, "jdk/internal/foreign/abi/NativeEntryPoint",
    { "makeDowncallStub", nullptr, make_downcall },
    { "freeDowncallStub0", nullptr, free_downcall });

BUILTINS(native_linker_builtins, "java/lang/invoke/MethodHandle", { "linkToNative", nullptr, link_to_native });
// clang-format on

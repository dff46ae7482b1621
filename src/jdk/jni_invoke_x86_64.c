/* jni_invoke_x86_64.c: sorts the arguments into registers and stack slots, for a stub to make the call. */
#include "classfile/descriptor.h"
#include "jdk/jni_invoke.h"

/* The C convention's arguments. native_call_x86_64.S reads this. */
typedef struct {
    Slot integers[INTEGER_ARGUMENT_REGISTERS];
    Slot floats[FLOATING_ARGUMENT_REGISTERS];
    size_t stack_count;
    Slot stack[ARGUMENT_LIMIT];
} NativeArguments;

NativeResult stub_call_native(NativeFunction function, const NativeArguments *arguments);

NativeResult jni_invoke(const Method *method, NativeFunction function, const Slot *values)
{
    NativeArguments native;
    uint32_t integer_count = 0;
    uint32_t float_count = 0;
    while (integer_count < JNI_LEADING_VALUES)
        native.integers[integer_count++] = *values++;
    native.stack_count = 0;
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_skip_type(type)) {
        bool is_floating = *type == 'F' || *type == 'D';
        if (is_floating && float_count < FLOATING_ARGUMENT_REGISTERS)
            native.floats[float_count++] = *values++;
        else if (!is_floating && integer_count < INTEGER_ARGUMENT_REGISTERS)
            native.integers[integer_count++] = *values++;
        else
            native.stack[native.stack_count++] = *values++;
    }
    return stub_call_native(function, &native);
}

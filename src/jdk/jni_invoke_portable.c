/* jni_invoke_portable.c: the call goes through libffi. */
#include "classfile/descriptor.h"
#include "jdk/jni_invoke.h"

#include <ffi.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a narrow value must start where its slot does");

static ffi_type *type_of(Kind kind)
{
    static ffi_type *const types[KIND_COUNT] = {
        [KIND_BOOLEAN] = &ffi_type_uint8,     [KIND_BYTE] = &ffi_type_sint8,
        [KIND_CHAR] = &ffi_type_uint16,       [KIND_SHORT] = &ffi_type_sint16,
        [KIND_INT] = &ffi_type_sint32,        [KIND_LONG] = &ffi_type_sint64,
        [KIND_FLOAT] = &ffi_type_float,       [KIND_DOUBLE] = &ffi_type_double,
        [KIND_REFERENCE] = &ffi_type_pointer, [KIND_VOID] = &ffi_type_void,
    };
    return types[kind];
}

NativeResult jni_invoke(const Method *method, NativeFunction function, const Slot *values)
{
    ffi_type *types[JNI_LEADING_VALUES + ARGUMENT_LIMIT];
    const void *addresses[JNI_LEADING_VALUES + ARGUMENT_LIMIT];
    uint32_t count = 0;
    while (count < JNI_LEADING_VALUES)
        types[count++] = &ffi_type_pointer;
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_skip_type(type))
        types[count++] = type_of(kind_of_letter(*type));
    for (uint32_t i = 0; i < count; i++)
        addresses[i] = &values[i];
    ffi_cif interface;
    CHECK(ffi_prep_cif(&interface, FFI_DEFAULT_ABI, count, type_of(method->result), types) == FFI_OK);
    Slot result = {};
    ffi_call(&interface, function, &result, (void **)addresses);
    return (NativeResult){ result.bits, result.d };
}

/* fallback_linker.c: libfallbackLinker, through which java.lang.foreign calls libffi when the VM has no stubs
 * for it. */
#include <errno.h>
#include <ffi.h>
#include <jni.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define NATIVE(Result, name, ...)                                               \
    JNIEXPORT Result Java_jdk_internal_foreign_abi_fallback_LibFallback_##name( \
        [[maybe_unused]] JNIEnv *env, [[maybe_unused]] jclass class __VA_OPT__(, ) __VA_ARGS__)

#define CONSTANT(Result, name, value) \
    NATIVE(Result, name)              \
    {                                 \
        return (Result)(value);       \
    }

/* As CapturableState numbers it. */
constexpr jint CAPTURES_ERRNO = 1 << 2;

static JavaVM *vm;
static jclass library;
static jmethodID upcall;

CONSTANT(jlong, sizeofCif, sizeof(ffi_cif))
CONSTANT(jint, ffi_1default_1abi, FFI_DEFAULT_ABI)
CONSTANT(jshort, ffi_1type_1struct, FFI_TYPE_STRUCT)
CONSTANT(jlong, ffi_1type_1void, &ffi_type_void)
CONSTANT(jlong, ffi_1type_1uint8, &ffi_type_uint8)
CONSTANT(jlong, ffi_1type_1sint8, &ffi_type_sint8)
CONSTANT(jlong, ffi_1type_1uint16, &ffi_type_uint16)
CONSTANT(jlong, ffi_1type_1sint16, &ffi_type_sint16)
CONSTANT(jlong, ffi_1type_1uint32, &ffi_type_uint32)
CONSTANT(jlong, ffi_1type_1sint32, &ffi_type_sint32)
CONSTANT(jlong, ffi_1type_1uint64, &ffi_type_uint64)
CONSTANT(jlong, ffi_1type_1sint64, &ffi_type_sint64)
CONSTANT(jlong, ffi_1type_1float, &ffi_type_float)
CONSTANT(jlong, ffi_1type_1double, &ffi_type_double)
CONSTANT(jlong, ffi_1type_1pointer, &ffi_type_pointer)
CONSTANT(jint, ffi_1sizeof_1short, sizeof(short))
CONSTANT(jint, ffi_1sizeof_1int, sizeof(int))
CONSTANT(jint, ffi_1sizeof_1long, sizeof(long))
CONSTANT(jint, ffi_1sizeof_1wchar, sizeof(wchar_t))
CONSTANT(jint, alignof_1long_1long, alignof(long long))
CONSTANT(jint, alignof_1double, alignof(double))

NATIVE(jboolean, init)
{
    library = (*env)->NewGlobalRef(env, class);
    upcall = (*env)->GetStaticMethodID(env, class, "doUpcall", "(JJLjava/lang/invoke/MethodHandle;)V");
    return upcall && (*env)->GetJavaVM(env, &vm) == JNI_OK;
}

NATIVE(jint, ffi_1prep_1cif, ffi_cif *interface, jint abi, jint count, ffi_type *result, ffi_type **types)
{
    return (jint)ffi_prep_cif(interface, (ffi_abi)abi, (unsigned int)count, result, types);
}

NATIVE(jint, ffi_1prep_1cif_1var, ffi_cif *interface, jint abi, jint fixed_count, jint count,
       ffi_type *result, ffi_type **types)
{
    return (jint)ffi_prep_cif_var(interface, (ffi_abi)abi, (unsigned int)fixed_count, (unsigned int)count,
                                  result, types);
}

NATIVE(jint, ffi_1get_1struct_1offsets, jint abi, ffi_type *type, size_t *offsets)
{
    return (jint)ffi_get_struct_offsets((ffi_abi)abi, type, offsets);
}

typedef struct {
    jarray array;
    uint8_t *elements;
} Pin;

static Pin pin(JNIEnv *env, jarray array)
{
    return (Pin){ array, array ? (*env)->GetPrimitiveArrayCritical(env, array, nullptr) : nullptr };
}

static void unpin(JNIEnv *env, Pin pinned)
{
    if (pinned.array)
        (*env)->ReleasePrimitiveArrayCritical(env, pinned.array, pinned.elements, 0);
}

/* An argument that lies in an array comes as its offset in the elements, and so does the state. */
NATIVE(void, doDowncall, ffi_cif *interface, void (*function)(void), void *result, uintptr_t **values,
       jarray state_array, uintptr_t state, jint state_mask, jobjectArray arrays, jint count)
{
    Pin pins[count + 1];
    memset(pins, 0, sizeof pins);
    for (jint i = 0; arrays && i < count; i++) {
        pins[i] = pin(env, (*env)->GetObjectArrayElement(env, arrays, i));
        if (pins[i].array)
            *values[i] += (uintptr_t)pins[i].elements;
    }
    pins[count] = pin(env, state_array);
    ffi_call(interface, function, result, (void **)values);
    if (state_mask & CAPTURES_ERRNO)
        *(int32_t *)((uintptr_t)pins[count].elements + state) = errno;
    for (jint i = 0; i <= count; i++)
        unpin(env, pins[i]);
}

static void call_java(ffi_cif *, void *result, void **values, void *target)
{
    JNIEnv *env = nullptr;
    bool is_stranger = (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8) != JNI_OK;
    if (is_stranger && (*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&env, nullptr) != JNI_OK)
        abort();
    (*env)->CallStaticVoidMethod(env, library, upcall, (jlong)result, (jlong)values, (jobject)target);
    if (is_stranger)
        (*vm)->DetachCurrentThread(vm);
}

NATIVE(jint, createClosure, ffi_cif *interface, jobject target, jlongArray results)
{
    void *code = nullptr;
    ffi_closure *closure = ffi_closure_alloc(sizeof *closure, &code);
    if (!closure)
        return FFI_BAD_TYPEDEF;
    jobject kept = (*env)->NewGlobalRef(env, target);
    const jlong addresses[] = { (jlong)closure, (jlong)code, (jlong)kept };
    (*env)->SetLongArrayRegion(env, results, 0, sizeof addresses / sizeof *addresses, addresses);
    return (jint)ffi_prep_closure_loc(closure, interface, call_java, kept, code);
}

NATIVE(void, freeClosure, ffi_closure *closure, jobject target)
{
    (*env)->DeleteGlobalRef(env, target);
    ffi_closure_free(closure);
}

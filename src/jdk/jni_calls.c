/* jni_calls.c: JNI's calls, which come in every result type, three ways to dispatch and three to pass. */
#include "classfile/descriptor.h"
#include "jdk/boxing.h"
#include "jdk/jni_table.h"
#include "jdk/reflection.h"
#include "jdk/support.h"

#include <stdarg.h>

typedef enum : uint8_t {
    CALL_VIRTUAL,
    CALL_EXACT,
    CALL_STATIC,
    CALL_CONSTRUCTOR, /* the receiver is the class to make an instance of */
} CallStyle;

typedef struct {
    JNIEnv *env;
    CallStyle style;
    jobject receiver;
    jmethodID method;
} Call;

static const char *parameters_of(Call call)
{
    return ((const Method *)call.method)->descriptor->text + 1;
}

/* values[0] is left for the receiver. Native code often calls on with an exception pending, which stays. */
static Value run(Thread *thread, Call call, Value *values)
{
    Method *method = (Method *)call.method;
    Handle pending = handle_new(thread, thread_take_exception(thread));
    Value result = { .j = 0 };
    values[0].handle = handle_of_jni(call.receiver);
    if (call.style == CALL_STATIC) {
        result = java_call(thread, method, values + 1);
    } else if (call.style == CALL_CONSTRUCTOR) {
        result.handle = handle_new(thread, reflect_allocate(thread, class_of_jni(call.receiver)));
        values[0] = result;
        if (result.handle.slot)
            java_call(thread, method, values);
    } else if (require_object(thread, object_of_jni(call.receiver))) {
        result = (call.style == CALL_VIRTUAL ? java_call_virtual : java_call)(thread, method, values);
    }
    if (thread_has_exception(thread))
        return (Value){ .j = 0 };
    thread_throw(thread, handle_get(pending));
    return result;
}

/* Of the handles that the call makes, only its result's stays. */
static Value perform(Call call, Value *values)
{
    ENTER_VM(call.env);
    HandleScope scope = { thread, thread->handle_top };
    Value result = run(thread, call, values);
    bool gives_object =
        call.style == CALL_CONSTRUCTOR || ((const Method *)call.method)->result == KIND_REFERENCE;
    const Object *object = gives_object ? handle_get(result.handle) : nullptr;
    handle_scope_end(&scope);
    return gives_object ? (Value){ .handle = handle_of_jni(jni_new_local(thread, object)) } : result;
}

static Value call_with_array(Call call, const jvalue *given)
{
    Value values[ARGUMENT_LIMIT];
    Value *next = values + 1;
    for (const char *type = parameters_of(call); *type != ')'; type = descriptor_skip_type(type))
        *next++ = value_load(kind_of_letter(*type), given++);
    return perform(call, values);
}

static Value call_with_list(Call call, va_list given)
{
    Value values[ARGUMENT_LIMIT];
    Value *next = values + 1;
    for (const char *type = parameters_of(call); *type != ')'; type = descriptor_skip_type(type), next++) {
        Kind kind = kind_of_letter(*type);
        if (kind == KIND_REFERENCE)
            next->handle = handle_of_jni(va_arg(given, jobject));
        else if (kind == KIND_LONG)
            next->j = va_arg(given, jlong);
        else if (kind == KIND_DOUBLE)
            next->d = va_arg(given, double);
        else if (kind == KIND_FLOAT)
            next->f = (float)va_arg(given, double);
        else
            *next = value_load(kind, &(jint){ va_arg(given, jint) });
    }
    return perform(call, values);
}

/* `finish` ends the function, given the Value `result`. The rest are the parameters before the method. */
#define CALLS(name, Type, finish, style, ...)                                            \
    static Type name##A(JNIEnv *env, __VA_ARGS__, jmethodID method, const jvalue *given) \
    {                                                                                    \
        Value result = call_with_array((Call){ env, style, receiver, method }, given);   \
        finish;                                                                          \
    }                                                                                    \
    static Type name##V(JNIEnv *env, __VA_ARGS__, jmethodID method, va_list given)       \
    {                                                                                    \
        Value result = call_with_list((Call){ env, style, receiver, method }, given);    \
        finish;                                                                          \
    }                                                                                    \
    static Type name(JNIEnv *env, __VA_ARGS__, jmethodID method, ...)                    \
    {                                                                                    \
        va_list given;                                                                   \
        va_start(given);                                                                 \
        Value result = call_with_list((Call){ env, style, receiver, method }, given);    \
        va_end(given);                                                                   \
        finish;                                                                          \
    }

#define ALL_CALLS(Name, Type, finish)                                                       \
    CALLS(Call##Name##Method, Type, finish, CALL_VIRTUAL, jobject receiver)                 \
    CALLS(CallNonvirtual##Name##Method, Type, finish, CALL_EXACT, jobject receiver, jclass) \
    CALLS(CallStatic##Name##Method, Type, finish, CALL_STATIC, jclass receiver)

#define X(Name, Type, kind, member) ALL_CALLS(Name, Type, return (Type)result.member)
JNI_PRIMITIVES(X)
#undef X
ALL_CALLS(Object, jobject, return handle_to_jni(result.handle))
ALL_CALLS(Void, void, (void)result)
CALLS(NewObject, jobject, return handle_to_jni(result.handle), CALL_CONSTRUCTOR, jclass receiver)

static jobject allocate_object(JNIEnv *env, jclass class)
{
    ENTER_VM(env);
    return jni_new_local(thread, reflect_allocate(thread, class_of_jni(class)));
}

#define FILL(name)                   \
    jni_functions.name = name;       \
    jni_functions.name##A = name##A; \
    jni_functions.name##V = name##V;

#define FILL_ALL(Name, ...) \
    FILL(Call##Name##Method) FILL(CallNonvirtual##Name##Method) FILL(CallStatic##Name##Method)

JNI_ENTRIES
{
    jni_functions.AllocObject = allocate_object;
    JNI_PRIMITIVES(FILL_ALL)
    FILL_ALL(Object)
    FILL_ALL(Void)
    FILL(NewObject)
}

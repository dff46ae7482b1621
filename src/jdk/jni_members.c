/* jni_members.c: JNI's ids of methods and fields, and the registering of native methods. */
#include "base/log.h"
#include "jdk/jni_table.h"
#include "jdk/reflection.h"
#include "jdk/support.h"
#include "link/resolve.h"
#include "object/agent_events.h"

static jmethodID find_method(JNIEnv *env, jclass mirror, const char *name, const char *descriptor,
                             bool is_static)
{
    ENTER_VM(env);
    Class *class = class_of_jni(mirror);
    if (!class_initialize(thread, class))
        return nullptr;
    name = name ? name : "<init>";
    Method *method = *name == '<' ? class_declared_method(class, symbol_of(name), symbol_of(descriptor))
                                  : class_find_method(class, symbol_of(name), symbol_of(descriptor));
    if (method && method_is_static(method) == is_static)
        return (jmethodID)method;
    throw_new(thread, EXCEPTION_NO_SUCH_METHOD, "%sL%s;.%s%s", is_static ? "static " : "", class->name->text,
              name, descriptor);
    return nullptr;
}

static jmethodID get_method_id(JNIEnv *env, jclass class, const char *name, const char *descriptor)
{
    return find_method(env, class, name, descriptor, false);
}

static jmethodID get_static_method_id(JNIEnv *env, jclass class, const char *name, const char *descriptor)
{
    return find_method(env, class, name, descriptor, true);
}

static jfieldID find_field(JNIEnv *env, jclass mirror, const char *name, const char *descriptor,
                           bool is_static)
{
    ENTER_VM(env);
    Class *class = class_of_jni(mirror);
    if (!class_initialize(thread, class))
        return nullptr;
    Field *field = class_find_field(class, symbol_of(name), symbol_of(descriptor));
    if (field && ((field->access & ACCESS_STATIC) != 0) == is_static)
        return (jfieldID)field;
    SCRATCH_ARENA(arena);
    throw_new(thread, EXCEPTION_NO_SUCH_FIELD, "%s.%s %s", class_external_name(&arena, class), name,
              descriptor);
    return nullptr;
}

static jfieldID get_field_id(JNIEnv *env, jclass class, const char *name, const char *descriptor)
{
    return find_field(env, class, name, descriptor, false);
}

static jfieldID get_static_field_id(JNIEnv *env, jclass class, const char *name, const char *descriptor)
{
    return find_field(env, class, name, descriptor, true);
}

static jmethodID from_reflected_method(JNIEnv *env, jobject executable)
{
    ENTER_VM(env);
    Method *method = reflected_method(object_of_jni(executable));
    return class_initialize(thread, method->holder) ? (jmethodID)method : nullptr;
}

static jfieldID from_reflected_field(JNIEnv *env, jobject reflected)
{
    ENTER_VM(env);
    Field *field = reflected_field(object_of_jni(reflected));
    return class_initialize(thread, field->holder) ? (jfieldID)field : nullptr;
}

static jobject to_reflected_method(JNIEnv *env, jclass, jmethodID method, jboolean)
{
    ENTER_VM(env);
    return jni_new_local(thread, reflect_method(thread, (Method *)method));
}

static jobject to_reflected_field(JNIEnv *env, jclass, jfieldID field, jboolean)
{
    ENTER_VM(env);
    return jni_new_local(thread, reflect_field(thread, (Field *)field));
}

/* The method itself, or the native one that an agent has made it wrap. */
static Method *find_native(const Class *class, const JNINativeMethod *native)
{
    Method *method = class_find_method(class, symbol_of(native->name), symbol_of(native->signature));
    if (!method || (method->access & ACCESS_NATIVE))
        return method;
    for (uint32_t i = 0; i < method->holder->method_count; i++) {
        Method *other = &method->holder->methods[i];
        if ((other->access & ACCESS_NATIVE) && agents_outermost_wrapper(other) == method)
            return other;
    }
    return method;
}

static jint register_natives(JNIEnv *env, jclass mirror, const JNINativeMethod *natives, jint count)
{
    ENTER_VM(env);
    const Class *class = class_of_jni(mirror);
    for (const JNINativeMethod *native = natives; native < natives + count; native++) {
        Method *method = find_native(class, native);
        if (!method || !(method->access & ACCESS_NATIVE)) {
            SCRATCH_ARENA(arena);
            throw_new(thread, EXCEPTION_NO_SUCH_METHOD, "Method %s.%s%s %s",
                      class_external_name(&arena, class), native->name, native->signature,
                      method ? "is not declared as native" : "name or signature does not match");
            return JNI_ERR;
        }
        LOG(JNI_RESOLVE, DEBUG, "[Registering JNI native method %s.%s]", class->name->text, native->name);
        method->native = (NativeFunction)native->fnPtr;
    }
    return JNI_OK;
}

static jint unregister_natives(JNIEnv *env, jclass mirror)
{
    ENTER_VM(env);
    Class *class = class_of_jni(mirror);
    for (uint32_t i = 0; i < class->method_count; i++) {
        if (class->methods[i].access & ACCESS_NATIVE)
            class->methods[i].native = nullptr;
    }
    return JNI_OK;
}

JNI_ENTRIES
{
    jni_functions.GetMethodID = get_method_id;
    jni_functions.GetStaticMethodID = get_static_method_id;
    jni_functions.GetFieldID = get_field_id;
    jni_functions.GetStaticFieldID = get_static_field_id;
    jni_functions.FromReflectedMethod = from_reflected_method;
    jni_functions.FromReflectedField = from_reflected_field;
    jni_functions.ToReflectedMethod = to_reflected_method;
    jni_functions.ToReflectedField = to_reflected_field;
    jni_functions.RegisterNatives = register_natives;
    jni_functions.UnregisterNatives = unregister_natives;
}

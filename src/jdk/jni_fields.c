/* jni_fields.c: JNI's field accessors. One function serves instance and static fields. */
#include "jdk/jni_table.h"
#include "jdk/support.h"

static Object *base_of(jobject object, const Field *field)
{
    return field->access & ACCESS_STATIC ? class_mirror(field->holder) : object_of_jni(object);
}

static void fence_if_volatile(const Field *field)
{
    if (field->access & ACCESS_VOLATILE)
        atomic_thread_fence(memory_order_seq_cst);
}

static jobject get_Object(JNIEnv *env, jobject object, jfieldID id)
{
    ENTER_VM(env);
    const Field *field = (const Field *)id;
    return jni_new_local(thread, object_load(base_of(object, field), field->offset));
}

static void set_Object(JNIEnv *env, jobject object, jfieldID id, jobject value)
{
    ENTER_VM(env);
    const Field *field = (const Field *)id;
    heap_store(thread, base_of(object, field), field->offset, object_of_jni(value));
    fence_if_volatile(field);
}

#define X(Name, Type, kind, member)                                              \
    static Type get_##Name(JNIEnv *env, jobject object, jfieldID id)             \
    {                                                                            \
        ENTER_VM(env);                                                           \
        const Field *field = (const Field *)id;                                  \
        return OBJECT_FIELD(Type, base_of(object, field), field->offset);        \
    }                                                                            \
    static void set_##Name(JNIEnv *env, jobject object, jfieldID id, Type value) \
    {                                                                            \
        ENTER_VM(env);                                                           \
        const Field *field = (const Field *)id;                                  \
        OBJECT_FIELD(Type, base_of(object, field), field->offset) =              \
            (kind) == KIND_BOOLEAN ? (Type)(value != 0) : value;                 \
        fence_if_volatile(field);                                                \
    }
JNI_PRIMITIVES(X)
#undef X

#define FILL(Name, ...)                                \
    jni_functions.Get##Name##Field = get_##Name;       \
    jni_functions.Set##Name##Field = set_##Name;       \
    jni_functions.GetStatic##Name##Field = get_##Name; \
    jni_functions.SetStatic##Name##Field = set_##Name;

JNI_ENTRIES
{
    JNI_PRIMITIVES(FILL)
    FILL(Object)
}

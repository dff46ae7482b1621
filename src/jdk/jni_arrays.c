/* jni_arrays.c: JNI's arrays. Critical access pins the array; the other functions copy. */
#include "jdk/jni_table.h"
#include "jdk/support.h"

#include <stdlib.h>

static jsize get_length(JNIEnv *env, jarray array)
{
    ENTER_VM(env);
    return array_length(object_of_jni(array));
}

static jobjectArray new_reference_array(JNIEnv *env, jsize length, jclass component, jobject initial)
{
    ENTER_VM(env);
    const Class *class = class_array_of(thread, class_of_jni(component));
    Object *array = class ? heap_new_array(thread, class, length) : nullptr;
    for (int32_t i = 0; array && initial && i < length; i++)
        heap_store_element(thread, array, i, object_of_jni(initial));
    return jni_new_local(thread, array);
}

static bool check_index(Thread *thread, const Object *array, jsize index)
{
    if (index >= 0 && index < array_length(array))
        return true;
    throw_index_out_of_bounds(thread, index, array_length(array));
    return false;
}

static jobject get_element(JNIEnv *env, jobjectArray handle, jsize index)
{
    ENTER_VM(env);
    const Object *array = object_of_jni(handle);
    return check_index(thread, array, index) ? jni_new_local(thread, array_load(array, index)) : nullptr;
}

static void set_element(JNIEnv *env, jobjectArray handle, jsize index, jobject element)
{
    ENTER_VM(env);
    Object *array = object_of_jni(handle);
    const Object *value = object_of_jni(element);
    if (!check_index(thread, array, index))
        return;
    if (value && !object_is_instance(value, class_component(object_class(array))))
        throw_array_store(thread, object_class(value));
    else
        heap_store_element(thread, array, index, value);
}

static jarray new_primitive_array(JNIEnv *env, Kind kind, jsize length)
{
    ENTER_VM(env);
    return jni_new_local(thread, heap_new_array(thread, core.array[kind], length));
}

static uint8_t *elements_of(const Object *array)
{
    return (uint8_t *)array + object_class(array)->head.instance_size;
}

static size_t bytes_of(const Object *array, jsize count)
{
    return (size_t)count << object_class(array)->head.element_shift;
}

static void *copy_elements(JNIEnv *env, jarray handle, jboolean *is_copy)
{
    ENTER_VM(env);
    const Object *array = object_of_jni(handle);
    size_t size = bytes_of(array, array_length(array));
    void *copy = malloc(size + 1);
    if (is_copy)
        *is_copy = true;
    if (copy)
        return memcpy(copy, elements_of(array), size);
    throw_out_of_memory(thread, "no memory for a copy of the array");
    return nullptr;
}

static void release_elements(JNIEnv *env, jarray handle, void *copy, jint mode)
{
    ENTER_VM(env);
    const Object *array = object_of_jni(handle);
    if (mode != JNI_ABORT)
        memcpy(elements_of(array), copy, bytes_of(array, array_length(array)));
    if (mode != JNI_COMMIT)
        free(copy);
}

static bool check_region(Thread *thread, const Object *array, jsize start, jsize count)
{
    if (count < 0)
        throw_new(thread, EXCEPTION_ARRAY_INDEX, "Length %d is negative", count);
    else if (start < 0 || start > array_length(array) - count)
        throw_new(thread, EXCEPTION_ARRAY_INDEX, "Array region %d..%lld out of bounds for length %d", start,
                  (long long)start + count, array_length(array));
    else
        return count > 0;
    return false;
}

static void get_region(JNIEnv *env, jarray handle, jsize start, jsize count, void *buffer)
{
    ENTER_VM(env);
    const Object *array = object_of_jni(handle);
    if (check_region(thread, array, start, count))
        memcpy(buffer, elements_of(array) + bytes_of(array, start), bytes_of(array, count));
}

static void set_region(JNIEnv *env, jarray handle, jsize start, jsize count, const void *buffer)
{
    ENTER_VM(env);
    const Object *array = object_of_jni(handle);
    if (check_region(thread, array, start, count))
        memcpy(elements_of(array) + bytes_of(array, start), buffer, bytes_of(array, count));
}

static void *get_critical(JNIEnv *env, jarray array, jboolean *is_copy)
{
    ENTER_VM(env);
    if (is_copy)
        *is_copy = false;
    heap_pin(thread, object_of_jni(array));
    return elements_of(object_of_jni(array));
}

static void release_critical(JNIEnv *env, jarray array, void *, jint)
{
    ENTER_VM(env);
    heap_unpin(thread, object_of_jni(array));
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define X(Name, Type, kind, member)                                                                 \
    static jarray new_##Name(JNIEnv *env, jsize length)                                             \
    {                                                                                               \
        return new_primitive_array(env, kind, length);                                              \
    }                                                                                               \
    static Type *copy_##Name(JNIEnv *env, jarray array, jboolean *is_copy)                          \
    {                                                                                               \
        return copy_elements(env, array, is_copy);                                                  \
    }                                                                                               \
    static void release_##Name(JNIEnv *env, jarray array, Type *copy, jint mode)                    \
    {                                                                                               \
        release_elements(env, array, copy, mode);                                                   \
    }                                                                                               \
    static void get_##Name(JNIEnv *env, jarray array, jsize start, jsize count, Type *buffer)       \
    {                                                                                               \
        get_region(env, array, start, count, buffer);                                               \
    }                                                                                               \
    static void set_##Name(JNIEnv *env, jarray array, jsize start, jsize count, const Type *buffer) \
    {                                                                                               \
        set_region(env, array, start, count, buffer);                                               \
    }
JNI_PRIMITIVES(X)
#undef X
// NOLINTEND(bugprone-macro-parentheses)

#define FILL(Name, ...)                                          \
    jni_functions.New##Name##Array = new_##Name;                 \
    jni_functions.Get##Name##ArrayElements = copy_##Name;        \
    jni_functions.Release##Name##ArrayElements = release_##Name; \
    jni_functions.Get##Name##ArrayRegion = get_##Name;           \
    jni_functions.Set##Name##ArrayRegion = set_##Name;

JNI_ENTRIES
{
    jni_functions.GetArrayLength = get_length;
    jni_functions.NewObjectArray = new_reference_array;
    jni_functions.GetObjectArrayElement = get_element;
    jni_functions.SetObjectArrayElement = set_element;
    jni_functions.GetPrimitiveArrayCritical = get_critical;
    jni_functions.ReleasePrimitiveArrayCritical = release_critical;
    JNI_PRIMITIVES(FILL)
}

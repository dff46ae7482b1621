/* jni_buffers.c: JNI's direct buffers. */
#include "jdk/jni_table.h"
#include "jdk/support.h"

Object *new_direct_buffer(Thread *thread, const void *address, int64_t capacity)
{
    static KnownClass class = KNOWN_CLASS("java/nio/DirectByteBuffer");
    static KnownMethod constructor = KNOWN_METHOD("java/nio/DirectByteBuffer", "<init>", "(JJ)V");
    HANDLE_SCOPE(thread);
    if (!known_class(thread, &class))
        return nullptr;
    return handle_get(java_construct(thread, known_method(thread, &constructor),
                                     VALUES({ .j = (intptr_t)address }, { .j = capacity })));
}

static jobject new_direct_byte_buffer(JNIEnv *env, void *address, jlong capacity)
{
    ENTER_VM(env);
    return jni_new_local(thread, new_direct_buffer(thread, address, capacity));
}

static bool is_direct_buffer(const Object *object)
{
    static KnownClass direct = KNOWN_CLASS("sun/nio/ch/DirectBuffer");
    return known_class_if_loaded(&direct) && object_is_instance(object, direct.class);
}

static void *get_direct_buffer_address(JNIEnv *env, jobject object)
{
    ENTER_VM(env);
    const Object *buffer = object_of_jni(object);
    return is_direct_buffer(buffer) ? OBJECT_FIELD(void *, buffer, FIELD_OFFSET("java/nio/Buffer", "address"))
                                    : nullptr;
}

static jlong get_direct_buffer_capacity(JNIEnv *env, jobject object)
{
    ENTER_VM(env);
    const Object *buffer = object_of_jni(object);
    return is_direct_buffer(buffer)
               ? OBJECT_FIELD(int32_t, buffer, FIELD_OFFSET("java/nio/Buffer", "capacity"))
               : -1;
}

JNI_ENTRIES
{
    jni_functions.NewDirectByteBuffer = new_direct_byte_buffer;
    jni_functions.GetDirectBufferAddress = get_direct_buffer_address;
    jni_functions.GetDirectBufferCapacity = get_direct_buffer_capacity;
}

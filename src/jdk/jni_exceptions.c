/* jni_exceptions.c: JNI's throwing and catching. */
#include "jdk/jni_table.h"
#include "jdk/support.h"
#include "jdk/thread_object.h"

static jint throw_object(JNIEnv *env, jthrowable exception)
{
    ENTER_VM(env);
    thread_throw(thread, object_of_jni(exception));
    return JNI_OK;
}

static jint throw_with_message(JNIEnv *env, jclass class, const char *message)
{
    ENTER_VM(env);
    throw_instance_of(thread, class_of_jni(class), message);
    return JNI_OK;
}

static jthrowable exception_occurred(JNIEnv *env)
{
    ENTER_VM(env);
    return jni_new_local(thread, reference_decode(thread->head.exception));
}

/* A collection may move the exception meanwhile, but cannot make it null. */
static jboolean exception_check(JNIEnv *env)
{
    return thread_has_exception(thread_of_jni(env));
}

static void exception_clear(JNIEnv *env)
{
    ENTER_VM(env);
    thread_take_exception(thread);
}

static void exception_describe(JNIEnv *env)
{
    static KnownMethod print = KNOWN_METHOD("java/lang/Throwable", "printStackTrace", "()V");
    ENTER_VM(env);
    HANDLE_SCOPE(thread);
    SCRATCH_ARENA(arena);
    Handle exception = handle_new(thread, thread_take_exception(thread));
    if (!exception.slot)
        return;
    const Object *name = java_thread_name(reference_decode(thread->head.current_thread));
    fprintf(stderr, "Exception in thread \"%s\" ", string_to_text(&arena, name));
    java_call_virtual(thread, known_method(thread, &print), VALUES({ .handle = exception }));
    thread_take_exception(thread);
}

static void fatal_error(JNIEnv *, const char *message)
{
    FATAL("FATAL ERROR in native method: %s", message);
}

JNI_ENTRIES
{
    jni_functions.Throw = throw_object;
    jni_functions.ThrowNew = throw_with_message;
    jni_functions.ExceptionOccurred = exception_occurred;
    jni_functions.ExceptionCheck = exception_check;
    jni_functions.ExceptionClear = exception_clear;
    jni_functions.ExceptionDescribe = exception_describe;
    jni_functions.FatalError = fatal_error;
}

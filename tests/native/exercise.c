/* The native half of tests/scripts/jni.sh. */
#include <jni.h>
#include <pthread.h>
#include <string.h>

#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)
#define REQUIRE(condition) require(env, condition, __LINE__)

static int failed_line;
static JavaVM *vm;
static jclass exercise;

static void require(JNIEnv *env, bool holds, int line)
{
    if ((JNI(ExceptionCheck) || !holds) && !failed_line)
        failed_line = line;
}

static bool has_text(JNIEnv *env, jstring string, const char *wanted)
{
    if (JNI(ExceptionCheck))
        return false;
    const char *text = JNI(GetStringUTFChars, string, nullptr);
    bool is_equal = strcmp(text, wanted) == 0;
    JNI(ReleaseStringUTFChars, string, text);
    return is_equal;
}

static bool has_thrown(JNIEnv *env, const char *name)
{
    jthrowable exception = JNI(ExceptionOccurred);
    JNI(ExceptionClear);
    return exception && JNI(IsInstanceOf, exception, JNI(FindClass, name));
}

static void use_members(JNIEnv *env, jobject subject)
{
    jmethodID sum = JNI(GetStaticMethodID, exercise, "sum", "(BSCIJFDZLjava/lang/String;)D");
    jstring text = JNI(NewStringUTF, "caf\xc3\xa9");
    REQUIRE(JNI(CallStaticDoubleMethod, exercise, sum, -1, 2, 3, 4, (jlong)5, 0.5, 0.25, true, text) ==
            17.75);
    jmethodID to_string = JNI(GetMethodID, JNI(GetSuperclass, exercise), "toString", "()Ljava/lang/String;");
    jmethodID constructor = JNI(GetMethodID, exercise, "<init>", "(Ljava/lang/String;)V");
    jobject made = JNI(NewObjectA, exercise, constructor, &(jvalue){ .l = text });
    REQUIRE(has_text(env, JNI(CallObjectMethod, made, to_string), "caf\xc3\xa9"));
    REQUIRE(!has_text(env, JNI(CallNonvirtualObjectMethod, subject, exercise, to_string), "first"));
    REQUIRE(JNI(FromReflectedMethod, JNI(ToReflectedMethod, exercise, sum, true)) == sum);

    jfieldID count = JNI(GetFieldID, exercise, "count", "I");
    REQUIRE(JNI(GetIntField, subject, count) == 3 &&
            JNI(GetIntField, JNI(AllocObject, exercise), count) == 0);
    JNI(SetStaticLongField, exercise, JNI(GetStaticFieldID, exercise, "total", "J"), (jlong)1 << 40);
    REQUIRE(!JNI(GetFieldID, exercise, "count", "J") && has_thrown(env, "java/lang/NoSuchFieldError"));
    REQUIRE(!JNI(FindClass, "Absent") && has_thrown(env, "java/lang/NoClassDefFoundError"));
}

static void use_arrays(JNIEnv *env, jintArray numbers)
{
    jint *elements = JNI(GetPrimitiveArrayCritical, numbers, nullptr);
    elements[2] *= 2;
    JNI(ReleasePrimitiveArrayCritical, numbers, elements, 0);
    elements = JNI(GetIntArrayElements, numbers, nullptr);
    elements[2] *= 5;
    JNI(ReleaseIntArrayElements, numbers, elements, 0);
    JNI(GetIntArrayRegion, numbers, 2, 2, (jint[2]){});
    REQUIRE(has_thrown(env, "java/lang/ArrayIndexOutOfBoundsException"));
    jobjectArray objects = JNI(NewObjectArray, 2, exercise, nullptr);
    JNI(SetObjectArrayElement, objects, 0, numbers);
    REQUIRE(has_thrown(env, "java/lang/ArrayStoreException"));
    jobject buffer = JNI(NewDirectByteBuffer, &failed_line, sizeof failed_line);
    REQUIRE(JNI(GetDirectBufferAddress, buffer) == &failed_line && JNI(GetDirectBufferCapacity, buffer) == 4);
}

static void use_references(JNIEnv *env, jobject subject)
{
    JNI(PushLocalFrame, 4);
    jweak weak = JNI(NewWeakGlobalRef, JNI(NewStringUTF, "dropped"));
    jobject kept = JNI(PopLocalFrame, JNI(NewStringUTF, "kept"));
    jclass system = JNI(FindClass, "java/lang/System");
    JNI(CallStaticVoidMethod, system, JNI(GetStaticMethodID, system, "gc", "()V"));
    REQUIRE(has_text(env, kept, "kept") && JNI(IsSameObject, weak, nullptr));
    REQUIRE(JNI(GetObjectRefType, weak) == JNIWeakGlobalRefType &&
            JNI(GetObjectRefType, kept) == JNILocalRefType);
    JNI(DeleteWeakGlobalRef, weak);
    for (int i = 0; i < 100000; i++)
        JNI(DeleteLocalRef, JNI(NewLocalRef, subject));
    REQUIRE(JNI(MonitorEnter, subject) == JNI_OK && JNI(MonitorExit, subject) == JNI_OK);
    REQUIRE(JNI(MonitorExit, subject) != JNI_OK && has_thrown(env, "java/lang/IllegalMonitorStateException"));
}

static void *visit(void *)
{
    JNIEnv *env = nullptr;
    bool was_detached = (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_24) == JNI_EDETACHED;
    (*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&env,
                                       &(JavaVMAttachArgs){ JNI_VERSION_24, "visitor", nullptr });
    jmethodID name = JNI(GetStaticMethodID, exercise, "threadName", "()Ljava/lang/String;");
    REQUIRE(was_detached && has_text(env, JNI(CallStaticObjectMethod, exercise, name), "visitor daemon"));
    (*vm)->DetachCurrentThread(vm);
    return nullptr;
}

static void run_on_new_thread(void *(*body)(void *), JNIEnv *env)
{
    pthread_t thread;
    pthread_create(&thread, nullptr, body, (void *)env);
    pthread_join(thread, nullptr);
}

static jlong add(JNIEnv *, jclass, jint a, jlong b, jint c, jint d, jint e, jfloat f, jint g, jdouble h)
{
    return a + b + c + d + e + (jlong)f + g + (jlong)h;
}

JNIEXPORT jint JNI_OnLoad(JavaVM *loading_vm, void *)
{
    JNIEnv *env = nullptr;
    vm = loading_vm;
    (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_24);
    exercise = JNI(NewGlobalRef, JNI(FindClass, "Exercise"));
    JNI(RegisterNatives, exercise, &(JNINativeMethod){ "registered", "(IJIIIFID)J", (void *)add }, 1);
    return JNI_VERSION_24;
}

JNIEXPORT jint Java_Exercise_exercise(JNIEnv *env, jclass, jobject subject, jintArray numbers)
{
    use_members(env, subject);
    use_arrays(env, numbers);
    use_references(env, subject);
    run_on_new_thread(visit, env);
    return failed_line;
}

static void *borrow(void *other)
{
    JNIEnv *env = other;
    return JNI(FindClass, "Exercise");
}

static int descend(volatile int depth)
{
    return depth < 0 ? 0 : descend(depth + 1) * depth;
}

JNIEXPORT void Java_Exercise_err(JNIEnv *env, jclass, jint mistake, jobject subject, jintArray numbers)
{
    jmethodID answer = JNI(GetStaticMethodID, exercise, "answer", "()I");
    void *elements = nullptr;
    switch (mistake) {
    case 0:
        JNI(ThrowNew, JNI(FindClass, "java/lang/Error"), "pending");
        JNI(FindClass, "Exercise");
        JNI(ExceptionClear);
        break;
    case 1:
        JNI(NewIntArray, JNI(CallStaticIntMethod, exercise, answer));
        break;
    case 2:
        elements = JNI(GetPrimitiveArrayCritical, numbers, nullptr);
        JNI(GetArrayLength, numbers);
        JNI(ReleasePrimitiveArrayCritical, numbers, elements, 0);
        break;
    case 3:
        subject = JNI(NewGlobalRef, subject);
        JNI(DeleteGlobalRef, subject);
        JNI(GetObjectClass, subject);
        break;
    case 4:
        JNI(GetLongArrayElements, numbers, nullptr);
        break;
    case 5:
        JNI(GetLongField, subject, JNI(GetFieldID, exercise, "count", "I"));
        break;
    case 6:
        JNI(CallIntMethod, subject, answer);
        break;
    case 7:
        run_on_new_thread(borrow, env);
        break;
    default:
        descend(0);
    }
}

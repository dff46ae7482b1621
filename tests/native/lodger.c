/* The native methods of Lodger.java: habits of real libraries that the JNI specification barely covers. */
#include <jni.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>

/* More than a thread can hold at once. */
constexpr int STEPS = 4300000;

static JavaVM *vm;
static pthread_t worker;
static sem_t has_attached;
static sem_t must_end;

/* Each reference is deleted only once the next exists, so it is never the newest. */
JNIEXPORT jobject Java_Lodger_walk(JNIEnv *env, jclass class, jobject node, jboolean calls)
{
    jfieldID field = (*env)->GetFieldID(env, class, "next", "LLodger;");
    jmethodID method = (*env)->GetMethodID(env, class, "next", "()LLodger;");
    node = (*env)->NewLocalRef(env, node);
    for (int i = 0; i < STEPS; i++) {
        jobject next =
            calls ? (*env)->CallObjectMethod(env, node, method) : (*env)->GetObjectField(env, node, field);
        (*env)->DeleteLocalRef(env, node);
        node = next;
    }
    return node;
}

/* What is made inside a local frame goes with it, even if a slot outside it is vacant. */
JNIEXPORT jboolean Java_Lodger_framesLetGo(JNIEnv *env, jclass class)
{
    jobject older = (*env)->NewLocalRef(env, class);
    (*env)->NewLocalRef(env, class);
    (*env)->DeleteLocalRef(env, older);
    (*env)->PushLocalFrame(env, 1);
    jweak weak = (*env)->NewWeakGlobalRef(env, (*env)->NewIntArray(env, 1));
    (*env)->PopLocalFrame(env, nullptr);
    jclass system = (*env)->FindClass(env, "java/lang/System");
    (*env)->CallStaticVoidMethod(env, system, (*env)->GetStaticMethodID(env, system, "gc", "()V"));
    return (*env)->IsSameObject(env, weak, nullptr);
}

JNIEXPORT jobject Java_Lodger_makeByDescriptor(JNIEnv *env, jclass)
{
    jclass class = (*env)->FindClass(env, "LLodger;");
    return class ? (*env)->NewObject(env, class, (*env)->GetMethodID(env, class, nullptr, "()V")) : nullptr;
}

static void *work(void *)
{
    void *env = nullptr;
    (*vm)->AttachCurrentThreadAsDaemon(vm, &env, nullptr);
    sem_post(&has_attached);
    sem_wait(&must_end);
    (*vm)->DetachCurrentThread(vm);
    return nullptr;
}

JNIEXPORT void Java_Lodger_startWorker(JNIEnv *env, jclass)
{
    (*env)->GetJavaVM(env, &vm);
    sem_init(&has_attached, 0, 0);
    sem_init(&must_end, 0, 0);
    pthread_create(&worker, nullptr, work, nullptr);
    sem_wait(&has_attached);
}

/* As a static thread pool in C++ does. */
__attribute__((destructor)) static void stop_worker(void)
{
    if (!vm)
        return;
    void *env = nullptr;
    sem_post(&must_end);
    pthread_join(worker, nullptr);
    jint found = (*vm)->GetEnv(vm, &env, JNI_VERSION_1_8);
    printf("joined, GetEnv %d, attach %d\n", found, (*vm)->AttachCurrentThread(vm, &env, nullptr));
}

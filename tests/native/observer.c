/* A JVMTI agent that counts what it hears of Observed, and prints that when the VM ends. */
#include <jvmti.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#define JVMTI(function, ...) (*jvmti)->function(jvmti __VA_OPT__(, ) __VA_ARGS__)

static jvmtiEnv *jvmti;
static _Atomic int entries, exits, samples, collections, freed, waits, virtual_threads, compiled;

static bool is_named(jmethodID method, const char *wanted)
{
    char *name = nullptr;
    JVMTI(GetMethodName, method, &name, nullptr, nullptr);
    bool is_equal = strcmp(name, wanted) == 0;
    JVMTI(Deallocate, (unsigned char *)name);
    return is_equal;
}

static void note_entry(jvmtiEnv *, JNIEnv *, jthread, jmethodID method)
{
    entries += is_named(method, "fibonacci");
}

static void note_exit(jvmtiEnv *, JNIEnv *, jthread, jmethodID method, jboolean, jvalue result)
{
    exits += is_named(method, "fibonacci") && result.i == 1;
}

static void note_sample(jvmtiEnv *, JNIEnv *, jthread, jobject, jclass, jlong size)
{
    jvmtiFrameInfo top;
    jint count = 0;
    JVMTI(GetStackTrace, nullptr, 0, 1, &top, &count);
    samples += count && is_named(top.method, "allocate") && size > 1000;
}

static void note_collection(jvmtiEnv *)
{
    collections++;
}

static void note_freed(jvmtiEnv *, jlong tag)
{
    freed += (int)tag;
}

static void note_waited(jvmtiEnv *, JNIEnv *, jthread, jobject object, jboolean has_timed_out)
{
    jlong tag = 0;
    JVMTI(GetTag, object, &tag);
    waits += tag && has_timed_out;
}

static void note_virtual_thread(jvmtiEnv *, JNIEnv *, jthread)
{
    virtual_threads++;
}

static void note_code(jvmtiEnv *, jmethodID method, jint, const void *, jint, const jvmtiAddrLocationMap *,
                      const void *)
{
    compiled += is_named(method, "fibonacci");
}

static jint count_object(jlong, jlong, jlong *, jint, void *count)
{
    ++*(jint *)count;
    return 0;
}

JNIEXPORT jint Java_Observed_countInstances(JNIEnv *, jclass class)
{
    jint count = 0;
    JVMTI(IterateThroughHeap, 0, class, &(jvmtiHeapCallbacks){ .heap_iteration_callback = count_object },
          &count);
    return count;
}

JNIEXPORT void Java_Observed_tag(JNIEnv *, jclass, jobject object, jlong tag)
{
    JVMTI(SetTag, object, tag);
}

JNIEXPORT void Java_Observed_trace(JNIEnv *, jclass, jobject thread, jboolean is_on)
{
    JVMTI(SetEventNotificationMode, is_on, JVMTI_EVENT_METHOD_ENTRY, thread);
    JVMTI(SetEventNotificationMode, is_on, JVMTI_EVENT_METHOD_EXIT, thread);
}

JNIEXPORT jboolean Java_Observed_hasHeardAll(JNIEnv *, jclass)
{
    return freed && compiled;
}

static jint throws;

static void note_throw(jvmtiEnv *, JNIEnv *, jthread, jmethodID, jlocation, jobject, jmethodID, jlocation)
{
    throws++;
}

JNIEXPORT jint Java_Observed_countThrows(JNIEnv *, jclass)
{
    JVMTI(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_EXCEPTION, nullptr);
    return throws;
}

static jint registered(JNIEnv *, jclass)
{
    return 20;
}

JNIEXPORT jint Java_Observed_linked(JNIEnv *env, jclass class)
{
    (*env)->RegisterNatives(env, class, &(JNINativeMethod){ "registered", "()I", (void *)registered }, 1);
    return 10;
}

JNIEXPORT jint Agent_OnLoad(JavaVM *vm, char *, void *)
{
    static const jvmtiEvent events[] = {
        JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, JVMTI_EVENT_GARBAGE_COLLECTION_FINISH,
        JVMTI_EVENT_OBJECT_FREE,          JVMTI_EVENT_MONITOR_WAITED,
        JVMTI_EVENT_VIRTUAL_THREAD_END,   JVMTI_EVENT_COMPILED_METHOD_LOAD
    };
    jvmtiEventCallbacks callbacks = { .MethodEntry = note_entry,
                                      .MethodExit = note_exit,
                                      .Exception = note_throw,
                                      .SampledObjectAlloc = note_sample,
                                      .GarbageCollectionFinish = note_collection,
                                      .ObjectFree = note_freed,
                                      .MonitorWaited = note_waited,
                                      .VirtualThreadEnd = note_virtual_thread,
                                      .CompiledMethodLoad = note_code };
    jvmtiCapabilities all;
    (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION);
    JVMTI(GetPotentialCapabilities, &all);
    jvmtiError error = JVMTI(AddCapabilities, &all) | JVMTI(SetEventCallbacks, &callbacks, sizeof callbacks);
    for (size_t i = 0; i < sizeof events / sizeof *events; i++)
        error |= JVMTI(SetEventNotificationMode, JVMTI_ENABLE, events[i], nullptr);
    error |= JVMTI(SetNativeMethodPrefixes, 3, (char *[]){ "one_", "unused_", "two_" });
    return (jint)error;
}

/* A hundred megabytes should give about two hundred samples. */
JNIEXPORT void Agent_OnUnload(JavaVM *)
{
    printf("%d entries, %d returned one, samples %s, collections %s, freed %d, %d wait, %d virtual\n",
           entries, exits, samples > 140 && samples < 280 ? "fair" : "unfair",
           collections ? "seen" : "unseen", freed, waits, virtual_threads);
}

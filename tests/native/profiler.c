/* A JVMTI agent that does what a profiler does over a long run: it keeps ids, tags, and polls. */
#include <jvmti.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define JVMTI(function, ...) (*jvmti)->function(jvmti __VA_OPT__(, ) __VA_ARGS__)

static jvmtiEnv *jvmti;
static _Atomic int freed;

JNIEXPORT jlong Java_Profiled_firstMethod(JNIEnv *, jclass, jclass class)
{
    jint count = 0;
    jmethodID *methods = nullptr;
    JVMTI(GetClassMethods, class, &count, &methods);
    jmethodID first = methods[0];
    JVMTI(Deallocate, (unsigned char *)methods);
    return (jlong)first;
}

/* The error that all of the questions give, or -1. */
JNIEXPORT jint Java_Profiled_askAbout(JNIEnv *, jclass, jlong id)
{
    jmethodID method = (jmethodID)id;
    char *name = nullptr;
    jvmtiLineNumberEntry *lines = nullptr;
    jvmtiError error = JVMTI(GetMethodName, method, &name, nullptr, nullptr);
    bool agree = error == JVMTI(GetMethodDeclaringClass, method, &(jclass){}) &&
                 error == JVMTI(GetLineNumberTable, method, &(jint){}, &lines);
    JVMTI(Deallocate, (unsigned char *)name);
    JVMTI(Deallocate, (unsigned char *)lines);
    return agree ? (jint)error : -1;
}

JNIEXPORT void Java_Profiled_tag(JNIEnv *, jclass, jobject object)
{
    JVMTI(SetTag, object, 1);
}

/* It deletes each reference that it is given, so it may go on for ever. */
JNIEXPORT jint Java_Profiled_poll(JNIEnv *env, jclass, jint times)
{
    jint found = 0;
    for (jint i = 0; i < times; i++) {
        jobject local = nullptr;
        jvmtiThreadInfo info = {};
        if (JVMTI(GetFrameCount, nullptr, &(jint){}) || JVMTI(GetLocalObject, nullptr, 1, 0, &local) ||
            JVMTI(GetThreadInfo, nullptr, &info))
            return -1;
        found += local != nullptr;
        (*env)->DeleteLocalRef(env, local);
        (*env)->DeleteLocalRef(env, info.thread_group);
        (*env)->DeleteLocalRef(env, info.context_class_loader);
        JVMTI(Deallocate, (unsigned char *)info.name);
    }
    return found;
}

JNIEXPORT jint Java_Profiled_stateOf(JNIEnv *, jclass, jthread thread)
{
    jint state = 0;
    void *stored = nullptr;
    JVMTI(SetThreadLocalStorage, thread, &freed);
    JVMTI(GetThreadLocalStorage, thread, &stored);
    JVMTI(GetThreadState, thread, &state);
    return !stored || stored == &freed ? state : -1;
}

static jint count_reference(jvmtiHeapReferenceKind, const jvmtiHeapReferenceInfo *, jlong, jlong, jlong,
                            jlong *tag, jlong *, jint, void *count)
{
    *(jint *)count += *tag != 2;
    *tag = 2;
    return JVMTI_VISIT_OBJECTS;
}

JNIEXPORT jint Java_Profiled_countReachable(JNIEnv *, jclass, jclass class)
{
    jint count = 0;
    JVMTI(FollowReferences, 0, class, nullptr,
          &(jvmtiHeapCallbacks){ .heap_reference_callback = count_reference }, &count);
    return count;
}

static jint count_object(jlong, jlong, jlong *, jint, void *count)
{
    ++*(jint *)count;
    return 0;
}

JNIEXPORT jint Java_Profiled_countTagged(JNIEnv *, jclass)
{
    jint count = 0;
    JVMTI(IterateThroughHeap, JVMTI_HEAP_FILTER_UNTAGGED, nullptr,
          &(jvmtiHeapCallbacks){ .heap_iteration_callback = count_object }, &count);
    return count;
}

JNIEXPORT void Java_Profiled_listen(JNIEnv *, jclass)
{
    JVMTI(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_OBJECT_FREE, nullptr);
    JVMTI(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, nullptr);
    JVMTI(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_DATA_DUMP_REQUEST, nullptr);
}

/* It is slow to start, so the program ends first. */
static void note_freed(jvmtiEnv *, jlong)
{
    if (freed++ == 0)
        usleep(100000);
}

static void note_death(jvmtiEnv *, JNIEnv *)
{
    printf("%d freed before the end\n", freed);
}

static void note_dump_request(jvmtiEnv *)
{
    puts("asked to dump");
    exit(0); // NOLINT(concurrency-mt-unsafe)
}

JNIEXPORT jint Agent_OnLoad(JavaVM *vm, char *, void *)
{
    jvmtiEventCallbacks callbacks = { .ObjectFree = note_freed,
                                      .VMDeath = note_death,
                                      .DataDumpRequest = note_dump_request };
    jvmtiCapabilities wanted = { .can_tag_objects = true,
                                 .can_generate_object_free_events = true,
                                 .can_get_line_numbers = true,
                                 .can_access_local_variables = true,
                                 .can_support_virtual_threads = true };
    (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION);
    return (jint)(JVMTI(AddCapabilities, &wanted) | JVMTI(SetEventCallbacks, &callbacks, sizeof callbacks));
}

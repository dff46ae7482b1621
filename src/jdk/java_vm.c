/* java_vm.c: the JavaVM's function table. */
#include "jdk/jni_table.h"
#include "jdk/support.h"
#include "jdk/thread_registry.h"
#include "jdk/threads.h"
#include "object/agent_events.h"
#include "object/recorder.h"

#include <unistd.h>

_Atomic bool vm_is_running;

/* The one that stopped the VM, or 0. It goes on to run the C library's exit handlers and destructors. */
static _Atomic pid_t stopping_thread;

/* Then native code is told that there is no VM, so that it neither runs Java nor waits for the pause. */
static bool is_out_of_reach(void)
{
    return !vm_is_running || (stopping_thread && stopping_thread == gettid());
}

static jint attach(void **env, const JavaVMAttachArgs *request, bool is_daemon)
{
    Thread *thread = current_thread;
    if (is_out_of_reach())
        return JNI_ERR;
    if (!thread) {
        thread = library_attach_system_thread(0);
        if (!thread)
            return JNI_ENOMEM;
        JavaVMAttachArgs wanted =
            request && jni_supports_version(request->version) ? *request : (JavaVMAttachArgs){};
        if (!library_adopt_thread(thread, handle_of_jni(wanted.group), wanted.name, is_daemon)) {
            library_end_thread(thread);
            return JNI_ERR;
        }
        thread_become_safe(thread);
    }
    *env = (void *)thread_jni(thread);
    return JNI_OK;
}

static jint attach_user_thread(JavaVM *, void **env, void *request)
{
    return attach(env, request, false);
}

static jint attach_daemon(JavaVM *, void **env, void *request)
{
    return attach(env, request, true);
}

static jint detach(JavaVM *)
{
    Thread *thread = current_thread;
    if (!thread)
        return JNI_OK;
    /* A destructor may be waiting for this thread to end. */
    if (thread->head.top.frame || stopping_thread)
        return JNI_ERR;
    thread_become_running(thread);
    library_end_thread(thread);
    return JNI_OK;
}

static jint get_env(JavaVM *, void **env, jint version)
{
    *env = nullptr;
    if ((version & JVMTI_VERSION_MASK_INTERFACE_TYPE) == JVMTI_VERSION_INTERFACE_JVMTI)
        return agents_new_environment(env, version);
    if (!current_thread || is_out_of_reach())
        return JNI_EDETACHED;
    if (!jni_supports_version(version))
        return JNI_EVERSION;
    *env = (void *)thread_jni(current_thread);
    return JNI_OK;
}

void library_stop_vm(Thread *thread)
{
    agents_note_death(thread);
    pause_begin(thread);
    stopping_thread = gettid();
    archives_note_exit();
}

static jint destroy(JavaVM *)
{
    static KnownMethod shutdown = KNOWN_METHOD("java/lang/Shutdown", "shutdown", "()V");
    void *env = nullptr;
    jint status = attach(&env, &(JavaVMAttachArgs){ JNI_VERSION_1_2, "DestroyJavaVM", nullptr }, false);
    if (status != JNI_OK)
        return status;
    Thread *thread = current_thread;
    thread_become_running(thread);
    library_await_last_thread(thread);
    thread_take_exception(thread);
    RECORD(Shutdown, of_text("No remaining non-daemon Java threads"));
    java_call(thread, known_method(thread, &shutdown), nullptr);
    library_stop_vm(thread);
    vm_is_running = false;
    current_thread = nullptr;
    return JNI_OK;
}

static const struct JNIInvokeInterface_ invocation_functions = {
    .DestroyJavaVM = destroy,
    .AttachCurrentThread = attach_user_thread,
    .DetachCurrentThread = detach,
    .GetEnv = get_env,
    .AttachCurrentThreadAsDaemon = attach_daemon,
};

JavaVM the_java_vm = &invocation_functions;

/* java_vm.c: the JavaVM's function table. */
#include "jdk/jni_table.h"
#include "jdk/support.h"
#include "jdk/thread_registry.h"
#include "jdk/threads.h"
#include "object/agent_events.h"
#include "object/recorder.h"

_Atomic bool vm_is_running;

static jint attach(void **env, const JavaVMAttachArgs *request, bool is_daemon)
{
    Thread *thread = current_thread;
    if (!vm_is_running)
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
    if (thread->head.top.frame)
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
    if (!current_thread)
        return JNI_EDETACHED;
    if (!jni_supports_version(version))
        return JNI_EVERSION;
    *env = (void *)thread_jni(current_thread);
    return JNI_OK;
}

/* The pause never ends, which stops daemon threads for good. */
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
    agents_note_death(thread);
    vm_is_running = false;
    pause_begin(thread);
    archives_note_exit();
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

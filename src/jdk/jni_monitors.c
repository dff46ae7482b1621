/* jni_monitors.c: JNI's entering and leaving of monitors. */
#include "jdk/jni_table.h"
#include "jdk/support.h"
#include "sync/monitor.h"

static jint enter_monitor(JNIEnv *env, jobject object)
{
    ENTER_VM(env);
    HANDLE_SCOPE(thread);
    if (!require_object(thread, object_of_jni(object)))
        return JNI_ERR;
    monitor_enter(thread, handle_new(thread, object_of_jni(object)), LOCK_PLAIN);
    return JNI_OK;
}

static jint exit_monitor(JNIEnv *env, jobject object)
{
    ENTER_VM(env);
    if (!require_object(thread, object_of_jni(object)))
        return JNI_ERR;
    bool is_held = monitor_is_held(thread, object_of_jni(object));
    monitor_exit(thread, object_of_jni(object));
    return is_held ? JNI_OK : JNI_ERR;
}

JNI_ENTRIES
{
    jni_functions.MonitorEnter = enter_monitor;
    jni_functions.MonitorExit = exit_monitor;
}

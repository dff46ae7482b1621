/* thread_control.c: suspending, stopping and starting threads, and their local storage. */
#include "jdk/thread_object.h"
#include "jdk/threads.h"
#include "jvmti/agent_threads.h"
#include "sync/thread_sync.h"
#include "sync/virtual_thread.h"

static jvmtiError find_living_thread(Thread *thread, jthread given, Handle *java_thread)
{
    TRY(agent_find_thread(thread, given, java_thread));
    REQUIRE(agent_thread_state(handle_get(*java_thread)) & JVMTI_THREAD_STATE_ALIVE, THREAD_NOT_ALIVE);
    return JVMTI_ERROR_NONE;
}

/* In a pause. */
static jvmtiError set_suspended(Thread *thread, jthread given, bool is_suspended)
{
    Handle java_thread;
    TRY(find_living_thread(thread, given, &java_thread));
    jint state = agent_thread_state(handle_get(java_thread));
    REQUIRE(!is_suspended || !(state & JVMTI_THREAD_STATE_SUSPENDED), THREAD_SUSPENDED);
    REQUIRE(is_suspended || (state & JVMTI_THREAD_STATE_SUSPENDED), THREAD_NOT_SUSPENDED);
    agent_thread_of(thread, handle_get(java_thread), true)->suspended =
        is_suspended ? SUSPENSION_ON : SUSPENSION_OFF;
    return JVMTI_ERROR_NONE;
}

static jvmtiError change_list(jvmtiEnv *env, jint count, const jthread *list, jvmtiError *results,
                              bool is_suspended)
{
    REQUIRE_CAPABILITY(env, can_suspend);
    REQUIRE(count >= 0, ILLEGAL_ARGUMENT);
    REQUIRE(list && results, NULL_POINTER);
    ENTER_FOR_AGENT();
    pause_begin(thread);
    for (jint i = 0; i < count; i++)
        results[i] = set_suspended(thread, list[i], is_suspended);
    agent_threads_refresh_and_go_on(thread);
    return JVMTI_ERROR_NONE;
}

static jvmtiError suspend_list(jvmtiEnv *env, jint count, const jthread *list, jvmtiError *results)
{
    return change_list(env, count, list, results, true);
}

static jvmtiError resume_list(jvmtiEnv *env, jint count, const jthread *list, jvmtiError *results)
{
    return change_list(env, count, list, results, false);
}

static jvmtiError suspend(jvmtiEnv *env, jthread given)
{
    jvmtiError result;
    TRY(change_list(env, 1, &given, &result, true));
    return result;
}

static jvmtiError resume(jvmtiEnv *env, jthread given)
{
    jvmtiError result;
    TRY(change_list(env, 1, &given, &result, false));
    return result;
}

static jvmtiError change_all_virtual(jvmtiEnv *env, jint count, const jthread *exceptions, bool is_suspended)
{
    REQUIRE_CAPABILITY(env, can_suspend);
    REQUIRE(count >= 0, ILLEGAL_ARGUMENT);
    ENTER_FOR_AGENT();
    for (jint i = 0; i < count; i++)
        REQUIRE(is_virtual_thread(object_of_jni(exceptions[i])), INVALID_THREAD);
    SCRATCH_ARENA(arena);
    bool *were_suspended = ARENA_ARRAY(&arena, bool, count);
    pause_begin(thread);
    for (jint i = 0; i < count; i++)
        were_suspended[i] = agent_thread_state(object_of_jni(exceptions[i])) & JVMTI_THREAD_STATE_SUSPENDED;
    agent_threads_reset_virtual();
    virtual_threads_are_suspended = is_suspended;
    for (jint i = 0; i < count; i++)
        agent_thread_of(thread, object_of_jni(exceptions[i]), true)->suspended =
            were_suspended[i] ? SUSPENSION_ON : SUSPENSION_OFF;
    agent_threads_refresh_and_go_on(thread);
    return JVMTI_ERROR_NONE;
}

static jvmtiError suspend_all_virtual(jvmtiEnv *env, jint count, const jthread *exceptions)
{
    return change_all_virtual(env, count, exceptions, true);
}

static jvmtiError resume_all_virtual(jvmtiEnv *env, jint count, const jthread *exceptions)
{
    return change_all_virtual(env, count, exceptions, false);
}

/* A blocked thread is interrupted, so that it comes to an instruction. */
static jvmtiError stop(jvmtiEnv *env, jthread given, jobject exception)
{
    REQUIRE_CAPABILITY(env, can_signal_thread);
    ENTER_WITH_SUBJECT(given, true);
    REQUIRE(object_is_instance(object_of_jni(exception), core.throwable), INVALID_OBJECT);
    REQUIRE(subject.runner, OPAQUE_FRAME);
    AgentThread *state = subject_state(&subject);
    global_handle_release(state->ordered_object);
    state->ordered_object = global_handle_new(GLOBAL_STRONG, object_of_jni(exception));
    state->order = ORDER_THROW;
    Object *carrier = reference_decode(subject.runner->head.carrier_thread);
    if (activity_of(carrier) & JVMTI_THREAD_STATE_WAITING) {
        OBJECT_FIELD(bool, carrier, THREAD_FIELD("interrupted")) = true;
        sync_unpark(subject.runner->sync);
    }
    return JVMTI_ERROR_NONE;
}

static jvmtiError interrupt(jvmtiEnv *env, jthread given)
{
    static KnownMethod method = KNOWN_METHOD("java/lang/Thread", "interrupt", "()V");
    REQUIRE_CAPABILITY(env, can_signal_thread);
    ENTER_FOR_AGENT();
    HANDLE_SCOPE(thread);
    Handle java_thread;
    TRY(find_living_thread(thread, given, &java_thread));
    return agent_call(thread, &method, VALUES({ .handle = java_thread }), nullptr);
}

static jvmtiError run_agent_thread(jvmtiEnv *env, jthread given, jvmtiStartFunction function,
                                   const void *argument, jint priority)
{
    REQUIRE(function, NULL_POINTER);
    REQUIRE(priority >= JVMTI_THREAD_MIN_PRIORITY && priority <= JVMTI_THREAD_MAX_PRIORITY, INVALID_PRIORITY);
    ENTER_FOR_AGENT();
    Object *java_thread = object_of_jni(given);
    REQUIRE(object_is_instance(java_thread, core.thread), INVALID_THREAD);
    REQUIRE(!is_virtual_thread(java_thread), UNSUPPORTED_OPERATION);
    REQUIRE(activity_of(java_thread) == ACTIVITY_NEW, INVALID_THREAD);
    AgentThread *state = agent_thread_of(thread, java_thread, true);
    state->function = function;
    state->env = env;
    state->argument = argument;
    *java_thread_daemon_field(java_thread) = true;
    *java_thread_priority_field(java_thread) = priority;
    library_start_thread(thread, handle_of_jni(given));
    return thread_take_exception(thread) ? JVMTI_ERROR_OUT_OF_MEMORY : JVMTI_ERROR_NONE;
}

static jvmtiError get_storage(jvmtiEnv *env, jthread given, void **data)
{
    REQUIRE(data, NULL_POINTER);
    ENTER_FOR_AGENT();
    Handle java_thread;
    TRY(find_living_thread(thread, given, &java_thread));
    *data = (void *)agent_thread_storage(handle_get(java_thread), environment_of(env));
    return JVMTI_ERROR_NONE;
}

static jvmtiError set_storage(jvmtiEnv *env, jthread given, const void *data)
{
    ENTER_FOR_AGENT();
    Handle java_thread;
    TRY(find_living_thread(thread, given, &java_thread));
    agent_thread_store(thread, handle_get(java_thread), environment_of(env), data);
    return JVMTI_ERROR_NONE;
}

void thread_control_fill(jvmtiInterface_1 *table)
{
    table->SuspendThread = suspend;
    table->ResumeThread = resume;
    table->SuspendThreadList = suspend_list;
    table->ResumeThreadList = resume_list;
    table->SuspendAllVirtualThreads = suspend_all_virtual;
    table->ResumeAllVirtualThreads = resume_all_virtual;
    table->StopThread = stop;
    table->InterruptThread = interrupt;
    table->RunAgentThread = run_agent_thread;
    table->GetThreadLocalStorage = get_storage;
    table->SetThreadLocalStorage = set_storage;
}

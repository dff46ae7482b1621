/*
 * environment.h: what JVMTI's files share. Each fills in its own subject's entries of the function table.
 *
 * A function is called by native code, which is SAFE. One that touches the heap or a class starts with
 * ENTER_FOR_AGENT. Results that are references are local ones of the caller's.
 */
#pragma once

#include "jdk/support.h"
#include "jvmti/method_ids.h"
#include "jvmti/object_table.h"
#include "jvmti/results.h"
#include "object/agent_events.h"

#include <stdlib.h>

constexpr uint32_t ENVIRONMENT_LIMIT = 32;

typedef struct {
    jvmtiEnv functions; /* a jvmtiEnv * points here */
    _Atomic bool is_in_use;
    uint32_t order; /* of creation */
    jvmtiCapabilities capabilities;
    jvmtiEventCallbacks callbacks;
    _Atomic EventSet events; /* those that it wants of every thread */
    const void *storage;
    ObjectTable tags;
    VECTOR(char *) prefixes; /* of wrapped native methods */
} Environment;

extern Environment environments[ENVIRONMENT_LIMIT];
extern _Atomic jvmtiPhase agent_phase;

static inline Environment *environment_of(jvmtiEnv *env)
{
    return (Environment *)env;
}

void general_fill(jvmtiInterface_1 *table);
void classes_fill(jvmtiInterface_1 *table);
void members_fill(jvmtiInterface_1 *table);
void modules_fill(jvmtiInterface_1 *table);
void redefinition_fill(jvmtiInterface_1 *table);
void thread_facts_fill(jvmtiInterface_1 *table);
void thread_control_fill(jvmtiInterface_1 *table);
void frames_fill(jvmtiInterface_1 *table);
void breakpoints_fill(jvmtiInterface_1 *table);
void raw_monitors_fill(jvmtiInterface_1 *table);
void tags_fill(jvmtiInterface_1 *table);
void heap_walks_fill(jvmtiInterface_1 *table);
void native_prefixes_fill(jvmtiInterface_1 *table);
void notices_fill(jvmtiInterface_1 *table);

/* Returns JVMTI_ERROR_<error> from the enclosing function, unless the condition holds. */
#define REQUIRE(condition, error)       \
    do {                                \
        if (!(condition))               \
            return JVMTI_ERROR_##error; \
    } while (0)

#define REQUIRE_CAPABILITY(env, name) REQUIRE(environment_of(env)->capabilities.name, MUST_POSSESS_CAPABILITY)

/* Returns the error, if there is one. */
#define TRY(call)                    \
    do {                             \
        jvmtiError failure = (call); \
        if (failure)                 \
            return failure;          \
    } while (0)

/* Declares `thread`. */
#define ENTER_FOR_AGENT()                                    \
    REQUIRE(agent_phase != JVMTI_PHASE_ONLOAD, WRONG_PHASE); \
    REQUIRE(current_thread, UNATTACHED_THREAD);              \
    ENTER_VM(thread_jni(current_thread))

/* Declares `thread` and `class`. */
#define ENTER_WITH_CLASS(mirror)                \
    ENTER_FOR_AGENT();                          \
    Class *const class = checked_class(mirror); \
    REQUIRE(class, INVALID_CLASS)

static inline Class *checked_class(jclass mirror)
{
    return object_is_instance(object_of_jni(mirror), core.class) ? class_of_jni(mirror) : nullptr;
}

/* Memory for the agent to Deallocate. */
#define AGENT_ARRAY(Type, count) ((Type *)calloc((size_t)(count) + 1, sizeof(Type)))

static inline char *agent_text(Utf8 text)
{
    return text.text ? strndup(text.text, text.length) : nullptr;
}

static inline jobject class_to_agent(Thread *thread, const Class *class)
{
    return object_to_jni(thread, class_mirror(class));
}

/* Calls Java with any pending exception set aside. What it throws becomes JVMTI_ERROR_INTERNAL. */
jvmtiError agent_call(Thread *thread, KnownMethod *method, const Value *arguments, Value *result);

/* The same for a virtual method that is given by name. It is JVMTI_ERROR_NOT_FOUND if there is none. */
jvmtiError agent_call_named(Thread *thread, const char *name, const char *descriptor, const Value *arguments);

/* ---- Posting ---- */

typedef struct {
    Thread *thread;
    Reference *handle_top;
    Handle exception;
    Environment *environment;
    jvmtiEvent event;
} Posting;

Posting posting_begin(Thread *thread, jvmtiEvent event);

/* Moves to the next environment that wants the event, and returns SAFE; or restores the thread. */
bool posting_next(Posting *posting);

/* The environment that was made next after this one, or the first for null. */
Environment *environment_after(const Environment *environment);

/* Calls each agent's `callback`. The arguments follow the JNIEnv, and are evaluated while SAFE. */
#define POST(thread, event, callback, ...)                                                      \
    for (Posting posting = posting_begin(thread, JVMTI_EVENT_##event); posting_next(&posting);) \
    posting.environment->callbacks.callback(&posting.environment->functions,                    \
                                            thread_jni(thread) __VA_OPT__(, ) __VA_ARGS__)

/* For events that have no thread. The caller's state stays as it is. */
#define POST_PLAINLY(event, callback, ...)                                           \
    for (Environment *listener = nullptr; (listener = environment_after(listener));) \
        if ((listener->events & EVENT_BIT(event)) && listener->callbacks.callback)   \
    listener->callbacks.callback(&listener->functions __VA_OPT__(, ) __VA_ARGS__)

/*
 * agent_threads.h: what agents have asked of each java.lang.Thread, and how that reaches the Thread that runs
 * it.
 *
 * A Thread follows the state of its virtual thread while that one's continuation runs, and otherwise that of
 * its platform thread. A state changes in a pause, or by its own thread.
 */
#pragma once

#include "code/stack_walker.h"
#include "jvmti/environment.h"

typedef enum : uint8_t {
    SUSPENSION_USUAL, /* a virtual thread is suspended if all are */
    SUSPENSION_ON,
    SUSPENSION_OFF,
} Suspended;

/* What happens in place of its next instruction. */
typedef enum : uint8_t {
    ORDER_NONE,
    ORDER_THROW,
    ORDER_RETURN,
    ORDER_POP,
} Order;

struct AgentThread {
    EventSet events[ENVIRONMENT_LIMIT];
    const void *storage[ENVIRONMENT_LIMIT];
    VECTOR(int32_t) frame_pops; /* each frame's height above the stack's bottom */
    Suspended suspended;
    Order order;
    Slot ordered_value;
    Handle ordered_object;     /* global */
    Handle reported_exception; /* weak: it is being unwound, and agents know */

    /* Of a thread that runs an agent's function. */
    jvmtiStartFunction function;
    jvmtiEnv *env;
    const void *argument;
};

extern bool virtual_threads_are_suspended;

/* Null unless it exists or `creates`. No safepoint. Another thread's may be used only in a pause, since it is
 * freed when that thread ends. */
AgentThread *agent_thread_of(Thread *thread, Object *java_thread, bool creates);

/* An environment's pointer for any thread, at any time. No safepoint. */
const void *agent_thread_storage(Object *java_thread, const Environment *environment);
void agent_thread_store(Thread *thread, Object *java_thread, const Environment *environment,
                        const void *data);

/* In a pause: sets every virtual thread's to SUSPENSION_USUAL. */
void agent_threads_reset_virtual(void);

Object *agent_identity(const Thread *thread);
jthread agent_current_thread(Thread *thread);

/* A null jthread is the caller. Makes no new handle. */
jvmtiError agent_find_thread(Thread *thread, jthread given, Handle *java_thread);

/* Makes every Thread follow its state. The second is for the end of a pause, which it ends. */
void agent_threads_refresh(Thread *thread);
void agent_threads_refresh_and_go_on(Thread *thread);

jvmtiError agent_threads_switch_events(Environment *environment, jthread subject, EventSet events,
                                       bool is_on);
jvmtiError agent_threads_forget_environment(Environment *environment);

/* A thread that is being looked at. Unless it is the caller, and only read, there is a pause until the block
 * ends. */
typedef struct {
    Thread *observer;
    Results results;
    Arena arena;
    Handle java_thread;
    Thread *runner;     /* null if it is unmounted, or yet to run */
    StackWalker walker; /* before its newest method */
    bool is_in_pause;
    bool changes_state;
} Subject;

jvmtiError subject_open(Subject *subject, jthread given);
void subject_find_stack(Subject *subject);
void subject_close(Subject *subject);

/* Declares `thread` and `subject`, which is alive. */
#define ENTER_WITH_SUBJECT(given, changes)                                                   \
    ENTER_FOR_AGENT();                                                                       \
    __attribute__((cleanup(subject_close))) Subject subject = {                              \
        thread, results_begin(thread), { .account = MEMORY_OTHER }, .changes_state = changes \
    };                                                                                       \
    TRY(subject_open(&subject, given))

AgentThread *subject_state(const Subject *subject);

/* As GetThreadState gives it. This needs no pause. */
jint agent_thread_state(Object *java_thread);

/* breakpoints.c */
bool breakpoints_exist(void);
bool field_watches_exist(void);
void breakpoints_forget(const Environment *environment, const Class *class);

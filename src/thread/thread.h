/*
 * thread.h: the threads that the VM knows, and their states.
 *
 * A RUNNING thread may touch the heap, and must poll. A SAFE one, in native code or blocked, may not, and
 * a pause does not wait for it.
 */
#pragma once

#include "layout/thread_layout.h"
#include "object/object.h"

typedef enum : uint32_t {
    THREAD_SAFE,
    THREAD_RUNNING,
} ThreadState;

typedef struct AgentThread AgentThread;       /* jvmti/'s */
typedef struct ThreadHeap ThreadHeap;         /* heap/'s */
typedef struct ThreadSync ThreadSync;         /* sync/'s */
typedef struct ThreadLibrary ThreadLibrary;   /* jdk/'s */
typedef struct ThreadRecorder ThreadRecorder; /* observe/'s */

struct Thread {
    ThreadHead head;
    const struct JNINativeInterface_ *jni; /* a JNIEnv * points here */
    _Atomic ThreadState state;
    bool is_daemon;
    bool has_signal_stack;
    bool has_own_guard; /* at the end of its C stack */
    bool has_memory_fault;
    volatile bool is_pausing; /* its own signal handlers look */

    /* These follow `agent`. They change in a pause, or by the thread itself. */
    _Atomic bool is_suspended;
    bool interprets_only;
    AgentThread *agent;

    /* It is loading and linking ahead of the program. Whatever would run the program's code, or leave a
     * failure on record, gives up instead, with no exception. */
    bool is_speculating;

    Reference *handle_top; /* local handles are a stack */
    Reference *handle_base;
    Reference *handle_end;
    HeldLock *lock_base;

    uint8_t *stack_base; /* the Java stack's highest address */
    uintptr_t real_stack_limit;
    uintptr_t c_stack_limit;
    size_t mapping_size;

    ThreadHeap *heap;
    ThreadSync *sync;
    ThreadLibrary *library;
    ThreadRecorder *_Atomic recorder; /* null until it is needed */
    uint32_t arenas_closed;           /* by others, while this thread was stopped */
    struct LoadInProgress *loading;
    uint32_t throwing_depth; /* how many exceptions the VM is constructing on this thread */

    pthread_t system_thread;
    Thread *next;
    Thread *previous;
};

extern thread_local Thread *current_thread;

/* Leaf routines, other libraries' signal handlers and @ReservedStackAccess methods run below the limit. */
constexpr size_t SPARE_STACK = 64 * KILOBYTE;

static inline bool thread_java_stack_contains(const Thread *thread, uintptr_t address)
{
    return address < (uintptr_t)thread->stack_base && address + SPARE_STACK > thread->real_stack_limit;
}

/* Null if memory is short. `stack_size` 0 means ThreadStackSize. */
Thread *thread_create(size_t stack_size);

/* How much C stack the system thread that runs it should have. */
size_t thread_c_stack_size(const Thread *thread);

/* Makes it the calling system thread's, lists it, and returns RUNNING. A pause does not see a thread
 * until then, so pass its java.lang.Thread to it in a global handle. */
void thread_attach(Thread *thread);

/* Called by the thread itself, RUNNING, after heap_detach_thread. Unlists and frees it. */
void thread_detach(Thread *thread);

/* Frees one that was never attached. */
void thread_destroy(Thread *thread);

/* Gives back what ended threads left for the next ones. */
void thread_release_idle_mappings(void);

/* Guards the list. A pause holds it, so take it only while SAFE, or read the list in a pause. */
extern Mutex thread_list_lock;
extern Thread *first_thread;

/* Its frames, handles, locks and the references in its head. */
void thread_visit_roots(Thread *thread, RootVisitor *visitor);

static inline bool thread_has_exception(const Thread *thread)
{
    return thread->head.exception.bits != 0;
}

static inline Object *thread_take_exception(Thread *thread)
{
    Object *exception = reference_decode(thread->head.exception);
    thread->head.exception = (Reference){};
    return exception;
}

static inline void thread_throw(Thread *thread, const Object *exception)
{
    thread->head.exception = reference_encode(exception);
}

/* An access that faults in a mapped file is skipped. The thread throws when it next polls, calls a method or
 * leaves a native one. The first is for the signal handler. */
void thread_note_memory_fault(Thread *thread);
void thread_throw_memory_fault(Thread *thread);

/* ---- Pauses ---- */

constexpr uintptr_t STOP_REQUESTED = UINTPTR_MAX;

/* As a stack limit, it sends every call through the interpreter's slow path. */
constexpr uintptr_t ATTENTION_NEEDED = UINTPTR_MAX - 1;

/* The stack limit between pauses. */
static inline uintptr_t thread_resting_limit(const Thread *thread)
{
    if (thread->is_suspended)
        return STOP_REQUESTED;
    return thread->has_memory_fault || thread->interprets_only ? ATTENTION_NEEDED : thread->real_stack_limit;
}

/* After the thread has changed what that depends on. */
void thread_update_own_limit(Thread *thread);

/* Returns when every other thread is SAFE. It is itself a safepoint: another pause may come first. */
void pause_begin(Thread *thread);
void pause_end(Thread *thread);

/* With the list's lock held: true if it is SAFE, and then it stays so. Let it go in either case. */
bool thread_detain(Thread *other);
void thread_let_go(Thread *other);

typedef struct {
    int64_t count;
    int64_t nanoseconds;
    int64_t stopping_nanoseconds; /* the part of that spent waiting for threads to stop */
} PauseTotals;

extern PauseTotals pause_totals;

void thread_wait_out_pause(Thread *thread);

static inline void thread_poll(Thread *thread)
{
    if (UNLIKELY(atomic_load(&thread->head.stack_limit) == STOP_REQUESTED))
        thread_wait_out_pause(thread);
}

void pause_note_safe(void);

static inline void thread_become_safe(Thread *thread)
{
    atomic_store_explicit(&thread->state, THREAD_SAFE, memory_order_release);
    if (UNLIKELY(atomic_load_explicit(&thread->head.stack_limit, memory_order_relaxed) == STOP_REQUESTED))
        pause_note_safe();
}

static inline void thread_become_running(Thread *thread)
{
    atomic_store(&thread->state, THREAD_RUNNING);
    thread_poll(thread);
}

/* C code that recurses as deep as a program tells it to asks this, and throws StackOverflowError. */
static inline bool thread_c_stack_is_short(const Thread *thread)
{
    return (uintptr_t)__builtin_frame_address(0) < thread->c_stack_limit;
}

/*
 * agent_events.h: the calls up to JVMTI's agents. Test AGENT_WANTS first. Unless it says otherwise, each is a
 * safepoint, may run Java, and leaves a pending exception as it was.
 */
#pragma once

#include "base/bytes.h"
#include "object/object.h"

#include <jvmti.h>

/* A bit for each event. */
typedef uint64_t EventSet;
#define EVENT_BIT(name) ((EventSet)1 << (JVMTI_EVENT_##name - JVMTI_MIN_EVENT_TYPE_VAL))

/* What some agent wants of some thread. */
extern _Atomic EventSet agent_events;
#define AGENT_WANTS(name) \
    UNLIKELY(atomic_load_explicit(&agent_events, memory_order_relaxed) & EVENT_BIT(name))

/* Whether any agent has asked for JVMTI. */
extern _Atomic bool agents_exist;

/* ---- The VM's life ---- */

/* GetEnv, for a version of JVMTI. In any state. */
jint agents_new_environment(void **env, jint version);

void agents_note_start(Thread *thread);
void agents_note_initialized(Thread *thread);
void agents_note_death(Thread *thread);

/* ---- Classes ---- */

typedef struct {
    Loader *loader;
    const Symbol *name; /* null if unknown */
    Handle protection_domain;
    Bytes bytes;
    Bytes original; /* on return: what a retransformation starts from */
} ClassSource;

/* False if no agent changed it. The new bytes are in the arena. */
bool agents_transform(Thread *thread, Arena *arena, ClassSource *source);
void agents_note_class_loaded(Thread *thread, const Class *class);
void agents_note_class_prepared(Thread *thread, const Class *class);

/* In the agents' libraries, which may implement native methods. No safepoint. */
NativeFunction agents_find_function(const char *name);
NativeFunction agents_bind_native(Thread *thread, Method *method, NativeFunction function);

/* The method whose name a native one had before agents wrapped it, or else itself. No safepoint. */
const Method *agents_outermost_wrapper(const Method *method);

/* ---- Threads. Call these whenever agents_exist. ---- */

void agents_note_thread_start(Thread *thread);
void agents_note_thread_end(Thread *thread);

/* True if the thread is an agent's, which has now run. */
bool agents_run_thread(Thread *thread);

/* A virtual thread's continuation is about to run, or has stopped. */
void agents_note_mount(Thread *thread);

typedef enum : uint8_t {
    MONITOR_CONTENDED,
    MONITOR_ENTERED,
    MONITOR_WAITING,
    MONITOR_WAITED,
} MonitorStep;

/* `detail` is the timeout, or whether it ran out. */
void agents_note_monitor(Thread *thread, MonitorStep step, Handle object, int64_t detail);

/* ---- The top frame, which is interpreted. Call the first two if the thread interprets_only. ---- */

void agents_note_entry(Thread *thread);

/* `result` is null if an exception is ending it. */
void agents_note_exit(Thread *thread, Slot *result);

typedef enum : uint8_t {
    INSTRUCTION_RUNS,
    INSTRUCTION_ABANDONED, /* go on from thread->top, perhaps with an exception */
    INSTRUCTION_RETURNS,   /* the frame returns its top operand instead */
} InstructionFate;

InstructionFate agents_before_instruction(Thread *thread);

/* An exception is about to unwind the top frame, of any kind; and a handler is about to get it. */
void agents_note_throw(Thread *thread);
void agents_note_catch(Thread *thread, Method *method, uint32_t bci, Handle exception);

/* ---- Memory and code ---- */

/* In the pause, with no safepoint. */
void agents_note_collection(bool has_ended);
void agents_note_allocation(Thread *thread, Handle object);
void agents_note_exhaustion(Thread *thread, const char *message);

/* How many bytes a thread allocates between samples, on average. */
extern int32_t agents_sampling_interval;

/* No safepoint: the event is posted later. A size of zero says that the code is gone. */
void agents_note_code(Method *method, const uint8_t *start, uint32_t size);

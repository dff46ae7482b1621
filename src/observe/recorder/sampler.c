/*
 * sampler.c: a thread that runs Java is interrupted by a signal, wherever it is, so samples have no bias
 * towards safepoints. It captures its own stack, and the recorder's thread fetches that in its next round;
 * neither waits for the other. A thread in native code is not disturbed: it is kept there while it is read.
 */
#include "observe/recorder/sampler.h"

#include "base/registers.h"
#include "jdk/threads.h"
#include "jit/queue.h"
#include "observe/faults.h"
#include "observe/recorder/chunks.h"
#include "observe/recorder/events.h"
#include "sync/thread_sync.h"

#include <errno.h>
#include <signal.h>

/* The one that HotSpot keeps for this too. */
constexpr int SAMPLING_SIGNAL = SIGUSR2;
constexpr size_t SAMPLER_STACK = MEGABYTE;
constexpr int64_t MILLISECOND = 1000000;

/* So that the cost does not grow with the number of threads. */
constexpr uint32_t MOST_SAMPLES_A_ROUND = 16;

typedef enum : uint8_t {
    SAMPLE_EMPTY,
    SAMPLE_REQUESTED,
    SAMPLE_TAKEN,
} SampleState;

struct Sample {
    _Atomic SampleState state;
    int64_t time;
    Handle virtual_thread; /* global: holds the one that was mounted, if any, until the sample is fetched */
    uint64_t unloading_count;
    CapturedStack stack;
    CapturedFrame frames[];
};

typedef struct {
    _Atomic int64_t period;
    int64_t due;
    uint32_t next_index; /* in the list of threads, so that all get their turn */
} Schedule;

static Schedule execution;
static Schedule native;
static Schedule upkeep = { .period = THROTTLING_WINDOW * MILLISECOND };

static Mutex lock;
static pthread_cond_t changed;
static bool is_running;

/* ---- In the sampled thread ---- */

static void abandon_sample(const char *)
{
    siglongjmp(*expected_fault_escape, 1);
}

/* A thread is RUNNING for a moment even in another's pause, before it polls, and must store no reference
 * then. */
static bool note_virtual_thread(const Thread *thread, const Sample *sample)
{
    if (thread->head.current_thread.bits == thread->head.carrier_thread.bits)
        return true;
    if (thread->head.stack_limit == STOP_REQUESTED)
        return false;
    *sample->virtual_thread.slot = thread->head.current_thread;
    return true;
}

static bool capture_interrupted(const Thread *thread, const greg_t *registers, Sample *sample)
{
    sigjmp_buf escape;
    if (sigsetjmp(escape, false))
        return false;
    expected_fault_escape = &escape;
    fatal_interceptor = abandon_sample;
    JavaFrames frames = java_frames_saved(thread);
    bool is_on_java_stack = thread_java_stack_contains(thread, (uintptr_t)registers[REGISTER_STACK]);
    if (!java_frames_recover(&frames, thread, registers) && is_on_java_stack)
        return false;
    return stack_capture(&sample->stack, frames) && sample->stack.count > 0 &&
           note_virtual_thread(thread, sample);
}

static void handle_signal(int, siginfo_t *, void *context)
{
    const Thread *thread = current_thread;
    const ThreadRecorder *recorder = thread ? thread->recorder : nullptr;
    Sample *sample = recorder ? recorder->sample : nullptr;
    if (!sample || sample->state != SAMPLE_REQUESTED)
        return;
    int saved_errno = errno;
    void (*interceptor)(const char *) = fatal_interceptor;
    sample->time = system_nanoseconds_since_start();
    sample->unloading_count = unloading_count;
    sample->stack = (CapturedStack){ .frames = sample->frames, .capacity = sample->stack.capacity };

    /* In a pause of its own, a thread may be moving the very things that it would read. */
    bool is_taken =
        thread->state == THREAD_RUNNING && !thread->is_pausing &&
        capture_interrupted(thread, MACHINE_REGISTERS(&((ucontext_t *)context)->uc_mcontext), sample);
    expected_fault_escape = nullptr;
    fatal_interceptor = interceptor;
    sample->state = is_taken ? SAMPLE_TAKEN : SAMPLE_EMPTY;
    errno = saved_errno;
}

/* ---- In the recorder's thread, which holds the list of threads, and so excludes pauses ---- */

static size_t sample_size(uint32_t depth)
{
    return sizeof(Sample) + depth * sizeof(CapturedFrame);
}

/* Its thread is off the list, so only the list's lock keeps a pause away from the handle. */
void sample_release(Sample *sample)
{
    if (!sample)
        return;
    HOLD(&thread_list_lock);
    global_handle_release(sample->virtual_thread);
    memory_release(MEMORY_RECORDER, sample, sample_size(sample->stack.capacity));
}

static void append_sample(RecordedEvent event, int64_t time, const Object *java_thread,
                          const CapturedStack *stack)
{
    HOLD(&storage_lock);
    const Datum data[] = { of_number(constant_of_java_thread(java_thread)),
                           of_number(constant_of_stack(stack)), of_text("STATE_RUNNABLE") };
    event_append(event, time, 0, 0, 0, data, COUNT_OF(data));
}

static void fetch_sample(const Thread *thread)
{
    Sample *sample = thread->recorder ? thread->recorder->sample : nullptr;
    if (!sample || sample->state != SAMPLE_TAKEN)
        return;
    Reference sampled =
        sample->virtual_thread.slot->bits ? *sample->virtual_thread.slot : thread->head.carrier_thread;
    if (sample->unloading_count == unloading_count && sampled.bits)
        append_sample(EVENT_ExecutionSample, sample->time, reference_decode(sampled), &sample->stack);
    *sample->virtual_thread.slot = (Reference){};
    sample->state = SAMPLE_EMPTY;
}

static bool is_of_interest(const Thread *thread)
{
    const Object *java_thread = reference_decode(thread->head.current_thread);
    return java_thread && !thread_is_excluded(java_thread);
}

static bool request_sample(Thread *thread)
{
    if (thread->state != THREAD_RUNNING || !is_of_interest(thread))
        return false;
    ThreadRecorder *recorder = recorder_of(thread);
    if (!recorder->sample) {
        uint32_t depth = recorded_stack_depth;
        Sample *fresh = memory_allocate(MEMORY_RECORDER, sample_size(depth));
        fresh->stack.capacity = depth;
        fresh->virtual_thread = global_handle_new(GLOBAL_STRONG, nullptr);
        recorder->sample = fresh;
    }
    if (!atomic_compare_exchange_strong(&recorder->sample->state, &(SampleState){ SAMPLE_EMPTY },
                                        SAMPLE_REQUESTED))
        return false;
    pthread_kill(thread->system_thread, SAMPLING_SIGNAL);
    return true;
}

/* A builtin that blocks is the VM's business, and no native code. */
static bool is_in_native_code(const Thread *thread)
{
    const FrameAnchor *top = &thread->head.top;
    const MethodBody *body =
        top->frame && top->pc == stub_return_to_interpreter ? frame_body(top->frame) : nullptr;
    return body && (body->method->access & ACCESS_NATIVE) && native_is_foreign(body->method);
}

static bool sample_native(Thread *thread)
{
    if (thread->state != THREAD_SAFE || !is_of_interest(thread))
        return false;
    CapturedFrame frames[DEEPEST_STACK];
    CapturedStack stack = { .frames = frames, .capacity = recorded_stack_depth };
    bool is_taken = thread_detain(thread) && is_in_native_code(thread) &&
                    stack_capture(&stack, java_frames_saved(thread));
    const Object *java_thread = reference_decode(thread->head.current_thread);
    thread_let_go(thread);
    if (is_taken)
        append_sample(EVENT_NativeMethodSample, system_nanoseconds_since_start(), java_thread, &stack);
    return is_taken;
}

/* Goes round the list from where the last round stopped. */
static void visit_some(Schedule *schedule, bool (*visit)(Thread *thread), uint32_t limit)
{
    uint32_t first = schedule->next_index;
    for (uint32_t lap = 0; lap < 2; lap++) {
        uint32_t index = 0;
        for (Thread *thread = first_thread; thread && limit > 0; thread = thread->next, index++) {
            if ((index >= first) == (lap == 0) && thread != current_thread && visit(thread)) {
                schedule->next_index = index + 1;
                limit--;
            }
        }
    }
}

static bool is_due(Schedule *schedule, int64_t now)
{
    int64_t period = schedule->period;
    if (!period || now < schedule->due)
        return false;

    /* Waking costs more than sampling, so the schedules are made to coincide. */
    schedule->due = (now / period + 1) * period;
    return true;
}

static void sample_threads(Thread *self, int64_t now)
{
    HOLD(&thread_list_lock);
    self->state = THREAD_RUNNING;
    for (const Thread *thread = first_thread; thread; thread = thread->next)
        fetch_sample(thread);
    if (is_due(&execution, now))
        visit_some(&execution, request_sample, MOST_SAMPLES_A_ROUND);
    if (is_due(&native, now))
        visit_some(&native, sample_native, 1);
    self->state = THREAD_SAFE;
}

/* ---- Its life ---- */

static void await_next_round(void)
{
    HOLD(&lock);
    while (!is_running)
        pthread_cond_wait(&changed, &lock);
    int64_t due = upkeep.due;
    if (execution.period && execution.due < due)
        due = execution.due;
    if (native.period && native.due < due)
        due = native.due;
    struct timespec deadline = { due / 1000000000, due % 1000000000 };
    pthread_cond_clockwait(&changed, &lock, CLOCK_MONOTONIC, &deadline);
}

static void *run_sampler(void *)
{
    Thread *self = queue_attach_service_thread("Recorder");
    thread_become_safe(self);
    for (;;) {
        await_next_round();
        int64_t now = system_monotonic_nanoseconds();
        sample_threads(self, now);
        if (is_due(&upkeep, now)) {
            allocation_samples_review();
            chunks_keep_up();
        }
    }
}

void sampler_set_running(bool runs)
{
    static bool has_thread;
    HOLD(&lock);
    if (runs && !has_thread) {
        struct sigaction action = { .sa_sigaction = handle_signal,
                                    .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART };
        sigaction(SAMPLING_SIGNAL, &action, nullptr);
        has_thread = system_start_thread(run_sampler, nullptr, SAMPLER_STACK);
    }
    is_running = runs;
    pthread_cond_signal(&changed);
}

void sampler_set_period(RecordedEvent event, int64_t milliseconds)
{
    HOLD(&lock);
    Schedule *schedule = event == EVENT_ExecutionSample ? &execution : &native;
    schedule->period = milliseconds <= 0 || milliseconds > INT32_MAX ? 0 : milliseconds * MILLISECOND;
    pthread_cond_signal(&changed);
}

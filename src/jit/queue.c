#include "jit/queue.h"

#include "base/flags.h"
#include "heap/heap.h"
#include "jit/compile.h"
#include "jit/policy.h"
#include "jit/retirement.h"
#include "jit/tiering.h"
#include "sync/monitor.h"

#include <unistd.h>

constexpr size_t OPTIMIZER_STACK = 16 * MEGABYTE;

typedef struct {
    MethodBody *body;
    int32_t entry_bci;
    uint32_t heat_when_added;
    int64_t time_added;
    Handle holder; /* global: keeps the class loaded */
    bool *is_done; /* the waiter's, if there is one */
} Request;

static Mutex queue_lock;
static pthread_cond_t queue_changed;
static VECTOR(Request) requests;
static bool has_optimizer_thread;

/* ---- Threads of the VM's own, which have no java.lang.Thread ---- */

static Thread *attach_service_thread(const char *name)
{
    pthread_setname_np(pthread_self(), name);
    Thread *thread = thread_create(1);
    CHECK(thread);
    thread->is_daemon = true;
    thread_attach(thread);
    heap_attach_thread(thread);
    sync_attach_thread(thread);
    return thread;
}

static bool start_service_thread(void *(*run)(void *))
{
    pthread_attr_t attributes;
    pthread_t system_thread;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, OPTIMIZER_STACK);
    bool has_started = pthread_create(&system_thread, &attributes, run, nullptr) == 0;
    pthread_attr_destroy(&attributes);
    return has_started;
}

/* ---- The optimizer's thread ---- */

static uint32_t heat_of(const MethodBody *body)
{
    const ProfileHead *profile = body->tiering->profile;
    return profile ? profile->invocations + profile->backedges : 0;
}

/* The one that has been running most often since it was added. */
static Request take_most_urgent(void)
{
    HOLD(&queue_lock);
    while (requests.count == 0)
        pthread_cond_wait(&queue_changed, &queue_lock);
    int64_t now = system_monotonic_nanoseconds();
    Request *best = requests.items;
    double best_rate = -1;
    VECTOR_FOR_EACH (request, &requests) {
        double rate = (double)(heat_of(request->body) - request->heat_when_added + 1) /
                      (double)(now - request->time_added + 1000000);
        if (rate > best_rate) {
            best = request;
            best_rate = rate;
        }
    }
    Request taken = *best;
    *best = VECTOR_POP(&requests);
    return taken;
}

static void serve(Thread *thread, Request request)
{
    MethodTiering *tiering = request.body->tiering;
    if (compile_method(thread, request.body, OPTIMIZED_LEVEL, request.entry_bci) == COMPILE_FAILED)
        *(request.entry_bci == NORMAL_ENTRY ? &tiering->cannot_optimize : &tiering->cannot_optimize_loops) =
            true;
    policy_note_optimizer_done(request.body, request.entry_bci);
    global_handle_release(request.holder);
    if (request.is_done) {
        HOLD(&queue_lock);
        *request.is_done = true;
        pthread_cond_broadcast(&queue_changed);
    }
    code_sweep_if_worthwhile(thread);
}

static void *run_optimizer(void *)
{
    Thread *thread = attach_service_thread("Optimizer");
    for (;;) {
        thread_become_safe(thread);
        Request request = take_most_urgent();
        thread_become_running(thread);
        serve(thread, request);
    }
}

/* If the system has no thread to spare, the request waits for a later one to start it. */
static bool add_request(Request request)
{
    HOLD(&queue_lock);
    if (!has_optimizer_thread)
        has_optimizer_thread = start_service_thread(run_optimizer);
    if (!has_optimizer_thread)
        request.is_done = nullptr;
    VECTOR_APPEND(MEMORY_COMPILER, &requests, request);
    pthread_cond_broadcast(&queue_changed);
    return request.is_done;
}

static void wait_until(const bool *is_done)
{
    HOLD(&queue_lock);
    while (!*is_done)
        pthread_cond_wait(&queue_changed, &queue_lock);
}

void queue_add(Thread *thread, MethodBody *body, int32_t entry_bci)
{
    bool is_done = false;
    Request request = { body,
                        entry_bci,
                        heat_of(body),
                        system_monotonic_nanoseconds(),
                        global_handle_new(GLOBAL_STRONG, class_mirror(body->method->holder)),
                        flags.BackgroundCompilation ? nullptr : &is_done };
    if (!add_request(request))
        return;
    thread_become_safe(thread);
    wait_until(&is_done);
    thread_become_running(thread);
}

/* ---- Stress ---- */

static void *keep_deoptimizing(void *)
{
    Thread *thread = attach_service_thread("DeoptimizeALot");
    for (;;) {
        thread_become_safe(thread);
        usleep((useconds_t)flags.DeoptimizeALotInterval * 1000);
        thread_become_running(thread);
        code_invalidate_all(thread, "DeoptimizeALot");
    }
}

void queue_start_deoptimizing(void)
{
    CHECK(start_service_thread(keep_deoptimizing));
}

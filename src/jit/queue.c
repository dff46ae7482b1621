#include "jit/queue.h"

#include "base/flags.h"
#include "base/reserve.h"
#include "heap/footprint.h"
#include "heap/heap.h"
#include "jit/policy.h"
#include "jit/report.h"
#include "jit/retirement.h"
#include "jit/tiering.h"
#include "sync/monitor.h"

#include <unistd.h>

constexpr size_t OPTIMIZER_STACK = 16 * MEGABYTE;

typedef struct {
    MethodBody *body;
    uint8_t level;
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
static _Atomic bool is_locked;

/* ---- Threads of the VM's own, which have no java.lang.Thread ---- */

Thread *queue_attach_service_thread(const char *name)
{
    pthread_setname_np(pthread_self(), name);
    Thread *thread;
    while (!(thread = thread_create(1)))
        reserve_spend(MEMORY_THREADS, sizeof *thread);
    thread->is_daemon = true;
    thread_attach(thread);
    heap_attach_thread(thread);
    sync_attach_thread(thread);
    return thread;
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
    while (requests.count == 0 || is_locked)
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
    policy_serve(thread, request.body, request.level, request.entry_bci);
    global_handle_release(request.holder);
    if (request.is_done) {
        HOLD(&queue_lock);
        *request.is_done = true;
        pthread_cond_broadcast(&queue_changed);
    }
    code_sweep_if_worthwhile(thread);
}

/* A compilation's arena can be large. Near the limit they come slowly, in case memory is freed meanwhile. */
static void wait_for_memory(void)
{
    constexpr useconds_t postponement = 200000;
    if (footprint_is_tight() && flags.BackgroundCompilation)
        usleep(postponement);
}

static void *run_optimizer(void *)
{
    Thread *thread = queue_attach_service_thread("Optimizer");
    for (;;) {
        thread_become_safe(thread);
        Request request = take_most_urgent();
        wait_for_memory();
        thread_become_running(thread);
        serve(thread, request);
    }
}

/* If the system has no thread to spare, the request waits for a later one to start it. */
static bool add_request(Request request)
{
    HOLD(&queue_lock);
    if (!has_optimizer_thread)
        has_optimizer_thread = system_start_thread(run_optimizer, nullptr, OPTIMIZER_STACK);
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

void queue_add(Thread *thread, MethodBody *body, uint8_t level, int32_t entry_bci, bool waits)
{
    bool is_done = false;
    Request request = { body,
                        level,
                        entry_bci,
                        heat_of(body),
                        system_monotonic_nanoseconds(),
                        global_handle_new(GLOBAL_STRONG, reference_decode(body->group->keeper)),
                        waits && !is_locked ? &is_done : nullptr };
    if (!add_request(request))
        return;
    thread_become_safe(thread);
    wait_until(&is_done);
    thread_become_running(thread);
}

void queue_set_locked(bool locks)
{
    HOLD(&queue_lock);
    is_locked = locks;
    pthread_cond_broadcast(&queue_changed);
}

bool queue_is_locked(void)
{
    return is_locked;
}

uint32_t queue_length(uint8_t levels)
{
    HOLD(&queue_lock);
    uint32_t count = 0;
    VECTOR_FOR_EACH (request, &requests)
        count += levels >> request->level & 1;
    return count;
}

void queue_print(FILE *output)
{
    SCRATCH_ARENA(arena);
    HOLD(&queue_lock);
    fputs(requests.count ? "C2 compile queue:\n" : "C2 compile queue:\nEmpty\n", output);
    VECTOR_FOR_EACH (request, &requests)
        fprintf(output, "%c %u %s\n", request->entry_bci == NORMAL_ENTRY ? ' ' : '%', request->level,
                report_method_title(&arena, request->body->method));
}

/* ---- Stress ---- */

static void *keep_deoptimizing(void *)
{
    Thread *thread = queue_attach_service_thread("DeoptimizeALot");
    for (;;) {
        thread_become_safe(thread);
        usleep((useconds_t)flags.DeoptimizeALotInterval * 1000);
        thread_become_running(thread);
        code_invalidate_all(thread, "DeoptimizeALot");
    }
}

void queue_start_deoptimizing(void)
{
    CHECK(system_start_thread(keep_deoptimizing, nullptr, OPTIMIZER_STACK));
}

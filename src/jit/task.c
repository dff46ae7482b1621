/*
 * task.c: the watchdog is a thread, because a timer for each compilation would cost as much as a small
 * compilation does. It sleeps for good when nothing has been compiled for a while.
 */
#include "jit/task.h"

#include "base/flags.h"
#include "compiler/guard.h"

#include <unistd.h>

/* A signal that the VM handles anyway, so that programs lose none. */
constexpr int STOP_SIGNAL = SIGILL;
constexpr size_t WATCHDOG_STACK = 64 * KILOBYTE;
constexpr useconds_t LONGEST_ROUND = 1000000;
constexpr useconds_t URGENT_ROUND = 1000;

CompileTask *tasks_in_flight;
thread_local CompileTask *current_task;

static Mutex lock;
static pthread_cond_t has_work;
static bool has_watchdog;
static bool is_watching;
static bool has_begun_any; /* in this round */

static int64_t processor_nanoseconds(pthread_t system_thread)
{
    clockid_t clock;
    struct timespec time = {};
    if (pthread_getcpuclockid(system_thread, &clock) == 0)
        clock_gettime(clock, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

/* True if a task is overdue. It may take several signals to find it where it can be stopped. */
static bool make_round(void)
{
    HOLD(&lock);
    is_watching = has_begun_any || tasks_in_flight;
    has_begun_any = false;
    while (!is_watching)
        pthread_cond_wait(&has_work, &lock);
    bool is_urgent = false;
    for (CompileTask *task = tasks_in_flight; task; task = task->next) {
        int64_t now = processor_nanoseconds(task->system_thread);
        if (!task->watched_since)
            task->watched_since = now;
        if ((now - task->watched_since) / 1000000 < flags.CompileTimeLimit)
            continue;
        task->is_overdue = true;
        is_urgent = true;
        pthread_sigqueue(task->system_thread, STOP_SIGNAL, (union sigval){ .sival_ptr = &lock });
    }
    return is_urgent;
}

static void *keep_watch(void *)
{
    pthread_setname_np(pthread_self(), "Compiler watch");
    useconds_t round = flags.CompileTimeLimit < LONGEST_ROUND / 500 ? (useconds_t)flags.CompileTimeLimit * 500
                                                                    : LONGEST_ROUND;
    for (bool is_urgent = false;; is_urgent = make_round())
        usleep(is_urgent ? URGENT_ROUND : round);
}

static void wake_watchdog(void)
{
    if (!has_watchdog)
        has_watchdog = system_start_thread(keep_watch, nullptr, WATCHDOG_STACK);
    is_watching = true;
    pthread_cond_signal(&has_work);
}

void task_begin(CompileTask *task)
{
    task->system_thread = pthread_self();
    current_task = task;
    HOLD(&lock);
    task->next = tasks_in_flight;
    tasks_in_flight = task;
    has_begun_any = true;
    if (!is_watching && flags.CompileTimeLimit)
        wake_watchdog();
}

void task_end(CompileTask *task)
{
    current_task = nullptr;
    HOLD(&lock);
    CompileTask **link = &tasks_in_flight;
    while (*link != task)
        link = &(*link)->next;
    *link = task->next;
}

bool task_handle_signal(int number, const siginfo_t *information, CodeAddress pc)
{
    if (information->si_code > 0)
        guard_note_signal(number);
    if (number != STOP_SIGNAL || information->si_code != SI_QUEUE || information->si_value.sival_ptr != &lock)
        return false;
    if (current_task && current_task->is_overdue)
        guard_note_overdue(pc);
    return true;
}

/* task.h: a compilation as the VM tracks it. Those in flight are listed, for the watchdog and for
 * post-mortems. */
#pragma once

#include "code/code_record.h"

#include <signal.h>

typedef struct CompileTask {
    MethodBody *body;
    InstalledCode *code; /* once it is installed */
    Compilation *compilation;
    struct CompileTask *next;
    pthread_t system_thread;
    int64_t start_time;
    int64_t watched_since; /* the thread's processor time when the watchdog first saw it, or 0 */
    uint32_t id;
    int32_t entry_bci;
    uint8_t level;
    _Atomic bool is_overdue;
} CompileTask;

extern CompileTask *tasks_in_flight;

/* The calling thread's, or null. */
extern thread_local CompileTask *current_task;

/* Between these, the watchdog stops the task if it runs past CompileTimeLimit. */
void task_begin(CompileTask *task);
void task_end(CompileTask *task);

/* For the fault handler. True if the signal was the watchdog's. Does not return if a compilation is ended. */
bool task_handle_signal(int number, const siginfo_t *information, CodeAddress pc);

/* crash.h: the report of a fault that nobody expected. */
#pragma once

#include <signal.h>

/* Before the handlers are installed: sets aside what a report needs. */
void crash_prepare(void);

/* For the signal handler. */
[[noreturn]] void crash_report(int number, const siginfo_t *information, const mcontext_t *machine);

/* crash.h: the report of a fault that nobody expected. */
#pragma once

#include <signal.h>

/* Before the handlers are installed: sets aside what a report needs. */
void crash_prepare(void);

/* These two are for the signal handler. The first returns unless the faulting code was ready for a fault. */
void crash_escape_if_expected(void);
[[noreturn]] void crash_report(int number, const siginfo_t *information, const mcontext_t *machine);

/*
 * guard.h: surviving a compiler's own faults.
 *
 * Outside the oracle a compilation holds no lock and has changed nothing but its arena. So after a signal,
 * a failed check or a spent budget there, compilation_run can simply return, with COMPILATION_CRASHED.
 */
#pragma once

#include "compiler/compilation.h"

/* What the calling thread is compiling, or null. */
extern thread_local Compilation *running_compilation;

/* For the handler of a fault. Returns if the fault is not a compiler's, or is to be fatal. */
void guard_note_signal(int number);

/* For the handler of a timer, which interrupted the thread at `pc`. Returns if that is no place to stop. */
void guard_note_overdue(const uint8_t *pc);

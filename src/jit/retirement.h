/*
 * retirement.h: how compiled code ends. Code that is replaced is retired. Code that has become wrong is
 * also condemned, and then invalidated in a pause. Either sort is freed once no frame runs it.
 *
 * Code is freed only in a pause, so a RUNNING thread may use an InstalledCode until its next safepoint.
 */
#pragma once

#include "code/code_record.h"
#include "thread/thread.h"

/* These two run under code_lock, and do nothing the second time. */
void code_retire(InstalledCode *code, const char *reason);
void code_condemn(InstalledCode *code, const char *reason);

/* Baseline code that optimized code has taken over from goes at the next sweep that finds no frame of it. */
void code_note_superseded(const InstalledCode *code);

/* These are safepoints. */
void code_invalidate_condemned(Thread *thread);
void code_invalidate_all(Thread *thread, const char *reason);
void code_sweep_if_worthwhile(Thread *thread);

void code_invalidate_in_pause(void);
void code_sweep_in_pause(void);

/* Before an optimizing compilation: waits while someone wants a pause with none. */
void redefinition_let_pass(Thread *thread);

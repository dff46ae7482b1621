/* policy.h: what is compiled when. The interpreter's side of it is in upcalls.h. */
#pragma once

#include "code/code_record.h"
#include "thread/thread.h"

/* A frame of `code` has just been made interpreted. A safepoint. */
void policy_note_exit(Thread *thread, InstalledCode *code);

/* Code was retired with nothing to replace it. */
void policy_note_lost_code(const InstalledCode *code);

/* A level-4 compilation has ended, with or without code. */
void policy_note_optimizer_done(MethodBody *body, int32_t entry_bci);

/* policy.h: what is compiled when. The interpreter's side of it is in upcalls.h. */
#pragma once

#include "code/code_record.h"
#include "thread/thread.h"

/* A frame of `code` has just been made interpreted. A safepoint. */
void policy_note_exit(Thread *thread, InstalledCode *code);

/* Code was retired with nothing to replace it. */
void policy_note_lost_code(const InstalledCode *code);

void policy_start_over(MethodBody *body);

/* False if the user, or an earlier failure, has ruled the level out for the method. */
bool policy_permits(MethodBody *body, uint8_t level);

/* Queues a compilation, unless one is queued. It may wait for it, so it is a safepoint. */
void policy_request(Thread *thread, MethodBody *body, uint8_t level, int32_t loop);

/* Carries out what was queued. */
void policy_serve(Thread *thread, MethodBody *body, uint8_t level, int32_t entry_bci);

/* Has the method profiled from its next call on. Returns false if that is not for it. */
bool policy_hasten_profile(MethodBody *body);

/* The method must earn its optimized code once more. */
void policy_postpone(MethodBody *body);

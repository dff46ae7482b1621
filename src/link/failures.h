/*
 * failures.h: a reference that failed with a LinkageError must fail alike on every later use.
 *
 * Each use gets an error of its own, since programs add to the errors that they catch. What is kept has no
 * stack trace, which would keep the classes of the first use's callers from being unloaded.
 */
#pragma once

#include "thread/thread.h"

/* A root slot with a copy of the pending exception, which stays pending. Null if the failure does not last.
 */
Reference *failure_keep(Thread *thread, ClassGroup *group);
void failure_throw_again(Thread *thread, Reference *kept);

/* The same, for constant `index` of a class. The second is false if that has not failed. */
void resolution_note_failure(Thread *thread, Class *user, uint16_t index);
bool resolution_repeat_failure(Thread *thread, const Class *user, uint16_t index);

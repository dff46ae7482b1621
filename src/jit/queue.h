/* queue.h: the methods that wait for the optimizer, and the thread that runs it. */
#pragma once

#include "thread/thread.h"

#include <stdio.h>

/* Waiting for the result is a safepoint. */
void queue_add(Thread *thread, MethodBody *body, uint8_t level, int32_t entry_bci, bool waits);

/* While it is locked, no compilation starts at any level, and nobody waits for one. */
void queue_set_locked(bool locks);
bool queue_is_locked(void);

/* `levels` has a bit for each level to count. */
uint32_t queue_length(uint8_t levels);
void queue_print(FILE *output);

/* Starts the thread behind DeoptimizeALot. */
void queue_start_deoptimizing(void);

/* For a thread of the VM's own, which has no java.lang.Thread. Returns RUNNING. */
Thread *queue_attach_service_thread(const char *name);

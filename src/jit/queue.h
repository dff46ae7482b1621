/* queue.h: the methods that wait for the optimizer, and the thread that runs it. */
#pragma once

#include "thread/thread.h"

/* Without BackgroundCompilation this waits for the result, which is a safepoint. */
void queue_add(Thread *thread, MethodBody *body, int32_t entry_bci);

/* Starts the thread behind DeoptimizeALot. */
void queue_start_deoptimizing(void);

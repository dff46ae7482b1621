/* notices.h: events that happen where no agent can be called, which a thread of their own then posts. */
#pragma once

#include "thread/thread.h"

void notices_start_if_wanted(void);

/* Before the VM dies: returns once agents have heard of every tagged object that has been freed. */
void notices_finish(Thread *thread);

/* heap_dump.h: the reachable objects as an HPROF file, which heap analysers read. */
#pragma once

#include "thread/thread.h"

/* Pauses the program meanwhile. Returns 0, or an errno. An existing file is never replaced. */
int heap_dump_write(Thread *thread, const char *path);

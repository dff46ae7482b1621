/* heap_dump.h: the reachable objects as an HPROF file, which heap analysers read. */
#pragma once

#include "thread/thread.h"

typedef struct {
    bool overwrites;    /* a regular file; nothing else is ever replaced */
    int32_t gzip_level; /* 1 to 9, or 0 for a plain file */
} HeapDumpOptions;

/* Pauses the program meanwhile. Returns 0, or an errno. */
int heap_dump_write(Thread *thread, const char *path, HeapDumpOptions options);

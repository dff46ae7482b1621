/* dump.h: making an archive. */
#pragma once

#include "archive/training.h"
#include "object/class.h"

/* In a process started for this alone (flags.AssembleArchive), once it has its modules. */
[[noreturn]] void dump_archive_and_exit(Thread *thread);

/* What this process has loaded, linked and compiled so far. The other threads are stopped. */
Training training_gather(Arena *arena);

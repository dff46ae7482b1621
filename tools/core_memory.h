/*
 * core_memory.h: a core file's memory at its own addresses in this process, so that the VM's structs and its
 * stack walker work on it unchanged. It is read in as it is touched, and none of it is ever executed.
 */
#pragma once

#include "base/vector.h"

#include <ucontext.h>

typedef struct {
    gregset_t registers;
    int32_t id;
} CoreThread;

typedef struct {
    VECTOR(CoreThread) threads;
    uintptr_t vm_start; /* libjvm.so's addresses */
    uintptr_t vm_end;
    int32_t process_id;
    bool is_truncated;
    bool has_collided; /* some of its addresses are in use here, so another run may do better */
} Core;

/* Gives a complaint, or null. */
const char *core_open(Arena *arena, const char *path, Core *core);

/* False if the action met memory that the core does not hold, failed a check, or took too long. */
bool core_try(void (*action)(void *context), void *context);

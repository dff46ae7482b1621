/* compile.h: one compilation in the running VM, from its number to its installed code. */
#pragma once

#include "thread/thread.h"

typedef enum : uint8_t {
    COMPILE_DONE,
    COMPILE_STALE, /* the VM changed meanwhile; another try may succeed */
    COMPILE_NO_ROOM,
    COMPILE_FAILED,
    COMPILE_CRASHED,
} CompileVerdict;

/* At level 4 the thread is SAFE while the compiler works. At the others, this is no safepoint. */
CompileVerdict compile_method(Thread *thread, MethodBody *body, uint8_t level, int32_t entry_bci);

uint32_t compile_new_id(void);

/* post_mortem.h: where `reprise core` starts, in the memory of a VM that is gone. It finds this by
 * its mark. */
#pragma once

#include "jit/replay_data.h"

#include <ucontext.h>

#define POST_MORTEM_MARK "Reprise post-mortem roots"

/* The tool reads the VM's structs as its own, so the two must come from the same source. */
#define POST_MORTEM_LAYOUT                                                                                 \
    { sizeof(Thread),      sizeof(Class),       sizeof(Method), sizeof(MethodBody), sizeof(InstalledCode), \
      sizeof(CompileTask), sizeof(Compilation), QUESTION_COUNT, INTRINSIC_COUNT }

typedef struct PostMortem {
    char mark[32];
    const struct PostMortem *self;
    char version[32];
    uint32_t layout[16];
    Thread *const *first_thread;
    const CodeVector *all_code;
    CompileTask *const *tasks_in_flight;
    CodeAddress return_to_interpreter;

    /* If it crashed. The core file's own registers for that thread are those of the crash report. */
    const Thread *crashed_thread;
    const greg_t *crash_registers;
} PostMortem;

extern PostMortem post_mortem;

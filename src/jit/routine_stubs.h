/* routine_stubs.h: the machine code between compiled code and the routines of routines.def. */
#pragma once

#include "compiler/x86_64/sequences.h"
#include "thread/thread.h"

/* Under code_lock, before the first routine_address. */
void routine_stubs_prepare(void);
CodeAddress routine_address(Routine routine);

/* Under code_lock. Installs, for ever, what `write` emits, which needs no relocation. */
CodeAddress stub_install(const char *name, void (*write)(Assembler *assembler, uint32_t argument),
                         uint32_t argument);

/* For such a stub: a jump to any address. It overwrites R11. */
void stub_jump_far(Assembler *assembler, const void *target);

/* A RUNTIME routine that sets `top.registers` to null goes on from `top`, instead of returning. */
#define DECLARE_RUNTIME(name) void name(Thread *thread);
#define DECLARE_QUICK(name) void name(Thread *thread);
#define DECLARE_TINY(name)
#define DECLARE_LEAF(name)
#define DECLARE_JUMP(name)
#define ROUTINE(name, convention) DECLARE_##convention(routine_##name)
#include "compiler/routines.def"
#undef ROUTINE

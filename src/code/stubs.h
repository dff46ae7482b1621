/*
 * stubs.h: the crossings between the interpreter, which runs on the C stack, and compiled code, which
 * runs on the Java stack. They are in interpret/stubs_x86_64.S.
 */
#pragma once

#include <stdint.h>

/* The entry of every method that is not compiled. */
extern const uint8_t stub_interpret[];

/* The address at which every interpreted frame continues. */
extern const uint8_t stub_return_to_interpreter[];

/*
 * Jump here, with r15 set and any stack pointer, to go on from thread->top after C code has thrown or has
 * rewritten the stack. With an exception pending, it unwinds from the top frame, of whichever kind.
 * Otherwise it runs an interpreted frame's current instruction, or jumps to a compiled frame's pc with
 * rbp and rsp set from the anchor.
 */
extern const uint8_t stub_resume[];

/* Makes SNAPSHOT_ENTRY lead to stub_interpret. */
void stub_prepare_archived_entry(void);

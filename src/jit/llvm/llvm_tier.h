/*
 * llvm_tier.h: when LLVM compiles, under -XX:+UseLLVM. Its code counts as level 4. In the portable VM it
 * takes every hot method; in the other, those whose time goes into loops that make no call.
 */
#pragma once

#include "jit/task.h"

/* While the flags are settled, before the compilers are chosen. */
void llvm_settle_flags(void);

/* Whether there are no other compilers, so that the next two stand in for the usual policy. */
bool llvm_is_only_compiler(void);
void llvm_prepare_body(MethodBody *body);
void llvm_note_heat(Thread *thread, MethodBody *body, int32_t loop);

/* For a level-4 compilation: LLVM_NONE leaves it to the optimizer. */
LlvmTarget llvm_target_for(const MethodBody *body, int32_t entry_bci);

/* After one that did not succeed. If the helper was at fault, warns, and uses it no more. */
void llvm_note_failure(const CompileTask *task);

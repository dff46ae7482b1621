/* transfer.h: what the interpreter and the stubs agree on. The assembler reads this file too. */
#pragma once

/* Calls thread->callee from the interpreted frame at thread->top, with the arguments in the thread. */
#define TRANSFER_CODE_CALL 0

/* The same, but the callee takes that frame's place. */
#define TRANSFER_CODE_TAIL_CALL 1

/* Leaves the frame at thread->top, and gives its compiled caller thread->result. */
#define TRANSFER_CODE_RETURN 2

/* Goes on in the compiled frame at thread->top. */
#define TRANSFER_CODE_JUMP 3

/* Returns from stub_run_java. */
#define TRANSFER_CODE_EXIT 4

#define THREAD_RESULT 88
#define THREAD_TOP_FRAME 96
#define THREAD_TOP_PC 104
#define THREAD_TOP_STACK_POINTER 112
#define THREAD_C_STACK_POINTER 128
#define THREAD_CALLEE 136
#define THREAD_INTEGER_ARGUMENTS 144
#define THREAD_FLOATING_ARGUMENTS 2192

#ifndef __ASSEMBLER__

#include "thread/thread.h"

static_assert(THREAD_RESULT == offsetof(ThreadHead, result));
static_assert(THREAD_TOP_FRAME == offsetof(ThreadHead, top.frame));
static_assert(THREAD_TOP_PC == offsetof(ThreadHead, top.pc));
static_assert(THREAD_TOP_STACK_POINTER == offsetof(ThreadHead, top.stack_pointer));
static_assert(THREAD_C_STACK_POINTER == offsetof(ThreadHead, c_stack_pointer));
static_assert(THREAD_CALLEE == offsetof(ThreadHead, callee));
static_assert(THREAD_INTEGER_ARGUMENTS == offsetof(ThreadHead, integer_arguments));
static_assert(THREAD_FLOATING_ARGUMENTS == offsetof(ThreadHead, floating_arguments));

typedef enum : uint32_t {
    TRANSFER_CALL = TRANSFER_CODE_CALL,
    TRANSFER_TAIL_CALL = TRANSFER_CODE_TAIL_CALL,
    TRANSFER_RETURN = TRANSFER_CODE_RETURN,
    TRANSFER_JUMP = TRANSFER_CODE_JUMP,
    TRANSFER_EXIT = TRANSFER_CODE_EXIT,
} Transfer;

/* Runs `body` in a frame that has its link and arguments, until control reaches the entry frame above.
 * With no frame, goes on from thread->top instead. */
void stub_run_java(Thread *thread, FrameLink *frame, MethodBody *body);

/* The stubs call these, on the C stack. In order: from stub_run_java; when compiled code calls
 * thread->callee; when it returns to an interpreted frame; and from stub_resume. */
Transfer interpreter_begin(Thread *thread, FrameLink *frame, MethodBody *body);
Transfer interpreter_enter(Thread *thread, FrameLink *frame);
Transfer interpreter_continue(Thread *thread, FrameLink *frame, uint64_t integer, double floating);
Transfer interpreter_resume(Thread *thread);

#endif

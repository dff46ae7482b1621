/*
 * java_frames.h: the Java stack of a thread that stopped at any instruction, rather than at a safepoint.
 * `reprise core` links this too, so it reads memory and nothing else. The caller must be ready for a fault.
 */
#pragma once

#include "code/stack_walker.h"
#include "thread/thread.h"

#include <stdio.h>
#include <ucontext.h>

typedef struct {
    StackWalker walker;

    /* The newest frame, if the walker cannot be started at it. */
    const InstalledCode *code;
    const MethodBody *interpreted;
    CodeAddress pc;
    bool is_returned_to;

    uint32_t lines_left;
} JavaFrames;

/* As the thread last left them, which is right unless it is running Java code. */
JavaFrames java_frames_saved(const Thread *thread);

/* If the registers show the thread running Java code, starts the frames there and returns true. */
bool java_frames_recover(JavaFrames *frames, const Thread *thread, const greg_t *registers);

/* Only sites know their bytecode, so any other instruction borrows the nearest one's. */
CodePosition code_position_near(const InstalledCode *code, CodeAddress pc);

/* Prints them down to where C called Java. False if there is no such place left. */
bool java_frames_print_run(JavaFrames *frames, FILE *output);

/* One line for each method that is active there, the innermost first. */
void java_frames_print_code(const InstalledCode *code, CodeAddress pc, bool is_returned_to,
                            const char *prefix, FILE *output);

/* With quotes. */
void thread_print_name(const Thread *thread, FILE *output);

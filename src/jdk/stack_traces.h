/* stack_traces.h: recorded stacks, and the StackTraceElements made from them. */
#pragma once

#include "code/stack_walker.h"
#include "thread/handles.h"

#include <stdio.h>

/* Throwable.backtrace is an int[] of these. If any of their classes can be unloaded, it is instead an
 * Object[] of the classes' keepers and then that int[]. */
typedef struct {
    NarrowMethod method;
    uint16_t bci;
    bool follows_hidden; /* a newer frame was left out */
} TraceEntry;

typedef VECTOR(TraceEntry) Trace;

const Object *backtrace_entries(const Object *backtrace);

/* For Throwables, Thread.getStackTrace and printed dumps. A dump that a program asks for has every frame. */
uint32_t trace_depth_limit(void);

/* Adds all the visible frames from the walker's next on, and local handles that keep their classes.
 * No safepoint. */
void trace_record(Arena *arena, StackWalker *walker, Trace *trace);

/* A StackTraceElement[], or null with an exception. */
Object *trace_to_elements(Thread *thread, const Trace *trace);

bool trace_element_fill(Thread *thread, Handle element, const Method *method, uint32_t bci);

void trace_print_frame(const Method *method, uint32_t bci, FILE *output);

/* The walker's next method is the caller of the builtin that is running. */
StackWalker walker_at_caller(const Thread *thread);

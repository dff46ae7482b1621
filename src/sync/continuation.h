/*
 * continuation.h: suspending the top of a thread's Java stack, and going on with it later on any thread.
 *
 * A running continuation lies above an entry frame, under the C frame of continuation_run. To suspend it,
 * its frames are copied into a long[] and their references into an Object[], so the collector needs to know
 * nothing about parked stacks; then a longjmp returns from continuation_run. That skips only C frames
 * that hold nothing, because a continuation with another entry frame in it is pinned.
 */
#pragma once

#include "code/stack_walker.h"
#include "thread/handles.h"

#include <setjmp.h>

typedef struct ParkingSites ParkingSites;

typedef struct ContinuationEntry {
    struct ContinuationEntry *outer;
    Handle continuation;
    Handle virtual_thread;   /* null if it is not one's */
    const FrameLink *caller; /* the frame that runs it */
    uint32_t outer_locks;    /* how many entries of the lock list are not its own */
    uint32_t pins;
    jmp_buf exit;
} ContinuationEntry;

/* As Continuation.doYield reports them. */
typedef enum : int32_t {
    PINNED_NOT = 0,
    PINNED_CRITICAL_SECTION = 2,
    PINNED_NATIVE = 3,
    PINNED_MONITOR = 4,
    PINNED_EXCEPTION = 5, /* there was no memory for the frames, and the error is pending */
} Pinned;

/* What the top frame was doing, and so how it goes on. */
typedef enum : uint8_t {
    SUSPENDED_NOT,
    SUSPENDED_IN_YIELD, /* the native method runs again, and finds this in `resumed` */
    SUSPENDED_IN_WAIT,  /* likewise, with the monitor acquired */
    SUSPENDED_NOTIFIED, /* what SUSPENDED_IN_WAIT becomes, if that is how the wait ended */
    SUSPENDED_ENTERING, /* the monitor is acquired, and the instruction completed */
} SuspensionCause;

typedef struct {
    SuspensionCause cause;
    LockFlags lock_flags;
    ThreadSync *waiter; /* its place in a monitor's queue, if it needs the monitor to go on */
} Suspension;

/* Continuation.enterSpecial: returns when the continuation ends or is suspended. */
void continuation_run(Thread *thread, Handle continuation, bool has_started, bool is_virtual_thread);

/* Of the innermost continuation. */
Pinned continuation_pinning(Thread *thread);

/* Copies the innermost continuation to the heap. A safepoint. If that succeeds, call one of the next two
 * before running any Java. */
Pinned continuation_save(Thread *thread, Suspension suspension);
[[noreturn]] void continuation_leave(Thread *thread);
void continuation_stay(Thread *thread);

typedef struct {
    StackWalker walker; /* over a copy of the frames, whose references last until the next safepoint */
    const ThreadSync *waiter;
    HeldLock *locks;
    uint32_t lock_count;
} SuspendedStack;

/* Empty unless it is suspended. No safepoint. */
SuspendedStack continuation_inspect(Arena *arena, const Object *continuation);

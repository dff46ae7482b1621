/* thread_layout.h: the part of a thread that compiled code and the stubs read. */
#pragma once

#include "layout/frame_layout.h"

/*
 * A thread lists the monitors it holds, oldest first, one entry for each time it entered. Frames hold
 * nothing about locks, so deoptimization and on-stack replacement need not move any.
 *
 * Enter, fast: if there is room, and LOCKED is clear, set it with a compare-and-swap and push; or if the
 * newest entry is for this object, push with LOCK_RECURSIVE.
 * Exit, fast: if the newest entry is for this object (leaving a synchronized method: if it has
 * LOCK_METHOD), then pop it, having first, unless it is recursive, cleared LOCKED with a
 * compare-and-swap that expects CONTENDED clear.
 *
 * A null entry lies before the first, so the newest entry can always be read.
 */
typedef enum : uint32_t {
    LOCK_PLAIN = 0,
    LOCK_RECURSIVE = 1, /* an older entry owns the header's bit */
    LOCK_METHOD = 2,    /* taken by a synchronized method */
} __attribute__((flag_enum)) LockFlags;

typedef struct {
    Reference object;
    LockFlags flags;
} HeldLock;

/* The allocation buffer is extended by clearing this much more. Compiled code prefetches as far ahead, so
 * that the misses overlap the program's work, and clearing finds the memory in the cache. */
constexpr size_t ALLOCATION_STEP = 16 * KILOBYTE;

/* The newest Java frame, valid whenever the thread runs C code other than a leaf routine. */
typedef struct {
    FrameLink *frame;
    CodeAddress pc;            /* where that frame continues */
    uint8_t *stack_pointer;    /* everything below is free */
    SavedRegisters *registers; /* a compiled frame's, during a runtime call; otherwise null */
} FrameAnchor;

typedef struct {
    /* A frame must not reach below this. To stop the thread it is set above every address, so that the
     * prologue's test and a loop's `cmp rsp, [stack_limit]; jb` are also the safepoint poll. */
    _Atomic uintptr_t stack_limit;

    /* The allocation buffer, as addresses. Its memory is zero: bump, then write the header. */
    uint8_t *allocation_top;
    uint8_t *allocation_end;

    HeldLock *lock_top; /* one past the newest entry */
    HeldLock *lock_end;

    Reference current_thread; /* the java.lang.Thread: the virtual one, if one is mounted */
    Reference carrier_thread;
    Reference scoped_value_cache;

    /* The exception being thrown. Compiled handlers find it here, and clear it. */
    Reference exception;

    Slot runtime_arguments[4];
    Slot result; /* of a runtime call, or on its way between the interpreter and compiled code */

    FrameAnchor top;
    uint8_t *c_stack_pointer; /* where C continues while the stack pointer is on the Java stack */
    NarrowMethod callee;      /* on its way between the interpreter and compiled code */

    Slot integer_arguments[ARGUMENT_LIMIT];
    Slot floating_arguments[ARGUMENT_LIMIT];
} ThreadHead;

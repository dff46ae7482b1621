/* live_frames.h: a frame's locals, operands and monitors, for java.lang.LiveStackFrame. */
#pragma once

#include "code/stack_walker.h"
#include "thread/handles.h"

typedef struct {
    Value value;
    bool is_reference;
} LiveSlot;

/* The locals, and then the operands. */
typedef struct {
    LiveSlot *slots;
    uint32_t count;
} LiveFrame;

/* Of the walker's activation. The references are new local handles. No safepoint. */
LiveFrame live_frame_read(Thread *thread, Arena *arena, const StackWalker *walker);

/* Fills a LiveStackFrameInfo from the walker's activation, which is the calling thread's. `lock_count` is how
 * many entries of the lock list belong to it and its callers. */
void live_frame_fill(Thread *thread, const StackWalker *walker, uint32_t lock_count, Handle info);

/* How many entries of the lock list a method has when it is at `bci`, going by its code. */
uint32_t frame_block_lock_count(const Method *method, uint32_t bci);

static inline uint32_t frame_lock_count(CodePosition position)
{
    return frame_block_lock_count(position.method, position.bci) +
           !!(position.method->access & ACCESS_SYNCHRONIZED);
}

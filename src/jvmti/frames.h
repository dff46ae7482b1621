/* frames.h: frames as agents count and name them. */
#pragma once

#include "code/stack_walker.h"

#include <jvmti.h>

/* The index in the class file's code, or -1 in a native method. */
jlocation agent_location(const Method *method, uint32_t bci);
int32_t agent_count_frames(StackWalker walker);

/* Whether an interpreted frame's call passes just its operands, so that it can be made again. */
bool frame_calls_plainly(const FrameLink *caller);

/* breakpoints.c. No safepoints. */
bool breakpoint_is_at(const Method *method, jlocation location);
bool field_is_watched(const Field *field, bool is_store);

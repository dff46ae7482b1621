/* stacks.h: a stack as the recorder captures it. That needs no lock and no memory, so a signal
 * handler can. */
#pragma once

#include "observe/crash/java_frames.h"

typedef enum : uint8_t {
    FRAME_IS_INTERPRETED,
    FRAME_IS_COMPILED,
    FRAME_IS_INLINED,
    FRAME_IS_NATIVE,
} FrameType;

/* No padding, since a stack is hashed whole. */
typedef struct {
    NarrowMethod method;
    uint16_t bci;
    uint16_t type;
} CapturedFrame;

constexpr uint32_t DEEPEST_STACK = 2048;

typedef struct {
    CapturedFrame *frames;
    uint32_t capacity;
    uint32_t count;
    uint32_t to_skip;
    bool is_truncated;
} CapturedStack;

/* How many frames an event has. */
extern uint32_t recorded_stack_depth;

/* False if the frames make no sense, as they may when the thread was interrupted in the VM. */
bool stack_capture(CapturedStack *stack, JavaFrames frames);

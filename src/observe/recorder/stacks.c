#include "observe/recorder/stacks.h"

#include "code/code_record.h"

uint32_t recorded_stack_depth = 64;

/* False when it is full. */
static bool add(CapturedStack *stack, CodePosition position, FrameType type)
{
    if (stack->to_skip > 0) {
        stack->to_skip--;
        return true;
    }
    stack->is_truncated = stack->count == stack->capacity;
    if (!stack->is_truncated)
        stack->frames[stack->count++] =
            (CapturedFrame){ method_narrow(position.method), (uint16_t)position.bci,
                             position.method->access & ACCESS_NATIVE ? FRAME_IS_NATIVE : type };
    return !stack->is_truncated;
}

static void add_newest(CapturedStack *stack, const JavaFrames *frames)
{
    if (frames->interpreted)
        add(stack,
            (CodePosition){ .method = frames->interpreted->method,
                            .bci = (uint32_t)(frames->pc - frames->interpreted->instructions) },
            FRAME_IS_INTERPRETED);
    if (!frames->code)
        return;
    CodePosition position = code_position_near(frames->code, frames->pc);
    while (add(stack, position, position.caller ? FRAME_IS_INLINED : FRAME_IS_COMPILED) &&
           code_caller_position(frames->code, &position)) {
    }
}

MAY_READ_A_STALE_FRAME static bool is_sound(const StackWalker *walker)
{
    const MethodBody *body = walker->code ? nullptr : frame_body(walker->at.frame);
    return !body || (body->method->body == body && walker->position.bci <= body->code.length);
}

bool stack_capture(CapturedStack *stack, JavaFrames frames)
{
    add_newest(stack, &frames);
    StackWalker *walker = &frames.walker;
    for (const FrameLink *newer = nullptr; walker_next_method(walker); newer = walker->at.frame) {
        if (walker->at.frame < newer || !is_sound(walker))
            return false;
        FrameType type = !walker->code             ? FRAME_IS_INTERPRETED
                         : walker->position.caller ? FRAME_IS_INLINED
                                                   : FRAME_IS_COMPILED;
        if (!add(stack, walker->position, type))
            break;
    }
    return true;
}

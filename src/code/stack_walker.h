/*
 * stack_walker.h: the one way to read a Java stack. The stack's thread must be the caller, or stopped.
 *
 *     for (StackWalker walker = walker_start(top); walker_next_method(&walker);)
 */
#pragma once

#include "code/installed_code.h"
#include "code/stubs.h"

typedef enum : uint8_t {
    FRAME_INTERPRETED, /* native methods too */
    FRAME_COMPILED,
    FRAME_ENTRY, /* where C called Java */
} FrameKind;

typedef struct {
    FrameAnchor at;
    InstalledCode *code;   /* if compiled */
    CodePosition position; /* after walker_next_method */
    FrameKind kind;
    bool has_started;
} StackWalker;

static inline StackWalker walker_start(const FrameAnchor *top)
{
    return (StackWalker){ .at = *top };
}

/* Each moves to the next older physical frame or method activation. Use one or the other. The methods end
 * where a virtual thread's do; the frames go on into its carrier's. */
bool walker_next_frame(StackWalker *walker);
bool walker_next_method(StackWalker *walker);

/* Leaves out the frames of a mounted virtual thread. */
StackWalker walker_start_at_carrier(const FrameAnchor *top);

/* The references of the walker's frame, and of all frames. */
void walker_visit_roots(const StackWalker *walker, RootVisitor *visitor);
void stack_visit_roots(const FrameAnchor *top, RootVisitor *visitor);

/* The references of a frame in the interpreter's layout: the locals that are live at `bci`, and, of the
 * operands as they were before that instruction, the lowest `stack_depth`. */
void frame_visit_slots(FrameLink *frame, MethodBody *body, uint32_t bci, uint32_t stack_depth,
                       RootVisitor *visitor);

/* Set before any Java runs, if a debugger may look at locals that the code will not load again. */
extern bool agents_read_locals;

/* Then an interpreted frame keeps its dead references too, so a baseline frame that is to become one
 * must first lose those that it has let go stale. */
void frame_clear_dead_references(FrameLink *frame, MethodBody *body, uint32_t bci);

static inline InterpreterState *frame_state(const FrameLink *frame)
{
    return (InterpreterState *)frame - 1;
}

static inline Slot *frame_local(const FrameLink *frame, uint32_t index)
{
    return (Slot *)((const uint8_t *)frame + frame_local_offset(index));
}

/* Null for an entry frame. */
static inline MethodBody *frame_body(const FrameLink *frame)
{
    return FROM_LOW_ADDRESS(MethodBody, frame_state(frame)->body);
}

/* The recorder's sampler may start from a frame that has just been left. It catches the fault, or refuses
 * what it finds. */
#define MAY_READ_A_STALE_FRAME __attribute__((no_sanitize("address", "undefined")))

MAY_READ_A_STALE_FRAME static inline uint32_t frame_bci(const FrameLink *frame)
{
    return frame_state(frame)->instruction - low_address(frame_body(frame)->instructions);
}

/*
 * Makes a frame whose link, locals and operands are in place an interpreted one. Unless it is the top
 * frame, it is in the invoke at `bci`, and its callee's return address is stub_return_to_interpreter.
 * `awaited` is then the callee's result, if the callee is compiled.
 */
static inline void frame_set_state(FrameLink *frame, const MethodBody *body, uint32_t bci,
                                   uint32_t stack_depth, Kind awaited)
{
    *frame_state(frame) = (InterpreterState){
        .body = low_address(body),
        .instruction = low_address(body->instructions + bci),
        .extent = body->empty_extent + stack_depth * (uint32_t)sizeof(Slot),
        .awaited_result = awaited,
    };
}

static inline FrameAnchor frame_interpreted_anchor(FrameLink *frame, const MethodBody *body)
{
    return (FrameAnchor){ frame, stub_return_to_interpreter, (uint8_t *)frame - body->frame_size, nullptr };
}

/* Makes the anchor that of its frame's caller. Not for entry frames. */
static inline void frame_pop(FrameAnchor *anchor)
{
    FrameLink *frame = anchor->frame;
    *anchor = (FrameAnchor){ frame->caller, frame->return_address, (uint8_t *)(frame + 1), nullptr };
}

/* An entry frame keeps, as its first locals, the anchor of the frames below it. */
constexpr uint32_t ENTRY_FRAME_LOCALS = sizeof(FrameAnchor) / sizeof(Slot);

/* With room for a result. */
#define ENTRY_FRAME_SIZE interpreter_frame_size(ENTRY_FRAME_LOCALS, 2)

static inline FrameAnchor *frame_saved_anchor(const FrameLink *entry)
{
    return (FrameAnchor *)frame_local(entry, ENTRY_FRAME_LOCALS - 1);
}

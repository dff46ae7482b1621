/* unwind.c: throwing, and finding the handler, through frames of every kind. */
#include "base/log.h"
#include "interpret/machine.h"
#include "link/resolve.h"
#include "object/agent_events.h"
#include "sync/monitor.h"
#include "thread/handles.h"

static void trace_exception(const Thread *thread, const Method *method, uint32_t bci)
{
    SCRATCH_ARENA(scratch);
    LOG(EXCEPTIONS, INFO, "%s in %s.%s at %u",
        exception_description(&scratch, reference_decode(thread->head.exception)),
        class_external_name(&scratch, method->holder), method->name->text, bci);
}

/* If a catch type fails to load, that error is thrown from its handler instead. */
static bool enter_handler(Thread *thread, FrameLink *frame, MethodBody *body)
{
    HANDLE_SCOPE(thread);
    uint32_t bci = frame_bci(frame);
    for (uint32_t attempts = 0; attempts < body->code.handler_count; attempts++) {
        Handle exception = handle_new(thread, thread_take_exception(thread));
        int32_t row = resolve_handler(thread, body, bci, object_class(handle_get(exception)));
        if (row < 0) {
            thread_throw(thread, handle_get(exception));
            return false;
        }
        bci = body->code.handlers[row].handler;
        if (!thread_has_exception(thread)) {
            if (UNLIKELY(agents_exist))
                agents_note_catch(thread, body->method, bci, exception);
            *frame_local(frame, body->code.max_locals) = slot_of_object(handle_get(exception));
            frame_set_state(frame, body, bci, 1, KIND_VOID);
            return true;
        }
        frame_set_state(frame, body, bci, 0, KIND_VOID);
    }
    return false;
}

static void unwind_interpreted_frame(Thread *thread, FrameLink *frame, MethodBody *body)
{
    frame_state(frame)->extent = body->empty_extent;
    thread->head.top = frame_interpreted_anchor(frame, body);
    if (LOG_IS_ON(EXCEPTIONS, INFO))
        trace_exception(thread, body->method, frame_bci(frame));
    if (body->code.bytes)
        jit_note_trap(body, frame_bci(frame), TRAP_EXCEPTION);
    if (enter_handler(thread, frame, body))
        return;
    if (UNLIKELY(thread->interprets_only))
        agents_note_exit(thread, nullptr);
    if (body->method->access & ACCESS_SYNCHRONIZED)
        monitor_exit_method(thread);
    frame_pop(&thread->head.top);
}

HANDLER(resume)
{
    const FrameAnchor *top = &thread->head.top;
    if (AGENT_WANTS(EXCEPTION) && thread_has_exception(thread))
        agents_note_throw(thread);
    while (thread_has_exception(thread)) {
        if (top->pc != stub_return_to_interpreter) {
            if (jit_unwind_frame(thread))
                return TRANSFER_JUMP;
        } else if (frame_body(top->frame)) {
            unwind_interpreted_frame(thread, top->frame, frame_body(top->frame));
        } else {
            return TRANSFER_EXIT;
        }
    }
    if (top->pc != stub_return_to_interpreter)
        return TRANSFER_JUMP;
    fp = top->frame;
    body = frame_body(fp);
    ip = FROM_LOW_ADDRESS(uint8_t, frame_state(fp)->instruction);
    sp = machine_stack(fp, frame_state(fp)->extent);
    DISPATCH();
}

HANDLER(throw_null_pointer)
{
    SAVE();
    jit_note_trap(body, machine_bci(body, ip), TRAP_NULL_CHECK);
    throw_new(thread, EXCEPTION_NULL_POINTER, nullptr);
    GO_TO(resume);
}

HANDLER(ATHROW)
{
    REQUIRE_OBJECT(slot_object(sp[0]));
    SAVE();
    thread->head.exception = sp->reference;
    GO_TO(resume);
}

/* returns.c: leaving a frame with a result, and the other ways into the interpreter from the stubs. */
#include "interpret/arguments.h"
#include "interpret/machine.h"
#include "link/resolve.h"
#include "object/agent_events.h"
#include "sync/monitor.h"

static inline uint8_t *after_invoke(const FrameLink *frame)
{
    uint8_t *invoke = FROM_LOW_ADDRESS(uint8_t, frame_state(frame)->instruction);
    return invoke + (invoke[3] == LONG_INVOKE_MARK ? 5 : 3);
}

#define RETURN_WITH(slots, expression)                                                  \
    do {                                                                                \
        Slot result = (expression);                                                     \
        if (UNLIKELY(fp->return_address != stub_return_to_interpreter)) {               \
            thread->head.result.bits = (slots) == 1 ? (uint32_t)result.i : result.bits; \
            thread->head.top.frame = fp;                                                \
            return TRANSFER_RETURN;                                                     \
        }                                                                               \
        uint32_t result_slots = (slots);                                                \
        fp = fp->caller;                                                                \
        body = frame_body(fp);                                                          \
        ip = after_invoke(fp);                                                          \
        sp = machine_stack(fp, frame_state(fp)->extent);                                \
        sp[-1] = result;                                                                \
        sp -= result_slots;                                                             \
        GO_ON();                                                                        \
    } while (0)

#define RETURNS(name, slots, value) \
    HANDLER(name)                   \
    {                               \
        RETURN_WITH(slots, value);  \
    }

RETURNS(IRETURN, 1, sp[0])
RETURNS(FRETURN, 1, sp[0])
RETURNS(ARETURN, 1, sp[0])
RETURNS(LRETURN, 2, sp[1])
RETURNS(DRETURN, 2, sp[1])
RETURNS(RETURN, 0, slot_of_int(0))

HANDLER(RETURN_SQUARE_ROOT)
{
    if (UNLIKELY(thread->interprets_only))
        GO_TO(DLOAD_0);
    RETURN_WITH(2, slot_of_double(__builtin_sqrt(frame_local(fp, 0)->d)));
}

static inline Slot narrow(Kind kind, Slot value)
{
    switch (kind) {
    case KIND_BOOLEAN:
        return slot_of_int(value.i & 1);
    case KIND_BYTE:
        return slot_of_int((int8_t)value.i);
    case KIND_CHAR:
        return slot_of_int((uint16_t)value.i);
    case KIND_SHORT:
        return slot_of_int((int16_t)value.i);
    default:
        return value;
    }
}

static inline void unlock_if_synchronized(Thread *thread, const Method *method)
{
    if (!(method->access & ACCESS_SYNCHRONIZED))
        return;
    if (!(thread->head.lock_top[-1].flags & LOCK_METHOD) || !monitor_try_exit_newest(thread))
        monitor_exit_method(thread);
}

HANDLER(RETURN_CAREFULLY)
{
    Kind kind = body->method->result;
    unlock_if_synchronized(thread, body->method);
    RETURN_WITH(kind_slots(kind), narrow(kind, sp[kind_slots(kind) == 2]));
}

static Slot tell_agents_of_exit(Thread *thread, Slot result)
{
    agents_note_exit(thread, &result);
    return result;
}

HANDLER(RUN_NATIVE)
{
    SAVE();
    Method *method = body->method;
    Slot value = native_call(thread, method, frame_local(fp, 0));
    if (UNLIKELY(thread_has_exception(thread)))
        GO_TO(resume);
    if (UNLIKELY(thread->interprets_only))
        value = tell_agents_of_exit(thread, value);
    unlock_if_synchronized(thread, method);
    RETURN_WITH(kind_slots(method->result), value);
}

HANDLER(EXIT)
{
    return TRANSFER_EXIT;
}

Transfer interpreter_begin(Thread *thread, FrameLink *frame, MethodBody *body)
{
    if (!frame)
        return interpreter_resume(thread);
    return handle_call_in_place(thread, nullptr, nullptr, frame, body, &handler_table);
}

Transfer interpreter_enter(Thread *thread, FrameLink *frame)
{
    Method *method = method_widen(thread->head.callee);
    MethodBody *body = method->body;
    if (UNLIKELY(!body)) {
        thread->head.top.frame = frame;
        frame_pop(&thread->head.top);
        body = method_decode(thread, method);
        if (!body)
            return interpreter_resume(thread);
    }
    arguments_from_thread(thread, method, frame_local(frame, 0));
    return handle_start(thread, nullptr, nullptr, frame, body, &handler_table);
}

Transfer interpreter_continue(Thread *thread, FrameLink *frame, uint64_t integer, double floating)
{
    Kind kind = frame_state(frame)->awaited_result;
    Slot result = kind_is_floating(kind) ? slot_of_double(floating) : (Slot){ .bits = integer };
    Slot *sp = machine_push(machine_stack(frame, frame_state(frame)->extent), kind, result);
    uint8_t *ip = after_invoke(frame);
    return handler_table.handlers[*ip](thread, ip, sp, frame, frame_body(frame), &handler_table);
}

Transfer interpreter_resume(Thread *thread)
{
    return handle_resume(thread, nullptr, nullptr, nullptr, nullptr, &handler_table);
}

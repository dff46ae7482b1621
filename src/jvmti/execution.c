/* execution.c: the events of running code, and carrying out a debugger's orders. */
#include "classfile/descriptor.h"
#include "jdk/live_frames.h"
#include "jvmti/agent_threads.h"
#include "jvmti/frames.h"
#include "link/resolve.h"
#include "sync/monitor.h"

/* Where the thread is, as an event's first arguments. */
typedef struct {
    jthread thread;
    jmethodID method;
    jlocation location;
} Site;

#define AT(site) (site).thread, (site).method, (site).location

static Site site_of(Thread *thread, const Method *method, uint32_t bci)
{
    return (Site){ agent_current_thread(thread), agent_method_id(method), agent_location(method, bci) };
}

static Site top_site(Thread *thread)
{
    const FrameLink *frame = thread->head.top.frame;
    return site_of(thread, frame_body(frame)->method, frame_bci(frame));
}

/* Methods that the VM made, and the moments in which a virtual thread is half mounted, are not shown. */
static bool is_shown(const Thread *thread, const Method *method)
{
    return method->attributes && reference_decode(thread->head.current_thread) == agent_identity(thread);
}

static Slot *top_operand(const FrameLink *frame)
{
    return (Slot *)((const uint8_t *)frame - frame_state(frame)->extent);
}

static jvalue value_for_agent(Thread *thread, Kind kind, Slot slot)
{
    return kind == KIND_REFERENCE ? (jvalue){ .l = object_to_jni(thread, reference_decode(slot.reference)) }
                                  : (jvalue){ .j = slot.j };
}

void agents_note_entry(Thread *thread)
{
    if (!AGENT_WANTS(METHOD_ENTRY) || !is_shown(thread, frame_body(thread->head.top.frame)->method))
        return;
    HANDLE_SCOPE(thread);
    Site site = top_site(thread);
    POST(thread, METHOD_ENTRY, MethodEntry, site.thread, site.method);
}

/* Also drops the requests for frames that have gone unnoticed. */
static bool take_frame_pop(Thread *thread)
{
    AgentThread *state = thread->agent;
    if (!state || !state->frame_pops.count)
        return false;
    int32_t height = agent_count_frames(walker_start(&thread->head.top));
    bool is_wanted = false;
    for (uint32_t i = state->frame_pops.count; i-- > 0;) {
        is_wanted |= state->frame_pops.items[i] == height;
        if (state->frame_pops.items[i] >= height)
            state->frame_pops.items[i] = VECTOR_POP(&state->frame_pops);
    }
    return is_wanted;
}

void agents_note_exit(Thread *thread, Slot *result)
{
    const Method *method = frame_body(thread->head.top.frame)->method;
    if (!is_shown(thread, method))
        return;
    HANDLE_SCOPE(thread);
    Site site = top_site(thread);
    jvalue value = result && method->result != KIND_VOID ? value_for_agent(thread, method->result, *result)
                                                         : (jvalue){ .j = 0 };
    POST(thread, METHOD_EXIT, MethodExit, site.thread, site.method, !result, value);
    if (take_frame_pop(thread)) {
        POST(thread, FRAME_POP, FramePop, site.thread, site.method, !result);
        agents_note_mount(thread);
    }
    if (result && method->result == KIND_REFERENCE)
        *result = result_object(object_of_jni(value.l));
}

/* ---- Orders ---- */

static void release_locks(Thread *thread, const FrameLink *frame)
{
    for (uint32_t count = frame_block_lock_count(frame_body(frame)->method, frame_bci(frame));
         count && thread->head.lock_top != thread->lock_base &&
         !(thread->head.lock_top[-1].flags & LOCK_METHOD);
         count--)
        monitor_exit(thread, reference_decode(thread->head.lock_top[-1].object));
}

bool frame_calls_plainly(const FrameLink *caller)
{
    const MethodBody *body = frame_body(caller);
    Opcode opcode = body->code.bytes ? body->code.bytes[frame_bci(caller)] : OP_NOP;
    if (opcode < OP_INVOKEVIRTUAL || opcode > OP_INVOKEINTERFACE)
        return false;
    const Method *named =
        RESOLVED(Method, body->method->holder, read_u2(body->code.bytes + frame_bci(caller) + 1));
    return named && named->attributes;
}

/* A parameter that has come to hold another kind of value is passed as zero. */
static void pop_to_caller(Thread *thread, FrameLink *frame)
{
    SCRATCH_ARENA(arena);
    HANDLE_SCOPE(thread);
    const Method *method = frame_body(frame)->method;
    StackWalker walker = walker_start(&thread->head.top);
    walker_next_method(&walker);
    const LiveSlot *locals = live_frame_read(thread, &arena, &walker).slots;
    release_locks(thread, frame);
    if (method->access & ACCESS_SYNCHRONIZED)
        monitor_exit_method(thread);
    take_frame_pop(thread);

    FrameLink *caller = frame->caller;
    Slot *operand = top_operand(caller);
    if (!method_is_static(method)) {
        *--operand = locals->is_reference ? result_object(handle_get(locals->value.handle)) : RESULT_VOID;
        locals++;
    }
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_skip_type(type)) {
        Kind kind = kind_of_letter(*type);
        operand[-1] = locals->is_reference ? result_object(handle_get(locals->value.handle))
                                           : (Slot){ .j = kind == KIND_REFERENCE ? 0 : locals->value.j };
        operand -= kind_slots(kind);
        locals += kind_slots(kind);
    }
    frame_state(caller)->extent = (uint32_t)((uint8_t *)caller - (uint8_t *)operand);
    frame_state(caller)->announced = 0;
    thread->head.top = frame_interpreted_anchor(caller, frame_body(caller));
}

/* The value goes where the operands were, with no safepoint before the return. */
static void prepare_return(Thread *thread, FrameLink *frame, Slot value)
{
    const MethodBody *body = frame_body(frame);
    release_locks(thread, frame);
    agents_note_exit(thread, &value);
    *frame_local(frame, body->code.max_locals) = value;
    frame_state(frame)->extent =
        body->empty_extent + kind_slots(body->method->result) * (uint32_t)sizeof(Slot);
}

static InstructionFate carry_out_order(Thread *thread)
{
    AgentThread *state = thread->agent;
    Order order = state->order;
    Slot value = state->ordered_value;
    Handle object = handle_new(thread, handle_get(state->ordered_object));
    bool has_object = state->ordered_object.slot;
    global_handle_release(state->ordered_object);
    state->ordered_object = (Handle){};
    state->order = ORDER_NONE;
    agent_threads_refresh(thread);
    if (order == ORDER_THROW)
        thread_throw(thread, handle_get(object));
    else if (order == ORDER_POP)
        pop_to_caller(thread, thread->head.top.frame);
    else
        prepare_return(thread, thread->head.top.frame,
                       has_object ? result_object(handle_get(object)) : value);
    return order == ORDER_RETURN ? INSTRUCTION_RETURNS : INSTRUCTION_ABANDONED;
}

/* ---- Instructions ---- */

static void post_field_event(Thread *thread, Site site, FrameLink *frame, Opcode opcode)
{
    const Field *field = resolve_field_access(thread, frame_body(frame), frame_bci(frame));
    bool is_store = opcode == OP_PUTFIELD || opcode == OP_PUTSTATIC;
    thread_take_exception(thread);
    if (!field || !field_is_watched(field, is_store))
        return;
    const Slot *operand = top_operand(frame) + (is_store ? kind_slots(field->kind) : 0);
    jobject object =
        opcode >= OP_GETFIELD ? object_to_jni(thread, reference_decode(operand->reference)) : nullptr;
    jclass class = class_to_agent(thread, field->holder);
    jvalue value = is_store ? value_for_agent(thread, field->kind, operand[-1]) : (jvalue){};
    if (opcode >= OP_GETFIELD && !object)
        return;
    if (is_store)
        POST(thread, FIELD_MODIFICATION, FieldModification, AT(site), class, object, (jfieldID)field,
             field->kind == KIND_REFERENCE ? 'L' : field->descriptor->text[0], value);
    else
        POST(thread, FIELD_ACCESS, FieldAccess, AT(site), class, object, (jfieldID)field);
}

static bool has_order(const Thread *thread)
{
    return thread->agent && thread->agent->order;
}

InstructionFate agents_before_instruction(Thread *thread)
{
    HANDLE_SCOPE(thread);
    FrameLink *frame = thread->head.top.frame;
    const MethodBody *body = frame_body(frame);
    Opcode opcode = body->code.bytes[frame_bci(frame)];
    if (!is_shown(thread, body->method))
        return INSTRUCTION_RUNS;
    if (!has_order(thread) && AGENT_WANTS(SINGLE_STEP) && thread->interprets_only) {
        Site site = top_site(thread);
        POST(thread, SINGLE_STEP, SingleStep, AT(site));
    }
    if (!has_order(thread) && body->has_breakpoints &&
        breakpoint_is_at(body->method, agent_location(body->method, frame_bci(frame)))) {
        Site site = top_site(thread);
        POST(thread, BREAKPOINT, Breakpoint, AT(site));
    }
    if (!has_order(thread) && opcode >= OP_GETSTATIC && opcode <= OP_PUTFIELD && field_watches_exist())
        post_field_event(thread, top_site(thread), frame, opcode);
    if (!has_order(thread) && opcode >= OP_IRETURN && opcode <= OP_RETURN && thread->interprets_only)
        agents_note_exit(thread, top_operand(frame) + (kind_slots(body->method->result) == 2));
    return has_order(thread) ? carry_out_order(thread) : INSTRUCTION_RUNS;
}

/* ---- Exceptions ---- */

static Site find_catcher(Thread *thread, Handle exception)
{
    Site catcher = {};
    for (StackWalker walker = walker_start(&thread->head.top);
         !catcher.method && walker_next_method(&walker);) {
        MethodBody *body = walker.position.method->body;
        int32_t row = resolve_handler(thread, body, walker.position.bci, object_class(handle_get(exception)));
        thread_take_exception(thread);
        if (row >= 0)
            catcher = site_of(thread, body->method, body->code.handlers[row].handler);
    }
    return catcher;
}

/* One exception comes here again for each native or optimized frame that passes it on. */
void agents_note_throw(Thread *thread)
{
    HANDLE_SCOPE(thread);
    StackWalker walker = walker_start(&thread->head.top);
    if (!agent_identity(thread) || !walker_next_method(&walker) || !is_shown(thread, walker.position.method))
        return;
    AgentThread *state = agent_thread_of(thread, agent_identity(thread), true);
    if (!state->reported_exception.slot)
        state->reported_exception = global_handle_new(GLOBAL_WEAK, nullptr);
    if (state->reported_exception.slot->bits == thread->head.exception.bits)
        return;
    Handle exception = handle_new(thread, thread_take_exception(thread));
    Site site = site_of(thread, walker.position.method, walker.position.bci);
    Site catcher = find_catcher(thread, exception);
    POST(thread, EXCEPTION, Exception, AT(site), handle_to_jni(exception), catcher.method, catcher.location);
    *state->reported_exception.slot = *exception.slot;
    thread_throw(thread, handle_get(exception));
}

void agents_note_catch(Thread *thread, Method *method, uint32_t bci, Handle exception)
{
    const AgentThread *state =
        AGENT_WANTS(EXCEPTION) ? agent_thread_of(thread, agent_identity(thread), false) : nullptr;
    if (state && state->reported_exception.slot)
        *state->reported_exception.slot = (Reference){};
    if (!AGENT_WANTS(EXCEPTION_CATCH) || !is_shown(thread, method))
        return;
    HANDLE_SCOPE(thread);
    Site site = site_of(thread, method, bci);
    jobject caught = object_to_jni(thread, handle_get(exception));
    POST(thread, EXCEPTION_CATCH, ExceptionCatch, AT(site), caught);
}

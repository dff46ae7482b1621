/* calls.c: the invoke instructions, up to the point where the callee has a frame. */
#include "interpret/arguments.h"
#include "interpret/machine.h"
#include "link/loader.h"
#include "link/resolve.h"
#include "object/agent_events.h"
#include "sync/monitor.h"

/* Most calls pass no more slots than this. Copying them all, used or not, is cheaper than a loop. */
constexpr size_t USUAL_ARGUMENTS = 4;

/* Pops the arguments into a new frame. Volatile keeps the moves one slot wide. */
static inline FrameLink *push_frame(FrameLink *fp, const uint8_t *ip, Slot *sp, const MethodBody *body,
                                    size_t slots)
{
    machine_save_position(fp, ip, sp + slots);
    FrameLink *frame = (FrameLink *)((uint8_t *)fp - body->frame_size) - 1;
    const volatile uint64_t *from = &sp[slots].bits - 1;
    uint64_t *to = &frame_local(frame, 0)->bits;
    for (size_t i = 0; i < USUAL_ARGUMENTS; i++)
        *(to - i) = *(from - i);
#pragma clang loop unroll(disable)
    for (size_t i = USUAL_ARGUMENTS; UNLIKELY(i < slots); i++)
        *(to - i) = *(from - i);
    *frame = (FrameLink){ fp, stub_return_to_interpreter };
    return frame;
}

static inline bool start_needs_attention(const Thread *thread, const FrameLink *fp, MethodBody *body,
                                         const Method *method)
{
    return --body->calls_until_hot < 0 || (method->access & ACCESS_SYNCHRONIZED) ||
           (uintptr_t)fp - body->frame_size <
               atomic_load_explicit(&thread->head.stack_limit, memory_order_relaxed);
}

/* Outside its try block, ScopedValue's runWith is restoring the bindings. */
static bool is_unbinding(CodePosition position)
{
    const Method *method = position.method;
    if (!method->holder->is_trusted || !symbol_is(method->name, "runWith") ||
        !symbol_is(method->holder->name, "java/lang/ScopedValue$Carrier"))
        return false;
    const ExceptionHandler *first = method->body->code.handlers;
    return position.bci >= first->end;
}

/* A lock's methods must not be left half done, so they and their callees may go on past the stack's limit. */
static bool may_use_spare_stack(const Thread *thread, uintptr_t frame_end)
{
    constexpr uint32_t deepest_call = 32;
    if (frame_end < thread->real_stack_limit - SPARE_STACK / 4)
        return false;
    StackWalker walker = walker_start(&thread->head.top);
    walker_next_method(&walker);
    for (uint32_t depth = 0; depth < deepest_call && walker_next_method(&walker); depth++) {
        if ((walker.position.method->annotations & ANNOTATION_RESERVED_STACK_ACCESS) ||
            is_unbinding(walker.position))
            return true;
    }
    return false;
}

static HANDLER(start_slowly)
{
    Method *method = body->method;
    SAVE();
    uintptr_t frame_end = (uintptr_t)fp - body->frame_size;
    if (UNLIKELY(thread->has_memory_fault ||
                 (frame_end < thread->real_stack_limit && !may_use_spare_stack(thread, frame_end)))) {
        frame_pop(&thread->head.top);
        if (thread->has_memory_fault)
            thread_throw_memory_fault(thread);
        else
            throw_stack_overflow(thread);
        GO_TO(resume);
    }
    thread_poll(thread);
    if (UNLIKELY(body->calls_until_hot < 0)) {
        jit_method_is_hot(thread, body);
        if (body->method->head.entry != stub_interpret && !thread->interprets_only)
            GO_TO(call_in_place);
    }
    if (method->access & ACCESS_SYNCHRONIZED) {
        Handle locked = method_is_static(method) ? class_mirror_handle(method->holder)
                                                 : (Handle){ &frame_local(fp, 0)->reference };
        if (!monitor_try_enter(thread, handle_get(locked), LOCK_METHOD))
            monitor_enter_from_java(thread, locked, LOCK_METHOD);
    }
    if (UNLIKELY(thread->interprets_only))
        agents_note_entry(thread);
    GO_ON();
}

#define START(method)                                                  \
    do {                                                               \
        frame_state(fp)->body = low_address(body);                     \
        ip = body->instructions;                                       \
        sp = machine_stack(fp, body->empty_extent);                    \
        if (UNLIKELY(start_needs_attention(thread, fp, body, method))) \
            GO_TO(start_slowly);                                       \
        GO_ON();                                                       \
    } while (0)

HANDLER(start)
{
    START(body->method);
}

HANDLER(call_in_place)
{
    const Method *method = body->method;
    if (method->head.entry == stub_interpret || UNLIKELY(thread->interprets_only))
        START(method);
    arguments_to_thread(thread, method, frame_local(fp, 0));
    if (fp->return_address == stub_return_to_interpreter)
        frame_state(fp->caller)->awaited_result = method->result;
    thread->head.top.frame = fp;
    return TRANSFER_TAIL_CALL;
}

#define INVOKE(expression)                                                                                 \
    do {                                                                                                   \
        const Method *callee = (expression);                                                               \
        MethodBody *callee_body = atomic_load_explicit(&callee->body, memory_order_acquire);               \
        if (UNLIKELY(!callee_body ||                                                                       \
                     atomic_load_explicit(&callee->head.entry, memory_order_relaxed) != stub_interpret)) { \
            thread->head.callee = method_narrow(callee);                                                   \
            GO_TO(call_slowly);                                                                            \
        }                                                                                                  \
        fp = push_frame(fp, ip, sp, body, callee->argument_slots);                                         \
        body = callee_body;                                                                                \
        START(callee);                                                                                     \
    } while (0)

HANDLER(call_slowly)
{
    Method *method = method_widen(thread->head.callee);
    machine_save(thread, ip, sp + method->argument_slots, fp, body);
    MethodBody *callee_body = method->body ? method->body : method_decode(thread, method);
    if (!callee_body)
        GO_TO(resume);
    if (method->head.entry != stub_interpret && LIKELY(!thread->interprets_only)) {
        arguments_to_thread(thread, method, sp + method->argument_slots - 1);
        frame_state(fp)->awaited_result = method->result;
        return TRANSFER_CALL;
    }
    fp = push_frame(fp, ip, sp, body, method->argument_slots);
    body = callee_body;
    START(method);
}

static inline Object *receiver_of(const Method *method, const Slot *sp)
{
    return slot_object(sp[method->argument_slots - 1]);
}

static QuickOpcode quick_call(Dispatch dispatch)
{
    static const QuickOpcode opcodes[] = { [DISPATCH_STATIC] = QUICK_CALL_STATIC_ANY,
                                           [DISPATCH_DIRECT] = QUICK_CALL_DIRECT,
                                           [DISPATCH_VIRTUAL] = QUICK_CALL_VIRTUAL,
                                           [DISPATCH_INTERFACE] = QUICK_CALL_INTERFACE };
    return opcodes[dispatch];
}

static HANDLER(resolve_call)
{
    SAVE();
    uint32_t bci = machine_bci(body, ip);
    ResolvedCall call = resolve_call(thread, body, bci);
    if (!call.method || (call.dispatch == DISPATCH_STATIC && !class_initialize(thread, call.method->holder)))
        GO_TO(resume);
    uint16_t index = original_operand(body, ip);
    const LinkedCall *linked = body->linked_call_count ? body_linked_call(body, bci) : nullptr;
    if (linked && linked->adapter) {
        quicken(ip, QUICK_CALL_LINKED, (uint16_t)(linked - body->linked_calls));
        DISPATCH();
    }
    if (call.checks_named_class) {
        quicken(ip, QUICK_CALL_THROUGH_INTERFACE, index);
        DISPATCH();
    }
    if (call.method == RESOLVED(Method, body->method->holder, index)) {
        quicken(ip, quick_call(call.dispatch), index);
        DISPATCH();
    }

    /* An invokespecial that reaches another method than it names. The constant cannot say so. */
    REQUIRE_OBJECT(receiver_of(call.method, sp));
    INVOKE(call.method);
}

#define UNRESOLVED(name)     \
    HANDLER(name)            \
    {                        \
        GO_TO(resolve_call); \
    }

UNRESOLVED(INVOKEVIRTUAL)
UNRESOLVED(INVOKESPECIAL)
UNRESOLVED(INVOKESTATIC)
UNRESOLVED(INVOKEINTERFACE)
UNRESOLVED(INVOKEDYNAMIC)

HANDLER(CALL_STATIC)
{
    INVOKE(QUICK_CONSTANT(Method, body, ip));
}

HANDLER(CALL_STATIC_ANY)
{
    const Class *holder = QUICK_CONSTANT(Method, body, ip)->holder;
    if (!class_is_usable(thread, holder))
        GO_TO(resolve_call);
    if (class_is_initialized(holder))
        rewrite_opcode(ip, QUICK_CALL_STATIC);
    GO_TO(CALL_STATIC);
}

HANDLER(CALL_DIRECT)
{
    const Method *method = QUICK_CONSTANT(Method, body, ip);
    REQUIRE_OBJECT(receiver_of(method, sp));
    INVOKE(method);
}

HANDLER(CALL_VIRTUAL)
{
    const Method *method = QUICK_CONSTANT(Method, body, ip);
    const Object *receiver = receiver_of(method, sp);
    REQUIRE_OBJECT(receiver);
    INVOKE(method_widen(*class_virtual_slot(object_class(receiver), method->dispatch_index)));
}

static HANDLER(throw_not_implementing)
{
    const Method *method = QUICK_CONSTANT(Method, body, ip);
    SAVE();
    throw_not_implementing(thread, object_class(receiver_of(method, sp)), method->holder);
    GO_TO(resume);
}

HANDLER(CALL_INTERFACE)
{
    const Method *method = QUICK_CONSTANT(Method, body, ip);
    const Object *receiver = receiver_of(method, sp);
    REQUIRE_OBJECT(receiver);
    const SecondarySlot *slot = secondary_slot(&object_class(receiver)->head, class_narrow(method->holder));
    if (UNLIKELY(slot->type.bits != low_address(method->holder)))
        GO_TO(throw_not_implementing);
    INVOKE(method_widen(FROM_LOW_ADDRESS(const NarrowMethod, slot->methods)[method->dispatch_index]));
}

HANDLER(CALL_THROUGH_INTERFACE)
{
    const Class *user = body->method->holder;
    const Class *named = RESOLVED(Class, user, constant_first(&user->file, quick_operand(ip)));
    Method *method = QUICK_CONSTANT(Method, body, ip);
    const Object *receiver = receiver_of(method, sp);
    REQUIRE_OBJECT(receiver);
    if (UNLIKELY(!object_is_instance(receiver, named))) {
        SAVE();
        throw_not_implementing(thread, object_class(receiver), named);
        GO_TO(resume);
    }
    INVOKE(class_select(object_class(receiver), method));
}

HANDLER(CALL_LINKED)
{
    const LinkedCall *call = &body->linked_calls[quick_operand(ip)];
    if (call->appendix)
        *--sp = slot_of_object(reference_decode(*call->appendix));
    INVOKE(call->adapter);
}

static Method *forwarding_target(Thread *thread, const Method *method, const FrameLink *fp)
{
    const Object *first = slot_object(*frame_local(fp, 0));
    if (!first && method->intrinsic != INTRINSIC_LINK_TO_STATIC) {
        throw_new(thread, EXCEPTION_NULL_POINTER, nullptr);
        return nullptr;
    }
    if (method->intrinsic == INTRINSIC_INVOKE_BASIC)
        return method_handle_target(first);
    Method *named = member_name_method(slot_object(*frame_local(fp, method->argument_slots - 1U)));
    if (method->intrinsic == INTRINSIC_LINK_TO_STATIC || method->intrinsic == INTRINSIC_LINK_TO_SPECIAL)
        return named;
    Method *selected = class_select(object_class(first), named);
    if (!selected)
        throw_not_implementing(thread, object_class(first), named->holder);
    return selected;
}

/* invokeBasic and the linkTo methods. The target takes the frame over, and ignores a trailing MemberName. */
HANDLER(FORWARD)
{
    SAVE();
    Method *target = forwarding_target(thread, body->method, fp);
    body = target ? method_decode(thread, target) : nullptr;
    if (!body)
        GO_TO(resume);
    GO_TO(call_in_place);
}

HANDLER(THROW_ABSTRACT)
{
    SAVE();
    frame_pop(&thread->head.top);
    throw_failing_call(thread, body->method, object_class(slot_object(*frame_local(fp, 0))));
    GO_TO(resume);
}

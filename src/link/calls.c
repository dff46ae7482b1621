/* calls.c: what an invoke instruction calls, and how. */
#include "classfile/descriptor.h"
#include "link/method_handles.h"
#include "link/resolve.h"

Method *method_select_special(const Class *user, const Class *named, Method *method)
{
    if (method->name->text[0] == '<')
        return method;
    user = class_current(user);
    const Class *start = named;
    if (!class_is_interface(named) && named != user && class_is_subtype(user, named))
        start = user->super;
    Method *selected = start == named ? method : class_find_method(start, method->name, method->descriptor);
    if (!selected || method_is_static(selected))
        return method;
    if (class_is_interface(selected->holder) && selected->holder != start &&
        class_choose_interface_method(start, method->name, method->descriptor).is_conflict)
        return method_make_failing(user, selected);
    return selected;
}

void throw_failing_call(Thread *thread, const Method *method, const Class *receiver)
{
    SCRATCH_ARENA(scratch);
    const char *descriptor = method->descriptor->text;
    const char *name = method_external_name(&scratch, method->holder, method->name, method->descriptor);
    if (method->attributes)
        throw_new(thread, EXCEPTION_ABSTRACT_METHOD,
                  "Receiver class %s does not define or inherit an implementation of the resolved method "
                  "'abstract %s %s(%s)' of %s %s.",
                  class_external_name(&scratch, receiver),
                  type_external_name(&scratch, descriptor_result(descriptor)), method->name->text,
                  parameters_external_name(&scratch, descriptor),
                  class_is_interface(method->holder) ? "interface" : "abstract class",
                  class_external_name(&scratch, method->holder));
    else if (method->access & ACCESS_PUBLIC)
        throw_new(thread, EXCEPTION_INCOMPATIBLE_CLASS_CHANGE, "Conflicting default methods: %s and another",
                  name);
    else
        throw_new(thread, EXCEPTION_ILLEGAL_ACCESS, "%s", name);
}

static ResolvedCall linked_call(const MethodBody *body, uint32_t bci)
{
    const LinkedCall *call = body_linked_call(body, bci);
    Method *adapter = call->adapter;
    if (!adapter)
        return (ResolvedCall){};
    return (ResolvedCall){ adapter, adapter->holder, call->appendix, DISPATCH_STATIC, false };
}

static Dispatch dispatch_of(const Method *method)
{
    if (method_is_static(method))
        return DISPATCH_STATIC;
    if (method->dispatch_index == NO_DISPATCH_INDEX || method_is_final(method))
        return DISPATCH_DIRECT;
    return class_is_interface(method->holder) ? DISPATCH_INTERFACE : DISPATCH_VIRTUAL;
}

ResolvedCall resolved_call(const MethodBody *body, uint32_t bci)
{
    Opcode opcode = body->code.bytes[bci];
    if (opcode == OP_INVOKEDYNAMIC)
        return linked_call(body, bci);
    const Class *user = body->method->holder;
    uint16_t index = read_u2(body->code.bytes + bci + 1);
    Method *method = RESOLVED(Method, user, index);
    if (!method || method_is_static(method) != (opcode == OP_INVOKESTATIC))
        return (ResolvedCall){};
    if (opcode == OP_INVOKEVIRTUAL && method_needs_adapter(method))
        return linked_call(body, bci);
    Class *named = RESOLVED(Class, user, constant_first(&user->file, index));
    if (opcode == OP_INVOKESPECIAL)
        return (ResolvedCall){ method_select_special(user, named, method), named, nullptr, DISPATCH_DIRECT,
                               false };
    Dispatch dispatch = dispatch_of(method);

    /* The verifier takes any object for an interface, and dispatch checks only the declaring one. */
    bool checks_named_class = opcode == OP_INVOKEINTERFACE && !user->is_trusted &&
                              (dispatch != DISPATCH_INTERFACE || named != method->holder);
    return (ResolvedCall){ method, named, nullptr, dispatch, checks_named_class };
}

ResolvedCall resolve_call(Thread *thread, MethodBody *body, uint32_t bci)
{
    Opcode opcode = body->code.bytes[bci];
    uint16_t index = read_u2(body->code.bytes + bci + 1);
    const Method *method =
        opcode == OP_INVOKEDYNAMIC ? nullptr : resolve_method(thread, body->method->holder, index);
    if (!method && opcode != OP_INVOKEDYNAMIC)
        return (ResolvedCall){};
    ResolvedCall call = resolved_call(body, bci);
    if (call.dispatch != DISPATCH_UNRESOLVED)
        return call;
    if (!method || (opcode == OP_INVOKEVIRTUAL && method_needs_adapter(method)))
        return call_site_link(thread, body, bci) ? linked_call(body, bci) : call;
    SCRATCH_ARENA(scratch);
    throw_new(thread, EXCEPTION_INCOMPATIBLE_CLASS_CHANGE, "%s method %s",
              opcode == OP_INVOKESTATIC ? "Expected static" : "Expecting non-static",
              method_external_name(&scratch, method->holder, method->name, method->descriptor));
    return call;
}

/* resolve.h: turning symbolic references into classes, members and constants. */
#pragma once

#include "compiler/oracle.h"
#include "object/upcalls.h"

/* Lookup as the specification orders it, with no access check, no exception and no safepoint. */
Field *class_find_field(const Class *class, const Symbol *name, const Symbol *descriptor);
Method *class_find_method(const Class *class, const Symbol *name, const Symbol *descriptor);

/* Each takes a constant of `user`, checks access, and remembers the result. */
Class *resolve_class(Thread *thread, Class *user, uint16_t index);
Field *resolve_field(Thread *thread, Class *user, uint16_t index);
Method *resolve_method(Thread *thread, Class *user, uint16_t index);

/* Anything that ldc loads and that is not a plain number; a dynamic constant of primitive type is boxed.
 * Check for an exception: null is a value. */
Object *resolve_object_constant(Thread *thread, Class *user, uint16_t index);

/* What was remembered, or null. No safepoint. */
#define RESOLVED(Type, user, index) \
    FROM_LOW_ADDRESS(Type, atomic_load_explicit(&(user)->resolved[index], memory_order_acquire))

/* The value that ldc would load, if that needs no resolution. Otherwise KIND_VOID. No safepoint. */
Kind resolved_constant(const Class *user, uint16_t index, Slot *value);

/* See CallInfo in oracle.h. */
typedef struct {
    Method *method;
    Class *named_class;
    Reference *appendix;
    Dispatch dispatch;
    bool checks_named_class;
} ResolvedCall;

/* For the invoke instruction at `bci`. DISPATCH_UNRESOLVED comes with an exception. */
ResolvedCall resolve_call(Thread *thread, MethodBody *body, uint32_t bci);

/* The same, but DISPATCH_UNRESOLVED if that would need loading or linking, or would throw. No safepoint. */
ResolvedCall resolved_call(const MethodBody *body, uint32_t bci);

/* The field of the instruction at `bci`, checked against the instruction. The second is no safepoint. */
Field *resolve_field_access(Thread *thread, MethodBody *body, uint32_t bci);
Field *resolved_field_access(const MethodBody *body, uint32_t bci);

/* The index of the handler for an exception of class `thrown` at `bci`, or -1. Call it with no exception
 * pending; if a catch type fails to resolve, that error is pending and the result is that row's index.
 * A safepoint. */
int32_t resolve_handler(Thread *thread, MethodBody *body, uint32_t bci, const Class *thrown);

/* Decodes the method if this is its first use. Null with a VerifyError if its code is unsound. Otherwise
 * no safepoint. */
MethodBody *method_decode(Thread *thread, Method *method);

/* The method that a resolved MemberName stands for, and the one that invokeBasic runs for a handle. */
Method *member_name_method(const Object *member_name);
Method *method_handle_target(const Object *method_handle);

/* Among the most specific methods of a class's interfaces: the default one, or else any. */
typedef struct {
    Method *method;
    bool is_conflict; /* several are defaults */
} InterfaceChoice;

InterfaceChoice class_choose_interface_method(const Class *class, const Symbol *name,
                                              const Symbol *descriptor);

/* An abstract copy, for a call that must throw: IllegalAccessError if the model is not public, and
 * otherwise IncompatibleClassChangeError for conflicting defaults. */
Method *method_make_failing(const Class *owner, const Method *model);

/* What a call throws that has selected such a copy, or a method that was declared abstract. */
void throw_failing_call(Thread *thread, const Method *method, const Class *receiver);

/* Sets what follows from the descriptor and the access flags, and the entry. */
void method_complete(Method *method);

/* These throw, as resolution does, if there is no such member. They check no access. */
Field *class_require_field(Thread *thread, const Class *class, const Symbol *name, const Symbol *descriptor);
Method *class_require_method(Thread *thread, const Class *class, const Symbol *name,
                             const Symbol *descriptor);

/* What invokespecial in `user` reaches, having named `named` and resolved to `method`. No safepoint. */
Method *method_select_special(const Class *user, const Class *named, Method *method);

typedef struct {
    const Symbol *name;
    const Symbol *descriptor;
} NameAndType;

/* Of a field, method or dynamic constant. */
NameAndType constant_name_and_type(const Class *user, uint16_t index);

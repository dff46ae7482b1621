/* method_handles.h: signature-polymorphic methods, and the linking that java.lang.invoke does for us. */
#pragma once

#include "thread/thread.h"

/*
 * Null unless the class has a signature-polymorphic method of that name. For invokeBasic and the linkTo
 * methods, the result is a method made for the erased descriptor; for the rest, the declared one.
 */
Method *polymorphic_method(const Class *class, const Symbol *name, const Symbol *descriptor);

/* Whether a reference to a member of this class might be to such a method. */
bool class_name_has_polymorphic_methods(Utf8 name);

/* Whether it is such a declared one, so that each call is linked to an adapter. */
bool method_needs_adapter(const Method *method);

/* Links the invokedynamic, or the call of such a method, at `bci`. */
bool call_site_link(Thread *thread, MethodBody *body, uint32_t bci);

/* The MethodType of a descriptor, with its classes as `user` sees them. */
Handle method_type_for(Thread *thread, Class *user, const Symbol *descriptor);

/* The arguments that the library's linkCallSite and linkDynamicConstant start with, for constant `index`:
 * the caller, the bootstrap method, the name, the type and the static arguments. */
constexpr uint32_t BOOTSTRAP_VALUE_COUNT = 5;
bool bootstrap_prepare(Thread *thread, Class *user, uint16_t index, Value values[BOOTSTRAP_VALUE_COUNT]);

/* For a dynamic constant: the bootstrap method's constant, a count, and that many arguments' constants. */
const uint8_t *bootstrap_row(const Class *user, uint16_t index);

/* The class of the type that starts at `descriptor`. Null, with an exception, unless `user` may access it. */
Class *accessible_type(Thread *thread, const Class *user, const char *descriptor);

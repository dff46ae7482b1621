/* optimizer_answers.h: what the optimizer's answers share with the rest of the JIT. */
#pragma once

#include "jit/live_oracle.h"

void live_describe_field(LiveOracle *live, const Field *field, FieldInfo *answer);

/* The class that the type at the start of `descriptor` names for `user`, if it is loaded. */
Class *live_declared_class(const Class *user, const char *descriptor);
bool field_is_call_site_target(const Field *field);

/* The box that Integer.valueOf or Long.valueOf would return without allocating, or null. */
Object *cached_box(const Class *class, int64_t value);

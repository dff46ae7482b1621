/* access.h: who may use what. Each check throws if it fails. The JDK's own classes pass unchecked. */
#pragma once

#include "thread/thread.h"

bool access_check_class(Thread *thread, const Class *user, const Class *class);

/* `named` is the class that the reference names. */
bool access_check_field(Thread *thread, Class *user, const Class *named, const Field *field);
bool access_check_method(Thread *thread, Class *user, const Class *named, const Method *method);

/* Also whether `super` is of the right sort, and lets itself be extended. */
bool access_check_supertype(Thread *thread, const Class *class, const Class *super, bool as_interface);

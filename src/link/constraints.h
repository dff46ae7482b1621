/*
 * constraints.h: loader constraints. Two loaders whose classes share a member must agree on every class
 * that its descriptor names, whenever they come to load it.
 */
#pragma once

#include "thread/thread.h"

/* Throws a LinkageError if the two classes' loaders already disagree. */
bool constraints_impose(Thread *thread, const Class *user, const Class *holder, const Symbol *name,
                        const Symbol *descriptor);

/* For each method of another loader that a method of the class overrides or implements. */
bool constraints_impose_on_overrides(Thread *thread, const Class *class);

/* Makes `class` the loader's for its name, and returns it, or the one that the loader had before. Null if a
 * constraint forbids it. No safepoint. */
Class *constraints_record_class(Loader *loader, Class *class);
void throw_constraint_violation(Thread *thread, const Loader *loader, const Class *class);

/* In the pause that unloads classes, for every loader. A dead one stops being a party. */
void constraints_forget_dead(Loader *loader);

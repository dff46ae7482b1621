/* snapshot.h: starting from the archive's classes and objects, which count as loaded from the first. */
#pragma once

#include "archive/archive.h"

/* In place of loading the core classes. */
void snapshot_adopt(void);

/* The part of an archived initialization that each process repeats, or null. */
Method *snapshot_set_up_method(const Class *class);

/* Before any other Java code runs, and after the library's first phase. False with an exception. */
bool snapshot_set_up_classes(Thread *thread);
bool snapshot_initialize_classes(Thread *thread);

/* For options that ask for other modules: leaves java.base's classes in a module that is yet to
 * be defined. */
void snapshot_forget_modules(void);
bool snapshot_has_modules(void);

/* Null unless the archive has this call site linked. */
const ArchivedCall *snapshot_linked_call(const Method *caller, uint32_t bci);

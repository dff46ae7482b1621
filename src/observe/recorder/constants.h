/*
 * constants.h: what events refer to. Each function gives the constant's id, 0 for null, and adds it to the
 * pending batch if this epoch has not had it. They run under storage_lock, on a RUNNING thread.
 *
 * An id is a hash of what it stands for, so it is the same in every chunk, and tools can group by it.
 */
#pragma once

#include "observe/recorder/stacks.h"
#include "observe/recorder/storage.h"

/* For a type that is a name and nothing more. */
uint64_t constant_of_name(const RecordedType *type, const char *name);
uint64_t constant_of_class(const Class *class);
uint64_t constant_of_method(const Method *method);
uint64_t constant_of_loader(const Loader *loader);
uint64_t constant_of_stack(const CapturedStack *stack);

/* Of a java.lang.Thread, and of whatever a Thread is running. */
uint64_t constant_of_java_thread(const Object *java_thread);
uint64_t constant_of_running_thread(const Thread *thread);

/* The library chooses these ids. */
void constant_add_string(uint64_t id, const Object *string);
void constants_forget(void);

/* This one takes the lock itself. */
void constants_note_unloading(void);

/* Rises when classes are unloaded, after which their addresses may mean others. */
extern _Atomic uint64_t unloading_count;

/* The id that constant_of_stack would give. It needs no lock. */
uint64_t stack_identity(const CapturedStack *stack);

/*
 * natives.h: the two ways in which the class library reaches the VM.
 *
 * A builtin is a native method that the VM implements directly. It runs RUNNING, with no JNI transition,
 * inside a handle scope, and wins over anything that a library registers for the method.
 *
 * A JVM_* or JNI function is called by native code, which is SAFE, so it starts with ENTER_VM.
 */
#pragma once

#include "object/upcalls.h"
#include "thread/handles.h"

#include <jni.h>
#include <stdio.h>

/* The native frame's locals, which the collector updates. Index by slot: a receiver is 0, and a long or
 * double takes two. */
typedef struct {
    Slot *first;
} Arguments;

static inline Slot argument(Arguments arguments, int32_t slot)
{
    return arguments.first[-slot];
}

static inline Object *argument_object(Arguments arguments, int32_t slot)
{
    return reference_decode(argument(arguments, slot).reference);
}

static inline Handle argument_handle(Arguments arguments, int32_t slot)
{
    return (Handle){ argument_object(arguments, slot) ? &arguments.first[-slot].reference : nullptr };
}

/* A builtin's result, with the unused bits zero. */
static inline Slot result_int(int32_t value)
{
    return (Slot){ .bits = (uint32_t)value };
}

static inline Slot result_long(int64_t value)
{
    return (Slot){ .j = value };
}

static inline Slot result_object(const Object *object)
{
    return (Slot){ .bits = reference_encode(object).bits };
}

#define RESULT_VOID ((Slot){ .bits = 0 })

typedef Slot (*BuiltinFunction)(Thread *thread, Arguments arguments);

typedef struct {
    const char *name;       /* null matches every native method of the class */
    const char *descriptor; /* null matches every overload */
    BuiltinFunction function;
} Builtin;

typedef struct {
    const char *class;
    const Builtin *builtins;
    size_t count;
} BuiltinTable;

/* Declares builtins of one class; several files may do so for the same class. The linker gathers the
 * tables. A `registerNatives` that no library supplies does nothing in a class that has one. */
#define BUILTINS(identifier, class_name, ...)                                                         \
    static const Builtin identifier##_list[] = { __VA_ARGS__ };                                       \
    __attribute__((used, retain, section("builtin_tables"))) static const BuiltinTable identifier = { \
        class_name, identifier##_list, COUNT_OF(identifier##_list)                                    \
    }

static inline JNIEnv *thread_jni(Thread *thread)
{
    return &thread->jni;
}

static inline Thread *thread_of_jni(JNIEnv *env)
{
    return (Thread *)((uint8_t *)env - offsetof(Thread, jni));
}

static inline Handle handle_of_jni(jobject object)
{
    return (Handle){ (Reference *)object };
}

static inline jobject handle_to_jni(Handle handle)
{
    return (jobject)handle.slot;
}

static inline Object *object_of_jni(jobject object)
{
    return handle_get(handle_of_jni(object));
}

/* A new local reference. */
static inline jobject object_to_jni(Thread *thread, const Object *object)
{
    return handle_to_jni(handle_new(thread, object));
}

static inline Class *class_of_jni(jclass class)
{
    return mirror_class(object_of_jni(class));
}

static inline void leave_vm(Thread *const *thread)
{
    thread_become_safe(*thread);
}

/* Declares `thread`, and keeps it RUNNING until the enclosing block ends. */
#define ENTER_VM(env)                                                             \
    __attribute__((cleanup(leave_vm))) Thread *const thread = thread_of_jni(env); \
    thread_become_running(thread)

/* ---- What start-up and shutdown need from the library's side ---- */

/* Creates the calling system thread's Thread, attached, RUNNING, and known to the heap, the monitors and
 * JNI, with no java.lang.Thread yet. Null if memory is short. */
Thread *library_attach_system_thread(size_t stack_size);

/* Steps 1 and 2 of boot: builds the system and main thread groups, and the main java.lang.Thread. */
bool library_create_main_thread(Thread *thread);

/* Initializes UnsafeConstants and fills it in. */
bool library_set_unsafe_constants(Thread *thread);

/* The invocation interface: attach, detach, GetEnv and DestroyJavaVM. */
extern JavaVM the_java_vm;
extern _Atomic bool vm_is_running;

/* Tells agents, begins a pause that never ends, and writes any archive. The process is about to exit. */
void library_stop_vm(Thread *thread);

/* The options that the VM was started with, for JVM_GetVmArguments. */
extern const char *const *vm_arguments;
extern uint32_t vm_argument_count;

/* Prints a thread's Java frames, one a line. The thread is the caller, or stopped. */
void thread_print_stack(const Thread *thread, FILE *output);

/*
 * known.h: the JDK's classes and members that the VM itself uses. Declare them where they are needed;
 * each is looked up on first use, and it is fatal if one is missing.
 *
 *     static KnownField thread_name = KNOWN_FIELD("java/lang/Thread", "name");
 */
#pragma once

#include "object/object.h"

/* Loaded first, in this order, and there from then on. */
#define CORE_CLASSES(X)                      \
    X(object, "java/lang/Object")            \
    X(class, "java/lang/Class")              \
    X(string, "java/lang/String")            \
    X(cloneable, "java/lang/Cloneable")      \
    X(serializable, "java/io/Serializable")  \
    X(class_loader, "java/lang/ClassLoader") \
    X(module, "java/lang/Module")            \
    X(throwable, "java/lang/Throwable")      \
    X(error, "java/lang/Error")              \
    X(reference, "java/lang/ref/Reference")  \
    X(thread, "java/lang/Thread")

typedef struct {
#define X(name, text) Class *name;
    CORE_CLASSES(X)
#undef X
    Class *primitive[KIND_COUNT]; /* none for KIND_REFERENCE */
    Class *array[KIND_COUNT];     /* Object[] for KIND_REFERENCE; none for KIND_VOID */
} CoreClasses;

extern CoreClasses core;
extern Loader *boot_loader;

typedef struct {
    const char *name;
    Class *_Atomic class;
} KnownClass;

typedef struct {
    const char *holder;
    const char *name;
    _Atomic uint32_t offset;
} KnownField;

typedef struct {
    const char *holder;
    const char *name;
    const char *descriptor;
    Method *_Atomic method;
} KnownMethod;

#define KNOWN_CLASS(text) { .name = (text) }
#define KNOWN_FIELD(class, field) { .holder = (class), .name = (field) }
#define KNOWN_METHOD(class, method, type) { .holder = (class), .name = (method), .descriptor = (type) }

/* Null if the boot loader has not loaded it. No safepoint. */
Class *known_class_if_loaded(KnownClass *known);

uint32_t known_offset_slowly(KnownField *known);

/* No safepoint. The field's class must be loaded, as it is when you have an instance. */
static inline uint32_t known_offset(KnownField *known)
{
    uint32_t offset = atomic_load_explicit(&known->offset, memory_order_relaxed);
    return LIKELY(offset) ? offset : known_offset_slowly(known);
}

/*
 * object.h: reading objects.
 *
 * An `Object *` or a Reference is good only until the thread's next safepoint, which any function that
 * takes a Thread may reach. Across one, hold a Handle. References are stored with heap_store.
 */
#pragma once

#include "object/class.h"

static inline Object *reference_decode(Reference reference)
{
    return (Object *)((uintptr_t)reference.bits << REFERENCE_SHIFT);
}

static inline Reference reference_encode(const Object *object)
{
    return (Reference){ (uint32_t)((uintptr_t)object >> REFERENCE_SHIFT) };
}

static inline Class *object_class(const Object *object)
{
    return class_widen(object->class);
}

static inline bool object_is_instance(const Object *object, const Class *class)
{
    return object && class_is_subtype(object_class(object), class);
}

/* A field of primitive type, to read or assign. */
#define OBJECT_FIELD(Type, object, offset) (*(Type *)((uint8_t *)(object) + (offset)))

static inline Reference *object_slot(const Object *object, size_t offset)
{
    return (Reference *)((const uint8_t *)object + offset);
}

static inline Object *object_load(const Object *object, size_t offset)
{
    return reference_decode(*object_slot(object, offset));
}

static inline int32_t array_length(const Object *array)
{
    return ((const Array *)array)->length;
}

#define ARRAY_ELEMENTS(Type, array) ((Type *)((uint8_t *)(array) + (sizeof(Type) == 8 ? 16 : 12)))

static inline Object *array_load(const Object *array, int32_t index)
{
    return reference_decode(ARRAY_ELEMENTS(Reference, array)[index]);
}

static inline size_t array_size(const Class *class, int32_t length)
{
    return align_up(class->head.instance_size + ((size_t)length << class->head.element_shift),
                    OBJECT_ALIGNMENT);
}

/* Fields that the VM adds to the JDK's classes: X(name, class, descriptor). The ints hold low addresses. */
#define INJECTED_FIELDS(X)                                                   \
    X(mirror_class, "java/lang/Class", "I")                                  \
    X(loader_data, "java/lang/ClassLoader", "I")                             \
    X(loader_keeper, "java/lang/ClassLoader", "Ljava/lang/Object;")          \
    X(module_data, "java/lang/Module", "I")                                  \
    X(resolved_method, "java/lang/invoke/ResolvedMethodName", "I")           \
    X(chunk_frames, "jdk/internal/vm/StackChunk", "[J")                      \
    X(chunk_references, "jdk/internal/vm/StackChunk", "[Ljava/lang/Object;") \
    X(thread_is_excluded, "java/lang/Thread", "Z")                           \
    X(member_field, "java/lang/invoke/MemberName", "I")

typedef struct {
#define X(name, class, descriptor) uint32_t name;
    INJECTED_FIELDS(X)
#undef X
} InjectedOffsets;

/* Each is set when its class is loaded. */
extern InjectedOffsets injected;

static inline Object *class_mirror(const Class *class)
{
    return reference_decode(class->head.mirror);
}

static inline Class *mirror_class(const Object *mirror)
{
    return FROM_LOW_ADDRESS(Class, OBJECT_FIELD(uint32_t, mirror, injected.mirror_class));
}

/* The class itself, or the one that it is a version of: see link/versions.h. */
static inline Class *class_current(const Class *class)
{
    return UNLIKELY(class->history) ? mirror_class(class_mirror(class)) : (Class *)class;
}

static inline size_t object_size(const Object *object)
{
    const Class *class = object_class(object);
    if (class_is_array(class))
        return array_size(class, array_length(object));
    return class->head.shape == SHAPE_MIRROR ? mirror_class(object)->mirror_size : class->head.instance_size;
}

/* The address of a slot that the collector keeps up to date. It is what JNI calls a jobject. */
typedef struct {
    Reference *slot; /* null for the null reference, though a slot may hold null too */
} Handle;

static inline Object *handle_get(Handle handle)
{
    return handle.slot ? reference_decode(*handle.slot) : nullptr;
}

/* Needs no scope: the mirror never moves. */
static inline Handle class_mirror_handle(const Class *class)
{
    return (Handle){ class ? (Reference *)&class->head.mirror : nullptr };
}

/* An argument or result of a call from C, laid out as JNI's jvalue. The small integers are in `i`. */
typedef union {
    int32_t i;
    int64_t j;
    float f;
    double d;
    Handle handle;
} Value;

/* Embed one as the first member of a struct to give it state. It may be shown null references. */
typedef struct RootVisitor {
    void (*visit)(struct RootVisitor *visitor, Reference *slot);
} RootVisitor;

/* access.h: the access flags of classes and members, and the JDK's annotations that steer the VM. */
#pragma once

#include <stdint.h>

typedef enum : uint16_t {
    ACCESS_PUBLIC = 0x0001,
    ACCESS_PRIVATE = 0x0002,
    ACCESS_PROTECTED = 0x0004,
    ACCESS_STATIC = 0x0008,
    ACCESS_FINAL = 0x0010,
    ACCESS_SYNCHRONIZED = 0x0020,
    ACCESS_SUPER = 0x0020,
    ACCESS_VOLATILE = 0x0040,
    ACCESS_BRIDGE = 0x0040,
    ACCESS_TRANSIENT = 0x0080,
    ACCESS_VARARGS = 0x0080,
    ACCESS_NATIVE = 0x0100,
    ACCESS_INTERFACE = 0x0200,
    ACCESS_ABSTRACT = 0x0400,
    ACCESS_STRICT = 0x0800,
    ACCESS_SYNTHETIC = 0x1000,
    ACCESS_ANNOTATION = 0x2000,
    ACCESS_ENUM = 0x4000,
    ACCESS_MODULE = 0x8000,
} __attribute__((flag_enum)) AccessFlags;

/* The bits that have a meaning in each place. A class file may set the others, and they are ignored. */
constexpr AccessFlags ACCESS_VISIBILITY = ACCESS_PUBLIC | ACCESS_PRIVATE | ACCESS_PROTECTED;
constexpr AccessFlags ACCESS_OF_MEMBERS = ACCESS_VISIBILITY | ACCESS_STATIC | ACCESS_FINAL | ACCESS_SYNTHETIC;
constexpr AccessFlags ACCESS_OF_FIELDS = ACCESS_OF_MEMBERS | ACCESS_VOLATILE | ACCESS_TRANSIENT | ACCESS_ENUM;
constexpr AccessFlags ACCESS_OF_METHODS = ACCESS_OF_MEMBERS | ACCESS_SYNCHRONIZED | ACCESS_BRIDGE |
                                          ACCESS_VARARGS | ACCESS_NATIVE | ACCESS_ABSTRACT | ACCESS_STRICT;
constexpr AccessFlags ACCESS_OF_NESTED_CLASSES =
    ACCESS_OF_MEMBERS | ACCESS_INTERFACE | ACCESS_ABSTRACT | ACCESS_ANNOTATION | ACCESS_ENUM;

/* A class's flags. Before version 50, an interface need not say that it is abstract. */
static inline AccessFlags access_with_implied(AccessFlags written, uint16_t major_version)
{
    return (written & ACCESS_INTERFACE) && major_version < 50 ? written | ACCESS_ABSTRACT : written;
}

/* name, bit, the annotation's descriptor */
#define VM_ANNOTATIONS(X)                                                             \
    X(CALLER_SENSITIVE, 0, "Ljdk/internal/reflect/CallerSensitive;")                  \
    X(HIDDEN, 1, "Ljdk/internal/vm/annotation/Hidden;")                               \
    X(FORCE_INLINE, 2, "Ljdk/internal/vm/annotation/ForceInline;")                    \
    X(DONT_INLINE, 3, "Ljdk/internal/vm/annotation/DontInline;")                      \
    X(STABLE, 4, "Ljdk/internal/vm/annotation/Stable;")                               \
    X(INTRINSIC_CANDIDATE, 5, "Ljdk/internal/vm/annotation/IntrinsicCandidate;")      \
    X(CHANGES_CURRENT_THREAD, 6, "Ljdk/internal/vm/annotation/ChangesCurrentThread;") \
    X(RESERVED_STACK_ACCESS, 7, "Ljdk/internal/vm/annotation/ReservedStackAccess;")   \
    X(SCOPED, 8, "Ljdk/internal/misc/ScopedMemoryAccess$Scoped;")                     \
    X(LAMBDA_FORM, 9, "Ljava/lang/invoke/LambdaForm$Compiled;")                       \
    X(CONTENDED, 10, "Ljdk/internal/vm/annotation/Contended;")

typedef enum : uint16_t {
    ANNOTATION_NONE = 0,
#define X(name, bit, descriptor) ANNOTATION_##name = 1 << (bit),
    VM_ANNOTATIONS(X)
#undef X
} __attribute__((flag_enum)) VmAnnotations;

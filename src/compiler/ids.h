/* ids.h: how a compilation names things. An id is local to one compilation, and 0 means none. */
#pragma once

#include <stdint.h>

typedef struct {
    uint32_t index;
} ClassId;

typedef struct {
    uint32_t index;
} MethodId;

/* Two ids are the same object exactly if they are equal. 0 is null. */
typedef struct {
    uint32_t index;
} ObjectId;

/* name, as printed. Why compiled code gave up; the VM counts each at the bytecode it happened. */
#define TRAP_REASONS(X)                \
    X(NONE, "none")                    \
    X(UNRESOLVED, "unresolved")        \
    X(UNINITIALIZED, "uninitialized")  \
    X(UNREACHED, "unreached")          \
    X(NULL_CHECK, "null_check")        \
    X(RANGE_CHECK, "range_check")      \
    X(DIVIDE_BY_ZERO, "div0_check")    \
    X(CLASS_CAST, "class_cast")        \
    X(ARRAY_STORE, "array_store")      \
    X(RECEIVER_TYPE, "receiver_type")  \
    X(LOOP_PREDICATE, "predicate")     \
    X(LOOP_RANGE, "range_predicate")   \
    X(LOOP_GUESS, "profile_predicate") \
    X(LOOP_LENGTH, "loop_length")      \
    X(INTRINSIC, "intrinsic")          \
    X(INLINED, "inlined")              \
    X(EXCEPTION, "exception")

typedef enum : uint8_t {
#define X(name, text) TRAP_##name,
    TRAP_REASONS(X)
#undef X
    TRAP_REASON_COUNT
} TrapReason;

/*
 * object_layout.h: references, object headers and arrays.
 *
 * The heap's base is address zero: the whole heap lies in the first 32 GB, and a reference is an object's
 * address divided by eight. So null needs no test to decode, no register is spent on a base, and a field
 * is one operand away: [reference * 8 + offset]. References stay 32 bits wide in registers and frames.
 *
 * Metadata, compiled code and the immovable objects (class mirrors, which hold the static fields) lie in
 * the first 2 GB, so their addresses fit an instruction's 32-bit immediate or displacement.
 */
#pragma once

#include "classfile/kind.h"

#include <stdatomic.h>

typedef struct {
    uint32_t bits;
} Reference;

/* A class and a method as objects, tables and compiled code hold them. */
typedef struct {
    uint32_t bits;
} NarrowClass;

typedef struct {
    uint32_t bits;
} NarrowMethod;

constexpr uint32_t REFERENCE_SHIFT = 3;
constexpr uint32_t OBJECT_ALIGNMENT = 8;
constexpr uintptr_t HEAP_ADDRESS_LIMIT = (uintptr_t)1 << 35;
constexpr uintptr_t LOW_ADDRESS_LIMIT = (uintptr_t)1 << 31;

/* An access through null at a smaller offset than this is sure to fault. */
constexpr uint32_t NULL_GUARD_BYTES = 32 * 1024;

/*
 * The header's status word, zero in a new object. Outside a pause it changes only atomically.
 *
 * UNLOGGED is the write barrier. Before storing a reference into an object, test this bit; if it is set,
 * log the store first (ROUTINE_LOG_STORE, heap_log_store). It is set on old objects that the collector
 * has not heard about since the last collection. Between two safepoints, an object that has just been
 * allocated needs no test, and neither does a non-array that has been tested before.
 *
 * LOCKED says that some thread holds the monitor; that thread's lock list says so too. CONTENDED says
 * that others are queued for it, so its release must take the slow path.
 */
enum : uint32_t {
    STATUS_UNLOGGED = 1U << 0,
    STATUS_LOCKED = 1U << 1,
    STATUS_CONTENDED = 1U << 2,
    STATUS_AGE_SHIFT = 3,
    STATUS_AGE_MASK = 7U << STATUS_AGE_SHIFT,
    STATUS_HASH_SHIFT = 6, /* the rest is the identity hash, or zero if there is none yet */
};

typedef struct {
    _Atomic uint32_t status;
    NarrowClass class;
} Object;

typedef struct {
    Object header;
    int32_t length;
} Array;

constexpr int32_t ARRAY_LENGTH_LIMIT = INT32_MAX - 2;

static inline uint32_t array_base_offset(Kind element)
{
    return kind_size(element) == 8 ? 16 : 12;
}

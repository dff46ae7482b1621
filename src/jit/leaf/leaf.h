/*
 * leaf.h: C functions that are the entries of the JDK's hottest array and arithmetic methods.
 *
 * One runs on the Java stack, in at most LEAF_STACK_BYTES of it, and neither throws nor reaches a safepoint.
 * For arguments that it does not handle, such as a bad range, it declines before it has changed anything,
 * and the interpreter runs the method's own bytecode.
 */
#pragma once

#include "compiler/compilation.h"
#include "jit/leaf_lookup.h"
#include "object/known.h"
#include "thread/thread.h"

#include <immintrin.h>

constexpr size_t LEAF_STACK_BYTES = 20 * 1024;

typedef struct {
    const char *name;
    const char *descriptor;
    NativeFunction function;
    NarrowMethod *method; /* set when the class is loaded */
} LeafRoutine;

typedef struct {
    const char *class;
    const LeafRoutine *routines;
    bool (*prepare)(void); /* if not null, is called before any of them is used, and may say no */
    uint16_t class_length;
    uint16_t count;
    uint32_t features; /* none, if the routines also serve the interpreter alone */
} LeafTable;

#define FEATURE(name) (1U << CPU_##name)
#define WIDE_FEATURES (FEATURE(AVX2) | FEATURE(BMI1) | FEATURE(BMI2))

/* Lets a function use WIDE_FEATURES, and more. */
#define WIDE __attribute__((target("avx2,bmi,bmi2")))
#define WIDE_WITH(more) __attribute__((target("avx2,bmi,bmi2," more)))
#define SPECIALIZED static inline __attribute__((always_inline))

/* The linker gathers these tables. */
#define PREPARED_LEAF_ROUTINES(identifier, class_name, features, prepare, ...)                               \
    static const LeafRoutine identifier##_list[] = { __VA_ARGS__ };                                          \
    __attribute__((used, retain, section("leaf_tables"))) static const LeafTable identifier = {              \
        class_name, identifier##_list, prepare, sizeof class_name - 1, COUNT_OF(identifier##_list), features \
    }

#define LEAF_ROUTINES(identifier, class_name, features, ...) \
    PREPARED_LEAF_ROUTINES(identifier, class_name, features, nullptr, __VA_ARGS__)

#define ROW(name, descriptor, function) { name, descriptor, (NativeFunction)function, &function##_method }

#define LEAF(attributes, Result, name, ...) \
    static NarrowMethod name##_method;      \
    attributes static Result name(__VA_ARGS__)

/* Interprets thread->callee, with the arguments in their registers. */
void stub_decline(void);

#define DECLINE(name, ...)                                                             \
    do {                                                                               \
        current_thread->head.callee = name##_method;                                   \
        __attribute__((musttail)) return ((typeof(&(name)))stub_decline)(__VA_ARGS__); \
    } while (0)

/* Compiled code expects an int or a reference zero-extended, which C does not promise for a narrow result. */
typedef uint64_t LeafResult;

static inline LeafResult leaf_int(int64_t value)
{
    return (uint32_t)value;
}

#define ELEMENTS(Type, reference) ARRAY_ELEMENTS(Type, reference_decode(reference))

static inline int32_t length_of(Reference array)
{
    return array_length(reference_decode(array));
}

/* Whether the array exists and has those elements. */
static inline bool has_range(Reference array, int64_t offset, int64_t count)
{
    return array.bits && (offset | count) >= 0 && offset + count <= length_of(array);
}

/* The same for a byte[] that holds UTF-16. */
static inline bool has_char_range(Reference array, int64_t offset, int64_t count)
{
    return has_range(array, 2 * offset, 2 * count);
}

#define LEAF_FIELD(Type, object, class, name)                                      \
    (*({                                                                           \
        static KnownField known_field = KNOWN_FIELD(class, name);                  \
        &OBJECT_FIELD(Type, reference_decode(object), known_offset(&known_field)); \
    }))

/* Whether the object is an instance of the class that declares a routine's method. */
static inline bool belongs_to(Reference object, NarrowMethod method)
{
    return method.bits && object_is_instance(reference_decode(object), method_widen(method)->holder);
}

static inline __m128i load_16(const void *from)
{
    return _mm_loadu_si128(from);
}

static inline void store_16(void *to, __m128i value)
{
    _mm_storeu_si128(to, value);
}

WIDE static inline __m256i load_32(const void *from)
{
    return _mm256_loadu_si256(from);
}

WIDE static inline void store_32(void *to, __m256i value)
{
    _mm256_storeu_si256(to, value);
}

static inline uint64_t load_8(const void *from)
{
    uint64_t value;
    memcpy(&value, from, sizeof value);
    return value;
}

static inline uint32_t load_4(const void *from)
{
    uint32_t value;
    memcpy(&value, from, sizeof value);
    return value;
}

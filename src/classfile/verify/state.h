/* state.h: what the verifier's parts share. A rejection leaves by longjmp: all memory is the arena's. */
#pragma once

#include "base/vector.h"
#include "classfile/verify/verifier.h"

#include <setjmp.h>

/* The first nine are numbered as in a StackMapTable. */
typedef enum : uint8_t {
    SORT_TOP,
    SORT_INT,
    SORT_FLOAT,
    SORT_DOUBLE,
    SORT_LONG,
    SORT_NULL,
    SORT_UNINITIALIZED_THIS,
    SORT_NAMED,         /* a class or array; the detail indexes the verifier's names */
    SORT_UNINITIALIZED, /* the detail is the bci of its `new` */
    SORT_SECOND_HALF,   /* always directly after a long or double */
} TypeSort;

/* The sort in the low byte, and the detail above it. Equal types have equal bits. */
typedef struct {
    uint32_t bits;
} Type;

static inline Type type_make(TypeSort sort, uint32_t detail)
{
    return (Type){ detail << 8 | sort };
}

static inline Type type_plain(TypeSort sort)
{
    return type_make(sort, 0);
}

static inline TypeSort type_sort(Type type)
{
    return (TypeSort)type.bits;
}

static inline uint32_t type_detail(Type type)
{
    return type.bits >> 8;
}

static inline bool type_equals(Type left, Type right)
{
    return left.bits == right.bits;
}

static inline bool type_is_wide(Type type)
{
    return type_sort(type) == SORT_LONG || type_sort(type) == SORT_DOUBLE;
}

static inline bool type_is_reference(Type type)
{
    return type_sort(type) >= SORT_NULL && type_sort(type) <= SORT_UNINITIALIZED;
}

/* Locals from local_count on are top. The table's frames share their arrays. */
typedef struct {
    Type *locals;
    Type *stack;
    uint32_t local_count;
    uint32_t depth;
    bool must_call_constructor;
} TypeFrame;

typedef struct {
    Utf8 text;
    Type accepted_supertype; /* the latest, since the same question tends to come again */
} TypeName;

struct Verifier {
    Arena *arena;
    const ClassFile *file;
    ClassQuestions *questions;
    VECTOR(TypeName) names;
    Type *name_table; /* open addressing; top is empty */
    uint32_t name_table_size;
    Type *constant_types; /* of class constants, once seen */
    Type this_type;
    Type super_type;
    Type object_type;

    /* Of the current method. */
    Arena *scratch;
    Bytecode code;
    const char *result; /* in its descriptor */
    bool is_constructor;
    const TypeFrame **declared_frames; /* by bci; null if the method has none */
    TypeFrame frame;
    uint32_t locals_version; /* changes whenever the frame's locals do */
    VerifyResult outcome;
    jmp_buf escape;
};

static inline const uint8_t *current_instruction(const Verifier *verifier)
{
    return verifier->code.bytes + verifier->outcome.bci;
}

/* ---- verifier.c ---- */

[[noreturn]] void verifier_stop(Verifier *verifier, VerifyVerdict verdict, const char *complaint);
[[noreturn]] void verifier_reject(Verifier *verifier, const char *complaint);
[[noreturn]] void verifier_reject_type(Verifier *verifier, const char *complaint, Type found, Type wanted);

/* ---- types.c ---- */

Type type_named(Verifier *verifier, Utf8 name);
Type type_called(Verifier *verifier, const char *name);
Type type_of_class_constant(Verifier *verifier, uint16_t index);

/* Of the type that starts at `descriptor`, which is not void. The small integers are ints. */
Type type_of_descriptor(Verifier *verifier, const char *descriptor);
Type type_array_of(Verifier *verifier, Type component);
const char *type_text(Verifier *verifier, Type type);

/* The descriptor of an array's component, or null for any other type. */
const char *type_component(const Verifier *verifier, Type type);
bool type_is_assignable(Verifier *verifier, Type from, Type to);

/* ---- frames.c ---- */

/* Sets the frame at the method's entry, and reads the declared ones. */
void frames_prepare(Verifier *verifier, VerifiedMethod method, uint32_t code_attributes);
void frame_check_target(Verifier *verifier, const TypeFrame *frame, uint32_t target, const char *complaint);
void frame_adopt(Verifier *verifier, const TypeFrame *declared);

/* These take a long or double whole. */
void frame_push(Verifier *verifier, Type type);
Type frame_pop_as(Verifier *verifier, Type wanted);

/* Initialized or not. */
Type frame_pop_reference(Verifier *verifier);
void frame_set_local(Verifier *verifier, uint32_t index, Type type);
void frame_replace(Verifier *verifier, Type old, Type replacement);

/* ---- instructions.c and members.c ---- */

void instruction_check(Verifier *verifier);
void field_access_check(Verifier *verifier);
void call_check(Verifier *verifier);

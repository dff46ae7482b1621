/* intrinsics.c: the library methods that baseline code does itself. Each is the body of an inlined call. */
#include "classfile/descriptor.h"
#include "compiler/answer_log.h"
#include "compiler/baseline/baseline.h"

typedef struct Expansion Expansion;

struct Expansion {
    void (*expand)(Baseline *self, const Expansion *expansion, Kind result);
    uint32_t detail;
    Kind kind;
    uint32_t needs; /* a bit for each CpuFeature */
    bool is_only_for_integers;
};

static SlotValue parameter(Baseline *self, uint32_t slot)
{
    return slots_peek(self, self->scope->base + slot);
}

static Register parameter_register(Baseline *self, uint32_t slot)
{
    SlotValue value = parameter(self, slot);
    return slots_in_register(self, &value);
}

/* ---- Objects and threads ---- */

static void get_class(Baseline *self, const Expansion *, Kind)
{
    Register object = parameter_register(self, 0);
    Register result = slots_allocate(self, KIND_REFERENCE);
    emit_move(self->out, WIDTH_32, result, at_class_of(object));
    emit_move(self->out, WIDTH_32, result, at(result, offsetof(ClassHead, mirror)));
    slots_push_not_null(self, result);
}

static void thread_field(Baseline *self, const Expansion *expansion, Kind kind)
{
    Register result = slots_allocate(self, kind);
    emit_load(self->out, kind, result, at(THREAD_REGISTER, (int32_t)expansion->detail));
    slots_push_register(self, kind, result);
}

static void referent(Baseline *self, const Expansion *, Kind kind)
{
    uint32_t offset = ORACLE_ASK(self->oracle, Number, REFERENT_OFFSET, 0)->value;
    Register reference = parameter_register(self, 0);
    Register result = slots_allocate(self, kind);
    emit_load(self->out, kind, result, at_object(reference, (int32_t)offset));
    slots_push_register(self, kind, result);
}

static void refers_to(Baseline *self, const Expansion *, Kind kind)
{
    uint32_t offset = ORACLE_ASK(self->oracle, Number, REFERENT_OFFSET, 0)->value;
    Register reference = parameter_register(self, 0);
    Register other = parameter_register(self, 1);
    Register result = slots_allocate(self, kind);
    emit_alu(self->out, ALU_COMPARE, WIDTH_32, other, at_object(reference, (int32_t)offset));
    emit_set_if(self->out, IF_EQUAL, result);
    slots_push_register(self, kind, result);
}

/* The callers have checked the index. */
static void utf16_access(Baseline *self, const Expansion *, Kind kind)
{
    Register array = parameter_register(self, 0);
    Register index = parameter_register(self, 1);
    Register value = kind == KIND_VOID ? parameter_register(self, 2) : slots_allocate(self, kind);
    emit_load_address(self->out, WIDTH_64, SCRATCH, at_indexed(index, array, REFERENCE_SHIFT - 1, 0));
    Operand place = at_indexed(SCRATCH, SCRATCH, 0, (int32_t)array_base_offset(KIND_BYTE));
    if (kind == KIND_VOID) {
        emit_store(self->out, KIND_CHAR, place, value);
        baseline_note_side_effect(self);
        return;
    }
    emit_load(self->out, kind, value, place);
    slots_push_register(self, kind, value);
}

/* ---- Numbers ---- */

static void check_index(Baseline *self, const Expansion *, Kind kind)
{
    SlotValue index = parameter(self, 0);
    Register checked = slots_in_register(self, &index);
    Register length = parameter_register(self, kind_slots(kind));
    emit_test(self->out, width_of(kind), in_register(length), length);
    emit_jump_if(self->out, IF_NEGATIVE, baseline_fallback(self));
    emit_alu(self->out, ALU_COMPARE, width_of(kind), checked, in_register(length));
    emit_jump_if(self->out, IF_ABOVE_OR_EQUAL, baseline_fallback(self));
    slots_push(self, index);
}

static void choose(Baseline *self, const Expansion *expansion, Kind kind)
{
    Register other = parameter_register(self, kind_slots(kind));
    Register result = slots_allocate(self, kind);
    slots_move_to(self, result, parameter(self, 0));
    emit_alu(self->out, ALU_COMPARE, width_of(kind), other, in_register(result));
    emit_move_if(self->out, (Condition)expansion->detail, width_of(kind), result, in_register(other));
    slots_push_register(self, kind, result);
}

static void square_root(Baseline *self, const Expansion *, Kind kind)
{
    Register value = parameter_register(self, 0);
    Register result = slots_allocate(self, kind);
    emit_vector(self->out, floating_scalar(FLOATING_SQUARE_ROOT, kind), result, value, in_register(value));
    slots_push_register(self, kind, result);
}

static void reinterpret(Baseline *self, const Expansion *, Kind kind)
{
    Register value = parameter_register(self, 0);
    Register result = slots_allocate(self, kind);
    emit_copy(self->out, width_of(kind), result, value);
    slots_push_register(self, kind, result);
}

static void count_bits(Baseline *self, const Expansion *expansion, Kind kind)
{
    Register value = parameter_register(self, 0);
    Register result = slots_allocate(self, kind);
    emit_binary(self->out, expansion->detail, width_of(expansion->kind), result, in_register(value));
    slots_push_register(self, kind, result);
}

static void reverse_bytes(Baseline *self, const Expansion *, Kind kind)
{
    Register result = slots_allocate(self, kind);
    slots_move_to(self, result, parameter(self, 0));
    emit_byte_swap(self->out, width_of(kind), result);
    slots_push_register(self, kind, result);
}

static void multiply_high(Baseline *self, const Expansion *expansion, Kind kind)
{
    slots_vacate(self, RAX);
    slots_vacate(self, RDX);
    Register other = parameter_register(self, 2);
    slots_move_to(self, RAX, parameter(self, 0));
    emit_unary(self->out, (UnaryOperation)expansion->detail, WIDTH_64, in_register(other));
    slots_push_register(self, kind, RDX);
}

/* ---- Unsafe: the slots are the receiver, a base, an offset and any values. A null base is address zero.
 * ---- */

constexpr uint32_t BASE_SLOT = 1;
constexpr uint32_t OFFSET_SLOT = 2;
constexpr uint32_t VALUE_SLOT = 4;

/* References are never outside the heap. */
static void add_landmark(Baseline *self, Kind kind)
{
    if (kind == KIND_REFERENCE || (parameter(self, BASE_SLOT).flags & VALUE_NOT_NULL))
        return;
    for (const BaselineScope *scope = self->scope->caller; scope; scope = scope->caller)
        VECTOR_PUSH(self->arena, &self->compilation->code.landmarks,
                    { assembler_offset(self->out), scope->method.index, (uint16_t)scope->bci });
}

static Operand unsafe_place(Baseline *self, Kind kind)
{
    add_landmark(self, kind);
    Register base = parameter_register(self, BASE_SLOT);
    return at_indexed(parameter_register(self, OFFSET_SLOT), base, REFERENCE_SHIFT, 0);
}

static Operand unsafe_place_for_store(Baseline *self, Kind kind)
{
    Operand place = unsafe_place(self, kind);
    SlotValue base = parameter(self, BASE_SLOT);
    base.reg = place.index;
    if (kind == KIND_REFERENCE)
        baseline_write_barrier(self, base, place, true);
    baseline_note_side_effect(self);
    return place;
}

static void unsafe_get(Baseline *self, const Expansion *, Kind kind)
{
    Operand place = unsafe_place(self, kind);
    Register result = slots_allocate(self, kind);
    emit_load(self->out, kind, result, place);
    if (kind == KIND_BOOLEAN) {
        emit_test(self->out, WIDTH_32, in_register(result), result);
        emit_set_if(self->out, IF_NOT_EQUAL, result);
    }
    slots_push_register(self, kind, result);
}

static void fence(Baseline *self, const Expansion *expansion, Kind)
{
    if (expansion->detail)
        emit_fence(self->out);
}

static void unsafe_put(Baseline *self, const Expansion *expansion, Kind result)
{
    Register value = parameter_register(self, VALUE_SLOT);
    emit_store(self->out, expansion->kind, unsafe_place_for_store(self, expansion->kind), value);
    fence(self, expansion, result);
}

static void unsafe_compare_exchange(Baseline *self, const Expansion *expansion, Kind result)
{
    slots_vacate(self, RAX);
    Register value = parameter_register(self, VALUE_SLOT + kind_slots(expansion->kind));
    Operand place = unsafe_place_for_store(self, expansion->kind);
    slots_move_to(self, RAX, parameter(self, VALUE_SLOT));
    emit_binary(self->out, X86_COMPARE_EXCHANGE, width_of(expansion->kind), value, place);
    if (result == KIND_BOOLEAN)
        emit_set_if(self->out, IF_EQUAL, RAX);
    else if (result != KIND_LONG)
        emit_move(self->out, WIDTH_32, RAX, in_register(RAX));
    slots_push_register(self, result, RAX);
}

static void unsafe_exchange(Baseline *self, const Expansion *expansion, Kind kind)
{
    Register result = slots_allocate(self, kind);
    slots_move_to(self, result, parameter(self, VALUE_SLOT));
    emit_binary(self->out, expansion->detail, width_of(kind), result, unsafe_place_for_store(self, kind));
    slots_push_register(self, kind, result);
}

/* ---- The table ---- */

#define INTEGERS(KIND)                                                                                    \
    [INTRINSIC_##KIND##_BIT_COUNT] = { count_bits, X86_POPULATION_COUNT, KIND_##KIND, 1 << CPU_POPCNT },  \
    [INTRINSIC_##KIND##_LEADING_ZEROS] = { count_bits, X86_LEADING_ZEROS, KIND_##KIND, 1 << CPU_LZCNT },  \
    [INTRINSIC_##KIND##_TRAILING_ZEROS] = { count_bits, X86_TRAILING_ZEROS, KIND_##KIND, 1 << CPU_BMI1 }, \
    [INTRINSIC_##KIND##_REVERSE_BYTES] = { reverse_bytes },                                               \
    [INTRINSIC_UNSAFE_GET_AND_ADD_##KIND] = { unsafe_exchange, X86_EXCHANGE_ADD }

#define ACCESSORS(KIND)                                                                                      \
    [INTRINSIC_UNSAFE_GET_##KIND] = { unsafe_get }, [INTRINSIC_UNSAFE_GET_VOLATILE_##KIND] = { unsafe_get }, \
    [INTRINSIC_UNSAFE_PUT_##KIND] = { unsafe_put, false, KIND_##KIND },                                      \
    [INTRINSIC_UNSAFE_PUT_VOLATILE_##KIND] = { unsafe_put, true, KIND_##KIND },                              \
    [INTRINSIC_UNSAFE_PUT_RELEASE_##KIND] = { unsafe_put, false, KIND_##KIND },                              \
    [INTRINSIC_UNSAFE_PUT_OPAQUE_##KIND] = { unsafe_put, false, KIND_##KIND }

#define UNALIGNED(KIND)                                       \
    [INTRINSIC_UNSAFE_GET_UNALIGNED_##KIND] = { unsafe_get }, \
    [INTRINSIC_UNSAFE_PUT_UNALIGNED_##KIND] = { unsafe_put, false, KIND_##KIND }

#define ATOMICS(KIND)                                                                             \
    [INTRINSIC_UNSAFE_COMPARE_AND_SET_##KIND] = { unsafe_compare_exchange, 0, KIND_##KIND },      \
    [INTRINSIC_UNSAFE_COMPARE_AND_EXCHANGE_##KIND] = { unsafe_compare_exchange, 0, KIND_##KIND }, \
    [INTRINSIC_UNSAFE_GET_AND_SET_##KIND] = { unsafe_exchange, X86_EXCHANGE }

#pragma clang diagnostic ignored "-Wmissing-field-initializers"

static const Expansion expansions[INTRINSIC_COUNT] = {
    [INTRINSIC_GET_CLASS] = { get_class },
    [INTRINSIC_CURRENT_THREAD] = { thread_field, offsetof(ThreadHead, current_thread) },
    [INTRINSIC_CURRENT_CARRIER_THREAD] = { thread_field, offsetof(ThreadHead, carrier_thread) },
    [INTRINSIC_SCOPED_VALUE_CACHE] = { thread_field, offsetof(ThreadHead, scoped_value_cache) },
    [INTRINSIC_REFERENT] = { referent },
    [INTRINSIC_REFERS_TO] = { refers_to },
    [INTRINSIC_PHANTOM_REFERS_TO] = { refers_to },
    [INTRINSIC_UTF16_GET_CHAR] = { utf16_access },
    [INTRINSIC_UTF16_PUT_CHAR] = { utf16_access },
    [INTRINSIC_CHECK_INDEX] = { check_index },
    [INTRINSIC_MINIMUM] = { choose, IF_LESS, .is_only_for_integers = true },
    [INTRINSIC_MAXIMUM] = { choose, IF_GREATER, .is_only_for_integers = true },
    [INTRINSIC_SQUARE_ROOT] = { square_root },
    [INTRINSIC_STRICT_SQUARE_ROOT] = { square_root },
    [INTRINSIC_MULTIPLY_HIGH] = { multiply_high, UNARY_MULTIPLY },
    [INTRINSIC_UNSIGNED_MULTIPLY_HIGH] = { multiply_high, UNARY_MULTIPLY_UNSIGNED },
    [INTRINSIC_FLOAT_TO_BITS] = { reinterpret },
    [INTRINSIC_BITS_TO_FLOAT] = { reinterpret },
    [INTRINSIC_DOUBLE_TO_BITS] = { reinterpret },
    [INTRINSIC_BITS_TO_DOUBLE] = { reinterpret },
    [INTRINSIC_UNSAFE_LOAD_FENCE] = { fence, false },
    [INTRINSIC_UNSAFE_STORE_FENCE] = { fence, false },
    [INTRINSIC_UNSAFE_STORE_STORE_FENCE] = { fence, false },
    [INTRINSIC_UNSAFE_FULL_FENCE] = { fence, true },
    INTEGERS(INT),
    INTEGERS(LONG),
    ACCESSORS(BOOLEAN),
    ACCESSORS(BYTE),
    ACCESSORS(CHAR),
    ACCESSORS(SHORT),
    ACCESSORS(INT),
    ACCESSORS(LONG),
    ACCESSORS(FLOAT),
    ACCESSORS(DOUBLE),
    ACCESSORS(REFERENCE),
    UNALIGNED(CHAR),
    UNALIGNED(SHORT),
    UNALIGNED(INT),
    UNALIGNED(LONG),
    ATOMICS(INT),
    ATOMICS(LONG),
    ATOMICS(REFERENCE),
};

static Kind result_of(const MethodInfo *method)
{
    return kind_of_letter(*descriptor_result(method->descriptor));
}

bool baseline_has_intrinsic(const Baseline *self, const MethodInfo *method)
{
    const Expansion *expansion = &expansions[method->intrinsic];
    return expansion->expand && !(expansion->needs & ~self->compilation->request.cpu_features) &&
           !(expansion->is_only_for_integers && kind_is_floating(result_of(method)));
}

void baseline_intrinsic(Baseline *self, const MethodInfo *method)
{
    const Expansion *expansion = &expansions[method->intrinsic];
    expansion->expand(self, expansion, result_of(method));
}

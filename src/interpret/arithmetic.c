/* arithmetic.c: arithmetic, comparisons and conversions. The build makes signed overflow wrap. */
#include "base/remainder.h"
#include "interpret/machine.h"

#include <math.h>

/* For each type: its C type, its slots and its member of Slot. */
typedef int32_t Java_int;
typedef int64_t Java_long;
typedef float Java_float;
typedef double Java_double;

enum {
    SLOTS_int = 1,
    SLOTS_long = 2,
    SLOTS_float = 1,
    SLOTS_double = 2
};

#define MEMBER_int i
#define MEMBER_long j
#define MEMBER_float f
#define MEMBER_double d

#define POP_OPERAND(type, name) \
    sp += SLOTS_##type;         \
    Java_##type name = sp[-1].MEMBER_##type

#define PUSH_AND_GO_ON(type, value) \
    sp[-1] = slot_of_##type(value); \
    sp -= SLOTS_##type;             \
    NEXT(1)

#define UNARY(name, from, to, expression) \
    HANDLER(name)                         \
    {                                     \
        POP_OPERAND(from, a);             \
        PUSH_AND_GO_ON(to, expression);   \
    }

#define MIXED(name, left, right, to, expression) \
    HANDLER(name)                                \
    {                                            \
        POP_OPERAND(right, b);                   \
        POP_OPERAND(left, a);                    \
        PUSH_AND_GO_ON(to, expression);          \
    }

#define BINARY(name, type, expression) MIXED(name, type, type, type, expression)

static HANDLER(throw_divide_by_zero)
{
    SAVE();
    jit_note_trap(body, machine_bci(body, ip), TRAP_DIVIDE_BY_ZERO);
    throw_new(thread, EXCEPTION_ARITHMETIC, "/ by zero");
    GO_TO(resume);
}

#define DIVISION(name, type, expression)                       \
    HANDLER(name)                                              \
    {                                                          \
        if (UNLIKELY(sp[SLOTS_##type - 1].MEMBER_##type == 0)) \
            GO_TO(throw_divide_by_zero);                       \
        POP_OPERAND(type, b);                                  \
        POP_OPERAND(type, a);                                  \
        PUSH_AND_GO_ON(type, expression);                      \
    }

#define COMMON(letter, type)             \
    BINARY(letter##ADD, type, a + b)     \
    BINARY(letter##SUB, type, a - b)     \
    BINARY(letter##MUL, type, (a) * (b)) \
    UNARY(letter##NEG, type, type, -a)

#define INTEGRAL(letter, type, Unsigned, mask)                                      \
    COMMON(letter, type)                                                            \
    DIVISION(letter##DIV, type, b == -1 ? -a : a / b)                               \
    DIVISION(letter##REM, type, b == -1 ? 0 : a % b)                                \
    BINARY(letter##AND, type, (a) & (b))                                            \
    BINARY(letter##OR, type, a | b)                                                 \
    BINARY(letter##XOR, type, a ^ b)                                                \
    MIXED(letter##SHL, type, int, type, (Java_##type)((Unsigned)a << (b & (mask)))) \
    MIXED(letter##SHR, type, int, type, a >> (b & (mask)))                          \
    MIXED(letter##USHR, type, int, type, (Java_##type)((Unsigned)a >> (b & (mask))))

static inline int64_t saturate(double value, int64_t lowest, int64_t highest)
{
    if (LIKELY(value > (double)lowest && value < (double)highest))
        return (int64_t)value;
    if (isnan(value))
        return 0;
    return value < 0 ? lowest : highest;
}

#define FLOATING(letter, type, remainder)                                    \
    COMMON(letter, type)                                                     \
    BINARY(letter##DIV, type, a / b)                                         \
    BINARY(letter##REM, type, remainder(a, b))                               \
    MIXED(letter##CMPL, type, type, int, (a > b) - !(a >= b))                \
    MIXED(letter##CMPG, type, type, int, !(a <= b) - (a < b))                \
    UNARY(letter##2I, type, int, (int32_t)saturate(a, INT32_MIN, INT32_MAX)) \
    UNARY(letter##2L, type, long, saturate(a, INT64_MIN, INT64_MAX))         \
    UNARY(I2##letter, int, type, (Java_##type)a)                             \
    UNARY(L2##letter, long, type, (Java_##type)a)

INTEGRAL(I, int, uint32_t, 31)
INTEGRAL(L, long, uint64_t, 63)
FLOATING(F, float, float_remainder)
FLOATING(D, double, floating_remainder)
MIXED(LCMP, long, long, int, (a > b) - (a < b))
UNARY(I2L, int, long, a)
UNARY(L2I, long, int, (int32_t)a)
UNARY(F2D, float, double, a)
UNARY(D2F, double, float, (float)a)
UNARY(I2B, int, int, (int8_t)a)
UNARY(I2C, int, int, (uint16_t)a)
UNARY(I2S, int, int, (int16_t)a)

#include "base/remainder.h"

#include <math.h>
#include <stdint.h>

constexpr int32_t FRACTION_BITS = 52;
constexpr int32_t INFINITE_EXPONENT = 0x7ff;

static int32_t exponent_of(double value)
{
    return (int32_t)(__builtin_bit_cast(uint64_t, value) >> FRACTION_BITS) & INFINITE_EXPONENT;
}

static uint64_t significand_of(double value)
{
    constexpr uint64_t implied = UINT64_C(1) << FRACTION_BITS;
    return (__builtin_bit_cast(uint64_t, value) & (implied - 1)) | implied;
}

double floating_remainder(double dividend, double divisor)
{
    if (fabs(dividend) < fabs(divisor))
        return dividend;
    int32_t exponent = exponent_of(divisor);
    if (exponent_of(dividend) == INFINITE_EXPONENT || exponent == INFINITE_EXPONENT ||
        exponent <= FRACTION_BITS)
        return fmod(dividend, divisor);

    /* Both are whole multiples of the divisor's last place. */
    uint64_t rest = significand_of(dividend);
    int32_t shift = exponent_of(dividend) - exponent;
    do {
        int32_t step = shift < 63 ? shift : 63;
        rest = (uint64_t)(((unsigned __int128)rest << step) % significand_of(divisor));
        shift -= step;
    } while (shift > 0);
    double last_place = __builtin_bit_cast(double, (uint64_t)(exponent - FRACTION_BITS) << FRACTION_BITS);
    return copysign((double)(int64_t)rest * last_place, dividend);
}

/* floating_remainder gives the very bits that fmod does. */
#include "base/remainder.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static void compare(double dividend, double divisor)
{
    double ours = floating_remainder(dividend, divisor);
    double theirs = fmod(dividend, divisor);
    if (isnan(theirs))
        assert_true(isnan(ours));
    else
        assert_int_equal(__builtin_bit_cast(uint64_t, ours), __builtin_bit_cast(uint64_t, theirs));
}

static void agrees_at_the_edges(void **)
{
    static const double edges[] = { 0, 0x1p-1074, 0x1p-1022, 0x1p-971, 0x1.8p-970, 0.1, 1,
                                    3, 7.3,       0x1p63,    1e308,    INFINITY,   NAN };
    constexpr size_t count = sizeof edges / sizeof *edges;
    for (size_t i = 0; i < count * count * 4; i++)
        compare(edges[i / 4 / count] * (i & 1 ? -1 : 1), edges[i / 4 % count] * (i & 2 ? -1 : 1));
}

static void agrees_on_seeded_bits(void **)
{
    uint64_t state = 1;
    for (uint32_t i = 0; i < 100000; i++) {
        uint64_t first = state = state * 6364136223846793005U + 1442695040888963407U;
        uint64_t second = state = state * 6364136223846793005U + 1442695040888963407U;
        compare(__builtin_bit_cast(double, first), __builtin_bit_cast(double, second));
        compare(__builtin_bit_cast(double, first), __builtin_bit_cast(double, first ^ second >> 7));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(agrees_at_the_edges),
                                        cmocka_unit_test(agrees_on_seeded_bits) };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

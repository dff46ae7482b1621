/* remainder.h: Java's % for floating point. It is fmod, which some C libraries compute a bit at a time. */
#pragma once

double floating_remainder(double dividend, double divisor);

/* The result is exact, so nothing is rounded twice. */
static inline float float_remainder(float dividend, float divisor)
{
    return (float)floating_remainder(dividend, divisor);
}

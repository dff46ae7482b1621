/*
 * math.c: Math's transcendental functions, from the C library. Their last bit may differ from StrictMath's,
 * so they are used in every mode: a result must not depend on what has been compiled.
 */
#include "jit/leaf/leaf.h"

#include <math.h>

/* The C library gives some NaNs a sign, which a program can see in the raw bits. */
static inline double canonical(double result)
{
    return isnan(result) ? NAN : result;
}

#define UNARY(name)                           \
    LEAF(, double, java_##name, double value) \
    {                                         \
        return canonical(name(value));        \
    }

UNARY(sin)
UNARY(cos)
UNARY(tan)
UNARY(exp)
UNARY(log)

/* Unlike C, Java has no result for one to an infinite or unknown power. */
LEAF(, double, java_pow, double base, double exponent)
{
    if (exponent == 2)
        return base * base;
    return fabs(base) == 1 && !isfinite(exponent) ? NAN : canonical(pow(base, exponent));
}

LEAF_ROUTINES(math_routines, "java/lang/Math", 0, ROW("sin", "(D)D", java_sin), ROW("cos", "(D)D", java_cos),
              ROW("tan", "(D)D", java_tan), ROW("exp", "(D)D", java_exp), ROW("log", "(D)D", java_log),
              ROW("pow", "(DD)D", java_pow));

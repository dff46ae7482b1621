/* intrinsics.c: the library methods that baseline code does itself. Each is the body of an inlined call. */
#include "compiler/baseline/baseline.h"

bool baseline_has_intrinsic(const Baseline *, const MethodInfo *)
{
    return false;
}

void baseline_intrinsic(Baseline *, const MethodInfo *)
{
}

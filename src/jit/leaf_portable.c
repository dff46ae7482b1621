/* leaf_portable.c: a leaf routine is called as compiled code is, so the portable VM has none. */
#include "jit/leaf_lookup.h"

CodeAddress leaf_routine_for(const Method *)
{
    return nullptr;
}

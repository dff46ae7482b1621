/* leaf_lookup.h: finding the hand-written routine that stands in for a method. */
#pragma once

#include "object/class.h"

/* The entry for a method of the boot loader, or null. No safepoint. */
CodeAddress leaf_routine_for(const Method *method);

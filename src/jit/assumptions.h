/* assumptions.h: what compiled code takes for granted, and who watches it. All under code_lock. */
#pragma once

#include "code/code_record.h"
#include "jit/live_oracle.h"

bool assumption_holds(const LiveOracle *live, const Assumption *assumption);
void assumptions_watch(InstalledCode *code);
void assumptions_forget(const InstalledCode *code);

/* The class is being unloaded, and no code depends on it any more. */
void assumptions_release(const Class *class);

/* With its superclasses. Condemns the code that assumed there was no such class. */
void hierarchy_add(Class *class);

/* instruction_length.h: stepping over an instruction that faulted. A signal handler cannot load a decoder. */
#pragma once

#include "layout/class_layout.h"

/* The instruction at `pc` must have an operand in memory. */
CodeAddress instruction_after_access(CodeAddress pc);

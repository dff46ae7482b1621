/* verification.h: verifying a class's code, as the first step of linking it. */
#pragma once

#include "thread/thread.h"

/* Does nothing for a class that the flags exempt. May load classes. */
bool class_verify(Thread *thread, Class *class);

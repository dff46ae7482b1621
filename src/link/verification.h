/* verification.h: verifying a class's code, as the first step of linking it. */
#pragma once

#include "thread/thread.h"

/* Does nothing for a class that the flags exempt. May load classes. */
bool class_verify(Thread *thread, Class *class);

/* A new version, of any loader. One with no stack maps gets only the checks of decoding. */
bool class_verify_draft(Thread *thread, Class *draft);

/* deoptimization.h: taking away the thread's top frame, which is at `site` in `code`. */
#pragma once

#include "code/code_record.h"
#include "thread/thread.h"

/* Leaves interpreted frames at the site's bytecode, with the operands that the site has. No exception may be
 * pending. With no memory for the objects that were never allocated, it drops the frame instead, and returns
 * false with an OutOfMemoryError. */
bool deoptimize_frame(Thread *thread, const InstalledCode *code, const InstalledSite *site);

/* Runs none of its handlers, but releases its locks. */
void deoptimization_drop_frame(Thread *thread, const InstalledCode *code, const InstalledSite *site);

/* unsafe_access.h: what the handler of faults needs to know of Unsafe's bulk operations. */
#pragma once

#include <setjmp.h>

/* While this is set, a fault in a mapped file returns to it. The InternalError is still to be thrown. */
extern thread_local jmp_buf *mapped_file_escape;

/* faults.h: the signals by which the processor reports a fault. */
#pragma once

#include <setjmp.h>

void faults_install_handlers(void);

/* While this is set, any fault that would be a crash returns to it. */
extern thread_local sigjmp_buf *expected_fault_escape;

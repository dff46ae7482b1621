/* warning.h: telling the user of something that the VM has worked around. */
#pragma once

#include "base/check.h"

/* One line on standard error, which leaves the program's output alone. -XX:-PrintWarnings silences it. */
PRINTF_LIKE(1) void warn_user(const char *format, ...);

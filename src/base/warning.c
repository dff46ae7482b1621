#include "base/warning.h"

#include "base/arena.h"
#include "base/flags.h"

#include <stdio.h>

void warn_user(const char *format, ...)
{
    if (!flags.PrintWarnings)
        return;
    SCRATCH_ARENA(scratch);
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "Reprise warning: %s\n", arena_format_list(&scratch, format, arguments));
    va_end(arguments);
}

#include "base/check.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

constexpr size_t MESSAGE_LIMIT = 1024;

thread_local void (*fatal_interceptor)(const char *message);
char fatal_message[MESSAGE_LIMIT];

void fatal_at(const char *file, int line, const char *format, ...)
{
    char message[MESSAGE_LIMIT];
    int length = snprintf(message, sizeof message, "%s:%d: ", file, line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + length, sizeof message - (size_t)length, format, arguments);
    va_end(arguments);
    if (fatal_interceptor)
        fatal_interceptor(message);
    snprintf(fatal_message, sizeof fatal_message, "%s", message);
    fprintf(stderr, "Reprise: internal error at %s\n", message);
    abort();
}

/*
 * check.h: what happens when the VM finds its own state broken.
 *
 * These are for our faults. A fault in the user's input is a Java exception or a message and an exit code.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_position) __attribute__((format(printf, format_position, (format_position) + 1)))

/* Prints the message and aborts, which produces the crash report. */
[[noreturn]] PRINTF_LIKE(3) void fatal_at(const char *file, int line, const char *format, ...);

/* If set, sees the calling thread's message first, and need not return. */
extern thread_local void (*fatal_interceptor)(const char *message);

/* For the crash report: "file:line: message", or empty. */
extern char fatal_message[];

#define FATAL(...) fatal_at(__FILE_NAME__, __LINE__, __VA_ARGS__)

/* Checked in every build, so keep it out of the hottest loops. */
#define CHECK(condition) (LIKELY(condition) ? (void)0 : FATAL("check failed: %s", #condition))

/* Checked only when the build is configured with REPRISE_ASSERTIONS. */
#ifdef REPRISE_ASSERTIONS
#define ASSERT(condition) CHECK(condition)
#else
#define ASSERT(condition) ((void)sizeof(!(condition)))
#endif

/* `alignment` is a power of two. */
static inline size_t align_up(size_t value, size_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}

static inline size_t align_down(size_t value, size_t alignment)
{
    return value & ~(alignment - 1);
}

constexpr size_t KILOBYTE = 1024;
constexpr size_t MEGABYTE = 1024 * KILOBYTE;
constexpr size_t GIGABYTE = 1024 * MEGABYTE;

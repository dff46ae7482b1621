#include "base/arena.h"
#include "base/log_output.h"
#include "base/system.h"

#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

LogLevel log_levels[TAG_SET_COUNT];
LogOutput *log_outputs;

const char *const log_tag_set_names[TAG_SET_COUNT] = {
#define X(name, tags) tags,
    LOG_TAG_SETS(X)
#undef X
};

const char *const log_level_names[LOG_TRACE + 1] = { "off", "error", "warning", "info", "debug", "trace" };

Mutex log_lock;

static const char *rotated_path(Arena *arena, const LogOutput *output, size_t number)
{
    int32_t digits = snprintf(nullptr, 0, "%zu", output->rotation_count - 1);
    return arena_format(arena, "%s.%0*zu", output->path, digits, number);
}

/* The first number that is unused, or else the one written longest ago. */
static size_t first_rotation(Arena *arena, const LogOutput *output)
{
    size_t oldest = 0;
    int64_t oldest_time = INT64_MAX;
    for (size_t number = 0; number < output->rotation_count; number++) {
        struct stat status;
        if (stat(rotated_path(arena, output, number), &status) != 0)
            return number;
        int64_t time = status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
        if (time < oldest_time) {
            oldest = number;
            oldest_time = time;
        }
    }
    return oldest;
}

static void move_aside(Arena *arena, LogOutput *output)
{
    (void)rename(output->path, rotated_path(arena, output, output->next_rotation));
    output->next_rotation = (output->next_rotation + 1) % output->rotation_count;
}

/* Appending keeps the file whole when another program shortens it, as logrotate does, or writes to it too. */
static FILE *open_to_append(const char *path, bool starts_afresh)
{
    if (starts_afresh)
        (void)truncate(path, 0);
    return fopen(path, "ae");
}

bool log_open_file(LogOutput *output)
{
    SCRATCH_ARENA(scratch);
    struct stat status;
    bool exists = lstat(output->path, &status) == 0;
    bool is_regular = exists && S_ISREG(status.st_mode);
    if (exists && !is_regular)
        output->rotation_count = 0;
    if (output->rotation_count) {
        output->next_rotation = first_rotation(&scratch, output);
        if (exists)
            move_aside(&scratch, output);
    }
    output->stream = open_to_append(output->path, is_regular);
    return output->stream != nullptr;
}

static void rotate_if_full(Arena *arena, LogOutput *output)
{
    if (!output->rotation_count || !output->rotation_size || output->written < output->rotation_size)
        return;
    move_aside(arena, output);
    (void)fclose(output->stream);
    output->stream = open_to_append(output->path, true);
    output->written = 0;
}

static const char *calendar_time(Arena *arena, struct timespec now, bool is_utc)
{
    struct tm parts;
    char date[32];
    char zone[8];
    (is_utc ? gmtime_r : localtime_r)(&now.tv_sec, &parts);
    (void)strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S", &parts);
    (void)strftime(zone, sizeof zone, "%z", &parts);
    return arena_format(arena, "%s.%03ld%s", date, now.tv_nsec / 1000000, zone);
}

static const char *decoration(Arena *arena, Decorator decorator, TagSet tags, LogLevel level)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    int64_t uptime = system_nanoseconds_since_start();
    switch (decorator) {
    case DECORATOR_TIME:
    case DECORATOR_UTC_TIME:
        return calendar_time(arena, now, decorator == DECORATOR_UTC_TIME);
    case DECORATOR_UPTIME:
        return arena_format(arena, "%" PRId64 ".%03" PRId64 "s", uptime / 1000000000,
                            uptime / 1000000 % 1000);
    case DECORATOR_TIME_MILLIS:
        return arena_format(arena, "%ldms", now.tv_sec * 1000 + now.tv_nsec / 1000000);
    case DECORATOR_UPTIME_MILLIS:
        return arena_format(arena, "%" PRId64 "ms", uptime / 1000000);
    case DECORATOR_TIME_NANOS:
        return arena_format(arena, "%" PRId64 "ns", system_monotonic_nanoseconds());
    case DECORATOR_UPTIME_NANOS:
        return arena_format(arena, "%" PRId64 "ns", uptime);
    case DECORATOR_HOST:
        return system_host_name(arena);
    case DECORATOR_PROCESS:
        return arena_format(arena, "%d", getpid());
    case DECORATOR_THREAD:
        return arena_format(arena, "%d", gettid());
    case DECORATOR_LEVEL:
        return log_level_names[level];
    default:
        return log_tag_set_names[tags];
    }
}

static void write_line(Arena *arena, LogOutput *output, TagSet tags, LogLevel level, const char *message)
{
    int32_t length = 0;
    flockfile(output->stream);
    for (Decorator decorator = 0; decorator < DECORATOR_COUNT; decorator++) {
        if (!output->decorators[decorator])
            continue;
        int32_t *width = &output->widths[decorator];
        *width = fprintf(output->stream, "[%-*s]", *width, decoration(arena, decorator, tags, level)) - 2;
        length += *width + 2;
    }
    length += fprintf(output->stream, length ? " %s\n" : "%s\n", message);
    (void)fflush(output->stream);
    funlockfile(output->stream);
    output->written += (size_t)length;
    rotate_if_full(arena, output);
}

void log_write(TagSet tags, LogLevel level, const char *format, ...)
{
    SCRATCH_ARENA(scratch);
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_format_list(&scratch, format, arguments);
    va_end(arguments);
    HOLD(&log_lock);
    for (LogOutput *output = log_outputs; output; output = output->next) {
        if (output->stream && output->levels[tags] >= level)
            write_line(&scratch, output, tags, level, message);
    }
}

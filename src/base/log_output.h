/* log_output.h: where log lines go. Shared by log.c and log_configuration.c. */
#pragma once

#include "base/log.h"
#include "base/system.h"

/* name, option, short option; in the order in which they are printed */
#define LOG_DECORATORS(X)                  \
    X(TIME, "time", "t")                   \
    X(UTC_TIME, "utctime", "utc")          \
    X(UPTIME, "uptime", "u")               \
    X(TIME_MILLIS, "timemillis", "tm")     \
    X(UPTIME_MILLIS, "uptimemillis", "um") \
    X(TIME_NANOS, "timenanos", "tn")       \
    X(UPTIME_NANOS, "uptimenanos", "un")   \
    X(HOST, "hostname", "hn")              \
    X(PROCESS, "pid", "p")                 \
    X(THREAD, "tid", "ti")                 \
    X(LEVEL, "level", "l")                 \
    X(TAGS, "tags", "tg")

typedef enum : uint8_t {
#define X(name, option, abbreviation) DECORATOR_##name,
    LOG_DECORATORS(X)
#undef X
    DECORATOR_COUNT
} Decorator;

typedef struct LogOutput {
    struct LogOutput *next;
    const char *name; /* as the option gave it */
    const char *path; /* null for the standard streams */
    FILE *stream;
    size_t written;
    size_t rotation_size; /* 0 never rotates */
    size_t rotation_count;
    size_t next_rotation;
    LogLevel levels[TAG_SET_COUNT];
    bool decorators[DECORATOR_COUNT];
    int32_t widths[DECORATOR_COUNT]; /* the widest so far, to which later ones are padded */
} LogOutput;

extern Mutex log_lock; /* guards the outputs */
extern LogOutput *log_outputs;
extern const char *const log_tag_set_names[TAG_SET_COUNT];
extern const char *const log_level_names[LOG_TRACE + 1];

/* Moves an earlier run's file aside, if files rotate. False, with errno set, if it cannot be opened. */
bool log_open_file(LogOutput *output);

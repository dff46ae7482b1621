/*
 * log.h: -Xlog, with HotSpot's selections, outputs, decorators and file rotation.
 *
 *     LOG(GC, INFO, "GC(%u) Pause Young", id);
 *
 * Any thread may log, in any state. A message that is switched off costs one compare.
 */
#pragma once

#include "base/check.h"

#include <stdio.h>

#define LOG_TAG_SETS(X)                   \
    X(AOT, "aot")                         \
    X(AOT_MAP, "aot,map")                 \
    X(CDS, "cds")                         \
    X(CDS_MAP, "cds,map")                 \
    X(GC, "gc")                           \
    X(GC_INIT, "gc,init")                 \
    X(GC_START, "gc,start")               \
    X(GC_HEAP, "gc,heap")                 \
    X(GC_PHASES, "gc,phases")             \
    X(CLASS_LOAD, "class,load")           \
    X(CLASS_INIT, "class,init")           \
    X(CLASS_UNLOAD, "class,unload")       \
    X(VERIFICATION, "verification")       \
    X(EXCEPTIONS, "exceptions")           \
    X(SAFEPOINT, "safepoint")             \
    X(JFR, "jfr")                         \
    X(JFR_EVENT, "jfr,event")             \
    X(JFR_STARTUP, "jfr,startup")         \
    X(JFR_SYSTEM, "jfr,system")           \
    X(JIT_COMPILATION, "jit,compilation") \
    X(JNI_RESOLVE, "jni,resolve")         \
    X(OS_CONTAINER, "os,container")

typedef enum : uint8_t {
#define X(name, tags) TAGS_##name,
    LOG_TAG_SETS(X)
#undef X
    TAG_SET_COUNT
} TagSet;

/* The higher, the more is logged. */
typedef enum : uint8_t {
    LOG_OFF,
    LOG_ERROR,
    LOG_WARNING,
    LOG_INFO,
    LOG_DEBUG,
    LOG_TRACE,
} LogLevel;

/* The most that any output wants. */
extern LogLevel log_levels[TAG_SET_COUNT];

#define LOG_IS_ON(tags, level) UNLIKELY(log_levels[TAGS_##tags] >= LOG_##level)
#define LOG(tags, level, ...) \
    (LOG_IS_ON(tags, level) ? log_write(TAGS_##tags, LOG_##level, __VA_ARGS__) : (void)0)

PRINTF_LIKE(3) void log_write(TagSet tags, LogLevel level, const char *format, ...);

/* `option` is what follows "-Xlog:". Returns false having said why on standard error. */
bool log_configure(const char *option);
void log_print_help(FILE *output);

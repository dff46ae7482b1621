/* thread_registry.h: the live platform threads. One is listed from Thread.start on, before it attaches. */
#pragma once

#include "jdk/natives.h"

/* Also marks the java.lang.Thread as alive. */
void thread_registry_add(Thread *thread, Object *java_thread);
void thread_registry_remove(Thread *thread);

/* Blocks until only daemons and the caller are left. */
void library_await_last_thread(Thread *thread);

/* The live platform threads, oldest first, as a Thread[]. */
Object *library_all_threads(Thread *thread);

/* Leaves one local handle for each of them, newest first. No safepoint. */
void library_push_platform_threads(Thread *thread);

typedef enum : uint8_t {
    USAGE_CPU_TIME,
    USAGE_USER_TIME,
    USAGE_ALLOCATION,
} UsageKind;

/* In nanoseconds or bytes; -1 if no platform thread has that id. No safepoint. */
int64_t library_thread_usage(int64_t id, UsageKind kind);

typedef struct {
    uint32_t live;
    uint32_t daemons;
    uint32_t peak;
    uint64_t started;
} ThreadCounts;

ThreadCounts library_thread_counts(void);
void library_reset_peak_thread_count(void);

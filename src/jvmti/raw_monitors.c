/* raw_monitors.c: agents' own locks. They work on any thread and in any phase. A wait is
 * never interrupted. */
#include "jvmti/environment.h"

#include <time.h>

typedef struct {
    Mutex mutex;
    pthread_cond_t notified;
    _Atomic pthread_t owner;
    uint32_t depth;
} RawMonitor;

static jvmtiError create(jvmtiEnv *, const char *name, jrawMonitorID *result)
{
    REQUIRE(name && result, NULL_POINTER);
    *result = memory_allocate(MEMORY_OTHER, sizeof(RawMonitor));
    return JVMTI_ERROR_NONE;
}

static jvmtiError destroy(jvmtiEnv *, jrawMonitorID id)
{
    RawMonitor *monitor = (RawMonitor *)id;
    REQUIRE(monitor, INVALID_MONITOR);
    REQUIRE(!monitor->owner || monitor->owner == pthread_self(), NOT_MONITOR_OWNER);
    memory_release(MEMORY_OTHER, monitor, sizeof *monitor);
    return JVMTI_ERROR_NONE;
}

/* A thread that was suspended while it waited must not hold the monitor until it is resumed. */
static void take_ownership(RawMonitor *monitor, uint32_t depth)
{
    Thread *thread = current_thread;
    while (thread && thread->is_suspended && thread->state == THREAD_SAFE) {
        pthread_mutex_unlock(&monitor->mutex);
        thread_become_running(thread);
        thread_become_safe(thread);
        pthread_mutex_lock(&monitor->mutex);
    }
    monitor->owner = pthread_self();
    monitor->depth = depth;
}

static jvmtiError enter(jvmtiEnv *, jrawMonitorID id)
{
    RawMonitor *monitor = (RawMonitor *)id;
    REQUIRE(monitor, INVALID_MONITOR);
    if (monitor->owner == pthread_self()) {
        monitor->depth++;
    } else {
        pthread_mutex_lock(&monitor->mutex);
        take_ownership(monitor, 1);
    }
    return JVMTI_ERROR_NONE;
}

#define REQUIRE_OWNER(id)                           \
    RawMonitor *const monitor = (RawMonitor *)(id); \
    REQUIRE(monitor, INVALID_MONITOR);              \
    REQUIRE(monitor->owner == pthread_self(), NOT_MONITOR_OWNER)

static jvmtiError leave(jvmtiEnv *, jrawMonitorID id)
{
    REQUIRE_OWNER(id);
    if (--monitor->depth == 0) {
        monitor->owner = 0;
        pthread_mutex_unlock(&monitor->mutex);
    }
    return JVMTI_ERROR_NONE;
}

static jvmtiError wait_on(jvmtiEnv *, jrawMonitorID id, jlong milliseconds)
{
    REQUIRE_OWNER(id);
    uint32_t depth = monitor->depth;
    monitor->owner = 0;
    if (milliseconds > 0) {
        int64_t nanoseconds = system_monotonic_nanoseconds() + milliseconds % 1000 * 1000000;
        struct timespec until = { milliseconds / 1000 + nanoseconds / 1000000000, nanoseconds % 1000000000 };
        pthread_cond_clockwait(&monitor->notified, &monitor->mutex, CLOCK_MONOTONIC, &until);
    } else {
        pthread_cond_wait(&monitor->notified,
                          &monitor->mutex); // NOLINT(bugprone-spuriously-wake-up-functions,cert-con36-c)
    }
    take_ownership(monitor, depth);
    return JVMTI_ERROR_NONE;
}

static jvmtiError notify(jvmtiEnv *, jrawMonitorID id)
{
    REQUIRE_OWNER(id);
    pthread_cond_signal(&monitor->notified);
    return JVMTI_ERROR_NONE;
}

static jvmtiError notify_all(jvmtiEnv *, jrawMonitorID id)
{
    REQUIRE_OWNER(id);
    pthread_cond_broadcast(&monitor->notified);
    return JVMTI_ERROR_NONE;
}

void raw_monitors_fill(jvmtiInterface_1 *table)
{
    table->CreateRawMonitor = create;
    table->DestroyRawMonitor = destroy;
    table->RawMonitorEnter = enter;
    table->RawMonitorExit = leave;
    table->RawMonitorWait = wait_on;
    table->RawMonitorNotify = notify;
    table->RawMonitorNotifyAll = notify_all;
}

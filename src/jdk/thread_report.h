/*
 * thread_report.h: what a thread is doing, holds and waits for, as thread dumps and ThreadMXBean show it.
 * Reports are taken in a pause and outlast it: their handles are local to the thread that takes them.
 */
#pragma once

#include "base/number_map.h"
#include "jdk/stack_traces.h"
#include "sync/thread_sync.h"

typedef struct {
    Handle object;
    int32_t depth; /* in the trace, of the frame that locked it; -1 if native code did */
} OwnedMonitor;

typedef struct {
    Handle java_thread;
    Activity activity;
    bool is_in_native;
    Trace trace;
    Handle awaited; /* the monitor that it is entering or waiting on, or the blocker that it is parked on */
    Handle owner;   /* the thread that has that */
    uint32_t owner_number;         /* of its report among those taken with this one, from 1; or 0 */
    VECTOR(OwnedMonitor) monitors; /* newest first */
    VECTOR(Handle) synchronizers;
    Contention contention;
} ThreadReport;

typedef VECTOR(ThreadReport) ThreadReports;

/* Of a platform thread or a virtual one. False if it is not alive. */
bool thread_report_take(Thread *thread, Arena *arena, const Object *java_thread, ThreadReport *report);

/* Of every platform thread, oldest first. */
ThreadReports thread_reports_take_all(Thread *thread, Arena *arena);

/* Of those whose ids are keys of the map. */
ThreadReports thread_reports_take_some(Thread *thread, Arena *arena, const NumberMap *ids);

/* Finds the java.util.concurrent locks that each owns, by walking the heap. */
void thread_reports_add_synchronizers(Thread *thread, Arena *arena, ThreadReports *reports);

/* The report of the thread that this one cannot go on without, or null. Needs no pause. */
const ThreadReport *thread_report_obstacle(const ThreadReports *reports, const ThreadReport *report,
                                           bool counts_synchronizers);
bool thread_report_is_deadlocked(const ThreadReports *reports, const ThreadReport *report,
                                 bool counts_synchronizers);

static inline bool activity_is_parked(Activity activity)
{
    return activity == ACTIVITY_PARKED || activity == ACTIVITY_PARKED_TIMED;
}

/* notifications.c: telling listeners of collections and thresholds, on a thread that the first one starts. */
#include "jdk/threads.h"
#include "observe/management/memory.h"
#include "sync/thread_sync.h"

#define SENSOR "sun/management/Sensor"

static ThreadSync *_Atomic notifier;
static uint64_t delivered;

void notifications_wake(void)
{
    if (notifier)
        sync_wake(notifier);
}

static void notify_of_collection(Thread *thread, CollectionRecord record)
{
    static KnownMethod get_builder = KNOWN_METHOD(COLLECTOR, "getGcInfoBuilder", "()L" BUILDER ";");
    static KnownMethod notify =
        KNOWN_METHOD(COLLECTOR, "createGCNotification",
                     "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;L" GC_INFO ";)V");
    const Manager *manager = &memory_managers[record.kind];
    Handle builder =
        java_call(thread, known_method(thread, &get_builder), VALUES({ .handle = manager->bean })).handle;
    Handle info = builder.slot ? new_collection_info(thread, builder, record) : builder;
    Handle name = info.slot ? handle_new(thread, string_from_text(thread, manager->name)) : info;
    Handle action = name.slot ? handle_new(thread, string_from_text(thread, manager->action)) : name;
    Handle cause = action.slot ? handle_new(thread, string_from_text(thread, record.cause)) : action;
    if (cause.slot)
        java_call(thread, known_method(thread, &notify),
                  VALUES({ .handle = manager->bean },
                         { .j = system_start_milliseconds() + record.end / 1000000 }, { .handle = name },
                         { .handle = action }, { .handle = cause }, { .handle = info }));
}

static void check_threshold(Thread *thread, Threshold *threshold, Usage usage, bool repeats)
{
    static KnownMethod trigger = KNOWN_METHOD(SENSOR, "trigger", "(IL" USAGE ";)V");
    static KnownMethod clear = KNOWN_METHOD(SENSOR, "clear", "()V");
    bool was_exceeded = threshold->is_exceeded;
    threshold->is_exceeded = threshold->level && usage.used >= threshold->level;
    if (threshold->is_exceeded && (repeats || !was_exceeded)) {
        Handle object = new_usage(thread, usage);
        if (object.slot)
            java_call(thread, known_method(thread, &trigger),
                      VALUES({ .handle = threshold->sensor }, { .i = 1 }, { .handle = object }));
    } else if (was_exceeded && !threshold->is_exceeded) {
        java_call(thread, known_method(thread, &clear), VALUES({ .handle = threshold->sensor }));
    }
    thread_take_exception(thread);
}

static void deliver(Thread *thread, CollectionRecord record)
{
    HANDLE_SCOPE(thread);
    if (memory_managers[record.kind].notifies)
        notify_of_collection(thread, record);
    thread_take_exception(thread);
    for (PoolIndex pool = 0; pool < POOL_COUNT; pool++) {
        check_threshold(thread, &memory_pools[pool].at_any_time, pool_usage(pool, record.after), false);
        if (pool != POOL_OLD || record.has_collected_old)
            check_threshold(thread, &memory_pools[pool].after_collection, pool_usage(pool, record.after),
                            true);
    }
}

static void deliver_notifications(Thread *thread)
{
    notifier = thread->sync;
    for (;;) {
        if (collection_history.count - delivered > HISTORY_LENGTH)
            delivered = collection_history.count - HISTORY_LENGTH;
        if (delivered < collection_history.count)
            deliver(thread, collection_history.recent[delivered++ % HISTORY_LENGTH]);
        else
            sync_block(thread, NO_DEADLINE);
    }
}

static Slot start_notifying(Thread *thread)
{
    static const Service service = { "Notification Thread", deliver_notifications };
    static _Atomic bool has_started;
    if (atomic_exchange(&has_started, true))
        return RESULT_VOID;
    delivered = collection_history.count;
    has_started = library_start_service(&service);
    if (!has_started)
        throw_new(thread, EXCEPTION_OUT_OF_MEMORY, "unable to create the thread that delivers notifications");
    return RESULT_VOID;
}

static Slot switch_notifications(Thread *thread, Arguments arguments)
{
    manager_argument(arguments, 1)->notifies = argument(arguments, 2).i;
    return start_notifying(thread);
}

#define THRESHOLD_BUILTINS(set_sensor, set_level, threshold)                               \
    static Slot set_sensor(Thread *thread, Arguments arguments)                            \
    {                                                                                      \
        memory_pools[pool_argument(arguments)].threshold.sensor =                          \
            global_handle_new(GLOBAL_STRONG, argument_object(arguments, 1));               \
        return start_notifying(thread);                                                    \
    }                                                                                      \
    static Slot set_level(Thread *, Arguments arguments)                                   \
    {                                                                                      \
        memory_pools[pool_argument(arguments)].threshold.level = argument(arguments, 3).j; \
        return RESULT_VOID;                                                                \
    }

THRESHOLD_BUILTINS(set_usage_sensor, set_usage_level, at_any_time)
THRESHOLD_BUILTINS(set_collection_sensor, set_collection_level, after_collection)

// clang-format off
BUILTINS(threshold_builtins, "sun/management/MemoryPoolImpl",
    { "setPoolUsageSensor", nullptr, set_usage_sensor },
    { "setUsageThreshold0", nullptr, set_usage_level },
    { "setPoolCollectionSensor", nullptr, set_collection_sensor },
    { "setCollectionThreshold0", nullptr, set_collection_level });

BUILTINS(rich_collector_builtins, COLLECTOR, { "setNotificationEnabled", nullptr, switch_notifications });
// clang-format on

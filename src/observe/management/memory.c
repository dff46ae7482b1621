#include "observe/management/memory.h"

#include "base/flags.h"
#include "jdk/support.h"

#define HELPER "sun/management/ManagementFactoryHelper"

constexpr int64_t UNDEFINED = -1;

Pool memory_pools[POOL_COUNT] = {
    { .name = "G1 Eden Space" }, { .name = "G1 Survivor Space" }, { .name = "G1 Old Gen" },
    { .name = "Metaspace" },     { .name = "CodeCache" },
};

/* The collectors come first, by CollectionKind. */
Manager memory_managers[MANAGER_COUNT] = {
    { "G1 Young Generation", "end of minor GC", POOL_EDEN, POOL_OLD, {}, false },
    { "G1 Old Generation", "end of major GC", POOL_EDEN, POOL_OLD, {}, false },
    { "Metaspace Manager", nullptr, POOL_METADATA, POOL_METADATA, {}, false },
    { "CodeCacheManager", nullptr, POOL_CODE, POOL_CODE, {}, false },
};

CollectionHistory collection_history;

static Mutex beans_lock;

/* ---- Usage ---- */

static Usage account_usage(size_t bytes, size_t limit)
{
    return (Usage){ (int64_t)bytes, (int64_t)bytes, limit >= bytes ? (int64_t)limit : UNDEFINED };
}

Usage pool_usage(PoolIndex pool, HeapUsage heap)
{
    int64_t old = (int64_t)(heap.used - heap.young);
    int64_t spare = (int64_t)(heap.capacity - heap.used);
    int64_t eden = (int64_t)(heap.young - heap.survivors);
    int64_t eden_spare = spare < (int64_t)heap.young_room ? spare : (int64_t)heap.young_room;
    switch (pool) {
    case POOL_EDEN:
        return (Usage){ eden, eden + eden_spare, UNDEFINED };
    case POOL_SURVIVORS:
        return (Usage){ (int64_t)heap.survivors, (int64_t)heap.survivors, UNDEFINED };
    case POOL_OLD:
        return (Usage){ old, old + spare - eden_spare, (int64_t)heap.limit };
    case POOL_METADATA:
        return account_usage(memory_in_use(MEMORY_METADATA), flags.MaxMetaspaceSize);
    default:
        return account_usage(memory_in_use(MEMORY_CODE), flags.ReservedCodeCacheSize);
    }
}

static void note_peaks(HeapUsage heap)
{
    for (PoolIndex pool = 0; pool < POOL_COUNT; pool++) {
        Usage usage = pool_usage(pool, heap);
        if (usage.used >= memory_pools[pool].peak.used)
            memory_pools[pool].peak = usage;
    }
}

void management_note_collection(const CollectionRecord *record)
{
    collection_history.recent[collection_history.count++ % HISTORY_LENGTH] =
        collection_history.last[record->kind] = *record;
    note_peaks(record->before);
    note_peaks(record->after);
    notifications_wake();
}

Handle new_usage(Thread *thread, Usage usage)
{
    static KnownMethod constructor = KNOWN_METHOD(USAGE, "<init>", "(JJJJ)V");
    return java_construct(
        thread, known_method(thread, &constructor),
        VALUES({ .j = UNDEFINED }, { .j = usage.used }, { .j = usage.committed }, { .j = usage.limit }));
}

static Slot result_usage(Thread *thread, Usage usage)
{
    return result_object(handle_get(new_usage(thread, usage)));
}

static Slot memory_usage(Thread *thread, Arguments arguments)
{
    HeapUsage heap = heap_usage();
    if (argument(arguments, 1).i)
        return result_usage(thread,
                            (Usage){ (int64_t)heap.used, (int64_t)heap.capacity, (int64_t)heap.limit });
    int64_t used = pool_usage(POOL_METADATA, heap).used + pool_usage(POOL_CODE, heap).used;
    return result_usage(thread, (Usage){ used, used, UNDEFINED });
}

/* ---- The beans ---- */

/* Of two threads that make the same bean, the first wins. */
static Object *keep_bean(Handle *kept, Handle made)
{
    HOLD(&beans_lock);
    if (!kept->slot && made.slot)
        *kept = global_handle_new(GLOBAL_STRONG, handle_get(made));
    return handle_get(*kept);
}

static Object *pool_bean(Thread *thread, PoolIndex index)
{
    static KnownMethod create = KNOWN_METHOD(
        HELPER, "createMemoryPool", "(Ljava/lang/String;ZJJ)Ljava/lang/management/MemoryPoolMXBean;");
    Pool *pool = &memory_pools[index];
    Handle name = pool->bean.slot ? (Handle){} : handle_new(thread, string_from_text(thread, pool->name));
    if (!name.slot)
        return handle_get(pool->bean);
    bool is_heap = index <= POOL_OLD;
    return keep_bean(&pool->bean, java_call(thread, known_method(thread, &create),
                                            VALUES({ .handle = name }, { .i = is_heap },
                                                   { .j = index >= POOL_OLD ? 0 : UNDEFINED },
                                                   { .j = is_heap ? 0 : UNDEFINED }))
                                      .handle);
}

/* A collector has the richer kind of bean if the module jdk.management is there. */
static Object *manager_bean(Thread *thread, Manager *manager)
{
    static KnownMethod plain =
        KNOWN_METHOD("sun/management/MemoryManagerImpl", "<init>", "(Ljava/lang/String;)V");
    static KnownMethod collector =
        KNOWN_METHOD("sun/management/GarbageCollectorImpl", "<init>", "(Ljava/lang/String;)V");
    static KnownMethod rich_collector = KNOWN_METHOD(COLLECTOR, "<init>", "(Ljava/lang/String;)V");
    if (manager->bean.slot)
        return handle_get(manager->bean);
    KnownMethod *constructor = &plain;
    if (manager->action)
        constructor =
            loader_try_load(thread, boot_loader, symbol_of(COLLECTOR)) ? &rich_collector : &collector;
    Handle name = handle_new(thread, string_from_text(thread, manager->name));
    return name.slot ? keep_bean(&manager->bean, java_construct(thread, known_method(thread, constructor),
                                                                VALUES({ .handle = name })))
                     : nullptr;
}

PoolIndex pool_argument(Arguments arguments)
{
    PoolIndex index = 0;
    while (index < POOL_COUNT - 1 && handle_get(memory_pools[index].bean) != argument_object(arguments, 0))
        index++;
    return index;
}

Manager *manager_argument(Arguments arguments, int32_t slot)
{
    size_t index = 0;
    while (index < MANAGER_COUNT - 1 &&
           handle_get(memory_managers[index].bean) != argument_object(arguments, slot))
        index++;
    return &memory_managers[index];
}

static Handle new_known_array(Thread *thread, KnownClass *component, int32_t length)
{
    Class *class = known_class(thread, component);
    return class ? new_object_array(thread, class, length) : (Handle){};
}

static Slot pools_between(Thread *thread, PoolIndex first, PoolIndex last)
{
    static KnownClass class = KNOWN_CLASS("java/lang/management/MemoryPoolMXBean");
    Handle beans = new_known_array(thread, &class, last + 1 - first);
    for (PoolIndex index = first; index <= last && !thread_has_exception(thread); index++)
        store_element(thread, beans, index - first, pool_bean(thread, index));
    return result_object(handle_get(beans));
}

static Slot managers_of(Thread *thread, PoolIndex first, PoolIndex last)
{
    static KnownClass class = KNOWN_CLASS("java/lang/management/MemoryManagerMXBean");
    Manager *chosen[MANAGER_COUNT];
    int32_t count = 0;
    for (size_t i = 0; i < MANAGER_COUNT; i++) {
        if (memory_managers[i].first_pool <= last && first <= memory_managers[i].last_pool)
            chosen[count++] = &memory_managers[i];
    }
    Handle beans = new_known_array(thread, &class, count);
    for (int32_t i = 0; i < count && !thread_has_exception(thread); i++)
        store_element(thread, beans, i, manager_bean(thread, chosen[i]));
    return result_object(handle_get(beans));
}

static Slot all_pools(Thread *thread, Arguments)
{
    return pools_between(thread, 0, POOL_COUNT - 1);
}

static Slot all_managers(Thread *thread, Arguments)
{
    return managers_of(thread, 0, POOL_COUNT - 1);
}

static Slot manager_pools(Thread *thread, Arguments arguments)
{
    const Manager *manager = manager_argument(arguments, 0);
    return pools_between(thread, manager->first_pool, manager->last_pool);
}

static Slot pool_managers(Thread *thread, Arguments arguments)
{
    return managers_of(thread, pool_argument(arguments), pool_argument(arguments));
}

static Slot current_usage(Thread *thread, Arguments arguments)
{
    return result_usage(thread, pool_usage(pool_argument(arguments), heap_usage()));
}

static Slot peak_usage(Thread *thread, Arguments arguments)
{
    note_peaks(heap_usage());
    return result_usage(thread, memory_pools[pool_argument(arguments)].peak);
}

static Slot reset_peak(Thread *, Arguments arguments)
{
    memory_pools[pool_argument(arguments)].peak = pool_usage(pool_argument(arguments), heap_usage());
    return RESULT_VOID;
}

static Slot collection_usage(Thread *thread, Arguments arguments)
{
    HeapUsage heap = collection_history.count
                         ? collection_history.recent[(collection_history.count - 1) % HISTORY_LENGTH].after
                         : (HeapUsage){ .limit = flags.MaxHeapSize };
    PoolIndex pool = pool_argument(arguments);
    return pool <= POOL_OLD ? result_usage(thread, pool_usage(pool, heap)) : RESULT_VOID;
}

/* ---- Collectors ---- */

static CollectionKind kind_argument(Arguments arguments, int32_t slot)
{
    return (CollectionKind)(manager_argument(arguments, slot) - memory_managers);
}

static Slot collection_count(Thread *, Arguments arguments)
{
    return result_long(heap_collection_totals(kind_argument(arguments, 0)).count);
}

static Slot collection_time(Thread *, Arguments arguments)
{
    return result_long(heap_collection_totals(kind_argument(arguments, 0)).nanoseconds / 1000000);
}

static Handle new_usages(Thread *thread, HeapUsage heap)
{
    static KnownClass class = KNOWN_CLASS(USAGE);
    Handle usages = new_known_array(thread, &class, POOL_COUNT);
    for (PoolIndex pool = 0; pool < POOL_COUNT && !thread_has_exception(thread); pool++)
        store_element(thread, usages, pool, handle_get(new_usage(thread, pool_usage(pool, heap))));
    return thread_has_exception(thread) ? (Handle){} : usages;
}

Handle new_collection_info(Thread *thread, Handle builder, CollectionRecord record)
{
    static KnownMethod constructor =
        KNOWN_METHOD(GC_INFO, "<init>", "(L" BUILDER ";JJJ[L" USAGE ";[L" USAGE ";[Ljava/lang/Object;)V");
    Handle before = new_usages(thread, record.before);
    Handle after = before.slot ? new_usages(thread, record.after) : before;
    Handle extras = after.slot ? new_object_array(thread, core.object, 0) : after;
    if (!extras.slot)
        return extras;
    return java_construct(thread, known_method(thread, &constructor),
                          VALUES({ .handle = builder }, { .j = record.number },
                                 { .j = record.start / 1000000 }, { .j = record.end / 1000000 },
                                 { .handle = before }, { .handle = after }, { .handle = extras }));
}

static Slot last_collection_info(Thread *thread, Arguments arguments)
{
    CollectionRecord record = collection_history.last[kind_argument(arguments, 1)];
    return record.number
               ? result_object(handle_get(new_collection_info(thread, argument_handle(arguments, 0), record)))
               : RESULT_VOID;
}

// clang-format off
BUILTINS(memory_builtins, "sun/management/MemoryImpl",
    { "getMemoryPools0", nullptr, all_pools },
    { "getMemoryManagers0", nullptr, all_managers },
    { "getMemoryUsage0", nullptr, memory_usage });

BUILTINS(manager_builtins, "sun/management/MemoryManagerImpl", { "getMemoryPools0", nullptr, manager_pools });

BUILTINS(pool_builtins, "sun/management/MemoryPoolImpl",
    { "getUsage0", nullptr, current_usage },
    { "getPeakUsage0", nullptr, peak_usage },
    { "resetPeakUsage0", nullptr, reset_peak },
    { "getCollectionUsage0", nullptr, collection_usage },
    { "getMemoryManagers0", nullptr, pool_managers });

BUILTINS(collector_builtins, "sun/management/GarbageCollectorImpl",
    { "getCollectionCount", nullptr, collection_count },
    { "getCollectionTime", nullptr, collection_time });

/* A collection has no attributes beyond the standard ones. */
BUILTINS(builder_builtins, BUILDER,
    { "getNumGcExtAttributes", nullptr, builtin_zero },
    { "fillGcAttributeInfo", nullptr, builtin_zero },
    { "getLastGcInfo0", nullptr, last_collection_info });
// clang-format on

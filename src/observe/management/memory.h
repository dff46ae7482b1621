/*
 * memory.h: the memory pools and collectors of java.lang.management. They have G1's names, because monitoring
 * tools choose what to show by name.
 */
#pragma once

#include "jdk/support.h"

#define USAGE "java/lang/management/MemoryUsage"
#define COLLECTOR "com/sun/management/internal/GarbageCollectorExtImpl"
#define BUILDER "com/sun/management/internal/GcInfoBuilder"
#define GC_INFO "com/sun/management/GcInfo"

/* How far the notifications may lag before some are dropped. */
constexpr uint64_t HISTORY_LENGTH = 32;

typedef enum : uint8_t {
    POOL_EDEN,
    POOL_SURVIVORS,
    POOL_OLD,
    POOL_METADATA,
    POOL_CODE,
    POOL_COUNT,
} PoolIndex;

typedef struct {
    int64_t used;
    int64_t committed;
    int64_t limit;
} Usage;

typedef struct {
    Handle sensor; /* global */
    int64_t level; /* zero is off */
    bool is_exceeded;
} Threshold;

typedef struct {
    const char *name;
    Handle bean; /* global */
    Usage peak;
    Threshold at_any_time;
    Threshold after_collection;
} Pool;

typedef struct {
    const char *name;
    const char *action; /* null unless it is a collector */
    PoolIndex first_pool;
    PoolIndex last_pool;
    Handle bean; /* global */
    bool notifies;
} Manager;

/* Written only in a pause. */
typedef struct {
    CollectionRecord recent[HISTORY_LENGTH];
    uint64_t count;
    CollectionRecord last[COLLECTION_KIND_COUNT];
} CollectionHistory;

constexpr size_t MANAGER_COUNT = COLLECTION_KIND_COUNT + 2;

extern Pool memory_pools[POOL_COUNT];
extern Manager memory_managers[MANAGER_COUNT];
extern CollectionHistory collection_history;

Usage pool_usage(PoolIndex pool, HeapUsage heap);

/* What a bean that was passed to a builtin stands for. */
PoolIndex pool_argument(Arguments arguments);
Manager *manager_argument(Arguments arguments, int32_t slot);

/* A MemoryUsage and a GcInfo. Null with an exception. */
Handle new_usage(Thread *thread, Usage usage);
Handle new_collection_info(Thread *thread, Handle builder, CollectionRecord record);

/* The history has grown. */
void notifications_wake(void);

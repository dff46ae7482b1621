/* heap.c: WhiteBox's methods that collect, and that look at objects. */
#include "heap/collector.h"
#include "jdk/white_box/white_box.h"

static Slot collect(Thread *thread, CollectionEffort effort)
{
    pause_begin(thread);
    collector_run(effort, CAUSE_WHITE_BOX);
    collector_end_pause(thread);
    return RESULT_VOID;
}

static Slot collect_young(Thread *thread, Arguments)
{
    return collect(thread, EFFORT_YOUNG);
}

/* As on HotSpot, this clears soft references. */
static Slot collect_all(Thread *thread, Arguments)
{
    return collect(thread, EFFORT_LAST_RESORT);
}

static Slot is_old(Thread *thread, Arguments arguments)
{
    const Object *object = argument_object(arguments, 1);
    return result_int(require_object(thread, object) &&
                      generation_of(reference_encode(object)) != GENERATION_YOUNG);
}

static Slot size_of_object(Thread *thread, Arguments arguments)
{
    const Object *object = argument_object(arguments, 1);
    return result_long(require_object(thread, object) ? (int64_t)object_size(object) : 0);
}

static Slot address_of_object(Thread *, Arguments arguments)
{
    return result_long((intptr_t)argument_object(arguments, 1));
}

static Slot reference_size(Thread *, Arguments)
{
    return result_int(sizeof(Reference));
}

static Slot page_size(Thread *, Arguments)
{
    return result_int(PAGE_BYTES);
}

static Slot count_live_classes(Thread *thread, Arguments arguments)
{
    SCRATCH_ARENA(arena);
    const char *name = argument_text(thread, &arena, arguments, 1);
    int32_t count = 0;
    for (const Class *class = newest_class; name && class; class = class->next_loaded)
        count += symbol_is(class->name, name);
    return result_int(count);
}

// clang-format off
BUILTINS(white_box_heap_builtins, WHITE_BOX,
    { "youngGC", nullptr, collect_young },
    { "fullGC", nullptr, collect_all },
    { "isGCSupported", nullptr, builtin_zero }, /* these ask about HotSpot's collectors */
    { "isGCSelected", nullptr, builtin_zero },
    { "isGCSelectedErgonomically", nullptr, builtin_true },
    { "supportsConcurrentGCBreakpoints", nullptr, builtin_zero },
    { "isObjectInOldGen0", nullptr, is_old },
    { "getObjectSize0", nullptr, size_of_object },
    { "getObjectAddress0", nullptr, address_of_object },
    { "getHeapOopSize", nullptr, reference_size },
    { "getVMPageSize", nullptr, page_size },
    { "countAliveClasses0", nullptr, count_live_classes });
// clang-format on

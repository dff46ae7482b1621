/* system_natives.c: clocks, the heap's size, ending the process, and questions about the platform. */
#include "base/flags.h"
#include "base/variant.h"
#include "jdk/jni_table.h"
#include "jdk/support.h"
#include "jit/processor.h"
#include "jit/routine_stubs.h"
#include "object/recorder.h"

#include <stdlib.h>
#include <time.h>

constexpr int64_t NANOSECONDS_PER_SECOND = 1000000000;

static struct timespec wall_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now;
}

static Slot current_milliseconds(Thread *, Arguments)
{
    struct timespec now = wall_clock();
    return result_long(now.tv_sec * 1000 + now.tv_nsec / 1000000);
}

static Slot nano_time(Thread *, Arguments)
{
    return result_long(system_monotonic_nanoseconds());
}

/* -1 tells the caller that its base is too far away. */
static Slot nano_time_adjustment(Thread *, Arguments arguments)
{
    struct timespec now = wall_clock();
    int64_t seconds = now.tv_sec - argument(arguments, 0).j;
    if (seconds > UINT32_MAX || seconds < -(int64_t)UINT32_MAX)
        return result_long(-1);
    return result_long(seconds * NANOSECONDS_PER_SECOND + now.tv_nsec);
}

static Slot available_processors(Thread *, Arguments)
{
    return result_int(system_processor_count());
}

static Slot free_memory(Thread *, Arguments)
{
    HeapUsage usage = heap_usage();
    return result_long((int64_t)(usage.capacity - usage.used));
}

static Slot total_memory(Thread *, Arguments)
{
    return result_long((int64_t)heap_usage().capacity);
}

static Slot max_memory(Thread *, Arguments)
{
    return result_long((int64_t)heap_usage().limit);
}

static Slot collect(Thread *thread, Arguments)
{
    if (flags.DisableExplicitGC)
        return RESULT_VOID;
    int64_t start = RECORDER_START(SystemGC);
    heap_collect(thread);
    RECORD_SPAN(SystemGC, start, of_number(false));
    return RESULT_VOID;
}

static Slot note_exit(Thread *, Arguments)
{
    RECORD(Shutdown, of_text("Shutdown requested from Java"));
    return RESULT_VOID;
}

/* Without them the library uses libfallbackLinker. */
static Slot has_foreign_stubs(Thread *, Arguments)
{
    return result_int(!vm_is_portable);
}

static Slot halt(Thread *thread, Arguments arguments)
{
    library_stop_vm(thread);
    if (system_hooks.exit)
        system_hooks.exit(argument(arguments, 0).i);
    exit(argument(arguments, 0).i); // NOLINT(concurrency-mt-unsafe)
}

static Slot counter_ticks(Thread *, Arguments)
{
    return result_long(system_nanoseconds_since_start());
}

static Slot counter_frequency(Thread *, Arguments)
{
    return result_long(NANOSECONDS_PER_SECOND);
}

static Slot new_counter(Thread *thread, const void *initial, size_t initial_size, size_t size)
{
    uint8_t *memory = memory_allocate(MEMORY_OTHER, size);
    memcpy(memory, initial, initial_size < size ? initial_size : size);
    return result_object(new_direct_buffer(thread, memory, (int64_t)size));
}

static Slot create_long_counter(Thread *thread, Arguments arguments)
{
    int64_t value = argument(arguments, 4).j;
    return new_counter(thread, &value, sizeof value, sizeof value);
}

static Slot create_bytes_counter(Thread *thread, Arguments arguments)
{
    const Object *value = argument_object(arguments, 4);
    int32_t size = argument(arguments, 5).i;
    if (!require_object(thread, value))
        return RESULT_VOID;
    return new_counter(thread, ARRAY_ELEMENTS(uint8_t, value), (size_t)array_length(value),
                       size > 0 ? (size_t)size : 0);
}

/* Without AVX2, the Vector API runs its plain Java forms. */
static Slot vector_lane_count(Thread *, Arguments arguments)
{
    constexpr int32_t REGISTER_BYTES = 32;
    Kind lane = argument_class(arguments, 0)->head.element_kind;
    return result_int(cpu_features_in_use() >> CPU_AVX2 & 1 ? REGISTER_BYTES / (int32_t)kind_size(lane) : -1);
}

static Slot no_vector_features(Thread *thread, Arguments)
{
    return result_object(string_from_text(thread, ""));
}

static Slot temporary_directory(Thread *thread, Arguments)
{
    return result_object(string_from_text(thread, "/tmp"));
}

// clang-format off
BUILTINS(clock_builtins, "java/lang/System",
    { "currentTimeMillis", nullptr, current_milliseconds },
    { "nanoTime", nullptr, nano_time });

BUILTINS(vm_builtins, "jdk/internal/misc/VM", { "getNanoTimeAdjustment", nullptr, nano_time_adjustment });

BUILTINS(runtime_builtins, "java/lang/Runtime",
    { "availableProcessors", nullptr, available_processors },
    { "freeMemory", nullptr, free_memory },
    { "totalMemory", nullptr, total_memory },
    { "maxMemory", nullptr, max_memory },
    { "gc", nullptr, collect });

BUILTINS(shutdown_builtins, "java/lang/Shutdown",
    { "beforeHalt", nullptr, note_exit },
    { "halt0", nullptr, halt });

BUILTINS(perf_builtins, "jdk/internal/perf/Perf",
    { "createLong", nullptr, create_long_counter },
    { "createByteArray", nullptr, create_bytes_counter },
    { "highResCounter", nullptr, counter_ticks },
    { "highResFrequency", nullptr, counter_frequency });

BUILTINS(vector_builtins, "jdk/internal/vm/vector/VectorSupport",
    { "registerNatives", nullptr, builtin_zero },
    { "getMaxLaneCount", nullptr, vector_lane_count },
    { "getCPUFeatures", nullptr, no_vector_features });

BUILTINS(support_builtins, "jdk/internal/vm/VMSupport", { "getVMTemporaryDirectory", nullptr, temporary_directory });

BUILTINS(linker_support_builtins, "jdk/internal/vm/ForeignLinkerSupport", { "isSupported0", nullptr, has_foreign_stubs });
// clang-format on

/* natives.c: the rest of jdk.jfr.internal.JVM, through which the library steers the recorder. */
#include "base/flags.h"
#include "base/log.h"
#include "jdk/support.h"
#include "link/loader.h"
#include "observe/recorder/chunks.h"
#include "observe/recorder/control.h"
#include "observe/recorder/event_classes.h"
#include "observe/recorder/events.h"
#include "observe/recorder/sampler.h"

#include <sys/sysinfo.h>
#include <unistd.h>

/* Runs the statement while the thread is SAFE, since it may wait for the disk. */
#define WHILE_SAFE(thread, ...) \
    thread_become_safe(thread); \
    __VA_ARGS__;                \
    thread_become_running(thread)

_Atomic bool recorder_is_loaded;

static Slot register_natives(Thread *thread, Arguments)
{
    types_load();
    recorder_is_loaded = true;
    loader_load(thread, boot_loader, symbol_of("jdk/jfr/internal/StringPool"));
    return RESULT_VOID;
}

/* ---- Recording ---- */

static Slot begin_recording(Thread *thread, Arguments)
{
    WHILE_SAFE(thread, chunks_begin());
    sampler_set_running(true);
    return RESULT_VOID;
}

static Slot end_recording(Thread *thread, Arguments)
{
    sampler_set_running(false);
    WHILE_SAFE(thread, chunks_end());
    return RESULT_VOID;
}

static Slot is_recording(Thread *, Arguments)
{
    return result_int(chunks_are_recording());
}

static Slot set_output(Thread *thread, Arguments arguments)
{
    SCRATCH_ARENA(arena);
    const char *path =
        argument_object(arguments, 0) ? string_to_text(&arena, argument_object(arguments, 0)) : nullptr;
    WHILE_SAFE(thread, chunks_set_output(path));
    return RESULT_VOID;
}

static Slot flush(Thread *thread, Arguments)
{
    WHILE_SAFE(thread, chunks_flush());
    return RESULT_VOID;
}

static Slot store_metadata(Thread *thread, Arguments arguments)
{
    SCRATCH_ARENA(arena);
    size_t length = (size_t)array_length(argument_object(arguments, 0));
    Bytes description = { arena_copy(&arena, ARRAY_ELEMENTS(uint8_t, argument_object(arguments, 0)), length),
                          length };
    WHILE_SAFE(thread, chunks_set_metadata(description));
    return RESULT_VOID;
}

static Slot mark_final(Thread *thread, Arguments)
{
    WHILE_SAFE(thread, chunks_mark_final());
    return RESULT_VOID;
}

static Slot should_rotate(Thread *, Arguments)
{
    return result_int(chunks_want_rotation());
}

static Slot chunk_start(Thread *, Arguments)
{
    return result_long(chunks_start_time());
}

/* ---- Settings ---- */

static RecordedEvent event_argument(Arguments arguments)
{
    return event_with_id(argument(arguments, 0).j);
}

static Slot set_enabled(Thread *, Arguments arguments)
{
    RecordedEvent event = event_argument(arguments);
    if (event == EVENT_ObjectAllocationSample && !recorder_wants[event])
        allocation_sampling_start++;
    if (event != RECORDED_EVENT_COUNT)
        recorder_wants[event] = argument(arguments, 2).i;
    return RESULT_VOID;
}

static Slot set_stack_enabled(Thread *, Arguments arguments)
{
    if (event_argument(arguments) != RECORDED_EVENT_COUNT)
        event_types[event_argument(arguments)]->wants_stack = argument(arguments, 2).i;
    return RESULT_VOID;
}

static Slot set_threshold(Thread *, Arguments arguments)
{
    if (event_argument(arguments) != RECORDED_EVENT_COUNT)
        event_types[event_argument(arguments)]->threshold = argument(arguments, 2).j;
    return result_int(true);
}

static Slot set_throttle(Thread *, Arguments arguments)
{
    if (event_argument(arguments) == EVENT_ObjectAllocationSample)
        allocation_samples_throttle(argument(arguments, 2).j, argument(arguments, 4).j);
    return result_int(true);
}

static Slot set_sampling_period(Thread *, Arguments arguments)
{
    sampler_set_period(event_argument(arguments), argument(arguments, 2).j);
    return RESULT_VOID;
}

static Slot set_stack_depth(Thread *, Arguments arguments)
{
    int32_t depth = argument(arguments, 0).i;
    recorded_stack_depth = depth < 1 ? 1 : (uint32_t)depth > DEEPEST_STACK ? DEEPEST_STACK : (uint32_t)depth;
    return RESULT_VOID;
}

static Slot set_chunk_size(Thread *, Arguments arguments)
{
    chunk_size_limit = (size_t)argument(arguments, 0).j;
    return RESULT_VOID;
}

static Slot set_memory_size(Thread *, Arguments arguments)
{
    recorder_memory_limit = (size_t)argument(arguments, 0).j;
    return RESULT_VOID;
}

static Slot set_dump_path(Thread *, Arguments arguments)
{
    SCRATCH_ARENA(arena);
    const Object *path = argument_object(arguments, 0);
    recorder_crash_folder = path ? symbol_of(string_to_text(&arena, path))->text : nullptr;
    return RESULT_VOID;
}

static Slot get_dump_path(Thread *thread, Arguments)
{
    return result_object(string_from_text(thread, recorder_crash_folder ? recorder_crash_folder : ""));
}

static Slot exclude_thread(Thread *, Arguments arguments)
{
    thread_set_excluded(argument_object(arguments, 0), true);
    return RESULT_VOID;
}

static Slot include_thread(Thread *, Arguments arguments)
{
    thread_set_excluded(argument_object(arguments, 0), false);
    return RESULT_VOID;
}

static Slot is_thread_excluded(Thread *, Arguments arguments)
{
    return result_int(thread_is_excluded(argument_object(arguments, 0)));
}

static Slot refuse_method_tracing(Thread *, Arguments arguments)
{
    if (argument_object(arguments, 0) && array_length(argument_object(arguments, 0)) > 0)
        LOG(JFR, WARNING, "Reprise does not support jdk.MethodTrace and jdk.MethodTiming yet");
    return RESULT_VOID;
}

static Slot emit_event(Thread *thread, Arguments arguments)
{
    return result_int(periodic_event_emit(thread, event_argument(arguments), argument(arguments, 2).j));
}

static Slot emit_data_loss(Thread *, Arguments arguments)
{
    RECORD(DataLoss, of_number(argument(arguments, 0).j), of_number(argument(arguments, 0).j));
    return RESULT_VOID;
}

/* ---- Types and event classes ---- */

static Slot id_of_name(Thread *, Arguments arguments)
{
    SCRATCH_ARENA(arena);
    const RecordedType *type = recorded_type_named(string_to_text(&arena, argument_object(arguments, 0)));
    return result_long(type ? (int64_t)type->id : -1);
}

static Slot id_of_class(Thread *, Arguments arguments)
{
    return result_long(event_class_id(argument_class(arguments, 0)));
}

static Slot all_event_classes(Thread *thread, Arguments)
{
    static KnownMethod constructor = KNOWN_METHOD("java/util/ArrayList", "<init>", "()V");
    static KnownMethod add = KNOWN_METHOD("java/util/ArrayList", "add", "(Ljava/lang/Object;)Z");
    Handle list = java_construct(thread, known_method(thread, &constructor), nullptr);
    Method *adding = known_method(thread, &add);
    Reference *first = thread->handle_top;
    for (const Class *class = newest_class; class; class = class->next_loaded) {
        if (class_is_event(class) && !(class->access & ACCESS_ABSTRACT) && class->head.state != CLASS_LOADED)
            handle_new(thread, class_mirror(class));
    }
    for (Reference *slot = thread->handle_top; slot-- != first && !thread_has_exception(thread);)
        java_call(thread, adding, VALUES({ .handle = list }, { .handle = { slot } }));
    return result_object(handle_get(list));
}

static Slot count_unloaded(Thread *, Arguments)
{
    return result_long(event_classes_unloaded());
}

static Slot is_class_excluded(Thread *, Arguments arguments)
{
    const Class *class = argument_class(arguments, 0);
    return result_int(!(class->access & ACCESS_ABSTRACT) && !event_class_configuration(class));
}

static Slot is_instrumented(Thread *, Arguments arguments)
{
    return result_int(event_class_is_instrumented(argument_class(arguments, 0)));
}

static Slot get_configuration(Thread *, Arguments arguments)
{
    const Field *field = event_class_configuration(argument_class(arguments, 0));
    return result_object(field ? object_load(argument_object(arguments, 0), field->offset) : nullptr);
}

static Slot set_configuration(Thread *thread, Arguments arguments)
{
    const Field *field = event_class_configuration(argument_class(arguments, 0));
    if (field)
        heap_store(thread, argument_object(arguments, 0), field->offset, argument_object(arguments, 1));
    return result_int(field != nullptr);
}

static Slot retransform(Thread *thread, Arguments arguments)
{
    event_classes_instrument(thread, argument_handle(arguments, 0));
    return RESULT_VOID;
}

/* ---- The machine ---- */

static Slot ticks(Thread *, Arguments)
{
    return result_long(system_nanoseconds_since_start());
}

static Slot ticks_a_second(Thread *, Arguments)
{
    return result_long(1000000000);
}

static Slot ticks_a_nanosecond(Thread *, Arguments)
{
    return (Slot){ .d = 1 };
}

static Slot now(Thread *, Arguments)
{
    return result_long(chunks_now());
}

static Slot process_id(Thread *thread, Arguments)
{
    SCRATCH_ARENA(arena);
    return result_object(string_from_text(thread, arena_format(&arena, "%d", getpid())));
}

static Slot is_containerized(Thread *, Arguments)
{
    return result_int(flags.UseContainerSupport);
}

static Slot host_memory(Thread *, Arguments)
{
    struct sysinfo host = {};
    sysinfo(&host);
    return result_long((int64_t)(host.totalram * host.mem_unit));
}

static Slot host_swap(Thread *, Arguments)
{
    struct sysinfo host = {};
    sysinfo(&host);
    return result_long((int64_t)(host.totalswap * host.mem_unit));
}

/* ---- Logging ---- */

/* By the library's numbers. Its finer tag sets are folded into these. */
static TagSet tags_for(int32_t id)
{
    constexpr int32_t last_of_the_system = 10;
    constexpr int32_t event = 13;
    constexpr int32_t start = 16;
    if (id == event || id == start)
        return id == event ? TAGS_JFR_EVENT : TAGS_JFR_STARTUP;
    return id > 0 && id <= last_of_the_system ? TAGS_JFR_SYSTEM : TAGS_JFR;
}

/* The library's levels run the other way. */
constexpr int32_t LEVEL_SUM = LOG_TRACE + 1;

static Slot subscribe(Thread *, Arguments arguments)
{
    constexpr int32_t system_event = 2;
    int32_t id = argument(arguments, 1).i;
    OBJECT_FIELD(int32_t, argument_object(arguments, 0),
                 FIELD_OFFSET("jdk/jfr/internal/LogTag", "tagSetLevel")) =
        LEVEL_SUM - (id == system_event ? LOG_WARNING : log_levels[tags_for(id)]);
    return RESULT_VOID;
}

static void log_string(TagSet tags, int32_t level, const Object *string)
{
    SCRATCH_ARENA(arena);
    if (string)
        log_write(tags, (LogLevel)(LEVEL_SUM - level), "%s", string_to_text(&arena, string));
}

static Slot log_message(Thread *, Arguments arguments)
{
    log_string(tags_for(argument(arguments, 0).i), argument(arguments, 1).i, argument_object(arguments, 2));
    return RESULT_VOID;
}

static Slot log_event(Thread *, Arguments arguments)
{
    for (int32_t i = 0; i < array_length(argument_object(arguments, 1)); i++)
        log_string(TAGS_JFR_EVENT, argument(arguments, 0).i, array_load(argument_object(arguments, 1), i));
    return RESULT_VOID;
}

/* HotSpot ends the process here. A recording is not worth that. */
static Slot give_up(Thread *, Arguments arguments)
{
    log_string(TAGS_JFR, LEVEL_SUM - LOG_ERROR, argument_object(arguments, 0));
    return RESULT_VOID;
}

static Slot note_uncaught(Thread *, Arguments arguments)
{
    SCRATCH_ARENA(arena);
    LOG(JFR, ERROR, "%s", exception_description(&arena, argument_object(arguments, 1)));
    return RESULT_VOID;
}

// clang-format off
BUILTINS(recorder_builtins, "jdk/jfr/internal/JVM",
    { "registerNatives", nullptr, register_natives },
    { "isAvailable", nullptr, builtin_true },
    { "isProduct", nullptr, builtin_true },
    { "createJFR", nullptr, builtin_true },
    { "destroyJFR", nullptr, builtin_true },
    { "beginRecording", nullptr, begin_recording },
    { "endRecording", nullptr, end_recording },
    { "isRecording", nullptr, is_recording },
    { "setOutput", nullptr, set_output },
    { "flush", "()V", flush },
    { "storeMetadataDescriptor", nullptr, store_metadata },
    { "markChunkFinal", nullptr, mark_final },
    { "shouldRotateDisk", nullptr, should_rotate },
    { "getChunkStartNanos", nullptr, chunk_start },
    { "setEnabled", nullptr, set_enabled },
    { "setStackTraceEnabled", nullptr, set_stack_enabled },
    { "setThreshold", nullptr, set_threshold },
    { "setThrottle", nullptr, set_throttle },
    { "setMethodSamplingPeriod", nullptr, set_sampling_period },
    { "setStackDepth", nullptr, set_stack_depth },
    { "setFileNotification", nullptr, set_chunk_size },
    { "setMemorySize", nullptr, set_memory_size },
    { "setDumpPath", nullptr, set_dump_path },
    { "getDumpPath", nullptr, get_dump_path },
    { "exclude", nullptr, exclude_thread },
    { "include", nullptr, include_thread },
    { "isExcluded", "(Ljava/lang/Thread;)Z", is_thread_excluded },
    { "emitEvent", nullptr, emit_event },
    { "emitDataLoss", nullptr, emit_data_loss },
    { "getTypeId", "(Ljava/lang/String;)J", id_of_name },
    { "getTypeId", "(Ljava/lang/Class;)J", id_of_class },
    { "getAllEventClasses", nullptr, all_event_classes },
    { "getUnloadedEventClassCount", nullptr, count_unloaded },
    { "isExcluded", "(Ljava/lang/Class;)Z", is_class_excluded },
    { "isInstrumented", nullptr, is_instrumented },
    { "getConfiguration", nullptr, get_configuration },
    { "setConfiguration", nullptr, set_configuration },
    { "getAllowedToDoEventRetransforms", nullptr, builtin_true },
    { "retransformClasses", nullptr, retransform },
    { "counterTime", nullptr, ticks },
    { "getTicksFrequency", nullptr, ticks_a_second },
    { "getTimeConversionFactor", nullptr, ticks_a_nanosecond },
    { "nanosNow", nullptr, now },
    { "getPid", nullptr, process_id },
    { "isContainerized", nullptr, is_containerized },
    { "hostTotalMemory", nullptr, host_memory },
    { "hostTotalSwapMemory", nullptr, host_swap },
    { "subscribeLogLevel", nullptr, subscribe },
    { "log", nullptr, log_message },
    { "logEvent", nullptr, log_event },
    { "abort", nullptr, give_up },
    { "uncaughtException", nullptr, note_uncaught },
    { "setMethodTraceFilters", nullptr, refuse_method_tracing },

    /* These concern HotSpot's buffers, or events that are never written. */
    { "setGlobalBufferCount", nullptr, builtin_zero },
    { "setGlobalBufferSize", nullptr, builtin_zero },
    { "setThreadBufferSize", nullptr, builtin_zero },
    { "setCompressedIntegers", nullptr, builtin_zero },
    { "setForceInstrumentation", nullptr, builtin_zero },
    { "setRepositoryLocation", nullptr, builtin_zero },
    { "setCPURate", nullptr, builtin_zero },
    { "setCPUPeriod", nullptr, builtin_zero },
    { "setCutoff", nullptr, builtin_zero },
    { "setMiscellaneous", nullptr, builtin_zero },
    { "emitOldObjectSamples", nullptr, builtin_zero },
    { "drainStaleMethodTracerIds", nullptr, builtin_zero });
// clang-format on

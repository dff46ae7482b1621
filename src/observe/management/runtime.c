/*
 * runtime.c: the management beans' questions about the VM as a whole. All their native methods
 * that concern the VM are builtins, so libmanagement's table of functions needs to answer only its version.
 */
#include "base/log.h"
#include "jdk/settings.h"
#include "jdk/support.h"
#include "jdk/thread_registry.h"
#include "jdk/threads.h"
#include "observe/heap_dump.h"
#include "observe/management/agent.h"

#include <unistd.h>

#define MANAGEMENT "sun/management/VMManagementImpl"

constexpr jint INTERFACE_VERSION = 0x20040000;
constexpr size_t INTERFACE_SLOTS = 41;
constexpr size_t VERSION_SLOT = 2;

static jint interface_version(JNIEnv *)
{
    return INTERFACE_VERSION;
}

static void unbuilt_function(void)
{
    FATAL("a native method of the management beans has no builtin");
}

JNIEXPORT NativeFunction *JVM_GetManagement(jint version)
{
    static NativeFunction table[INTERFACE_SLOTS];
    for (size_t i = 0; i < INTERFACE_SLOTS; i++)
        table[i] = i == VERSION_SLOT ? (NativeFunction)interface_version : unbuilt_function;
    return version == INTERFACE_VERSION ? table : nullptr;
}

static Slot declare_support(Thread *thread, Arguments)
{
    static KnownClass management = KNOWN_CLASS(MANAGEMENT);
    const Class *class = known_class(thread, &management);
    for (const Field *field = class->fields; field != class->fields + class->field_count; field++) {
        if (field->kind == KIND_BOOLEAN && (field->access & ACCESS_STATIC) &&
            strstr(field->name->text, "Support"))
            OBJECT_FIELD(bool, class_mirror(class), field->offset) = true;
    }
    return RESULT_VOID;
}

#define ANSWER(name, result)              \
    static Slot name(Thread *, Arguments) \
    {                                     \
        return result;                    \
    }

ANSWER(process_id, result_int(getpid()))
ANSWER(start_time, result_long(system_start_milliseconds()))
ANSWER(uptime, result_long(system_nanoseconds_since_start() / 1000000))
ANSWER(compile_time, result_long(jit_compiling_nanoseconds() / 1000000))
ANSWER(started_threads, result_long((int64_t)library_thread_counts().started))
ANSWER(live_threads, result_int((int32_t)library_thread_counts().live))
ANSWER(peak_threads, result_int((int32_t)library_thread_counts().peak))
ANSWER(daemon_threads, result_int((int32_t)library_thread_counts().daemons))
ANSWER(loaded_classes, result_long(class_counts.loaded))
ANSWER(unloaded_classes, result_long(class_counts.unloaded))
ANSWER(pause_count, result_long(pause_totals.count))
ANSWER(pause_time, result_long(pause_totals.nanoseconds / 1000000))
ANSWER(stopping_time, result_long(pause_totals.stopping_nanoseconds / 1000000))
ANSWER(is_loading_verbose, result_int(LOG_IS_ON(CLASS_LOAD, INFO)))
ANSWER(is_collection_verbose, result_int(LOG_IS_ON(GC, INFO)))

/* What the library's internal beans are to answer for a counter that the VM does not keep. */
ANSWER(not_counted, result_long(-1))

static Slot set_loading_verbose(Thread *, Arguments arguments)
{
    log_configure(argument(arguments, 0).i ? "class+load,class+unload" : "class+load=off,class+unload=off");
    return RESULT_VOID;
}

static Slot set_collection_verbose(Thread *, Arguments arguments)
{
    log_configure(argument(arguments, 1).i ? "gc" : "gc=off");
    return RESULT_VOID;
}

static Slot dump_heap(Thread *thread, Arguments arguments)
{
    static KnownClass exception = KNOWN_CLASS("java/io/IOException");
    SCRATCH_ARENA(arena);
    const char *path = string_to_text(&arena, argument_object(arguments, 1));
    if (argument(arguments, 2).i)
        heap_collect(thread);
    int error = heap_dump_write(thread, path, (HeapDumpOptions){});
    Class *class = error ? known_class(thread, &exception) : nullptr;
    if (class)
        throw_instance_of(thread, class, strerror(error));
    return RESULT_VOID;
}

static Slot arguments_given(Thread *thread, Arguments)
{
    return result_object(new_string_array(thread, vm_arguments, vm_argument_count));
}

static void put_property(Thread *thread, Handle properties, const char *key, const char *value)
{
    static KnownMethod put = KNOWN_METHOD("java/util/Properties", "put",
                                          "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;");
    Handle pair =
        handle_new(thread, new_string_array(thread, (const char *[]){ key, value ? value : "" }, 2));
    if (!pair.slot)
        return;
    Handle key_string = handle_new(thread, array_load(handle_get(pair), 0));
    Handle value_string = handle_new(thread, array_load(handle_get(pair), 1));
    java_call(thread, known_method(thread, &put),
              VALUES({ .handle = properties }, { .handle = key_string }, { .handle = value_string }));
}

static Slot fill_agent_properties(Thread *thread, Arguments arguments)
{
    SCRATCH_ARENA(arena);
    const char *options = vm_arguments_joined(&arena);
    put_property(thread, argument_handle(arguments, 0), "sun.java.command", property_get("sun.java.command"));
    put_property(thread, argument_handle(arguments, 0), "sun.jvm.flags", nullptr);
    put_property(thread, argument_handle(arguments, 0), "sun.jvm.args", options);
    return result_object(argument_object(arguments, 0));
}

bool management_start_agent(Thread *thread)
{
    Class *agent = loader_load(thread, boot_loader, symbol_of("jdk/internal/agent/Agent"));
    if (agent)
        java_call(thread, class_declared_method(agent, symbol_of("startAgent"), symbol_of("()V")), nullptr);
    return !thread_has_exception(thread);
}

// clang-format off
BUILTINS(agent_builtins, "jdk/internal/vm/VMSupport", { "initAgentProperties", nullptr, fill_agent_properties });

/* None of the VM's own threads is shown. */
BUILTINS(internal_thread_builtins, "sun/management/HotspotThread",
    { "getInternalThreadCount", nullptr, builtin_zero },
    { "getInternalThreadTimes0", nullptr, builtin_zero });

BUILTINS(management_builtins, MANAGEMENT,
    { "initOptionalSupportFields", nullptr, declare_support },
    { "getProcessId", nullptr, process_id },
    { "getVmArguments0", nullptr, arguments_given },
    { "getStartupTime", nullptr, start_time },
    { "getUptime0", nullptr, uptime },
    { "getTotalCompileTime", nullptr, compile_time },
    { "getTotalThreadCount", nullptr, started_threads },
    { "getLiveThreadCount", nullptr, live_threads },
    { "getPeakThreadCount", nullptr, peak_threads },
    { "getDaemonThreadCount", nullptr, daemon_threads },
    { "getTotalClassCount", nullptr, loaded_classes },
    { "getUnloadedClassCount", nullptr, unloaded_classes },
    { "getVerboseClass", nullptr, is_loading_verbose },
    { "getVerboseGC", nullptr, is_collection_verbose },
    { "getSafepointCount", nullptr, pause_count },
    { "getTotalSafepointTime", nullptr, pause_time },
    { "getSafepointSyncTime", nullptr, stopping_time },
    { "getTotalApplicationNonStoppedTime", nullptr, not_counted },
    { "getLoadedClassSize", nullptr, not_counted },
    { "getUnloadedClassSize", nullptr, not_counted },
    { "getClassLoadingTime", nullptr, not_counted },
    { "getMethodDataSize", nullptr, not_counted },
    { "getInitializedClassCount", nullptr, not_counted },
    { "getClassInitializationTime", nullptr, not_counted },
    { "getClassVerificationTime", nullptr, not_counted });

BUILTINS(dump_builtins, "com/sun/management/internal/HotSpotDiagnostic", { "dumpHeap0", nullptr, dump_heap });
BUILTINS(loading_builtins, "sun/management/ClassLoadingImpl", { "setVerboseClass", nullptr, set_loading_verbose });
BUILTINS(verbosity_builtins, "sun/management/MemoryImpl", { "setVerboseGC", nullptr, set_collection_verbose });
// clang-format on

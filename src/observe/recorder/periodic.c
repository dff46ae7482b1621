/* periodic.c: the events that the library asks for, at intervals or once a chunk. */
#include "base/flags.h"
#include "base/text_file.h"
#include "base/text_stream.h"
#include "code/code_cache.h"
#include "jdk/settings.h"
#include "jdk/support.h"
#include "jdk/thread_object.h"
#include "jdk/thread_registry.h"
#include "jdk/threads.h"
#include "jit/report.h"
#include "observe/recorder/events.h"

#include <link.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

typedef struct {
    Thread *thread;
    Arena *arena;
    int64_t time;
    RecordedEvent event;
} Occasion;

#define EMIT(occasion, ...)                                                               \
    recorder_commit((occasion).event, (occasion).time, 0, (const Datum[]){ __VA_ARGS__ }, \
                    sizeof((const Datum[]){ __VA_ARGS__ }) / sizeof(Datum))

/* What follows `key` in a file of the kernel's, or "". */
static const char *read_fact(Arena *arena, const char *path, const char *key)
{
    TextFile file = text_file_read(arena, path, 16 * MEGABYTE);
    const char *line = file.complaint ? nullptr : strstr(file.text, key);
    if (!line)
        return "";
    line += strlen(key) + strspn(line + strlen(key), " \t:");
    return arena_copy_text(arena, line, strcspn(line, "\n"));
}

static int64_t read_number(Arena *arena, const char *path, const char *key)
{
    return strtoll(read_fact(arena, path, key), nullptr, 10);
}

static double share(int64_t part, int64_t whole)
{
    return whole <= 0 || part < 0 ? 0 : part > whole ? 1 : (double)part / (double)whole;
}

/* ---- The VM ---- */

static void describe_vm(Occasion occasion)
{
    const char *options = vm_arguments_joined(occasion.arena);
    EMIT(occasion, of_text(property_get("java.vm.name")),
         of_text(arena_format(occasion.arena, "%s (%s)", property_get("java.vm.name"),
                              property_get("java.vm.version"))),
         of_text(options), of_text(nullptr), of_text(property_get("sun.java.command")),
         of_number(system_start_milliseconds()), of_number(getpid()));
}

static void list_flags(Occasion occasion)
{
    static const RecordedEvent events[] = {
        [FLAG_TYPE_BOOLEAN] = EVENT_BooleanFlag,   [FLAG_TYPE_INTEGER] = EVENT_LongFlag,
        [FLAG_TYPE_SIZE] = EVENT_UnsignedLongFlag, [FLAG_TYPE_REAL] = EVENT_DoubleFlag,
        [FLAG_TYPE_TEXT] = EVENT_StringFlag,       [FLAG_TYPE_LIST] = EVENT_StringFlag,
    };
    static const char *const origins[] = { "Default", "Command line", "Management" };
    FlagViews views = flags_list(occasion.arena);
    VECTOR_FOR_EACH (view, &views) {
        if (events[view->type] != occasion.event || (view->treatment > FLAG_IS_FIXED && !view->origin))
            continue;
        Datum value = view->type >= FLAG_TYPE_TEXT      ? of_text(view->value)
                      : view->type == FLAG_TYPE_REAL    ? of_real(strtod(view->value, nullptr))
                      : view->type == FLAG_TYPE_BOOLEAN ? of_number(*view->value == 't')
                                                        : of_number(strtoll(view->value, nullptr, 10));
        EMIT(occasion, of_text(view->name), value, of_text(origins[view->origin]));
    }
}

static void list_properties(Occasion occasion)
{
    for (uint32_t i = 0; property_key_at(i); i++)
        EMIT(occasion, of_text(property_key_at(i)), of_text(property_get(property_key_at(i))));
}

static void count_classes(Occasion occasion)
{
    EMIT(occasion, of_number(class_counts.loaded), of_number(class_counts.unloaded));
}

static void describe_compilers(Occasion occasion)
{
    EMIT(occasion, of_number(flags.TieredStopAtLevel == OPTIMIZED_LEVEL), of_number(flags.TieredCompilation),
         of_number(false));
}

static void count_compilations(Occasion occasion)
{
    CompilerTotals totals = report_totals();
    EMIT(occasion, of_number(totals.methods + totals.failures), of_number(totals.failures),
         of_number(totals.retirements), of_number(totals.loop_methods),
         of_number(totals.methods - totals.loop_methods), of_number(totals.loop_bytecodes),
         of_number(totals.bytecodes - totals.loop_bytecodes),
         of_number(totals.code_bytes + totals.record_bytes), of_number(totals.code_bytes),
         of_number(totals.longest_nanoseconds / 1000000), of_number(totals.nanoseconds / 1000000));
}

static void describe_code_cache(Occasion occasion)
{
    CodeCacheUsage usage = code_cache_usage();
    EMIT(occasion, of_text("CodeCache"), of_number(usage.start), of_number(usage.start + usage.size),
         of_number(all_code.count), of_number(all_code.count), of_number(0),
         of_number(usage.size - usage.used), of_number(usage.times_full));
}

/* ---- Memory ---- */

static void describe_collector(Occasion occasion)
{
    EMIT(occasion, of_text("Young"), of_text("Full"), of_number(system_processor_count()), of_number(1),
         of_number(true), of_number(false), of_number(flags.DisableExplicitGC), of_number(NO_VALUE),
         of_number(0));
}

static void describe_heap(Occasion occasion)
{
    EMIT(occasion, of_number(flags.InitialHeapSize), of_number(flags.MaxHeapSize),
         of_number(flags.InitialHeapSize), of_number(true), of_text("Zero based"),
         of_number(OBJECT_ALIGNMENT), of_number(32));
}

static void measure_heap(Occasion occasion)
{
    HeapUsage usage = heap_usage();
    EMIT(occasion, of_number(usage.used), of_number(usage.capacity), of_number(usage.limit));
}

static void measure_accounts(Occasion occasion)
{
    size_t total = 0;
    for (MemoryAccount account = 0; account < MEMORY_ACCOUNT_COUNT; account++) {
        size_t bytes = memory_in_use(account);
        total += bytes;
        if (occasion.event == EVENT_NativeMemoryUsage)
            EMIT(occasion, of_text(memory_account_title(account)), of_number(bytes), of_number(bytes));
    }
    if (occasion.event == EVENT_NativeMemoryUsageTotal)
        EMIT(occasion, of_number(total), of_number(total));
}

static void measure_resident_size(Occasion occasion)
{
    EMIT(occasion, of_number(read_number(occasion.arena, "/proc/self/status", "VmRSS") * KILOBYTE),
         of_number(read_number(occasion.arena, "/proc/self/status", "VmHWM") * KILOBYTE));
}

static void measure_physical_memory(Occasion occasion)
{
    int64_t total = read_number(occasion.arena, "/proc/meminfo", "MemTotal");
    int64_t available = read_number(occasion.arena, "/proc/meminfo", "MemAvailable");
    EMIT(occasion, of_number(total * KILOBYTE), of_number((total - available) * KILOBYTE));
}

static void measure_swap(Occasion occasion)
{
    struct sysinfo host = {};
    sysinfo(&host);
    EMIT(occasion, of_number(host.totalswap * host.mem_unit), of_number(host.freeswap * host.mem_unit));
}

/* ---- Threads ---- */

static void count_threads(Occasion occasion)
{
    ThreadCounts counts = library_thread_counts();
    EMIT(occasion, of_number(counts.live), of_number(counts.daemons), of_number(counts.started),
         of_number(counts.peak));
}

static void dump_threads(Occasion occasion)
{
    char *text = nullptr;
    size_t length = 0;
    FILE *output = text_stream_open(&text, &length);
    library_print_threads(occasion.thread, false, output);
    fclose(output);
    EMIT(occasion, of_text(text));
    free(text);
}

static void measure_thread_load(Occasion occasion, const Object *java_thread, Thread *runner)
{
    ThreadRecorder *recorder = recorder_of(runner);
    int64_t user = library_thread_usage(java_thread_id(java_thread), USAGE_USER_TIME);
    int64_t total = library_thread_usage(java_thread_id(java_thread), USAGE_CPU_TIME);
    int64_t available = (occasion.time - recorder->measured_at) * system_processor_count();
    int64_t user_part = user - recorder->user_time;
    int64_t total_part = total - recorder->total_time;
    recorder->measured_at = occasion.time;
    recorder->user_time = user;
    recorder->total_time = total;
    if (total_part < 1000000)
        return;
    const Datum data[] = { of_real(share(user_part, available)),
                           of_real(share(total_part - user_part, available)) };
    HOLD(&storage_lock);
    event_append(occasion.event, occasion.time, 0, constant_of_java_thread(java_thread), 0, data,
                 COUNT_OF(data));
}

/* In a pause, so that none ends meanwhile. */
static void measure_threads(Occasion occasion)
{
    pause_begin(occasion.thread);
    for (Thread *runner = first_thread; runner; runner = runner->next) {
        const Object *java_thread = reference_decode(runner->head.carrier_thread);
        if (!java_thread || !runner->heap)
            continue;
        if (occasion.event == EVENT_ThreadCPULoad)
            measure_thread_load(occasion, java_thread, runner);
        else
            EMIT(occasion, of_number(heap_allocated_by(runner)), of_thread(java_thread));
    }
    pause_end(occasion.thread);
}

/* ---- The system ---- */

static void describe_system(Occasion occasion)
{
    struct utsname names = {};
    uname(&names);
    EMIT(occasion, of_text(arena_format(occasion.arena, "%s\nuname: %s %s %s %s",
                                        read_fact(occasion.arena, "/etc/os-release", "PRETTY_NAME="),
                                        names.sysname, names.release, names.version, names.machine)));
}

static void describe_processor(Occasion occasion)
{
    int64_t threads = sysconf(_SC_NPROCESSORS_CONF);
    int64_t threads_a_socket = read_number(occasion.arena, "/proc/cpuinfo", "siblings");
    int64_t sockets = threads_a_socket > 0 && threads >= threads_a_socket ? threads / threads_a_socket : 1;
    EMIT(occasion, of_text(read_fact(occasion.arena, "/proc/cpuinfo", "model name")),
         of_text(read_fact(occasion.arena, "/proc/cpuinfo", "\nflags")), of_number(sockets),
         of_number(sockets * read_number(occasion.arena, "/proc/cpuinfo", "cpu cores")), of_number(threads));
}

static int64_t nanoseconds_of(struct timeval time)
{
    return time.tv_sec * 1000000000 + time.tv_usec * 1000;
}

typedef struct {
    int64_t time;
    int64_t user;
    int64_t system;
    int64_t busy_ticks;
    int64_t all_ticks;
} Load;

static Load read_load(Occasion occasion)
{
    constexpr int32_t idle_column = 3;
    struct rusage usage = {};
    getrusage(RUSAGE_SELF, &usage);
    Load load = { occasion.time, nanoseconds_of(usage.ru_utime), nanoseconds_of(usage.ru_stime), 0, 0 };
    char *rest = (char *)read_fact(occasion.arena, "/proc/stat", "cpu ");
    for (int32_t column = 0; column < 8; column++) {
        int64_t ticks = strtoll(rest, &rest, 10);
        load.all_ticks += ticks;
        load.busy_ticks += column == idle_column || column == idle_column + 1 ? 0 : ticks;
    }
    return load;
}

/* The library asks for one event at a time. */
static void measure_load(Occasion occasion)
{
    static Load last;
    Load now = read_load(occasion);
    int64_t available = (now.time - last.time) * sysconf(_SC_NPROCESSORS_ONLN);
    double user = share(now.user - last.user, available);
    double system = share(now.system - last.system, available);
    double machine = last.time ? share(now.busy_ticks - last.busy_ticks, now.all_ticks - last.all_ticks) : 0;
    EMIT(occasion, of_real(user), of_real(system),
         of_real(machine > user + system ? machine
                 : user + system > 1     ? 1
                                         : user + system));
    last = now;
}

static void measure_switches(Occasion occasion)
{
    static int64_t last_count;
    static int64_t last_time;
    int64_t count = read_number(occasion.arena, "/proc/stat", "\nctxt");
    if (last_time && occasion.time > last_time)
        EMIT(occasion, of_real((double)(count - last_count) * 1e9 / (double)(occasion.time - last_time)));
    last_count = count;
    last_time = occasion.time;
}

static void list_environment(Occasion occasion)
{
    for (char **variable = environ; *variable; variable++) {
        const char *equals = strchr(*variable, '=');
        if (equals)
            EMIT(occasion, of_text(arena_copy_text(occasion.arena, *variable, (size_t)(equals - *variable))),
                 of_text(equals + 1));
    }
}

static int describe_library(struct dl_phdr_info *library, size_t, void *argument)
{
    const Occasion *occasion = argument;
    uintptr_t top = 0;
    for (const ElfW(Phdr) *segment = library->dlpi_phdr; segment != library->dlpi_phdr + library->dlpi_phnum;
         segment++)
        top = segment->p_type == PT_LOAD ? segment->p_vaddr + segment->p_memsz : top;
    if (*library->dlpi_name)
        EMIT(*occasion, of_text(library->dlpi_name), of_number(library->dlpi_addr),
             of_number(library->dlpi_addr + top));
    return 0;
}

static void list_libraries(Occasion occasion)
{
    dl_iterate_phdr(describe_library, &occasion);
}

bool periodic_event_emit(Thread *thread, RecordedEvent event, int64_t time)
{
    static void (*const emitters[RECORDED_EVENT_COUNT + 1])(Occasion occasion) = {
        [EVENT_BooleanFlag] = list_flags,
        [EVENT_ClassLoadingStatistics] = count_classes,
        [EVENT_CodeCacheStatistics] = describe_code_cache,
        [EVENT_CompilerConfiguration] = describe_compilers,
        [EVENT_CompilerStatistics] = count_compilations,
        [EVENT_CPUInformation] = describe_processor,
        [EVENT_CPULoad] = measure_load,
        [EVENT_DoubleFlag] = list_flags,
        [EVENT_GCConfiguration] = describe_collector,
        [EVENT_GCHeapConfiguration] = describe_heap,
        [EVENT_GCHeapMemoryUsage] = measure_heap,
        [EVENT_InitialEnvironmentVariable] = list_environment,
        [EVENT_InitialSystemProperty] = list_properties,
        [EVENT_JavaThreadStatistics] = count_threads,
        [EVENT_JVMInformation] = describe_vm,
        [EVENT_LongFlag] = list_flags,
        [EVENT_NativeLibrary] = list_libraries,
        [EVENT_NativeMemoryUsage] = measure_accounts,
        [EVENT_NativeMemoryUsageTotal] = measure_accounts,
        [EVENT_OSInformation] = describe_system,
        [EVENT_PhysicalMemory] = measure_physical_memory,
        [EVENT_ResidentSetSize] = measure_resident_size,
        [EVENT_StringFlag] = list_flags,
        [EVENT_SwapSpace] = measure_swap,
        [EVENT_ThreadAllocationStatistics] = measure_threads,
        [EVENT_ThreadContextSwitchRate] = measure_switches,
        [EVENT_ThreadCPULoad] = measure_threads,
        [EVENT_ThreadDump] = dump_threads,
        [EVENT_UnsignedLongFlag] = list_flags,
    };
    SCRATCH_ARENA(arena);
    if (emitters[event])
        emitters[event]((Occasion){ thread, &arena, time, event });
    return emitters[event];
}

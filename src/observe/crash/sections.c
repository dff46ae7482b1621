/* sections.c: the text of hs_err_pid<pid>.log, in HotSpot's order and under its headings. */
#include "observe/crash/sections.h"

#include "base/flags.h"
#include "base/registers.h"
#include "compiler/x86_64/disassembler.h"
#include "heap/heap.h"
#include "jdk/natives.h"
#include "jdk/settings.h"
#include "jit/control/method_pattern.h"
#include "jit/processor.h"
#include "jit/report.h"
#include "jit/routine_stubs.h"
#include "link/release.h"
#include "observe/crash/java_frames.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

constexpr uint32_t LISTED_THREADS = 10000;
constexpr uint32_t LISTED_COMPILATIONS = 20;
constexpr size_t FILE_START_BYTES = 16 * KILOBYTE;
constexpr ptrdiff_t SHOWN_CODE_BYTES = 64;
constexpr uint32_t SHOWN_STACK_WORDS = 32;

static const char *property(const char *key)
{
    const char *value = property_get(key);
    return value ? value : "<unknown>";
}

/* Terminated. */
static char *read_file_start(const Crash *crash, const char *path, size_t *size)
{
    char *text = arena_allocate(crash->arena, FILE_START_BYTES + 1);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t count = read(file, text, FILE_START_BYTES);
    close(file);
    *size = count > 0 ? (size_t)count : 0;
    return text;
}

/* ---- The banner ---- */

static void print_cause(const Crash *crash)
{
    const char *reason = strstr(crash->message, ": ");
    if (reason)
        fprintf(crash->output, "#  Internal Error (%.*s), pid=%d, tid=%d\n#  fatal error%s\n",
                (int)(reason - crash->message), crash->message, getpid(), gettid(), reason);
    else
        fprintf(crash->output, "#  SIG%s (0x%x) at pc=0x%016llx%s, pid=%d, tid=%d\n",
                sigabbrev_np(crash->number), crash->number, (unsigned long long)crash->registers[REGISTER_PC],
                crash->information->si_code > 0 ? "" : " (sent by kill)", getpid(), gettid());
}

static const char *core_dump_prospect(void)
{
    struct rlimit limit = {};
    getrlimit(RLIMIT_CORE, &limit);
    if (!flags.CreateCoredumpOnCrash)
        return "CreateCoredumpOnCrash turned off, no core file dumped";
    return limit.rlim_cur
               ? "Core dump will be written. \"reprise core\" reads it."
               : "No core dump will be written. To get one, run \"ulimit -c unlimited\" before Java.";
}

void crash_print_banner(const Crash *crash)
{
    fputs("#\n# A fatal error has been detected by the Java Runtime Environment:\n#\n", crash->output);
    print_cause(crash);
    fprintf(crash->output,
            "#\n# JRE version: OpenJDK Runtime Environment (%s)\n"
            "# Java VM: %s (%s, %s, %scompressed oops, linux-" ARCHITECTURE_NAME ")\n",
            release_version(), property("java.vm.name"), property("java.vm.version"),
            property("java.vm.info"), flags.TieredCompilation ? "tiered, " : "");
    if (!*crash->message) {
        fputs("# Problematic frame:\n", crash->output);
        crash_run_section(crash, crash_print_problematic_frame);
    }
    fprintf(crash->output, "#\n# %s\n#\n", core_dump_prospect());
}

static void print_own_command(const Crash *crash)
{
    size_t size;
    const char *words = read_file_start(crash, "/proc/self/cmdline", &size);
    for (const char *word = words; word < words + size; word += strlen(word) + 1)
        fprintf(crash->output, " %s", strchr(word, '\n') ? "..." : system_shell_word(crash->arena, word));
    fputs(size == FILE_START_BYTES ? " ...\n" : "\n", crash->output);
}

void crash_print_advice(const Crash *crash)
{
    Arena *arena = crash->arena;
    const char *tool =
        system_shell_word(arena, arena_format(arena, "%s/bin/reprise", vm_home ? vm_home : "JAVA_HOME"));
    if (crash->replay_path)
        fprintf(crash->output, "# Compiler replay data is saved as:\n# %s\n#\n", crash->replay_path);
    if (crash->replay_path)
        fprintf(crash->output, "# To compile that method again, run:\n#   %s replay %s\n", tool,
                system_shell_word(arena, crash->replay_path));
    if (current_task) {
        const char *pattern = pattern_for(arena, current_task->body->method);
        const char *flag = current_task->level == OPTIMIZED_LEVEL
                               ? arena_format(arena, "-XX:CompileCommand=MaxLevel,%s,3", pattern)
                               : arena_format(arena, "-XX:CompileCommand=exclude,%s", pattern);
        fprintf(crash->output, "# To do without that compilation, add:\n#   %s\n",
                system_shell_word(arena, flag));
    } else if (flags.UseCompiler) {
        fprintf(crash->output, "# To find out whether a compiler is at fault, run:\n#   %s bisect --", tool);
        print_own_command(crash);
    } else {
        fprintf(crash->output, "# To see every thread's stack in a core file, run:\n#   %s core CORE\n",
                tool);
    }
    fputs("#\n", crash->output);
}

/* ---- Summary ---- */

static void print_options(FILE *output)
{
    for (uint32_t i = 0; i < vm_argument_count; i++)
        fprintf(output, "%s ", vm_arguments[i]);
}

static void print_summary(const Crash *crash)
{
    struct tm time_of_day;
    char date[64];
    fputs("---------------  S U M M A R Y ------------\n\nCommand Line: ", crash->output);
    print_options(crash->output);
    fprintf(crash->output, "%s\n\nHost: %d cores, %zuM\n", property("sun.java.command"),
            system_processor_count(), system_physical_memory() / MEGABYTE);
    strftime(date, sizeof date, "%a %b %e %T %Y UTC", gmtime_r(&(time_t){ time(nullptr) }, &time_of_day));
    fprintf(crash->output, "Time: %s elapsed time: %.6f seconds\n", date,
            (double)system_nanoseconds_since_start() / 1e9);
}

/* ---- Thread ---- */

static void print_thread(const Thread *thread, FILE *output)
{
    fputs("JavaThread ", output);
    thread_print_name(thread, output);
    fprintf(output, "%s [%s, Java stack(0x%016" PRIxPTR ",%p)]\n", thread->is_daemon ? " daemon" : "",
            thread->state == THREAD_RUNNING ? "running" : "native or blocked", thread->real_stack_limit,
            (const void *)thread->stack_base);
}

static void print_current_thread(const Crash *crash)
{
    char name[16] = "";
    pthread_getname_np(pthread_self(), name, sizeof name);
    fprintf(crash->output, "---------------  T H R E A D  ---------------\n\nCurrent thread (%p, %s):  ",
            (const void *)current_thread, name);
    if (current_thread)
        print_thread(current_thread, crash->output);
    else
        fputs("a native thread\n", crash->output);
}

static void print_compile_task(const Crash *crash)
{
    const CompileTask *task = current_task;
    if (!task)
        return;
    fprintf(crash->output,
            "Current CompileTask:\n%s:%" PRId64 " %s\nCompile id %u, level %u, %s the pass '%s'\n",
            task->level == OPTIMIZED_LEVEL ? "C2" : "C1", system_nanoseconds_since_start() / 1000000,
            report_task_line(crash->arena, task), task->id, task->level,
            task->compilation->outcome == COMPILATION_DONE ? "after" : "in", task->compilation->pass);
}

static void print_registers(const Crash *crash)
{
    static const char *const names[] = { REGISTER_NAMES };
    const siginfo_t *information = crash->information;
    fprintf(crash->output,
            "siginfo: si_signo: %d (SIG%s), si_code: %d, si_addr: 0x%016" PRIxPTR "\n\nRegisters:\n",
            crash->number, sigabbrev_np(crash->number), information->si_code,
            information->si_code > 0 ? (uintptr_t)information->si_addr : 0);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        fprintf(crash->output, "%s=0x%016llx%s", names[i], (unsigned long long)crash->registers[i],
                i % 4 == 3 || i + 1 == COUNT_OF(names) ? "\n" : ", ");
}

static void print_top_of_stack(const Crash *crash)
{
    const uint64_t *stack = (const uint64_t *)crash->registers[REGISTER_STACK];
    fprintf(crash->output, "Top of Stack: (sp=%p)\n", (const void *)stack);
    for (uint32_t i = 0; i < SHOWN_STACK_WORDS; i += 2)
        fprintf(crash->output, "%p:   %016" PRIx64 " %016" PRIx64 "\n", (const void *)(stack + i), stack[i],
                stack[i + 1]);
}

static void print_code_bytes(const Crash *crash)
{
    CodeAddress pc = (CodeAddress)crash->registers[REGISTER_PC];
    fprintf(crash->output, "Instructions: (pc=0x%016" PRIxPTR ")\n", (uintptr_t)pc);
    ptrdiff_t before = (ptrdiff_t)align_down((uintptr_t)pc % PAGE_BYTES, 16);
    for (ptrdiff_t row = before < SHOWN_CODE_BYTES ? -before : -SHOWN_CODE_BYTES; row < SHOWN_CODE_BYTES;
         row += 16) {
        fprintf(crash->output, "%s0x%016" PRIxPTR ":  ", row ? "  " : "=>", (uintptr_t)(pc + row));
        for (ptrdiff_t i = 0; i < 16; i++)
            fprintf(crash->output, " %02x", pc[row + i]);
        fputc('\n', crash->output);
    }
}

static void print_disassembly(const Crash *crash)
{
    CodeAddress pc = (CodeAddress)crash->registers[REGISTER_PC];
    const InstalledCode *code = code_find(pc);
    if (code)
        fprintf(crash->output, "Compiled method: %s, compile id %u, level %u\n",
                report_method_title(crash->arena, code_method(code)), code->compile_id, code->level);
    if (strcmp(ARCHITECTURE_NAME, "amd64") != 0)
        return;
    fputs("Disassembly:\n", crash->output);
    disassemble_around(crash->output, code ? code->start : pc, pc,
                       code ? code->start + code->size : pc + SHOWN_CODE_BYTES);
}

/* ---- Process ---- */

static void print_threads(const Crash *crash)
{
    fputs("---------------  P R O C E S S  ---------------\n\nJava Threads: ( => current thread )\n",
          crash->output);
    uint32_t count = 0;
    for (const Thread *thread = first_thread; thread && count < LISTED_THREADS;
         thread = thread->next, count++) {
        fprintf(crash->output, "%s%p ", thread == current_thread ? "=>" : "  ", (const void *)thread);
        print_thread(thread, crash->output);
    }
    fprintf(crash->output, "Total: %u\n", count);
}

static void print_memory(const Crash *crash)
{
    fprintf(crash->output, "Heap:\n limit %zuK\n", flags.MaxHeapSize / KILOBYTE);
    for (MemoryAccount account = 0; account < MEMORY_ACCOUNT_COUNT; account++)
        fprintf(crash->output, " %s: %zuK\n", memory_account_title(account),
                memory_in_use(account) / KILOBYTE);
    fputc('\n', crash->output);
    report_code_cache(crash->output);
}

static void print_compilations(const Crash *crash)
{
    uint32_t count = all_code.count < LISTED_COMPILATIONS ? all_code.count : LISTED_COMPILATIONS;
    fprintf(crash->output, "Compilation events (%u events):\n", count);
    for (uint32_t i = all_code.count - count; i < all_code.count; i++) {
        const InstalledCode *code = all_code.items[i];
        CompileTask task = {
            .body = code->body, .id = code->compile_id, .entry_bci = code->entry_bci, .level = code->level
        };
        fprintf(crash->output, "Event: %s at %p%s\n", report_task_line(crash->arena, &task),
                (const void *)code->start, code->state == CODE_IN_USE ? "" : ", made not entrant");
    }
}

static void print_libraries(const Crash *crash)
{
    fputs("Dynamic libraries:\n", crash->output);
    crash_copy_file(crash, "/proc/self/maps");
}

static void print_arguments(const Crash *crash)
{
    static const char *const variables[] = { "JAVA_HOME",        "JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS",
                                             "JDK_JAVA_OPTIONS", "CLASSPATH",         "PATH",
                                             "LD_LIBRARY_PATH",  "LD_PRELOAD",        "LANG" };
    fputs("VM Arguments:\njvm_args: ", crash->output);
    print_options(crash->output);
    fprintf(crash->output, "\njava_command: %s\njava_class_path (initial): %s\n\nEnvironment Variables:\n",
            property("sun.java.command"), property("java.class.path"));
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        if (getenv(variables[i]))
            fprintf(crash->output, "%s=%s\n", variables[i], getenv(variables[i]));
    }
}

/* ---- System ---- */

static void print_system(const Crash *crash)
{
    struct utsname names = {};
    uname(&names);
    fprintf(crash->output,
            "---------------  S Y S T E M  ---------------\n\nOS:\nuname: %s %s %s %s\nload average: ",
            names.sysname, names.release, names.version, names.machine);
    crash_copy_file(crash, "/proc/loadavg");
    crash_copy_file(crash, "/proc/self/limits");
    fputs("\n/proc/meminfo:\n", crash->output);
    crash_copy_file(crash, "/proc/meminfo");
}

static void print_processor_fact(const Crash *crash, const char *text, const char *key, const char *title)
{
    const char *line = strstr(text, key);
    const char *value = line ? strchr(line, ':') : nullptr;
    if (value)
        fprintf(crash->output, "%s%.*s\n", title, (int)strcspn(value, "\n"), value);
}

static void print_processor(const Crash *crash)
{
    size_t size;
    const char *text = read_file_start(crash, "/proc/cpuinfo", &size);
    print_processor_fact(crash, text, "\nmodel name", "CPU");
    print_processor_fact(crash, text, "\nflags", "CPU features");
    fputs("CPU features in use:", crash->output);
    for (CpuFeature feature = 0; feature < CPU_FEATURE_COUNT; feature++) {
        if (cpu_features_in_use() >> feature & 1)
            fprintf(crash->output, " %s", cpu_feature_names[feature]);
    }
    fprintf(crash->output, "\n\nvm_info: %s (%s)\n", property("java.vm.name"), property("java.vm.version"));
}

void crash_print_body(const Crash *crash)
{
    static CrashSection *const sections[] = {
        crash_print_banner, crash_print_advice,       print_summary,           print_current_thread,
        print_compile_task, crash_print_mixed_frames, crash_print_java_frames, print_registers,
        print_top_of_stack, print_code_bytes,         print_disassembly,       print_threads,
        print_memory,       print_compilations,       print_libraries,         print_arguments,
        print_system,       print_processor,
    };
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        crash_run_section(crash, sections[i]);
        fputs(i ? "\n" : "", crash->output);
    }
    fputs("END.\n", crash->output);
}

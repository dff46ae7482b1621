#include "jit/report.h"

#include "base/atomic_file.h"
#include "base/flags.h"
#include "base/log.h"
#include "base/warning.h"
#include "code/code_cache.h"
#include "compiler/x86_64/disassembler.h"
#include "jit/control/commands.h"
#include "jit/control/control.h"
#include "jit/recording.h"
#include "object/upcalls.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    _Atomic uint64_t methods;
    _Atomic uint64_t bytecodes;
    _Atomic uint64_t nanoseconds;
    _Atomic uint64_t code_bytes;
    _Atomic uint64_t record_bytes;
    _Atomic uint64_t exits;
} LevelTotals;

static LevelTotals totals[OPTIMIZED_LEVEL + 1];

static struct {
    _Atomic uint64_t failures;
    _Atomic uint64_t retirements;
    _Atomic uint64_t loop_methods;
    _Atomic uint64_t loop_bytecodes;
    _Atomic uint64_t longest_nanoseconds;
} overall;

const char *report_method_title(Arena *arena, const Method *method)
{
    return arena_format(arena, "%s::%s", class_external_name(arena, method->holder), method->name->text);
}

/* ---- PrintCompilation ---- */

const char *report_task_line(Arena *arena, const CompileTask *task)
{
    const Method *method = task->body->method;
    bool is_loop = task->entry_bci != NORMAL_ENTRY;
    bool is_blocking = !flags.BackgroundCompilation && task->compilation;
    return arena_format(arena, "%4u %c%c%c%c  %s      %s%s (%u bytes)", task->id, is_loop ? '%' : ' ',
                        method->access & ACCESS_SYNCHRONIZED ? 's' : ' ',
                        task->body->code.handler_count ? '!' : ' ', is_blocking ? 'b' : ' ',
                        flags.TieredCompilation ? arena_format(arena, "%d ", task->level) : "",
                        report_method_title(arena, method),
                        is_loop ? arena_format(arena, " @ %d", task->entry_bci) : "", method->code_length);
}

/* Without tiers, baseline code is only the optimizer's profiler. */
static bool is_wanted(const CompileTask *task, MethodOption option, bool by_default)
{
    return (flags.TieredCompilation || task->level == OPTIMIZED_LEVEL) &&
           control_is_on(task->body->method, task->level, option, by_default);
}

static void print_line(const CompileTask *task, const char *remark, const char *reason, bool is_forced)
{
    bool is_printed = is_forced || is_wanted(task, OPTION_PRINT_COMPILATION, flags.PrintCompilation);
    if (!is_printed && !LOG_IS_ON(JIT_COMPILATION, DEBUG))
        return;
    SCRATCH_ARENA(arena);
    const char *line = arena_format(&arena, "%s%s%s%s", report_task_line(&arena, task), *remark ? "   " : "",
                                    remark, reason);
    LOG(JIT_COMPILATION, DEBUG, "%s", line);
    if (!is_printed)
        return;
    printf("%7" PRId64 " %s\n", system_nanoseconds_since_start() / 1000000, line);
    fflush(stdout);
}

void report_retirement(const InstalledCode *code, const char *reason)
{
    CompileTask task = {
        .body = code->body, .id = code->compile_id, .entry_bci = code->entry_bci, .level = code->level
    };
    overall.retirements++;
    print_line(&task, "made not entrant: ", reason, false);
}

void report_exclusion(const Method *method)
{
    if (!flags.PrintCompilation || compile_commands_are_quiet())
        return;
    SCRATCH_ARENA(arena);
    printf("### Excluding compile: %s%s\n", method_is_static(method) ? "static " : "",
           report_method_title(&arena, method));
    fflush(stdout);
}

void report_deoptimization(const InstalledCode *code, CodeAddress pc, TrapReason reason)
{
#define X(name, text) text,
    static const char *const reasons[] = { TRAP_REASONS(X) };
#undef X
    const char *cause = reason == TRAP_NONE ? "invalidated" : reasons[reason];
    recording_note_deoptimization(code, pc, cause);
    if (flags.CITime)
        totals[code->level].exits++;
    if (!flags.TraceDeoptimization)
        return;
    SCRATCH_ARENA(arena);
    CodePosition position = code_position(code, pc);
    printf("deoptimizing %u at level %d: %s in %s @ %u, compiled in %s\n", code->compile_id, code->level,
           cause, report_method_title(&arena, position.method), position.bci,
           report_method_title(&arena, code_method(code)));
    fflush(stdout);
}

/* ---- The map for perf ---- */

static int perf_map;

static const char *perf_map_path(Arena *arena)
{
    return arena_format(arena, "/tmp/perf-%d.map", getpid());
}

static void open_perf_map(void)
{
    SCRATCH_ARENA(arena);
    const char *path = perf_map_path(&arena);
    perf_map = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (perf_map < 0)
        fprintf(stderr, "Reprise: cannot write %s: %m\n", path);
}

static const char *perf_name(Arena *arena, const InstalledCode *code)
{
    return arena_format(arena, "%s [level %d]", report_method_title(arena, code_method(code)), code->level);
}

int report_perf_map(const char *path)
{
    SCRATCH_ARENA(arena);
    if (!path && flags.WritePerfMap)
        return 0;
    AtomicFile file =
        atomic_file_begin(&arena, path ? system_expand_path(&arena, path) : perf_map_path(&arena));
    if (!file.stream)
        return errno;
    HOLD(&code_lock);
    VECTOR_FOR_EACH (code, &all_code)
        fprintf(file.stream, "%" PRIxPTR " %x %s\n", (uintptr_t)(*code)->start, (*code)->size,
                perf_name(&arena, *code));
    return atomic_file_commit(file);
}

void report_stub(const char *name, CodeAddress start, uint32_t size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!flags.WritePerfMap)
        return;
    pthread_once(&once, open_perf_map);
    dprintf(perf_map, "%" PRIxPTR " %x %s\n", (uintptr_t)start, size, name);
}

/* ---- The code cache ---- */

void report_code_cache(FILE *output)
{
    CodeCacheUsage usage = code_cache_usage();
    fprintf(output, "CodeCache: size=%zuKb used=%zuKb max_used=%zuKb free=%zuKb\n nmethods=%u\n",
            usage.size / KILOBYTE, usage.used / KILOBYTE, usage.most_used / KILOBYTE,
            (usage.size - usage.used) / KILOBYTE, all_code.count);
}

void report_code_list(FILE *output)
{
    SCRATCH_ARENA(arena);
    HOLD(&code_lock);
    VECTOR_FOR_EACH (entry, &all_code) {
        const InstalledCode *code = *entry;
        const Method *method = code_method(code);
        fprintf(output, "%u %u %u %s.%s%s [%p, %p - %p]\n", code->compile_id, code->level,
                code->state != CODE_IN_USE, class_external_name(&arena, method->holder), method->name->text,
                method->descriptor->text, (const void *)code, (const void *)code->start,
                (const void *)(code->start + code->size));
    }
}

/* ---- Compilations ---- */

static void print_totals(void)
{
    printf("Level  Methods  Bytecodes  Time (ms)  Code (KB)  Records (KB)  Deoptimizations\n");
    for (int level = PLAIN_LEVEL; level <= OPTIMIZED_LEVEL; level++) {
        const LevelTotals *total = &totals[level];
        printf("%5d %8" PRIu64 " %10" PRIu64 " %10.1f %10" PRIu64 " %13" PRIu64 " %16" PRIu64 "\n", level,
               (uint64_t)total->methods, (uint64_t)total->bytecodes, (double)total->nanoseconds / 1e6,
               total->code_bytes / KILOBYTE, total->record_bytes / KILOBYTE, (uint64_t)total->exits);
    }
}

static void report_at_exit(void)
{
    if (flags.CITime)
        print_totals();
    if (flags.PrintCodeCache)
        report_code_cache(stdout);
    if (flags.DumpPerfMapAtExit && report_perf_map(nullptr))
        warn_user("cannot write the map for perf");
}

void report_start(void)
{
    if (flags.CITime || flags.PrintCodeCache || flags.DumpPerfMapAtExit)
        atexit(report_at_exit);
}

/* Several processes may share the file, so each line is one write. */
static void add_to_bisection_log(const CompileTask *task)
{
    SCRATCH_ARENA(arena);
    const char *pattern = pattern_for(&arena, task->body->method);
    int log = open(flags.BisectLog, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    dprintf(log, "%u %u %s\n", control_bisection_rank(pattern), task->level, pattern);
    close(log);
}

void report_compilation_start(CompilationReport *report, CompileTask *task)
{
    *report = (CompilationReport){};
    Compilation *compilation = task->compilation;
    if (flags.BisectLog)
        add_to_bisection_log(task);
    bool prints_ir = task->level == OPTIMIZED_LEVEL && is_wanted(task, OPTION_PRINT_IR, flags.PrintIR);
    bool prints_inlining = prints_ir || is_wanted(task, OPTION_PRINT_INLINING, flags.PrintInlining);
    print_line(task, "", "", prints_inlining);
    if (prints_inlining)
        compilation->inlining_trace = prints_ir ? stdout : open_memstream(&report->text, &report->size);
    compilation->trace = prints_ir ? stdout : nullptr;
    task->start_time = system_monotonic_nanoseconds();
}

CompilerTotals report_totals(void)
{
    CompilerTotals sum = { .failures = overall.failures,
                           .retirements = overall.retirements,
                           .loop_methods = overall.loop_methods,
                           .loop_bytecodes = overall.loop_bytecodes,
                           .longest_nanoseconds = overall.longest_nanoseconds };
    for (const LevelTotals *total = totals; total != totals + COUNT_OF(totals); total++) {
        sum.methods += total->methods;
        sum.bytecodes += total->bytecodes;
        sum.nanoseconds += total->nanoseconds;
        sum.code_bytes += total->code_bytes;
        sum.record_bytes += total->record_bytes;
    }
    return sum;
}

int64_t jit_compiling_nanoseconds(void)
{
    return (int64_t)report_totals().nanoseconds;
}

static void add_to_totals(const CompileTask *task, const Compilation *compilation)
{
    LevelTotals *total = &totals[task->level];
    uint64_t nanoseconds = (uint64_t)(system_monotonic_nanoseconds() - task->start_time);
    total->nanoseconds += nanoseconds;
    if (nanoseconds > overall.longest_nanoseconds)
        overall.longest_nanoseconds = nanoseconds;
    if (!task->code) {
        overall.failures++;
        return;
    }
    if (task->entry_bci != NORMAL_ENTRY) {
        overall.loop_methods++;
        overall.loop_bytecodes += task->body->code.length + compilation->inlined_bytes;
    }
    total->methods++;
    total->bytecodes += task->body->code.length + compilation->inlined_bytes;
    total->code_bytes += task->code->size;
    total->record_bytes += task->code->record_size;
}

static void print_inlining(CompilationReport *report, FILE *trace)
{
    if (trace != stdout) {
        fclose(trace);
        fwrite(report->text, 1, report->size, stdout);
        free(report->text);
    }
    fflush(stdout);
}

void report_archived_code(const CompileTask *task)
{
    print_line(task, "from the archive", "", false);
    if (!flags.WritePerfMap)
        return;
    SCRATCH_ARENA(arena);
    report_stub(perf_name(&arena, task->code), task->code->start, task->code->size);
}

void report_compilation_end(CompilationReport *report, const CompileTask *task)
{
    const Compilation *compilation = task->compilation;
    add_to_totals(task, compilation);
    if (compilation->inlining_trace)
        print_inlining(report, compilation->inlining_trace);
    if (!task->code) {
        print_line(task, "COMPILE SKIPPED: ", compilation->failure, false);
        return;
    }
    if (flags.WritePerfMap)
        report_stub(perf_name(compilation->arena, task->code), task->code->start, task->code->size);
    if (is_wanted(task, OPTION_PRINT_ASSEMBLY, is_wanted(task, OPTION_PRINT, flags.PrintAssembly))) {
        flockfile(stdout);
        disassemble_compilation(stdout, compilation, task->code->start);
        fflush(stdout);
        funlockfile(stdout);
    }
}

#include "jit/report.h"

#include "base/flags.h"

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

static const char *method_title(Arena *arena, const Method *method)
{
    return arena_format(arena, "%s::%s", class_external_name(arena, method->holder), method->name->text);
}

/* ---- PrintCompilation ---- */

static void print_line(const CompileTask *task, const char *remark)
{
    /* Without tiers, baseline code is only the optimizer's profiler. */
    if (!flags.PrintCompilation || (!flags.TieredCompilation && task->level != OPTIMIZED_LEVEL))
        return;
    SCRATCH_ARENA(arena);
    const Method *method = task->body->method;
    bool is_loop = task->entry_bci != NORMAL_ENTRY;
    bool is_blocking = !flags.BackgroundCompilation && !task->code;
    printf("%7" PRId64 " %4u %c%c%c%c  %s      %s%s (%u bytes)%s%s\n",
           system_nanoseconds_since_start() / 1000000, task->id, is_loop ? '%' : ' ',
           method->access & ACCESS_SYNCHRONIZED ? 's' : ' ', task->body->code.handler_count ? '!' : ' ',
           is_blocking ? 'b' : ' ', flags.TieredCompilation ? arena_format(&arena, "%d ", task->level) : "",
           method_title(&arena, method), is_loop ? arena_format(&arena, " @ %d", task->entry_bci) : "",
           method->code_length, *remark ? "   " : "", remark);
    fflush(stdout);
}

void report_retirement(const InstalledCode *code, const char *reason)
{
    if (!flags.PrintCompilation)
        return;
    SCRATCH_ARENA(arena);
    CompileTask task = {
        code->body, (InstalledCode *)code, 0, code->compile_id, code->entry_bci, code->level
    };
    print_line(&task, arena_format(&arena, "made not entrant: %s", reason));
}

void report_deoptimization(const InstalledCode *code, CodeAddress pc, TrapReason reason)
{
#define X(name, text) text,
    static const char *const reasons[] = { TRAP_REASONS(X) };
#undef X
    if (flags.CITime)
        totals[code->level].exits++;
    if (!flags.TraceDeoptimization)
        return;
    SCRATCH_ARENA(arena);
    CodePosition position = code_position(code, pc);
    printf("deoptimizing %u at level %d: %s in %s @ %u, compiled in %s\n", code->compile_id, code->level,
           reason == TRAP_NONE ? "invalidated" : reasons[reason], method_title(&arena, position.method),
           position.bci, method_title(&arena, code_method(code)));
    fflush(stdout);
}

/* ---- The map for perf ---- */

static int perf_map;

static void open_perf_map(void)
{
    SCRATCH_ARENA(arena);
    const char *path = arena_format(&arena, "/tmp/perf-%d.map", getpid());
    perf_map = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (perf_map < 0)
        fprintf(stderr, "Reprise: cannot write %s: %m\n", path);
}

void report_stub(const char *name, CodeAddress start, uint32_t size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!flags.WritePerfMap)
        return;
    pthread_once(&once, open_perf_map);
    dprintf(perf_map, "%" PRIxPTR " %x %s\n", (uintptr_t)start, size, name);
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

void report_start(void)
{
    if (flags.CITime)
        atexit(print_totals);
}

void report_compilation_start(CompileTask *task)
{
    print_line(task, "");
    task->start_time = system_monotonic_nanoseconds();
}

int64_t jit_compiling_nanoseconds(void)
{
    uint64_t sum = 0;
    for (size_t level = 0; level < COUNT_OF(totals); level++)
        sum += totals[level].nanoseconds;
    return (int64_t)sum;
}

static void add_to_totals(const CompileTask *task)
{
    LevelTotals *total = &totals[task->level];
    total->nanoseconds += (uint64_t)(system_monotonic_nanoseconds() - task->start_time);
    if (!task->code)
        return;
    total->methods++;
    total->bytecodes += task->body->code.length;
    total->code_bytes += task->code->size;
    total->record_bytes += task->code->record_size;
}

void report_compilation_end(const CompileTask *task, const Compilation *compilation)
{
    Arena *arena = compilation->arena;
    add_to_totals(task);
    if (!task->code) {
        print_line(task, arena_format(arena, "COMPILE SKIPPED: %s", compilation->failure));
        return;
    }
    if (flags.WritePerfMap)
        report_stub(
            arena_format(arena, "%s [level %d]", method_title(arena, task->body->method), task->level),
            task->code->start, task->code->size);
}

void report_release(InstalledCode *)
{
}

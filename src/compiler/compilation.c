/* compilation.c: running a compiler, under the guard. */
#include "compiler/answer_log.h"
#include "compiler/guard.h"
#include "compiler/llvm/llvm.h"

#include <signal.h>

constexpr size_t DEFAULT_MEMORY_LIMIT = 512 * MEGABYTE;

thread_local Compilation *running_compilation;

const char *const cpu_feature_names[CPU_FEATURE_COUNT + 1] = {
#define X(name, text, ...) text,
    CPU_FEATURES(X)
#undef X
};

const char *const injected_fault_names[] = {
#define X(name, text) text,
    INJECTED_FAULTS(X)
#undef X
        nullptr
};

bool cpu_level_features(const char *name, uint32_t *features)
{
    static const char *const names[] = { "x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4" };
    static const uint8_t levels[] = {
#define X(name, text, level, ...) level,
        CPU_FEATURES(X)
#undef X
    };
    uint32_t level = 1;
    while (level <= COUNT_OF(names) && strcmp(name, names[level - 1]) != 0)
        level++;
    *features = 0;
    for (CpuFeature feature = 0; feature < CPU_FEATURE_COUNT; feature++)
        *features |= (uint32_t)(levels[feature] && levels[feature] <= level) << feature;
    return level <= COUNT_OF(names);
}

const char *cpu_features_text(Arena *arena, uint32_t features)
{
    const char *text = "x86-64";
    for (CpuFeature feature = 0; feature < CPU_FEATURE_COUNT; feature++) {
        if (features >> feature & 1)
            text = arena_format(arena, "%s %s", text, cpu_feature_names[feature]);
    }
    return text;
}

/* ---- The guard ---- */

static void note_crash(const char *description)
{
    Compilation *compilation = running_compilation;
    if (!compilation || compilation->outcome == COMPILATION_CRASHED)
        return;
    snprintf(compilation->crash_description, sizeof compilation->crash_description, "%s, in the pass '%s'",
             description, compilation->pass);
    compilation->failure = compilation->crash_description;
    compilation->outcome = COMPILATION_CRASHED;
    if (compilation->survives_crashes && !compilation->oracle->is_asking)
        longjmp(compilation->escape, 1);
}

void guard_note_signal(int number)
{
    if (!running_compilation)
        return;
    char description[16];
    snprintf(description, sizeof description, "SIG%s", sigabbrev_np(number));
    note_crash(description);
}

/* The linker's marks around this library's code. The C library, outside them, may be holding a lock. */
extern const uint8_t own_code_start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
extern const uint8_t own_code_end[] __asm__("etext") __attribute__((visibility("hidden")));

void guard_note_overdue(const uint8_t *pc)
{
    if (running_compilation && !running_compilation->oracle->is_asking && pc >= own_code_start &&
        pc < own_code_end)
        FATAL("the compilation ran out of time");
}

static void note_spent_memory(void)
{
    if (!running_compilation->oracle->is_asking)
        FATAL("the compilation ran out of its %zu KB of memory",
              running_compilation->arena->limit / KILOBYTE);
}

/* ---- Faults on request ---- */

InjectedFault injected_fault_named(const char *name)
{
    for (InjectedFault fault = FAULT_NONE; injected_fault_names[fault]; fault++) {
        if (strcmp(injected_fault_names[fault], name) == 0)
            return fault;
    }
    return FAULT_NONE;
}

__attribute__((noinline, disable_tail_calls)) static uint32_t recurse(const volatile uint32_t *depth)
{
    return *depth == UINT32_MAX ? 0 : recurse(&(uint32_t){ *depth + 1 });
}

static void inject_fault(Compilation *compilation)
{
    static volatile uint32_t *volatile nowhere;
    switch (compilation->request.injected_fault) {
    case FAULT_NONE:
        return;
    case FAULT_ACCESS:
        *nowhere = 0;
        break;
    case FAULT_CHECK:
        break;
    case FAULT_RECURSION:
        recurse(&(uint32_t){});
        break;
    case FAULT_LOOP:
        while (!nowhere) {
        }
        break;
    case FAULT_ALLOCATION:
        while (!nowhere)
            arena_allocate_uninitialized(compilation->arena, MEGABYTE);
    }
    FATAL("a fault was asked for");
}

/* ---- Running ---- */

static void run_compiler(Compilation *compilation)
{
    if (setjmp(compilation->escape))
        return;

    /* However early it ends, the log can name the method. */
    oracle_class(compilation->oracle,
                 oracle_method(compilation->oracle, compilation->request.method)->holder);
    if (compilation->request.llvm_target)
        llvm_compile(compilation);
    else if (compilation->request.level == OPTIMIZED_LEVEL)
        optimizer_compile(compilation);
    else
        baseline_compile(compilation);
    inject_fault(compilation);
    compilation->outcome = COMPILATION_DONE;
}

bool compilation_run(Compilation *compilation)
{
    Arena *arena = compilation->arena;
    size_t limit = compilation->request.memory_limit;
    arena->limit = limit ? limit : DEFAULT_MEMORY_LIMIT;
    arena->on_limit = note_spent_memory;
    compilation->pass = compilation->request.level == OPTIMIZED_LEVEL ? "start" : "blocks";
    running_compilation = compilation;
    fatal_interceptor = note_crash;
    run_compiler(compilation);
    fatal_interceptor = nullptr;
    running_compilation = nullptr;
    arena->on_limit = nullptr;
    if (compilation->pass_ended)
        compilation->pass_ended(compilation);
    return compilation->outcome == COMPILATION_DONE;
}

void compilation_abandon(Compilation *compilation, const char *reason)
{
    compilation->failure = reason;
    compilation->outcome = COMPILATION_DECLINED;
    longjmp(compilation->escape, 1);
}

void compilation_start_next_pass(Compilation *compilation, const char *name)
{
    if (compilation->pass_ended)
        compilation->pass_ended(compilation);
    compilation->pass = name;
}

void compilation_trace_inlining(const Compilation *compilation, InliningRemark remark)
{
    if (compilation->inlining_decided)
        compilation->inlining_decided(remark);
    if (!compilation->inlining_trace)
        return;
    const MethodInfo *callee = oracle_method(compilation->oracle, remark.callee);
    const char *holder = oracle_class(compilation->oracle, callee->holder)->name;
    FILE *trace = compilation->inlining_trace;
    fprintf(trace, "%*s@ %u   ", (int)(28 + remark.nesting * 2), "", remark.bci);
    for (const char *letter = holder ? holder : "?"; *letter; letter++)
        fputc(*letter == '/' ? '.' : *letter, trace);
    fprintf(trace, "::%s (%u bytes)   %s: %s\n", callee->name, callee->code_length,
            remark.is_inlined ? "inline" : "failed to inline", remark.reason);
}

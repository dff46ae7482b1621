#include "jit/compile.h"

#include "base/flags.h"
#include "jit/installer.h"
#include "jit/report.h"
#include "jit/routine_stubs.h"

static _Atomic uint32_t compilations_so_far;

static bool run_compiler(Compilation *compilation, LiveOracle *live)
{
    if (!live->is_optimizing)
        return compilation_run(compilation);
    live->is_background = true;
    thread_become_safe(live->thread);
    bool has_succeeded = compilation_run(compilation);
    thread_become_running(live->thread);
    live->is_background = false;
    return has_succeeded;
}

static CompileVerdict compile_and_install(Compilation *compilation, LiveOracle *live, CompileTask *task)
{
    if (!run_compiler(compilation, live))
        return COMPILE_FAILED;
    switch (install_code(compilation, live, task->id, &task->code)) {
    case INSTALL_DONE:
        return COMPILE_DONE;
    case INSTALL_STALE:
        compilation->failure = "an assumption no longer holds";
        return COMPILE_STALE;
    case INSTALL_NO_ROOM:
        compilation->failure = "no room in the code cache";
    }
    return COMPILE_FAILED;
}

CompileVerdict compile_method(Thread *thread, MethodBody *body, uint8_t level, int32_t entry_bci)
{
    CompileTask task = { .body = body, .id = ++compilations_so_far, .entry_bci = entry_bci, .level = level };
    if (task.id < flags.CIStart || task.id >= flags.CIStop)
        return COMPILE_FAILED;

    Arena arena = { .account = MEMORY_COMPILER };
    LiveOracle live;
    live_oracle_start(&live, thread, &arena);
    live.is_optimizing = level == OPTIMIZED_LEVEL;
    Compilation compilation = {
        .request = {
            .method = live_method_id(&live, body->method),
            .entry_bci = entry_bci,
            .cpu_features = cpu_features_in_use(),
            .disabled_passes = (uint32_t)flags.DisabledPasses,
            .avoids_inlining = !flags.Inline,
            .level = level,
            .verify = flags.VerifyIR,
        },
        .arena = &arena,
        .oracle = &live.oracle,
        .trace = flags.PrintIR ? stdout : nullptr,
        .inlining_trace = flags.PrintIR ? stdout : nullptr,
    };
    report_compilation_start(&task);
    CompileVerdict verdict = compile_and_install(&compilation, &live, &task);
    report_compilation_end(&task, &compilation);
    live_oracle_end(&live);
    arena_release(&arena);
    return verdict;
}

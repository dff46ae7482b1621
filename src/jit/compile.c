#include "jit/compile.h"

#include "archive/archive.h"
#include "base/flags.h"
#include "base/variant.h"
#include "jit/archived/archived_code.h"
#include "jit/control/control.h"
#include "jit/installer.h"
#include "jit/llvm/llvm_tier.h"
#include "jit/policy.h"
#include "jit/processor.h"
#include "jit/recording.h"
#include "jit/replay_data.h"
#include "jit/report.h"
#include "jit/retirement.h"
#include "jit/routine_stubs.h"
#include "jit/tiering.h"

#include <stdlib.h>

static _Atomic uint32_t compilations_so_far;

uint32_t compile_new_id(void)
{
    return ++compilations_so_far;
}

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

/* Once inlined, a callee would never run by itself again, and so never get the profile that it lacks. */
static bool waits_for_profiles(const Compilation *compilation, const LiveOracle *live, MethodBody *body)
{
    if (!compilation->unprofiled.count || !body->tiering || !body->tiering->may_be_postponed)
        return false;
    HOLD(&code_lock);
    bool waits = false;
    VECTOR_FOR_EACH (method, &compilation->unprofiled)
        waits |= policy_hasten_profile(live_method(live, method->index)->body);
    if (waits)
        policy_postpone(body);
    return waits;
}

static CompileVerdict compile_and_install(Compilation *compilation, LiveOracle *live, CompileTask *task)
{
    if (!run_compiler(compilation, live))
        return compilation->outcome == COMPILATION_CRASHED ? COMPILE_CRASHED : COMPILE_FAILED;
    if (waits_for_profiles(compilation, live, task->body)) {
        compilation->failure = "waiting for a callee's profile";
        return COMPILE_STALE;
    }
    switch (install_code(compilation, live, task->id, &task->code)) {
    case INSTALL_DONE:
        return COMPILE_DONE;
    case INSTALL_STALE:
        compilation->failure = "an assumption no longer holds";
        return COMPILE_STALE;
    case INSTALL_TOO_LARGE:
        compilation->failure = "its code is too large";
        return COMPILE_FAILED;
    case INSTALL_FRAME_TOO_WIDE:
        compilation->failure = "its frame differs too much in size from the interpreter's";
        return COMPILE_FAILED;
    case INSTALL_NO_ROOM:
        compilation->failure = "no room in the code cache";
        recording_note_full_cache();
    }
    return COMPILE_NO_ROOM;
}

static Compilation prepare(const CompileTask *task, LiveOracle *live)
{
    const Method *method = task->body->method;
    PassSet skipped = control_disabled_passes(method, task->level);
    const OptionValue *limit = control_find(method, task->level, OPTION_MEMORY_LIMIT);
    return (Compilation){
        .request = {
            .method = live_method_id(live, method),
            .entry_bci = task->entry_bci,
            .cpu_features = cpu_features_in_use(),
            .disabled_passes = skipped.bits,
            .memory_limit = limit ? (uint32_t)llabs(limit->number) : 0,
            .level = task->level,
            .llvm_target = task->level == OPTIMIZED_LEVEL ? llvm_target_for(task->body, task->entry_bci) : LLVM_NONE,
            .wants_call_free_loops = flags.UseLLVM && !vm_is_portable,
            .verify = flags.VerifyIR,
            .avoids_inlining = skipped.has_inlining,
            .is_sabotaged = control_is_on(method, task->level, OPTION_SABOTAGE, false),
            .injected_fault = task->id == flags.CICrashAt ? injected_fault_named(flags.CICrashKind) : FAULT_NONE,
        },
        .arena = live->oracle.arena,
        .oracle = &live->oracle,
        .survives_crashes = !flags.AbortOnCompilerCrash && !(limit && limit->number < 0),
    };
}

CompileVerdict compile_method(Thread *thread, MethodBody *body, uint8_t level, int32_t entry_bci)
{
    if (level == OPTIMIZED_LEVEL)
        redefinition_let_pass(thread);
    if (body->has_breakpoints || class_current(body->method->holder) != body->method->holder)
        return COMPILE_STALE;
    CompileTask task = { .body = body, .id = compile_new_id(), .entry_bci = entry_bci, .level = level };
    if (task.id < flags.CIStart || task.id >= flags.CIStop)
        return COMPILE_FAILED;

    Arena arena = { .account = MEMORY_COMPILER };
    LiveOracle live;
    live_oracle_start(&live, thread, &arena, body->method, level);
    Compilation compilation = prepare(&task, &live);
    task.compilation = &compilation;
    task_begin(&task);
    CompilationReport report;
    report_compilation_start(&report, &task);
    CompilationEvents events;
    recording_start_compilation(&events, &compilation);
    CompileVerdict verdict = compile_and_install(&compilation, &live, &task);
    recording_end_compilation(&events, &task, &live);
    report_compilation_end(&report, &task);
    replay_data_note(&task, &live);
    bool has_llvm_failed = compilation.request.llvm_target && compilation.outcome != COMPILATION_DONE;
    if (has_llvm_failed)
        llvm_note_failure(&task);
    if (archive_is_training && verdict == COMPILE_DONE && level == OPTIMIZED_LEVEL)
        training_note_compilation(&compilation, &live);
    if (task.id == flags.CrashAfterCompileId)
        FATAL("CrashAfterCompileId=%u was given", task.id);
    task_end(&task);
    live_oracle_end(&live);
    arena_release(&arena);
    return has_llvm_failed && !vm_is_portable ? compile_method(thread, body, level, entry_bci) : verdict;
}

/* modes.c: settling, at start-up, which compilers there are, so that the flags say what is in force. */
#include "base/flags.h"
#include "base/log.h"
#include "base/variant.h"
#include "base/warning.h"
#include "compiler/replay/replay.h"
#include "jit/control/commands.h"
#include "jit/control/directives.h"
#include "jit/llvm/llvm_tier.h"
#include "jit/processor.h"
#include "jit/routine_stubs.h"
#include "object/upcalls.h"

#include <stdlib.h>

static bool is_high_only;

static void log_absence(const char *compiler, const char *reason)
{
    LOG(JIT_COMPILATION, INFO, "The %s is off because of %s", compiler, reason);
}

static void keep_only_baseline(const char *reason)
{
    if (flags_was_given("TieredStopAtLevel") && flags.TieredStopAtLevel > PLAIN_LEVEL)
        warn_user("TieredStopAtLevel=%ld contradicts %s, which wins", flags.TieredStopAtLevel, reason);
    if (!flags.TieredCompilation)
        warn_user("-TieredCompilation contradicts %s, which wins", reason);
    flags.TieredCompilation = true;
    flags.TieredStopAtLevel = PLAIN_LEVEL;
    log_absence("optimizer (C2)", reason);
}

static void keep_only_optimizer(const char *reason)
{
    if (flags.TieredStopAtLevel < OPTIMIZED_LEVEL)
        warn_user("TieredStopAtLevel=%ld contradicts %s, which wins", flags.TieredStopAtLevel, reason);
    if (flags_was_given("TieredCompilation") && flags.TieredCompilation)
        warn_user("+TieredCompilation contradicts %s, which wins", reason);
    flags.TieredCompilation = false;
    flags.TieredStopAtLevel = OPTIMIZED_LEVEL;
    log_absence("baseline compiler (C1), other than as a profiler,", reason);
}

static void keep_no_compiler(void)
{
    const char *reason = flags.UseCompiler ? "TieredStopAtLevel=0" : "-Xint";
    if (!flags.UseInterpreter)
        warn_user("-Xcomp contradicts %s, which wins", reason);
    if (flags_was_given("TieredStopAtLevel") && flags.TieredStopAtLevel > INTERPRETED_LEVEL)
        warn_user("TieredStopAtLevel=%ld contradicts %s, which wins", flags.TieredStopAtLevel, reason);
    flags.UseCompiler = false;
    flags.UseInterpreter = true;
    flags.TieredCompilation = false;
    flags.TieredStopAtLevel = INTERPRETED_LEVEL;
    log_absence("baseline compiler (C1)", reason);
    log_absence("optimizer (C2)", reason);
}

static bool is_mode(const char *name)
{
    return strcmp(flags.CompilationMode, name) == 0;
}

/* Any flag about tiers overrules the class of machine. */
static bool acts_as_client(void)
{
    if (!flags.NeverActAsServerClassMachine)
        return false;
    if (flags.AlwaysActAsServerClassMachine)
        warn_user("+AlwaysActAsServerClassMachine contradicts +NeverActAsServerClassMachine, which wins");
    flags.AlwaysActAsServerClassMachine = false;
    return !flags_was_given("TieredCompilation") && !flags_was_given("TieredStopAtLevel") && !is_high_only;
}

static void choose_compilers(void)
{
    bool is_client = acts_as_client();
    if (!flags.UseCompiler || flags.TieredStopAtLevel == INTERPRETED_LEVEL)
        keep_no_compiler();
    else if (is_mode("quick-only"))
        keep_only_baseline("CompilationMode=quick-only");
    else if (is_client)
        keep_only_baseline("+NeverActAsServerClassMachine");
    else if (is_high_only || !flags.TieredCompilation)
        keep_only_optimizer(is_high_only ? "CompilationMode=high-only" : "-TieredCompilation");
    else if (flags.TieredStopAtLevel < OPTIMIZED_LEVEL)
        log_absence("optimizer (C2)", "TieredStopAtLevel");
}

/* ---- Checking ---- */

static bool has_unlocked_what_it_uses(void)
{
    static const char *const names[] = { "ReplayCompiles", "CICrashAt", "CrashAfterCompileId",
                                         "WhiteBoxAPI" };
    for (size_t i = 0; i < COUNT_OF(names) && !flags.UnlockDiagnosticVMOptions; i++) {
        if (flags_was_given(names[i])) {
            fprintf(stderr,
                    "Error: VM option '%s' is diagnostic and must be enabled via "
                    "-XX:+UnlockDiagnosticVMOptions.\n",
                    names[i]);
            return false;
        }
    }
    return true;
}

static const char *find_bad_value(Arena *arena)
{
    is_high_only = is_mode("high-only") || is_mode("high-only-quick-internal");
    if (!is_high_only && !is_mode("quick-only") && !is_mode("default") && !is_mode("normal"))
        return arena_format(arena,
                            "Unsupported compilation mode '%s', available modes are: quick-only, high-only",
                            flags.CompilationMode);
    if (flags.TieredStopAtLevel < INTERPRETED_LEVEL || flags.TieredStopAtLevel > OPTIMIZED_LEVEL)
        return "TieredStopAtLevel must be from 0 to 4";
    if (flags.CompileThresholdScaling < 0 || flags.CompileTimeLimit < 0)
        return "CompileThresholdScaling and CompileTimeLimit cannot be negative";
    if (!injected_fault_named(flags.CICrashKind))
        return "CICrashKind must be access, check, recursion, loop or allocation";
    if (flags.ReplayCompiles && !flags.ReplayDataFile)
        return "+ReplayCompiles needs a file: -XX:ReplayDataFile=FILE";
    return pass_set_parse(arena, flags.DisablePass).complaint;
}

/* ---- ReplayCompiles ---- */

static const char *refuse_level(Arena *arena, uint8_t level)
{
    const char *lack = nullptr;
    if (level == OPTIMIZED_LEVEL)
        lack = flags.TieredStopAtLevel < OPTIMIZED_LEVEL ? "C2" : nullptr;
    else if (!flags.UseCompiler || (is_high_only && !flags_was_given("TieredCompilation")))
        lack = "C1";
    else if (!flags.TieredCompilation)
        lack = "TieredCompilation";
    return lack ? arena_format(arena, "compilation level %u requires %s", level, lack) : nullptr;
}

[[noreturn]] static void replay_and_exit(void)
{
    ReplayOptions options = { .reading.refuse_level = refuse_level,
                              .ir_after = flags.PrintIR ? "all" : nullptr,
                              .prints_compilation = flags.PrintCompilation,
                              .prints_code = flags.PrintAssembly,
                              .prints_inlining = flags.PrintInlining,
                              .times_passes = flags.CITime,
                              .verifies = flags.VerifyIR };
    exit(replay_file(flags.ReplayDataFile, &options) == REPLAY_IDENTICAL ? 0 : 1);
}

bool jit_settle_flags(void)
{
    SCRATCH_ARENA(arena);
    const char *complaint = find_bad_value(&arena);
    if (!complaint)
        complaint = processor_settle_features(&arena);
    if (!complaint && vm_is_portable && flags.CheckJNICalls)
        complaint = "the portable VM does not support -Xcheck:jni";
    if (complaint)
        fprintf(stderr, "Error: %s\n", complaint);
    if (complaint || !has_unlocked_what_it_uses())
        return false;
    llvm_settle_flags();
    if (vm_is_portable) {
        flags.UseCompiler = false;
        flags.UseInterpreter = true;
        flags.TieredStopAtLevel = INTERPRETED_LEVEL;
    }
    choose_compilers();
    if (flags.ReplayCompiles)
        replay_and_exit();
    if (!flags.UseInterpreter)
        flags.BackgroundCompilation = false;
    bool is_accepted =
        compile_commands_load() &&
        (!flags.CompilerDirectivesFile || directives_add_file(flags.CompilerDirectivesFile, stdout) >= 0);
    fflush(stdout);
    return is_accepted;
}

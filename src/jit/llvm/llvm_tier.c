#include "jit/llvm/llvm_tier.h"

#include "base/flags.h"
#include "base/variant.h"
#include "base/warning.h"
#include "compiler/llvm/llvm.h"
#include "jit/archived/archived_code.h"
#include "jit/policy.h"
#include "jit/replay_data.h"
#include "jit/tiering.h"
#include "object/agent_events.h"
#include "object/upcalls.h"

constexpr int32_t NEVER = INT32_MAX;

/* Counting goes on in steps of this many, so that the queue knows what is most urgent. */
constexpr int32_t COUNTING_STEP = 1000;
constexpr uint32_t FIRST_EXIT_ALLOWANCE = 200;
constexpr uint32_t RECOMPILATION_LIMIT = 12;

/* Beside the optimizer, LLVM gets a method only if each call goes round its loops this often. */
constexpr uint32_t LOOPS_PER_CALL = 64;

#if defined(__x86_64__)
constexpr LlvmTarget OWN_TARGET = LLVM_X86_64;
#elif defined(__aarch64__)
constexpr LlvmTarget OWN_TARGET = LLVM_AARCH64;
#else
constexpr LlvmTarget OWN_TARGET = LLVM_NONE;
#endif

static _Atomic bool has_helper_failed;

void llvm_settle_flags(void)
{
    if (flags.UseLLVM && OWN_TARGET == LLVM_NONE)
        warn_user("-XX:+UseLLVM is ignored: this processor's code cannot be linked yet");
    flags.UseLLVM &=
        flags.UseCompiler && flags.TieredStopAtLevel >= OPTIMIZED_LEVEL && OWN_TARGET != LLVM_NONE;
    if (flags.LLVMHelper)
        llvm_helper_path = flags.LLVMHelper;
    llvm_helper_seconds = (uint32_t)flags.LLVMTimeLimit;
}

bool llvm_is_only_compiler(void)
{
    return vm_is_portable && flags.UseLLVM;
}

static uint32_t scaled(int64_t threshold)
{
    double value = (double)threshold * flags.CompileThresholdScaling;
    return value < NEVER ? (uint32_t)value : NEVER;
}

static int32_t step_towards(int64_t threshold)
{
    return scaled(threshold) < COUNTING_STEP ? (int32_t)scaled(threshold) : COUNTING_STEP;
}

void llvm_prepare_body(MethodBody *body)
{
    body->calls_until_hot = body->code.bytes ? step_towards(flags.LLVMInvocationThreshold) : NEVER;
    body->loops_until_hot = step_towards(flags.LLVMBackEdgeThreshold);
}

static void request(Thread *thread, MethodBody *body, int32_t loop)
{
    if (!has_helper_failed && !agents_exist && policy_permits(body, OPTIMIZED_LEVEL))
        policy_request(thread, body, OPTIMIZED_LEVEL, loop);
}

static bool installs_archived(Thread *thread, MethodBody *body, int32_t loop)
{
    constexpr uint8_t ATTEMPT_LIMIT = 16;
    ArchivedTiering *archived = &body->tiering->archived;
    if (archived->attempts >= ATTEMPT_LIMIT || !archived_code_is_wanted())
        return false;
    ArchivedVerdict verdict = archived_code_install(thread, body, loop);
    archived->attempts += verdict != ARCHIVED_INSTALLED;
    return verdict == ARCHIVED_INSTALLED;
}

/* The version for running loops can be entered at any of them, so it is always asked for as that of bci 0. */
void llvm_note_heat(Thread *thread, MethodBody *body, int32_t loop)
{
    MethodTiering *tiering = tiering_of(body);
    bool is_call = loop == NORMAL_ENTRY;
    uint32_t *count = is_call ? &tiering->calls : &tiering->loops;
    int64_t threshold = is_call ? flags.LLVMInvocationThreshold : flags.LLVMBackEdgeThreshold;
    *(is_call ? &body->calls_until_hot : &body->loops_until_hot) = body->code.bytes ? COUNTING_STEP : NEVER;
    *count += *count < NEVER ? COUNTING_STEP : 0;
    if ((is_call ? tiering->optimized : tiering->loop_versions) || !body->code.bytes ||
        installs_archived(thread, body, is_call ? loop : 0))
        return;
    if (*count >= scaled(threshold) && (is_call || !(tiering->loopless_levels >> OPTIMIZED_LEVEL)))
        request(thread, body, is_call ? loop : 0);
}

CodeAddress jit_loop_handler(const MethodBody *body)
{
    const InstalledCode *code =
        vm_is_portable && body->tiering && !agents_exist ? body->tiering->loop_versions : nullptr;
    return code ? code->start : nullptr;
}

/* What the interpreter has resolved since is worth another compilation once it has been reached often. */
void jit_note_unresolved_exit(Thread *thread, MethodBody *body)
{
    MethodTiering *tiering = body->tiering;
    if (!tiering || tiering->recompilations >= RECOMPILATION_LIMIT ||
        ++tiering->llvm_exits != FIRST_EXIT_ALLOWANCE << tiering->recompilations)
        return;
    tiering->recompilations++;
    if (tiering->optimized)
        request(thread, body, NORMAL_ENTRY);
    if (tiering->loop_versions && vm_is_portable)
        request(thread, body, 0);
}

LlvmTarget llvm_target_for(const MethodBody *body, int32_t entry_bci)
{
    const MethodTiering *tiering = body->tiering;
    bool suits = entry_bci == NORMAL_ENTRY && tiering && tiering->profile && !tiering->is_declined_by_llvm &&
                 tiering->profile->backedges / LOOPS_PER_CALL > tiering->profile->invocations &&
                 !has_helper_failed && !agents_exist;
    return flags.UseLLVM && (vm_is_portable || suits) ? OWN_TARGET : LLVM_NONE;
}

void llvm_note_failure(const CompileTask *task)
{
    const char *failure = task->compilation->failure;
    task->body->tiering->is_declined_by_llvm = true;
    if (strncmp(failure, LLVM_HELPER_FAILURE, strlen(LLVM_HELPER_FAILURE)) != 0 ||
        atomic_exchange(&has_helper_failed, true))
        return;
    SCRATCH_ARENA(arena);
    const char *path = replay_data_numbered_path(&arena, task->id);
    bool is_saved = !strstr(failure, "cannot be started") && replay_data_save(task, path) == 0;
    warn_user("%s. The program goes on without it.%s%s", failure, is_saved ? " The replay file is " : "",
              is_saved ? path : "");
}

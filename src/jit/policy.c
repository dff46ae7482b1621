/*
 * policy.c: a method goes from the interpreter to level 2, which only counts, to level 3, which profiles,
 * and to level 4. Most compiled methods never leave level 2, so they never pay for a profile.
 *
 * Every level but 1 and 4 runs down the body's two countdowns. Compiled code that finds the call countdown
 * negative lets the interpreter take the call, so both arrive at jit_method_is_hot. The loop countdown is
 * also baseline code's safepoint poll, so it is never wound up far.
 */
#include "jit/policy.h"

#include "base/flags.h"
#include "code/stack_walker.h"
#include "jit/compile.h"
#include "jit/native_entries.h"
#include "jit/queue.h"
#include "jit/report.h"
#include "jit/retirement.h"
#include "jit/routine_stubs.h"
#include "jit/tiering.h"
#include "object/upcalls.h"

#include <stdlib.h>

constexpr uint32_t NEVER = INT32_MAX;
constexpr uint32_t LONGEST_LOOP_COUNTDOWN = 2000;

/* While a method waits for the optimizer, its counts still say how urgent it is. */
constexpr uint32_t QUEUED_CALL_COUNTDOWN = 2000;

/* Under -Xcomp: enough runs to resolve what is used, before optimizing. */
constexpr uint32_t EAGER_PROFILE_CALLS = 100;

typedef struct {
    uint32_t calls;
    uint32_t loops;
} Threshold;

static Threshold to_compile;
static Threshold to_profile;
static Threshold to_optimize;
static Threshold to_optimize_with_loops;
static uint8_t first_level;
static uint8_t highest_level;

/* ---- Start-up ---- */

static uint32_t scaled(int64_t threshold)
{
    double factor = flags.CompileThresholdScaling ? strtod(flags.CompileThresholdScaling, nullptr) : 1;
    double value = (double)threshold * factor;
    return value >= NEVER ? NEVER : value > 0 ? (uint32_t)value : 0;
}

void jit_initialize(void)
{
    if (!flags.TieredCompilation || flags.TieredStopAtLevel > OPTIMIZED_LEVEL)
        flags.TieredStopAtLevel = OPTIMIZED_LEVEL;
    if (flags.TieredStopAtLevel <= INTERPRETED_LEVEL)
        flags.UseCompiler = false;
    highest_level = (uint8_t)flags.TieredStopAtLevel;
    to_compile = (Threshold){ scaled(flags.Tier2InvocationThreshold), scaled(flags.Tier2BackEdgeThreshold) };
    to_profile = (Threshold){ scaled(flags.Tier3InvocationThreshold), scaled(flags.Tier3BackEdgeThreshold) };
    to_optimize = (Threshold){ scaled(flags.Tier4InvocationThreshold), scaled(flags.Tier4BackEdgeThreshold) };
    to_optimize_with_loops =
        (Threshold){ scaled(flags.Tier4MinInvocationThreshold), scaled(flags.Tier4CompileThreshold) };
    if (!flags.UseInterpreter) {
        flags.BackgroundCompilation = false;
        to_compile = (Threshold){};
        to_profile = (Threshold){};
        if (to_optimize.calls > EAGER_PROFILE_CALLS)
            to_optimize.calls = EAGER_PROFILE_CALLS;
    }
    first_level = to_profile.calls == 0 || !flags.TieredCompilation ? PROFILING_LEVEL : COUNTING_LEVEL;
    if (first_level > highest_level)
        first_level = highest_level;
}

void jit_start(Thread *)
{
    report_start();
    if (flags.UseCompiler && flags.DeoptimizeALot)
        queue_start_deoptimizing();
}

void jit_prepare_body(MethodBody *body)
{
    bool is_compilable = flags.UseCompiler;
    body->calls_until_hot = (int32_t)(is_compilable ? to_compile.calls : NEVER);
    body->loops_until_hot = (int32_t)(is_compilable ? to_compile.loops : NEVER);
}

/* ---- Counting ---- */

static uint32_t add_up_to_never(uint32_t count, int64_t more)
{
    int64_t sum = count + (more > 0 ? more : 0);
    return sum > NEVER ? NEVER : (uint32_t)sum;
}

static void collect_counts(MethodBody *body, MethodTiering *tiering)
{
    Countdowns now = { body->calls_until_hot, body->loops_until_hot };
    tiering->calls = add_up_to_never(tiering->calls, (int64_t)tiering->wound.calls - now.calls);
    tiering->loops = add_up_to_never(tiering->loops, (int64_t)tiering->wound.loops - now.loops);
    tiering->wound = now;
}

static void restart_counts(MethodTiering *tiering)
{
    tiering->calls = 0;
    tiering->loops = 0;
}

static void wind(MethodBody *body, MethodTiering *tiering, uint32_t calls, uint32_t loops)
{
    tiering->wound = (Countdowns){ (int32_t)calls, (int32_t)loops };
    body->calls_until_hot = (int32_t)calls;
    body->loops_until_hot = (int32_t)loops;
}

static uint32_t remaining(uint32_t threshold, uint32_t count)
{
    return threshold > count ? threshold - count : 0;
}

static uint8_t baseline_level(const MethodTiering *tiering)
{
    const InstalledCode *code = tiering->baseline;
    return code ? code->level : INTERPRETED_LEVEL;
}

static bool can_optimize(const MethodTiering *tiering)
{
    return highest_level == OPTIMIZED_LEVEL && !tiering->cannot_optimize;
}

static uint32_t calls_until_next_step(const MethodTiering *tiering)
{
    uint8_t level = baseline_level(tiering);
    if (tiering->optimized || (level != INTERPRETED_LEVEL && level >= highest_level) || level == PLAIN_LEVEL)
        return NEVER;
    if (level == INTERPRETED_LEVEL)
        return to_compile.calls;
    if (level == COUNTING_LEVEL)
        return remaining(to_profile.calls, tiering->calls);
    if (tiering->is_queued)
        return QUEUED_CALL_COUNTDOWN;
    bool loops_enough = tiering->calls + tiering->loops >= to_optimize_with_loops.loops;
    return remaining(loops_enough ? to_optimize_with_loops.calls : to_optimize.calls, tiering->calls);
}

static void wind_for_next_step(MethodBody *body, MethodTiering *tiering)
{
    uint32_t loops =
        to_optimize.loops / 4 < LONGEST_LOOP_COUNTDOWN ? to_optimize.loops / 4 : LONGEST_LOOP_COUNTDOWN;
    wind(body, tiering, tiering->cannot_compile ? NEVER : calls_until_next_step(tiering), loops);
}

/* ---- Steps ---- */

/* `loop` is a loop header that the code must have an entry for, or NORMAL_ENTRY. */
static void compile_baseline(Thread *thread, MethodBody *body, uint8_t level, int32_t loop)
{
    MethodTiering *tiering = body->tiering;
    if (tiering->cannot_compile || atomic_exchange(&tiering->is_compiling, true))
        return;
    if (level != baseline_level(tiering))
        restart_counts(tiering);
    if (compile_method(thread, body, level, loop) == COMPILE_FAILED)
        tiering->cannot_compile = true;
    tiering->is_compiling = false;
    code_sweep_if_worthwhile(thread);
}

static uint8_t level_to_start_at(const MethodTiering *tiering)
{
    if (tiering->cannot_optimize)
        return PLAIN_LEVEL;
    return tiering->profile && tiering->recompilations > 0 ? PROFILING_LEVEL : first_level;
}

static void request_optimization(Thread *thread, MethodBody *body, int32_t loop)
{
    MethodTiering *tiering = body->tiering;
    if (!atomic_exchange(loop == NORMAL_ENTRY ? &tiering->is_queued : &tiering->is_loop_queued, true))
        queue_add(thread, body, loop);
}

static bool deserves_optimizing(const MethodTiering *tiering)
{
    return tiering->calls >= to_optimize.calls ||
           (tiering->calls >= to_optimize_with_loops.calls &&
            tiering->calls + tiering->loops >= to_optimize_with_loops.loops);
}

static void take_next_step(Thread *thread, MethodBody *body, int32_t loop)
{
    MethodTiering *tiering = body->tiering;
    uint8_t level = baseline_level(tiering);
    if (level == INTERPRETED_LEVEL) {
        if (!tiering->optimized || loop != NORMAL_ENTRY)
            compile_baseline(thread, body, level_to_start_at(tiering), loop);
    } else if (level == PLAIN_LEVEL || level == highest_level) {
        return;
    } else if (highest_level == OPTIMIZED_LEVEL && !can_optimize(tiering)) {
        compile_baseline(thread, body, PLAIN_LEVEL, loop);
    } else if (level == COUNTING_LEVEL) {
        if (tiering->calls >= to_profile.calls || tiering->loops >= to_profile.loops)
            compile_baseline(thread, body, PROFILING_LEVEL, loop);
    } else if (!tiering->optimized && deserves_optimizing(tiering)) {
        request_optimization(thread, body, NORMAL_ENTRY);
    }
}

void jit_method_is_hot(Thread *thread, MethodBody *body)
{
    if (!flags.UseCompiler || !body->code.bytes || body->method->is_leaf_routine) {
        body->calls_until_hot = NEVER;
        if (flags.UseCompiler && !body->method->is_leaf_routine)
            native_entry_install(body->method);
        return;
    }
    MethodTiering *tiering = tiering_of(body);
    collect_counts(body, tiering);
    take_next_step(thread, body, NORMAL_ENTRY);
    wind_for_next_step(body, tiering);
}

/* ---- Loops ---- */

static CodeAddress optimized_loop_entry(const MethodTiering *tiering, uint32_t bci)
{
    for (const InstalledCode *code = tiering->loop_versions; code; code = code->next_loop_version) {
        if (code->entry_bci == (int32_t)bci && code->state == CODE_IN_USE)
            return code->start;
    }
    return nullptr;
}

static CodeAddress baseline_loop_entry(const MethodTiering *tiering, uint32_t bci)
{
    const InstalledCode *code = tiering->baseline;
    if (!code)
        return nullptr;
    VECTOR_FOR_EACH (entry, &code->entries) {
        if (entry->bci == bci && !entry->is_handler)
            return code->start + entry->offset;
    }
    return nullptr;
}

/* Only a frame that has stayed in its loops for long gains from code of its own. */
static bool deserves_loop_version(const MethodTiering *tiering)
{
    return baseline_level(tiering) == PROFILING_LEVEL && can_optimize(tiering) &&
           !tiering->cannot_optimize_loops && tiering->loops >= to_optimize.loops &&
           !(tiering->is_queued && tiering->loops / 256 < tiering->calls);
}

CodeAddress jit_loop_is_hot(Thread *thread, MethodBody *body, uint32_t bci)
{
    if (!flags.UseCompiler) {
        body->loops_until_hot = NEVER;
        return nullptr;
    }
    MethodTiering *tiering = tiering_of(body);
    collect_counts(body, tiering);
    if (!optimized_loop_entry(tiering, bci)) {
        take_next_step(thread, body, (int32_t)bci);
        if (tiering->baseline && !baseline_loop_entry(tiering, bci) &&
            tiering->baseline_recompilations < UINT8_MAX) {
            tiering->baseline_recompilations++;
            compile_baseline(thread, body, baseline_level(tiering), (int32_t)bci);
        } else if (deserves_loop_version(tiering)) {
            request_optimization(thread, body, (int32_t)bci);
        }
    }
    wind_for_next_step(body, tiering);
    CodeAddress entry = optimized_loop_entry(tiering, bci);
    return entry ? entry : baseline_loop_entry(tiering, bci);
}

void routine_LOOP_IS_HOT(Thread *thread)
{
    FrameAnchor *top = &thread->head.top;
    const InstalledCode *code = code_find(top->pc);
    const InstalledSite *site = code_site(code, top->pc);
    thread_poll(thread);
    if (site->stack_depth > 0) {
        collect_counts(code->body, code->body->tiering);
        take_next_step(thread, code->body, NORMAL_ENTRY);
        wind_for_next_step(code->body, code->body->tiering);
        return;
    }
    CodeAddress entry = jit_loop_is_hot(thread, code->body, site->bci);
    if (entry && code_find(entry) != code) {
        top->pc = entry;
        top->registers = nullptr;
    }
}

/* ---- Setbacks ---- */

/* An exit is cheap, so baseline code is replaced only when its exits have cost as much as that would. */
static uint32_t exit_allowance(const MethodBody *body, const MethodTiering *tiering)
{
    uint32_t doublings = tiering->baseline_recompilations < 16 ? tiering->baseline_recompilations / 2 : 16;
    return (4 + body->code.length / 16) << doublings;
}

void policy_note_lost_code(const InstalledCode *code)
{
    MethodTiering *tiering = code->body->tiering;
    restart_counts(tiering);
    wind_for_next_step(code->body, tiering);
}

static void give_up_optimized(InstalledCode *code)
{
    HOLD(&code_lock);
    MethodTiering *tiering = code->body->tiering;
    if (code->state != CODE_IN_USE)
        return;
    code_retire(code, "uncommon trap");
    if (tiering->recompilations < UINT8_MAX)
        tiering->recompilations++;
    if (tiering->recompilations > flags.PerMethodRecompilationCutoff || tiering->recompilations == UINT8_MAX)
        tiering->cannot_optimize = true;
    policy_note_lost_code(code);
}

void policy_note_exit(Thread *thread, InstalledCode *code)
{
    MethodBody *body = code->body;
    MethodTiering *tiering = body->tiering;
    if (code_is_optimized(code)) {
        give_up_optimized(code);
    } else if (code->state == CODE_IN_USE && ++code->exits > exit_allowance(body, tiering)) {
        if (tiering->baseline_recompilations < UINT8_MAX)
            tiering->baseline_recompilations++;
        compile_baseline(thread, body, code->level, NORMAL_ENTRY);
    }

    /* The frame returns to compiled code at its next loop header. */
    collect_counts(body, tiering);
    wind(body, tiering, (uint32_t)(tiering->wound.calls > 0 ? tiering->wound.calls : 0), 0);
}

void policy_note_optimizer_done(MethodBody *body, int32_t entry_bci)
{
    MethodTiering *tiering = body->tiering;
    *(entry_bci == NORMAL_ENTRY ? &tiering->is_queued : &tiering->is_loop_queued) = false;
    if (entry_bci != NORMAL_ENTRY || tiering->optimized)
        tiering->loops = 0;
    wind_for_next_step(body, tiering);
}

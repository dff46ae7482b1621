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
#include "jit/archived/archived_code.h"
#include "jit/compile.h"
#include "jit/control/commands.h"
#include "jit/control/control.h"
#include "jit/eviction.h"
#include "jit/llvm/llvm_tier.h"
#include "jit/native_entries.h"
#include "jit/queue.h"
#include "jit/report.h"
#include "jit/retirement.h"
#include "jit/routine_stubs.h"
#include "jit/tiering.h"
#include "object/upcalls.h"

constexpr uint32_t NEVER = INT32_MAX;
constexpr uint32_t LONGEST_LOOP_COUNTDOWN = 2000;

/* While a method waits for the optimizer, its counts still say how urgent it is. */
constexpr uint32_t QUEUED_CALL_COUNTDOWN = 2000;

/* Under -Xcomp: enough runs to resolve what is used, before optimizing. */
constexpr uint32_t EAGER_PROFILE_CALLS = 100;

/* Archived code is tried when a method first gets hot, and then after twice as many calls each time. */
constexpr uint8_t ARCHIVE_ATTEMPTS = 12;
constexpr int32_t FIRST_PATIENCE = 32;
constexpr int32_t LOOPS_PER_CALL = 16;

typedef struct {
    uint32_t calls;
    uint32_t loops;
} Threshold;

typedef struct {
    Threshold to_compile;
    Threshold to_profile;
    Threshold to_optimize;
    Threshold to_optimize_with_loops;
} Thresholds;

/* One decision about one method. */
typedef struct {
    Thread *thread;
    MethodBody *body;
    MethodTiering *tiering;
    Thresholds limits;
} Step;

static Thresholds usual_thresholds;
static uint8_t first_level;
static uint8_t highest_level;
static bool uses_archived_code;

/* ---- Thresholds ---- */

static uint32_t scaled(int64_t threshold, double factor)
{
    double value = (double)threshold * factor;
    return value >= NEVER ? NEVER : value > 0 ? (uint32_t)value : 0;
}

static Thresholds scale_thresholds(double factor)
{
    Thresholds limits = {
        { scaled(flags.Tier2InvocationThreshold, factor), scaled(flags.Tier2BackEdgeThreshold, factor) },
        { scaled(flags.Tier3InvocationThreshold, factor), scaled(flags.Tier3BackEdgeThreshold, factor) },
        { scaled(flags.Tier4InvocationThreshold, factor), scaled(flags.Tier4BackEdgeThreshold, factor) },
        { scaled(flags.Tier4MinInvocationThreshold, factor), scaled(flags.Tier4CompileThreshold, factor) },
    };
    if (!flags.UseInterpreter) {
        limits.to_compile = (Threshold){};
        limits.to_profile = (Threshold){};
        if (limits.to_optimize.calls > EAGER_PROFILE_CALLS)
            limits.to_optimize.calls = EAGER_PROFILE_CALLS;
    }
    return limits;
}

static Thresholds thresholds_of(const Method *method)
{
    const OptionValue *factor = compile_commands_find(method, OPTION_THRESHOLD_SCALING);
    return factor ? scale_thresholds(flags.CompileThresholdScaling * factor->real) : usual_thresholds;
}

static Step step_for(Thread *thread, MethodBody *body)
{
    return (Step){ thread, body, tiering_of(body), thresholds_of(body->method) };
}

void jit_initialize(void)
{
    highest_level = (uint8_t)flags.TieredStopAtLevel;
    usual_thresholds = scale_thresholds(flags.CompileThresholdScaling);
    bool skips_counting = usual_thresholds.to_profile.calls == 0 || !flags.TieredCompilation;
    first_level = skips_counting ? PROFILING_LEVEL : COUNTING_LEVEL;
    if (first_level > highest_level)
        first_level = highest_level;
    uses_archived_code = archived_code_is_wanted();
}

void jit_start(Thread *)
{
    report_start();
    if (flags.UseCompiler && flags.DeoptimizeALot)
        queue_start_deoptimizing();
}

void jit_prepare_body(MethodBody *body)
{
    if (flags.PrintUnmatchedCompileCommands)
        compile_commands_note_method(body->method);
    bool compiles = flags.UseCompiler;
    Threshold to_compile = thresholds_of(body->method).to_compile;
    body->calls_until_hot = (int32_t)(compiles ? to_compile.calls : NEVER);
    body->loops_until_hot = (int32_t)(compiles ? to_compile.loops : NEVER);
    if (llvm_is_only_compiler())
        llvm_prepare_body(body);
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
    int64_t effort = (int64_t)tiering->wound.calls - now.calls +
                     ((int64_t)tiering->wound.loops - now.loops) / LOOPS_PER_CALL;
    tiering->archived.patience =
        effort < tiering->archived.patience ? tiering->archived.patience - (int32_t)effort : 0;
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
    return highest_level == OPTIMIZED_LEVEL && !tiering_forbids(tiering, OPTIMIZED_LEVEL);
}

static bool can_compile(const MethodTiering *tiering)
{
    return (tiering->forbidden_levels & BASELINE_LEVELS) != BASELINE_LEVELS;
}

/* A method that the baseline compiler may not touch is optimized with no profile. */
static bool awaits_optimizer(const MethodTiering *tiering)
{
    uint8_t level = baseline_level(tiering);
    return can_optimize(tiering) && level != PLAIN_LEVEL &&
           (level == PROFILING_LEVEL || !can_compile(tiering));
}

/* Code that starts at the method's entry knows more than a loop version, so that is not relied on
 * for long. */
static uint32_t calls_with_loops(const Step *step)
{
    constexpr uint32_t HASTE = 32;
    uint32_t calls = step->limits.to_optimize_with_loops.calls;
    return step->tiering->loop_versions ? calls / HASTE : calls;
}

static uint32_t calls_until_next_step(const Step *step)
{
    const MethodTiering *tiering = step->tiering;
    const Thresholds *limits = &step->limits;
    uint8_t level = baseline_level(tiering);
    if (tiering->optimized || level >= highest_level || level == PLAIN_LEVEL)
        return NEVER;
    if (awaits_optimizer(tiering)) {
        if (tiering->is_queued)
            return QUEUED_CALL_COUNTDOWN;
        bool loops_enough = tiering->calls + tiering->loops >= limits->to_optimize_with_loops.loops;
        return remaining(loops_enough ? calls_with_loops(step) : limits->to_optimize.calls, tiering->calls);
    }
    if (!can_compile(tiering))
        return NEVER;
    if (level == INTERPRETED_LEVEL)
        return add_up_to_never(limits->to_compile.calls, eviction_penalty(tiering));
    return level == COUNTING_LEVEL ? remaining(limits->to_profile.calls, tiering->calls) : 0;
}

static void wind_for_next_step(const Step *step)
{
    uint32_t loops = step->limits.to_optimize.loops / 4;
    uint32_t calls = calls_until_next_step(step);
    uint32_t patience = (uint32_t)step->tiering->archived.patience;
    wind(step->body, step->tiering,
         patience && patience < calls && !step->tiering->optimized ? patience : calls,
         loops < LONGEST_LOOP_COUNTDOWN ? loops : LONGEST_LOOP_COUNTDOWN);
}

/* ---- Steps ---- */

bool policy_permits(MethodBody *body, uint8_t level)
{
    MethodTiering *tiering = tiering_of(body);
    if (tiering_forbids(tiering, level))
        return false;
    if (control_allows(body->method, level))
        return true;
    if (!tiering->forbidden_levels)
        report_exclusion(body->method);
    tiering->forbidden_levels |= 1 << level;
    return false;
}

static void note_verdict(Thread *thread, MethodBody *body, uint8_t level, int32_t loop,
                         CompileVerdict verdict)
{
    MethodTiering *tiering = body->tiering;
    bool is_hopeless = verdict == COMPILE_FAILED || verdict == COMPILE_CRASHED;
    if (verdict == COMPILE_NO_ROOM)
        is_hopeless = !eviction_make_room(thread, tiering);
    if (!is_hopeless)
        return;
    if (level != OPTIMIZED_LEVEL)
        tiering->forbidden_levels |= BASELINE_LEVELS;
    if (level == OPTIMIZED_LEVEL && loop != NORMAL_ENTRY && verdict != COMPILE_CRASHED)
        tiering->loopless_levels |= 1 << OPTIMIZED_LEVEL;
    else
        tiering->forbidden_levels |= 1 << OPTIMIZED_LEVEL;
}

/* `loop` is a loop header that the code must have an entry for, or NORMAL_ENTRY. */
static void compile_baseline(const Step *step, uint8_t level, int32_t loop)
{
    MethodTiering *tiering = step->tiering;
    if (loop != NORMAL_ENTRY && tiering->loopless_levels >> level & 1)
        return;
    if (!policy_permits(step->body, level))
        level = PLAIN_LEVEL;
    if (!policy_permits(step->body, level))
        tiering->forbidden_levels |= BASELINE_LEVELS;
    if (!can_compile(tiering) || queue_is_locked() || atomic_exchange(&tiering->is_compiling, true))
        return;
    if (level != baseline_level(tiering))
        restart_counts(tiering);
    CompileVerdict verdict = compile_method(step->thread, step->body, level, loop);
    tiering->is_compiling = false;
    note_verdict(step->thread, step->body, level, loop, verdict);
    code_sweep_if_worthwhile(step->thread);
}

static uint8_t level_to_start_at(const MethodTiering *tiering)
{
    if (tiering_forbids(tiering, OPTIMIZED_LEVEL))
        return PLAIN_LEVEL;
    return tiering->profile && highest_level >= PROFILING_LEVEL ? PROFILING_LEVEL : first_level;
}

void policy_request(Thread *thread, MethodBody *body, uint8_t level, int32_t loop)
{
    MethodTiering *tiering = tiering_of(body);
    if (!atomic_exchange(loop == NORMAL_ENTRY ? &tiering->is_queued : &tiering->is_loop_queued, true))
        queue_add(thread, body, level, loop,
                  !control_is_on(body->method, level, OPTION_BACKGROUND, flags.BackgroundCompilation));
}

static void request_optimization(const Step *step, int32_t loop)
{
    step->tiering->may_be_postponed = step->tiering->postponements <= step->tiering->recompilations;
    if (policy_permits(step->body, OPTIMIZED_LEVEL))
        policy_request(step->thread, step->body, OPTIMIZED_LEVEL, loop);
}

static bool deserves_optimizing(const Step *step)
{
    const MethodTiering *tiering = step->tiering;
    return tiering->calls >= step->limits.to_optimize.calls ||
           (tiering->calls >= calls_with_loops(step) &&
            tiering->calls + tiering->loops >= step->limits.to_optimize_with_loops.loops);
}

static void try_archived_code(const Step *step)
{
    ArchivedTiering *archived = &step->tiering->archived;
    if (!uses_archived_code || archived->patience || archived->attempts >= ARCHIVE_ATTEMPTS ||
        step->tiering->optimized || !can_optimize(step->tiering))
        return;
    ArchivedVerdict verdict = archived_code_install(step->thread, step->body, NORMAL_ENTRY);
    if (verdict == ARCHIVED_NOT_YET)
        archived->patience = FIRST_PATIENCE << archived->attempts++;
    else
        archived->attempts = verdict == ARCHIVED_NONE ? ARCHIVE_ATTEMPTS : 0;
}

static void try_archived_loop(const Step *step, int32_t loop)
{
    ArchivedTiering *archived = &step->tiering->archived;
    if (uses_archived_code && archived->loop_attempts < 2 * ARCHIVE_ATTEMPTS && flags.UseOnStackReplacement &&
        can_optimize(step->tiering))
        archived->loop_attempts += archived_code_install(step->thread, step->body, loop) != ARCHIVED_NONE;
}

static void take_next_step(const Step *step, int32_t loop)
{
    const MethodTiering *tiering = step->tiering;
    try_archived_code(step);
    uint8_t level = baseline_level(tiering);
    if (level == PLAIN_LEVEL || level >= highest_level)
        return;
    if (awaits_optimizer(tiering)) {
        if (!tiering->optimized && deserves_optimizing(step))
            request_optimization(step, NORMAL_ENTRY);
    } else if (level == INTERPRETED_LEVEL) {
        if ((!tiering->optimized || loop != NORMAL_ENTRY) &&
            (uint64_t)tiering->calls + tiering->loops >= eviction_penalty(tiering))
            compile_baseline(step, level_to_start_at(tiering), loop);
    } else if (highest_level == OPTIMIZED_LEVEL && !can_optimize(tiering)) {
        compile_baseline(step, PLAIN_LEVEL, loop);
    } else if (tiering->calls >= step->limits.to_profile.calls ||
               tiering->loops >= step->limits.to_profile.loops) {
        compile_baseline(step, PROFILING_LEVEL, loop);
    }
}

/* An old version's running frames finish in the interpreter. */
static bool is_compilable(const MethodBody *body)
{
    return flags.UseCompiler && !body->has_breakpoints &&
           class_current(body->method->holder) == body->method->holder;
}

void jit_method_is_hot(Thread *thread, MethodBody *body)
{
    if (llvm_is_only_compiler()) {
        llvm_note_heat(thread, body, NORMAL_ENTRY);
        return;
    }
    if (!is_compilable(body) || !body->code.bytes || body->method->is_leaf_routine) {
        body->calls_until_hot = NEVER;
        if (is_compilable(body) && !body->method->is_leaf_routine)
            native_entry_install(body->method);
        return;
    }
    Step step = step_for(thread, body);
    collect_counts(body, step.tiering);
    take_next_step(&step, NORMAL_ENTRY);
    wind_for_next_step(&step);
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
static bool deserves_loop_version(const Step *step)
{
    const MethodTiering *tiering = step->tiering;
    return awaits_optimizer(tiering) && !(tiering->loopless_levels >> OPTIMIZED_LEVEL) &&
           flags.UseOnStackReplacement && tiering->loops >= step->limits.to_optimize.loops &&
           !(tiering->is_queued && tiering->loops / 256 < tiering->calls);
}

CodeAddress jit_loop_is_hot(Thread *thread, MethodBody *body, uint32_t bci)
{
    if (llvm_is_only_compiler()) {
        llvm_note_heat(thread, body, (int32_t)bci);
        return nullptr;
    }
    if (!is_compilable(body)) {
        body->loops_until_hot = NEVER;
        return nullptr;
    }
    Step step = step_for(thread, body);
    MethodTiering *tiering = step.tiering;
    collect_counts(body, tiering);

    /* A loop version may be the method's only code, if it is archived. Each new frame must not need it. */
    if (optimized_loop_entry(tiering, bci))
        take_next_step(&step, NORMAL_ENTRY);
    else
        try_archived_loop(&step, (int32_t)bci);
    if (!optimized_loop_entry(tiering, bci)) {
        take_next_step(&step, (int32_t)bci);
        if (tiering->baseline && !baseline_loop_entry(tiering, bci) &&
            tiering->baseline_recompilations < UINT8_MAX) {
            tiering->baseline_recompilations++;
            compile_baseline(&step, baseline_level(tiering), (int32_t)bci);
        } else if (deserves_loop_version(&step)) {
            request_optimization(&step, (int32_t)bci);
        }
    }
    wind_for_next_step(&step);
    if (!flags.UseOnStackReplacement)
        return nullptr;
    CodeAddress entry = optimized_loop_entry(tiering, bci);
    return entry ? entry : baseline_loop_entry(tiering, bci);
}

void routine_LOOP_IS_HOT(Thread *thread)
{
    FrameAnchor *top = &thread->head.top;
    const InstalledCode *code = code_find(top->pc);
    const InstalledSite *site = code_site(code, top->pc);
    routine_POLL(thread);
    if (thread_has_exception(thread))
        return;
    if (site->stack_depth > 0) {
        Step step = step_for(thread, code->body);
        collect_counts(code->body, step.tiering);
        take_next_step(&step, NORMAL_ENTRY);
        wind_for_next_step(&step);
        return;
    }
    CodeAddress entry = jit_loop_is_hot(thread, code->body, site->bci);
    /* A debugger may have invalidated the code meanwhile, to have this frame interpreted. */
    if (entry && code_find(entry) != code && code->state != CODE_INVALID) {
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

void policy_start_over(MethodBody *body)
{
    Step step = step_for(nullptr, body);
    restart_counts(step.tiering);
    wind_for_next_step(&step);
}

void policy_note_lost_code(const InstalledCode *code)
{
    policy_start_over(code->body);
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
        tiering->forbidden_levels |= 1 << OPTIMIZED_LEVEL;
    policy_note_lost_code(code);
}

void policy_note_exit(Thread *thread, InstalledCode *code)
{
    Step step = step_for(thread, code->body);
    MethodTiering *tiering = step.tiering;
    if (code_is_optimized(code)) {
        give_up_optimized(code);
    } else if (code->state == CODE_IN_USE && ++code->exits > exit_allowance(step.body, tiering)) {
        if (tiering->baseline_recompilations < UINT8_MAX)
            tiering->baseline_recompilations++;
        compile_baseline(&step, code->level, NORMAL_ENTRY);
    }

    /* The frame returns to compiled code at its next loop header. */
    collect_counts(step.body, tiering);
    wind(step.body, tiering, (uint32_t)(tiering->wound.calls > 0 ? tiering->wound.calls : 0), 0);
}

/* ---- The queue's side ---- */

/* Only WhiteBox queues a lower level, and then means it to run. */
static void step_down(MethodTiering *tiering)
{
    HOLD(&code_lock);
    if (tiering->optimized && tiering->baseline)
        code_retire(tiering->optimized, "not used");
    restart_counts(tiering);
}

bool policy_hasten_profile(MethodBody *body)
{
    Step step = step_for(nullptr, body);
    uint8_t level = baseline_level(step.tiering);
    if (step.tiering->optimized || (level != INTERPRETED_LEVEL && level != COUNTING_LEVEL) ||
        !can_optimize(step.tiering))
        return false;
    tiering_profile(body);
    step.tiering->calls = step.limits.to_profile.calls;
    step.tiering->wound.calls = 0;
    body->calls_until_hot = 0;
    return true;
}

void policy_postpone(MethodBody *body)
{
    body->tiering->postponements++;
    restart_counts(body->tiering);
}

void policy_serve(Thread *thread, MethodBody *body, uint8_t level, int32_t entry_bci)
{
    Step step = step_for(thread, body);
    MethodTiering *tiering = step.tiering;
    note_verdict(thread, body, level, entry_bci, compile_method(thread, body, level, entry_bci));
    tiering->may_be_postponed = false;
    if (level != OPTIMIZED_LEVEL && entry_bci == NORMAL_ENTRY)
        step_down(tiering);
    *(entry_bci == NORMAL_ENTRY ? &tiering->is_queued : &tiering->is_loop_queued) = false;
    tiering->llvm_exits = 0;
    if (llvm_is_only_compiler())
        return;
    if (entry_bci != NORMAL_ENTRY || tiering->optimized)
        tiering->loops = 0;
    wind_for_next_step(&step);
}

/* compilers.c: WhiteBox's methods that compile, query and deoptimize, and those for directives. */
#include "base/flags.h"
#include "code/stack_walker.h"
#include "jdk/reflection.h"
#include "jdk/white_box/white_box.h"
#include "jit/control/commands.h"
#include "jit/control/control.h"
#include "jit/control/directives.h"
#include "jit/policy.h"
#include "jit/queue.h"
#include "jit/retirement.h"
#include "jit/routine_stubs.h"
#include "jit/tiering.h"
#include "link/resolve.h"

constexpr int32_t ANY_LEVEL = -1;
constexpr uint8_t ALL_LEVELS = BASELINE_LEVELS | 1 << OPTIMIZED_LEVEL;

/* Null with an exception. */
static MethodBody *prepare_body(Thread *thread, Method *method)
{
    MethodBody *body = class_link(thread, method->holder) ? method_decode(thread, method) : nullptr;
    if (body)
        tiering_of(body);
    return body;
}

/* Declares `body`, for the Executable that is the first argument, or returns. */
#define REQUIRE_BODY(body, thread, arguments)                                                      \
    MethodBody *body = require_object(thread, argument_object(arguments, 1))                       \
                           ? prepare_body(thread, reflected_method(argument_object(arguments, 1))) \
                           : nullptr;                                                              \
    if (!body)                                                                                     \
    return RESULT_VOID

/* Of the compiler that has this level: the baseline compiler's three go together. */
static uint8_t levels_like(int32_t level)
{
    if (level == ANY_LEVEL)
        return ALL_LEVELS;
    return level == OPTIMIZED_LEVEL                          ? 1 << OPTIMIZED_LEVEL
           : level >= PLAIN_LEVEL && level < OPTIMIZED_LEVEL ? BASELINE_LEVELS
                                                             : 0;
}

static bool has_level(int32_t level)
{
    return level >= (flags.TieredCompilation ? PLAIN_LEVEL : OPTIMIZED_LEVEL) &&
           level <= flags.TieredStopAtLevel;
}

/* ---- Compiled code ---- */

/* Baseline code serves both calls and loops. It counts as a loop's version if it was made for one. */
static const InstalledCode *best_code(const MethodBody *body, bool for_loop)
{
    const InstalledCode *optimized = for_loop ? body->tiering->loop_versions : body->tiering->optimized;
    const InstalledCode *baseline = body->tiering->baseline;
    if (optimized || !baseline || !flags.TieredCompilation)
        return optimized;
    return !for_loop || baseline->entry_bci != NORMAL_ENTRY ? baseline : nullptr;
}

static Slot is_compiled(Thread *thread, Arguments arguments)
{
    REQUIRE_BODY(body, thread, arguments);
    return result_int(best_code(body, argument(arguments, 2).i) != nullptr);
}

static Slot compilation_level(Thread *thread, Arguments arguments)
{
    REQUIRE_BODY(body, thread, arguments);
    const InstalledCode *code = best_code(body, argument(arguments, 2).i);
    return result_int(code ? code->level : INTERPRETED_LEVEL);
}

static Slot entry_bci(Thread *thread, Arguments arguments)
{
    REQUIRE_BODY(body, thread, arguments);
    const InstalledCode *code = best_code(body, true);
    return result_int(code ? code->entry_bci : NORMAL_ENTRY);
}

static Slot decompile_count(Thread *thread, Arguments arguments)
{
    REQUIRE_BODY(body, thread, arguments);
    return result_int(body->tiering->recompilations);
}

/* ---- Compiling ---- */

static bool is_barred(const MethodBody *body, uint8_t level, bool for_loop)
{
    return for_loop ? body->tiering->loopless_levels >> level & 1 : tiering_forbids(body->tiering, level);
}

static Slot is_compilable(Thread *thread, Arguments arguments)
{
    REQUIRE_BODY(body, thread, arguments);
    int32_t wanted = argument(arguments, 2).i;
    bool is_possible = false;
    for (uint8_t level = PLAIN_LEVEL; level <= OPTIMIZED_LEVEL; level++) {
        is_possible |= (wanted == level || wanted == ANY_LEVEL) && has_level(level) &&
                       !is_barred(body, level, argument(arguments, 3).i) &&
                       control_allows(body->method, level);
    }
    return result_int(is_possible && body->code.bytes);
}

static Slot make_not_compilable(Thread *thread, Arguments arguments)
{
    REQUIRE_BODY(body, thread, arguments);
    MethodTiering *tiering = body->tiering;
    *(argument(arguments, 3).i ? &tiering->loopless_levels : &tiering->forbidden_levels) |=
        levels_like(argument(arguments, 2).i);
    return RESULT_VOID;
}

static bool starts_instruction(const Bytecode *code, int32_t wanted)
{
    uint32_t bci = 0;
    while (bci < code->length && bci < (uint32_t)wanted)
        bci += bytecode_length(code->bytes, bci);
    return bci == (uint32_t)wanted && bci < code->length;
}

PRINTF_LIKE(1) static Slot refuse(const char *format, ...)
{
    SCRATCH_ARENA(arena);
    va_list arguments;
    va_start(arguments, format);
    printf("WB error: %s\n", arena_format_list(&arena, format, arguments));
    va_end(arguments);
    fflush(stdout);
    return result_int(false);
}

static Slot request_compilation(Thread *thread, MethodBody *body, int32_t level, int32_t bci)
{
    bool for_loop = bci != NORMAL_ENTRY;
    if (!has_level(level))
        return refuse("invalid compilation level %d", level);
    if (for_loop && !starts_instruction(&body->code, bci))
        return refuse("invalid bytecode index %d", bci);
    if (body->code.bytes && !body->method->is_leaf_routine && policy_permits(body, (uint8_t)level) &&
        !is_barred(body, (uint8_t)level, for_loop)) {
        policy_request(thread, body, (uint8_t)level, bci);
        if (!is_barred(body, (uint8_t)level, for_loop))
            return result_int(true);
    }
    return refuse("failed to compile %s at level %d", body->method->name->text, level);
}

static Slot enqueue_method(Thread *thread, Arguments arguments)
{
    REQUIRE_BODY(body, thread, arguments);
    return request_compilation(thread, body, argument(arguments, 2).i, argument(arguments, 3).i);
}

static Slot enqueue_initializer(Thread *thread, Arguments arguments)
{
    if (!require_object(thread, argument_object(arguments, 1)))
        return RESULT_VOID;
    Method *initializer = class_declared_method(argument_class(arguments, 1), symbol_of("<clinit>"), nullptr);
    MethodBody *body = initializer ? prepare_body(thread, initializer) : nullptr;
    return body ? request_compilation(thread, body, argument(arguments, 2).i, NORMAL_ENTRY)
                : result_int(false);
}

static Slot is_queued(Thread *thread, Arguments arguments)
{
    REQUIRE_BODY(body, thread, arguments);
    return result_int(body->tiering->is_queued || body->tiering->is_loop_queued);
}

static Slot queue_size(Thread *, Arguments arguments)
{
    return result_int((int32_t)queue_length(levels_like(argument(arguments, 1).i)));
}

static Slot lock_compilation(Thread *, Arguments)
{
    queue_set_locked(true);
    return RESULT_VOID;
}

static Slot unlock_compilation(Thread *, Arguments)
{
    queue_set_locked(false);
    return RESULT_VOID;
}

static Slot clear_state(Thread *thread, Arguments arguments)
{
    REQUIRE_BODY(body, thread, arguments);
    HOLD(&code_lock);
    tiering_forget_history(body);
    policy_start_over(body);
    return RESULT_VOID;
}

static Slot mark_profiled(Thread *thread, Arguments arguments)
{
    REQUIRE_BODY(body, thread, arguments);
    body->tiering->calls = (uint32_t)flags.Tier4InvocationThreshold;
    body->calls_until_hot = 0;
    return RESULT_VOID;
}

static Slot set_inlining(Thread *thread, Arguments arguments, InlineCommand command)
{
    REQUIRE_BODY(body, thread, arguments);
    bool was_set = body->tiering->command == command;
    if (argument(arguments, 2).i || was_set)
        body->tiering->command = argument(arguments, 2).i ? command : COMMAND_NONE;
    return result_int(was_set);
}

static Slot set_dont_inline(Thread *thread, Arguments arguments)
{
    return set_inlining(thread, arguments, COMMAND_DONT_INLINE);
}

static Slot set_force_inline(Thread *thread, Arguments arguments)
{
    return set_inlining(thread, arguments, COMMAND_INLINE);
}

/* ---- Deoptimizing ---- */

static Slot deoptimize_all(Thread *thread, Arguments)
{
    code_invalidate_all(thread, "WhiteBox");
    return RESULT_VOID;
}

static int32_t condemn_code_of(const MethodBody *body, bool for_loop)
{
    HOLD(&code_lock);
    int32_t count = 0;
    VECTOR_FOR_EACH (entry, &all_code) {
        InstalledCode *code = *entry;
        if (code->body == body &&
            (!code_is_optimized(code) || (code->entry_bci != NORMAL_ENTRY) == for_loop)) {
            count += code->state == CODE_IN_USE;
            code_condemn(code, "WhiteBox");
        }
    }
    return count;
}

static Slot deoptimize_method(Thread *thread, Arguments arguments)
{
    REQUIRE_BODY(body, thread, arguments);
    int32_t count = condemn_code_of(body, argument(arguments, 2).i);
    code_invalidate_condemned(thread);
    return result_int(count);
}

/* A frame cannot be deoptimized alone, so its code always goes too. */
static Slot deoptimize_frames(Thread *thread, Arguments)
{
    int32_t count = 0;
    pause_begin(thread);
    for (const Thread *other = first_thread; other; other = other->next) {
        for (StackWalker walker = walker_start(&other->head.top); walker_next_frame(&walker);) {
            count += walker.code && walker.code->state != CODE_INVALID;
            if (walker.code)
                code_condemn(walker.code, "WhiteBox");
        }
    }
    pause_end(thread);
    code_invalidate_condemned(thread);
    return result_int(count);
}

static Slot is_frame_deoptimized(Thread *thread, Arguments arguments)
{
    StackWalker walker = walker_start(&thread->head.top);
    for (int32_t depth = argument(arguments, 1).i; walker_next_method(&walker); depth--) {
        if (depth == 0)
            return result_int(walker.code && walker.code->state == CODE_INVALID);
    }
    return result_int(false);
}

/* ---- Commands and directives ---- */

static Slot add_directive(Thread *thread, Arguments arguments)
{
    SCRATCH_ARENA(arena);
    const char *text = argument_text(thread, &arena, arguments, 1);
    int32_t count = text ? directives_add(text, stdout) : 0;
    fflush(stdout);
    return result_int(count < 0 ? 0 : count);
}

static Slot remove_directives(Thread *, Arguments arguments)
{
    directives_remove(argument(arguments, 1).i < 0 ? 0 : (uint32_t)argument(arguments, 1).i);
    return RESULT_VOID;
}

static Slot matches_method(Thread *thread, Arguments arguments)
{
    SCRATCH_ARENA(arena);
    REQUIRE_BODY(body, thread, arguments);
    const char *text = argument_text(thread, &arena, arguments, 2);
    MethodPattern pattern;
    if (!text || pattern_parse(&arena, &text, &pattern))
        return result_int(-1);
    return result_int(pattern_matches(&pattern, body->method));
}

static Slot prints_assembly(Thread *thread, Arguments arguments)
{
    REQUIRE_BODY(body, thread, arguments);
    uint8_t level = (uint8_t)argument(arguments, 2).i;
    return result_int(control_is_on(body->method, level, OPTION_PRINT_ASSEMBLY,
                                    control_is_on(body->method, level, OPTION_PRINT, flags.PrintAssembly)));
}

// clang-format off
BUILTINS(white_box_compiler_builtins, WHITE_BOX,
    { "isMethodCompiled0", nullptr, is_compiled },
    { "getMethodCompilationLevel0", nullptr, compilation_level },
    { "getMethodEntryBci0", nullptr, entry_bci },
    { "getMethodDecompileCount0", nullptr, decompile_count },
    { "isMethodCompilable0", nullptr, is_compilable },
    { "makeMethodNotCompilable0", nullptr, make_not_compilable },
    { "enqueueMethodForCompilation0", nullptr, enqueue_method },
    { "enqueueInitializerForCompilation0", nullptr, enqueue_initializer },
    { "isMethodQueuedForCompilation0", nullptr, is_queued },
    { "getCompileQueueSize", nullptr, queue_size },
    { "lockCompilation", nullptr, lock_compilation },
    { "unlockCompilation", nullptr, unlock_compilation },
    { "clearMethodState0", nullptr, clear_state },
    { "markMethodProfiled", nullptr, mark_profiled },
    { "testSetDontInlineMethod0", nullptr, set_dont_inline },
    { "testSetForceInlineMethod0", nullptr, set_force_inline },
    { "deoptimizeAll", nullptr, deoptimize_all },
    { "deoptimizeMethod0", nullptr, deoptimize_method },
    { "deoptimizeFrames", nullptr, deoptimize_frames },
    { "isFrameDeoptimized", nullptr, is_frame_deoptimized },
    { "clearInlineCaches0", nullptr, builtin_zero }, /* there are none */
    { "isC2OrJVMCIIncluded", nullptr, builtin_true },
    { "hasLibgraal", nullptr, builtin_zero },
    { "isJVMCISupportedByGC", nullptr, builtin_zero },
    { "addCompilerDirective", nullptr, add_directive },
    { "removeCompilerDirective", nullptr, remove_directives },
    { "matchesMethod", nullptr, matches_method },
    { "shouldPrintAssembly", nullptr, prints_assembly });
// clang-format on

#include "jit/control/control.h"

#include "base/fingerprint.h"
#include "base/flags.h"
#include "jit/control/commands.h"
#include "jit/control/directives.h"
#include "jit/tiering.h"

const OptionValue *control_find(const Method *method, uint8_t level, MethodOption option)
{
    const CompilerSettings *settings = directives_find(method, level);
    if (settings && settings->is_set[option])
        return &settings->values[option];
    return compile_commands_find(method, option);
}

static bool is_commanded(const Method *method, MethodOption option)
{
    const OptionValue *value = compile_commands_find(method, option);
    return value && value->flag;
}

uint32_t control_bisection_rank(const char *pattern)
{
    return (uint32_t)(fingerprint_text(0, pattern) % INT32_MAX);
}

static bool is_bisected_away(const Method *method, uint8_t level)
{
    if (flags.BisectLimit < 0 || level < flags.BisectLevel)
        return false;
    SCRATCH_ARENA(arena);
    return control_bisection_rank(pattern_for(&arena, method)) >= flags.BisectLimit;
}

bool control_allows(const Method *method, uint8_t level)
{
    /* Without tiers, baseline code is only the optimizer's profiler. */
    uint8_t compiler = flags.TieredCompilation ? level : OPTIMIZED_LEVEL;
    const OptionValue *highest = control_find(method, compiler, OPTION_MAX_LEVEL);
    bool is_left_out =
        compile_commands_mention(OPTION_COMPILE_ONLY) && !is_commanded(method, OPTION_COMPILE_ONLY);
    return !control_is_on(method, compiler, OPTION_EXCLUDE, is_left_out) &&
           (!highest || level <= highest->number) && !is_bisected_away(method, level);
}

PassSet control_disabled_passes(const Method *method, uint8_t level)
{
    SCRATCH_ARENA(arena);
    const CompilerSettings *settings = directives_find(method, level);
    PassSet own = settings && settings->is_set[OPTION_DISABLE_PASS]
                      ? pass_set_parse(&arena, settings->values[OPTION_DISABLE_PASS].text)
                      : compile_commands_disabled_passes(method);
    PassSet general = pass_set_parse(&arena, flags.DisablePass);
    return (PassSet){ own.bits | general.bits, own.has_inlining || general.has_inlining || !flags.Inline,
                      nullptr };
}

InlineCommand control_inlining(const Method *root, uint8_t level, const Method *callee)
{
    if (callee->body && callee->body->has_breakpoints)
        return COMMAND_DONT_INLINE;
    const MethodTiering *tiering = flags.WhiteBoxAPI && callee->body ? callee->body->tiering : nullptr;
    if (tiering && tiering->command)
        return tiering->command;
    if (is_commanded(callee, OPTION_BLACKHOLE))
        return COMMAND_BLACKHOLE;
    const CompilerSettings *settings = directives_find(root, level);
    if (settings && settings->inline_rules.count) {
        VECTOR_FOR_EACH (rule, &settings->inline_rules) {
            if (pattern_matches(&rule->pattern, callee))
                return rule->inlines ? COMMAND_INLINE : COMMAND_DONT_INLINE;
        }
        return COMMAND_NONE;
    }
    if (is_commanded(callee, OPTION_DONT_INLINE) || is_commanded(callee, OPTION_EXCLUDE))
        return COMMAND_DONT_INLINE;
    return is_commanded(callee, OPTION_INLINE) ? COMMAND_INLINE : COMMAND_NONE;
}

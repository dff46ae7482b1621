/*
 * control.h: what the user has asked for about one method. A directive comes before a command, and a command
 * before a flag. `level` says which compiler's directives count.
 */
#pragma once

#include "compiler/oracle.h"
#include "jit/control/options.h"
#include "object/class.h"

/* Null if nothing sets it. */
const OptionValue *control_find(const Method *method, uint8_t level, MethodOption option);

static inline bool control_is_on(const Method *method, uint8_t level, MethodOption option, bool otherwise)
{
    const OptionValue *value = control_find(method, level, option);
    return value ? value->flag : otherwise;
}

bool control_allows(const Method *method, uint8_t level);
PassSet control_disabled_passes(const Method *method, uint8_t level);

/* For calls of `callee` in a compilation of `root`. */
InlineCommand control_inlining(const Method *root, uint8_t level, const Method *callee);

/* What `reprise bisect` orders methods by. It is the same in every run, and below INT32_MAX. */
uint32_t control_bisection_rank(const char *pattern);

/*
 * directives.h: HotSpot's compiler directives, a stack that can change while the VM runs. A directive is
 * never changed or freed once it is on the stack, so readers need no lock.
 */
#pragma once

#include "jit/control/method_pattern.h"
#include "jit/control/options.h"

typedef struct {
    MethodPattern pattern;
    bool inlines;
} InlineRule;

/* What a directive says to one compiler: "c1" is the baseline compiler, and "c2" the optimizer. */
typedef struct {
    OptionValue values[OPTION_COUNT];
    bool is_set[OPTION_COUNT];
    VECTOR(InlineRule) inline_rules;
    bool is_enabled;
    bool has_explicit_switch;
} CompilerSettings;

typedef struct Directive {
    struct Directive *next;
    VECTOR(MethodPattern) patterns;
    CompilerSettings baseline;
    CompilerSettings optimizer;
} Directive;

typedef struct {
    Directive *first;
    uint32_t count;
    const char *complaint; /* with its line */
} ParsedDirectives;

ParsedDirectives directives_parse(Arena *arena, const char *text);

/* Each says on `output` how many it added, or why it added none and returns -1. */
int32_t directives_add(const char *text, FILE *output);
int32_t directives_add_file(const char *path, FILE *output);
void directives_remove(uint32_t count);
void directives_print(FILE *output);

/* From the topmost directive that matches and is enabled for that level's compiler; null if none is. */
const CompilerSettings *directives_find(const Method *method, uint8_t level);

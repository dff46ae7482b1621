/* options.h: the options of options.def, and their values as text. */
#pragma once

#include "base/arena.h"

#include <stdio.h>

typedef enum : uint8_t {
#define OPTION(NAME, ...) OPTION_##NAME,
#include "jit/control/options.def"
#undef OPTION
    OPTION_COUNT
} MethodOption;

typedef union {
    bool flag;
    int64_t number; /* a memory limit is negative if passing it is to be fatal */
    double real;
    const char *text;
} OptionValue;

/* Case does not matter. OPTION_COUNT if there is none. */
MethodOption option_named(const char *name);
const char *option_name(MethodOption option);
const char *option_type_name(MethodOption option);

/* A text is kept, not copied. Gives a complaint, or null. */
const char *option_parse_value(Arena *arena, MethodOption option, const char *text, OptionValue *value);
void option_print_value(MethodOption option, OptionValue value, FILE *output);
void options_print_help(FILE *output);

typedef struct {
    uint32_t bits;
    bool has_inlining;
    const char *complaint;
} PassSet;

/* From names with '+', commas or newlines between them. Null is the empty set. */
PassSet pass_set_parse(Arena *arena, const char *text);

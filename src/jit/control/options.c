#include "jit/control/options.h"

#include "base/flags.h"
#include "compiler/compilation.h"

#include <inttypes.h>
#include <stdlib.h>

typedef enum : uint8_t {
    OPTION_IS_BOOLEAN,
    OPTION_IS_INTEGER,
    OPTION_IS_MEMORY,
    OPTION_IS_REAL,
    OPTION_IS_TEXT,
} OptionType;

static const struct {
    const char *name;
    const char *help;
    OptionType type;
} options[] = {
#define OPTION(NAME, name, TYPE, help) { name, help, OPTION_IS_##TYPE },
#include "jit/control/options.def"
#undef OPTION
};

MethodOption option_named(const char *name)
{
    MethodOption option = 0;
    while (option < OPTION_COUNT && strcasecmp(options[option].name, name) != 0)
        option++;
    return option;
}

const char *option_name(MethodOption option)
{
    return options[option].name;
}

const char *option_type_name(MethodOption option)
{
    static const char *const names[] = { "bool", "intx", "intx", "double", "const char*" };
    return names[options[option].type];
}

static bool parse_memory(Arena *arena, const char *text, int64_t *limit)
{
    const char *action = strchrnul(text, '~');
    size_t size;
    if (!flags_parse_size(arena_copy_text(arena, text, (size_t)(action - text)), &size))
        return false;
    size = size < UINT32_MAX ? size : UINT32_MAX;
    bool is_fatal = strcmp(action, "~crash") == 0;
    *limit = is_fatal ? -(int64_t)size : (int64_t)size;
    return is_fatal || !*action || strcmp(action, "~stop") == 0;
}

static bool parse_value(Arena *arena, OptionType type, const char *text, OptionValue *value)
{
    char *end = nullptr;
    switch (type) {
    case OPTION_IS_BOOLEAN:
        value->flag = strcasecmp(text, "false") != 0;
        return !value->flag || !*text || strcasecmp(text, "true") == 0;
    case OPTION_IS_INTEGER:
        value->number = strtoll(text, &end, 10);
        return *text && !*end && value->number >= 0;
    case OPTION_IS_MEMORY:
        return parse_memory(arena, text, &value->number);
    case OPTION_IS_REAL:
        value->real = strtod(text, &end);
        return *text && !*end && value->real >= 0;
    case OPTION_IS_TEXT:
        value->text = text;
    }
    return true;
}

const char *option_parse_value(Arena *arena, MethodOption option, const char *text, OptionValue *value)
{
    if (!parse_value(arena, options[option].type, text, value) || (option == OPTION_DISABLE_PASS && !*text))
        return arena_format(arena, "Value cannot be read for option '%s' of type '%s'", option_name(option),
                            option_type_name(option));
    if (option == OPTION_MAX_LEVEL && value->number > OPTIMIZED_LEVEL)
        return arena_format(arena, "%s isn't compilation level", text);
    return option == OPTION_DISABLE_PASS ? pass_set_parse(arena, text).complaint : nullptr;
}

void option_print_value(MethodOption option, OptionValue value, FILE *output)
{
    switch (options[option].type) {
    case OPTION_IS_BOOLEAN:
        fputs(value.flag ? "true" : "false", output);
        break;
    case OPTION_IS_INTEGER:
    case OPTION_IS_MEMORY:
        fprintf(output, "%" PRId64, value.number);
        break;
    case OPTION_IS_REAL:
        fprintf(output, "%f", value.real);
        break;
    case OPTION_IS_TEXT:
        fprintf(output, "'%s'", value.text);
    }
}

void options_print_help(FILE *output)
{
    fputs("Usage: -XX:CompileCommand=<option>,<method pattern>[,<value>]\n"
          "A pattern is package.Class::method or package/Class.method, and then perhaps a descriptor.\n"
          "Either name may start or end with '*'. The command 'quiet' stops the echo of later ones.\n\n",
          output);
    for (MethodOption option = 0; option < OPTION_COUNT && options[option].help; option++)
        fprintf(output, "    %-24s %-12s %s\n", option_name(option), option_type_name(option),
                options[option].help);
    fputs("\nAccepted, with no effect:\n", output);
    for (MethodOption option = 0; option < OPTION_COUNT; option++) {
        if (!options[option].help)
            fprintf(output, "    %s\n", option_name(option));
    }
}

PassSet pass_set_parse(Arena *arena, const char *text)
{
    PassSet set = {};
    char *rest = text ? arena_format(arena, "%s", text) : nullptr;
    for (const char *name; rest && (name = strtok_r(rest, "+,\n ", &rest));) {
        set.bits |= optimizer_optional_passes(name);
        if (strcmp(name, INLINING_PASS) == 0)
            set.has_inlining = true;
        else if (!optimizer_optional_passes(name))
            set.complaint = arena_format(
                arena, "'%s' is not a pass that can be skipped; 'reprise passes' lists those", name);
    }
    return set;
}

#include "jit/control/commands.h"

#include "base/flags.h"
#include "base/text_file.h"

#include <stdlib.h>

#define SEPARATORS " \t,"

constexpr size_t COMMAND_FILE_LIMIT = 16 * MEGABYTE;

typedef struct {
    MethodPattern pattern;
    OptionValue value;
    _Atomic bool has_matched;
} Rule;

static Arena arena = { .account = MEMORY_COMPILER };
static VECTOR(Rule) rules[OPTION_COUNT];
static bool is_quiet;

/* ---- Reading ---- */

static const char *next_word(const char **text)
{
    *text += strspn(*text, SEPARATORS);
    size_t length = strcspn(*text, SEPARATORS);
    *text += length;
    return arena_copy_text(&arena, *text - length, length);
}

static const char *add_rule(const char *name, MethodPattern pattern, const char *value)
{
    MethodOption option = option_named(name);
    Rule rule = { .pattern = pattern };
    const char *complaint = option == OPTION_COUNT ? arena_format(&arena, "Unrecognized option '%s'", name)
                                                   : option_parse_value(&arena, option, value, &rule.value);
    if (complaint)
        return complaint;
    VECTOR_PUSH(&arena, &rules[option], rule);
    if (is_quiet)
        return nullptr;
    printf("CompileCommand: %s ", option_name(option));
    pattern_print(&pattern, stdout);
    printf(" %s %s = ", option_type_name(option), option_name(option));
    option_print_value(option, rule.value, stdout);
    putchar('\n');
    return nullptr;
}

/* The older form: option,PATTERN,NAME or option,PATTERN,TYPE,NAME,VALUE, and then perhaps more. */
static const char *add_listed_options(MethodPattern pattern, const char *rest)
{
    const char *word = next_word(&rest);
    const char *complaint = nullptr;
    do {
        bool is_type =
            *word && strstr(" bool intx uintx double ccstr ccstrlist ", arena_format(&arena, " %s ", word));
        const char *name = is_type ? next_word(&rest) : word;
        complaint = add_rule(name, pattern, is_type ? next_word(&rest) : "");
        word = next_word(&rest);
    } while (!complaint && *word);
    return complaint;
}

static const char *parse_command(const char *rest)
{
    const char *name = next_word(&rest);
    if (strcasecmp(name, "quiet") == 0) {
        is_quiet = true;
        return nullptr;
    }
    if (strcasecmp(name, "help") == 0) {
        options_print_help(stdout);
        return nullptr;
    }
    bool is_list = strcasecmp(name, "option") == 0;
    if (!is_list && option_named(name) == OPTION_COUNT)
        return arena_format(&arena, "Unrecognized option '%s'", name);
    rest += strspn(rest, SEPARATORS);
    MethodPattern pattern;
    const char *complaint = pattern_parse(&arena, &rest, &pattern);
    if (complaint)
        return complaint;
    return is_list ? add_listed_options(pattern, rest)
                   : add_rule(name, pattern, rest + strspn(rest, SEPARATORS));
}

static bool accept_line(const char *line, const char *place)
{
    const char *complaint = parse_command(line);
    if (complaint)
        printf("CompileCommand: An error occurred during parsing%s\nError: %s\nLine: '%s'\n\n"
               "Use '-XX:CompileCommand=help' to list the options.\n",
               place, complaint, line);
    return !complaint;
}

static bool accept_lines(TextFile file, const char *path)
{
    TextLines lines = {};
    const char *complaint =
        file.complaint ? file.complaint : text_split_lines(&arena, file.text, file.size, &lines);
    if (complaint) {
        printf("CompileCommandFile: cannot read %s: %s\n", path, complaint);
        return false;
    }
    VECTOR_FOR_EACH (line, &lines) {
        char *end = line->text + strcspn(line->text, "#");
        while (strchr(SEPARATORS, end[-1]) && end - 1 > line->text)
            end--;
        *end = '\0';
        if (!accept_line(line->text, path ? arena_format(&arena, " of %s, line %u", path, line->number) : ""))
            return false;
    }
    return true;
}

static bool accept_compile_only(void)
{
    char *rest = arena_format(&arena, "%s", flags.CompileOnly);
    for (const char *pattern; (pattern = strtok_r(rest, ",\n", &rest));) {
        if (!accept_line(arena_format(&arena, "compileonly,%s", pattern), " of CompileOnly"))
            return false;
    }
    return true;
}

static void print_unmatched(void)
{
    for (MethodOption option = 0; option < OPTION_COUNT; option++) {
        VECTOR_FOR_EACH (rule, &rules[option]) {
            if (rule->has_matched)
                continue;
            printf("CompileCommand: %s ", option_name(option));
            pattern_print(&rule->pattern, stdout);
            puts(" never matched a method that ran");
        }
    }
}

bool compile_commands_load(void)
{
    const char *given = flags.CompileCommand;
    const char *path = flags.CompileCommandFile;
    bool is_accepted = (!given || accept_lines((TextFile){ given, strlen(given), nullptr }, nullptr)) &&
                       (!flags.CompileOnly || accept_compile_only()) &&
                       (!path || accept_lines(text_file_read(&arena, path, COMMAND_FILE_LIMIT), path));
    fflush(stdout);
    if (is_accepted && flags.PrintUnmatchedCompileCommands)
        atexit(print_unmatched);
    return is_accepted;
}

/* ---- Looking up ---- */

bool compile_commands_are_quiet(void)
{
    return is_quiet;
}

bool compile_commands_mention(MethodOption option)
{
    return rules[option].count > 0;
}

const OptionValue *compile_commands_find(const Method *method, MethodOption option)
{
    for (uint32_t i = rules[option].count; i-- > 0;) {
        if (pattern_matches(&rules[option].items[i].pattern, method))
            return &rules[option].items[i].value;
    }
    return nullptr;
}

PassSet compile_commands_disabled_passes(const Method *method)
{
    PassSet all = {};
    VECTOR_FOR_EACH (rule, &rules[OPTION_DISABLE_PASS]) {
        if (!pattern_matches(&rule->pattern, method))
            continue;
        SCRATCH_ARENA(scratch);
        PassSet set = pass_set_parse(&scratch, rule->value.text);
        all.bits |= set.bits;
        all.has_inlining |= set.has_inlining;
    }
    return all;
}

void compile_commands_note_method(const Method *method)
{
    for (MethodOption option = 0; option < OPTION_COUNT; option++) {
        VECTOR_FOR_EACH (rule, &rules[option]) {
            if (!rule->has_matched && pattern_matches(&rule->pattern, method))
                rule->has_matched = true;
        }
    }
}

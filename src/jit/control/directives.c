#include "jit/control/directives.h"

#include "base/flags.h"
#include "base/system.h"
#include "base/text_file.h"
#include "compiler/compilation.h"

constexpr size_t DIRECTIVES_FILE_LIMIT = 16 * MEGABYTE;

static Mutex lock;
static Arena arena = { .account = MEMORY_COMPILER };
static Directive *_Atomic topmost;

int32_t directives_add(const char *text, FILE *output)
{
    HOLD(&lock);
    ParsedDirectives parsed = directives_parse(&arena, text);
    if (parsed.complaint) {
        fprintf(output, "%s\nParsing of compiler directives failed\n", parsed.complaint);
        return -1;
    }
    Directive **link = &parsed.first;
    while (*link)
        link = &(*link)->next;
    *link = topmost;
    topmost = parsed.first;
    fprintf(output, "%u compiler directives added\n", parsed.count);
    if (flags.CompilerDirectivesPrint)
        directives_print(output);
    return (int32_t)parsed.count;
}

int32_t directives_add_file(const char *path, FILE *output)
{
    SCRATCH_ARENA(scratch);
    TextFile file = text_file_read(&scratch, path, DIRECTIVES_FILE_LIMIT);
    int32_t count = file.complaint ? -1 : directives_add(file.text, output);
    if (count < 0)
        fprintf(output, "Could not load file: %s%s%s\n", path, file.complaint ? ": " : "",
                file.complaint ? file.complaint : "");
    return count;
}

void directives_remove(uint32_t count)
{
    HOLD(&lock);
    for (; count > 0 && topmost; count--)
        topmost = topmost->next;
}

static void print_settings(const char *compiler, const CompilerSettings *settings, FILE *output)
{
    fprintf(output, " %s directives:\n  inline: %s", compiler, settings->inline_rules.count ? "" : "-");
    VECTOR_FOR_EACH (rule, &settings->inline_rules) {
        fprintf(output, "%s%c", rule == settings->inline_rules.items ? "" : ", ", rule->inlines ? '+' : '-');
        pattern_print(&rule->pattern, output);
    }
    fprintf(output, "\n  Enable:%s Exclude:%s", settings->is_enabled ? "true" : "false",
            settings->values[OPTION_EXCLUDE].flag ? "true" : "false");
    for (MethodOption option = 0; option < OPTION_COUNT; option++) {
        if (settings->is_set[option] && option != OPTION_EXCLUDE) {
            fprintf(output, " %s:", option_name(option));
            option_print_value(option, settings->values[option], output);
        }
    }
    fputs("\n\n", output);
}

void directives_print(FILE *output)
{
    for (const Directive *directive = topmost; directive; directive = directive->next) {
        fputs("\nDirective:\n matching: ", output);
        VECTOR_FOR_EACH (pattern, &directive->patterns) {
            fputs(pattern == directive->patterns.items ? "" : ", ", output);
            pattern_print(pattern, output);
        }
        fputc('\n', output);
        print_settings("c1", &directive->baseline, output);
        print_settings("c2", &directive->optimizer, output);
    }
    fputs("\nDirective: (default)\n matching: *.*\n", output);
}

const CompilerSettings *directives_find(const Method *method, uint8_t level)
{
    for (const Directive *directive = topmost; directive; directive = directive->next) {
        const CompilerSettings *settings =
            level == OPTIMIZED_LEVEL ? &directive->optimizer : &directive->baseline;
        VECTOR_FOR_EACH (pattern, &directive->patterns) {
            if (settings->is_enabled && pattern_matches(pattern, method))
                return settings;
        }
    }
    return nullptr;
}

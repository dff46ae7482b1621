#include "launch/option_sources.h"

#include "base/system.h"
#include "base/text_file.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

static const char file_option[] = "-XX:VMOptionsFile=";
static const char flags_option[] = "-XX:Flags=";

constexpr size_t OPTIONS_FILE_LIMIT = 16 * MEGABYTE;

static const char *next_option(const char *text)
{
    while (isspace((uint8_t)*text) || *text == '#')
        text += *text == '#' ? strcspn(text, "\r\n") : 1;
    return text;
}

/* Options are separated by white space, which either kind of quote protects. */
static bool split(Arena *arena, const char *text, const char *source, OptionTexts *options)
{
    char *end = arena_allocate(arena, strlen(text) + 1);
    for (text = next_option(text); *text; text = next_option(text)) {
        VECTOR_PUSH(arena, options, end);
        char quote = 0;
        for (; *text && (quote || !isspace((uint8_t)*text)); text++) {
            if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote = (char)(quote ? 0 : *text);
            else
                *end++ = *text;
        }
        if (quote) {
            fprintf(stderr, "Unmatched quote in %s\n", source);
            return false;
        }
        end++;
    }
    return true;
}

static bool add_from_environment(Arena *arena, const char *variable, OptionTexts *options)
{
    const char *text = getenv(variable);
    if (!text)
        return true;
    fprintf(stderr, "Picked up %s: %s\n", variable, text);
    return split(arena, text, variable, options);
}

static bool add_from_file(Arena *arena, const char *path, OptionTexts *options)
{
    TextFile file = text_file_read(arena, path, OPTIONS_FILE_LIMIT);
    if (file.complaint)
        fprintf(stderr, "Could not read options file '%s': %s\n", path, file.complaint);
    return !file.complaint && split(arena, file.text, path, options);
}

/* The VM's messages go to the standard streams even if the program offers a vfprintf. */
static bool take_hook(const JavaVMOption *option)
{
    if (strcmp(option->optionString, "exit") == 0)
        system_hooks.exit = (void (*)(int))option->extraInfo;
    else if (strcmp(option->optionString, "abort") == 0)
        system_hooks.abort = (void (*)(void))option->extraInfo;
    else
        return strcmp(option->optionString, "vfprintf") == 0;
    return true;
}

/* Null if it is another option. */
static const char *value_of(const char *option, const char *prefix)
{
    return strncmp(option, prefix, strlen(prefix)) == 0 ? option + strlen(prefix) : nullptr;
}

/* Only the last file of flags counts, and every other option overrides it. */
static bool put_flags_file_first(Arena *arena, const OptionTexts *given, OptionTexts *options)
{
    const char *path = nullptr;
    VECTOR_FOR_EACH (option, given)
        path = value_of(*option, flags_option) ? value_of(*option, flags_option) : path;
    OptionTexts settings = {};
    if (path && !add_from_file(arena, path, &settings))
        return false;
    VECTOR_FOR_EACH (setting, &settings)
        VECTOR_PUSH(arena, options, arena_format(arena, "-XX:%s", *setting));
    VECTOR_FOR_EACH (option, given) {
        if (!value_of(*option, flags_option))
            VECTOR_PUSH(arena, options, *option);
    }
    return true;
}

/* A file cannot name another of its kind: there the option is unknown. */
bool option_sources_gather(Arena *arena, const JavaVMInitArgs *arguments, OptionTexts *options)
{
    OptionTexts direct = {};
    if (!add_from_environment(arena, "JAVA_TOOL_OPTIONS", &direct))
        return false;
    for (int32_t i = 0; i < arguments->nOptions; i++) {
        if (!take_hook(&arguments->options[i]))
            VECTOR_PUSH(arena, &direct, arena_format(arena, "%s", arguments->options[i].optionString));
    }
    if (!add_from_environment(arena, "_JAVA_OPTIONS", &direct))
        return false;
    OptionTexts expanded = {};
    VECTOR_FOR_EACH (option, &direct) {
        const char *path = value_of(*option, file_option);
        if (!path)
            VECTOR_PUSH(arena, &expanded, *option);
        else if (!add_from_file(arena, path, &expanded))
            return false;
    }
    return put_flags_file_first(arena, &expanded, options);
}

#include "jit/control/method_pattern.h"

#define SPACES " \t"
#define ENDS_OF_NAMES SPACES ",("

static void replace_all(char *text, char old, char new)
{
    for (; (text = strchr(text, old)); text++)
        *text = new;
}

static char *take_until(Arena *arena, const char **text, const char *ends)
{
    size_t length = strcspn(*text, ends);
    *text += length;
    return arena_copy_text(arena, *text - length, length);
}

static bool parse_name(char *text, NamePattern *pattern)
{
    pattern->has_any_start = *text == '*';
    text += pattern->has_any_start;
    char *star = strchr(text, '*');
    pattern->has_any_end = star;
    pattern->text = text;
    if (star)
        *star = '\0';
    return !star || !star[1];
}

/* Cuts the class's name off, and makes it internal. */
static const char *split_names(Arena *arena, const char **text, char *holder, char **name)
{
    char *colons = strstr(holder, "::");
    char *dot = strchr(holder, '.');
    if (colons) {
        if (strchr(holder, '/'))
            return "Method pattern uses '/' together with '::' (for a hidden class, write '+' for '/')";
        *colons = '\0';
        *name = colons + 2;
        replace_all(holder, '.', '/');
    } else if (dot) {
        if (strchr(dot + 1, '.'))
            return "Method pattern uses multiple '.' in pattern";
        *dot = '\0';
        *name = dot + 1;
    } else {
        *text += strspn(*text, SPACES ",");
        *name = take_until(arena, text, ENDS_OF_NAMES);
    }
    bool has_both = *holder && **name && !strpbrk(*name, "./:");
    return has_both ? nullptr : "Method pattern needs a class and a method, as in java.lang.String::indexOf";
}

const char *pattern_parse(Arena *arena, const char **text, MethodPattern *pattern)
{
    *text += strspn(*text, SPACES);
    char *holder = take_until(arena, text, ENDS_OF_NAMES);
    if (!*holder)
        return "Method pattern missing from command";
    char *name = nullptr;
    const char *complaint = split_names(arena, text, holder, &name);
    if (complaint)
        return complaint;
    if (!parse_name(holder, &pattern->holder) || !parse_name(name, &pattern->name))
        return "Embedded * not allowed";
    pattern->descriptor = "";
    const char *next = *text + strspn(*text, SPACES ",");
    if (*next != '(')
        return nullptr;
    char *descriptor = take_until(arena, &next, SPACES ",");
    replace_all(descriptor, '.', '/');
    pattern->descriptor = descriptor;
    *text = next;
    return strchr(descriptor, '*') ? "Wildcard * not allowed in signature" : nullptr;
}

static bool name_matches(NamePattern pattern, const Symbol *name)
{
    if (pattern.has_any_start && pattern.has_any_end)
        return strstr(name->text, pattern.text);
    size_t length = strlen(pattern.text);
    if (length > name->length || (length < name->length && !pattern.has_any_start && !pattern.has_any_end))
        return false;
    return memcmp(name->text + (pattern.has_any_start ? name->length - length : 0), pattern.text, length) ==
           0;
}

bool pattern_matches(const MethodPattern *pattern, const Method *method)
{
    return name_matches(pattern->name, method->name) && name_matches(pattern->holder, method->holder->name) &&
           strncmp(method->descriptor->text, pattern->descriptor, strlen(pattern->descriptor)) == 0;
}

static void print_name(NamePattern pattern, FILE *output)
{
    fprintf(output, "%s%s%s", pattern.has_any_start ? "*" : "", pattern.text, pattern.has_any_end ? "*" : "");
}

void pattern_print(const MethodPattern *pattern, FILE *output)
{
    print_name(pattern->holder, output);
    fputc('.', output);
    print_name(pattern->name, output);
    fputs(pattern->descriptor, output);
}

/* As much of the name as a pattern, and a line of options, can hold. */
static char *plain_start(Arena *arena, const char *name, const char *stop)
{
    size_t length = 0;
    while (name + length != stop && (uint8_t)name[length] > ' ' && !strchr(",(*:'\"#", name[length]))
        length++;
    return arena_format(arena, "%.*s%s", (int)length, name, name[length] ? "*" : "");
}

const char *pattern_for(Arena *arena, const Method *method)
{
    const char *holder_name = method->holder->name->text;
    const char *address = method->holder->is_hidden ? strrchr(holder_name, '+') : nullptr;
    char *holder = plain_start(arena, holder_name, address ? address + 1 : nullptr);
    replace_all(holder, '/', '.');
    return arena_format(arena, "%s::%s", holder, plain_start(arena, method->name->text, nullptr));
}

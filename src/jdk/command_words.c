#include "jdk/command_words.h"

char *command_next_word(char **rest)
{
    char *word = *rest + strspn(*rest, " ");
    if (!*word)
        return nullptr;
    char *kept = word;
    bool is_quoted = false;
    for (*rest = word; **rest && (is_quoted || **rest != ' '); ++*rest) {
        is_quoted ^= **rest == '"';
        if (**rest != '"')
            *kept++ = **rest;
    }
    *rest += **rest != '\0';
    *kept = '\0';
    return word;
}

const char *command_log_option(Arena *arena, char *rest)
{
    static const char *const keys[] = { "what", "output", "decorators", "output_options" };
    const char *parts[COUNT_OF(keys)] = { "", "", "", "" };
    for (char *value; (value = command_next_word(&rest));) {
        const char *key = strsep(&value, "=");
        size_t index = 0;
        while (index < COUNT_OF(keys) && strcmp(keys[index], key) != 0)
            index++;
        if (index == COUNT_OF(keys) || !value)
            return strcmp(key, "disable") == 0 ? key : nullptr;
        parts[index] = value;
    }
    return arena_format(arena, "%s:%s:%s:%s", parts[0], parts[1], parts[2], parts[3]);
}

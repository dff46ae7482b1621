#include "base/flags.h"

#include "base/vector.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

Flags flags = {
#define FLAG(type, name, initial, help) .name = (initial),
#include "base/flags/all.def"
#undef FLAG
};

/* Points to the flag's variable. */
typedef union {
    FlagBOOLEAN *BOOLEAN;
    FlagINTEGER *INTEGER;
    FlagSIZE *SIZE;
    FlagREAL *REAL;
    FlagTEXT *TEXT;
    FlagTEXT *LIST;
} FlagValue;

typedef struct {
    const char *name;
    const char *help;
    const char *default_text; /* which an empty text restores */
    FlagValue value;
    FlagType type;
    FlagTreatment treatment;
    FlagOrigin origin;
} Flag;

static const Flag honoured[] = {
#define FLAG(type, name, initial, help)                         \
    { #name,                                                    \
      help,                                                     \
      _Generic((initial), char *: (initial), default: nullptr), \
      { .type = &flags.name },                                  \
      FLAG_TYPE_##type,                                         \
      FLAG_IS_HONOURED,                                         \
      FLAG_BY_DEFAULT },
#include "base/flags/all.def"
#undef FLAG
};

typedef struct {
    const char *names; /* a space follows each */
    const char *fixed_value;
    FlagType type;
    FlagTreatment treatment;
} FlagGroup;

static const FlagGroup groups[] = {
#define FIXED(type, name, value) { #name " ", value, FLAG_TYPE_##type, FLAG_IS_FIXED },
#define UNBUILT(type, names) { names, nullptr, FLAG_TYPE_##type, FLAG_IS_UNBUILT },
#define IGNORED(type, names) { names, nullptr, FLAG_TYPE_##type, FLAG_IS_IGNORED },
#include "base/flags/hotspot.def"
};

static Arena texts = { .account = MEMORY_OTHER };
static VECTOR(Flag) given;

bool flags_parse_size(const char *text, size_t *size)
{
    static const char units[] = "kmgt";
    char *end;
    errno = 0;
    *size = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    if (!isdigit((unsigned char)*text) || errno)
        return false;
    if (!*end)
        return true;
    const char *unit = strchr(units, tolower((unsigned char)*end));
    return unit && !end[1] && !__builtin_mul_overflow(*size, (size_t)1 << 10 * (unit - units + 1), size);
}

static bool parse_integer(const char *text, int64_t *value)
{
    size_t magnitude;
    if (!flags_parse_size(text + (*text == '-'), &magnitude) || magnitude > INT64_MAX)
        return false;
    *value = *text == '-' ? -(int64_t)magnitude : (int64_t)magnitude;
    return true;
}

static bool parse_real(const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    return end != text && !*end && __builtin_isfinite(*value);
}

/* Grows in place, since an option file may add thousands of lines. */
static const char *append_line(const char *list, const char *line)
{
    size_t kept = list ? strlen(list) + 1 : 0;
    char *grown = memory_resize(MEMORY_OTHER, (char *)list, kept, kept + strlen(line) + 1);
    if (kept)
        grown[kept - 1] = '\n';
    memcpy(grown + kept, line, strlen(line) + 1);
    return grown;
}

static bool assign(const Flag *flag, const char *text)
{
    FlagValue value = flag->value;
    switch (flag->type) {
    case FLAG_TYPE_BOOLEAN:
        return false;
    case FLAG_TYPE_INTEGER:
        return parse_integer(text, value.INTEGER);
    case FLAG_TYPE_SIZE:
        return flags_parse_size(text, value.SIZE);
    case FLAG_TYPE_REAL:
        return parse_real(text, value.REAL);
    case FLAG_TYPE_TEXT:
        *value.TEXT = *text ? arena_format(&texts, "%s", text) : flag->default_text;
        break;
    case FLAG_TYPE_LIST:
        *value.LIST = append_line(*value.LIST, text);
    }
    return true;
}

static const Flag *find_among(const Flag *table, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (table[i].name[0] == name[0] && strcmp(table[i].name, name) == 0)
            return &table[i];
    }
    return nullptr;
}

bool flags_was_given(const char *name)
{
    return find_among(given.items, given.count, name) != nullptr;
}

static const FlagGroup *find_group(const char *name)
{
    size_t length = strlen(name);
    for (const FlagGroup *group = groups; length && group != groups + COUNT_OF(groups); group++) {
        for (const char *at = group->names; (at = strstr(at, name)); at++) {
            if ((at == group->names || at[-1] == ' ') && at[length] == ' ' && !strchr(name, ' '))
                return group;
        }
    }
    return nullptr;
}

/* A flag from a group has no variable, so its value is made in `arena`. Has no name if it is unknown. */
static Flag find(Arena *arena, const char *name)
{
    const Flag *flag = find_among(given.items, given.count, name);
    if (!flag)
        flag = find_among(honoured, COUNT_OF(honoured), name);
    if (flag)
        return *flag;
    const FlagGroup *group = find_group(name);
    if (!group)
        return (Flag){};
    FlagValue widest = { .INTEGER = ARENA_NEW(arena, FlagINTEGER) };
    return (Flag){ name, nullptr, nullptr, widest, group->type, group->treatment, FLAG_BY_DEFAULT };
}

static void note_origin(Flag flag, FlagOrigin origin)
{
    if (!flags_was_given(flag.name))
        VECTOR_PUSH(&texts, &given, flag);
    given.items[find_among(given.items, given.count, flag.name) - given.items].origin = origin;
}

FlagVerdict flags_apply(const char *setting)
{
    bool is_switch = *setting == '+' || *setting == '-';
    const char *name = setting + is_switch;
    size_t length = strcspn(name, "=:");
    Flag flag = find(&texts, arena_copy_text(&texts, name, length));
    if (!flag.name)
        return FLAG_UNKNOWN;
    if (flag.treatment == FLAG_IS_UNBUILT && *setting != '-')
        return FLAG_UNBUILT;
    if (is_switch ? flag.type != FLAG_TYPE_BOOLEAN || name[length]
                  : !name[length] || !assign(&flag, name + length + 1))
        return FLAG_MALFORMED;
    if (is_switch)
        *flag.value.BOOLEAN = *setting == '+';
    note_origin(flag, FLAG_AT_LAUNCH);
    return FLAG_ACCEPTED;
}

/* The VM reads these each time it needs them. */
static bool is_manageable(const char *name)
{
    static const char *const names[] = { "HeapDumpOnOutOfMemoryError", "HeapDumpPath",
                                         "HeapDumpGzipLevel",          "MinHeapFreeRatio",
                                         "MaxHeapFreeRatio",           "ShowCodeDetailsInExceptionMessages" };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(names[i], name) == 0)
            return true;
    }
    return false;
}

bool flags_manage(const char *name, const char *value)
{
    if (!is_manageable(name))
        return false;
    Flag flag = find(&texts, arena_format(&texts, "%s", name));
    if (flag.type == FLAG_TYPE_BOOLEAN)
        *flag.value.BOOLEAN = strcmp(value, "true") == 0;
    else if (!assign(&flag, value))
        return false;
    note_origin(flag, FLAG_BY_MANAGEMENT);
    return true;
}

static const char *value_text(Arena *arena, const Flag *flag)
{
    if (flag->treatment == FLAG_IS_FIXED)
        return find_group(flag->name)->fixed_value;
    switch (flag->type) {
    case FLAG_TYPE_BOOLEAN:
        return *flag->value.BOOLEAN ? "true" : "false";
    case FLAG_TYPE_INTEGER:
        return arena_format(arena, "%" PRId64, *flag->value.INTEGER);
    case FLAG_TYPE_SIZE:
        return arena_format(arena, "%zu", *flag->value.SIZE);
    case FLAG_TYPE_REAL:
        return arena_format(arena, "%f", *flag->value.REAL);
    case FLAG_TYPE_TEXT:
    case FLAG_TYPE_LIST:
        break;
    }
    return *flag->value.TEXT ? *flag->value.TEXT : "";
}

bool flags_find(Arena *arena, const char *name, FlagView *view)
{
    Flag flag = find(arena, name);
    if (!flag.name)
        return false;
    *view = (FlagView){ flag.name,   value_text(arena, &flag), flag.help, flag.type, flag.treatment,
                        flag.origin, is_manageable(name) };
    return true;
}

static int compare_views(const void *left, const void *right)
{
    return strcmp(((const FlagView *)left)->name, ((const FlagView *)right)->name);
}

FlagViews flags_list(Arena *arena)
{
    VECTOR(const char *) names = {};
    for (size_t i = 0; i < COUNT_OF(honoured); i++)
        VECTOR_PUSH(arena, &names, honoured[i].name);
    for (const FlagGroup *group = groups; group != groups + COUNT_OF(groups); group++) {
        char *rest = arena_format(arena, "%s", group->names);
        for (const char *name; (name = strtok_r(rest, " ", &rest));) {
            if (!find_among(honoured, COUNT_OF(honoured), name))
                VECTOR_PUSH(arena, &names, name);
        }
    }
    FlagViews views = { ARENA_ARRAY(arena, FlagView, names.count), names.count };
    for (uint32_t i = 0; i < names.count; i++)
        flags_find(arena, names.items[i], &views.items[i]);
    qsort(views.items, views.count, sizeof(FlagView), compare_views);
    return views;
}

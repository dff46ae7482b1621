#include "base/flags.h"

#include "base/arena.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

Flags flags = {
#define FLAG(type, name, initial, help) .name = (initial),
#include "base/flags/all.def"
#undef FLAG
};

typedef enum : uint8_t {
    TYPE_BOOLEAN,
    TYPE_INTEGER,
    TYPE_SIZE,
    TYPE_TEXT,
    TYPE_LIST,
} FlagType;

typedef struct {
    const char *name;
    union {
        FlagBOOLEAN *BOOLEAN;
        FlagINTEGER *INTEGER;
        FlagSIZE *SIZE;
        FlagTEXT *TEXT;
        FlagLIST *LIST;
    };
    FlagType type;
} Flag;

static const Flag table[] = {
#define FLAG(kind, flag, initial, help) { .name = #flag, .kind = &flags.flag, .type = TYPE_##kind },
#include "base/flags/all.def"
#undef FLAG
};

static bool was_given[COUNT_OF(table)];
static Arena texts = { .account = MEMORY_OTHER };

bool flags_parse_size(const char *text, size_t *size)
{
    static const char units[] = "kmgt";
    char *end;
    errno = 0;
    *size = strtoull(text, &end, 10);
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

static bool assign(const Flag *flag, const char *value)
{
    switch (flag->type) {
    case TYPE_BOOLEAN:
        return false;
    case TYPE_INTEGER:
        return parse_integer(value, flag->INTEGER);
    case TYPE_SIZE:
        return flags_parse_size(value, flag->SIZE);
    case TYPE_TEXT:
    case TYPE_LIST:
        break;
    }
    bool appends = flag->type == TYPE_LIST && *flag->LIST;
    *flag->TEXT =
        appends ? arena_format(&texts, "%s\n%s", *flag->LIST, value) : arena_format(&texts, "%s", value);
    return true;
}

FlagVerdict flags_apply(const char *setting)
{
    bool is_switch = *setting == '+' || *setting == '-';
    const char *name = setting + is_switch;
    size_t length = strcspn(name, "=");
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        const Flag *flag = &table[i];
        if (strncmp(flag->name, name, length) != 0 || flag->name[length])
            continue;
        was_given[i] = true;
        if (!is_switch)
            return name[length] && assign(flag, name + length + 1) ? FLAG_ACCEPTED : FLAG_MALFORMED;
        if (flag->type != TYPE_BOOLEAN || name[length])
            return FLAG_MALFORMED;
        *flag->BOOLEAN = *setting == '+';
        return FLAG_ACCEPTED;
    }
    return FLAG_UNKNOWN;
}

static const char *value_text(Arena *arena, const Flag *flag)
{
    if (flag->type == TYPE_BOOLEAN)
        return *flag->BOOLEAN ? "true" : "false";
    if (flag->type == TYPE_INTEGER)
        return arena_format(arena, "%" PRId64, *flag->INTEGER);
    if (flag->type == TYPE_SIZE)
        return arena_format(arena, "%zu", *flag->SIZE);
    return *flag->TEXT ? *flag->TEXT : "";
}

void flags_print(FILE *output)
{
    static const char *const type_names[] = { "bool", "intx", "size_t", "ccstr", "ccstrlist" };
    SCRATCH_ARENA(scratch);
    fputs("[Global flags]\n", output);
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        fprintf(output, "%9s %-40s = %-30s {product} {%s}\n", type_names[table[i].type], table[i].name,
                value_text(&scratch, &table[i]), was_given[i] ? "command line" : "default");
    }
}

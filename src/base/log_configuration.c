/* log_configuration.c: reads -Xlog:[selections][:[output][:[decorators][:output-options]]]. */
#include "base/flags.h"
#include "base/log_output.h"
#include "base/system.h"

#include <errno.h>
#include <stdarg.h>
#include <strings.h>

static const char known_tags[] =
#include "base/log_tags.def"
    ;

static const char *const decorator_names[DECORATOR_COUNT][2] = {
#define X(name, option, abbreviation) { option, abbreviation },
    LOG_DECORATORS(X)
#undef X
};

constexpr size_t ROTATION_COUNT_LIMIT = 1000;

static Arena arena = { .account = MEMORY_OTHER };

PRINTF_LIKE(1) static bool complain(const char *format, ...)
{
    SCRATCH_ARENA(scratch);
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "[error][logging] %s\n", arena_format_list(&scratch, format, arguments));
    va_end(arguments);
    return false;
}

static bool has_word(const char *list, const char *word)
{
    SCRATCH_ARENA(scratch);
    char *rest = arena_format(&scratch, "%s", list);
    for (const char *candidate; (candidate = strtok_r(rest, ", ", &rest));) {
        if (strcasecmp(candidate, word) == 0)
            return true;
    }
    return false;
}

static size_t count_tags(const char *tag_set)
{
    size_t count = 1;
    for (; *tag_set; tag_set++)
        count += *tag_set == ',';
    return count;
}

static bool parse_level(const char *name, LogLevel *level)
{
    for (*level = LOG_OFF; *level <= LOG_TRACE; (*level)++) {
        if (strcasecmp(name, log_level_names[*level]) == 0)
            return true;
    }
    return complain("Invalid level '%s' in log selection.", name);
}

/* tag[+tag...][*][=level] */
static bool apply_selection(LogOutput *output, char *selection)
{
    char *tags = strsep(&selection, "=");
    LogLevel level = LOG_INFO;
    if (selection && !parse_level(selection, &level))
        return false;
    bool is_all = strcasecmp(tags, "all") == 0;
    bool is_wild = *tags && tags[strlen(tags) - 1] == '*';
    tags[strlen(tags) - is_wild] = '\0';
    size_t wanted = 0;
    size_t found[TAG_SET_COUNT] = {};
    for (const char *tag; !is_all && (tag = strsep(&tags, "+")); wanted++) {
        if (!has_word(known_tags, tag))
            return complain("Invalid tag '%s' in log selection.", tag);
        for (TagSet set = 0; set < TAG_SET_COUNT; set++)
            found[set] += has_word(log_tag_set_names[set], tag);
    }
    for (TagSet set = 0; set < TAG_SET_COUNT; set++) {
        if (found[set] == wanted && (is_all || is_wild || wanted == count_tags(log_tag_set_names[set])))
            output->levels[set] = level;
    }
    return true;
}

static bool apply_decorator(LogOutput *output, char *name)
{
    for (Decorator decorator = 0; decorator < DECORATOR_COUNT; decorator++) {
        if (strcasecmp(name, decorator_names[decorator][0]) == 0 ||
            strcasecmp(name, decorator_names[decorator][1]) == 0) {
            output->decorators[decorator] = true;
            return true;
        }
    }
    return strcasecmp(name, "none") == 0 || complain("Invalid decorator '%s'.", name);
}

static bool apply_output_option(LogOutput *output, char *option)
{
    const char *key = strsep(&option, "=");
    if (option && strcmp(key, "foldmultilines") == 0)
        return true;
    if (option && output->path && strcmp(key, "filesize") == 0)
        return flags_parse_size(option, &output->rotation_size) || complain("Invalid filesize '%s'.", option);
    if (!option || !output->path || strcmp(key, "filecount") != 0)
        return complain("Invalid option '%s' for log output (%s).", key, output->name);
    if (!flags_parse_size(option, &output->rotation_count) || output->rotation_count > ROTATION_COUNT_LIMIT)
        return complain("Invalid option: filecount must be in range [0, %zu]", ROTATION_COUNT_LIMIT);
    return true;
}

static bool apply_each(LogOutput *output, const char *list, bool (*apply)(LogOutput *output, char *item))
{
    SCRATCH_ARENA(scratch);
    char *rest = arena_format(&scratch, "%s", list);
    for (char *item; *list && (item = strsep(&rest, ","));) {
        if (!apply(output, item))
            return false;
    }
    return true;
}

/* #0 and #1 are the standard streams, and the files follow in order. Null if there is no such output. */
static const char *name_of_numbered_output(const char *digits)
{
    size_t number;
    if (!flags_parse_size(digits, &number))
        return nullptr;
    if (number < 2)
        return number == 0 ? "stdout" : "stderr";
    for (const LogOutput *output = log_outputs; output; output = output->next) {
        if (output->path && number-- == 2)
            return output->name;
    }
    return nullptr;
}

static LogOutput *find_output(const char *name)
{
    LogOutput **link = &log_outputs;
    while (*link && strcmp((*link)->name, name) != 0)
        link = &(*link)->next;
    if (*link)
        return *link;
    LogOutput *output = ARENA_NEW(&arena, LogOutput);
    output->name = arena_format(&arena, "%s", name);
    if (strcmp(name, "stdout") == 0 || strcmp(name, "stderr") == 0) {
        output->stream = name[3] == 'o' ? stdout : stderr;
    } else {
        output->path = system_expand_path(&arena, output->name);
        output->rotation_count = 5;
        output->rotation_size = 20 * MEGABYTE;
    }
    *link = output;
    return output;
}

/* Up to the next colon outside double quotes, with the quotes dropped. */
static const char *next_part(Arena *scratch, const char **option)
{
    char *part = arena_allocate(scratch, strlen(*option) + 1);
    char *end = part;
    for (bool is_quoted = false; **option && (is_quoted || **option != ':'); (*option)++) {
        if (**option == '"')
            is_quoted = !is_quoted;
        else
            *end++ = **option;
    }
    *option += **option == ':';
    return part;
}

static bool configure_output(const char *option)
{
    SCRATCH_ARENA(scratch);
    const char *selections = next_part(&scratch, &option);
    const char *name = next_part(&scratch, &option);
    const char *decorators = next_part(&scratch, &option);
    if (*name == '#' && !name_of_numbered_output(name + 1))
        return complain("Invalid output index '%s'.", name);
    if (*name == '#')
        name = name_of_numbered_output(name + 1);
    else if (strncmp(name, "file=", 5) == 0)
        name += 5;
    LogOutput *output = find_output(*name ? name : "stdout");
    memset(output->decorators, 0, sizeof output->decorators);
    if (!apply_each(output, *selections ? selections : "all", apply_selection) ||
        !apply_each(output, *decorators ? decorators : "uptime,level,tags", apply_decorator) ||
        !apply_each(output, option, apply_output_option))
        return false;
    return output->stream || log_open_file(output) ||
           complain("Error opening log file '%s': %s", output->path, strerror(errno));
}

bool log_configure(const char *option)
{
    /* Lines are short and written at once, so there is nothing for a background writer to do. */
    if (strncmp(option, "async", 5) == 0)
        return true;
    HOLD(&log_lock);
    if (strcmp(option, "disable") == 0)
        log_outputs = nullptr;
    else if (!configure_output(option))
        return false;
    for (TagSet set = 0; set < TAG_SET_COUNT; set++) {
        log_levels[set] = LOG_OFF;
        for (const LogOutput *output = log_outputs; output; output = output->next)
            log_levels[set] = output->levels[set] > log_levels[set] ? output->levels[set] : log_levels[set];
    }
    return true;
}

void log_print_help(FILE *output)
{
    fputs("-Xlog[:[selections][:[output][:[decorators][:output-options]]]]\n\n"
          "selections:      tag[+tag...][*][=level],... or all\n"
          "levels:          off error warning info debug trace\n"
          "output:          stdout, stderr or file=NAME, where %p, %t and %hn are expanded\n"
          "output-options:  filecount=N,filesize=SIZE\n"
          "decorators:      none",
          output);
    for (Decorator decorator = 0; decorator < DECORATOR_COUNT; decorator++)
        fprintf(output, " %s", decorator_names[decorator][0]);
    fputs("\ntag sets:       ", output);
    for (TagSet set = 0; set < TAG_SET_COUNT; set++)
        fprintf(output, " %s", log_tag_set_names[set]);
    fputs("\n\nHotSpot's other tags are accepted, and select nothing.\n", output);
}

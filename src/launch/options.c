#include "launch/options.h"

#include "base/flags.h"
#include "jdk/natives.h"
#include "jdk/settings.h"
#include "link/loader.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct Option Option;

/* `value` is what follows the prefix. Returns false having said why. */
typedef bool (*OptionAction)(const Option *option, const char *value);

struct Option {
    const char *prefix;
    OptionAction action;
    const char *detail;
    bool takes_value;
};

static Arena arena = { .account = MEMORY_OTHER };
static VECTOR(const char *) all_options;

static bool set_flags(const Option *option, const char *)
{
    char *rest = arena_format(&arena, "%s", option->detail);
    for (const char *setting; (setting = strtok_r(rest, " ", &rest));)
        CHECK(flags_apply(setting) == FLAG_ACCEPTED);
    return true;
}

static bool set_named_flag(const Option *, const char *setting)
{
    FlagVerdict verdict = flags_apply(setting);
    if (verdict == FLAG_ACCEPTED || (verdict == FLAG_UNKNOWN && flags.IgnoreUnrecognizedVMOptions))
        return true;
    const char *name = setting + (*setting == '+' || *setting == '-');
    fprintf(stderr,
            verdict == FLAG_UNKNOWN ? "Unrecognized VM option '%s'\n"
                                    : "Improperly specified VM option '%s'\n",
            name);
    return false;
}

static bool parse_size(const Option *option, const char *value, size_t *size)
{
    if (flags_parse_size(value, size))
        return true;
    fprintf(stderr, "Invalid %s: %s%s\n", option->detail, option->prefix, value);
    return false;
}

static bool set_heap_limit(const Option *option, const char *value)
{
    return parse_size(option, value, &flags.MaxHeapSize);
}

static bool set_initial_heap(const Option *option, const char *value)
{
    return parse_size(option, value, &flags.InitialHeapSize);
}

static bool set_stack_size(const Option *option, const char *value)
{
    size_t bytes = 0;
    if (!parse_size(option, value, &bytes))
        return false;
    if (bytes > GIGABYTE) {
        fprintf(
            stderr,
            "Invalid thread stack size: -Xss%s\nThe specified size exceeds the maximum representable size.\n",
            value);
        return false;
    }
    if (bytes)
        flags.ThreadStackSize = align_up(bytes, KILOBYTE) / KILOBYTE;
    return true;
}

static bool set_young_size(const Option *option, const char *value)
{
    return parse_size(option, value, &flags.NewSize) && parse_size(option, value, &flags.MaxNewSize);
}

static bool define_property(const Option *, const char *text)
{
    const char *equals = strchrnul(text, '=');
    property_set(arena_copy_text(&arena, text, (size_t)(equals - text)), equals + (*equals == '='));
    return true;
}

static bool set_property(const Option *option, const char *value)
{
    property_set(option->detail, value);
    return true;
}

/* Each use of the option becomes a property of its own, numbered from 0. */
static bool add_property(const Option *option, const char *value)
{
    const char *key = nullptr;
    for (uint32_t i = 0; !key || property_get(key); i++)
        key = arena_format(&arena, "%s.%u", option->detail, i);
    property_set(key, value);
    return true;
}

static bool patch_module(const Option *option, const char *value)
{
    const char *equals = strchr(value, '=');
    if (!equals) {
        fputs("Missing '=' after module name in --patch-module\n", stderr);
        return false;
    }
    loader_patch_module(arena_copy_text(&arena, value, (size_t)(equals - value)), equals + 1);
    return add_property(option, value);
}

static bool append_boot_path(const Option *option, const char *value)
{
    const char *earlier = property_get(option->detail);
    property_set(option->detail, earlier ? arena_format(&arena, "%s:%s", earlier, value) : value);
    loader_append_boot_path(value);
    return true;
}

static bool set_assertions(const Option *option, const char *subject)
{
    assertions_set(subject, option->prefix[1] == 'e');
    return true;
}

static bool set_system_assertions(const Option *option, const char *)
{
    assertions_set_for_system(option->prefix[1] == 'e');
    return true;
}

static bool accept(const Option *, const char *)
{
    return true;
}

static bool refuse_unbuilt(const Option *option, const char *value)
{
    fprintf(stderr, "Reprise does not support %s yet: %s%s\n", option->detail, option->prefix, value);
    return false;
}

static const Option options[] = {
    { "-D", define_property, nullptr, true },
    { "-XX:", set_named_flag, nullptr, true },
    { "-Xmx", set_heap_limit, "maximum heap size", true },
    { "-Xms", set_initial_heap, "initial heap size", true },
    { "-Xmn", set_young_size, "initial young generation size", true },
    { "-Xss", set_stack_size, "thread stack size", true },
    { "-Xint", set_flags, "-UseCompiler +UseInterpreter", false },
    { "-Xcomp", set_flags, "+UseCompiler -UseInterpreter -BackgroundCompilation", false },
    { "-Xmixed", set_flags, "+UseCompiler +UseInterpreter", false },
    { "-Xbatch", set_flags, "-BackgroundCompilation", false },
    { "-Xrs", set_flags, "+ReduceSignalUsage", false },
    { "-verbose", set_flags, "+TraceClassLoading", false },
    { "-verbose:class", set_flags, "+TraceClassLoading", false },
    { "-verbose:gc", set_flags, "+PrintGC", false },
    { "--enable-preview", set_flags, "+EnablePreview", false },
    { "-Xbootclasspath/a:", append_boot_path, "jdk.boot.class.path.append", true },
    { "--patch-module=", patch_module, "jdk.module.patch", true },
    { "--add-modules=", add_property, "jdk.module.addmods", true },
    { "--add-reads=", add_property, "jdk.module.addreads", true },
    { "--add-exports=", add_property, "jdk.module.addexports", true },
    { "--add-opens=", add_property, "jdk.module.addopens", true },
    { "--enable-native-access=", add_property, "jdk.module.enable.native.access", true },
    { "--illegal-native-access=", set_property, "jdk.module.illegal.native.access", true },
    { "--sun-misc-unsafe-memory-access=", set_property, "sun.misc.unsafe.memory.access", true },
    { "--limit-modules=", set_property, "jdk.module.limitmods", true },
    { "--module-path=", set_property, "jdk.module.path", true },
    { "--upgrade-module-path=", set_property, "jdk.module.upgrade.path", true },
    { "-ea", set_assertions, nullptr, false },
    { "-da", set_assertions, nullptr, false },
    { "-ea:", set_assertions, nullptr, true },
    { "-da:", set_assertions, nullptr, true },
    { "-enableassertions", set_assertions, nullptr, false },
    { "-disableassertions", set_assertions, nullptr, false },
    { "-enableassertions:", set_assertions, nullptr, true },
    { "-disableassertions:", set_assertions, nullptr, true },
    { "-esa", set_system_assertions, nullptr, false },
    { "-dsa", set_system_assertions, nullptr, false },
    { "-enablesystemassertions", set_system_assertions, nullptr, false },
    { "-disablesystemassertions", set_system_assertions, nullptr, false },
    { "-Xshare:auto", accept, nullptr, false },
    { "-Xshare:off", accept, nullptr, false },
    { "-Xnoclassgc", accept, nullptr, false },
    { "-javaagent:", refuse_unbuilt, "agents", true },
    { "-agentlib:", refuse_unbuilt, "agents", true },
    { "-agentpath:", refuse_unbuilt, "agents", true },
};

static bool apply(const char *text, bool ignores_unknown)
{
    for (const Option *option = options; option != options + COUNT_OF(options); option++) {
        size_t length = strlen(option->prefix);
        if (strncmp(text, option->prefix, length) == 0 && (option->takes_value || !text[length]))
            return option->action(option, text + length);
    }
    if (flags.IgnoreUnrecognizedVMOptions ||
        (ignores_unknown && (*text == '_' || strncmp(text, "-X", 2) == 0)))
        return true;
    fprintf(stderr, "Unrecognized option: %s\n", text);
    return false;
}

/* Options are separated by white space, which either kind of quote protects. */
static bool add_from_environment(const char *variable)
{
    const char *text = getenv(variable);
    if (!text)
        return true;
    fprintf(stderr, "Picked up %s: %s\n", variable, text);
    char *end = arena_allocate(&arena, strlen(text) + 1);
    for (text += strspn(text, " \t\r\n"); *text; text += strspn(text, " \t\r\n")) {
        VECTOR_PUSH(&arena, &all_options, end);
        char quote = 0;
        for (; *text && (quote || !isspace((uint8_t)*text)); text++) {
            if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote = (char)(quote ? 0 : *text);
            else
                *end++ = *text;
        }
        if (quote) {
            fprintf(stderr, "Unmatched quote in %s\n", variable);
            return false;
        }
        end++;
    }
    return true;
}

/* The launcher's own properties are not among the arguments that a program can ask for. */
static void publish_arguments(void)
{
    static const char *const launchers[] = { "-Djava.class.path=", "-Dsun.java.command=",
                                             "-Dsun.java.launcher" };
    const char **published = ARENA_ARRAY(&arena, const char *, all_options.count);
    VECTOR_FOR_EACH (option, &all_options) {
        bool is_launchers = false;
        for (size_t i = 0; i < COUNT_OF(launchers); i++)
            is_launchers |= strncmp(*option, launchers[i], strlen(launchers[i])) == 0;
        if (!is_launchers)
            published[vm_argument_count++] = *option;
    }
    vm_arguments = published;
}

bool options_apply(const JavaVMInitArgs *arguments)
{
    if (!add_from_environment("JAVA_TOOL_OPTIONS"))
        return false;
    for (int32_t i = 0; i < arguments->nOptions; i++)
        VECTOR_PUSH(&arena, &all_options, arena_format(&arena, "%s", arguments->options[i].optionString));
    if (!add_from_environment("_JAVA_OPTIONS"))
        return false;
    VECTOR_FOR_EACH (option, &all_options)
        flags.IgnoreUnrecognizedVMOptions |= strcmp(*option, "-XX:+IgnoreUnrecognizedVMOptions") == 0;
    VECTOR_FOR_EACH (option, &all_options) {
        if (!apply(*option, arguments->ignoreUnrecognized))
            return false;
    }
    publish_arguments();
    return true;
}

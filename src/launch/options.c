#include "launch/options.h"

#include "base/flags.h"
#include "base/log.h"
#include "base/variant.h"
#include "base/version.h"
#include "base/warning.h"
#include "jdk/assertions.h"
#include "jdk/natives.h"
#include "jdk/settings.h"
#include "jvmti/agents.h"
#include "launch/option_sources.h"
#include "link/loader.h"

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
static const char *gc_log_path;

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
    if (verdict == FLAG_UNBUILT)
        fprintf(stderr, "Reprise does not support the VM option '%s' yet\n", name);
    else
        fprintf(stderr, "%s VM option '%s'\n",
                verdict == FLAG_UNKNOWN ? "Unrecognized" : "Improperly specified", name);
    return false;
}

/* These two take their options after ':' as well as '=', or none. */
static bool set_recorder_flag(const Option *option, const char *value)
{
    const char *name = option->prefix + strlen("-XX:");
    if (*value && *value != ':' && *value != '=')
        return set_named_flag(option, arena_format(&arena, "%s%s", name, value));
    if (option->detail)
        log_configure(option->detail);
    return set_named_flag(option, arena_format(&arena, "%s=%s", name,
                                               *value           ? value + 1
                                               : option->detail ? "dumponexit=false"
                                                                : ""));
}

static bool refuse_size(const Option *option, const char *value)
{
    fprintf(stderr, "Invalid %s: %s%s\n", option->detail, option->prefix, value);
    return false;
}

static bool parse_size(const Option *option, const char *value, size_t *size)
{
    return flags_parse_size(value, size) || refuse_size(option, value);
}

static bool set_size(const Option *option, const char *value, const char *flag)
{
    size_t size = 0;
    return parse_size(option, value, &size) &&
           set_named_flag(option, arena_format(&arena, "%s=%zu", flag, size));
}

static bool set_heap_limit(const Option *option, const char *value)
{
    size_t size = 0;
    if (flags_parse_size(value, &size) && size == 0)
        return refuse_size(option, value);
    return set_size(option, value, "MaxHeapSize");
}

static bool set_initial_heap(const Option *option, const char *value)
{
    return set_size(option, value, "InitialHeapSize") && set_size(option, value, "MinHeapSize");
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
    return !bytes || set_named_flag(option, arena_format(&arena, "ThreadStackSize=%zu",
                                                         align_up(bytes, KILOBYTE) / KILOBYTE));
}

static bool set_young_size(const Option *option, const char *value)
{
    return set_size(option, value, "NewSize") && set_size(option, value, "MaxNewSize");
}

/* Only the options for modules set these, alone or with a number after a dot. */
static bool is_reserved_property(const char *key)
{
    static const char prefix[] = "jdk.module.";
    static const char *const names[] = {
        "addexports", "addmods", "addopens", "addreads",    "enable.native.access", "illegal.native.access",
        "limitmods",  "patch",   "path",     "upgrade.path"
    };
    if (strncmp(key, prefix, strlen(prefix)) != 0)
        return false;
    key += strlen(prefix);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        size_t length = strlen(names[i]);
        if (strncmp(key, names[i], length) == 0 && (!key[length] || key[length] == '.'))
            return true;
    }
    return false;
}

/* A program that starts another often passes on all its own properties, those of its VM included. */
static bool define_property(const Option *, const char *text)
{
    const char *equals = strchrnul(text, '=');
    const char *key = arena_copy_text(&arena, text, (size_t)(equals - text));
    const char *value = equals + (*equals == '=');
    if (is_reserved_property(key))
        warn_user("Ignoring -D%s, which is reserved for the options for modules", key);
    else if (strcmp(key, "sun.boot.library.path") == 0)
        property_set(key, arena_format(&arena, "%s:%s", property_get(key), value));
    else
        property_set(key, value);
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

static bool configure_log(const Option *option, const char *value)
{
    if (log_configure(option->detail ? option->detail : value))
        return true;
    fprintf(stderr, "Invalid -Xlog option '-Xlog:%s', see error log for details.\n", value);
    return false;
}

static bool print_log_help(const Option *, const char *)
{
    log_print_help(stdout);
    exit(0);
}

static bool print_version(const Option *, const char *)
{
    printf("Reprise " REPRISE_VERSION " (%s), %s VM\n", reprise_commit, vm_variant_name());
    exit(0);
}

static bool set_gc_log(const Option *, const char *path)
{
    warn_user("-Xloggc is deprecated. Will use -Xlog:gc:%s instead.", path);
    gc_log_path = path;
    return true;
}

static bool skip_verification(const Option *, const char *)
{
    warn_user("Options -Xverify:none and -noverify are deprecated.");
    flags.BytecodeVerificationLocal = false;
    flags.BytecodeVerificationRemote = false;
    return true;
}

static bool accept_with_warning(const Option *option, const char *value)
{
    warn_user("Ignoring option %s%s", option->prefix, value);
    return true;
}

static bool accept(const Option *, const char *)
{
    return true;
}

static bool configure_management(const Option *option, const char *rest)
{
    flags.ManagementServer = true;
    return define_property(option, arena_format(&arena, "com.sun.management%s", rest));
}

/* The detail is what ends the name. */
static bool add_native_agent(const Option *option, const char *text)
{
    const char *end = strchrnul(text, *option->detail);
    agents_add(arena_copy_text(&arena, text, (size_t)(end - text)),
               strcmp(option->prefix, "-agentpath:") == 0, *end ? end + 1 : nullptr);
    return true;
}

static bool add_java_agent(const Option *, const char *text)
{
    agents_add("instrument", false, text);
    return add_property(&(Option){ .detail = "jdk.module.addmods" }, "java.instrument");
}

static const Option options[] = {
    { "-Dcom.sun.management", configure_management, nullptr, true },
    { "-D", define_property, nullptr, true },
    { "-XX:+ZGenerational", accept_with_warning, nullptr, false },
    { "-XX:-ZGenerational", accept_with_warning, nullptr, false },
    { "-XX:StartFlightRecording", set_recorder_flag, "jfr+startup=info", true },
    { "-XX:FlightRecorderOptions", set_recorder_flag, nullptr, true },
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
    { "-Xlog", configure_log, "all", false },
    { "-Xlog:help", print_log_help, nullptr, false },
    { "-Xlog:", configure_log, nullptr, true },
    { "-Xloggc:", set_gc_log, nullptr, true },
    { "-verbose", configure_log, "class+load,class+unload", false },
    { "-verbose:class", configure_log, "class+load,class+unload", false },
    { "-verbose:gc", set_flags, "+PrintGC", false },
    { "-verbose:jni", configure_log, "jni+resolve=debug", false },
    { "-Xverify", set_flags, "+BytecodeVerificationLocal +BytecodeVerificationRemote", false },
    { "-Xverify:all", set_flags, "+BytecodeVerificationLocal +BytecodeVerificationRemote", false },
    { "-Xverify:remote", set_flags, "-BytecodeVerificationLocal +BytecodeVerificationRemote", false },
    { "-Xverify:none", skip_verification, nullptr, false },
    { "-Xdebug", accept_with_warning, nullptr, false },
    { "--illegal-access=", accept_with_warning, nullptr, true },
    { "-Xinternalversion", print_version, nullptr, false },
    { "-Xmaxf", accept, nullptr, true },
    { "-Xminf", accept, nullptr, true },
    { "-Xshare:on", set_flags, "+UseSharedSpaces +RequireSharedSpaces", false },
    { "-Xshare:auto", set_flags, "+UseSharedSpaces -RequireSharedSpaces", false },
    { "-Xshare:off", set_flags, "-UseSharedSpaces -RequireSharedSpaces", false },
    { "-Xshare:dump", set_flags, "+DumpSharedSpaces", false },
    { "-Xrun", add_native_agent, ":", true },
    { "-Xcheck:jni", set_flags, "+CheckJNICalls", false },
    { "--finalization=enabled", set_flags, "+EnableFinalization", false },
    { "--finalization=disabled", set_flags, "-EnableFinalization", false },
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
    { "-verbose:module", accept, nullptr, false },
    { "-Xnoclassgc", set_flags, "-ClassUnloading", false },
    { "-javaagent:", add_java_agent, nullptr, true },
    { "-agentlib:", add_native_agent, "=", true },
    { "-agentpath:", add_native_agent, "=", true },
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

/* The launcher's own properties are not among the arguments that a program can ask for. */
static void publish_arguments(OptionTexts all_options)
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

static bool selects_one_collector(void)
{
    static const char *const collectors[] = { "UseG1GC", "UseSerialGC",     "UseParallelGC",
                                              "UseZGC",  "UseShenandoahGC", "UseEpsilonGC" };
    uint32_t count = 0;
    for (size_t i = 0; i < COUNT_OF(collectors); i++) {
        FlagView view;
        count +=
            flags_was_given(collectors[i]) && flags_find(&arena, collectors[i], &view) && *view.value == 't';
    }
    if (count > 1)
        puts("Error occurred during initialization of VM\nMultiple garbage collectors selected");
    return count <= 1;
}

/* The flags that are other spellings of something else. */
static bool apply_synonyms(void)
{
    if (flags.ManagementServer)
        add_property(&(Option){ .detail = "jdk.module.addmods" }, "jdk.management.agent");
    if (flags.AutoBoxCacheMax)
        property_set("java.lang.Integer.IntegerCache.high",
                     arena_format(&arena, "%ld", flags.AutoBoxCacheMax));
    if (flags.PrintGCDetails)
        warn_user("-XX:+PrintGCDetails is deprecated. Will use -Xlog:gc* instead.");
    if (!flags.PrintGC && !flags.PrintGCDetails && !gc_log_path)
        return true;
    return log_configure(arena_format(&arena, "gc%s:\"%s\"", flags.PrintGCDetails ? "*" : "",
                                      gc_log_path ? gc_log_path : "stdout"));
}

static void print_flag_options(OptionTexts all_options)
{
    VECTOR_FOR_EACH (option, &all_options) {
        if (strncmp(*option, "-XX:", strlen("-XX:")) == 0)
            printf("VM option '%s'\n", *option + strlen("-XX:"));
    }
    fflush(stdout);
}

static void print_what_was_asked(OptionTexts all_options)
{
    if (flags.PrintVMOptions)
        print_flag_options(all_options);
    if (flags.PrintCommandLineFlags)
        flags_print_given(stdout);
    if (!flags.PrintFlagsInitial && !flags.PrintFlagsReference)
        return;
    if (flags.PrintFlagsInitial) {
        flags_print(stdout);
    } else {
        flags.PrintFlagsReference = false;
        flags_print_reference(stdout);
    }
    exit(0);
}

bool options_apply(const JavaVMInitArgs *arguments)
{
    OptionTexts all_options = {};
    if (!log_configure("all=warning") || !option_sources_gather(&arena, arguments, &all_options))
        return false;
    VECTOR_FOR_EACH (option, &all_options)
        flags.IgnoreUnrecognizedVMOptions |= strcmp(*option, "-XX:+IgnoreUnrecognizedVMOptions") == 0;
    VECTOR_FOR_EACH (option, &all_options) {
        if (!apply(*option, arguments->ignoreUnrecognized))
            return false;
    }
    if (!apply_synonyms() || !selects_one_collector())
        return false;
    print_what_was_asked(all_options);
    publish_arguments(all_options);
    return true;
}

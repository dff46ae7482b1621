/*
 * bisect.c: `reprise bisect`.
 *
 * Compilations are numbered differently in each run, so the search is over methods, ranked by a hash of their
 * names. It finds the lowest rank that must be compiled for the command to fail: that method is needed for
 * the failure even where several conspire. If working around it is not enough, the search starts again.
 */
#include "base/system.h"
#include "base/text_file.h"
#include "commands.h"
#include "compiler/replay/replay.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr uint32_t CULPRIT_LIMIT = 8;
constexpr size_t LOG_SIZE_LIMIT = GIGABYTE;
constexpr useconds_t POLLING_INTERVAL = 2000;

static const char help[] =
    "usage: reprise bisect [OPTIONS] -- COMMAND...\n\n"
    "Takes a command that starts Java on Reprise, and fails (exits with other than 0) only when methods are\n"
    "compiled. Runs it about 30 times to find the method and the pass at fault, and any feature of the\n"
    "processor that the failure needs. Then prints the name of that compilation's replay file, and the flag\n"
    "that works around it.\n\n"
    "  --repeat N         for a failure that comes and goes: try each step up to N times (1)\n"
    "  --timeout SECONDS  count a longer run as a failure (no limit)\n"
    "  --output FOLDER    where the replay file goes (the current folder)\n"
    "  --verbose          show the command's output\n\n"
    "Flags reach Java through _JAVA_OPTIONS, so the command may be a script or a build tool.\n"
    "Exits with 0 if it found a workaround, and with 1 otherwise.\n";

typedef struct {
    uint32_t rank;
    const char *pattern;
} Suspect;

typedef VECTOR(Suspect) Suspects;

static Arena arena = { .account = MEMORY_OTHER };
static struct {
    char **command;
    const char *inherited_options;
    const char *output_folder;
    uint32_t repeats;
    uint32_t seconds_limit;
    bool is_verbose;
} settings = { .output_folder = ".", .repeats = 1 };

static char *scratch_folder;
static volatile sig_atomic_t interruption;

/* ---- Running the command ---- */

static void empty_scratch_folder(void)
{
    DIR *folder = opendir(scratch_folder);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder)
        closedir(folder);
}

static void remove_scratch_folder(void)
{
    empty_scratch_folder();
    rmdir(scratch_folder);
}

[[noreturn]] PRINTF_LIKE(1) static void give_up(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    fprintf(stderr, "reprise bisect: %s\n", arena_format_list(&arena, format, arguments));
    va_end(arguments);
    exit(1);
}

static void note_interruption(int number)
{
    interruption = number;
}

/* In a process group of its own, so that all of it can be ended. */
static pid_t start_command(void)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    for (int file = STDOUT_FILENO; file <= STDERR_FILENO && !settings.is_verbose; file++)
        posix_spawn_file_actions_addopen(&files, file, "/dev/null", O_WRONLY, 0);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    pid_t child;
    int error = posix_spawnp(&child, settings.command[0], &files, &attributes, settings.command, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (error)
        give_up("cannot run %s: %s", settings.command[0], strerror(error));
    return child;
}

static bool fails_once(void)
{
    empty_scratch_folder();
    pid_t child = start_command();
    int64_t deadline = system_monotonic_nanoseconds() + settings.seconds_limit * INT64_C(1000000000);
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        if (interruption || (settings.seconds_limit && system_monotonic_nanoseconds() > deadline))
            kill(-child, SIGKILL);
        usleep(POLLING_INTERVAL);
    }
    if (interruption)
        give_up("interrupted");
    return status != 0;
}

/* A flag that names a file in the scratch folder, quoted for _JAVA_OPTIONS. */
static const char *scratch_flag(const char *flag, const char *name)
{
    char quote = strchr(scratch_folder, '"') ? '\'' : '"';
    return arena_format(&arena, "%c-XX:%s=%s/%s%c", quote, flag, scratch_folder, name, quote);
}

static bool fails_with(const char *step, const char *options)
{
    setenv("_JAVA_OPTIONS",
           arena_format(&arena, "-XX:CompileCommand=quiet %s %s %s %s -XX:-CreateCoredumpOnCrash %s",
                        settings.inherited_options, scratch_flag("BisectLog", "methods"),
                        scratch_flag("ErrorFile", "hs_err_pid%p.log"),
                        scratch_flag("ReplayDataDirectory", ""), options),
           true);
    fflush(stdout);
    bool has_failed = false;
    for (uint32_t i = 0; i < settings.repeats && !has_failed; i++)
        has_failed = fails_once();
    printf("  %-7s %s\n", has_failed ? "fails" : "passes", step);
    return has_failed;
}

static const char *join(const char *first, const char *second)
{
    return arena_format(&arena, "%s%s%s", first, *first && *second ? " " : "", second);
}

/* ---- The method ---- */

static int compare_ranks(const void *left, const void *right)
{
    uint32_t first = ((const Suspect *)left)->rank;
    uint32_t second = ((const Suspect *)right)->rank;
    return (first > second) - (first < second);
}

/* Adds the methods that the last run compiled at this level or above. */
static void gather_suspects(Suspects *suspects, uint8_t lowest_level)
{
    SCRATCH_ARENA(scratch);
    TextFile log =
        text_file_read(&scratch, arena_format(&scratch, "%s/methods", scratch_folder), LOG_SIZE_LIMIT);
    TextLines lines = {};
    if (!log.complaint)
        text_split_lines(&scratch, log.text, log.size, &lines);
    VECTOR_FOR_EACH (line, &lines) {
        char *rest;
        uint32_t rank = (uint32_t)strtoul(line->text, &rest, 10);
        if (strtoul(rest, &rest, 10) >= lowest_level && *rest == ' ')
            VECTOR_PUSH(&arena, suspects, { rank, arena_format(&arena, "%s", rest + 1) });
    }
    if (suspects->count == 0)
        return;
    qsort(suspects->items, suspects->count, sizeof(Suspect), compare_ranks);
    uint32_t kept = 1;
    VECTOR_FOR_EACH (suspect, suspects) {
        if (suspect->rank != suspects->items[kept - 1].rank)
            suspects->items[kept++] = *suspect;
    }
    suspects->count = kept;
}

static const char *limit_options(const char *options, uint8_t level, uint32_t limit)
{
    return arena_format(&arena, "%s -XX:BisectLevel=%u -XX:BisectLimit=%u", options, level, limit);
}

/* Which methods get hot depends on which others are compiled, so every run may add suspects. */
static Suspect find_method(const char *options, uint8_t level, Suspects suspects)
{
    uint32_t passing_limit = 0;
    uint32_t failing_limit = INT32_MAX;
    for (;;) {
        const Suspect *first = suspects.items;
        const Suspect *end = suspects.items + suspects.count;
        while (first != end && first->rank < passing_limit)
            first++;
        while (first != end && end[-1].rank >= failing_limit)
            end--;
        if (first == end)
            give_up("the failure comes and goes; try --repeat 5");
        if (end - first == 1 && failing_limit == first->rank + 1 && passing_limit == first->rank)
            return *first;
        bool is_last = end - first == 1;
        uint32_t limit =
            !is_last ? first[(end - first) / 2].rank : first->rank + (failing_limit != first->rank + 1);
        const char *step =
            is_last ? arena_format(&arena, "%s %s", limit > first->rank ? "with" : "without", first->pattern)
                    : arena_format(&arena, "with %td of %td suspects", (end - first) / 2, end - first);
        *(fails_with(step, limit_options(options, level, limit)) ? &failing_limit : &passing_limit) = limit;
        gather_suspects(&suspects, level);
    }
}

/* ---- The pass ---- */

static const char *skipping_flag(Suspect culprit, const char *pass)
{
    return arena_format(&arena, "-XX:CompileCommand=DisablePass,%s,%s", culprit.pattern, pass);
}

static bool is_cured_without(const char *options, Suspect culprit, const char *pass)
{
    return !fails_with(arena_format(&arena, "without the pass '%s'", pass),
                       join(options, skipping_flag(culprit, pass)));
}

/* From the last, because skipping an early pass may only hide a later one's mistake. Null if none helps. */
static const char *find_pass(const char *options, uint8_t level, Suspect culprit)
{
    uint32_t count = 0;
    while (level == OPTIMIZED_LEVEL && optimizer_pass_names[count])
        count++;
    while (count-- > 0) {
        const char *pass = optimizer_pass_names[count];
        if (optimizer_optional_passes(pass) && is_cured_without(options, culprit, pass))
            return pass;
    }
    return is_cured_without(options, culprit, INLINING_PASS) ? INLINING_PASS : nullptr;
}

/* ---- The processor's feature ---- */

static const char *const feature_switches[CPU_FEATURE_COUNT] = {
#define X(name, text, level, avx_version, flag, ...) "-XX:-" flag,
    CPU_FEATURES(X)
#undef X
};

/* A line for the findings, or none. From the last, since switching off an early feature takes later ones
 * along. */
static const char *find_feature(const char *options)
{
    if (fails_with("on the first x86-64 processors", join(options, "-XX:CPULevel=x86-64")))
        return "";
    for (CpuFeature feature = CPU_FEATURE_COUNT; feature-- > 0;) {
        const char *name = cpu_feature_names[feature];
        if (!fails_with(arena_format(&arena, "without %s", name), join(options, feature_switches[feature])))
            return arena_format(&arena, "Needs:       %s, which %s switches off\n", name,
                                feature_switches[feature]);
    }
    return "Needs:       any of several features, which -XX:CPULevel=x86-64 switches off\n";
}

/* ---- The replay files ---- */

static int is_numbered_replay(const struct dirent *entry)
{
    return strstr(entry->d_name, "_compid") && !strstr(entry->d_name, ".part");
}

/* Moves those of that level or above out of the scratch folder, and gives a line for each. */
static const char *keep_replays(uint8_t lowest_level)
{
    const char *lines = "";
    struct dirent **entries = nullptr;
    int count = scandir(scratch_folder, &entries, is_numbered_replay, versionsort);
    for (int i = 0; i < count; i++) {
        SCRATCH_ARENA(scratch);
        Replay replay;
        const char *path = arena_format(&scratch, "%s/%s", scratch_folder, entries[i]->d_name);
        const char *kept = arena_format(&scratch, "%s/%s", settings.output_folder, entries[i]->d_name);
        if (!replay_load(&scratch, path, (ReplayReading){}, &replay) &&
            replay.request.level >= lowest_level && rename(path, kept) == 0)
            lines = arena_format(&arena, "%sReplay file: %s\n", lines, kept);
        free(entries[i]);
    }
    free(entries);
    return lines;
}

/* ---- The whole ---- */

typedef struct {
    const char *workarounds;
    const char *quoted_workarounds;
    const char *findings;
} Outcome;

static const char *workaround_for(Suspect culprit, uint8_t level, const char *pass)
{
    if (pass)
        return skipping_flag(culprit, pass);
    if (level == OPTIMIZED_LEVEL)
        return arena_format(&arena, "-XX:CompileCommand=MaxLevel,%s,3", culprit.pattern);
    return arena_format(&arena, "-XX:CompileCommand=exclude,%s", culprit.pattern);
}

/* The last run failed with `options`. */
static void find_culprit(const char *options, Outcome *outcome)
{
    Suspects suspects = {};
    gather_suspects(&suspects, OPTIMIZED_LEVEL);
    uint8_t level = OPTIMIZED_LEVEL;
    const char *without_optimizer = join(options, "-XX:CompileCommand=MaxLevel,*::*,3");
    if (fails_with("without the optimizer", without_optimizer)) {
        level = PLAIN_LEVEL;
        options = without_optimizer;
        suspects.count = 0;
        gather_suspects(&suspects, level);
    }
    Suspect culprit = find_method(options, level, suspects);
    options = limit_options(options, level, culprit.rank + 1);
    const char *pass = find_pass(options, level, culprit);
    fails_with("recording",
               arena_format(&arena, "%s -XX:CompileCommand=DumpReplay,%s", options, culprit.pattern));
    const char *workaround = workaround_for(culprit, level, pass);
    outcome->workarounds = join(outcome->workarounds, workaround);
    outcome->quoted_workarounds = join(outcome->quoted_workarounds, system_shell_word(&arena, workaround));
    outcome->findings = arena_format(
        &arena, "%s\nMethod:      %s\nCompiler:    %s\nPass:        %s\n%s", outcome->findings,
        culprit.pattern, level == OPTIMIZED_LEVEL ? "the optimizer, level 4" : "the baseline compiler",
        pass ? pass : "none that can be skipped", keep_replays(level));
}

static int bisect(void)
{
    Suspects compiled = {};
    if (!fails_with("as it is", ""))
        give_up("the command does not fail; if it only does at times, try --repeat 5");
    gather_suspects(&compiled, PLAIN_LEVEL);
    if (compiled.count == 0)
        give_up("the command fails before Reprise compiles anything; does it run Reprise's java? (--verbose "
                "shows it)");
    if (fails_with("interpreted", "-Xint")) {
        fputs(find_feature("-Xint"), stdout); /* the library's hand-written routines use features too */
        give_up("the command also fails with -Xint, so no compiler is at fault");
    }

    /* Waiting for the optimizer makes runs repeatable, if the failure stays. */
    const char *options = fails_with("with -Xbatch", "-Xbatch") ? "-Xbatch" : "";
    Outcome outcome = { "", "", "" };
    bool is_cured = false;
    for (uint32_t i = 0; i < CULPRIT_LIMIT && !is_cured; i++) {
        find_culprit(join(options, outcome.workarounds), &outcome);
        is_cured =
            !fails_with("with the workaround", outcome.workarounds) &&
            (!*options || !fails_with("with the workaround and -Xbatch", join(options, outcome.workarounds)));
    }
    const char *feature = find_feature(options);
    printf("%s%s\nWorkaround:  %s\n", outcome.findings, feature,
           is_cured ? outcome.quoted_workarounds
                    : "none for so few methods; try -XX:TieredStopAtLevel=1, or -Xint");
    return !is_cured;
}

/* Inside the output folder, so that a replay file can be renamed out of it. */
static void make_scratch_folder(void)
{
    char *folder = realpath(settings.output_folder, nullptr);
    scratch_folder = folder ? mkdtemp(arena_format(&arena, "%s/.reprise-bisect-XXXXXX", folder)) : nullptr;
    if (!scratch_folder)
        give_up("cannot write in %s: %s", settings.output_folder, strerror(errno));
    free(folder);
    atexit(remove_scratch_folder);
}

int bisect_command(int count, char **arguments)
{
    static const struct option options[] = {
        { "repeat", required_argument, nullptr, 'r' }, { "timeout", required_argument, nullptr, 't' },
        { "output", required_argument, nullptr, 'o' }, { "verbose", no_argument, nullptr, 'v' },
        { "help", no_argument, nullptr, 'h' },         {},
    };
    for (int letter; (letter = next_option(count, arguments, "+hv", options, help)) != -1;) {
        if (letter == 'r')
            settings.repeats = option_number("repeat", 1000);
        if (letter == 't')
            settings.seconds_limit = option_number("timeout", INT32_MAX);
        if (letter == 'o')
            settings.output_folder = optarg;
        settings.is_verbose |= letter == 'v';
    }
    if (optind == count)
        exit_for_usage("give the command that fails, after --");
    settings.command = arguments + optind;
    const char *inherited = getenv("_JAVA_OPTIONS");
    settings.inherited_options = arena_format(&arena, "%s", inherited ? inherited : "");
    signal(SIGINT, note_interruption);
    signal(SIGTERM, note_interruption);
    signal(SIGHUP, note_interruption);
    make_scratch_folder();
    return bisect();
}

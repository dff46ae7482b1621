/* replay.c: `reprise replay` and `reprise passes`. */
#include "compiler/replay/replay.h"

#include "commands.h"

#include <dirent.h>
#include <stdlib.h>

static const char replay_help[] =
    "usage: reprise replay [OPTIONS] FILE...\n\n"
    "Compiles again from each replay file, with no application or JDK, and compares the code with what was\n"
    "recorded. A folder stands for the replay*.log files in it.\n\n"
    "  --print-ir PASS    print the IR after that pass, or after 'all' (level 4 only; 'all' gives LLVM's "
    "too)\n"
    "  --print-assembly   print the machine code\n"
    "  --print-inlining   print what is inlined, and why\n"
    "  --skip PASS        leave a pass out; may be repeated; 'reprise passes' lists them\n"
    "  --time             print how long each pass takes\n"
    "  --verify           check the IR after every pass\n"
    "  --edited           accept a file whose checksums are wrong\n"
    "  --timeout SECONDS  how long a compilation may take (10)\n"
    "  --quiet            print nothing about a file whose code is identical\n\n"
    "Exits with 0 if all the code is identical, and with 1 if any diverges, crashes or is refused.\n";

static const struct option replay_options[] = {
    { "print-ir", required_argument, nullptr, 'r' },
    { "print-assembly", no_argument, nullptr, 'a' },
    { "print-inlining", no_argument, nullptr, 'i' },
    { "skip", required_argument, nullptr, 's' },
    { "time", no_argument, nullptr, 't' },
    { "verify", no_argument, nullptr, 'v' },
    { "edited", no_argument, nullptr, 'e' },
    { "timeout", required_argument, nullptr, 'o' },
    { "quiet", no_argument, nullptr, 'q' },
    { "help", no_argument, nullptr, 'h' },
    {},
};

static const char *known_pass(const char *name)
{
    for (const char *const *pass = optimizer_pass_names; *pass; pass++) {
        if (strcmp(*pass, name) == 0)
            return name;
    }
    exit_for_usage("there is no pass '%s'; 'reprise passes' lists them", name);
}

static void skip_pass(ReplayOptions *options, const char *name)
{
    if (strcmp(name, INLINING_PASS) == 0)
        options->skips_inlining = true;
    else if (optimizer_optional_passes(known_pass(name)))
        options->skipped_passes |= optimizer_optional_passes(name);
    else
        exit_for_usage("the pass '%s' cannot be skipped", name);
}

static ReplayOptions read_options(int count, char **arguments)
{
    ReplayOptions options = {};
    for (int letter; (letter = next_option(count, arguments, "hq", replay_options, replay_help)) != -1;) {
        if (letter == 'r')
            options.ir_after = strcmp(optarg, "all") == 0 ? optarg : known_pass(optarg);
        if (letter == 's')
            skip_pass(&options, optarg);
        if (letter == 'o')
            options.seconds_limit = option_number("timeout", INT32_MAX);
        options.prints_code |= letter == 'a';
        options.prints_inlining |= letter == 'i';
        options.times_passes |= letter == 't';
        options.verifies |= letter == 'v';
        options.reading.accepts_edits |= letter == 'e';
        options.is_quiet |= letter == 'q';
    }
    return options;
}

static int is_replay_file(const struct dirent *entry)
{
    const char *extension = strrchr(entry->d_name, '.');
    return strncmp(entry->d_name, "replay", strlen("replay")) == 0 && extension &&
           strcmp(extension, ".log") == 0;
}

static void replay_path(const char *path, const ReplayOptions *options, uint32_t *verdicts)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_replay_file, versionsort);
    if (count < 0) {
        verdicts[replay_file(path, options)]++;
        return;
    }
    if (count == 0) {
        fprintf(stderr, "Cannot replay %s: there is no replay*.log in this folder\n", path);
        verdicts[REPLAY_REFUSED]++;
    }
    for (int i = 0; i < count; i++) {
        SCRATCH_ARENA(arena);
        verdicts[replay_file(arena_format(&arena, "%s/%s", path, entries[i]->d_name), options)]++;
        free(entries[i]);
    }
    free(entries);
}

int replay_command(int count, char **arguments)
{
    ReplayOptions options = read_options(count, arguments);
    if (optind == count)
        exit_for_usage("name a replay file");
    uint32_t verdicts[REPLAY_REFUSED + 1] = {};
    for (int i = optind; i < count; i++)
        replay_path(arguments[i], &options, verdicts);
    uint32_t failures = verdicts[REPLAY_DIVERGED] + verdicts[REPLAY_CRASHED] + verdicts[REPLAY_REFUSED];
    if (failures + verdicts[REPLAY_IDENTICAL] > 1)
        printf("%u identical, %u diverged, %u crashed, %u refused\n", verdicts[REPLAY_IDENTICAL],
               verdicts[REPLAY_DIVERGED], verdicts[REPLAY_CRASHED], verdicts[REPLAY_REFUSED]);
    return failures > 0;
}

int passes_command(int count, char **arguments)
{
    static const char help[] =
        "usage: reprise passes\n\nLists the optimizer's passes, in the order they run.\n";
    static const struct option options[] = { { "help", no_argument, nullptr, 'h' }, {} };
    next_option(count, arguments, "h", options, help);
    if (optind != count)
        exit_for_usage("it takes no arguments");
    printf("%-20s can be skipped, at every level\n", INLINING_PASS);
    for (const char *const *pass = optimizer_pass_names; *pass; pass++) {
        if (optimizer_optional_passes(*pass))
            printf("%-20s can be skipped\n", *pass);
        else
            puts(*pass);
    }
    return 0;
}

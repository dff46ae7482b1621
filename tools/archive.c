/* archive.c: `reprise archive`. */
#include "archive/map.h"

#include "commands.h"

#include <stdlib.h>

static const char help[] = "usage: reprise archive info FILE\n"
                           "       reprise archive map FILE\n"
                           "       reprise archive diff FILE FILE\n\n"
                           "  info   what the archive holds; exits with 1 if any of it is damaged\n"
                           "  map    every byte, by region and item, as -Xlog:aot+map writes it\n"
                           "  diff   exits with 0 if the two are equal, and otherwise shows the first "
                           "difference and exits with 1\n\n"
                           "Each exits with 2 if a file cannot be read as an archive.\n";

static const struct option options[] = { { "help", no_argument, nullptr, 'h' }, {} };

static IndexedArchive open_or_exit(const char *path)
{
    SCRATCH_ARENA(scratch);
    IndexedArchive archive;
    const char *complaint = indexed_archive_open(&scratch, path, &archive);
    if (!complaint)
        return archive;
    fprintf(stderr, "reprise archive: %s: %s\n", path, complaint);
    exit(USAGE_STATUS);
}

static void print_line(LineSink *, const char *line)
{
    puts(line);
}

int archive_command(int count, char **arguments)
{
    next_option(count, arguments, "h", options, help);
    const char *action = optind < count ? arguments[optind] : "";
    bool is_diff = strcmp(action, "diff") == 0;
    if (!is_diff && strcmp(action, "info") != 0 && strcmp(action, "map") != 0)
        exit_for_usage("say info, map or diff");
    if (count - optind != 2 + is_diff)
        exit_for_usage("%s takes %s", action, is_diff ? "two files" : "one file");
    IndexedArchive archive = open_or_exit(arguments[optind + 1]);
    if (is_diff) {
        IndexedArchive other = open_or_exit(arguments[optind + 2]);
        return archive_print_difference(&archive, &other, stdout);
    }
    if (strcmp(action, "info") == 0)
        return !archive_print_summary(&archive, stdout);
    archive_map_write(&archive, &(LineSink){ print_line });
    return 0;
}

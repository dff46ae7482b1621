/* flame.c: `reprise flame`, which hands over to flame/Flame.java on the image's own VM. */
#include "base/arena.h"
#include "commands.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char help[] =
    "usage: reprise flame [--output PAGE] RECORDING\n\n"
    "Writes one HTML page with a flight recording's flame graphs: processor time, allocation, and the\n"
    "allocations that forced collections. The page needs nothing else.\n\n"
    "  -o, --output PAGE  by default the recording's name, with .html\n";

int flame_command(int count, char **arguments)
{
    static const struct option options[] = { { "output", required_argument, nullptr, 'o' },
                                             { "help", no_argument, nullptr, 'h' },
                                             {} };
    char *page = nullptr;
    while (next_option(count, arguments, "ho:", options, help) != -1)
        page = optarg;
    if (optind != count - 1)
        exit_for_usage("it takes one recording");
    char self[PATH_MAX];
    CHECK(realpath("/proc/self/exe", self));
    SCRATCH_ARENA(arena);
    const char *folder = dirname(self);
    char *java = arena_format(&arena, "%s/java", folder);
    execl(java, java, "-jar", arena_format(&arena, "%s/../lib/server/flame.jar", folder), arguments[optind],
          page, nullptr);
    fprintf(stderr, "reprise flame: cannot run %s: %m\n", java);
    return 1;
}

/* flame.c: `reprise flame`, which hands over to flame/Flame.java. */
#include "commands.h"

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
    hand_over((const char *[]){ own_file("lib/reprise-image"), "java", "-jar",
                                own_file("lib/server/flame.jar"), arguments[optind], page, nullptr });
}

/* image.c: `reprise image`, which hands over to image/reprise-image. */
#include "commands.h"

static const char help[] =
    "usage: reprise image [--jdk JDK] FOLDER\n\n"
    "Makes FOLDER a JDK that runs on Reprise, for use as JAVA_HOME. It has copies of Reprise's files, links\n"
    "to those of a stock JDK 25, and the default archives. It can be moved, but the stock JDK cannot.\n\n"
    "If FOLDER is an image already, refreshes it: do that after an update of the JDK or of Reprise.\n\n"
    "  --jdk JDK  the stock JDK; by default the one that the image has, or else the first JDK 25 in\n"
    "             JAVA_HOME, PATH and the usual folders\n\n"
    "Exits with 1 if the image cannot be made.\n";

int image_command(int count, char **arguments)
{
    static const struct option options[] = { { "jdk", required_argument, nullptr, 'j' },
                                             { "help", no_argument, nullptr, 'h' },
                                             {} };
    const char *jdk = nullptr;
    while (next_option(count, arguments, "h", options, help) != -1)
        jdk = optarg;
    if (optind != count - 1 || !*arguments[optind])
        exit_for_usage("it takes one folder");
    hand_over((const char *[]){ own_file("lib/reprise-image"), "make", arguments[optind], jdk, nullptr });
}

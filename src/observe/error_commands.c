#include "observe/error_commands.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

void error_commands_run(Arena *arena, const char *commands, FILE *output)
{
    if (!commands)
        return;
    char *rest = arena_format(arena, "%s", commands);
    for (char *mark; (mark = strstr(rest, "%p"));)
        rest = arena_format(arena, "%.*s%d%s", (int)(mark - rest), rest, getpid(), mark + 2);
    for (char *command; (command = strtok_r(rest, "\n", &rest));) {
        fprintf(output, "#   Executing /bin/sh -c \"%s\"...\n", command);
        (void)fflush(output);
        pid_t child;
        if (posix_spawn(&child, "/bin/sh", nullptr, nullptr, (char *[]){ "sh", "-c", command, nullptr },
                        environ) == 0)
            waitpid(child, nullptr, 0);
    }
}

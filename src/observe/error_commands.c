#include "observe/error_commands.h"

#include "base/arena.h"

#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

void error_commands_run(const char *commands)
{
    if (!commands)
        return;
    SCRATCH_ARENA(scratch);
    char *rest = arena_format(&scratch, "%s", commands);
    for (char *mark; (mark = strstr(rest, "%p"));)
        rest = arena_format(&scratch, "%.*s%d%s", (int)(mark - rest), rest, getpid(), mark + 2);
    for (char *command; (command = strtok_r(rest, "\n", &rest));) {
        printf("#   Executing /bin/sh -c \"%s\"...\n", command);
        (void)fflush(stdout);
        pid_t child;
        if (posix_spawn(&child, "/bin/sh", nullptr, nullptr, (char *[]){ "sh", "-c", command, nullptr },
                        environ) == 0)
            waitpid(child, nullptr, 0);
    }
}

/* error_commands.h: the shell commands of OnError and OnOutOfMemoryError. */
#pragma once

#include "base/arena.h"

#include <stdio.h>

/* Runs each line in turn and waits for it, having put the process id for %p. Null runs nothing. */
void error_commands_run(Arena *arena, const char *commands, FILE *output);

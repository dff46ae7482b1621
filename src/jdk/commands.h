/* commands.h: the diagnostic commands, under jcmd's names. */
#pragma once

#include "thread/thread.h"

#include <stdio.h>

/* `line` is a command's name and its arguments. A mistake in it throws IllegalArgumentException. */
void command_execute(Thread *thread, const char *line, FILE *output);

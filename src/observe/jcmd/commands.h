/* commands.h: the diagnostic commands, under jcmd's names. */
#pragma once

#include "object/known.h"
#include "observe/jcmd/actions.h"

typedef struct {
    const char *name;
    void (*run)(Invocation invocation);
    const CommandOption *options; /* ended by one with no name; or null */
    const char *operand;          /* the name of its one argument, if any; in brackets if optional */
    const char *description;
} Command;

extern const Command diagnostic_commands[];
extern const size_t diagnostic_command_count;

/* Null with an IllegalArgumentException if there is none. */
const Command *command_find(Thread *thread, const char *name);
bool command_needs_operand(const Command *command);

/* `line` is a command's name and its arguments. A mistake in it throws IllegalArgumentException. */
void command_execute(Thread *thread, const char *line, FILE *output);

/* `source` is a static method with no arguments that returns a byte[]. */
void command_print_bytes_from(Thread *thread, KnownMethod *source, FILE *output);

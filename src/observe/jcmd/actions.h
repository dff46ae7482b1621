/* actions.h: the diagnostic commands that do more than print. Each fails by throwing. */
#pragma once

#include "jdk/command_words.h"
#include "thread/thread.h"

#include <stdio.h>

constexpr size_t MOST_COMMAND_OPTIONS = 4;

typedef struct {
    const char *name;
    const char *value; /* how its syntax shows that, or null for a switch */
} CommandOption;

typedef struct {
    Thread *thread;
    FILE *output;
    const char *name;
    const char *operand;
    const CommandOption *options;
    const char *values[MOST_COMMAND_OPTIONS]; /* of those, or null if not given */
} Invocation;

/* For one of the command's own options. */
const char *invocation_value(const Invocation *invocation, const char *option);
bool invocation_has(const Invocation *invocation, const char *option);

void command_load_agent(Invocation invocation);
void command_start_remote_agent(Invocation invocation);
void command_start_local_agent(Invocation invocation);
void command_stop_remote_agent(Invocation invocation);
void command_print_agent_status(Invocation invocation);
void command_dump_heap(Invocation invocation);
void command_dump_threads(Invocation invocation);
void command_configure_log(Invocation invocation);
void command_set_flag(Invocation invocation);

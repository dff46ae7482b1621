/* actions.h: the diagnostic commands that read their own arguments. Each fails by throwing. */
#pragma once

#include "jdk/command_words.h"
#include "thread/thread.h"

#include <stdio.h>

typedef struct {
    Thread *thread;
    FILE *output;
    bool has_option;
    const char *operand;
    const char *name;
} Invocation;

void command_load_agent(Invocation invocation);
void command_start_remote_agent(Invocation invocation);
void command_start_local_agent(Invocation invocation);
void command_stop_remote_agent(Invocation invocation);
void command_print_agent_status(Invocation invocation);
void command_dump_threads(Invocation invocation);
void command_configure_log(Invocation invocation);
void command_set_flag(Invocation invocation);

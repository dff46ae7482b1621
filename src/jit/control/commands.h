/* commands.h: CompileCommand, CompileCommandFile and CompileOnly. They do not change after start-up. */
#pragma once

#include "jit/control/method_pattern.h"
#include "jit/control/options.h"

/* Reads the three flags, and echoes the commands. False having said why. */
bool compile_commands_load(void);

bool compile_commands_are_quiet(void);

/* Whether any command sets the option. */
bool compile_commands_mention(MethodOption option);

/* From the last command that matches; null if none does. */
const OptionValue *compile_commands_find(const Method *method, MethodOption option);

/* What all the matching DisablePass commands name. */
PassSet compile_commands_disabled_passes(const Method *method);

/* For PrintUnmatchedCompileCommands: the method is about to run for the first time. */
void compile_commands_note_method(const Method *method);

/* agents.h: loading agents, and giving them environments. */
#pragma once

#include "thread/thread.h"

#include <jni.h>

/* From the options. `name` is a path, or else a library's name without "lib" and ".so". The texts
 * must last. */
void agents_add(const char *name, bool is_path, const char *options);

/* Before the VM starts: calls each one's Agent_OnLoad. Returns a complaint, or null. */
const char *agents_load(Arena *arena);

/* Into a running VM. Returns a complaint, or else null and what Agent_OnAttach returned. */
const char *agent_attach(Thread *thread, Arena *arena, const char *name, bool is_path, const char *options,
                         jint *status);

/* Asks the agents to print what they have gathered. */
void agents_request_dump(Thread *thread);

/* settings.h: what the options tell the class library. Set during start-up, on one thread. */
#pragma once

#include "base/arena.h"

/* Where this library lies, whatever an option has made of java.home. */
extern const char *vm_home;

/* The text must last as long as the process. A later value replaces an earlier one. */
void property_set(const char *key, const char *value);
const char *property_get(const char *key);

/* Null past the last. */
const char *property_key_at(uint32_t index);

/* Whether any property's key and value start with these. */
bool property_has_prefix(const char *key, const char *value);

/* The options that the VM was started with, with spaces between them. */
const char *vm_arguments_joined(Arena *arena);

/* assembly.h: an archive is made by a process of its own, whose options and environment never vary. */
#pragma once

#include "base/arena.h"

typedef struct {
    const char *output;
    const char *profile; /* may be null, as may the lists */
    const char *class_lists[2];
} Assembly;

/* Waits for it, and writes the map if one is being logged. If it fails, it has said why. */
bool assembly_run(const Assembly *assembly);

const char *default_archive_path(Arena *arena);

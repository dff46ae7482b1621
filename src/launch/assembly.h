/* assembly.h: an archive is made by a process of its own, whose options and environment never vary. */
#pragma once

#include "archive/training.h"

typedef struct {
    const char *output;
    const char *profile; /* may be null, as may the lists */
    const char *class_lists[2];
} Assembly;

/* Waits for it, and writes the map if one is being logged. If it fails, it has said why. */
bool assembly_run(const Assembly *assembly);

/* Says why if it fails. */
bool assembly_write_profile(const char *path, const Training *training);

/* A run compiles nothing that its archive has, so what it learned is added to the profile beside
 * the archive. */
void assembly_renew(Arena *arena, const char *archive_path, Training training);

const char *default_archive_path(Arena *arena);

/* atomic_file.h: writes a file that appears under its name whole, or not at all. A device or a pipe is
 * written in place. */
#pragma once

#include "base/arena.h"

#include <stdio.h>

typedef struct {
    FILE *stream; /* null, with errno set, if it could not be created */
    const char *path;
    const char *temporary_path; /* null if it is written in place */
} AtomicFile;

AtomicFile atomic_file_begin(Arena *arena, const char *path);

/* Closes the stream. Returns 0, or the errno of whichever write failed. */
int atomic_file_commit(AtomicFile file);
void atomic_file_abandon(AtomicFile file);

/* The same with a descriptor, which the caller closes, and without malloc. Each sets errno if it fails. */
int atomic_file_open(Arena *arena, const char *path, const char **temporary_path);
bool atomic_file_finish(const char *path, const char *temporary_path, bool is_complete);

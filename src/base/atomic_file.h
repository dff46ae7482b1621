/* atomic_file.h: writes a file that appears under its name whole, or not at all. */
#pragma once

#include "base/arena.h"

#include <stdio.h>

typedef struct {
    FILE *stream; /* null, with errno set, if it could not be created */
    const char *path;
    const char *temporary_path;
} AtomicFile;

AtomicFile atomic_file_begin(Arena *arena, const char *path);

/* Closes the stream. Returns 0, or the errno of whichever write failed. */
int atomic_file_commit(AtomicFile file);

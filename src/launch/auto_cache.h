/*
 * auto_cache.h: a folder with an archive, and the profile behind it, for each application.
 *
 * Files appear by renaming, and a lock that dies with its holder lets one process at a time write an
 * application's. So a process may be killed at any moment; the most it leaves is a part, which is deleted
 * later.
 */
#pragma once

#include "base/arena.h"

/* This application's, which may not exist. Null if the folder is unfit, which is logged. */
const char *auto_cache_archive_path(Arena *arena);

/* With the other threads stopped. Returns at once: a copy of this process does the work. */
void auto_cache_renew(Arena *arena, const char *archive_path);

/* replay_data.h: the running VM's side of replay files: when they are written, and where. */
#pragma once

#include "jit/live_oracle.h"
#include "jit/task.h"

/* With KeepReplayData: the text of installed code's replay file. */
typedef struct KeptReplay {
    size_t size;
    char text[];
} KeptReplay;

/* Once a compilation has ended, however it did: saves, keeps and warns as the flags ask. */
void replay_data_note(const CompileTask *task, LiveOracle *live);

/* Gives 0 or an errno. */
int replay_data_save(const CompileTask *task, const char *path);
void replay_data_release(InstalledCode *code);

/* Where a fatal error's replay file goes. It allocates only from the arena. */
const char *replay_data_error_path(Arena *arena);

/* The name that has the compilation's number in it. */
const char *replay_data_numbered_path(Arena *arena, uint32_t id);

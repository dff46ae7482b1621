/* recording.h: the compilers' events for the flight recorder. */
#pragma once

#include "jit/live_oracle.h"
#include "jit/task.h"

typedef struct {
    const char *name;
    int64_t end;
} EndedPass;

/* A compiler may be SAFE, or be abandoned at any instruction, so its events are gathered and written
 * afterwards. */
typedef struct {
    int64_t start; /* zero if nothing is recorded */
    VECTOR(EndedPass) passes;
    VECTOR(InliningRemark) remarks;
} CompilationEvents;

void recording_start_compilation(CompilationEvents *events, Compilation *compilation);
void recording_end_compilation(CompilationEvents *events, const CompileTask *task, const LiveOracle *live);
void recording_note_deoptimization(const InstalledCode *code, CodeAddress pc, const char *reason);
void recording_note_full_cache(void);

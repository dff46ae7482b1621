/* report.h: what the JIT prints when flags ask it to. Each function is cheap when they do not. */
#pragma once

#include "code/code_record.h"

typedef struct {
    MethodBody *body;
    InstalledCode *code; /* once it is installed */
    int64_t start_time;
    uint32_t id;
    int32_t entry_bci;
    uint8_t level;
} CompileTask;

void report_start(void);
void report_compilation_start(CompileTask *task);
void report_compilation_end(const CompileTask *task, const Compilation *compilation);
void report_retirement(const InstalledCode *code, const char *reason);
void report_release(InstalledCode *code);
void report_stub(const char *name, CodeAddress start, uint32_t size);

/* TRAP_NONE means that the code had been invalidated. */
void report_deoptimization(const InstalledCode *code, CodeAddress pc, TrapReason reason);

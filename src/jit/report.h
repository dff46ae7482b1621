/* report.h: what the JIT prints when flags ask it to. Each function is cheap when they do not. */
#pragma once

#include "jit/task.h"

/* Gathers a compilation's inlining decisions, so that those of two threads do not mix. */
typedef struct {
    char *text;
    size_t size;
} CompilationReport;

typedef struct {
    uint64_t methods;
    uint64_t failures;
    uint64_t retirements;
    uint64_t bytecodes;
    uint64_t loop_methods; /* the part of them for on-stack replacement */
    uint64_t loop_bytecodes;
    uint64_t code_bytes;
    uint64_t record_bytes;
    uint64_t nanoseconds;
    uint64_t longest_nanoseconds;
} CompilerTotals;

CompilerTotals report_totals(void);
void report_start(void);
void report_compilation_start(CompilationReport *report, CompileTask *task);
void report_compilation_end(CompilationReport *report, const CompileTask *task);
void report_archived_code(const CompileTask *task);
void report_retirement(const InstalledCode *code, const char *reason);
void report_exclusion(const Method *method);
void report_stub(const char *name, CodeAddress start, uint32_t size);

/* TRAP_NONE means that the code had been invalidated. */
void report_deoptimization(const InstalledCode *code, CodeAddress pc, TrapReason reason);

/* "java.lang.String::length", and PrintCompilation's line without its time. */
const char *report_method_title(Arena *arena, const Method *method);
const char *report_task_line(Arena *arena, const CompileTask *task);

void report_code_cache(FILE *output);
void report_code_list(FILE *output);

/* Null is where perf looks. Gives 0 or an errno. */
int report_perf_map(const char *path);

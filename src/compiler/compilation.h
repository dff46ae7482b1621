/*
 * compilation.h: one run of one compiler. Its result is a pure function of the request and the oracle's
 * answers: the compilers have no mutable global, read no clock, and never order anything by address.
 */
#pragma once

#include "compiler/compiled_code.h"
#include "compiler/oracle.h"

#include <setjmp.h>
#include <stdio.h>

/* Beyond the first x86-64 processors. */
#define CPU_FEATURES(X) \
    X(SSE4_1, "sse4.1") \
    X(POPCNT, "popcnt") \
    X(LZCNT, "lzcnt")   \
    X(BMI1, "bmi1")     \
    X(BMI2, "bmi2")     \
    X(AVX, "avx")       \
    X(AVX2, "avx2")     \
    X(FMA, "fma")       \
    X(ADX, "adx")       \
    X(AES, "aes")       \
    X(CLMUL, "clmul")   \
    X(SHA, "sha")

typedef enum : uint8_t {
#define X(name, text) CPU_##name,
    CPU_FEATURES(X)
#undef X
    CPU_FEATURE_COUNT
} CpuFeature;

/* This table and the like end with null. */
extern const char *const cpu_feature_names[];

/* For trying out what happens when a compiler breaks: each strikes at the end of a compilation. */
#define INJECTED_FAULTS(X)    \
    X(NONE, "none")           \
    X(ACCESS, "access")       \
    X(CHECK, "check")         \
    X(RECURSION, "recursion") \
    X(LOOP, "loop")           \
    X(ALLOCATION, "allocation")

typedef enum : uint8_t {
#define X(name, text) FAULT_##name,
    INJECTED_FAULTS(X)
#undef X
} InjectedFault;

extern const char *const injected_fault_names[];

/* FAULT_NONE if there is none of that name. */
InjectedFault injected_fault_named(const char *name);

const char *cpu_features_text(Arena *arena, uint32_t features);

constexpr int32_t NORMAL_ENTRY = -1;

/* HotSpot's numbers. */
enum : uint8_t {
    INTERPRETED_LEVEL,
    PLAIN_LEVEL,
    COUNTING_LEVEL,
    PROFILING_LEVEL,
    OPTIMIZED_LEVEL,
};

typedef struct {
    MethodId method;
    int32_t entry_bci;        /* NORMAL_ENTRY, or a loop header for on-stack replacement */
    uint32_t cpu_features;    /* a bit for each CpuFeature */
    uint32_t disabled_passes; /* a bit for each row of the optimizer's pass table */
    uint32_t memory_limit;    /* in bytes; 0 means the default */
    uint8_t level;
    bool verify; /* check the IR after every pass */
    bool avoids_inlining;
    bool is_sabotaged;
    InjectedFault injected_fault;
} CompileRequest; /* A replay file keeps the members that replay/shapes.c lists. */

typedef enum : uint8_t {
    COMPILATION_UNFINISHED,
    COMPILATION_DONE,
    COMPILATION_DECLINED,
    COMPILATION_CRASHED, /* see guard.h */
} CompilationOutcome;

typedef struct {
    MethodId caller;
    MethodId callee;
    uint32_t bci;
    uint32_t nesting;
    bool is_inlined;
    const char *reason;
} InliningRemark;

typedef struct Compilation {
    CompileRequest request;
    Arena *arena;
    Oracle *oracle;

    /* For onlookers. Any may be null, and none changes the code. */
    FILE *trace;             /* receives the IR */
    const char *traced_pass; /* after only this pass, unless it is "all" */
    FILE *inlining_trace;
    void (*inlining_decided)(InliningRemark remark);
    void (*pass_ended)(struct Compilation *compilation);

    CompiledCode code;
    uint32_t inlined_bytes; /* of bytecode, by the optimizer */
    const char *pass;       /* the one that is running */
    const char *failure;
    CompilationOutcome outcome;
    bool survives_crashes;
    char crash_description[256];
    jmp_buf escape;
} Compilation;

static inline bool compilation_cpu_has(const Compilation *compilation, CpuFeature feature)
{
    return (compilation->request.cpu_features >> feature) & 1;
}

/* Runs the compiler for the request's level. Returns false, with `failure` set, if it gave up. */
bool compilation_run(Compilation *compilation);

/* Gives up from any depth. The method stays at a lower level. */
[[noreturn]] void compilation_abandon(Compilation *compilation, const char *reason);

void compilation_start_next_pass(Compilation *compilation, const char *name);

static inline bool compilation_traces_inlining(const Compilation *compilation)
{
    return compilation->inlining_trace || compilation->inlining_decided;
}

void compilation_trace_inlining(const Compilation *compilation, InliningRemark remark);

extern const char *const optimizer_pass_names[];

/* The bits of the optional passes of this name, for `disabled_passes`; 0 if there is none. */
uint32_t optimizer_optional_passes(const char *name);

/* What stands for `avoids_inlining` where users name passes. */
#define INLINING_PASS "inlining"

void baseline_compile(Compilation *compilation);
void optimizer_compile(Compilation *compilation);

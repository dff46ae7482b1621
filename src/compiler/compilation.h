/*
 * compilation.h: one run of one compiler. Its result is a pure function of the request and the oracle's
 * answers: the compilers have no mutable global, read no clock, and never order anything by address.
 */
#pragma once

#include "compiler/compiled_code.h"
#include "compiler/oracle.h"

#include <setjmp.h>
#include <stdio.h>

/*
 * Beyond the first x86-64 processors: X(name, text, the x86-64 level that has it or 0, the version of AVX
 * that it needs, its flag, and cpuid's leaf, word and bit).
 */
#define CPU_FEATURES(X)                                                 \
    X(SSE4_1, "sse4.1", 2, 0, "UseSSE41Instructions", 1, IN_ECX, 19)    \
    X(POPCNT, "popcnt", 2, 0, "UsePopCountInstruction", 1, IN_ECX, 23)  \
    X(AVX, "avx", 3, 1, "UseAVX1Instructions", 1, IN_ECX, 28)           \
    X(FMA, "fma", 3, 1, "UseFMA", 1, IN_ECX, 12)                        \
    X(AES, "aes", 0, 0, "UseAES", 1, IN_ECX, 25)                        \
    X(CLMUL, "clmul", 0, 0, "UseCLMUL", 1, IN_ECX, 1)                   \
    X(BMI1, "bmi1", 3, 1, "UseBMI1Instructions", 7, IN_EBX, 3)          \
    X(BMI2, "bmi2", 3, 1, "UseBMI2Instructions", 7, IN_EBX, 8)          \
    X(AVX2, "avx2", 3, 2, "UseAVX2Instructions", 7, IN_EBX, 5)          \
    X(AVX512, "avx512dq", 4, 3, "UseAVX512Instructions", 7, IN_EBX, 17) \
    X(ADX, "adx", 0, 0, "UseADXInstructions", 7, IN_EBX, 19)            \
    X(SHA, "sha", 0, 0, "UseSHA", 7, IN_EBX, 29)                        \
    X(LZCNT, "lzcnt", 3, 0, "UseCountLeadingZerosInstruction", 0x80000001, IN_ECX, 5)

typedef enum : uint8_t {
#define X(name, ...) CPU_##name,
    CPU_FEATURES(X)
#undef X
    CPU_FEATURE_COUNT
} CpuFeature;

#define CPU_LEVEL_NAMES "x86-64, x86-64-v2, x86-64-v3 or x86-64-v4"

/* False if it is none of those. */
bool cpu_level_features(const char *name, uint32_t *features);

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

typedef enum : uint8_t {
    LLVM_NONE,
    LLVM_X86_64,
    LLVM_AARCH64,
} LlvmTarget;

extern const char *const llvm_target_names[];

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
    LlvmTarget llvm_target;     /* if LLVM stands in for the optimizer */
    bool wants_call_free_loops; /* or else no code from it at all */
} CompileRequest;               /* A replay file keeps the members that replay/shapes.c lists. */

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
    VECTOR(MethodId) unprofiled; /* inlined methods whose calls stayed virtual for lack of a profile */
    uint32_t inlined_bytes;      /* of bytecode, by the optimizer */
    const char *pass;            /* the one that is running */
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

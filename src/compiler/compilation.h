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
    uint8_t level;
    bool verify; /* check the IR after every pass */
} CompileRequest;

typedef struct {
    CompileRequest request;
    Arena *arena;
    Oracle *oracle;
    FILE *trace; /* if not null, receives the IR and the inlining decisions */
    CompiledCode code;
    const char *failure;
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

void baseline_compile(Compilation *compilation);
void optimizer_compile(Compilation *compilation);

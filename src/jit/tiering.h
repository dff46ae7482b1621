/* tiering.h: what the JIT knows about one method. It is made when the method first matters, and stays. */
#pragma once

#include "code/code_record.h"
#include "compiler/profile_layout.h"

typedef struct Trap {
    struct Trap *next;
    uint32_t key; /* bci << 8 | reason */
} Trap;

/* The method's dealings with the archive. */
typedef struct {
    int32_t patience; /* calls before the next attempt */
    uint16_t loop_bci;
    uint8_t attempts;
    uint8_t loop_attempts;
    uint8_t versions_used; /* those below it are done with */
    uint8_t loop_versions_used;
    bool has_profile; /* its profile came from there */
} ArchivedTiering;

/* The code and the profile are set under code_lock. The counts are racy. */
struct MethodTiering {
    InstalledCode *_Atomic baseline;
    InstalledCode *_Atomic optimized;
    InstalledCode *_Atomic loop_versions;
    ProfileHead *_Atomic profile;
    Trap *_Atomic traps;

    /* Since the method came to its present level, not counting what the countdowns have run since they
     * were wound up. */
    uint32_t calls;
    uint32_t loops;
    Countdowns wound;
    ArchivedTiering archived;
    uint32_t llvm_exits; /* at instructions that were unresolved */
    bool is_declined_by_llvm;

    uint8_t recompilations; /* of optimized code */
    uint8_t postponements;  /* of optimized code, for the sake of its callees' profiles */
    bool may_be_postponed;
    uint8_t baseline_recompilations;
    _Atomic bool is_compiling; /* by the baseline compiler */
    _Atomic bool is_queued;
    _Atomic bool is_loop_queued;
    _Atomic uint8_t forbidden_levels; /* a bit for each */
    uint8_t evictions;
    InlineCommand command;           /* WhiteBox's */
    _Atomic uint8_t loopless_levels; /* likewise: where no compilation is made for a running loop */
};

constexpr uint8_t BASELINE_LEVELS = 1 << PLAIN_LEVEL | 1 << COUNTING_LEVEL | 1 << PROFILING_LEVEL;

static inline bool tiering_forbids(const MethodTiering *tiering, uint8_t level)
{
    return tiering->forbidden_levels >> level & 1;
}

MethodTiering *tiering_of(MethodBody *body);

/* Under code_lock: those that have a profile. */
typedef VECTOR(MethodBody *) BodyVector;
extern BodyVector profiled_bodies;

/* Under code_lock. Makes an empty one if there is none. */
ProfileHead *tiering_profile(MethodBody *body);

/* By bci: where in the profile the instruction's cell is, or 0 if it has none. */
const uint32_t *tiering_cell_offsets(Arena *arena, const MethodBody *body);

/* Under code_lock. Empties the profile, and forgets the traps and the failures. */
void tiering_forget_history(MethodBody *body);

/* Under code_lock. Points the method's entry at its best code. */
void tiering_update_entry(MethodBody *body);

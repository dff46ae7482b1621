/*
 * replay.h: a compilation as text, and running it again from that text with no VM. docs/replay.md describes
 * the format.
 */
#pragma once

#include "compiler/answer_log.h"
#include "compiler/compilation.h"

constexpr uint32_t REPLAY_FORMAT = 1;

/* ---- What code came out ---- */

/* X(name, hashed fields): the tables of CompiledCode. */
#define DIGESTED_TABLES(X)                                                                                 \
    X(relocations, row->offset, row->subject, row->kind)                                                   \
    X(sites, row->offset, row->scope, row->landing_pad, row->lock_list, row->first_root, row->root_count,  \
      row->resumption, row->result, row->reason)                                                           \
    X(scopes, row->method.index, row->caller, row->first_location, row->bci, row->stack_depth)             \
    X(locations, row->value, row->where, row->kind)                                                        \
    X(roots, row->value, row->where, row->is_address)                                                      \
    X(virtual_objects, row->class.index, row->length, row->first_field, row->field_count)                  \
    X(virtual_fields, row->offset, row->kind, row->value.value, row->value.where, row->value.kind)         \
    X(implicit_checks, row->offset, row->target)                                                           \
    X(entries, row->offset, row->bci, row->is_handler)                                                     \
    X(assumptions, row->kind, row->class.index, row->concrete.index, row->method.index, row->target.index, \
      row->object.index, row->value.index)

/* Each of these has a one-byte hash, which only serves to say where two pieces of code part. */
constexpr uint32_t DIGESTED_BLOCK = 32;

typedef struct {
    uint64_t hash;
#define X(name, ...) uint64_t name;
    DIGESTED_TABLES(X)
#undef X
    const uint8_t *blocks;
    uint32_t block_count;
    uint32_t size;
    uint32_t frame_size;
} CodeDigest;

CodeDigest code_digest(Arena *arena, const CompiledCode *code);

/* Where they first differ, or null. */
const char *code_digest_difference(Arena *arena, const CodeDigest *recorded, const CodeDigest *replayed);

/* ---- Files ---- */

typedef struct {
    const char *vm; /* its version */
    const char *failure;
    uint32_t id;
    CompilationOutcome outcome;
} ReplayResult;

typedef struct {
    CompileRequest request;
    ReplayResult result;
    CodeDigest digest; /* if it was compiled */
    Oracle oracle;
    const char *title; /* "Hot::work" */
} Replay;

/* The compilation may be unfinished. Allocates only from `scratch`, and asks the VM nothing. */
void replay_write(FILE *output, Arena *scratch, const Compilation *compilation, uint32_t id);

/* The same text, in the arena. replay_parse reads it. */
const char *replay_text(Arena *arena, const Compilation *compilation, uint32_t id);

typedef struct {
    bool accepts_edits; /* the checksums may be wrong or absent */

    /* If not null, says why there is to be no compiling at this level, or gives null. */
    const char *(*refuse_level)(Arena *arena, uint8_t level);
} ReplayReading;

/* Each gives null, or the line and the cause of the refusal. Everything read lives in `arena`. */
const char *replay_parse(Arena *arena, const char *text, size_t size, ReplayReading reading, Replay *replay);
const char *replay_load(Arena *arena, const char *path, ReplayReading reading, Replay *replay);

/* ---- Running ---- */

typedef struct {
    ReplayReading reading;
    const char *ir_after; /* a pass, "all", or null */
    uint32_t skipped_passes;
    uint32_t seconds_limit;
    bool skips_inlining;
    bool prints_compilation; /* in the form of PrintCompilation */
    bool prints_code;
    bool prints_inlining;
    bool times_passes;
    bool verifies;
    bool is_quiet; /* about code that is identical */
} ReplayOptions;

typedef enum : uint8_t {
    REPLAY_IDENTICAL,
    REPLAY_DIVERGED,
    REPLAY_CRASHED,
    REPLAY_REFUSED,
} ReplayVerdict;

/* Prints what it finds. It takes over the process's handlers of faults, and its virtual timer. */
ReplayVerdict replay_file(const char *path, const ReplayOptions *options);

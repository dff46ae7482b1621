/* archive.h: the archive that this process uses. It is chosen before the first class is loaded. */
#pragma once

#include "archive/file.h"
#include "base/log.h"
#include "object/known.h"

typedef struct {
    uint32_t hash;
    Reference string;
} ArchivedString;

/* A call site of an archived class that is linked already. A class's are sorted, and end with a null. */
struct ArchivedCall {
    Method *caller;
    Method *adapter;
    Reference *appendix;
    uint32_t bci;
};

/* Lies at the start of the snapshot's classes. */
typedef struct {
    CoreClasses core;
    InjectedOffsets injected;
    Loader *boot_loader;
    Loader *platform_loader;
    Loader *application_loader;
    Module *java_base;
    ClassGroup *newest_group;
    Class *newest_class;
    Class **classes_to_set_up;     /* initialized, but with a part of that to repeat */
    Class **classes_to_initialize; /* not initialized, but with instances here */
    const SymbolEntry *symbols;
    const ArchivedString *strings; /* the interned ones, probed linearly */
    uint32_t symbol_capacity;
    uint32_t string_capacity;
    uint32_t set_up_count;
    uint32_t initialize_count;
    uint32_t class_count; /* as class_counts has them */
    uint32_t hidden_class_count;
    uint32_t objects_size;
} Snapshot;

/* Null if none is in use. */
extern const Snapshot *snapshot;

typedef struct {
    Fingerprint jdk;
    uint32_t cpu_features;
    const char *snapshot_obstacle; /* why these options rule the snapshot out, or null */
} ArchiveDemands;

/* Returns why the file is refused, or null. Another may be tried after a refusal. */
const char *archive_use(Arena *arena, const char *path, ArchiveDemands demands);

bool archive_is_in_use(void);
bool archive_code_is_usable(void);

/* Checked on each call. A damaged record is logged, and counts as absent. */
Bytes archive_find(Fingerprint key);
bool archive_has(Fingerprint key);

/* To -Xlog:aot, or else to -Xlog:cds. */
PRINTF_LIKE(2) void archive_log(LogLevel level, const char *format, ...);

/* Whether this run may end by writing a training profile, so that what goes into one must be kept. */
extern bool archive_is_training;

/* Of what an archive could have had. */
typedef struct {
    _Atomic uint32_t classes_found;
    _Atomic uint32_t classes_missed;
    _Atomic uint32_t code_installed;
    _Atomic uint32_t code_compiled;
} ArchiveCounts;

extern ArchiveCounts archive_counts;

/* Whether this run has done enough that the archive lacks to be worth making another from. */
bool archive_was_outgrown(void);

/*
 * training.h: the profile that a training run writes, and that an archive is made from. Needs no VM.
 *
 * The file is a magic number, a version, sections, and a checksum of all that. A section is a tag and a run
 * of bytes (bytes.h). A reader skips the tags, and the trailing fields of a section, that it does not know.
 */
#pragma once

#include "base/bytes.h"
#include "base/fingerprint.h"

constexpr uint32_t TRAINING_VERSION = 1;

typedef struct {
    const char *name;
    Fingerprint content; /* of its class file; 0 if unknown, and then all below is empty */
    Bytes bytes;         /* the class file, unless it is the JDK's */
    Bytes strings;       /* numbers: the string constants that were resolved */
    Bytes calls;         /* numbers in pairs: the method and the bci of each call site that was linked */
    Bytes verification;  /* a VerifierLog's bytes; its data is null if the class was not verified */
} TrainedClass;

typedef struct {
    Fingerprint key; /* of the method; see jit/archived/archived_code.h */
    Bytes record;
} TrainedCompilation;

typedef struct {
    VECTOR(TrainedClass) classes; /* in the order of loading */
    VECTOR(TrainedCompilation) compilations;
} Training;

/* These two add to `training`, and return a complaint or null. What they add lasts as long as the process. */
const char *training_read(Arena *arena, const char *path, Training *training);

/* HotSpot's format: a class's name on each line, and then anything. Lines with # or @ first are skipped. */
const char *training_read_class_list(Arena *arena, const char *path, Training *training);

/* What `later` has, and what it lacks of `earlier`. Of each method, only the last few compilations stay. */
Training training_merge(Arena *arena, const Training *earlier, Training later);

/* These return 0 or an errno. */
int training_write(const char *path, const Training *training);
int training_write_class_list(const char *path, const Training *training);

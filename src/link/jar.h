/* jar.h: finding and reading the classes of a jar whose central directory the library has read
 * and checked. */
#pragma once

#include "base/bytes.h"

typedef struct {
    const char *text;
    uint32_t length;
    uint32_t hash;
} JarName;

JarName jar_name(const char *text);

typedef struct {
    uint32_t *positions; /* in the directory, plus one; probed linearly */
    uint32_t capacity;
} JarIndex;

/* The directory may move between calls. */
JarIndex jar_index(Arena *arena, Bytes directory);

typedef struct {
    uint32_t header; /* the offset of its local header */
    uint32_t stored_length;
    uint32_t length;
    uint32_t crc;
    bool is_present; /* under META-INF/versions, if not as itself */
    bool is_plain;   /* it has no such version, and jar_read can read it */
    bool is_deflated;
} JarEntry;

JarEntry jar_find(const JarIndex *index, Bytes directory, JarName name);

/* `start` is where the jar starts in the file. Null if the entry cannot be read. */
const uint8_t *jar_read(Arena *arena, int file, int64_t start, JarEntry entry);

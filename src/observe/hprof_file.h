/*
 * hprof_file.h: the records of an HPROF file, written in blocks and in order, so that each block can be
 * compressed. The heap's items are gathered into segments, which end where a block does.
 */
#pragma once

#include "base/arena.h"

#include <stdio.h>

typedef enum : uint8_t {
    RECORD_NAME = 0x01,
    RECORD_LOADED_CLASS = 0x02,
    RECORD_FRAME = 0x04,
    RECORD_TRACE = 0x05,
    RECORD_SEGMENT = 0x1c,
    RECORD_END = 0x2c,
} RecordTag;

typedef struct Compressor Compressor;

typedef struct {
    FILE *stream;
    Compressor *compressor; /* null for a plain file */
    uint8_t *block;
    size_t used;
    size_t segment_start; /* in the block, of the body of a segment that can still grow; or 0 */
    int error;
} HprofFile;

/* A level of 0 is no compression. If `error` is set, nothing may be written. */
HprofFile hprof_open(Arena *arena, FILE *stream, int32_t gzip_level);

/* Exactly that many bytes must follow. */
void hprof_begin_record(HprofFile *file, RecordTag tag, uint32_t length);
void hprof_begin_item(HprofFile *file, uint32_t length);

void hprof_put_number(HprofFile *file, uint32_t size, uint64_t value);
void hprof_put_bytes(HprofFile *file, const void *bytes, size_t size);

/* Returns 0, or an errno. */
int hprof_finish(HprofFile *file);

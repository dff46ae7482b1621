/* bytes.h: runs of bytes, files mapped as such, and reading untrusted ones without passing their end. */
#pragma once

#include "base/vector.h"

typedef struct {
    const uint8_t *data; /* null if there are none to be had */
    size_t length;
} Bytes;

/* Read-only, for as long as the process lasts. Sets errno if it fails. */
Bytes bytes_map_file(const char *path);
Bytes bytes_map_descriptor(int file);

/* Past the end, everything reads as zero or empty, and `has_failed` is set. */
typedef struct {
    const uint8_t *next;
    const uint8_t *end;
    bool has_failed;
} ByteReader;

static inline ByteReader reader_of(Bytes bytes)
{
    return (ByteReader){ bytes.data, bytes.data + bytes.length, false };
}

static inline bool reader_has_more(const ByteReader *reader)
{
    return reader->next != reader->end && !reader->has_failed;
}

/* Numbers take seven bits a byte, lowest first. Runs and texts are preceded by their length. */
uint64_t reader_number(ByteReader *reader);
Bytes reader_run(ByteReader *reader);
const char *reader_text(ByteReader *reader);

typedef struct {
    Arena *arena;
    VECTOR(uint8_t) bytes;
} ByteWriter;

void writer_append(ByteWriter *writer, const void *data, size_t length);
void writer_number(ByteWriter *writer, uint64_t value);
void writer_run(ByteWriter *writer, Bytes run);
void writer_text(ByteWriter *writer, const char *text);

static inline Bytes writer_bytes(const ByteWriter *writer)
{
    return (Bytes){ writer->bytes.items, writer->bytes.count };
}

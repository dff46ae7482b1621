/* file.h: opening an archive, and checking each part before it is used. Needs no VM. */
#pragma once

#include "archive/format.h"
#include "base/bytes.h"

typedef struct {
    const char *path;
    Bytes bytes;
    ArchiveHeader header;
    int descriptor; /* so that more can be mapped from the same file, even if it is replaced meanwhile */
} ArchiveFile;

/* Checks the header and the size. Returns a complaint, or null. */
const char *archive_file_open(Arena *arena, const char *path, ArchiveFile *file);

/* After opening, whatever came of it. The bytes stay. */
void archive_file_close_descriptor(const ArchiveFile *file);

Bytes archive_file_region(const ArchiveFile *file, ArchiveRegion region);
bool archive_file_region_is_sound(const ArchiveFile *file, ArchiveRegion region);
const char *archive_region_name(ArchiveRegion region);
Fingerprint archive_header_checksum(const ArchiveHeader *header);

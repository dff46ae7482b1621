#include "archive/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

const char *archive_region_name(ArchiveRegion region)
{
    static const char *const names[] = {
#define X(name, text) text,
        ARCHIVE_REGIONS(X)
#undef X
    };
    return names[region];
}

Fingerprint archive_header_checksum(const ArchiveHeader *header)
{
    return fingerprint_of(header, offsetof(ArchiveHeader, checksum));
}

static bool regions_fit(const ArchiveHeader *header)
{
    uint64_t end = sizeof *header;
    for (uint32_t i = 0; i < ARCHIVE_REGION_COUNT; i++) {
        const RegionPlace *place = &header->regions[i];
        if (place->offset < end || place->offset % PAGE_BYTES ||
            (i < SNAPSHOT_REGION_COUNT && place->size > SNAPSHOT_REGION_LIMIT))
            return false;
        end = (uint64_t)place->offset + place->size;
    }
    return end == header->file_size;
}

const char *archive_file_open(Arena *arena, const char *path, ArchiveFile *file)
{
    *file = (ArchiveFile){ .path = path, .descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) };
    if (file->descriptor >= 0)
        file->bytes = bytes_map_descriptor(file->descriptor);
    const ArchiveHeader *header = &file->header;
    if (!file->bytes.data)
        return arena_format(arena, "it cannot be read: %s", strerror(errno));
    if (file->bytes.length < sizeof *header)
        return "it is too short to be an archive";
    memcpy(&file->header, file->bytes.data, sizeof *header);
    if (memcmp(header->magic, ARCHIVE_MAGIC, sizeof ARCHIVE_MAGIC) != 0)
        return "it is not an archive of Reprise";
    if (header->version != ARCHIVE_VERSION)
        return arena_format(arena, "its format is version %u, and this build reads version %u",
                            header->version, ARCHIVE_VERSION);
    if (header->checksum != archive_header_checksum(header) || !regions_fit(header))
        return "its header is damaged";
    if (file->bytes.length != header->file_size)
        return arena_format(arena, "it has %zu bytes instead of %lu", file->bytes.length, header->file_size);
    return nullptr;
}

void archive_file_close_descriptor(const ArchiveFile *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
}

Bytes archive_file_region(const ArchiveFile *file, ArchiveRegion region)
{
    const RegionPlace *place = &file->header.regions[region];
    return (Bytes){ file->bytes.data + place->offset, place->size };
}

bool archive_file_region_is_sound(const ArchiveFile *file, ArchiveRegion region)
{
    Bytes bytes = archive_file_region(file, region);
    return fingerprint_of(bytes.data, bytes.length) == file->header.regions[region].checksum;
}

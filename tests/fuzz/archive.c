/* An archive's header, directory and index. The checksums are made right, or nothing would get past them. */
#include "fuzz.h"

#include "archive/archive.h"
#include "archive/map.h"

static void drop_line(LineSink *, const char *)
{
}

static void place_region(ArchiveHeader *header, uint8_t *file, ArchiveRegion region, Bytes contents)
{
    uint32_t offset = (uint32_t)align_up(header->file_size, PAGE_BYTES);
    memcpy(file + offset, contents.data, contents.length);
    header->regions[region] =
        (RegionPlace){ offset, (uint32_t)contents.length, fingerprint_of(contents.data, contents.length) };
    header->file_size = offset + contents.length;
}

/* The input is runs for the directory and the records, and then the index. */
static Bytes assemble(Arena *arena, Bytes input)
{
    ArchiveHeader header = { .version = ARCHIVE_VERSION,
                             .build = fingerprint_of_build(),
                             .file_size = sizeof header };
    memcpy(header.magic, ARCHIVE_MAGIC, sizeof ARCHIVE_MAGIC);
    uint8_t *file = arena_allocate(arena, input.length + 4 * PAGE_BYTES);
    ByteReader reader = reader_of(input);
    for (ArchiveRegion region = 0; region < ARCHIVE_INDEX; region++)
        place_region(&header, file, region,
                     region < ARCHIVE_DIRECTORY ? (Bytes){ file, 0 } : reader_run(&reader));
    place_region(&header, file, ARCHIVE_INDEX, (Bytes){ reader.next, (size_t)(reader.end - reader.next) });
    header.checksum = archive_header_checksum(&header);
    memcpy(file, &header, sizeof header);
    return (Bytes){ arena_copy(arena, file, header.file_size), header.file_size };
}

static void look_up_records(Arena *arena, const ArchiveFile *file)
{
    CHECK(!archive_use(arena, "/dev/null", (ArchiveDemands){ .snapshot_obstacle = "there is none" }));
    Bytes directory = archive_file_region(file, ARCHIVE_DIRECTORY);
    for (size_t i = 0; i < directory.length / sizeof(DirectoryEntry); i++)
        archive_find(((const DirectoryEntry *)directory.data)[i].key);
    archive_find(1);
}

static void report(Arena *arena, const IndexedArchive *archive, size_t changed_byte)
{
    archive_print_summary(archive, fuzz_sink());
    archive_map_write(archive, &(LineSink){ drop_line });
    IndexedArchive other = *archive;
    uint8_t *changed = arena_copy(arena, archive->file.bytes.data, archive->file.bytes.length);
    changed[changed_byte % archive->file.bytes.length] ^= 1;
    other.file.bytes.data = changed;
    CHECK(archive_print_difference(archive, &other, fuzz_sink()));
}

static void open_as_header(Arena *arena, Bytes input)
{
    ArchiveHeader *header = arena_copy(arena, input.data, input.length);
    if (input.length >= sizeof *header)
        header->checksum = archive_header_checksum(header);
    fuzz_serve_file((Bytes){ (const uint8_t *)header, input.length });
    indexed_archive_open(arena, "/dev/null", &(IndexedArchive){});
}

void fuzz(Arena *arena, Bytes input)
{
    open_as_header(arena, input);
    fuzz_serve_file(assemble(arena, input));
    IndexedArchive archive;
    if (!indexed_archive_open(arena, "/dev/null", &archive))
        report(arena, &archive, fingerprint_of(input.data, input.length));
    look_up_records(arena, &archive.file);
}

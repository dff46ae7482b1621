#include "archive/archive.h"

#include <sys/mman.h>

const Snapshot *snapshot;
bool archive_is_training;
ArchiveCounts archive_counts;

static struct {
    const char *path;
    const DirectoryEntry *directory;
    uint32_t capacity;
    Bytes records;
    bool has_usable_code;
} archive;

void archive_log(LogLevel level, const char *format, ...)
{
    TagSet tags = log_levels[TAGS_AOT] >= level ? TAGS_AOT : TAGS_CDS;
    if (log_levels[tags] < level)
        return;
    SCRATCH_ARENA(scratch);
    va_list arguments;
    va_start(arguments, format);
    log_write(tags, level, "%s", arena_format_list(&scratch, format, arguments));
    va_end(arguments);
}

static void unmap_snapshot(const ArchiveHeader *header, uint32_t region_count)
{
    for (uint32_t i = 0; i < region_count; i++)
        munmap(snapshot_region_start(i), header->regions[i].size);
}

/* Returns how many regions found their addresses free. */
static uint32_t map_snapshot_regions(const ArchiveFile *file)
{
    uint32_t region = 0;
    for (; region < SNAPSHOT_REGION_COUNT; region++) {
        const RegionPlace *place = &file->header.regions[region];
        int access = region >= ARCHIVE_CLASSES ? PROT_READ | PROT_WRITE : PROT_READ;
        if (mmap(snapshot_region_start(region), place->size, access, MAP_PRIVATE | MAP_FIXED_NOREPLACE,
                 file->descriptor, place->offset) == MAP_FAILED)
            break;
        madvise(snapshot_region_start(region), place->size, MADV_POPULATE_READ);
    }
    return region;
}

static const char *map_snapshot(Arena *arena, const ArchiveFile *file)
{
    const ArchiveHeader *header = &file->header;
    bool has_entry = mmap((void *)SNAPSHOT_ENTRY, PAGE_BYTES, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != MAP_FAILED;
    uint32_t mapped = has_entry ? map_snapshot_regions(file) : 0;
    if (mapped < SNAPSHOT_REGION_COUNT) {
        archive_log(LOG_INFO,
                    "The classes and objects of java.base in %s are not used: their addresses are taken",
                    file->path);
        unmap_snapshot(header, mapped);
        return nullptr;
    }
    for (uint32_t region = 0; region < SNAPSHOT_REGION_COUNT; region++) {
        const RegionPlace *place = &header->regions[region];
        if (fingerprint_of(snapshot_region_start(region), place->size) != place->checksum) {
            unmap_snapshot(header, mapped);
            munmap((void *)SNAPSHOT_ENTRY, PAGE_BYTES);
            return arena_format(arena, "its %s are damaged", archive_region_name((ArchiveRegion)region));
        }
    }
    snapshot = (const Snapshot *)snapshot_region_start(ARCHIVE_CLASSES);
    return nullptr;
}

static const char *accept_file(Arena *arena, const ArchiveFile *file, ArchiveDemands demands)
{
    if (file->header.build != fingerprint_of_build())
        return "another build of Reprise made it";
    if (file->header.jdk != demands.jdk)
        return "it was made for another JDK";
    if (!archive_file_region_is_sound(file, ARCHIVE_DIRECTORY))
        return "its directory is damaged";
    if (!demands.snapshot_obstacle)
        return map_snapshot(arena, file);
    archive_log(LOG_INFO, "The classes and objects of java.base in %s are not used: %s", file->path,
                demands.snapshot_obstacle);
    return nullptr;
}

const char *archive_use(Arena *arena, const char *path, ArchiveDemands demands)
{
    ArchiveFile file;
    const char *complaint = archive_file_open(arena, path, &file);
    if (!complaint)
        complaint = accept_file(arena, &file, demands);
    archive_file_close_descriptor(&file);
    if (complaint) {
        if (file.bytes.length)
            munmap((void *)file.bytes.data, file.bytes.length);
        return complaint;
    }
    Bytes directory = archive_file_region(&file, ARCHIVE_DIRECTORY);
    archive.path = path;
    archive.directory = (const DirectoryEntry *)directory.data;
    archive.capacity = (uint32_t)(directory.length / sizeof(DirectoryEntry));
    archive.records = archive_file_region(&file, ARCHIVE_RECORDS);
    archive.has_usable_code = !(file.header.cpu_features & ~demands.cpu_features);
    archive_log(LOG_INFO, "Using %s", path);
    if (!archive.has_usable_code)
        archive_log(LOG_INFO,
                    "The code in %s is not used: it needs processor features that are absent or off", path);
    return nullptr;
}

bool archive_is_in_use(void)
{
    return archive.path;
}

bool archive_code_is_usable(void)
{
    return archive.has_usable_code;
}

static const DirectoryEntry *find_entry(Fingerprint key)
{
    for (uint32_t step = 0; step < archive.capacity; step++) {
        const DirectoryEntry *entry = &archive.directory[(key + step) & (archive.capacity - 1)];
        if (entry->key == key || !entry->key)
            return entry->key ? entry : nullptr;
    }
    return nullptr;
}

bool archive_has(Fingerprint key)
{
    return find_entry(key);
}

Bytes archive_find(Fingerprint key)
{
    const DirectoryEntry *entry = find_entry(key);
    if (!entry)
        return (Bytes){};
    Bytes record = { archive.records.data + entry->offset, entry->size };
    bool fits = (uint64_t)entry->offset + entry->size <= archive.records.length;
    if (fits && fingerprint_of(record.data, record.length) == entry->checksum)
        return record;
    archive_log(LOG_INFO, "The record at byte %u of the records in %s is not used: it is damaged",
                entry->offset, archive.path);
    return (Bytes){};
}

/* Classes that a program generates may differ in every run, and so may a few compilations. */
bool archive_was_outgrown(void)
{
    constexpr uint32_t STRAY_COMPILATIONS = 50;
    return archive_counts.classes_missed > archive_counts.classes_found / 16 ||
           archive_counts.code_compiled > archive_counts.code_installed / 2 + STRAY_COMPILATIONS;
}

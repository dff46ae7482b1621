/*
 * format.h: an archive file is a header and then regions, each starting on a page.
 *
 * The first four are the snapshot: classes of java.base and objects, used in place at fixed addresses. The
 * next two are a store of records, found by key and checked one by one: other classes, and compiled code.
 * The last is an index that names every byte, for `reprise archive`; a running VM never reads it.
 */
#pragma once

#include "base/fingerprint.h"
#include "base/memory.h"

constexpr char ARCHIVE_MAGIC[8] = "Reprise";
constexpr uint32_t ARCHIVE_VERSION = 1;

#define ARCHIVE_REGIONS(X)    \
    X(SYMBOLS, "symbols")     \
    X(CONSTANTS, "constants") \
    X(CLASSES, "classes")     \
    X(OBJECTS, "objects")     \
    X(DIRECTORY, "directory") \
    X(RECORDS, "records")     \
    X(INDEX, "index")

typedef enum : uint8_t {
#define X(name, text) ARCHIVE_##name,
    ARCHIVE_REGIONS(X)
#undef X
    ARCHIVE_REGION_COUNT
} ArchiveRegion;

constexpr uint32_t SNAPSHOT_REGION_COUNT = ARCHIVE_DIRECTORY;
constexpr uintptr_t SNAPSHOT_LOWEST = 0x08000000;
constexpr size_t SNAPSHOT_REGION_LIMIT = 32 * MEGABYTE;
constexpr size_t ARCHIVE_SIZE_LIMIT = 2 * GIGABYTE;

/* Where the snapshot expects the JDK's lib/modules, which holds its classes' bytes. */
constexpr uintptr_t MODULE_IMAGE_ADDRESS = 0x1000000000;

/* The entry of every archived method is this page, which jumps to the interpreter. */
constexpr uintptr_t SNAPSHOT_ENTRY = SNAPSHOT_LOWEST - PAGE_BYTES;

static inline uint8_t *snapshot_region_start(uint32_t region)
{
    return (uint8_t *)(SNAPSHOT_LOWEST + region * SNAPSHOT_REGION_LIMIT);
}

static inline bool address_is_archived(const void *address)
{
    return (uintptr_t)address - SNAPSHOT_LOWEST < SNAPSHOT_REGION_COUNT * SNAPSHOT_REGION_LIMIT;
}

typedef struct {
    uint32_t offset;
    uint32_t size;
    Fingerprint checksum;
} RegionPlace;

typedef struct {
    char magic[sizeof ARCHIVE_MAGIC];
    uint32_t version;
    uint32_t cpu_features; /* that its code needs */
    Fingerprint build;
    Fingerprint jdk;
    uint64_t file_size;
    RegionPlace regions[ARCHIVE_REGION_COUNT];
    Fingerprint checksum; /* of all the above */
} ArchiveHeader;

/* The directory is a power of two of these, probed linearly from the key's low bits. Zero is no key. */
typedef struct {
    Fingerprint key;
    Fingerprint checksum;
    uint32_t offset; /* in the records */
    uint32_t size;
} DirectoryEntry;

/* ---- The index: this head, then its items, layouts, fields and text. Names are offsets in the text. ---- */

typedef struct {
    uint32_t item_count;
    uint32_t layout_count;
    uint32_t field_count;
    uint32_t text_size;
} IndexHead;

/* In the order of the file, and together they cover every region. */
typedef struct {
    uint32_t offset; /* in the file */
    uint32_t size;
    uint32_t layout;
    uint32_t name;
} IndexItem;

/* What items of one kind hold. If the elements start at 0, the fields are those of each element. */
typedef struct {
    uint32_t name;
    uint32_t first_field;
    uint32_t field_count;
    uint16_t elements_start;
    uint16_t element_size; /* 0 if there are no elements */
} IndexLayout;

typedef struct {
    uint32_t offset;
    uint32_t name;
    uint16_t size;
    uint16_t is_derived; /* a checksum or a place, which differs whenever what it describes does */
} IndexField;

#include "link/jar.h"

#include "base/fingerprint.h"

#include <libdeflate.h>
#include <strings.h>
#include <unistd.h>

constexpr uint32_t CENTRAL_SIGNATURE = 0x02014b50;
constexpr uint32_t LOCAL_SIGNATURE = 0x04034b50;
constexpr uint16_t DEFLATED = 8;
constexpr uint32_t LENGTH_LIMIT = 64 * MEGABYTE;

static const char versions[] = "META-INF/versions/";
static const char extension[] = ".class";

typedef struct __attribute__((packed)) {
    uint32_t signature;
    uint16_t made_by;
    uint16_t needs_version;
    uint16_t flags;
    uint16_t method;
    uint32_t time;
    uint32_t crc;
    uint32_t stored_length;
    uint32_t length;
    uint16_t name_length;
    uint16_t extra_length;
    uint16_t comment_length;
    uint16_t disk;
    uint16_t internal_attributes;
    uint32_t external_attributes;
    uint32_t header;
    char name[];
} CentralHeader;

typedef struct __attribute__((packed)) {
    uint32_t signature;
    uint8_t repeated_in_directory[22];
    uint16_t name_length;
    uint16_t extra_length;
} LocalHeader;

static JarName name_of(const char *text, size_t length)
{
    return (JarName){ text, (uint32_t)length, (uint32_t)fingerprint_of(text, length) };
}

JarName jar_name(const char *text)
{
    return name_of(text, strlen(text));
}

/* Null past the last. */
static const CentralHeader *header_at(Bytes directory, size_t position)
{
    const CentralHeader *header = (const CentralHeader *)(directory.data + position);
    bool fits = position + sizeof *header <= directory.length &&
                position + sizeof *header + header->name_length <= directory.length;
    return fits && header->signature == CENTRAL_SIGNATURE ? header : nullptr;
}

static size_t header_size(const CentralHeader *header)
{
    return sizeof *header + header->name_length + header->extra_length + header->comment_length;
}

/* How much of the name is "META-INF/versions/N/". */
static size_t version_length(const CentralHeader *header)
{
    size_t prefix = strlen(versions);
    if (header->name_length <= prefix || (*header->name | ' ') != 'm' ||
        strncasecmp(header->name, versions, prefix) != 0)
        return 0;
    const char *slash = memchr(header->name + prefix, '/', header->name_length - prefix);
    return slash ? (size_t)(slash + 1 - header->name) : 0;
}

static uint32_t *find_slot(const JarIndex *index, Bytes directory, JarName name)
{
    for (uint32_t i = name.hash;; i++) {
        uint32_t *slot = &index->positions[i & (index->capacity - 1)];
        if (!*slot)
            return slot;
        const CentralHeader *header = (const CentralHeader *)(directory.data + *slot - 1);
        size_t skipped = (size_t)header->name_length - name.length;
        if (header->name_length >= name.length &&
            memcmp(header->name + skipped, name.text, name.length) == 0 && skipped == version_length(header))
            return slot;
    }
}

/* Of entries with one name the last counts, but a version for one release outweighs all. */
JarIndex jar_index(Arena *arena, Bytes directory)
{
    JarIndex index = { .capacity = 1 };
    const CentralHeader *header = nullptr;
    for (size_t position = 0, count = 1; (header = header_at(directory, position));
         position += header_size(header))
        index.capacity <<= 2 * count++ > index.capacity;
    index.positions = ARENA_ARRAY(arena, uint32_t, index.capacity);
    for (size_t position = 0; (header = header_at(directory, position)); position += header_size(header)) {
        size_t skipped = version_length(header);
        if (header->name_length - skipped < strlen(extension) ||
            memcmp(header->name + header->name_length - strlen(extension), extension, strlen(extension)) != 0)
            continue;
        uint32_t *slot =
            find_slot(&index, directory, name_of(header->name + skipped, header->name_length - skipped));
        if (!*slot || !version_length(header_at(directory, *slot - 1)))
            *slot = (uint32_t)position + 1;
    }
    return index;
}

JarEntry jar_find(const JarIndex *index, Bytes directory, JarName name)
{
    uint32_t position = directory.data ? *find_slot(index, directory, name) : 0;
    if (!position)
        return (JarEntry){};
    const CentralHeader *header = header_at(directory, position - 1);
    bool is_small =
        header->length < LENGTH_LIMIT && header->stored_length < LENGTH_LIMIT && header->header != UINT32_MAX;
    return (JarEntry){ header->header,
                       header->stored_length,
                       header->length,
                       header->crc,
                       true,
                       is_small && !version_length(header),
                       header->method == DEFLATED };
}

const uint8_t *jar_read(Arena *arena, int file, int64_t start, JarEntry entry)
{
    LocalHeader local;
    if (pread(file, &local, sizeof local, start + entry.header) != sizeof local ||
        local.signature != LOCAL_SIGNATURE)
        return nullptr;
    uint8_t *stored = arena_allocate_uninitialized(arena, entry.stored_length);
    off_t data = start + entry.header + (off_t)sizeof local + local.name_length + local.extra_length;
    if (pread(file, stored, entry.stored_length, data) != entry.stored_length)
        return nullptr;
    if (!entry.is_deflated)
        return entry.length == entry.stored_length ? stored : nullptr;
    uint8_t *bytes = arena_allocate_uninitialized(arena, entry.length);
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool is_whole = inflater && libdeflate_deflate_decompress(inflater, stored, entry.stored_length, bytes,
                                                              entry.length, nullptr) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return is_whole ? bytes : nullptr;
}

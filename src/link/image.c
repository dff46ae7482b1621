/*
 * image.c: the index of lib/modules is a perfect hash. A name's first hash picks a redirection, which is
 * either the index of its location or the seed of a second hash. A location is a list of attributes.
 *
 * Reading it here spares every run the loading of libjimage, which only compressed resources need.
 */
#include "link/image.h"

#include "archive/format.h"
#include "link/jdk_library.h"
#include "link/release.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr uint32_t IMAGE_MAGIC = 0xCAFEDADA;
constexpr uint32_t IMAGE_VERSION = 0x00010000;
constexpr uint32_t HASH_PRIME = 0x01000193;

typedef struct {
    uint32_t magic;
    uint32_t version;
    uint32_t flags;
    uint32_t resource_count;
    uint32_t table_length;
    uint32_t locations_size;
    uint32_t strings_size;
} ImageHeader;

typedef enum : uint8_t {
    PART_END,
    PART_MODULE,
    PART_PARENT,
    PART_BASE,
    PART_EXTENSION,
    PART_OFFSET,
    PART_COMPRESSED_SIZE,
    PART_SIZE,
    PART_COUNT,
} LocationPart;

static struct {
    Arena arena;
    const char *path;
    Resource mapping;
    uint32_t table_length;
    const int32_t *redirections;
    const uint32_t *offsets;
    const uint8_t *locations;
    const char *strings;
    const uint8_t *resources;
} image = { .arena.account = MEMORY_OTHER };

static const char *read_index(void)
{
    const ImageHeader *header = (const ImageHeader *)image.mapping.bytes;
    if (image.mapping.length < sizeof *header || header->magic != IMAGE_MAGIC ||
        header->version != IMAGE_VERSION)
        return arena_format(&image.arena, "%s is not a module image of version 1.0", image.path);
    image.table_length = header->table_length;
    image.redirections = (const int32_t *)(header + 1);
    image.offsets = (const uint32_t *)(image.redirections + header->table_length);
    image.locations = (const uint8_t *)(image.offsets + header->table_length);
    image.strings = (const char *)image.locations + header->locations_size;
    image.resources = (const uint8_t *)image.strings + header->strings_size;
    if (!header->table_length || !image_contains(image.resources))
        return arena_format(&image.arena, "%s is truncated", image.path);
    return nullptr;
}

const char *image_open(const char *java_home)
{
    const char *complaint = release_read(java_home);
    if (complaint)
        return complaint;
    image.path = arena_format(&image.arena, "%s/lib/modules", java_home);
    int file = open(image.path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0)
        return arena_format(&image.arena, "cannot open %s: %s", image.path, strerror(errno));
    const uint8_t *bytes =
        mmap((void *)MODULE_IMAGE_ADDRESS, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        return arena_format(&image.arena, "cannot map %s: %s", image.path, strerror(errno));
    image.mapping = (Resource){ bytes, (size_t)status.st_size };
    return read_index();
}

static uint32_t table_index(const char *path, uint32_t seed)
{
    for (; *path; path++)
        seed = (seed * HASH_PRIME) ^ (uint8_t)*path;
    return (seed & INT32_MAX) % image.table_length;
}

static void read_location(const uint8_t *bytes, uint64_t parts[PART_COUNT])
{
    while (*bytes >> 3 != PART_END) {
        uint64_t *part = &parts[(*bytes >> 3) % PART_COUNT];
        for (uint32_t length = (*bytes++ & 7U) + 1; length > 0; length--)
            *part = *part << 8 | *bytes++;
    }
}

/* Passes over `separator` and the part, unless the part is empty. Null if the path differs. */
static const char *skip_part(const char *path, char separator, uint64_t string)
{
    const char *part = image.strings + string;
    if (!path || !*part)
        return path;
    size_t length = strlen(part);
    return *path == separator && strncmp(path + 1, part, length) == 0 ? path + 1 + length : nullptr;
}

static Resource decompress(const char *module, const char *name, size_t length)
{
    typedef struct JImageFile JImageFile;
    typedef JImageFile *(*Open)(const char *, int32_t *);
    typedef int64_t (*Find)(JImageFile *, const char *, const char *, const char *, int64_t *);
    typedef int64_t (*Get)(JImageFile *, int64_t, uint8_t *, int64_t);
    static JImageFile *_Atomic file;
    int32_t error = 0;
    if (!file)
        file = ((Open)jdk_library_function("jimage", "JIMAGE_Open"))(image.path, &error);
    if (!file)
        FATAL("libjimage cannot open %s: error %d", image.path, error);
    int64_t size = 0;
    int64_t location =
        ((Find)jdk_library_function("jimage", "JIMAGE_FindResource"))(file, module, "", name, &size);
    uint8_t *bytes = memory_allocate(MEMORY_METADATA, length);
    ((Get)jdk_library_function("jimage", "JIMAGE_GetResource"))(file, location, bytes, size);
    return (Resource){ bytes, length };
}

Resource image_find(const char *path)
{
    int32_t redirection = image.redirections[table_index(path, HASH_PRIME)];
    if (redirection == 0)
        return (Resource){};
    uint32_t index =
        redirection < 0 ? (uint32_t)(-1 - redirection) : table_index(path, (uint32_t)redirection);
    uint64_t parts[PART_COUNT] = {};
    read_location(image.locations + image.offsets[index], parts);

    const char *name = skip_part(path, '/', parts[PART_MODULE]);
    const char *rest = skip_part(name, '/', parts[PART_PARENT]);
    rest = skip_part(skip_part(rest, '/', parts[PART_BASE]), '.', parts[PART_EXTENSION]);
    if (!rest || *rest)
        return (Resource){};
    if (parts[PART_COMPRESSED_SIZE])
        return decompress(image.strings + parts[PART_MODULE], name + 1, parts[PART_SIZE]);
    const uint8_t *bytes = image.resources + parts[PART_OFFSET];
    if (!image_contains(bytes + parts[PART_SIZE] - 1))
        FATAL("%s is truncated", image.path);
    return (Resource){ bytes, parts[PART_SIZE] };
}

Resource image_mapping(void)
{
    return image.mapping;
}

/* Locations hold offsets from all over the file, so the first few reflect a change of size anywhere. */
Fingerprint image_fingerprint(void)
{
    constexpr size_t SAMPLE_BYTES = 16 * KILOBYTE;
    size_t length = (size_t)((const uint8_t *)image.strings - image.locations);
    Fingerprint version = release_fingerprint() ^ image.mapping.length;
    return fingerprint_more(fingerprint_more(version, image.mapping.bytes, sizeof(ImageHeader)),
                            image.locations, length < SAMPLE_BYTES ? length : SAMPLE_BYTES);
}

const char *image_path(void)
{
    return image.path;
}

bool image_contains(const uint8_t *bytes)
{
    return (uintptr_t)bytes - (uintptr_t)image.mapping.bytes < image.mapping.length;
}

/* salvage.c: `reprise salvage`. A chunk's header always describes its last flush, but says that more may
 * come. */
#include "base/atomic_file.h"
#include "base/bytes.h"
#include "commands.h"

#include <dirent.h>
#include <endian.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "usage: reprise salvage FOLDER RECORDING\n\n"
    "Makes a flight recording from the chunks that a killed VM left in its repository,\n"
    "up to their last flush.\n";

/* Big-endian. */
typedef struct __attribute__((packed)) {
    char magic[4];
    uint32_t version;
    uint64_t size;
    uint64_t checkpoint;
    uint64_t metadata;
    uint64_t times[4];
    uint8_t state; /* zero when it is finished */
    uint8_t flags[3];
} ChunkHeader;

static bool copy_chunk(const char *path, FILE *output)
{
    Bytes chunk = bytes_map_file(path);
    ChunkHeader header = {};
    if (chunk.length >= sizeof header)
        memcpy(&header, chunk.data, sizeof header);
    uint64_t size = be64toh(header.size);
    if (memcmp(header.magic, "FLR", sizeof header.magic) != 0 || !header.metadata || size < sizeof header ||
        size > chunk.length) {
        fprintf(stderr, "reprise salvage: %s has no flushed data\n", path);
        return false;
    }
    header.state = 0;
    fwrite(&header, sizeof header, 1, output);
    fwrite(chunk.data + sizeof header, 1, size - sizeof header, output);
    return true;
}

static int is_chunk(const struct dirent *entry)
{
    const char *suffix = strrchr(entry->d_name, '.');
    return suffix && strcmp(suffix, ".jfr") == 0;
}

int salvage_command(int count, char **arguments)
{
    static const struct option options[] = { { "help", no_argument, nullptr, 'h' }, {} };
    next_option(count, arguments, "h", options, help);
    if (optind != count - 2)
        exit_for_usage("it takes a folder and the name of a new recording");
    SCRATCH_ARENA(arena);
    const char *folder = arguments[optind];
    struct dirent **entries;
    int entry_count = scandir(folder, &entries, is_chunk, versionsort);
    if (entry_count <= 0)
        exit_for_usage("there are no chunks in %s", folder);
    AtomicFile file = atomic_file_begin(&arena, arguments[optind + 1]);
    int saved = 0;
    for (int i = 0; file.stream && i < entry_count; i++)
        saved += copy_chunk(arena_format(&arena, "%s/%s", folder, entries[i]->d_name), file.stream);
    if (file.stream && saved == 0) {
        atomic_file_abandon(file);
    } else if (!file.stream || atomic_file_commit(file)) {
        fprintf(stderr, "reprise salvage: cannot write %s: %m\n", arguments[optind + 1]);
        return 1;
    }
    printf("%d of %d chunks saved\n", saved, entry_count);
    return saved == 0;
}

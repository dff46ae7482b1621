#include "observe/hprof_file.h"

#include "jdk/settings.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

constexpr size_t BLOCK_BYTES = MEGABYTE;
constexpr size_t RECORD_HEAD_BYTES = 9;

/* These two are the JDK's libzip's. */
typedef const char *(*SizeFunction)(size_t input_size, size_t *output_size, size_t *work_size, int level);
typedef size_t (*CompressFunction)(uint8_t *input, size_t input_size, uint8_t *output, size_t output_size,
                                   uint8_t *work, size_t work_size, int level, const char *comment,
                                   const char **complaint);

struct Compressor {
    CompressFunction compress;
    uint8_t *output;
    size_t output_size;
    uint8_t *work;
    size_t work_size;
    int32_t level;
    const char *comment; /* of the first block: it lets analysers read the file without unpacking it */
};

static Compressor *new_compressor(Arena *arena, int32_t level)
{
    void *library = dlopen(arena_format(arena, "%s/lib/libzip.so", vm_home), RTLD_LAZY);
    if (!library)
        return nullptr;
    SizeFunction find_sizes = (SizeFunction)dlsym(library, "ZIP_GZip_InitParams");
    Compressor *made = arena_allocate(arena, sizeof *made);
    made->compress = (CompressFunction)dlsym(library, "ZIP_GZip_Fully");
    if (!find_sizes || !made->compress ||
        find_sizes(BLOCK_BYTES, &made->output_size, &made->work_size, level))
        return nullptr;
    made->level = level;
    made->comment = arena_format(arena, "HPROF BLOCKSIZE=%zu", BLOCK_BYTES);
    made->output_size += strlen(made->comment) + 1;
    made->output = arena_allocate(arena, made->output_size);
    made->work = arena_allocate(arena, made->work_size);
    return made;
}

HprofFile hprof_open(Arena *arena, FILE *stream, int32_t gzip_level)
{
    Compressor *compressor = gzip_level ? new_compressor(arena, gzip_level) : nullptr;
    return (HprofFile){ .stream = stream,
                        .compressor = compressor,
                        .block = arena_allocate(arena, BLOCK_BYTES),
                        .error = gzip_level && !compressor ? ELIBACC : 0 };
}

static int write_out(FILE *stream, const uint8_t *bytes, size_t size)
{
    return fwrite(bytes, 1, size, stream) == size ? 0 : errno;
}

static int write_compressed(const HprofFile *file)
{
    Compressor *with = file->compressor;
    const char *complaint = nullptr;
    size_t size = with->compress(file->block, file->used, with->output, with->output_size, with->work,
                                 with->work_size, with->level, with->comment, &complaint);
    with->comment = nullptr;
    return complaint ? EIO : write_out(file->stream, with->output, size);
}

static void end_block(HprofFile *file)
{
    if (!file->error && file->used)
        file->error =
            file->compressor ? write_compressed(file) : write_out(file->stream, file->block, file->used);
    file->used = 0;
    file->segment_start = 0;
}

void hprof_put_bytes(HprofFile *file, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        if (file->used == BLOCK_BYTES)
            end_block(file);
        size_t part = size - done < BLOCK_BYTES - file->used ? size - done : BLOCK_BYTES - file->used;
        memcpy(file->block + file->used, (const uint8_t *)bytes + done, part);
        file->used += part;
        done += part;
    }
}

void hprof_put_number(HprofFile *file, uint32_t size, uint64_t value)
{
    uint64_t big_endian = __builtin_bswap64(value << (64 - 8 * size));
    hprof_put_bytes(file, &big_endian, size);
}

void hprof_begin_record(HprofFile *file, RecordTag tag, uint32_t length)
{
    file->segment_start = 0;
    hprof_put_number(file, 1, tag);
    hprof_put_number(file, 4, 0);
    hprof_put_number(file, 4, length);
}

void hprof_begin_item(HprofFile *file, uint32_t length)
{
    if (file->segment_start && file->used + length <= BLOCK_BYTES) {
        uint32_t total = __builtin_bswap32((uint32_t)(file->used - file->segment_start) + length);
        memcpy(file->block + file->segment_start - sizeof total, &total, sizeof total);
        return;
    }
    if (file->used + RECORD_HEAD_BYTES + length > BLOCK_BYTES)
        end_block(file);
    hprof_begin_record(file, RECORD_SEGMENT, length);
    file->segment_start = file->used;
}

int hprof_finish(HprofFile *file)
{
    end_block(file);
    return file->error;
}

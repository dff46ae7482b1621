#include "base/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

Bytes bytes_map_descriptor(int file)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return (Bytes){};
    if (!S_ISREG(status.st_mode)) {
        errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
        return (Bytes){};
    }
    if (status.st_size == 0)
        return (Bytes){ (const uint8_t *)"", 0 };
    const uint8_t *data = mmap(nullptr, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    return data == MAP_FAILED ? (Bytes){} : (Bytes){ data, (size_t)status.st_size };
}

Bytes bytes_map_file(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return (Bytes){};
    Bytes bytes = bytes_map_descriptor(file);
    int error = errno;
    close(file);
    errno = error;
    return bytes;
}

uint64_t reader_number(ByteReader *reader)
{
    uint64_t value = 0;
    for (uint32_t shift = 0; shift < 64 && reader->next != reader->end; shift += 7) {
        uint8_t byte = *reader->next++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    reader->has_failed = true;
    return 0;
}

Bytes reader_run(ByteReader *reader)
{
    uint64_t length = reader_number(reader);
    if (length > (size_t)(reader->end - reader->next)) {
        reader->has_failed = true;
        length = 0;
    }
    reader->next += length;
    return (Bytes){ reader->next - length, length };
}

/* A text's run includes its terminator, so that it can be used where it lies. */
const char *reader_text(ByteReader *reader)
{
    Bytes run = reader_run(reader);
    if (run.length && !run.data[run.length - 1])
        return (const char *)run.data;
    reader->has_failed = true;
    return "";
}

void writer_append(ByteWriter *writer, const void *data, size_t length)
{
    CHECK(length <= INT32_MAX - writer->bytes.count);
    while (writer->bytes.count + length > writer->bytes.capacity)
        writer->bytes.items =
            vector_grow_in_arena(writer->arena, writer->bytes.items, &writer->bytes.capacity, 1);
    if (length)
        memcpy(writer->bytes.items + writer->bytes.count, data, length);
    writer->bytes.count += (uint32_t)length;
}

void writer_number(ByteWriter *writer, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        VECTOR_PUSH(writer->arena, &writer->bytes, (uint8_t)(value | 0x80));
    VECTOR_PUSH(writer->arena, &writer->bytes, (uint8_t)value);
}

void writer_run(ByteWriter *writer, Bytes run)
{
    writer_number(writer, run.length);
    writer_append(writer, run.data, run.length);
}

void writer_text(ByteWriter *writer, const char *text)
{
    writer_run(writer, (Bytes){ (const uint8_t *)text, strlen(text) + 1 });
}

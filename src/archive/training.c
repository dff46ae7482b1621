#include "archive/training.h"

#include "archive/stored_code.h"
#include "base/atomic_file.h"
#include "base/number_map.h"
#include "base/text_file.h"

#include <errno.h>

static const char magic[] = "Reprise training profile\n";

constexpr size_t CLASS_LIST_LIMIT = 64 * MEGABYTE;

typedef enum : uint8_t {
    SECTION_CLASS = 1,
    SECTION_COMPILATION,
} SectionTag;

static void write_section(ByteWriter *file, SectionTag tag, ByteWriter *section)
{
    writer_number(file, tag);
    writer_run(file, writer_bytes(section));
    section->bytes.count = 0;
}

static void write_class(ByteWriter *section, const TrainedClass *class)
{
    writer_text(section, class->name);
    writer_number(section, class->content);
    writer_run(section, class->bytes);
    writer_run(section, class->strings);
    writer_run(section, class->calls);
    writer_number(section, class->verification.data != nullptr);
    writer_run(section, class->verification);
}

static TrainedClass read_class(ByteReader *section)
{
    TrainedClass class = { .name = reader_text(section) };
    class.content = reader_number(section);
    class.bytes = reader_run(section);
    class.strings = reader_run(section);
    class.calls = reader_run(section);
    bool was_verified = reader_number(section);
    class.verification = reader_run(section);
    if (!was_verified)
        class.verification = (Bytes){};
    return class;
}

static int write_file(const char *path, Bytes bytes)
{
    SCRATCH_ARENA(scratch);
    AtomicFile file = atomic_file_begin(&scratch, path);
    if (!file.stream)
        return errno;
    fwrite(bytes.data, 1, bytes.length, file.stream);
    return atomic_file_commit(file);
}

int training_write(const char *path, const Training *training)
{
    SCRATCH_ARENA(scratch);
    ByteWriter file = { .arena = &scratch };
    ByteWriter section = { .arena = &scratch };
    writer_append(&file, magic, strlen(magic));
    writer_number(&file, TRAINING_VERSION);
    VECTOR_FOR_EACH (class, &training->classes) {
        write_class(&section, class);
        write_section(&file, SECTION_CLASS, &section);
    }
    VECTOR_FOR_EACH (compilation, &training->compilations) {
        writer_number(&section, compilation->key);
        writer_run(&section, compilation->record);
        write_section(&file, SECTION_COMPILATION, &section);
    }
    Fingerprint checksum = fingerprint_of(file.bytes.items, file.bytes.count);
    writer_append(&file, &checksum, sizeof checksum);
    return write_file(path, writer_bytes(&file));
}

static void read_section(Arena *arena, uint64_t tag, ByteReader *section, Training *training)
{
    if (tag == SECTION_CLASS) {
        VECTOR_PUSH(arena, &training->classes, read_class(section));
    } else if (tag == SECTION_COMPILATION) {
        Fingerprint key = reader_number(section);
        VECTOR_PUSH(arena, &training->compilations, { key, reader_run(section) });
    }
}

const char *training_read(Arena *arena, const char *path, Training *training)
{
    Bytes bytes = bytes_map_file(path);
    Fingerprint checksum = 0;
    if (!bytes.data)
        return arena_format(arena, "it cannot be read: %s", strerror(errno));
    if (bytes.length < strlen(magic) + sizeof checksum || memcmp(bytes.data, magic, strlen(magic)) != 0)
        return "it is not a training profile of Reprise";
    bytes.length -= sizeof checksum;
    memcpy(&checksum, bytes.data + bytes.length, sizeof checksum);
    if (checksum != fingerprint_of(bytes.data, bytes.length))
        return "it is damaged or truncated";
    ByteReader file = reader_of(bytes);
    file.next += strlen(magic);
    uint64_t version = reader_number(&file);
    if (version > TRAINING_VERSION)
        return arena_format(arena, "its format is version %lu, and this build reads up to version %u",
                            version, TRAINING_VERSION);
    while (reader_has_more(&file)) {
        uint64_t tag = reader_number(&file);
        ByteReader section = reader_of(reader_run(&file));
        read_section(arena, tag, &section, training);
        file.has_failed |= section.has_failed;
    }
    return file.has_failed ? "it is malformed" : nullptr;
}

/* People also make lists from a log of class loading, or from a jar's contents. */
static const char *listed_name(char *line)
{
    line[strcspn(line, " \t")] = '\0';
    char *suffix = strrchr(line, '.');
    if (suffix && strcmp(suffix, ".class") == 0)
        *suffix = '\0';
    for (char *dot = line; (dot = strchr(dot, '.'));)
        *dot = '/';
    return line;
}

const char *training_read_class_list(Arena *arena, const char *path, Training *training)
{
    TextFile file = text_file_read(arena, path, CLASS_LIST_LIMIT);
    TextLines lines = {};
    const char *complaint =
        file.complaint ? file.complaint : text_split_lines(arena, file.text, file.size, &lines);
    if (complaint)
        return arena_format(arena, "it cannot be read: %s", complaint);
    VECTOR_FOR_EACH (line, &lines) {
        if (*line->text != '@')
            VECTOR_PUSH(arena, &training->classes, { .name = listed_name(line->text) });
    }
    return nullptr;
}

int training_write_class_list(const char *path, const Training *training)
{
    SCRATCH_ARENA(scratch);
    ByteWriter file = { .arena = &scratch };
    uint32_t count = 0;
    VECTOR_FOR_EACH (class, &training->classes) {
        if (class->name[0] == '[' || strpbrk(class->name, " \t\r\n"))
            continue;
        const char *line = arena_format(&scratch, "%s id: %u\n", class->name, count++);
        writer_append(&file, line, strlen(line));
    }
    return write_file(path, writer_bytes(&file));
}

Training training_merge(Arena *arena, const Training *earlier, Training later)
{
    NumberMap names = {};
    VECTOR_FOR_EACH (class, &later.classes)
        number_map_put(arena, &names, fingerprint_text(0, class->name), true);
    VECTOR_FOR_EACH (class, &earlier->classes) {
        if (!number_map_get(&names, fingerprint_text(0, class->name)))
            VECTOR_PUSH(arena, &later.classes, *class);
    }
    Training merged = later;
    NumberMap remaining = {};
    merged.compilations = (typeof(merged.compilations)){};
    const Training *both[] = { earlier, &later };
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        VECTOR_FOR_EACH (each, &both[i]->compilations)
            number_map_put(arena, &remaining, each->key, number_map_get(&remaining, each->key) + 1);
    }
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        VECTOR_FOR_EACH (each, &both[i]->compilations) {
            uint64_t count = number_map_get(&remaining, each->key);
            number_map_put(arena, &remaining, each->key, count - 1);
            if (count <= STORED_VERSION_LIMIT)
                VECTOR_PUSH(arena, &merged.compilations, *each);
        }
    }
    return merged;
}

/* Training profiles, with the checksum made right, and class lists. */
#include "fuzz.h"

#include "archive/training.h"

static Bytes as_profile(Arena *arena, Bytes input)
{
    static const char magic[] = "Reprise training profile\n";
    ByteWriter file = { .arena = arena };
    writer_append(&file, magic, strlen(magic));
    writer_append(&file, input.data, input.length);
    Fingerprint checksum = fingerprint_of(file.bytes.items, file.bytes.count);
    writer_append(&file, &checksum, sizeof checksum);
    return (Bytes){ arena_copy(arena, file.bytes.items, file.bytes.count), file.bytes.count };
}

void fuzz(Arena *arena, Bytes input)
{
    Training profile = {};
    Training list = {};
    fuzz_serve_file(input);
    training_read(arena, "profile", &(Training){});
    training_read_class_list(arena, "list", &list);
    fuzz_serve_file(as_profile(arena, input));
    if (training_read(arena, "profile", &profile))
        return;
    Training merged = training_merge(arena, &profile, list);
    CHECK(merged.compilations.count <= profile.compilations.count);
    VECTOR_FOR_EACH (class, &merged.classes)
        fingerprint_of(class->bytes.data, class->bytes.length);
}

/* Inputs that the fuzzers found faults with. */
#include "archive/archive.h"
#include "archive/file.h"
#include "classfile/class_file.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

#include <cmocka.h>

static void refuses_a_constructor_with_an_empty_descriptor(void **)
{
    static const char bytes[] = "\xca\xfe\xba\xbe\0\0\0\x45\0\6" /* five constants: */
                                "\12\0\2\0\3"                    /* a method, */
                                "\7\0\4"                         /* its class, */
                                "\14\0\4\0\5"                    /* its name and type, */
                                "\1\0\6<init>"                   /* and two texts */
                                "\1\0\0"
                                "\0\0";
    SCRATCH_ARENA(arena);
    ParsedClass parsed;
    assert_int_equal(
        class_file_parse(&arena, (const uint8_t *)bytes, sizeof bytes - 1, (ParseOptions){}, &parsed),
        PARSE_MALFORMED);
    assert_string_equal(parsed.complaint, "Illegal method signature \"\"");
}

static void write_archive(const char *path, DirectoryEntry entry)
{
    static uint8_t file[2 * PAGE_BYTES];
    ArchiveHeader header = { .version = ARCHIVE_VERSION,
                             .build = fingerprint_of_build(),
                             .file_size = sizeof file };
    memcpy(header.magic, ARCHIVE_MAGIC, sizeof ARCHIVE_MAGIC);
    for (ArchiveRegion region = 0; region < ARCHIVE_REGION_COUNT; region++)
        header.regions[region].offset = region <= ARCHIVE_DIRECTORY ? PAGE_BYTES : sizeof file;
    header.regions[ARCHIVE_DIRECTORY].size = sizeof entry;
    header.regions[ARCHIVE_DIRECTORY].checksum = fingerprint_of(&entry, sizeof entry);
    header.checksum = archive_header_checksum(&header);
    memcpy(file, &header, sizeof header);
    memcpy(file + PAGE_BYTES, &entry, sizeof entry);
    FILE *stream = fopen(path, "we");
    assert_non_null(stream);
    assert_int_equal(fwrite(file, sizeof file, 1, stream), 1);
    assert_int_equal(fclose(stream), 0);
}

static void survives_a_full_directory_that_points_outside(void **)
{
    SCRATCH_ARENA(arena);
    write_archive("damaged.jsa", (DirectoryEntry){ .key = 7, .offset = 1U << 31, .size = 1U << 31 });
    assert_null(archive_use(&arena, "damaged.jsa", (ArchiveDemands){ .snapshot_obstacle = "there is none" }));
    assert_int_equal(remove("damaged.jsa"), 0);
    assert_true(archive_has(7));
    assert_null(archive_find(7).data);
    assert_false(archive_has(8));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refuses_a_constructor_with_an_empty_descriptor),
        cmocka_unit_test(survives_a_full_directory_that_points_outside),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

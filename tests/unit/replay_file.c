/* Replay with no VM linked: a stored file keeps opening, and no damage to it goes unnoticed. */
#include "base/text_file.h"
#include "compiler/replay/replay.h"

#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static TextFile stored_file(Arena *arena)
{
    TextFile file = text_file_read(arena, TESTS_FOLDER "/formats/replay_1_optimized.log", MEGABYTE);
    assert_null(file.complaint);
    return file;
}

static Compilation *compile(Arena *arena, const char *text, Replay *replay)
{
    assert_null(replay_parse(arena, text, strlen(text), (ReplayReading){}, replay));
    Compilation *compilation = ARENA_NEW(arena, Compilation);
    *compilation = (Compilation){ .request = replay->request, .arena = arena, .oracle = &replay->oracle };
    assert_true(compilation_run(compilation));
    return compilation;
}

/* The stored code is an older compiler's, so the comparison is with a file that this one has written. */
static void gives_the_same_code_again(void **)
{
    SCRATCH_ARENA(arena);
    Replay stored;
    Replay fresh;
    const Compilation *first = compile(&arena, stored_file(&arena).text, &stored);
    assert_string_equal(stored.title, "Sample::work");
    const char *text = replay_text(&arena, first, 1);
    const Compilation *second = compile(&arena, text, &fresh);
    assert_int_equal(first->code.bytes.count, second->code.bytes.count);
    assert_memory_equal(first->code.bytes.items, second->code.bytes.items, first->code.bytes.count);
    assert_string_equal(text, replay_text(&arena, second, 1));

    CodeDigest digest = code_digest(&arena, &second->code);
    assert_null(code_digest_difference(&arena, &fresh.digest, &digest));
    second->code.sites.items[0].scope++;
    digest = code_digest(&arena, &second->code);
    assert_non_null(strstr(code_digest_difference(&arena, &fresh.digest, &digest), "sites differ"));
}

static void assert_refused(const char *text, size_t size)
{
    SCRATCH_ARENA(arena);
    Replay replay;
    const char *refusal =
        replay_parse(&arena, arena_copy_text(&arena, text, size), size, (ReplayReading){}, &replay);
    assert_non_null(refusal);
    assert_memory_equal(refusal, "line ", strlen("line "));
}

static void refuses_every_truncation(void **)
{
    SCRATCH_ARENA(arena);
    TextFile file = stored_file(&arena);
    for (size_t size = 0; size < file.size - 1; size++)
        assert_refused(file.text, size);
}

static void refuses_every_changed_byte(void **)
{
    SCRATCH_ARENA(arena);
    TextFile file = stored_file(&arena);
    for (size_t offset = 0; offset < file.size - 1; offset++) {
        SCRATCH_ARENA(scratch);
        char *text = arena_copy_text(&scratch, file.text, file.size);
        text[offset] ^= (char)(1 << offset % 3);
        assert_refused(text, file.size);

        /* Without the checksums, it must still come to no harm. */
        replay_parse(&scratch, text, file.size, (ReplayReading){ .accepts_edits = true }, &(Replay){});
    }
}

static void passes_can_be_told_apart(void **)
{
    for (const char *const *name = optimizer_pass_names; *name; name++) {
        assert_null(strpbrk(*name, " ,+"));
        assert_true(__builtin_popcount(optimizer_optional_passes(*name)) <= 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_the_same_code_again),
        cmocka_unit_test(refuses_every_truncation),
        cmocka_unit_test(refuses_every_changed_byte),
        cmocka_unit_test(passes_can_be_told_apart),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

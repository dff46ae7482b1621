/* What earlier versions stored keeps opening. tests/scripts/stored_formats.sh opens the samples as a user
 * does. */
#include "archive/training.h"
#include "base/text_file.h"
#include "compiler/replay/shapes.h"

#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static LineShape shape_named(const char *name)
{
    const LineShape others[] = { shape_of_request(), shape_of_result(), shape_of_digest() };
    for (uint32_t i = 0; i < QUESTION_COUNT + COUNT_OF(others); i++) {
        LineShape shape = i < QUESTION_COUNT ? shape_of_answer(i) : others[i - QUESTION_COUNT];
        if (strcmp(shape.name, name) == 0)
            return shape;
    }
    return (LineShape){ .name = name };
}

/* Drops the members up to that one, so that the next must come after it. Null if it is not there. */
static const Member *take_member(LineShape *shape, const char *name)
{
    while (shape->member_count) {
        const Member *member = shape->members++;
        shape->member_count--;
        if (strcmp(member->name, name) == 0)
            return member;
    }
    return nullptr;
}

static bool has_value_named(const Member *member, const char *wanted)
{
    SCRATCH_ARENA(scratch);
    for (const char *const *name = member ? member->names : nullptr; name && *name; name++) {
        if (strcmp(replay_escape(&scratch, *name), wanted) == 0)
            return true;
    }
    return false;
}

static void replay_files_keep_their_words(void **)
{
    SCRATCH_ARENA(arena);
    TextFile file = text_file_read(&arena, TESTS_FOLDER "/formats/replay_1.words", MEGABYTE);
    TextLines lines;
    assert_null(file.complaint);
    assert_null(text_split_lines(&arena, file.text, file.size, &lines));
    LineShape shape = { .name = "" };
    VECTOR_FOR_EACH (line, &lines) {
        const char *line_name = strsep(&line->text, " ");
        const char *member_name = strsep(&line->text, " ");
        if (strcmp(line_name, shape.name) != 0)
            shape = shape_named(line_name);
        const Member *member = take_member(&shape, member_name);
        if (!member)
            fail_msg("'%s' of '%s' is gone, or out of order", member_name, line_name);
        for (const char *value; (value = strsep(&line->text, " "));) {
            if (!has_value_named(member, value))
                fail_msg("the %s '%s' is gone", member_name, value);
        }
    }
}

/* As if the file were from before TypeProfile's lists had their present length. */
static void a_fixed_list_may_grow(void **)
{
    static const char text[] = "reprise replay 1\n"
                               "request method=1 entry_bci=-1 level=4\n"
                               "method_info 1 name=work descriptor=()V holder=1\n"
                               "class_info 1 name=Old\n"
                               "type_profile 1 0 classes=1 counts=7\n"
                               "result outcome=unfinished\n"
                               "compile Old work ()V -1 4\n";
    SCRATCH_ARENA(arena);
    Replay replay;
    assert_null(replay_parse(&arena, text, strlen(text), (ReplayReading){ .accepts_edits = true }, &replay));
    const TypeProfile *profile = ORACLE_ASK(&replay.oracle, TypeProfile, TYPE_PROFILE, 1, 0);
    assert_int_equal(profile->counts[0], 7);
    assert_int_equal(profile->counts[1], 0);
}

/* An archive silently leaves out a compilation that it cannot read, so that has to be checked here. */
static void a_training_profile_opens_whole(void **)
{
    SCRATCH_ARENA(arena);
    Training training = {};
    assert_null(training_read(&arena, TESTS_FOLDER "/formats/training_1.profile", &training));
    uint32_t own_classes = 0;
    VECTOR_FOR_EACH (class, &training.classes)
        own_classes += class->bytes.length && class->verification.data;
    assert_int_equal(own_classes, 4);
    assert_int_equal(training.compilations.count, 3);
    VECTOR_FOR_EACH (trained, &training.compilations) {
        ByteReader reader = reader_of(trained->record);
        reader_run(&reader);
        Bytes text = reader_run(&reader);
        Replay replay;
        assert_null(replay_parse(&arena, (const char *)text.data, text.length, (ReplayReading){}, &replay));
        Compilation compilation = { .request = replay.request, .arena = &arena, .oracle = &replay.oracle };
        assert_true(compilation_run(&compilation));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(replay_files_keep_their_words),
        cmocka_unit_test(a_fixed_list_may_grow),
        cmocka_unit_test(a_training_profile_opens_whole),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

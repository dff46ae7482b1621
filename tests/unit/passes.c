/*
 * Each file in tests/ir is a graph, with comments that say what to do with it:
 *
 *     ; passes: NAME...   runs these, verifying after each
 *     ; expect: TEXT      the result has this text, after what the previous one found
 *     ; absent: TEXT      it has no such text
 *     ; complaint: TEXT   the reader or the verifier refuses the graph, with these words
 */
#include "compiler/passes/passes.h"
#include "base/text_file.h"
#include "compiler/answer_log.h"

#include <glob.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

static Graph *empty_graph(Arena *arena)
{
    Oracle *oracle = ARENA_NEW(arena, Oracle);
    oracle_start(oracle, arena, nullptr);
    Compilation *compilation = ARENA_NEW(arena, Compilation);
    *compilation = (Compilation){ .request.cpu_features = UINT32_MAX, .arena = arena, .oracle = oracle };
    Graph *graph = graph_create(compilation);
    graph->speculates = true;
    return graph;
}

static const char *text_of(Graph *graph)
{
    char *text = nullptr;
    size_t size = 0;
    FILE *output = open_memstream(&text, &size);
    graph_print(graph, output);
    fclose(output);
    const char *copy = arena_copy_text(graph->arena, text, size);
    free(text);
    return copy;
}

/* Moves `rest` past the next such comment. Null if there is none. */
static char *next_directive(Arena *arena, const char **rest, const char *name)
{
    const char *start = strstr(*rest, name);
    if (!start)
        return nullptr;
    start += strlen(name);
    *rest = start + strcspn(start, "\r\n");
    return arena_copy_text(arena, start, (size_t)(*rest - start));
}

static void assert_sound(Graph *graph)
{
    const char *complaint = graph_verify(graph);
    if (complaint)
        fail_msg("%s\n%s", complaint, text_of(graph));
    Graph *again = empty_graph(graph->arena);
    assert_null(graph_read(again, text_of(graph)));
    assert_string_equal(text_of(again), text_of(graph));
}

static void check_result(Arena *arena, const char *source, const char *result)
{
    const char *rest = source;
    const char *found = result;
    for (const char *text; (text = next_directive(arena, &rest, "; expect: "));) {
        found = strstr(found, text);
        if (!found) {
            fail_msg("'%s' is missing from\n%s", text, result);
            return;
        }
        found += strlen(text);
    }
    rest = source;
    for (const char *text; (text = next_directive(arena, &rest, "; absent: "));) {
        if (strstr(result, text))
            fail_msg("'%s' is still in\n%s", text, result);
    }
}

static void follow_file(void **path)
{
    SCRATCH_ARENA(arena);
    const char *source = text_file_read(&arena, *path, MEGABYTE).text;
    Graph *graph = empty_graph(&arena);
    const char *complaint = graph_read(graph, source);
    const char *wanted = next_directive(&arena, &(const char *){ source }, "; complaint: ");
    if (wanted) {
        complaint = complaint ? complaint : graph_verify(graph);
        if (!complaint || !strstr(complaint, wanted))
            fail_msg("the complaint is: %s", complaint ? complaint : "none");
        return;
    }
    assert_string_equal(complaint ? complaint : "", "");
    assert_sound(graph);
    char *names = next_directive(&arena, &(const char *){ source }, "; passes: ");
    while (names) {
        assert_true(optimizer_run_pass(graph, strsep(&names, " ")));
        assert_sound(graph);
    }
    check_result(&arena, source, text_of(graph));
}

int main(void)
{
    glob_t files;
    if (glob(TESTS_FOLDER "/ir/*.ir", 0, nullptr, &files) != 0)
        return EXIT_FAILURE;
    int failures = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const struct CMUnitTest tests[] = {
            { .name = files.gl_pathv[i], .test_func = follow_file, .initial_state = files.gl_pathv[i] }
        };
        failures += cmocka_run_group_tests(tests, nullptr, nullptr);
    }
    globfree(&files);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

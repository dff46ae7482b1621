/*
 * training.c: a training run keeps each level-4 compilation as a replay, with recipes for the classes in its
 * type profiles. They wait in a file with no name, so that they take no memory.
 */
#include "archive/archive.h"
#include "base/flags.h"
#include "compiler/replay/replay.h"
#include "jit/archived/archived_code.h"
#include "link/modules.h"

/* A program that compiles without end stops being recorded here. */
constexpr long RECORDING_LIMIT = 256 * MEGABYTE;

/* Sizes, masks and limits have few bits set, or few clear. */
constexpr int FEWEST_RANDOM_BITS = 7;

static Mutex lock;
static FILE *recorded;

/* Each is an id, a recipe and a name, which is empty for a hidden class. */
static Bytes write_recipes(Arena *arena, const LiveOracle *live)
{
    ByteWriter writer = { .arena = arena };
    bool *is_written = ARENA_ARRAY(arena, bool, live->classes.addresses.count);
    for (const LoggedAnswer *logged = live->oracle.first; logged; logged = logged->next) {
        const TypeProfile *profile = (const TypeProfile *)logged->answer;
        for (size_t i = 0; logged->question.kind == ASK_TYPE_PROFILE && i < COUNT_OF(profile->classes); i++) {
            uint32_t id = profile->classes[i].index;
            if (!id || is_written[id])
                continue;
            const Class *class = live_class(live, id);
            is_written[id] = true;
            writer_number(&writer, id);
            writer_number(&writer, recipe_of_class(class));
            writer_text(&writer, class->is_hidden ? "" : class->name->text);
        }
    }
    return writer_bytes(&writer);
}

/* Which types reach a method of the library is up to each program, so the default archive guesses at none. */
static bool suits_default_archive(const LiveOracle *live, Bytes recipes)
{
    return live->root->holder->package->module == java_base && recipes.length == 0;
}

void training_note_compilation(const Compilation *compilation, const LiveOracle *live)
{
    SCRATCH_ARENA(scratch);
    archive_counts.code_compiled++;
    Bytes recipes = write_recipes(&scratch, live);
    if (flags.TrainOnlyJavaBase && !suits_default_archive(live, recipes))
        return;
    const char *text = replay_text(&scratch, compilation, 0);
    ByteWriter record = { .arena = &scratch };
    writer_run(&record, recipes);
    writer_run(&record, (Bytes){ (const uint8_t *)text, strlen(text) });
    ByteWriter head = { .arena = &scratch };
    writer_number(&head, recipe_of_code(live->root, compilation->request.entry_bci));
    writer_number(&head, record.bytes.count);

    HOLD(&lock);
    if (!recorded)
        recorded = tmpfile();
    if (!recorded || ftell(recorded) > RECORDING_LIMIT)
        return;
    fwrite(head.bytes.items, 1, head.bytes.count, recorded);
    fwrite(record.bytes.items, 1, record.bytes.count, recorded);
    fflush(recorded);
}

void training_add_compilations(Arena *arena, Training *training)
{
    ByteReader reader = reader_of(recorded ? bytes_map_descriptor(fileno(recorded)) : (Bytes){});
    while (reader_has_more(&reader)) {
        Fingerprint key = reader_number(&reader);
        Bytes record = reader_run(&reader);
        if (!reader.has_failed)
            VECTOR_PUSH(arena, &training->compilations, { key, record });
    }
}

/* Seeds, identity hashes, times and addresses. A wrong guess costs a load, or a compilation in a
 * later run. */
bool training_value_may_vary(const Field *field, Constant value)
{
    if (field->kind == KIND_BOOLEAN)
        return symbol_is(field->holder->name, "java/util/ImmutableCollections");
    if ((field->kind != KIND_INT && field->kind != KIND_LONG) || field->holder == core.string)
        return false;
    uint64_t magnitude = (uint64_t)(value.bits < 0 ? ~value.bits : value.bits);
    int ones = __builtin_popcountll(magnitude);
    return ones >= FEWEST_RANDOM_BITS && 64 - __builtin_clzll(magnitude) - ones >= FEWEST_RANDOM_BITS;
}

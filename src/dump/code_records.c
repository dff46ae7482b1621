#include "dump/code_records.h"

#include "archive/stored_code.h"
#include "base/variant.h"
#include "compiler/replay/replay.h"

ARRAY_LAYOUT(recipes_layout, "CodeRecipes", uint8_t);
ARRAY_LAYOUT(checks_layout, "CodeChecks", uint8_t);
ARRAY_LAYOUT(profile_layout, "MethodProfile", uint8_t);
ARRAY_LAYOUT(code_layout, "Code", uint8_t);

static Bytes write_checks(Arena *arena, const Oracle *oracle)
{
    ByteWriter writer = { .arena = arena };
    for (const LoggedAnswer *logged = oracle->first; logged; logged = logged->next) {
        Gist gist = gist_of_answer(logged->question.kind, logged->answer);
        if (gist.is_known)
            check_write(&writer, &logged->question, &gist);
    }
    return writer_bytes(&writer);
}

/* Each hint is its question's kind, its bci, a count, and that many numbers. */
static Bytes write_profile(Arena *arena, const Oracle *oracle, MethodId method)
{
    ByteWriter writer = { .arena = arena };
    for (const LoggedAnswer *logged = oracle->first; logged; logged = logged->next) {
        QuestionKind kind = logged->question.kind;
        const Numbers *list = (const Numbers *)logged->answer;
        const TypeProfile *types = (const TypeProfile *)logged->answer;
        if (!question_shape(kind)->is_hint || logged->question.arguments[0] != method.index)
            continue;
        writer_number(&writer, kind);
        writer_number(&writer, logged->question.arguments[1]);
        Numbers numbers = { (const uint32_t *)logged->answer, 2 };
        uint32_t of_types[6] = {};
        if (kind == ASK_SWITCH_PROFILE || kind == ASK_TRAPS) {
            numbers = *list;
        } else if (kind == ASK_TYPE_PROFILE) {
            memcpy(of_types, types, offsetof(TypeProfile, null_seen));
            of_types[5] = types->null_seen;
            numbers = (Numbers){ of_types, COUNT_OF(of_types) };
        }
        writer_number(&writer, numbers.count);
        for (uint32_t i = 0; i < numbers.count; i++)
            writer_number(&writer, numbers.values[i]);
    }
    return writer_bytes(&writer);
}

static Bytes write_code(Arena *arena, const CompiledCode *code)
{
    ByteWriter writer = { .arena = arena };
    stored_code_write(&writer, code);
    CompiledCode read = stored_code_read(arena, writer_bytes(&writer));
    CodeDigest written = code_digest(arena, code);
    CodeDigest kept = code_digest(arena, &read);
    if (code_digest_difference(arena, &written, &kept))
        FATAL("archive/stored_code.c loses part of the code: %s",
              code_digest_difference(arena, &written, &kept));
    return writer_bytes(&writer);
}

/* Items are padded, so a run starts with a length of fixed size. */
static void add_run(Draft *draft, const Layout *layout, const char *name, Bytes run)
{
    StoredRun *stored = draft_add(draft, ARCHIVE_RECORDS, layout, name, sizeof *stored + run.length);
    stored->length = (uint32_t)run.length;
    if (run.length)
        memcpy(stored->bytes, run.data, run.length);
}

/* False if this build's compiler makes nothing of it, or wants to know what the training run was
 * not asked. */
static bool add_record(Draft *draft, Bytes trained, uint32_t allowed_features, uint32_t *features)
{
    SCRATCH_ARENA(scratch);
    ByteReader reader = reader_of(trained);
    Bytes recipes = reader_run(&reader);
    Bytes text = reader_run(&reader);
    Replay replay;
    if (reader.has_failed ||
        replay_parse(&scratch, (const char *)text.data, text.length, (ReplayReading){}, &replay))
        return false;
    if (vm_is_portable && !replay.request.llvm_target)
        return false;
    Compilation compilation = {
        .request = replay.request, .arena = &scratch, .oracle = &replay.oracle, .survives_crashes = true
    };
    compilation.request.cpu_features &= allowed_features;
    if (!compilation_run(&compilation) || replay.oracle.first_unrecorded)
        return false;
    const char *name = arena_format(&draft->arena, "%s", replay.title);
    add_run(draft, &recipes_layout, name, recipes);
    add_run(draft, &checks_layout, name, write_checks(&scratch, &replay.oracle));
    add_run(draft, &profile_layout, name, write_profile(&scratch, &replay.oracle, replay.request.method));
    add_run(draft, &code_layout, name, write_code(&scratch, &compilation.code));
    *features |= compilation.request.cpu_features;
    return true;
}

uint32_t code_records_add(Draft *draft, const Training *training, uint32_t allowed_features)
{
    Training latest = training_merge(&draft->arena, &(Training){}, *training);
    NumberMap versions = {};
    uint32_t features = 0;
    VECTOR_FOR_EACH (compilation, &latest.compilations) {
        uint32_t start = draft->regions[ARCHIVE_RECORDS].size;
        uint32_t version = (uint32_t)number_map_get(&versions, compilation->key);
        if (!add_record(draft, compilation->record, allowed_features, &features))
            continue;
        draft_name_record(draft, stored_code_key(compilation->key, version), start);
        number_map_put(&draft->arena, &versions, compilation->key, version + 1);
    }
    return features;
}

/* installation.c: choosing a version, and installing it with its method's profile. */
#include "archive/archive.h"
#include "base/flags.h"
#include "jit/archived/archived_code.h"
#include "jit/archived/validation.h"
#include "jit/compile.h"
#include "jit/installer.h"
#include "jit/report.h"
#include "jit/tiering.h"
#include "object/upcalls.h"

typedef struct {
    Bytes recipes;
    Bytes checks;
    Bytes profile;
    Bytes code;
} Record;

static const char *const question_names[] = {
#define QUESTION(NAME, name, ...) #name,
#include "compiler/questions.def"
#undef QUESTION
};

static Bytes take_run(const uint8_t **next)
{
    const StoredRun *run = (const StoredRun *)*next;
    *next += align_up(sizeof *run + run->length, 8);
    return (Bytes){ run->bytes, run->length };
}

static Record read_record(const uint8_t *next)
{
    Record record = { .recipes = take_run(&next) };
    record.checks = take_run(&next);
    record.profile = take_run(&next);
    record.code = take_run(&next);
    return record;
}

/* ---- The profile. The method may never run at level 3, and a caller that inlines it needs one. ---- */

/* A class that the code has no use for counts among the others. */
static void fill_type_cell(const Validation *validation, TypeCell *cell, const uint32_t *numbers)
{
    const IdVector *ids = &validation->live_ids[ID_CLASS];
    NarrowClass *places[] = { &cell->first, &cell->second };
    *cell = (TypeCell){ .total = numbers[2] + numbers[3] + numbers[4],
                        .other_count = numbers[4],
                        .null_seen = numbers[5] };
    for (uint32_t i = 0, filled = 0; i < COUNT_OF(places); i++) {
        const Class *class =
            numbers[i] < ids->count ? live_class(&validation->live, ids->items[numbers[i]]) : nullptr;
        if (class && filled)
            cell->second_count = numbers[2 + i];
        if (class)
            *places[filled++] = class_narrow(class);
        else
            cell->other_count += numbers[2 + i];
    }
}

static uint8_t *profile_bytes(MethodBody *body)
{
    HOLD(&code_lock);
    return (uint8_t *)tiering_profile(body);
}

static void seed_profile(const Validation *validation, MethodBody *body, Bytes hints)
{
    Arena *arena = validation->live.oracle.arena;
    uint8_t *profile = profile_bytes(body);
    const uint32_t *cells = tiering_cell_offsets(arena, body);
    for (ByteReader reader = reader_of(hints); reader_has_more(&reader);) {
        uint64_t kind = reader_number(&reader);
        uint64_t bci = reader_number(&reader);
        uint32_t count = (uint32_t)reader_number(&reader);
        uint32_t *numbers = ARENA_ARRAY(arena, uint32_t, count);
        for (uint32_t i = 0; i < count; i++)
            numbers[i] = (uint32_t)reader_number(&reader);
        for (uint32_t i = 0; kind == ASK_TRAPS && i < count; i++)
            jit_note_trap(body, numbers[i] >> 8, (TrapReason)(uint8_t)numbers[i]);
        if (kind == ASK_METHOD_PROFILE)
            *body->tiering->profile = (ProfileHead){ numbers[0], numbers[1] };
        else if (kind == ASK_TYPE_PROFILE && cells[bci])
            fill_type_cell(validation, (TypeCell *)(profile + cells[bci]), numbers);
        else if (kind != ASK_TRAPS && cells[bci])
            memcpy(profile + cells[bci], numbers, count * sizeof *numbers);
    }
}

/* ---- Installing ---- */

/* A class from a profile may be in the code with no question asked about it. */
static bool find_embedded_classes(Validation *validation, const CompiledCode *code)
{
    VECTOR_FOR_EACH (relocation, &code->relocations) {
        bool names_class = relocation->kind == RELOCATION_CLASS || relocation->kind == RELOCATION_STATICS;
        if (names_class && relocation->subject && !validation_class(validation, relocation->subject))
            return false;
    }
    return true;
}

static bool install(Validation *validation, MethodBody *body, int32_t entry_bci, const Record *record)
{
    LiveOracle *live = &validation->live;
    Compilation compilation = {
        .request = { .method = { 1 }, .entry_bci = entry_bci, .level = OPTIMIZED_LEVEL },
        .arena = live->oracle.arena,
        .code = stored_code_read(live->oracle.arena, record->code)
    };
    validation->failed.kind = ASK_TYPE_PROFILE;
    if ((compilation.code.is_handler && !flags.UseLLVM) ||
        !find_embedded_classes(validation, &compilation.code))
        return false;
    if (!compilation.code.is_handler && (!body->tiering->profile || body->tiering->archived.has_profile)) {
        body->tiering->archived.has_profile = true;
        seed_profile(validation, body, record->profile);
    }
    validation_adopt_ids(validation);
    CompileTask task = {
        .body = body, .id = compile_new_id(), .entry_bci = entry_bci, .level = OPTIMIZED_LEVEL
    };
    if (install_code(&compilation, live, task.id, &task.code) != INSTALL_DONE)
        return false;
    archive_counts.code_installed++;
    report_archived_code(&task);
    return true;
}

static void log_failure(const Validation *validation, uint32_t version)
{
    const LiveOracle *live = &validation->live;
    const Question *question = &validation->failed;
    IdSort sort = question->kind == ASK_TYPE_PROFILE ? ID_NONE : question_shape(question->kind)->arguments[0];
    const char *subject = sort == ID_CLASS    ? live_class(live, question->arguments[0])->name->text
                          : sort == ID_METHOD ? report_method_title(live->oracle.arena,
                                                                    live_method(live, question->arguments[0]))
                                              : "";
    archive_log(LOG_DEBUG, "Version %u of %s is not installed now: it needs another answer to %s %s %u",
                version, report_method_title(live->oracle.arena, live->root), question_names[question->kind],
                subject, question->arguments[1]);
}

static bool try_version(Thread *thread, MethodBody *body, int32_t entry_bci, Fingerprint key,
                        uint32_t version)
{
    Bytes bytes = archive_find(stored_code_key(key, version));
    if (!bytes.data)
        return false;
    Arena arena = { .account = MEMORY_COMPILER };
    Record record = read_record(bytes.data);
    Validation validation = { .recipes = record.recipes };
    live_oracle_start(&validation.live, thread, &arena, body->method, OPTIMIZED_LEVEL);
    thread->is_speculating = true;
    bool is_valid = validation_run(&validation, record.checks);
    bool is_installed = is_valid && install(&validation, body, entry_bci, &record);
    thread->is_speculating = false;
    if (!is_valid && (LOG_IS_ON(AOT, DEBUG) || LOG_IS_ON(CDS, DEBUG)))
        log_failure(&validation, version);
    live_oracle_end(&validation.live);
    arena_release(&arena);
    return is_installed;
}

bool archived_code_is_wanted(void)
{
    static const char *const steering[] = {
        "BisectLimit",
        "BisectLog",
        "CICrashAt",
        "CIStart",
        "CIStop",
        "CompileCommand",
        "CompileCommandFile",
        "CompileOnly",
        "CompileThresholdScaling",
        "CompilerDirectivesFile",
        "CrashAfterCompileId",
        "DisablePass",
        "Inline",
        "PrintAssembly",
        "PrintIR",
        "PrintInlining",
        "UseInterpreter",
        "VerifyIR",
        "WhiteBoxAPI",
    };
    bool is_wanted = flags.UseArchivedCode && archive_code_is_usable();
    for (size_t i = 0; is_wanted && i < COUNT_OF(steering); i++)
        is_wanted = !flags_was_given(steering[i]);
    return is_wanted;
}

ArchivedVerdict archived_code_install(Thread *thread, MethodBody *body, int32_t entry_bci)
{
    MethodTiering *tiering = body->tiering;
    if (entry_bci != NORMAL_ENTRY && entry_bci != tiering->archived.loop_bci)
        tiering->archived.loop_versions_used = 0;
    uint8_t *used =
        entry_bci == NORMAL_ENTRY ? &tiering->archived.versions_used : &tiering->archived.loop_versions_used;
    Fingerprint key = recipe_of_code(body->method, entry_bci);
    uint32_t count = *used;
    while (count < STORED_VERSION_LIMIT && archive_has(stored_code_key(key, count)))
        count++;

    if (count == *used || body->has_breakpoints)
        return ARCHIVED_NONE;
    if (thread->is_speculating || thread_has_exception(thread) ||
        atomic_exchange(&tiering->is_compiling, true))
        return ARCHIVED_NOT_YET;
    while (count > *used && !try_version(thread, body, entry_bci, key, count - 1))
        count--;
    bool is_installed = count > *used;
    *used = (uint8_t)count;
    if (entry_bci != NORMAL_ENTRY)
        tiering->archived.loop_bci = (uint16_t)entry_bci;
    tiering->is_compiling = false;
    return is_installed ? ARCHIVED_INSTALLED : ARCHIVED_NOT_YET;
}

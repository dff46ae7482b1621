#include "jit/archived/validation.h"

#include "classfile/descriptor.h"
#include "jit/archived/archived_code.h"
#include "jit/optimizer_answers.h"
#include "link/loader.h"
#include "link/resolve.h"
#include "link/shortcuts.h"
#include "object/agent_events.h"

static uint32_t *entry_of(Validation *validation, IdVector *ids, uint32_t index)
{
    while (ids->count <= index)
        VECTOR_PUSH(validation->live.oracle.arena, ids, 0);
    return &ids->items[index];
}

static bool bind_id(Validation *validation, IdSort sort, uint32_t stored, uint32_t live)
{
    uint32_t *known_live = entry_of(validation, &validation->live_ids[sort], stored);
    uint32_t *known_stored = entry_of(validation, &validation->stored_ids[sort], live);
    if (*known_live || *known_stored || !live)
        return live && *known_live == live;
    *known_live = live;
    *known_stored = stored;
    return true;
}

static Class *follow_recipe(const Validation *validation, Fingerprint recipe, const char *name)
{
    Thread *thread = validation->live.thread;
    if (!*name)
        return recipe_find_class(recipe);
    const Symbol *symbol = symbol_of(name);
    Loader *loaders[] = { validation->live.root->holder->loader, boot_loader, application_loader };
    for (size_t i = 0; i < COUNT_OF(loaders); i++) {
        Class *class = loaders[i] ? loader_try_load(thread, loaders[i], symbol) : nullptr;
        thread_take_exception(thread);
        if (class)
            return class;
    }
    return recipe_find_class(recipe);
}

static void bind_by_recipe(Validation *validation, uint32_t stored)
{
    for (ByteReader reader = reader_of(validation->recipes); reader_has_more(&reader);) {
        uint64_t id = reader_number(&reader);
        Fingerprint recipe = reader_number(&reader);
        const char *name = reader_text(&reader);
        if (id == stored)
            bind_id(validation, ID_CLASS, stored,
                    live_class_id(&validation->live, follow_recipe(validation, recipe, name)).index);
    }
}

static uint32_t live_id(Validation *validation, IdSort sort, uint32_t stored)
{
    if (sort == ID_CLASS && !*entry_of(validation, &validation->live_ids[sort], stored))
        bind_by_recipe(validation, stored);
    return *entry_of(validation, &validation->live_ids[sort], stored);
}

Class *validation_class(Validation *validation, uint32_t stored_id)
{
    return stored_id ? live_class(&validation->live, live_id(validation, ID_CLASS, stored_id)) : nullptr;
}

/* ---- Doing early what the program would do later, as far as nobody can tell ---- */

static void load_declared_type(Thread *thread, const Class *user, const char *descriptor)
{
    if (kind_of_letter(*descriptor) == KIND_REFERENCE)
        loader_load_type(thread, user->loader, descriptor);
}

static const char *declared_type(const Method *method, uint32_t position)
{
    const char *type = method->descriptor->text + 1;
    for (uint32_t i = 0; position != RESULT_POSITION && i < position; i++)
        type = descriptor_skip_type(type);
    return position == RESULT_POSITION ? descriptor_result(type - 1) : type;
}

static void hasten_in_method(Thread *thread, const Question *question, Method *method)
{
    Class *holder = method->holder;
    uint16_t index = (uint16_t)question->arguments[1];
    const Field *field = nullptr;
    switch (question->kind) {
    case ASK_BYTECODE:
        if (class_link(thread, holder))
            method_decode(thread, method);
        return;
    case ASK_FIELD:
    case ASK_FIELD_VALUE:
        field = resolve_field(thread, holder, index);
        if (field && question->kind == ASK_FIELD)
            load_declared_type(thread, field->holder, field->descriptor->text);
        else if (field && (field->access & ACCESS_STATIC))
            class_initialize(thread, field->holder);
        return;
    case ASK_CLASS_REFERENCE:
    case ASK_CONSTANT:
        if (constant_tag(&holder->file, index) == TAG_CLASS ||
            constant_tag(&holder->file, index) == TAG_STRING)
            resolve_object_constant(thread, holder, index);
        return;
    case ASK_CALL:
        resolve_call(thread, method->body, index);
        return;
    case ASK_DECLARED_CLASS:
        load_declared_type(thread, holder, declared_type(method, question->arguments[1]));
        return;
    default:
    }
}

static void hasten(const LiveOracle *live, const Question *question)
{
    Thread *thread = live->thread;
    HANDLE_SCOPE(thread);
    IdSort subject = question_shape(question->kind)->arguments[0];
    Class *class = subject == ID_CLASS ? live_class(live, question->arguments[0]) : nullptr;
    if (subject == ID_METHOD)
        hasten_in_method(thread, question, live_method(live, question->arguments[0]));
    else if (question->kind == ASK_IS_INITIALIZED)
        class_initialize(thread, class);
    else if (question->kind == ASK_ARRAY_CLASS)
        class_array_of(thread, class);
    else if (class)
        class_link(thread, class);
    thread_take_exception(thread);
}

/* ---- Checks ---- */

static Gist ask(Validation *validation, const Question *question)
{
    uint64_t answer[ANSWER_WORDS] = {};
    validation->live.oracle.source(&validation->live.oracle, question, answer);
    return gist_of_answer(question->kind, answer);
}

static bool is_as_complete(const Gist *live, const Gist *stored)
{
    for (uint32_t i = 0; i < CHECK_IDS; i++) {
        if (stored->ids[i] && !live->ids[i])
            return false;
    }
    return live->is_known;
}

static bool passes(Validation *validation, Question question, const Gist *stored)
{
    const QuestionShape *shape = question_shape(question.kind);
    for (uint32_t i = 0; i < QUESTION_ARGUMENTS; i++) {
        if (!shape->arguments[i] || !question.arguments[i])
            continue;
        question.arguments[i] = live_id(validation, shape->arguments[i], question.arguments[i]);
        if (!question.arguments[i])
            return false;
    }
    const Method *method =
        question.kind == ASK_BYTECODE ? live_method(&validation->live, question.arguments[0]) : nullptr;
    if (method &&
        (class_current(method->holder) != method->holder || (method->body && method->body->has_breakpoints)))
        return false;
    Gist live = ask(validation, &question);

    /* An agent would hear of classes that are loaded early, and run its own code then. */
    bool is_watched =
        AGENT_WANTS(CLASS_FILE_LOAD_HOOK) || AGENT_WANTS(CLASS_LOAD) || AGENT_WANTS(CLASS_PREPARE);
    if (!is_as_complete(&live, stored) && !is_watched) {
        hasten(&validation->live, &question);
        live = ask(validation, &question);
    }
    bool agrees = live.is_known && live.rest == stored->rest;
    for (uint32_t i = 0; agrees && i < CHECK_IDS; i++)
        agrees = !stored->ids[i] || bind_id(validation, shape->ids[i], stored->ids[i], live.ids[i]);
    validation->failed = question;
    return agrees;
}

bool validation_run(Validation *validation, Bytes checks)
{
    constexpr uint32_t ROOT_METHOD = 1;
    bind_id(validation, ID_METHOD, ROOT_METHOD,
            live_method_id(&validation->live, validation->live.root).index);
    for (ByteReader reader = reader_of(checks); reader_has_more(&reader);) {
        Question question;
        Gist stored;
        check_read(&reader, &question, &stored);
        validation->failed = (Question){ .kind = ASK_TYPE_PROFILE };
        if (!passes(validation, question, &stored))
            return false;
    }
    return true;
}

/* An id that no check has named is used by no code. */
static void reorder(Arena *arena, IdTable *table, const IdVector *live_ids, uint32_t stand_in)
{
    const uint32_t *addresses = table->addresses.items;
    table->addresses = (typeof(table->addresses)){};
    for (uint32_t i = 0; i == 0 || i < live_ids->count; i++)
        VECTOR_PUSH(arena, &table->addresses,
                    i == 0               ? 0
                    : live_ids->items[i] ? addresses[live_ids->items[i]]
                                         : stand_in);
}

void validation_adopt_ids(Validation *validation)
{
    LiveOracle *live = &validation->live;
    Arena *arena = live->oracle.arena;
    reorder(arena, &live->classes, &validation->live_ids[ID_CLASS], low_address(core.object));
    reorder(arena, &live->methods, &validation->live_ids[ID_METHOD], low_address(live->root));
    const Reference *objects = live->objects.items;
    const IdVector *ids = &validation->live_ids[ID_OBJECT];
    live->objects = (typeof(live->objects)){};
    for (uint32_t i = 0; i == 0 || i < ids->count; i++)
        VECTOR_PUSH(arena, &live->objects, objects[i ? ids->items[i] : 0]);
}

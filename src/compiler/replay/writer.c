/* writer.c: a compilation's log as a replay file. A member that is zero is left out. */
#include "base/fingerprint.h"
#include "base/text_stream.h"
#include "compiler/replay/shapes.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    FILE *output;
    Arena *arena;
    VECTOR(char) line;
    uint64_t checksum;
} Writer;

static void add_text(Writer *writer, const char *text)
{
    for (; *text; text++)
        VECTOR_PUSH(writer->arena, &writer->line, *text);
}

/* For what is short. */
PRINTF_LIKE(2) static void add(Writer *writer, const char *format, ...)
{
    char text[64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    add_text(writer, text);
}

static void end_line(Writer *writer)
{
    writer->checksum = fingerprint_more(writer->checksum, writer->line.items, writer->line.count);
    fprintf(writer->output, "%.*s ~%04" PRIx64 "\n", (int)writer->line.count, writer->line.items,
            writer->checksum & LINE_CHECK_MASK);
    writer->line.count = 0;
}

static void add_numbers(Writer *writer, const uint8_t *start, size_t size, size_t unit)
{
    for (size_t offset = 0; offset < size; offset += unit)
        add(writer, "%s%" PRIu64, offset ? "," : "", unsigned_at(start + offset, unit));
}

static void add_set(Writer *writer, const char *const *names, uint64_t bits)
{
    const char *separator = "";
    for (uint32_t i = 0; names[i]; i++) {
        if (bits >> i & 1) {
            add(writer, "%s%s", separator, replay_escape(writer->arena, names[i]));
            separator = ",";
        }
    }
}

static void add_value(Writer *writer, const Member *member, const uint8_t *subject)
{
    const uint8_t *place = subject + member->offset;
    const uint8_t *const *pointer = (const uint8_t *const *)place;
    switch (member->form) {
    case FORM_FLAG:
        break;
    case FORM_UNSIGNED:
        add_numbers(writer, place, member->size, member->size < 4 ? member->size : 4);
        break;
    case FORM_SIGNED:
        add(writer, "%" PRId64, member->size == 4 ? *(const int32_t *)place : *(const int64_t *)place);
        break;
    case FORM_HASH:
        add(writer, "%" PRIx64, unsigned_at(place, member->size));
        break;
    case FORM_TEXT:
        add_text(writer, replay_escape(writer->arena, (const char *)*pointer));
        break;
    case FORM_BYTES:
        for (size_t i = 0, size = member_array_bytes(member, subject); i < size; i++)
            add(writer, "%02x", (*pointer)[i]);
        break;
    case FORM_NUMBERS:
        add_numbers(writer, *pointer, member_array_bytes(member, subject), member->unit);
        break;
    case FORM_NAMED:
        add_text(writer, member->names[unsigned_at(place, member->size)]);
        break;
    case FORM_SET:
        add_set(writer, member->names, unsigned_at(place, member->size));
    }
}

static bool is_left_out(const Member *member, const uint8_t *subject)
{
    if (member->form == FORM_BYTES || member->form == FORM_NUMBERS)
        return member_array_bytes(member, subject) == 0;
    for (uint32_t i = 0; i < member->size; i++) {
        if (subject[member->offset + i])
            return false;
    }
    return true;
}

static void write_line(Writer *writer, LineShape shape, const Question *question, const void *subject)
{
    add_text(writer, shape.name);
    uint32_t argument_count = question ? QUESTION_ARGUMENTS : 0;
    while (argument_count > 0 && question->arguments[argument_count - 1] == 0)
        argument_count--;
    for (uint32_t i = 0; i < argument_count; i++)
        add(writer, " %u", question->arguments[i]);
    for (const Member *member = shape.members; member != shape.members + shape.member_count; member++) {
        if (is_left_out(member, subject))
            continue;
        add(writer, " %s%s", member->name, member->form == FORM_FLAG ? "" : "=");
        add_value(writer, member, subject);
    }
    end_line(writer);
}

static const char *word(Arena *arena, const char *text)
{
    return text ? replay_escape(arena, text) : "?";
}

/* Lookups go through the list, so that a log whose index is damaged or half rebuilt can still be saved. */
static const void *find_answer(const Oracle *oracle, QuestionKind kind, uint32_t subject,
                               const void *otherwise)
{
    for (const LoggedAnswer *entry = oracle->first; entry; entry = entry->next) {
        if (entry->question.kind == kind && entry->question.arguments[0] == subject)
            return entry->answer;
    }
    return otherwise;
}

static void write_compile_line(Writer *writer, const Compilation *compilation)
{
    const CompileRequest *request = &compilation->request;
    const MethodInfo *method =
        find_answer(compilation->oracle, ASK_METHOD, request->method.index, &(MethodInfo){});
    const ClassInfo *holder =
        find_answer(compilation->oracle, ASK_CLASS, method->holder.index, &(ClassInfo){});
    fprintf(writer->output, "compile %s %s %s %d %u\n", word(writer->arena, holder->name),
            word(writer->arena, method->name), word(writer->arena, method->descriptor), request->entry_bci,
            request->level);
}

void replay_write(FILE *output, Arena *scratch, const Compilation *compilation, uint32_t id)
{
    Writer writer = { .output = output, .arena = scratch };
    fprintf(output, "reprise replay %u\n", REPLAY_FORMAT);
    write_line(&writer, shape_of_request(), nullptr, &compilation->request);
    const Oracle *oracle = compilation->oracle;
    for (const LoggedAnswer *entry = oracle->first; entry; entry = entry->next) {
        if (entry != oracle->last || !oracle->is_asking)
            write_line(&writer, shape_of_answer(entry->question.kind), &entry->question, entry->answer);
    }
    bool is_compiled = compilation->outcome == COMPILATION_DONE;
    ReplayResult result = { REPRISE_VERSION, is_compiled ? nullptr : compilation->failure, id,
                            compilation->outcome };
    write_line(&writer, shape_of_result(), nullptr, &result);
    if (is_compiled) {
        CodeDigest digest = code_digest(scratch, &compilation->code);
        write_line(&writer, shape_of_digest(), nullptr, &digest);
    }
    fprintf(output, "checksum %016" PRIx64 "\n", writer.checksum);
    write_compile_line(&writer, compilation);
}

const char *replay_text(Arena *arena, const Compilation *compilation, uint32_t id)
{
    SCRATCH_ARENA(scratch);
    char *text = nullptr;
    size_t size = 0;
    FILE *stream = text_stream_open(&text, &size);
    replay_write(stream, &scratch, compilation, id);
    fclose(stream);
    const char *copy = arena_copy_text(arena, text, size);
    free(text);
    return copy;
}

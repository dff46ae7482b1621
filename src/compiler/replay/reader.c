/* reader.c: a replay file as a request and a log, or the reason why it is none. */
#include "base/fingerprint.h"
#include "base/text_file.h"
#include "compiler/replay/shapes.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

constexpr size_t REPLAY_SIZE_LIMIT = 256 * MEGABYTE;
constexpr uint32_t COMPILE_LINE_WORDS = 6;

typedef struct {
    Arena *arena;
    Replay *replay;
    ReplayReading reading;
    const TextLine *line;
    const char *refusal;
    uint64_t checksum;
    bool has_request;
    bool has_result;
    bool has_checksum;
    jmp_buf escape;
} Reader;

[[noreturn]] PRINTF_LIKE(2) static void refuse(Reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *cause = arena_format_list(reader->arena, format, arguments);
    va_end(arguments);
    reader->refusal = arena_format(reader->arena, "line %u: %s", reader->line->number, cause);
    longjmp(reader->escape, 1);
}

static char *next_word(char **rest)
{
    return strtok_r(*rest, " \t", rest);
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* ---- Values ---- */

static uint64_t read_unsigned(Reader *reader, const char *text, int base, size_t size)
{
    char *end;
    errno = 0;
    uint64_t value = strtoull(text, &end, base);
    if (!isxdigit((unsigned char)*text) || *end || errno || (size < sizeof value && value >> size * 8))
        refuse(reader, "'%.40s' is not a number that fits there", text);
    return value;
}

static int64_t read_signed(Reader *reader, const char *text, size_t size)
{
    char *end;
    errno = 0;
    int64_t value = strtoll(text, &end, 10);
    if (end == text || *end || errno || (size == sizeof(int32_t) && value != (int32_t)value))
        refuse(reader, "'%.40s' is not a number that fits there", text);
    return value;
}

static uint8_t read_hexadecimal_byte(Reader *reader, const char *text)
{
    if (!text[0] || !text[1])
        refuse(reader, "a byte has fewer than two digits");
    return (uint8_t)read_unsigned(reader, (char[]){ text[0], text[1], '\0' }, 16, 1);
}

static char *unescape(Reader *reader, char *text)
{
    char *next = text;
    for (const char *letter = text; *letter; letter++) {
        if (starts_with(letter, "\\_")) {
            *next++ = ' ';
            letter++;
        } else if (starts_with(letter, "\\x")) {
            *next++ = (char)read_hexadecimal_byte(reader, letter + 2);
            letter += 3;
        } else {
            *next++ = *letter;
        }
    }
    *next = '\0';
    return text;
}

static void read_numbers(Reader *reader, char *text, uint8_t *start, size_t size, size_t unit)
{
    for (size_t offset = 0; offset < size; offset += unit) {
        const char *number = strsep(&text, ",");
        if (!number)
            refuse(reader, "a list is shorter than its count");
        uint64_t value = read_unsigned(reader, number, 10, unit);
        memcpy(start + offset, &value, unit);
    }
    if (text)
        refuse(reader, "a list is longer than its count");
}

/* It may have been shorter in the version that wrote it. */
static void read_fixed_list(Reader *reader, char *text, uint8_t *start, size_t capacity)
{
    size_t unit = capacity < sizeof(uint32_t) ? capacity : sizeof(uint32_t);
    size_t size = unit;
    for (const char *letter = text; *letter && size < capacity; letter++)
        size += *letter == ',' ? unit : 0;
    read_numbers(reader, text, start, size, unit);
}

static uint8_t *read_array(Reader *reader, const Member *member, const uint8_t *subject, char *text)
{
    size_t size = member_array_bytes(member, subject);
    if (member->form == FORM_BYTES ? strlen(text) != size * 2 : strlen(text) < size / member->unit)
        refuse(reader, "'%s' is not as long as its count says", member->name);
    uint8_t *items = arena_allocate(reader->arena, size);
    if (member->form == FORM_NUMBERS)
        read_numbers(reader, text, items, size, member->unit);
    for (size_t i = 0; member->form == FORM_BYTES && i < size; i++)
        items[i] = read_hexadecimal_byte(reader, text + i * 2);
    return items;
}

static uint32_t read_name(Reader *reader, const Member *member, char *text)
{
    unescape(reader, text);
    for (uint32_t i = 0; member->names[i]; i++) {
        if (strcmp(member->names[i], text) == 0)
            return i;
    }
    refuse(reader, "this version of Reprise knows no %s '%.40s'", member->name, text);
}

static void read_value(Reader *reader, const Member *member, uint8_t *subject, char *text)
{
    uint8_t *place = subject + member->offset;
    uint64_t bits = 0;
    switch (member->form) {
    case FORM_UNSIGNED:
        read_fixed_list(reader, text, place, member->size);
        return;
    case FORM_BYTES:
    case FORM_NUMBERS:
        *(uint8_t **)place = read_array(reader, member, subject, text);
        return;
    case FORM_TEXT:
        *(char **)place = unescape(reader, text);
        return;
    case FORM_FLAG:
        bits = true;
        break;
    case FORM_SIGNED:
        bits = (uint64_t)read_signed(reader, text, member->size);
        break;
    case FORM_HASH:
        bits = read_unsigned(reader, text, 16, member->size);
        break;
    case FORM_NAMED:
        bits = read_name(reader, member, text);
        break;
    case FORM_SET:
        for (char *name; (name = strtok_r(text, ",", &text));)
            bits |= UINT64_C(1) << read_name(reader, member, name);
    }
    memcpy(place, &bits, member->size);
}

/* ---- Lines ---- */

/* They come in the shape's order, so a count cannot change after its array has been read. */
static void read_members(Reader *reader, LineShape shape, char *word, char *rest, void *subject)
{
    for (const Member *member = shape.members; member != shape.members + shape.member_count; member++) {
        size_t length = strlen(member->name);
        if (word && starts_with(word, member->name) &&
            word[length] == (member->form == FORM_FLAG ? '\0' : '=')) {
            read_value(reader, member, subject, word + length + 1);
            word = next_word(&rest);
        } else if ((member->form == FORM_BYTES || member->form == FORM_NUMBERS) &&
                   member_array_bytes(member, subject)) {
            refuse(reader, "'%s' is missing", member->name);
        }
    }
    if (word)
        refuse(reader, "'%.40s' has no place here in '%s'", word, shape.name);
}

static void read_answer(Reader *reader, const char *name, char *word, char *rest)
{
    Question question = {};
    while (question.kind < QUESTION_COUNT && strcmp(shape_of_answer(question.kind).name, name) != 0)
        question.kind++;
    if (question.kind == QUESTION_COUNT)
        refuse(reader, "this version of Reprise knows no '%.40s'", name);
    for (uint32_t i = 0; i < QUESTION_ARGUMENTS && word && isdigit((unsigned char)*word); i++) {
        question.arguments[i] = (uint32_t)read_unsigned(reader, word, 10, sizeof(uint32_t));
        word = next_word(&rest);
    }
    Oracle *oracle = &reader->replay->oracle;
    if (answer_log_find(oracle, question))
        refuse(reader, "this question has been answered before");
    read_members(reader, shape_of_answer(question.kind), word, rest,
                 answer_log_add(oracle, question)->answer);
}

/* Cuts the line's check off. */
static void verify_line(Reader *reader, char *text)
{
    char *check = strrchr(text, ' ');
    bool has_check = check && check[1] == '~';
    if (has_check)
        *check = '\0';
    if (reader->reading.accepts_edits)
        return;
    reader->checksum = fingerprint_more(reader->checksum, text, strlen(text));
    char wanted[8];
    snprintf(wanted, sizeof wanted, "~%04" PRIx64, reader->checksum & LINE_CHECK_MASK);
    if (!has_check || strcmp(check + 1, wanted) != 0)
        refuse(reader, "the file is damaged: this line has been changed, or the one before it is missing");
}

static void read_line(Reader *reader)
{
    char *rest = reader->line->text;
    if (reader->has_checksum)
        refuse(reader, "the file is damaged: only the compile line may follow the checksum");
    reader->has_checksum = starts_with(rest, "checksum ");
    if (reader->has_checksum) {
        const char *wanted = arena_format(reader->arena, "checksum %016" PRIx64, reader->checksum);
        if (!reader->reading.accepts_edits && strcmp(rest, wanted) != 0)
            refuse(reader, "the file is damaged: the checksum is not that of the lines above");
        return;
    }
    verify_line(reader, rest);
    const char *name = next_word(&rest);
    char *word = next_word(&rest);
    Replay *replay = reader->replay;
    if (strcmp(name, shape_of_request().name) == 0) {
        read_members(reader, shape_of_request(), word, rest, &replay->request);
        reader->has_request = true;
    } else if (strcmp(name, shape_of_result().name) == 0) {
        read_members(reader, shape_of_result(), word, rest, &replay->result);
        reader->has_result = true;
    } else if (strcmp(name, shape_of_digest().name) == 0) {
        read_members(reader, shape_of_digest(), word, rest, &replay->digest);
    } else {
        read_answer(reader, name, word, rest);
    }
}

static void read_version(Reader *reader)
{
    static const char prefix[] = "reprise replay ";
    const char *text = reader->line->text;
    if (starts_with(text, "version ") || starts_with(text, "JvmtiExport "))
        refuse(reader,
               "this is a replay file of HotSpot's, which holds no bytecode; record it again on Reprise");
    if (!starts_with(text, prefix))
        refuse(reader, "this is not a replay file, which starts with '%s%u'", prefix, REPLAY_FORMAT);
    uint64_t format = read_unsigned(reader, text + strlen(prefix), 10, sizeof(uint32_t));
    if (format > REPLAY_FORMAT)
        refuse(reader, "format version %" PRIu64 " is newer than %u, the latest that this Reprise reads",
               format, REPLAY_FORMAT);
    if (format == 0)
        refuse(reader, "there is no format version 0");
}

/* ---- The compile line ---- */

typedef struct {
    const char *holder;
    const char *name;
    const char *descriptor;
    int64_t entry_bci;
    int64_t level;
} CompileLine;

static CompileLine read_compile_line(Reader *reader)
{
    char *rest = reader->line->text;
    char *words[COMPILE_LINE_WORDS];
    if (!starts_with(rest, "compile "))
        refuse(reader, "the file is truncated: its last line is not the compile line");
    for (uint32_t i = 0; i < COMPILE_LINE_WORDS; i++) {
        words[i] = next_word(&rest);
        if (!words[i])
            refuse(reader, "the file is truncated: the compile line ends before its compilation level");
    }
    if (next_word(&rest))
        refuse(reader, "the file is damaged: the compile line goes on after its compilation level");
    CompileLine line = { unescape(reader, words[1]), unescape(reader, words[2]), unescape(reader, words[3]),
                         read_signed(reader, words[4], sizeof(int32_t)),
                         read_signed(reader, words[5], sizeof(int32_t)) };
    if (line.level < PLAIN_LEVEL || line.level > OPTIMIZED_LEVEL)
        refuse(reader, "%" PRId64 " isn't compilation level", line.level);
    const char *refusal = reader->reading.refuse_level
                              ? reader->reading.refuse_level(reader->arena, (uint8_t)line.level)
                              : nullptr;
    if (refusal)
        refuse(reader, "%s", refusal);
    return line;
}

static bool is_same_text(const char *recorded, const char *stated)
{
    return recorded && strcmp(recorded, stated) == 0;
}

static void match_compile_line(Reader *reader, CompileLine line)
{
    Replay *replay = reader->replay;
    if (!reader->has_request || !reader->has_result ||
        (!reader->has_checksum && !reader->reading.accepts_edits))
        refuse(reader, "the file is damaged: lines are missing before this one");
    if (line.level != replay->request.level)
        refuse(reader, "the compile line has level %" PRId64 ", but the compilation was recorded at level %u",
               line.level, replay->request.level);
    const MethodInfo *method = oracle_method(&replay->oracle, replay->request.method);
    if (!is_same_text(oracle_class(&replay->oracle, method->holder)->name, line.holder) ||
        !is_same_text(method->name, line.name) || !is_same_text(method->descriptor, line.descriptor) ||
        line.entry_bci != replay->request.entry_bci)
        refuse(reader, "the file is damaged: the compile line does not name the recorded compilation");
    char *title = arena_format(reader->arena, "%s::%s", line.holder, line.name);
    for (char *slash = title; (slash = strchr(slash, '/'));)
        *slash = '.';
    replay->title = title;
}

/* The compile line comes first, so that a level that cannot be used is what is reported about it. */
static void read_all(Reader *reader, TextLines lines)
{
    if (setjmp(reader->escape))
        return;
    reader->line = &lines.items[0];
    read_version(reader);
    reader->line = &VECTOR_LAST(&lines);
    CompileLine compile_line = read_compile_line(reader);
    for (reader->line = &lines.items[1]; reader->line != &VECTOR_LAST(&lines); reader->line++)
        read_line(reader);
    match_compile_line(reader, compile_line);
}

const char *replay_parse(Arena *arena, const char *text, size_t size, ReplayReading reading, Replay *replay)
{
    TextLines lines;
    const char *complaint = text_split_lines(arena, text, size, &lines);
    if (complaint)
        return complaint;
    if (lines.count == 0)
        return "line 1: the file is empty";
    *replay = (Replay){};
    oracle_start(&replay->oracle, arena, nullptr);
    Reader reader = { .arena = arena, .replay = replay, .reading = reading };
    read_all(&reader, lines);
    return reader.refusal;
}

const char *replay_load(Arena *arena, const char *path, ReplayReading reading, Replay *replay)
{
    TextFile file = text_file_read(arena, path, REPLAY_SIZE_LIMIT);
    return file.complaint ? file.complaint : replay_parse(arena, file.text, file.size, reading, replay);
}

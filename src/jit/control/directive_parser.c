/*
 * directive_parser.c: the text of directives. It is not JSON: keys need no quotes, there are comments, a
 * comma may end a list, and a string has no escapes. The grammar itself bounds the nesting.
 */
#include "jit/control/directives.h"

#include <ctype.h>
#include <setjmp.h>

typedef struct {
    Arena *arena;
    const char *text;
    const char *next;
    ParsedDirectives result;
    Directive *directive;
    CompilerSettings *only; /* inside a compiler's block */
    jmp_buf escape;
} Parser;

typedef void ItemReader(Parser *parser);

[[noreturn]] PRINTF_LIKE(2) static void complain(Parser *parser, const char *format, ...)
{
    uint32_t line = 1;
    for (const char *letter = parser->text; letter != parser->next; letter++)
        line += *letter == '\n' || (*letter == '\r' && letter[1] != '\n');
    va_list arguments;
    va_start(arguments, format);
    const char *cause = arena_format_list(parser->arena, format, arguments);
    va_end(arguments);
    parser->result.complaint = arena_format(parser->arena, "Error on line %u: %s", line, cause);
    longjmp(parser->escape, 1);
}

/* ---- Tokens ---- */

static char peek(Parser *parser)
{
    for (;;) {
        const char *next = parser->next;
        if (isspace((unsigned char)*next)) {
            parser->next++;
        } else if (next[0] == '/' && next[1] == '/') {
            parser->next += strcspn(next, "\r\n");
        } else if (next[0] == '/' && next[1] == '*') {
            const char *end = strstr(next + 2, "*/");
            if (!end)
                complain(parser, "this comment never ends");
            parser->next = end + 2;
        } else {
            return *next;
        }
    }
}

static bool accept(Parser *parser, char token)
{
    bool is_there = peek(parser) == token;
    parser->next += is_there;
    return is_there;
}

static void expect(Parser *parser, char token)
{
    if (!accept(parser, token))
        complain(parser, "expected '%c'%s", token, *parser->next ? "" : ", but the text ends");
}

static const char *read_word(Parser *parser)
{
    bool is_quoted = accept(parser, '"');
    const char *start = parser->next;
    size_t length = strcspn(start, is_quoted ? "\"\r\n" : " \t\r\n\",:/{}[]");
    if (is_quoted ? start[length] != '"' : length == 0)
        complain(parser, is_quoted ? "this string never ends" : "expected a key or a value");
    parser->next += length + is_quoted;
    return arena_copy_text(parser->arena, start, length);
}

static void read_list(Parser *parser, ItemReader *read_item, char end)
{
    while (!accept(parser, end)) {
        read_item(parser);
        if (!accept(parser, ',')) {
            expect(parser, end);
            return;
        }
    }
}

static void read_one_or_many(Parser *parser, ItemReader *read_item)
{
    if (accept(parser, '['))
        read_list(parser, read_item, ']');
    else
        read_item(parser);
}

/* ---- Directives ---- */

static MethodPattern parse_pattern(Parser *parser, const char *text)
{
    MethodPattern pattern;
    const char *rest = text;
    const char *complaint = pattern_parse(parser->arena, &rest, &pattern);
    if (complaint || rest[strspn(rest, " ")])
        complain(parser, "'%s': %s", text, complaint ? complaint : "there is more after the pattern");
    return pattern;
}

static void read_match(Parser *parser)
{
    VECTOR_PUSH(parser->arena, &parser->directive->patterns, parse_pattern(parser, read_word(parser)));
}

/* `settings` is each that the current key applies to. */
#define FOR_EACH_TARGET(settings, parser)                                                               \
    for (CompilerSettings *settings = (parser)->only ? (parser)->only : &(parser)->directive->baseline, \
                          *last = (parser)->only ? (parser)->only : &(parser)->directive->optimizer;    \
         settings; settings = settings == last ? nullptr : last)

static void note_use(CompilerSettings *settings)
{
    settings->is_enabled |= !settings->has_explicit_switch;
}

static void read_inline_rule(Parser *parser)
{
    const char *text = read_word(parser);
    if (*text != '+' && *text != '-')
        complain(parser, "the inline pattern '%s' must start with + or -", text);
    InlineRule rule = { parse_pattern(parser, text + 1), *text == '+' };
    FOR_EACH_TARGET(settings, parser)
    {
        VECTOR_PUSH(parser->arena, &settings->inline_rules, rule);
        note_use(settings);
    }
}

static void read_option(Parser *parser, const char *key)
{
    bool is_switch = strcasecmp(key, "Enable") == 0;
    MethodOption option = is_switch ? OPTION_EXCLUDE : option_named(key);
    if (option == OPTION_COUNT || (option >= OPTION_COMPILE_ONLY && option <= OPTION_BLACKHOLE))
        complain(parser, "No such key: '%s'", key);
    OptionValue value = {};
    const char *complaint = option_parse_value(parser->arena, option, read_word(parser), &value);
    if (complaint)
        complain(parser, "%s", is_switch ? "'Enable' must be true or false" : complaint);
    FOR_EACH_TARGET(settings, parser)
    {
        if (is_switch) {
            settings->is_enabled = value.flag;
            settings->has_explicit_switch = true;
        } else {
            settings->values[option] = value;
            settings->is_set[option] = true;
            note_use(settings);
        }
    }
}

static void read_member(Parser *parser)
{
    const char *key = read_word(parser);
    expect(parser, ':');
    bool is_baseline = strcasecmp(key, "c1") == 0;
    if (!parser->only && strcasecmp(key, "match") == 0) {
        read_one_or_many(parser, read_match);
    } else if (!parser->only && (is_baseline || strcasecmp(key, "c2") == 0)) {
        parser->only = is_baseline ? &parser->directive->baseline : &parser->directive->optimizer;
        expect(parser, '{');
        read_list(parser, read_member, '}');
        parser->only = nullptr;
    } else if (strcasecmp(key, "inline") == 0) {
        read_one_or_many(parser, read_inline_rule);
    } else {
        read_option(parser, key);
    }
}

static void read_directive(Parser *parser)
{
    Directive *directive = ARENA_NEW(parser->arena, Directive);
    *(parser->directive ? &parser->directive->next : &parser->result.first) = directive;
    parser->directive = directive;
    parser->result.count++;
    expect(parser, '{');
    read_list(parser, read_member, '}');
    if (directive->patterns.count == 0)
        complain(parser, "this directive has no 'match'");
}

static void read_all(Parser *parser)
{
    if (setjmp(parser->escape))
        return;
    read_one_or_many(parser, read_directive);
    if (peek(parser))
        complain(parser, "there is more after the directives");
}

ParsedDirectives directives_parse(Arena *arena, const char *text)
{
    Parser parser = { .arena = arena, .text = text, .next = text };
    read_all(&parser);
    return parser.result;
}

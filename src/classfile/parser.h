/* parser.h: what the parts of the class-file parser share. A complaint unwinds the whole parse. */
#pragma once

#include "classfile/names.h"

#include <setjmp.h>

typedef enum : uint8_t {
    USE_FIELD_NAME = 1,
    USE_FIELD_DESCRIPTOR = 2,
} __attribute__((flag_enum)) TextUse;

typedef struct {
    Arena *arena;
    ParsedClass *parsed;
    const ClassFile *file;
    ParseOptions options;
    const uint8_t *at;
    const uint8_t *end;
    TextUse *checked_uses; /* of each constant, unless the class is trusted */
    uint16_t bootstrap_count;
    uint16_t max_locals; /* of the code being read */
    jmp_buf escape;
} Parser;

[[noreturn]] PRINTF_LIKE(2) void parser_reject(Parser *parser, const char *format, ...);

static inline const uint8_t *parser_take(Parser *parser, size_t count)
{
    if (UNLIKELY((size_t)(parser->end - parser->at) < count))
        parser_reject(parser, "Truncated class file");
    parser->at += count;
    return parser->at - count;
}

static inline uint16_t parser_u2(Parser *parser)
{
    return read_u2(parser_take(parser, 2));
}

static inline uint32_t parser_u4(Parser *parser)
{
    return read_u4(parser_take(parser, 4));
}

static inline uint32_t parser_offset(const Parser *parser)
{
    return (uint32_t)(parser->at - parser->file->bytes);
}

static inline uint16_t parser_expect(Parser *parser, uint16_t index, ConstantTag tag)
{
    if (UNLIKELY(constant_tag(parser->file, index) != tag))
        parser_reject(parser, "Invalid constant pool index %u", index);
    return index;
}

static inline uint16_t parser_constant(Parser *parser, ConstantTag tag)
{
    return parser_expect(parser, parser_u2(parser), tag);
}

void parser_read_constants(Parser *parser);
void parser_check_constants(Parser *parser);

/* Checks that the constant is a text that is fit for the use. */
Utf8 parser_text_for(Parser *parser, uint16_t index, TextUse use);

/* Of the class, or of a row of InnerClasses. Returns the flags that count. */
AccessFlags parser_class_access(Parser *parser, uint16_t written);

/* Once the class's attributes have been read. */
void parser_check_bootstrap_uses(Parser *parser);

typedef enum : uint8_t {
    PLACE_CLASS = 1,
    PLACE_FIELD = 2,
    PLACE_METHOD = 4,
    PLACE_CODE = 8,
    PLACE_COMPONENT = 16,
} __attribute__((flag_enum)) AttributePlace;

/* `member` is null for a class or a record component. */
void parser_read_attributes(Parser *parser, AttributePlace place, ParsedMember *member);

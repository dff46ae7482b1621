/* shapes.h: how each struct in a replay file becomes a line. The writer and the reader both follow these. */
#pragma once

#include "compiler/replay/replay.h"

typedef enum : uint8_t {
    FORM_FLAG,     /* the name alone */
    FORM_UNSIGNED, /* above four bytes, a list of four-byte numbers */
    FORM_SIGNED,
    FORM_HASH,
    FORM_TEXT,
    FORM_BYTES,   /* a pointer to `count` bytes, in hexadecimal */
    FORM_NUMBERS, /* a pointer to `count` items, as a list of `unit`-byte numbers */
    FORM_NAMED,   /* by name, because the numbers change between versions */
    FORM_SET,     /* a bit for each name */
} MemberForm;

typedef struct {
    const char *name;
    const char *const *names; /* ends with null */
    uint16_t offset;
    uint16_t size; /* of the member, or of one item that it points to */
    uint16_t count_offset;
    uint8_t count_size;
    uint8_t unit;
    MemberForm form;
} Member;

typedef struct {
    const char *name;
    const Member *members;
    uint32_t member_count;
} LineShape;

LineShape shape_of_answer(QuestionKind kind);
LineShape shape_of_request(void);
LineShape shape_of_result(void);
LineShape shape_of_digest(void);

static inline uint64_t unsigned_at(const uint8_t *place, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, place, size);
    return value;
}

/* Of the items that a FORM_BYTES or FORM_NUMBERS member points to. */
static inline size_t member_array_bytes(const Member *member, const uint8_t *subject)
{
    return unsigned_at(subject + member->count_offset, member->count_size) * member->size;
}

/* Each line ends with this many bits of the hash of all the lines so far. */
constexpr uint64_t LINE_CHECK_MASK = 0xffff;

/* As one word of ASCII. The compile line has HotSpot's class names, which this leaves alone. */
const char *replay_escape(Arena *arena, const char *text);

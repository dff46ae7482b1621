/* kind.h: the kinds of value that a field, an array element, a parameter or a result can have. */
#pragma once

#include "base/check.h"

/* name, Java keyword, descriptor letter, bytes in a field. The first eight are in `newarray`'s order. */
#define KINDS(X)                      \
    X(BOOLEAN, "boolean", 'Z', 1)     \
    X(CHAR, "char", 'C', 2)           \
    X(FLOAT, "float", 'F', 4)         \
    X(DOUBLE, "double", 'D', 8)       \
    X(BYTE, "byte", 'B', 1)           \
    X(SHORT, "short", 'S', 2)         \
    X(INT, "int", 'I', 4)             \
    X(LONG, "long", 'J', 8)           \
    X(REFERENCE, "reference", 'L', 4) \
    X(VOID, "void", 'V', 0)

typedef enum : uint8_t {
#define X(name, keyword, letter, size) KIND_##name,
    KINDS(X)
#undef X
    KIND_COUNT
} Kind;

static inline Kind kind_of_newarray_operand(uint8_t operand)
{
    return (Kind)(operand - 4);
}

/* KIND_COUNT if no type's descriptor starts with `letter`. */
static inline Kind kind_of_letter(char letter)
{
    switch (letter) {
#define X(name, keyword, descriptor_letter, size) \
    case descriptor_letter:                       \
        return KIND_##name;
        KINDS(X)
#undef X
    case '[':
        return KIND_REFERENCE;
    default:
        return KIND_COUNT;
    }
}

static inline char kind_letter(Kind kind)
{
#define X(name, keyword, letter, size) letter,
    static const char letters[] = { KINDS(X) };
#undef X
    return letters[kind];
}

static inline const char *kind_keyword(Kind kind)
{
#define X(name, keyword, letter, size) keyword,
    static const char *const keywords[] = { KINDS(X) };
#undef X
    return keywords[kind];
}

static inline uint32_t kind_size(Kind kind)
{
#define X(name, keyword, letter, size) size,
    static const uint8_t sizes[] = { KINDS(X) };
#undef X
    return sizes[kind];
}

/* How many local-variable or operand-stack slots a value takes. */
static inline uint32_t kind_slots(Kind kind)
{
    if (kind == KIND_VOID)
        return 0;
    return kind == KIND_LONG || kind == KIND_DOUBLE ? 2 : 1;
}

static inline bool kind_is_floating(Kind kind)
{
    return kind == KIND_FLOAT || kind == KIND_DOUBLE;
}

/* The kind that a value has on the operand stack, where the small integers are ints. */
static inline Kind kind_on_stack(Kind kind)
{
    return kind_size(kind) == 1 || kind_size(kind) == 2 ? KIND_INT : kind;
}

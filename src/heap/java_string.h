/* java_string.h: java.lang.String as C sees it. Text is modified UTF-8; four-byte sequences are read too. */
#pragma once

#include "thread/handles.h"

/* Null with an exception if the heap is full. These work before String is initialized. */
Object *string_from_utf8(Thread *thread, Utf8 utf8);
Object *string_from_text(Thread *thread, const char *text);
Object *string_from_chars(Thread *thread, const uint16_t *chars, int32_t length);

/* The table is weak. */
Object *string_intern(Thread *thread, Handle string);
Object *string_intern_utf8(Thread *thread, Utf8 utf8);

/* Terminated. */
char *string_to_text(Arena *arena, const Object *string);

/* A string's characters where they lie, good until the next safepoint. */
typedef struct {
    const void *data;
    int32_t length;
    bool is_wide; /* UTF-16; otherwise Latin-1 */
} Characters;

Characters string_characters(const Object *string);
Object *string_from_characters(Thread *thread, Characters outside_the_heap);

static inline uint16_t characters_at(Characters characters, int32_t index)
{
    return characters.is_wide ? ((const uint16_t *)characters.data)[index]
                              : ((const uint8_t *)characters.data)[index];
}

static inline Characters characters_slice(Characters characters, int32_t start, int32_t length)
{
    const uint8_t *first = (const uint8_t *)characters.data + ((size_t)start << characters.is_wide);
    return (Characters){ first, length, characters.is_wide };
}

/* The result is narrow if it can be, and may point into the text. */
Characters characters_decode(Arena *arena, Utf8 utf8);
size_t characters_utf8_length(Characters characters);

/* Adds a terminator. */
void characters_encode(Characters characters, char *text);

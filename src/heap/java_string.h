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

int32_t string_length(const Object *string);

/* Terminated. */
char *string_to_text(Arena *arena, const Object *string);

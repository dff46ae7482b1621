/* encoding.h: values as a recording holds them. */
#pragma once

#include "base/vector.h"
#include "heap/java_string.h"

typedef VECTOR(uint8_t) Buffer;

void put_bytes(Buffer *buffer, const void *bytes, size_t size);
void put_big_endian(Buffer *buffer, uint64_t value, size_t size);

/* Seven bits a byte, the lowest first; a ninth byte has eight. */
void put_number(Buffer *buffer, uint64_t value);

/* Null is allowed. */
void put_text(Buffer *buffer, const char *text);
void put_string(Buffer *buffer, const Object *string);

/* An event starts with its own size. Pass what the first returns to the second. */
uint32_t put_event_start(Buffer *buffer, uint32_t type_id, int64_t time);
void put_event_end(Buffer *buffer, uint32_t start);

static inline void buffer_release(Buffer *buffer)
{
    VECTOR_RELEASE(MEMORY_RECORDER, buffer);
}

#include "observe/recorder/encoding.h"

enum : uint8_t {
    TEXT_NULL = 0,
    TEXT_CHARACTERS = 4,
    TEXT_LATIN1 = 5,
};

constexpr uint32_t PADDED_SIZE_BYTES = 4;

static uint8_t *extend(Buffer *buffer, size_t size)
{
    while (buffer->capacity - buffer->count < size)
        buffer->items = vector_grow_on_heap(MEMORY_RECORDER, buffer->items, &buffer->capacity, 1);
    buffer->count += (uint32_t)size;
    return buffer->items + buffer->count - size;
}

void put_bytes(Buffer *buffer, const void *bytes, size_t size)
{
    if (size)
        memcpy(extend(buffer, size), bytes, size);
}

void put_big_endian(Buffer *buffer, uint64_t value, size_t size)
{
    uint64_t swapped = __builtin_bswap64(value);
    put_bytes(buffer, (const uint8_t *)(&swapped + 1) - size, size);
}

void put_number(Buffer *buffer, uint64_t value)
{
    uint8_t *start = extend(buffer, 9);
    uint32_t length = 0;
    for (; value >= 0x80 && length < 8; value >>= 7)
        start[length++] = (uint8_t)(value | 0x80);
    start[length] = (uint8_t)value;
    buffer->count -= 8 - length;
}

static void put_characters(Buffer *buffer, Characters characters)
{
    put_number(buffer, characters.is_wide ? TEXT_CHARACTERS : TEXT_LATIN1);
    put_number(buffer, (uint64_t)characters.length);
    if (!characters.is_wide)
        put_bytes(buffer, characters.data, (size_t)characters.length);
    for (int32_t i = 0; characters.is_wide && i < characters.length; i++)
        put_number(buffer, characters_at(characters, i));
}

void put_text(Buffer *buffer, const char *text)
{
    SCRATCH_ARENA(arena);
    if (text)
        put_characters(buffer, characters_decode(&arena, (Utf8){ text, (uint32_t)strlen(text) }));
    else
        put_number(buffer, TEXT_NULL);
}

void put_string(Buffer *buffer, const Object *string)
{
    if (string)
        put_characters(buffer, string_characters(string));
    else
        put_number(buffer, TEXT_NULL);
}

uint32_t put_event_start(Buffer *buffer, uint32_t type_id, int64_t time)
{
    uint32_t start = buffer->count;
    extend(buffer, PADDED_SIZE_BYTES);
    put_number(buffer, type_id);
    put_number(buffer, (uint64_t)time);
    return start;
}

void put_event_end(Buffer *buffer, uint32_t start)
{
    uint8_t *event = buffer->items + start;
    uint32_t size = buffer->count - start;
    uint32_t short_size = size - (PADDED_SIZE_BYTES - 1);
    if (short_size < 0x80) {
        event[0] = (uint8_t)short_size;
        memmove(event + 1, event + PADDED_SIZE_BYTES, short_size - 1);
        buffer->count = start + short_size;
        return;
    }
    for (uint32_t i = 0; i < PADDED_SIZE_BYTES; i++)
        event[i] = (uint8_t)((size >> 7 * i & 0x7f) | (i + 1 < PADDED_SIZE_BYTES ? 0x80 : 0));
}

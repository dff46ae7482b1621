#include "heap/java_string.h"

#include "heap/heap.h"
#include "object/known.h"

static KnownField string_value = KNOWN_FIELD("java/lang/String", "value");
static KnownField string_coder = KNOWN_FIELD("java/lang/String", "coder");

Characters string_characters(const Object *string)
{
    const Object *value = object_load(string, known_offset(&string_value));
    bool is_wide = OBJECT_FIELD(uint8_t, string, known_offset(&string_coder));
    return (Characters){ ARRAY_ELEMENTS(uint8_t, value), array_length(value) >> is_wide, is_wide };
}

/* The library compares strings by their bytes, so one that fits Latin-1 must be stored so. */
static Characters narrow_if_possible(Arena *arena, const uint16_t *chars, int32_t length)
{
    uint16_t all_bits = 0;
    for (int32_t i = 0; i < length; i++)
        all_bits |= chars[i];
    if (all_bits > 0xff)
        return (Characters){ chars, length, true };
    uint8_t *bytes = arena_allocate_uninitialized(arena, (size_t)length);
    for (int32_t i = 0; i < length; i++)
        bytes[i] = (uint8_t)chars[i];
    return (Characters){ bytes, length, false };
}

static bool is_ascii(Utf8 utf8)
{
    uint8_t all_bits = 0;
    for (uint32_t i = 0; i < utf8.length; i++)
        all_bits |= (uint8_t)utf8.text[i];
    return all_bits < 0x80;
}

/* A byte that starts no complete sequence stands for itself. */
static uint32_t decode_code_point(const uint8_t **position, const uint8_t *end)
{
    const uint8_t *bytes = (*position)++;
    uint32_t lead = bytes[0];
    if (lead < 0xc0 || lead >= 0xf5)
        return lead;
    int32_t following = 1 + (lead >= 0xe0) + (lead >= 0xf0);
    if (end - bytes <= following)
        return lead;
    uint32_t code_point = lead & (0x3fU >> following);
    for (int32_t i = 1; i <= following; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return lead;
        code_point = code_point << 6 | (bytes[i] & 0x3f);
    }
    *position += following;
    return code_point;
}

Characters characters_decode(Arena *arena, Utf8 utf8)
{
    if (is_ascii(utf8))
        return (Characters){ utf8.text, (int32_t)utf8.length, false };
    uint16_t *chars = arena_allocate_uninitialized(arena, utf8.length * sizeof(uint16_t));
    int32_t length = 0;
    const uint8_t *position = (const uint8_t *)utf8.text;
    for (const uint8_t *end = position + utf8.length; position < end;) {
        uint32_t code_point = decode_code_point(&position, end);
        if (code_point > 0xffff) {
            chars[length++] = (uint16_t)(0xd800 + ((code_point - 0x10000) >> 10));
            code_point = 0xdc00 + (code_point & 0x3ff);
        }
        chars[length++] = (uint16_t)code_point;
    }
    return narrow_if_possible(arena, chars, length);
}

static uint32_t encoded_length(uint16_t character)
{
    if (character >= 0x800)
        return 3;
    return character == 0 || character >= 0x80 ? 2 : 1;
}

size_t characters_utf8_length(Characters characters)
{
    size_t length = 0;
    for (int32_t i = 0; i < characters.length; i++)
        length += encoded_length(characters_at(characters, i));
    return length;
}

void characters_encode(Characters characters, char *text)
{
    static const uint8_t lead_bits[] = { 0, 0xc0, 0xe0 };
    for (int32_t i = 0; i < characters.length; i++) {
        uint16_t character = characters_at(characters, i);
        uint32_t following = encoded_length(character) - 1;
        *text++ = (char)(lead_bits[following] | character >> (6 * following));
        while (following-- > 0)
            *text++ = (char)(0x80 | ((character >> (6 * following)) & 0x3f));
    }
    *text = '\0';
}

char *string_to_text(Arena *arena, const Object *string)
{
    Characters characters = string_characters(string);
    char *text = arena_allocate_uninitialized(arena, characters_utf8_length(characters) + 1);
    characters_encode(characters, text);
    return text;
}

Object *string_from_characters(Thread *thread, Characters outside_the_heap)
{
    HANDLE_SCOPE(thread);
    size_t size = (size_t)outside_the_heap.length << outside_the_heap.is_wide;
    Object *bytes =
        heap_new_array(thread, core.array[KIND_BYTE], size > INT32_MAX ? INT32_MAX : (int32_t)size);
    if (!bytes)
        return nullptr;
    memcpy(ARRAY_ELEMENTS(uint8_t, bytes), outside_the_heap.data, size);
    Handle value = handle_new(thread, bytes);
    Object *string = heap_new_instance(thread, core.string);
    if (!string)
        return nullptr;
    heap_store(thread, string, known_offset(&string_value), handle_get(value));
    OBJECT_FIELD(uint8_t, string, known_offset(&string_coder)) = outside_the_heap.is_wide;
    return string;
}

Object *string_from_utf8(Thread *thread, Utf8 utf8)
{
    SCRATCH_ARENA(arena);
    return string_from_characters(thread, characters_decode(&arena, utf8));
}

Object *string_from_text(Thread *thread, const char *text)
{
    return string_from_utf8(thread, (Utf8){ text, (uint32_t)strlen(text) });
}

Object *string_from_chars(Thread *thread, const uint16_t *chars, int32_t length)
{
    SCRATCH_ARENA(arena);
    return string_from_characters(thread, narrow_if_possible(&arena, chars, length));
}

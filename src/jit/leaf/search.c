/* search.c: finding a character or a string in a string. */
#include "jit/leaf/leaf.h"

typedef struct {
    const uint8_t *bytes;
    size_t count; /* of characters */
    size_t width;
} Text;

SPECIALIZED uint16_t character_at(Text text, size_t index)
{
    return text.width == 1 ? text.bytes[index] : ((const uint16_t *)text.bytes)[index];
}

/* A bit for each byte of the 32 from character `index` that begins the wanted character. */
WIDE SPECIALIZED uint32_t occurrences(Text text, size_t index, uint16_t wanted)
{
    __m256i block = load_32(text.bytes + index * text.width);
    if (text.width == 1)
        return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(block, _mm256_set1_epi8((char)wanted)));
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi16(block, _mm256_set1_epi16((short)wanted))) &
           0x55555555;
}

SPECIALIZED bool occurs_at(Text text, size_t index, Text pattern)
{
    size_t matched = 0;
    while (matched < pattern.count && character_at(text, index + matched) == character_at(pattern, matched))
        matched++;
    return matched == pattern.count;
}

/* Only places where both the pattern's first and last characters fit are looked at closely. */
WIDE SPECIALIZED int64_t find(Text text, size_t index, Text pattern)
{
    size_t step = 32 / text.width;
    size_t last = pattern.count - 1;
    for (; index + last + step <= text.count; index += step) {
        uint32_t places = occurrences(text, index, character_at(pattern, 0)) &
                          occurrences(text, index + last, character_at(pattern, last));
        for (; places; places = _blsr_u32(places)) {
            size_t place = index + _tzcnt_u32(places) / text.width;
            if (occurs_at(text, place, pattern))
                return (int64_t)place;
        }
    }
    for (; index + last < text.count; index++) {
        if (occurs_at(text, index, pattern))
            return (int64_t)index;
    }
    return -1;
}

#define STRING_SEARCH(name, text_width, pattern_width)                                                     \
    LEAF(WIDE, LeafResult, name, Reference text, int32_t count, Reference pattern, int32_t pattern_count,  \
         int32_t from)                                                                                     \
    {                                                                                                      \
        if (UNLIKELY(!has_range(text, 0, (int64_t)count * (text_width)) || from < 0 || from > count ||     \
                     pattern_count == 0 ||                                                                 \
                     !has_range(pattern, 0, (int64_t)pattern_count * (pattern_width))))                    \
            DECLINE(name, text, count, pattern, pattern_count, from);                                      \
        return leaf_int(find((Text){ ELEMENTS(uint8_t, text), (size_t)count, text_width }, (size_t)from,   \
                             (Text){ ELEMENTS(uint8_t, pattern), (size_t)pattern_count, pattern_width })); \
    }

STRING_SEARCH(find_latin1, 1, 1)
STRING_SEARCH(find_utf16, 2, 2)
STRING_SEARCH(find_latin1_in_utf16, 2, 1)

LEAF(WIDE, LeafResult, find_byte, Reference text, int32_t wanted, int32_t from, int32_t end)
{
    if (from >= end)
        return leaf_int(-1);
    if (UNLIKELY(!has_range(text, from, (int64_t)end - from)))
        DECLINE(find_byte, text, wanted, from, end);
    const uint8_t *bytes = ELEMENTS(uint8_t, text);
    const uint8_t *found = memchr(bytes + from, wanted, (size_t)(end - from));
    return leaf_int(found ? found - bytes : -1);
}

LEAF(WIDE, LeafResult, find_char, Reference text, int32_t wanted, int32_t from, int32_t end)
{
    uint16_t character = (uint16_t)wanted;
    if (from >= end || character != wanted)
        return leaf_int(-1);
    if (UNLIKELY(!has_char_range(text, from, (int64_t)end - from)))
        DECLINE(find_char, text, wanted, from, end);
    return leaf_int(find((Text){ ELEMENTS(uint8_t, text), (size_t)end, 2 }, (size_t)from,
                         (Text){ (const uint8_t *)&character, 1, 2 }));
}

LEAF_ROUTINES(latin1_searches, "java/lang/StringLatin1", WIDE_FEATURES,
              ROW("indexOf", "([BI[BII)I", find_latin1), ROW("indexOfChar", "([BIII)I", find_byte));
LEAF_ROUTINES(utf16_searches, "java/lang/StringUTF16", WIDE_FEATURES,
              ROW("indexOfUnsafe", "([BI[BII)I", find_utf16),
              ROW("indexOfLatin1Unsafe", "([BI[BII)I", find_latin1_in_utf16),
              ROW("indexOfChar", "([BIII)I", find_char));

/* transcoding.c: between one and two bytes a character. */
#include "jit/leaf/leaf.h"

constexpr uint16_t BEYOND_LATIN1 = 0xff00;
constexpr uint16_t BEYOND_ASCII = 0xff80;

/* Each of these loops ends with a step that overlaps the one before. */
WIDE SPECIALIZED void widen(uint16_t *to, const uint8_t *from, size_t count)
{
    if (count >= 16) {
        for (size_t i = 0; i < count - 16; i += 16)
            store_32(to + i, _mm256_cvtepu8_epi16(load_16(from + i)));
        store_32(to + count - 16, _mm256_cvtepu8_epi16(load_16(from + count - 16)));
    } else if (count >= 8) {
        store_16(to, _mm_cvtepu8_epi16(_mm_loadu_si64(from)));
        store_16(to + count - 8, _mm_cvtepu8_epi16(_mm_loadu_si64(from + count - 8)));
    } else if (count >= 4) {
        _mm_storeu_si64(to, _mm_cvtepu8_epi16(_mm_loadu_si32(from)));
        _mm_storeu_si64(to + count - 4, _mm_cvtepu8_epi16(_mm_loadu_si32(from + count - 4)));
    } else if (count > 0) {
        to[0] = from[0];
        to[count / 2] = from[count / 2];
        to[count - 1] = from[count - 1];
    }
}

/* Stops at the first character with a forbidden bit, and returns how many came before it. */
WIDE SPECIALIZED size_t narrow(uint8_t *to, const uint16_t *from, size_t count, uint16_t forbidden)
{
    size_t i = 0;
    for (; i + 32 <= count; i += 32) {
        __m256i low = load_32(from + i);
        __m256i high = load_32(from + i + 16);
        if (!_mm256_testz_si256(low | high, _mm256_set1_epi16((short)forbidden)))
            break;
        store_32(to + i, _mm256_permute4x64_epi64(_mm256_packus_epi16(low, high), 0xd8));
    }
    for (; i < count && count >= 8; i += 8) {
        i = i < count - 8 ? i : count - 8;
        __m128i block = load_16(from + i);
        if (!_mm_testz_si128(block, _mm_set1_epi16((short)forbidden)))
            break;
        _mm_storeu_si64(to + i, _mm_packus_epi16(block, block));
    }
    for (; i < count && !(from[i] & forbidden); i++)
        to[i] = (uint8_t)from[i];
    return i;
}

#define WIDENING(name, has_target_range)                                                         \
    LEAF(WIDE, LeafResult, name, Reference source, int32_t from, Reference target, int32_t to,   \
         int32_t count)                                                                          \
    {                                                                                            \
        if (UNLIKELY(!has_range(source, from, count) || !has_target_range(target, to, count)))   \
            DECLINE(name, source, from, target, to, count);                                      \
        widen(ELEMENTS(uint16_t, target) + to, ELEMENTS(uint8_t, source) + from, (size_t)count); \
        return 0;                                                                                \
    }

#define NARROWING(name, has_source_range, forbidden)                                                    \
    LEAF(WIDE, LeafResult, name, Reference source, int32_t from, Reference target, int32_t to,          \
         int32_t count)                                                                                 \
    {                                                                                                   \
        if (UNLIKELY(!has_source_range(source, from, count) || !has_range(target, to, count)))          \
            DECLINE(name, source, from, target, to, count);                                             \
        return narrow(ELEMENTS(uint8_t, target) + to, ELEMENTS(uint16_t, source) + from, (size_t)count, \
                      forbidden);                                                                       \
    }

WIDENING(inflate_to_chars, has_range)
WIDENING(inflate_to_bytes, has_char_range)
NARROWING(compress_chars, has_range, BEYOND_LATIN1)
NARROWING(compress_bytes, has_char_range, BEYOND_LATIN1)
NARROWING(encode_chars_as_latin1, has_range, BEYOND_LATIN1)
NARROWING(encode_bytes_as_latin1, has_char_range, BEYOND_LATIN1)
NARROWING(encode_chars_as_ascii, has_range, BEYOND_ASCII)

LEAF(WIDE, LeafResult, copy_chars, Reference source, int32_t from, int32_t end, Reference target, int32_t to)
{
    int64_t count = (int64_t)end - from;
    if (UNLIKELY(!has_char_range(source, from, count) || !has_range(target, to, count)))
        DECLINE(copy_chars, source, from, end, target, to);
    memcpy(ELEMENTS(uint16_t, target) + to, ELEMENTS(uint16_t, source) + from, (size_t)count * 2);
    return 0;
}

LEAF(WIDE, LeafResult, count_ascii, Reference array, int32_t from, int32_t count)
{
    if (UNLIKELY(!has_range(array, from, count)))
        DECLINE(count_ascii, array, from, count);
    const uint8_t *start = ELEMENTS(uint8_t, array) + from;
    const uint8_t *end = start + count;
    const uint8_t *at = start;
    for (; end - at >= 32; at += 32) {
        uint32_t signs = (uint32_t)_mm256_movemask_epi8(load_32(at));
        if (signs)
            return leaf_int(at - start + _tzcnt_u32(signs));
    }
    for (; at < end; at += 8) {
        /* The array's header makes it safe to read back from the end. */
        uint64_t word = end - at >= 8 ? load_8(at) : load_8(end - 8) >> (8 - (end - at)) * 8;
        if (word & 0x8080808080808080)
            return leaf_int(at - start + (int64_t)_tzcnt_u64(word & 0x8080808080808080) / 8);
    }
    return leaf_int(count);
}

LEAF_ROUTINES(latin1_conversions, "java/lang/StringLatin1", WIDE_FEATURES,
              ROW("inflate", "([BI[CII)V", inflate_to_chars), ROW("inflate", "([BI[BII)V", inflate_to_bytes));
LEAF_ROUTINES(utf16_conversions, "java/lang/StringUTF16", WIDE_FEATURES,
              ROW("compress", "([CI[BII)I", compress_chars), ROW("compress", "([BI[BII)I", compress_bytes),
              ROW("getChars", "([BII[CI)V", copy_chars));
LEAF_ROUTINES(string_codings, "java/lang/StringCoding", WIDE_FEATURES,
              ROW("countPositives", "([BII)I", count_ascii),
              ROW("implEncodeISOArray", "([BI[BII)I", encode_bytes_as_latin1),
              ROW("implEncodeAsciiArray", "([CI[BII)I", encode_chars_as_ascii));
LEAF_ROUTINES(latin1_encoding, "sun/nio/cs/ISO_8859_1$Encoder", WIDE_FEATURES,
              ROW("implEncodeISOArray", "([CI[BII)I", encode_chars_as_latin1));

/* base64.c: whole groups of RFC 4648's two alphabets. The class library does padding and line breaks. */
#include "jit/leaf/leaf.h"

typedef int8_t Bytes __attribute__((vector_size(32)));

constexpr size_t PLAIN_STEP = 24;
constexpr size_t CODED_STEP = 32;

/* The characters for 62 and 63. The choice is the seventh argument, which travels in the thread. */
static const char *last_letters(void)
{
    return current_thread->head.integer_arguments[INTEGER_ARGUMENT_REGISTERS].i ? "-_" : "+/";
}

WIDE SPECIALIZED Bytes encode_step(const uint8_t *plain, const char *last)
{
    const __m256i spread = _mm256_setr_epi8(1, 0, 2, 1, 4, 3, 5, 4, 7, 6, 8, 7, 10, 9, 11, 10, 5, 4, 6, 5, 8,
                                            7, 9, 8, 11, 10, 12, 11, 14, 13, 15, 14);
    __m256i groups = _mm256_shuffle_epi8(_mm256_set_m128i(load_16(plain + 8), load_16(plain)), spread);
    Bytes values =
        (Bytes)(_mm256_mulhi_epu16(groups & _mm256_set1_epi32(0x0fc0fc00), _mm256_set1_epi32(0x04000040)) |
                _mm256_mullo_epi16(groups & _mm256_set1_epi32(0x003f03f0), _mm256_set1_epi32(0x01000010)));
    return values + 'A' + ((values > 25) & ('a' - 26 - 'A')) + ((values > 51) & ('0' - 52 - ('a' - 26))) +
           ((values == 62) & (int8_t)(last[0] - '0' - 10)) + ((values == 63) & (int8_t)(last[1] - '0' - 11));
}

LEAF(WIDE, LeafResult, encode_groups, Reference self, Reference source, int32_t from, int32_t end,
     Reference target, int32_t to)
{
    int64_t count = (int64_t)end - from;
    if (UNLIKELY(count % 3 || !has_range(source, from, count) || !has_range(target, to, count / 3 * 4)))
        DECLINE(encode_groups, self, source, from, end, target, to);
    const char last[] = { last_letters()[0], last_letters()[1] };
    const uint8_t *plain = ELEMENTS(uint8_t, source) + from;
    uint8_t *coded = ELEMENTS(uint8_t, target) + to;
    size_t left = (size_t)count;
    for (; left >= PLAIN_STEP; left -= PLAIN_STEP, plain += PLAIN_STEP, coded += CODED_STEP)
        store_32(coded, (__m256i)encode_step(plain, last));
    uint8_t rest[PLAIN_STEP] = {};
    Bytes letters = encode_step(memcpy(rest, plain, left), last);
    memcpy(coded, &letters, left / 3 * 4);
    return 0;
}

/* Writes PLAIN_STEP bytes and more, and returns how many groups from the first are valid. */
WIDE SPECIALIZED size_t decode_step(__m256i *plain, Bytes letters, const char *last)
{
    const __m256i gather = _mm256_setr_epi8(2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, 0, 0, 0, 0, 2, 1, 0, 6, 5,
                                            4, 10, 9, 8, 14, 13, 12, 0, 0, 0, 0);
    Bytes is_upper = (letters >= 'A') & (letters <= 'Z');
    Bytes is_lower = (letters >= 'a') & (letters <= 'z');
    Bytes is_digit = (letters >= '0') & (letters <= '9');
    Bytes is_62 = letters == (int8_t)last[0];
    Bytes is_63 = letters == (int8_t)last[1];
    Bytes values = (is_upper & (letters - 'A')) | (is_lower & (letters - ('a' - 26))) |
                   (is_digit & (letters + (52 - '0'))) | (is_62 & 62) | (is_63 & 63);
    __m256i groups = _mm256_madd_epi16(_mm256_maddubs_epi16((__m256i)values, _mm256_set1_epi16(0x0140)),
                                       _mm256_set1_epi32(0x00011000));
    *plain = _mm256_permutevar8x32_epi32(_mm256_shuffle_epi8(groups, gather),
                                         _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 7, 7));
    return _tzcnt_u32(
               ~(uint32_t)_mm256_movemask_epi8((__m256i)(is_upper | is_lower | is_digit | is_62 | is_63))) /
           4;
}

/* May stop early, before any group. Returns how many bytes it wrote. */
LEAF(WIDE, LeafResult, decode_groups, Reference self, Reference source, int32_t from, int32_t end,
     Reference target, int32_t to)
{
    if (UNLIKELY(!has_range(source, from, (int64_t)end - from) || !has_range(target, to, 0)))
        DECLINE(decode_groups, self, source, from, end, target, to);
    const char last[] = { last_letters()[0], last_letters()[1] };
    const uint8_t *coded = ELEMENTS(uint8_t, source) + from;
    uint8_t *start = ELEMENTS(uint8_t, target) + to;
    uint8_t *plain = start;
    size_t room = (size_t)(length_of(target) - to) / 3;
    size_t groups = (size_t)(end - from) / 4 < room ? (size_t)(end - from) / 4 : room;
    __m256i bytes;
    for (; groups >= 8 && decode_step(&bytes, (Bytes)load_32(coded), last) == 8;
         groups -= 8, coded += CODED_STEP, plain += PLAIN_STEP)
        memcpy(plain, &bytes, PLAIN_STEP);
    Bytes rest = {};
    memcpy(&rest, coded, (groups < 8 ? groups : 8) * 4);
    size_t written = decode_step(&bytes, rest, last) * 3;
    memcpy(plain, &bytes, written);
    return leaf_int(plain + written - start);
}

LEAF_ROUTINES(encoder_routines, "java/util/Base64$Encoder", WIDE_FEATURES,
              ROW("encodeBlock", "([BII[BIZ)V", encode_groups));
LEAF_ROUTINES(decoder_routines, "java/util/Base64$Decoder", WIDE_FEATURES,
              ROW("decodeBlock", "([BII[BIZZ)I", decode_groups));

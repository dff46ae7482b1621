/* sha1.c: FIPS 180-4, section 6.1. Without its instructions, eight blocks' schedules are made at once. */
#include "jit/leaf/digests.h"

constexpr size_t LANE_COUNT = 8;

typedef uint32_t Lanes __attribute__((vector_size(32)));

static const uint32_t constants[4] = { 0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6 };

WIDE static void schedule(Lanes *words, const uint8_t *blocks, size_t count)
{
    for (size_t block = 0; block < count; block++) {
        for (size_t i = 0; i < 16; i++)
            ((uint32_t *)&words[i])[block] = __builtin_bswap32(load_4(blocks + block * 64 + i * 4));
    }
    for (size_t i = 16; i < 80; i++) {
        Lanes mixed = words[i - 3] ^ words[i - 8] ^ words[i - 14] ^ words[i - 16];
        words[i] = mixed << 1 | mixed >> 31;
    }
}

SPECIALIZED uint32_t mix(size_t round, uint32_t first, uint32_t second, uint32_t third)
{
    if (round == 0)
        return (first & second) | (~first & third);
    return round == 2 ? (first & second) | ((first | second) & third) : first ^ second ^ third;
}

WIDE static void run_steps(uint32_t *state, const uint32_t *scheduled)
{
    uint32_t words[5] = { state[0], state[1], state[2], state[3], state[4] };
#pragma clang loop unroll(full)
    for (size_t step = 0; step < 80; step++) {
        size_t first = 80 - step;
        uint32_t *second = &words[(first + 1) % 5];
        words[(first + 4) % 5] += scheduled[step * LANE_COUNT] + constants[step / 20] +
                                  mix(step / 20, *second, words[(first + 2) % 5], words[(first + 3) % 5]) +
                                  __builtin_rotateleft32(words[first % 5], 5);
        *second = __builtin_rotateleft32(*second, 30);
    }
    for (size_t i = 0; i < 5; i++)
        state[i] += words[i];
}

WIDE void sha1_compress(uint32_t *state, const uint8_t *blocks, size_t count)
{
    Lanes words[80];
    for (size_t done = 0; done < count; done += LANE_COUNT) {
        size_t batch = count - done < LANE_COUNT ? count - done : LANE_COUNT;
        schedule(words, blocks + done * 64, batch);
        for (size_t block = 0; block < batch; block++)
            run_steps(state, (const uint32_t *)words + block);
    }
}

WIDE_WITH("sha") SPECIALIZED __m128i four_steps(__m128i words, __m128i input, size_t round)
{
    switch (round) {
    case 0:
        return _mm_sha1rnds4_epu32(words, input, 0);
    case 1:
        return _mm_sha1rnds4_epu32(words, input, 1);
    case 2:
        return _mm_sha1rnds4_epu32(words, input, 2);
    default:
        return _mm_sha1rnds4_epu32(words, input, 3);
    }
}

/* The instructions keep the earliest word in the highest lane. */
WIDE_WITH("sha") void sha1_compress_in_hardware(uint32_t *state, const uint8_t *blocks, size_t count)
{
    const __m128i reversal = _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    __m128i words = _mm_shuffle_epi32(load_16(state), 0x1b);
    __m128i fifth = _mm_set_epi32((int)state[4], 0, 0, 0);
    for (; count > 0; count--, blocks += 64) {
        __m128i initial = words;
        __m128i previous = words;
        __m128i message[4];
#pragma clang loop unroll(full)
        for (size_t i = 0; i < 20; i++) {
            __m128i *next = &message[i % 4];
            if (i < 4)
                *next = _mm_shuffle_epi8(load_16(blocks + i * 16), reversal);
            else
                *next =
                    _mm_sha1msg2_epu32(_mm_sha1msg1_epu32(*next, message[(i + 1) % 4]) ^ message[(i + 2) % 4],
                                       message[(i + 3) % 4]);
            __m128i input = i == 0 ? _mm_add_epi32(fifth, *next) : _mm_sha1nexte_epu32(previous, *next);
            previous = words;
            words = four_steps(words, input, i / 5);
        }
        fifth = _mm_sha1nexte_epu32(previous, fifth);
        words = _mm_add_epi32(words, initial);
    }
    store_16(state, _mm_shuffle_epi32(words, 0x1b));
    state[4] = (uint32_t)_mm_extract_epi32(fifth, 3);
}

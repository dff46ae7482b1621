/*
 * sha2.c: FIPS 180-4, sections 6.2 and 6.4. A block's schedule does not depend on the blocks before it, so
 * without the SHA instructions the schedules of several are made at once, one in each lane.
 */
#include "jit/leaf/digests.h"

/* The fractions of the cube roots of the first primes. */
static const uint32_t sha256_constants[] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2
};

static const uint64_t sha512_constants[] = {
    0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc, 0x3956c25bf348b538,
    0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118, 0xd807aa98a3030242, 0x12835b0145706fbe,
    0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2, 0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235,
    0xc19bf174cf692694, 0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65,
    0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5, 0x983e5152ee66dfab,
    0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4, 0xc6e00bf33da88fc2, 0xd5a79147930aa725,
    0x06ca6351e003826f, 0x142929670a0e6e70, 0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed,
    0x53380d139d95b3df, 0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b,
    0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30, 0xd192e819d6ef5218,
    0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8, 0x19a4c116b8d2d0c8, 0x1e376c085141ab53,
    0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8, 0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373,
    0x682e6ff3d6b2b8a3, 0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec,
    0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b, 0xca273eceea26619c,
    0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178, 0x06f067aa72176fba, 0x0a637dc5a2c898a6,
    0x113f9804bef90dae, 0x1b710b35131c471b, 0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc,
    0x431d67c49c100d4c, 0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817
};

/* The standard's four functions: three rotations each, or two and a shift. */
typedef struct {
    uint8_t of_first[3];
    uint8_t of_fifth[3];
    uint8_t of_older[3];
    uint8_t of_newer[3];
} Rotations;

static const Rotations sha256_rotations = { { 2, 13, 22 }, { 6, 11, 25 }, { 7, 18, 3 }, { 17, 19, 10 } };
static const Rotations sha512_rotations = { { 28, 34, 39 }, { 14, 18, 41 }, { 1, 8, 7 }, { 19, 61, 6 } };

#define ROTATE(value, by, bits) ((value) >> (by) | (value) << ((bits) - (by)))
#define SPREAD(value, by, bits) \
    (ROTATE(value, (by)[0], bits) ^ ROTATE(value, (by)[1], bits) ^ ROTATE(value, (by)[2], bits))
#define SHIFT_IN(value, by, bits) \
    (ROTATE(value, (by)[0], bits) ^ ROTATE(value, (by)[1], bits) ^ (value) >> (by)[2])

#define SHA2(name, bits, load)                                                                       \
    typedef uint##bits##_t Lanes##bits __attribute__((vector_size(32)));                             \
                                                                                                     \
    WIDE static void name##_schedule(Lanes##bits *words, const uint8_t *blocks, size_t count)        \
    {                                                                                                \
        for (size_t i = 0; i < 16 * count; i++)                                                      \
            ((uint##bits##_t *)&words[i % 16])[i / 16] =                                             \
                __builtin_bswap##bits(load(blocks + i * (bits) / 8));                                \
        for (size_t i = 16; i < COUNT_OF(name##_constants); i++)                                     \
            words[i] = words[i - 16] + SHIFT_IN(words[i - 15], name##_rotations.of_older, bits) +    \
                       words[i - 7] + SHIFT_IN(words[i - 2], name##_rotations.of_newer, bits);       \
        for (size_t i = 0; i < COUNT_OF(name##_constants); i++)                                      \
            words[i] += name##_constants[i];                                                         \
    }                                                                                                \
                                                                                                     \
    WIDE SPECIALIZED void name##_step(uint##bits##_t *words, size_t first, uint##bits##_t scheduled) \
    {                                                                                                \
        uint##bits##_t leading = words[first % 8];                                                   \
        uint##bits##_t second = words[(first + 1) % 8];                                              \
        uint##bits##_t fifth = words[(first + 4) % 8];                                               \
        uint##bits##_t sum = words[(first + 7) % 8] + scheduled + (fifth & words[(first + 5) % 8]) + \
                             (~fifth & words[(first + 6) % 8]);                                      \
        sum += SPREAD(fifth, name##_rotations.of_fifth, bits);                                       \
        words[(first + 3) % 8] += sum;                                                               \
        sum += ((leading ^ second) & (second ^ words[(first + 2) % 8])) ^ second;                    \
        words[(first + 7) % 8] = sum + SPREAD(leading, name##_rotations.of_first, bits);             \
    }                                                                                                \
                                                                                                     \
    WIDE static void name##_run_steps(uint##bits##_t *state, const uint##bits##_t *scheduled)        \
    {                                                                                                \
        uint##bits##_t words[8];                                                                     \
        memcpy(words, state, sizeof words);                                                          \
        for (size_t done = 0; done < COUNT_OF(name##_constants); done += 8) {                        \
            _Pragma("clang loop unroll(full)") for (size_t step = 0; step < 8; step++)               \
                name##_step(words, 8 - step, scheduled[(done + step) * 256 / (bits)]);               \
        }                                                                                            \
        for (size_t i = 0; i < 8; i++)                                                               \
            state[i] += words[i];                                                                    \
    }                                                                                                \
                                                                                                     \
    WIDE void name##_compress(uint##bits##_t *state, const uint8_t *blocks, size_t count)            \
    {                                                                                                \
        constexpr size_t lane_count = 256 / (bits);                                                  \
        Lanes##bits words[COUNT_OF(name##_constants)];                                               \
        for (size_t done = 0; done < count; done += lane_count) {                                    \
            size_t batch = count - done < lane_count ? count - done : lane_count;                    \
            name##_schedule(words, blocks + done * 2 * (bits), batch);                               \
            for (size_t block = 0; block < batch; block++)                                           \
                name##_run_steps(state, (const uint##bits##_t *)words + block);                      \
        }                                                                                            \
    }

SHA2(sha256, 32, load_4)
SHA2(sha512, 64, load_8)

/* The instructions want words 0, 1, 4 and 5 in one register, highest lane first, and the rest in another. */
WIDE_WITH("sha") void sha256_compress_in_hardware(uint32_t *state, const uint8_t *blocks, size_t count)
{
    const __m128i swap = _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3);
    __m128i newer = _mm_shuffle_epi32(_mm_unpacklo_epi64(load_16(state), load_16(state + 4)), 0x1b);
    __m128i older = _mm_shuffle_epi32(_mm_unpackhi_epi64(load_16(state), load_16(state + 4)), 0x1b);
    for (; count > 0; count--, blocks += 64) {
        __m128i initial[] = { newer, older };
        __m128i message[4];
#pragma clang loop unroll(full)
        for (size_t i = 0; i < 16; i++) {
            __m128i *next = &message[i % 4];
            if (i < 4) {
                *next = _mm_shuffle_epi8(load_16(blocks + i * 16), swap);
            } else {
                __m128i latest = message[(i + 3) % 4];
                __m128i partial = _mm_sha256msg1_epu32(*next, message[(i + 1) % 4]);
                *next = _mm_sha256msg2_epu32(
                    _mm_add_epi32(partial, _mm_alignr_epi8(latest, message[(i + 2) % 4], 4)), latest);
            }
            __m128i input = _mm_add_epi32(*next, load_16(sha256_constants + i * 4));
            older = _mm_sha256rnds2_epu32(older, newer, input);
            newer = _mm_sha256rnds2_epu32(newer, older, _mm_unpackhi_epi64(input, input));
        }
        newer = _mm_add_epi32(newer, initial[0]);
        older = _mm_add_epi32(older, initial[1]);
    }
    newer = _mm_shuffle_epi32(newer, 0x1b);
    older = _mm_shuffle_epi32(older, 0x1b);
    store_16(state, _mm_unpacklo_epi64(newer, older));
    store_16(state + 4, _mm_unpackhi_epi64(newer, older));
}

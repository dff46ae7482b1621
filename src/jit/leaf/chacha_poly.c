/* chacha_poly.c: RFC 8439's key stream and authenticator. */
#include "jit/leaf/leaf.h"

typedef uint32_t Lanes __attribute__((vector_size(32)));
typedef unsigned __int128 Wide;

constexpr int32_t STREAM_BYTES = 8 * 64;

WIDE SPECIALIZED void mix(Lanes *words, size_t sum, size_t addend, size_t target, uint32_t rotation)
{
    words[sum] += words[addend];
    Lanes mixed = words[target] ^ words[sum];
    words[target] = mixed << rotation | mixed >> (32 - rotation);
}

/* Columns have no slant, and diagonals one. */
WIDE SPECIALIZED void run_round(Lanes *words, size_t slant)
{
#pragma clang loop unroll(full)
    for (size_t first = 0; first < 4; first++) {
        size_t second = 4 + (first + slant) % 4;
        size_t third = 8 + (first + 2 * slant) % 4;
        size_t fourth = 12 + (first + 3 * slant) % 4;
        mix(words, first, second, fourth, 16);
        mix(words, third, fourth, second, 12);
        mix(words, first, second, fourth, 8);
        mix(words, third, fourth, second, 7);
    }
}

/* Four words of each lane's block. */
WIDE SPECIALIZED void store_transposed(uint8_t *stream, const __m256i *words)
{
    __m256i low[] = { _mm256_unpacklo_epi32(words[0], words[1]), _mm256_unpacklo_epi32(words[2], words[3]) };
    __m256i high[] = { _mm256_unpackhi_epi32(words[0], words[1]), _mm256_unpackhi_epi32(words[2], words[3]) };
    __m256i rows[] = { _mm256_unpacklo_epi64(low[0], low[1]), _mm256_unpackhi_epi64(low[0], low[1]),
                       _mm256_unpacklo_epi64(high[0], high[1]), _mm256_unpackhi_epi64(high[0], high[1]) };
    for (size_t i = 0; i < 4; i++)
        _mm256_storeu2_m128i((__m128i *)(stream + (i + 4) * 64), (__m128i *)(stream + i * 64), rows[i]);
}

LEAF(WIDE, LeafResult, make_key_stream, Reference state, Reference stream)
{
    if (UNLIKELY(!has_range(state, 0, 16) || !has_range(stream, 0, STREAM_BYTES)))
        DECLINE(make_key_stream, state, stream);
    const Lanes counts = { 0, 1, 2, 3, 4, 5, 6, 7 };
    const uint32_t *initial = ELEMENTS(uint32_t, state);
    Lanes words[16];
#pragma clang loop unroll(full)
    for (size_t i = 0; i < 16; i++)
        words[i] = (i == 12 ? counts : (Lanes){}) + initial[i];
    for (size_t i = 0; i < 10; i++) {
        run_round(words, 0);
        run_round(words, 1);
    }
#pragma clang loop unroll(full)
    for (size_t i = 0; i < 16; i++)
        words[i] += (i == 12 ? counts : (Lanes){}) + initial[i];
#pragma clang loop unroll(full)
    for (size_t i = 0; i < 16; i += 4)
        store_transposed(ELEMENTS(uint8_t, stream) + i * 4, (const __m256i *)words + i);
    return STREAM_BYTES;
}

/* A residue modulo 2^130 - 5, not fully reduced. */
typedef struct {
    Wide low;
    uint64_t top;
} Residue;

constexpr uint32_t LIMB_BITS = 26;
constexpr int64_t LIMB_MASK = (1 << LIMB_BITS) - 1;

/* The class library has five signed limbs. Adding a multiple of the modulus makes them positive. */
static Residue residue_of(const int64_t *limbs, int64_t multiple)
{
    Wide low = 0;
    int64_t carry = -5 * multiple;
    for (uint32_t i = 0; i < 4; i++) {
        carry += limbs[i];
        low |= (Wide)(carry & LIMB_MASK) << i * LIMB_BITS;
        carry >>= LIMB_BITS;
    }
    carry += limbs[4] + (multiple << LIMB_BITS);
    return (Residue){ low | (Wide)carry << 4 * LIMB_BITS, (uint64_t)carry >> (128 - 4 * LIMB_BITS) };
}

static inline Residue fold_top(Residue value)
{
    Wide low = value.low + (value.top >> 2) * 5;
    return (Residue){ low, (value.top & 3) + (low < value.low) };
}

/* The key's high half is a multiple of four, so its share of the overflow is exact. */
static inline Residue multiply(Residue value, uint64_t key_low, uint64_t key_high)
{
    uint64_t wrapped = key_high + (key_high >> 2);
    uint64_t first = (uint64_t)value.low;
    uint64_t second = (uint64_t)(value.low >> 64);
    Wide low = (Wide)first * key_low + (Wide)second * wrapped;
    Wide high = (Wide)first * key_high + (Wide)second * key_low + (Wide)(value.top * wrapped) + (low >> 64);
    return fold_top((Residue){ high << 64 | (uint64_t)low, value.top * key_low + (uint64_t)(high >> 64) });
}

LEAF(WIDE, LeafResult, authenticate_blocks, Reference self, Reference input, int32_t from, int32_t count,
     Reference sum, Reference key)
{
    if (UNLIKELY(!has_range(input, from, count) || !has_range(sum, 0, 5) || !has_range(key, 0, 5)))
        DECLINE(authenticate_blocks, self, input, from, count, sum, key);
    int64_t *limbs = ELEMENTS(int64_t, sum);
    Wide factor = residue_of(ELEMENTS(int64_t, key), 0).low;
    Residue value = fold_top(residue_of(limbs, 16));
    for (const uint8_t *block = ELEMENTS(uint8_t, input) + from; count >= 16; count -= 16, block += 16) {
        Wide low = value.low + ((Wide)load_8(block + 8) << 64 | load_8(block));
        value = multiply((Residue){ low, value.top + 1 + (low < value.low) }, (uint64_t)factor,
                         (uint64_t)(factor >> 64));
    }
    for (uint32_t i = 0; i < 5; i++)
        limbs[i] = (int64_t)(value.low >> i * LIMB_BITS) & LIMB_MASK;
    limbs[4] |= (int64_t)value.top << (128 - 4 * LIMB_BITS);
    return 0;
}

LEAF_ROUTINES(chacha_routines, "com/sun/crypto/provider/ChaCha20Cipher", WIDE_FEATURES,
              ROW("implChaCha20Block", "([I[B)I", make_key_stream));
LEAF_ROUTINES(poly_routines, "com/sun/crypto/provider/Poly1305", WIDE_FEATURES,
              ROW("processMultipleBlocks", "([BII[J[J)V", authenticate_blocks));

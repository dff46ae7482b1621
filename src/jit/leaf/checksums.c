/* checksums.c: CRC-32, CRC-32C and Adler-32. */
#include "jit/leaf/leaf.h"

#define CARRYLESS WIDE_WITH("pclmul")

constexpr size_t STRIDE = 64;

/* Bits are reflected: the lowest is the highest power. The constants are x^(distance + 32) and
 * x^(distance - 32) modulo the polynomial, shifted by one, for moving 128 bits on by that distance. */
typedef struct {
    uint64_t by_stride[2];
    uint64_t by_block[2];
} Folding;

static const Folding plain_folding = { { 0x154442bd4, 0x1c6e41596 }, { 0x1751997d0, 0xccaa009e } };
static const Folding castagnoli_folding = { { 0x740eef02, 0x9e4addf8 }, { 0xf20c0dfe, 0x14cd00bd6 } };

CARRYLESS SPECIALIZED __m128i move_on(__m128i value, const uint64_t *constants)
{
    return _mm_clmulepi64_si128(value, load_16(constants), 0x00) ^
           _mm_clmulepi64_si128(value, load_16(constants), 0x11);
}

/* Gives 16 bytes whose remainder is that of the input. `count` is a positive multiple of 16. */
CARRYLESS static __m128i fold(uint32_t crc, const uint8_t *bytes, size_t count, const Folding *folding)
{
    __m128i sum = load_16(bytes) ^ _mm_cvtsi32_si128((int)crc);
    size_t done = 16;
    if (count >= STRIDE) {
        __m128i sums[] = { sum, load_16(bytes + 16), load_16(bytes + 32), load_16(bytes + 48) };
        for (done = STRIDE; count - done >= STRIDE; done += STRIDE) {
            for (size_t i = 0; i < 4; i++)
                sums[i] = move_on(sums[i], folding->by_stride) ^ load_16(bytes + done + i * 16);
        }
        sum = sums[0];
        for (size_t i = 1; i < 4; i++)
            sum = move_on(sum, folding->by_block) ^ sums[i];
    }
    for (; done < count; done += 16)
        sum = move_on(sum, folding->by_block) ^ load_16(bytes + done);
    return sum;
}

/* Takes in one to four bytes, by Barrett's reduction. */
CARRYLESS SPECIALIZED uint32_t step_plain(uint32_t crc, uint32_t bytes, uint32_t count)
{
    const __m128i constants = _mm_set_epi64x(0x1db710641, 0x1f7011641);
    uint64_t mixed = (uint64_t)(crc ^ bytes) << (32 - 8 * count);
    __m128i quotient =
        _mm_clmulepi64_si128(_mm_cvtsi32_si128((int)mixed), constants, 0x00) & _mm_cvtsi32_si128(-1);
    return (uint32_t)(mixed >> 32) ^
           (uint32_t)_mm_extract_epi32(_mm_clmulepi64_si128(quotient, constants, 0x10), 1);
}

CARRYLESS static uint32_t update_plain(uint32_t crc, const uint8_t *bytes, size_t count)
{
    size_t done = count & -(size_t)16;
    crc = ~crc;
    if (done) {
        uint32_t folded[4];
        store_16(folded, fold(crc, bytes, done, &plain_folding));
        crc = 0;
        for (size_t i = 0; i < 4; i++)
            crc = step_plain(crc, folded[i], 4);
    }
    for (; count - done >= 4; done += 4)
        crc = step_plain(crc, load_4(bytes + done), 4);
    for (; done < count; done++)
        crc = step_plain(crc, bytes[done], 1);
    return ~crc;
}

CARRYLESS static uint32_t update_castagnoli(uint32_t crc, const uint8_t *bytes, size_t count)
{
    size_t done = count >= 2 * STRIDE ? count & -STRIDE : 0;
    if (done) {
        __m128i folded = fold(crc, bytes, done, &castagnoli_folding);
        crc = (uint32_t)_mm_crc32_u64(_mm_crc32_u64(0, (uint64_t)folded[0]), (uint64_t)folded[1]);
    }
    for (; count - done >= 8; done += 8)
        crc = (uint32_t)_mm_crc32_u64(crc, load_8(bytes + done));
    for (; done < count; done++)
        crc = _mm_crc32_u8(crc, bytes[done]);
    return crc;
}

typedef uint32_t Lanes __attribute__((vector_size(32)));

WIDE static uint32_t update_adler(uint32_t adler, const uint8_t *bytes, size_t count)
{
    constexpr uint32_t modulus = 65521;
    constexpr size_t blocks_before_overflow = 128;
    const __m256i weights = _mm256_set_epi8(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19,
                                            20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32);
    uint32_t sum = adler & 0xffff;
    uint32_t sum_of_sums = adler >> 16;
    while (count >= 32) {
        Lanes sums = { sum };
        Lanes weighted = { sum_of_sums };
        for (size_t i = 0; i < blocks_before_overflow && count >= 32; i++, count -= 32, bytes += 32) {
            weighted += sums * 32 + (Lanes)_mm256_madd_epi16(_mm256_maddubs_epi16(load_32(bytes), weights),
                                                             _mm256_set1_epi16(1));
            sums += (Lanes)_mm256_sad_epu8(load_32(bytes), _mm256_setzero_si256());
        }
        sum = __builtin_reduce_add(sums) % modulus;
        sum_of_sums = __builtin_reduce_add(weighted) % modulus;
    }
    for (size_t i = 0; i < count; i++) {
        sum += bytes[i];
        sum_of_sums += sum;
    }
    return sum_of_sums % modulus << 16 | sum % modulus;
}

/* `count` is an expression in `from` and `extent`, which is a length for some classes and an end
 * for others. */
#define CHECKSUM(name, update, count)                                                                  \
    LEAF(, LeafResult, name##_of_array, uint32_t value, Reference array, int32_t from, int32_t extent) \
    {                                                                                                  \
        if (UNLIKELY(!has_range(array, from, count)))                                                  \
            DECLINE(name##_of_array, value, array, from, extent);                                      \
        return update(value, ELEMENTS(uint8_t, array) + from, (size_t)(count));                        \
    }                                                                                                  \
    LEAF(, LeafResult, name##_of_memory, uint32_t value, const uint8_t *memory, int32_t from,          \
         int32_t extent)                                                                               \
    {                                                                                                  \
        return (count) > 0 ? update(value, memory + from, (size_t)(count)) : value;                    \
    }

CHECKSUM(plain, update_plain, extent)
CHECKSUM(castagnoli, update_castagnoli, (int64_t)extent - from)
CHECKSUM(adler, update_adler, extent)

LEAF(CARRYLESS, LeafResult, plain_of_byte, uint32_t crc, uint32_t byte)
{
    return (uint32_t)~step_plain(~crc, byte & 0xff, 1);
}

LEAF_ROUTINES(plain_routines, "java/util/zip/CRC32", WIDE_FEATURES | FEATURE(CLMUL),
              ROW("update", "(II)I", plain_of_byte), ROW("updateBytes0", "(I[BII)I", plain_of_array),
              ROW("updateByteBuffer0", "(IJII)I", plain_of_memory));
LEAF_ROUTINES(castagnoli_routines, "java/util/zip/CRC32C", WIDE_FEATURES | FEATURE(CLMUL),
              ROW("updateBytes", "(I[BII)I", castagnoli_of_array),
              ROW("updateDirectByteBuffer", "(IJII)I", castagnoli_of_memory));
LEAF_ROUTINES(adler_routines, "java/util/zip/Adler32", WIDE_FEATURES,
              ROW("updateBytes", "(I[BII)I", adler_of_array),
              ROW("updateByteBuffer", "(IJII)I", adler_of_memory));

/* ghash.c: GCM's authenticator, computed as RFC 8452's POLYVAL of the byte-reversed blocks. */
#include "jit/leaf/leaf.h"

#define CARRYLESS WIDE_WITH("pclmul")

/* So many blocks share one reduction. The object's key table has room for as many powers after the key. */
constexpr size_t WIDTH = 8;
constexpr uint64_t POLYNOMIAL = 0xc200000000000000;

typedef struct {
    __m128i low;
    __m128i middle;
    __m128i high;
} Product;

CARRYLESS SPECIALIZED void add_product(Product *sum, __m128i left, __m128i right)
{
    sum->low ^= _mm_clmulepi64_si128(left, right, 0x00);
    sum->middle ^= _mm_clmulepi64_si128(left, right, 0x01) ^ _mm_clmulepi64_si128(left, right, 0x10);
    sum->high ^= _mm_clmulepi64_si128(left, right, 0x11);
}

CARRYLESS SPECIALIZED __m128i swap_halves(__m128i value)
{
    return _mm_shuffle_epi32(value, 0x4e);
}

CARRYLESS SPECIALIZED __m128i fold(__m128i value)
{
    return swap_halves(value) ^ _mm_clmulepi64_si128(value, _mm_set_epi64x(0, (int64_t)POLYNOMIAL), 0x00);
}

CARRYLESS SPECIALIZED __m128i reduce(Product product)
{
    return product.high ^ fold(product.middle ^ fold(product.low));
}

CARRYLESS static void make_powers(uint64_t *table)
{
    unsigned __int128 key = (unsigned __int128)table[0] << 64 | table[1];
    unsigned __int128 overflow = -(key >> 127) & ((unsigned __int128)POLYNOMIAL << 64 | 1);
    __m128i first = (__m128i)(key << 1 ^ overflow);
    __m128i power = first;
    for (size_t i = 1; i <= WIDTH; i++) {
        store_16(table + 2 * i, power);
        Product product = {};
        add_product(&product, power, first);
        power = reduce(product);
    }
}

CARRYLESS SPECIALIZED __m128i absorb(__m128i hash, const uint8_t *blocks, size_t count, const uint64_t *table)
{
    const __m128i reversal = _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    Product sum = {};
    for (size_t i = 1; i < count; i++)
        add_product(&sum, _mm_shuffle_epi8(load_16(blocks + i * 16), reversal),
                    load_16(table + 2 * (count - i)));
    add_product(&sum, hash ^ _mm_shuffle_epi8(load_16(blocks), reversal), load_16(table + 2 * count));
    return reduce(sum);
}

LEAF(CARRYLESS, LeafResult, hash_blocks, Reference input, int32_t from, int32_t count, Reference state,
     Reference keys)
{
    if (UNLIKELY(!has_range(input, from, 16 * (int64_t)count) || !has_range(state, 0, 2) ||
                 !has_range(keys, 2, 2 * WIDTH)))
        DECLINE(hash_blocks, input, from, count, state, keys);
    uint64_t *table = ELEMENTS(uint64_t, keys);
    if (!(table[2] | table[3]))
        make_powers(table);
    const uint8_t *blocks = ELEMENTS(uint8_t, input) + from;
    __m128i hash = swap_halves(load_16(ELEMENTS(uint64_t, state)));
    size_t left = (size_t)count;
    for (; left >= WIDTH; left -= WIDTH, blocks += WIDTH * 16)
        hash = absorb(hash, blocks, WIDTH, table);
    if (left)
        hash = absorb(hash, blocks, left, table);
    store_16(ELEMENTS(uint64_t, state), swap_halves(hash));
    return 0;
}

LEAF_ROUTINES(ghash_routines, "com/sun/crypto/provider/GHASH", WIDE_FEATURES | FEATURE(CLMUL),
              ROW("processBlocks", "([BII[J[J)V", hash_blocks));

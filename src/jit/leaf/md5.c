/* md5.c: RFC 1321. */
#include "jit/leaf/digests.h"

/* The first 32 bits of the sines of 1 to 64. */
static const uint32_t constants[64] = {
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391
};

static const uint8_t rotations[4][4] = {
    { 7, 12, 17, 22 }, { 5, 9, 14, 20 }, { 4, 11, 16, 23 }, { 6, 10, 15, 21 }
};

/* The newest word comes in last, because each step waits for it. */
SPECIALIZED uint32_t add_mixture(uint32_t sum, size_t round, uint32_t newest, uint32_t older, uint32_t oldest)
{
    __asm__("" : "+r"(sum));
    switch (round) {
    case 0:
        return sum + (((older ^ oldest) & newest) ^ oldest);
    case 1:
        sum += older & ~oldest;
        __asm__("" : "+r"(sum));
        return sum + (newest & oldest);
    case 2:
        return sum + (older ^ oldest ^ newest);
    default:
        return sum + ((newest | ~oldest) ^ older);
    }
}

WIDE void md5_compress(uint32_t *state, const uint8_t *blocks, size_t count)
{
    for (; count > 0; count--, blocks += 64) {
        uint32_t words[4] = { state[0], state[1], state[2], state[3] };
#pragma clang loop unroll(full)
        for (size_t step = 0; step < 64; step++) {
            const size_t order[] = { step, 5 * step + 1, 3 * step + 5, 7 * step };
            size_t round = step / 16;
            uint32_t newest = words[(1 - step) % 4];
            uint32_t sum = words[-step % 4] + constants[step] + load_4(blocks + order[round] % 16 * 4);
            sum = add_mixture(sum, round, newest, words[(2 - step) % 4], words[(3 - step) % 4]);
            words[-step % 4] = newest + __builtin_rotateleft32(sum, rotations[round][step % 4]);
        }
        for (size_t i = 0; i < 4; i++)
            state[i] += words[i];
    }
}

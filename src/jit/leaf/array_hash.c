/* array_hash.c: the polynomial in 31 that hashes strings and arrays. */
#include "jit/leaf/leaf.h"

typedef uint32_t Lanes __attribute__((vector_size(32)));

/* The JVM specification's array type codes. The class library uses that of boolean for unsigned bytes. */
typedef enum : int32_t {
    OF_UNSIGNED_BYTES = 4,
    OF_CHARS = 5,
    OF_BYTES = 8,
    OF_SHORTS = 9,
    OF_INTS = 10,
} ElementType;

#define SQUARE(x) ((x) * (x))
#define FOUR_POWERS(least) (least) * 29791, (least) * 961, (least) * 31, (least)
#define EIGHT_POWERS(least) FOUR_POWERS((least) * SQUARE(961U)), FOUR_POWERS(least)

constexpr uint32_t EIGHTH_POWER = SQUARE(SQUARE(961U));
constexpr uint32_t STRIDE = 32;
constexpr uint32_t STRIDE_POWER = SQUARE(SQUARE(EIGHTH_POWER));

/* 31 to the power of STRIDE, down to that of 0. */
static const uint32_t powers[STRIDE + 1] = { STRIDE_POWER, EIGHT_POWERS(SQUARE(EIGHTH_POWER) * EIGHTH_POWER),
                                             EIGHT_POWERS(SQUARE(EIGHTH_POWER)), EIGHT_POWERS(EIGHTH_POWER),
                                             EIGHT_POWERS(1U) };

SPECIALIZED size_t width_of(ElementType type)
{
    if (type == OF_INTS)
        return 4;
    return type == OF_CHARS || type == OF_SHORTS ? 2 : 1;
}

/* The eight elements from `index`. */
WIDE SPECIALIZED Lanes load_lanes(const uint8_t *elements, ptrdiff_t index, ElementType type)
{
    const uint8_t *from = elements + index * (ptrdiff_t)width_of(type);
    switch (type) {
    case OF_UNSIGNED_BYTES:
        return (Lanes)_mm256_cvtepu8_epi32(_mm_loadu_si64(from));
    case OF_BYTES:
        return (Lanes)_mm256_cvtepi8_epi32(_mm_loadu_si64(from));
    case OF_CHARS:
        return (Lanes)_mm256_cvtepu16_epi32(load_16(from));
    case OF_SHORTS:
        return (Lanes)_mm256_cvtepi16_epi32(load_16(from));
    default:
        return (Lanes)load_32(from);
    }
}

WIDE SPECIALIZED uint32_t add_strides(uint32_t hash, const uint8_t *elements, ptrdiff_t count,
                                      ElementType type)
{
    Lanes sums[4] = { [3] = { 0, 0, 0, 0, 0, 0, 0, hash } };
    for (ptrdiff_t i = 0; i < count; i += STRIDE) {
        for (ptrdiff_t part = 0; part < 4; part++)
            sums[part] = sums[part] * STRIDE_POWER + load_lanes(elements, i + part * 8, type);
    }
    Lanes total = {};
    for (size_t part = 0; part < 4; part++)
        total += sums[part] * (Lanes)load_32(powers + 1 + part * 8);
    return __builtin_reduce_add(total);
}

/* Fewer than STRIDE. The last load ends with the elements, and leaves out the lanes that are done or are
 * none. */
WIDE SPECIALIZED uint32_t add_rest(uint32_t hash, const uint8_t *elements, ptrdiff_t count, ElementType type)
{
    const uint32_t *weights = powers + STRIDE + 1 - count;
    Lanes total = {};
    ptrdiff_t i = 0;
    for (; i + 8 <= count; i += 8)
        total += load_lanes(elements, i, type) * (Lanes)load_32(weights + i);
    Lanes is_new = (Lanes){ 7, 6, 5, 4, 3, 2, 1, 0 } < (uint32_t)(count - i);
    total += (load_lanes(elements, count - 8, type) & is_new) * (Lanes)load_32(powers + STRIDE + 1 - 8);
    return hash * weights[-1] + __builtin_reduce_add(total);
}

WIDE SPECIALIZED uint32_t hash_elements(uint32_t hash, Reference array, int32_t from, int32_t count,
                                        ElementType type)
{
    size_t width = width_of(type);
    const uint8_t *elements = ELEMENTS(uint8_t, array) + (size_t)from * width;

    /* Reading back from the end would pass the array's header. */
    if (width > 1 && count < 8) {
        for (int32_t i = 0; i < count; i++) {
            uint32_t last_word = load_4(elements + (size_t)(i + 1) * width - 4);
            uint32_t shifted = type == OF_SHORTS ? (uint32_t)((int32_t)last_word >> 16) : last_word >> 16;
            hash = hash * 31 + (type == OF_INTS ? last_word : shifted);
        }
        return hash;
    }
    ptrdiff_t whole = count & -(int32_t)STRIDE;
    if (whole)
        hash = add_strides(hash, elements, whole, type);
    return add_rest(hash, elements + (size_t)whole * width, count - whole, type);
}

LEAF(WIDE, LeafResult, hash_array, Reference array, int32_t from, int32_t count, uint32_t hash,
     ElementType type)
{
    bool is_utf16 =
        type == OF_CHARS && array.bits && object_class(reference_decode(array)) == core.array[KIND_BYTE];
    if (LIKELY(is_utf16 ? has_char_range(array, from, count) : has_range(array, from, count))) {
        if (LIKELY(type == OF_UNSIGNED_BYTES))
            return hash_elements(hash, array, from, count, OF_UNSIGNED_BYTES);
        if (type == OF_CHARS)
            return hash_elements(hash, array, from, count, OF_CHARS);
        if (type == OF_BYTES)
            return hash_elements(hash, array, from, count, OF_BYTES);
        if (type == OF_SHORTS)
            return hash_elements(hash, array, from, count, OF_SHORTS);
        if (type == OF_INTS)
            return hash_elements(hash, array, from, count, OF_INTS);
    }
    DECLINE(hash_array, array, from, count, hash, type);
}

LEAF_ROUTINES(array_hashes, "jdk/internal/util/ArraysSupport", WIDE_FEATURES,
              ROW("vectorizedHashCode", "(Ljava/lang/Object;IIII)I", hash_array));

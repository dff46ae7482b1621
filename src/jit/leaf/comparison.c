/* comparison.c: comparing strings and arrays. */
#include "jit/leaf/leaf.h"

WIDE static inline uint32_t differing_bytes(const uint8_t *left, const uint8_t *right)
{
    return ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(load_32(left), load_32(right)));
}

/* The last step goes over bytes that are known to be equal, rather than past the end. */
WIDE static size_t long_mismatch(const uint8_t *left, const uint8_t *right, size_t count)
{
    for (size_t i = 0; i < count - 32; i += 32) {
        uint32_t difference = differing_bytes(left + i, right + i);
        if (difference)
            return i + _tzcnt_u32(difference);
    }
    return count - 32 + _tzcnt_u32(differing_bytes(left + count - 32, right + count - 32));
}

/* The index of the first byte that differs, or `count`. */
WIDE SPECIALIZED size_t mismatch(const uint8_t *left, const uint8_t *right, size_t count)
{
    if (count >= 32)
        return long_mismatch(left, right, count);
    if (count >= 8) {
        for (size_t i = 0; i < count - 8; i += 8) {
            uint64_t difference = load_8(left + i) ^ load_8(right + i);
            if (difference)
                return i + _tzcnt_u64(difference) / 8;
        }
        return count - 8 + _tzcnt_u64(load_8(left + count - 8) ^ load_8(right + count - 8)) / 8;
    }
    size_t i = 0;
    while (i < count && left[i] == right[i])
        i++;
    return i;
}

/* Short arrays need no loop: the eight bytes before the elements are the class and the length. */
LEAF(WIDE, LeafResult, bytes_equal, Reference left, Reference right)
{
    if (UNLIKELY(!left.bits || !right.bits))
        DECLINE(bytes_equal, left, right);
    size_t count = (size_t)length_of(left);
    const uint8_t *first = ELEMENTS(uint8_t, left);
    const uint8_t *second = ELEMENTS(uint8_t, right);
    if (length_of(left) != length_of(right) || load_8(first + count - 8) != load_8(second + count - 8))
        return false;
    if (count > 40)
        return long_mismatch(first, second, count) == count;
    for (size_t i = 8; i < count; i += 8) {
        if (load_8(first + i - 8) != load_8(second + i - 8))
            return false;
    }
    return true;
}

static inline size_t shorter_length(Reference left, Reference right)
{
    return (size_t)(length_of(left) < length_of(right) ? length_of(left) : length_of(right));
}

/* An object's size is a multiple of eight, so the four bytes after an array's length are always there. */
LEAF(WIDE, LeafResult, compare_latin1, Reference left, Reference right)
{
    if (UNLIKELY(!left.bits || !right.bits))
        DECLINE(compare_latin1, left, right);
    size_t count = shorter_length(left, right);
    const uint8_t *first = ELEMENTS(uint8_t, left);
    const uint8_t *second = ELEMENTS(uint8_t, right);
    size_t index = _tzcnt_u32(load_4(first) ^ load_4(second)) / 8;
    if (index == 4 && count > 4)
        index = count <= 12 ? 4 + _tzcnt_u64(load_8(first + 4) ^ load_8(second + 4)) / 8
                            : mismatch(first, second, count);
    return leaf_int(index < count ? first[index] - second[index] : length_of(left) - length_of(right));
}

LEAF(WIDE, LeafResult, compare_utf16, Reference left, Reference right)
{
    if (UNLIKELY(!left.bits || !right.bits))
        DECLINE(compare_utf16, left, right);
    size_t count = shorter_length(left, right) / 2;
    size_t index = mismatch(ELEMENTS(uint8_t, left), ELEMENTS(uint8_t, right), count * 2) / 2;
    return leaf_int(index < count ? ELEMENTS(uint16_t, left)[index] - ELEMENTS(uint16_t, right)[index]
                                  : length_of(left) / 2 - length_of(right) / 2);
}

/* The complement of zero says that no elements remain for the caller to compare. */
LEAF(WIDE, LeafResult, find_mismatch, Reference left, int64_t left_offset, Reference right,
     int64_t right_offset, int32_t count, int32_t shift)
{
    size_t bytes = count > 0 ? (size_t)count << shift : 0;
    size_t index = mismatch((const uint8_t *)((intptr_t)reference_decode(left) + left_offset),
                            (const uint8_t *)((intptr_t)reference_decode(right) + right_offset), bytes);
    return leaf_int(index < bytes ? (int64_t)(index >> shift) : ~0);
}

LEAF_ROUTINES(latin1_comparisons, "java/lang/StringLatin1", WIDE_FEATURES,
              ROW("equals", "([B[B)Z", bytes_equal), ROW("compareTo", "([B[B)I", compare_latin1));
LEAF_ROUTINES(utf16_comparisons, "java/lang/StringUTF16", WIDE_FEATURES,
              ROW("compareTo", "([B[B)I", compare_utf16));
LEAF_ROUTINES(array_comparisons, "jdk/internal/util/ArraysSupport", WIDE_FEATURES,
              ROW("vectorizedMismatch", "(Ljava/lang/Object;JLjava/lang/Object;JII)I", find_mismatch));

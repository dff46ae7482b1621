/*
 * mark_bitmap.h: a bit for each eight bytes of the heap, so a Reference is its own bit's index. All the
 * bits of a small object are set, which shows both the holes between objects and how many live words lie
 * before one. A large object has only its first.
 */
#pragma once

#include "heap/regions.h"

constexpr uint32_t BITS_PER_REGION = REGION_BYTES >> REFERENCE_SHIFT;
constexpr uint32_t BITMAP_WORDS_PER_REGION = BITS_PER_REGION / 64;

typedef struct {
    uint64_t *words; /* where they would start if the heap did at address zero */
} MarkBitmap;

/* All clear. Takes memory only where it is written. */
MarkBitmap bitmap_create(void);

/* Also gives its memory back. */
void bitmap_clear(MarkBitmap bitmap);
void bitmap_clear_regions(MarkBitmap bitmap, RegionIndex first, RegionIndex end);

static inline size_t bit_of(const void *address)
{
    return (uintptr_t)address >> REFERENCE_SHIFT;
}

static inline bool bitmap_test(MarkBitmap bitmap, size_t bit)
{
    return bitmap.words[bit / 64] >> (bit % 64) & 1;
}

static inline void bitmap_set(MarkBitmap bitmap, size_t bit)
{
    bitmap.words[bit / 64] |= (uint64_t)1 << (bit % 64);
}

static inline void bitmap_set_run(MarkBitmap bitmap, size_t first, size_t count)
{
    uint64_t *word = &bitmap.words[first / 64];
    uint64_t mask = UINT64_MAX << (first % 64);
    size_t end = first % 64 + count;
    for (; UNLIKELY(end > 64); end -= 64) {
        *word++ |= mask;
        mask = UINT64_MAX;
    }
    *word |= mask & UINT64_MAX >> (64 - end);
}

/* The first address in the extent, which ends with its region, whose bit is `wanted`; else the end. */
static inline uint8_t *bitmap_find(MarkBitmap bitmap, Extent extent, bool wanted)
{
    uint64_t flip = wanted ? 0 : UINT64_MAX;
    for (size_t bit = bit_of(extent.top); bit < bit_of(extent.end); bit = (bit | 63) + 1) {
        uint64_t word = (bitmap.words[bit / 64] ^ flip) >> (bit % 64);
        if (word)
            return (uint8_t *)((bit + (size_t)__builtin_ctzll(word)) << REFERENCE_SHIFT);
    }
    return extent.end;
}

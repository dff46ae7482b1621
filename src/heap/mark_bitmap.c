#include "heap/mark_bitmap.h"

static_assert(BITMAP_WORDS_PER_REGION * sizeof(uint64_t) == PAGE_BYTES);

MarkBitmap bitmap_create(void)
{
    uint64_t *words = (uint64_t *)pages_require(MEMORY_COLLECTOR, (space.end - space.first) * PAGE_BYTES);
    return (MarkBitmap){ words - (size_t)space.first * BITMAP_WORDS_PER_REGION };
}

void bitmap_clear_regions(MarkBitmap bitmap, RegionIndex first, RegionIndex end)
{
    pages_discard((uint8_t *)&bitmap.words[(size_t)first * BITMAP_WORDS_PER_REGION],
                  (end - first) * PAGE_BYTES);
}

void bitmap_clear(MarkBitmap bitmap)
{
    bitmap_clear_regions(bitmap, space.first, space.high_water);
}

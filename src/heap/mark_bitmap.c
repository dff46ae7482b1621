#include "heap/mark_bitmap.h"

static size_t bytes_up_to(RegionIndex end)
{
    return align_up((size_t)(end - space.first) * BITMAP_WORDS_PER_REGION * sizeof(uint64_t), PAGE_BYTES);
}

MarkBitmap bitmap_create(void)
{
    uint64_t *words = (uint64_t *)pages_reserve(bytes_up_to(space.end), PAGES_WRITABLE);
    if (!words)
        FATAL("no address space for the collector's bitmap");
    return (MarkBitmap){ words - (size_t)space.first * BITMAP_WORDS_PER_REGION };
}

void bitmap_clear(MarkBitmap bitmap)
{
    pages_discard((uint8_t *)&bitmap.words[(size_t)space.first * BITMAP_WORDS_PER_REGION],
                  bytes_up_to(space.high_water));
}

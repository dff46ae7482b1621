#include "heap/regions.h"

#include "base/flags.h"

#include <sys/mman.h>

constexpr size_t HUGE_PAGE_BYTES = 2 * MEGABYTE;
constexpr uint32_t REGIONS_PER_HUGE_PAGE = HUGE_PAGE_BYTES / REGION_BYTES;
constexpr size_t SPARE_ADDRESSES = 512 * MEGABYTE;
constexpr int POISON = 0xdb;

RegionSpace space;
Region regions[REGION_LIMIT];
Generation generations[REGION_LIMIT];

/* No region below it is free. */
static RegionIndex lowest_free;

bool regions_initialize(size_t limit)
{
    constexpr size_t available = HEAP_ADDRESS_LIMIT - HEAP_LOWEST;
    static_assert(LARGEST_HEAP <= available - SPARE_ADDRESSES);
    size_t size = 2 * limit + SPARE_ADDRESSES < available ? 2 * limit + SPARE_ADDRESSES : available;
    uint8_t *start = pages_reserve_between(HEAP_LOWEST, HEAP_ADDRESS_LIMIT, size, PAGES_WRITABLE);
    if (!start)
        return false;
    if (flags.UseTransparentHugePages)
        madvise(start, size, MADV_HUGEPAGE);
    space.first = space.high_water = lowest_free = region_of(start);
    space.end = space.first + regions_for(size);
    space.limit = regions_for(limit);
    return true;
}

static void occupy(RegionIndex first, uint32_t count, Generation generation, bool is_large, bool *is_zero)
{
    uint32_t fresh = 0;
    for (RegionIndex index = first; index < first + count; index++) {
        fresh += !regions[index].is_resident;
        regions[index] = (Region){ .is_large = is_large, .is_resident = true };
        generations[index] = generation;
    }
    regions[first].span = is_large ? count : 0;
    if (is_zero)
        *is_zero = fresh == count;
    if (fresh)
        memory_charge(MEMORY_HEAP, (ptrdiff_t)(fresh * REGION_BYTES));
    space.resident += fresh;
    space.in_use += count;
    if (first + count > space.high_water) {
        pages_note_growth(region_start(space.high_water), region_start(first + count));
        space.high_water = first + count;
    }
    if (generation == GENERATION_YOUNG)
        VECTOR_APPEND(MEMORY_COLLECTOR, &space.young, first);
    if (fresh && space.resident > space.limit && flags.MaxProcessMemory)
        regions_trim(0, REGION_LIMIT);
}

/* space.end if there is none. */
static RegionIndex next_free(RegionIndex from)
{
    const Generation *found = memchr(&generations[from], GENERATION_NONE, space.end - from);
    return found ? (RegionIndex)(found - generations) : space.end;
}

RegionIndex region_take(Generation generation, bool *is_zero)
{
    lowest_free = next_free(lowest_free);
    if (lowest_free == space.end)
        return 0;
    occupy(lowest_free, 1, generation, false, is_zero);
    return lowest_free;
}

RegionIndex region_take_large(Generation generation, size_t size, bool *is_zero)
{
    uint32_t count = regions_for(size);
    lowest_free = next_free(lowest_free);
    for (RegionIndex first = lowest_free; first + count <= space.end;) {
        RegionIndex end = first;
        while (end < first + count && generations[end] == GENERATION_NONE)
            end++;
        if (end == first + count) {
            occupy(first, count, generation, true, is_zero);
            return first;
        }
        first = next_free(end);
    }
    return 0;
}

void region_claim(RegionIndex index)
{
    occupy(index, 1, GENERATION_OLD, false, nullptr);
}

void region_set_generation(RegionIndex index, Generation generation)
{
    memset(&generations[index], generation, region_next(index) - index);
}

void region_release(RegionIndex index)
{
    uint32_t count = region_next(index) - index;
    if (flags.VerifyHeap || flags.StressGC)
        memset(region_start(index), POISON, flags.VerifyHeap ? count * REGION_BYTES : PAGE_BYTES);
    region_set_generation(index, GENERATION_NONE);
    for (uint32_t i = 0; i < count; i++)
        regions[index + i] = (Region){ .is_resident = true };
    space.in_use -= count;
    if (index < lowest_free)
        lowest_free = index;
}

Extent regions_claim_fresh_page(void)
{
    RegionIndex index = lowest_free;
    while (index < space.end && regions[index].is_resident)
        index++;
    RegionIndex end = index < space.end ? (RegionIndex)align_up(index + 1, REGIONS_PER_HUGE_PAGE) : index;
    Extent page = { region_start(index), region_start(end) };
    for (; index < end; index++) {
        space.resident += !regions[index].is_resident;
        memory_charge(MEMORY_HEAP, regions[index].is_resident ? 0 : REGION_BYTES);
        regions[index].is_resident = true;
    }
    space.high_water = end > space.high_water ? end : space.high_water;
    return page;
}

/* Returns how many of them took memory. */
static uint32_t discard_if_free(RegionIndex first, uint32_t count)
{
    uint32_t resident = 0;
    for (RegionIndex index = first; index < first + count; index++) {
        if (generations[index] != GENERATION_NONE)
            return 0;
        resident += regions[index].is_resident;
    }
    if (!resident)
        return 0;
    pages_discard(region_start(first), count * REGION_BYTES);
    memset(&regions[first], 0, count * sizeof(Region));
    space.resident -= resident;
    memory_charge(MEMORY_HEAP, -(ptrdiff_t)(resident * REGION_BYTES));
    return resident;
}

/* A huge page is split only if nothing is to be kept, since that slows down the rest of it. */
bool regions_trim(uint32_t kept, uint32_t most)
{
    uint32_t discarded = 0;
    for (uint32_t unit = REGIONS_PER_HUGE_PAGE; unit >= (kept ? REGIONS_PER_HUGE_PAGE : 1);
         unit /= REGIONS_PER_HUGE_PAGE) {
        for (RegionIndex end = (RegionIndex)align_up(space.high_water, unit);
             end > space.first && space.resident >= space.in_use + kept + unit; end -= unit) {
            discarded += discard_if_free(end - unit, unit);
            if (discarded >= most)
                return false;
        }
    }
    return true;
}

/*
 * regions.h: the heap's address range, cut into equal regions.
 *
 * A region holds small objects, none of which crosses its end, or part of one large object. Nothing makes
 * a region walkable: there are gaps of stale bytes between objects, and only a mark bitmap says where.
 *
 * More addresses are reserved than the heap's limit, so a collection always has room to copy into and a
 * large object rarely lacks a contiguous run. The lowest free region is always taken, which keeps the
 * memory in use dense. Callers hold the allocation lock or are in a pause.
 */
#pragma once

#include "object/object.h"

constexpr uint32_t REGION_SHIFT = 18;
constexpr size_t REGION_BYTES = (size_t)1 << REGION_SHIFT;
constexpr uint32_t REGION_LIMIT = HEAP_ADDRESS_LIMIT >> REGION_SHIFT;

/* AddressSanitizer describes the heap and the module image in the addresses below 12 GB. */
constexpr uintptr_t HEAP_LOWEST = IS_SANITIZED ? 12 * GIGABYTE : LOW_ADDRESS_LIMIT;

/* What 32-bit references reach, less some room to copy into. */
constexpr size_t LARGEST_HEAP = HEAP_ADDRESS_LIMIT - HEAP_LOWEST - GIGABYTE;

/* An object of more bytes than this has regions of its own, and never moves. */
constexpr size_t SMALL_OBJECT_LIMIT = REGION_BYTES / 2;

typedef enum : uint8_t {
    GENERATION_NONE, /* free, or outside the heap: so null and the immovable objects */
    GENERATION_OLD,
    GENERATION_SPARSE, /* old, and to be evacuated after the marking */
    GENERATION_YOUNG,
    GENERATION_CONDEMNED, /* being evacuated */
} Generation;

/* An address shifted right by REGION_SHIFT; 0 is none. */
typedef uint32_t RegionIndex;
typedef VECTOR(RegionIndex) RegionVector;

typedef struct {
    uint32_t marked_bytes;   /* by the marking in progress; of a large object, nonzero if it is marked */
    uint32_t span;           /* the number of regions of the large object that starts here */
    uint32_t occupied_bytes; /* of an old one: what the last marking found, and what was promoted since */
    uint32_t logged_slots;   /* of a large array: how many were logged one by one since `logged_after` */
    uint8_t logged_after;    /* the low bits of a collection's number */
    uint8_t batch;           /* of a sparse one */
    bool is_popular;         /* too many slots refer into it for it to be evacuated */
    bool is_large;           /* set in each of them */
    bool is_pinned;          /* during a collection */
    bool is_resident;        /* it has been used since its pages were last given back, so it is not zero */
} Region;

typedef struct {
    RegionIndex first;
    RegionIndex end;
    RegionIndex high_water; /* none from here on has ever been used */
    uint32_t in_use;
    uint32_t resident;
    uint32_t limit;     /* MaxHeapSize, or what MaxProcessMemory leaves, in regions */
    RegionVector young; /* a large object is listed by its first */
} RegionSpace;

extern RegionSpace space;
extern Region regions[REGION_LIMIT];
extern Generation generations[REGION_LIMIT];

bool regions_initialize(size_t limit);

/* 0 if there is no such run. The memory is not cleared; `is_zero`, if given, says whether it need be. */
RegionIndex region_take(Generation generation, bool *is_zero);
RegionIndex region_take_large(Generation generation, size_t size, bool *is_zero);

/* Marks this very region, which is free, as holding small old objects. */
void region_claim(RegionIndex index);

/* Both act on all the regions of a large object. */
void region_release(RegionIndex index);
void region_set_generation(RegionIndex index, Generation generation);

/* Gives the system the highest free regions, until `kept` are left. False if it stopped after `most`. */
bool regions_trim(uint32_t kept, uint32_t most);

static inline RegionIndex region_of(const void *address)
{
    return (RegionIndex)((uintptr_t)address >> REGION_SHIFT);
}

static inline uint8_t *region_start(RegionIndex index)
{
    return (uint8_t *)((uintptr_t)index << REGION_SHIFT);
}

static inline uint32_t regions_for(size_t size)
{
    return (uint32_t)((size + REGION_BYTES - 1) >> REGION_SHIFT);
}

/* For `for (index = space.first; index < space.high_water; index = region_next(index))`. */
static inline RegionIndex region_next(RegionIndex index)
{
    return index + (regions[index].span ? regions[index].span : 1);
}

static inline Generation generation_of(Reference reference)
{
    return generations[reference.bits >> (REGION_SHIFT - REFERENCE_SHIFT)];
}

static inline uint32_t regions_free(void)
{
    return space.in_use < space.limit ? space.limit - space.in_use : 0;
}

static inline bool region_is_old(RegionIndex index)
{
    return generations[index] == GENERATION_OLD || generations[index] == GENERATION_SPARSE;
}

static inline bool address_is_young(const void *address)
{
    return generations[region_of(address)] >= GENERATION_YOUNG;
}

/* Part of a region that is handed out from the bottom up. */
typedef struct {
    uint8_t *top;
    uint8_t *end;
} Extent;

/* Counts the lowest huge page that is not yet resident as being so, for the caller to touch. Empty if there
 * is none. */
Extent regions_claim_fresh_page(void);

static inline Extent region_extent(RegionIndex index)
{
    return (Extent){ region_start(index), region_start(index + 1) };
}

static inline size_t extent_size(Extent extent)
{
    return (size_t)(extent.end - extent.top);
}

static inline uint8_t *extent_take(Extent *extent, size_t size)
{
    uint8_t *start = extent->top;
    extent->top += size;
    return start;
}

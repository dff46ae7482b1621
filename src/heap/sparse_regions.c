#include "heap/sparse_regions.h"

#include "base/flags.h"
#include "heap/marking.h"
#include "heap/old_space.h"
#include "heap/store_log.h"

constexpr uint32_t BATCH_LIMIT = 16;
constexpr size_t BATCH_BYTES = 2 * MEGABYTE;

/* A batch that more slots refer to is given up. */
constexpr uint32_t BATCH_SLOTS = 256 * KILOBYTE;

/* Regions are ranked by how many sixteenths of them are occupied. */
constexpr size_t GRADE_BYTES = REGION_BYTES / 16;
constexpr uint32_t SPARSE_GRADES = 9;
constexpr size_t LEAST_GAIN = 8 * MEGABYTE;

typedef struct {
    RegionVector regions;
    SlotVector slots;
    size_t bytes;
} Batch;

static Batch batches[BATCH_LIMIT];
static uint32_t next_batch;
static uint32_t batch_count;
static size_t condemned_bytes;

/* SPARSE_GRADES or more if it is not worth evacuating. */
static uint32_t grade_of(RegionIndex index)
{
    bool is_movable =
        generations[index] == GENERATION_OLD && !regions[index].is_large && !regions[index].is_popular;
    return is_movable ? (uint32_t)(regions[index].occupied_bytes / GRADE_BYTES) : SPARSE_GRADES;
}

static size_t possible_gain(void)
{
    size_t gain = 0;
    for (RegionIndex index = space.first; index < space.high_water; index++)
        gain += grade_of(index) < SPARSE_GRADES ? REGION_BYTES - regions[index].occupied_bytes : 0;
    return gain;
}

bool sparse_regions_are_worthwhile(size_t reserve)
{
    return possible_gain() > reserve + LEAST_GAIN;
}

/* False if the batches are full. */
static bool add_region(RegionIndex index)
{
    size_t batch_bytes = flags.StressGC ? 1 : BATCH_BYTES;
    if (!batch_count || batches[batch_count - 1].bytes >= batch_bytes) {
        if (batch_count == BATCH_LIMIT)
            return false;
        batch_count++;
    }
    Batch *batch = &batches[batch_count - 1];
    VECTOR_APPEND(MEMORY_COLLECTOR, &batch->regions, index);
    batch->bytes += regions[index].occupied_bytes;
    regions[index].batch = (uint8_t)(batch_count - 1);
    generations[index] = GENERATION_SPARSE;
    return true;
}

/* The emptiest first, and of those the highest, so that the heap gets denser. */
static void add_regions(size_t wanted_gain)
{
    size_t gain = 0;
    for (uint32_t grade = 0; grade < SPARSE_GRADES; grade++) {
        for (RegionIndex index = space.high_water; index-- > space.first;) {
            if (grade_of(index) != grade)
                continue;
            if (gain >= wanted_gain || !add_region(index))
                return;
            gain += REGION_BYTES - regions[index].occupied_bytes;
        }
    }
}

void sparse_regions_choose(size_t reserve)
{
    sparse_regions_abandon();
    if (flags.StressGC)
        add_regions(LEAST_GAIN);
    else if (sparse_regions_are_worthwhile(reserve))
        add_regions(possible_gain() - reserve);
    if (batch_count)
        old_space_avoid_sparse_regions();
}

/* The sweep may have freed some of its regions. */
static void dissolve(Batch *batch, Generation generation, RegionVector *changed)
{
    VECTOR_FOR_EACH (index, &batch->regions) {
        if (generations[*index] != GENERATION_SPARSE)
            continue;
        generations[*index] = generation;
        if (changed)
            VECTOR_APPEND(MEMORY_COLLECTOR, changed, *index);
    }
    VECTOR_RELEASE(MEMORY_COLLECTOR, &batch->regions);
    VECTOR_RELEASE(MEMORY_COLLECTOR, &batch->slots);
    batch->bytes = 0;
}

void sparse_regions_abandon(void)
{
    for (; next_batch < batch_count; next_batch++)
        dissolve(&batches[next_batch], GENERATION_OLD, nullptr);
    next_batch = batch_count = 0;
}

bool sparse_regions_exist(void)
{
    return next_batch < batch_count;
}

/* Slots in a batch that is given up would be missing from the later ones' lists, so those go too. */
static void give_up_from(uint32_t first)
{
    while (batch_count > first)
        dissolve(&batches[--batch_count], GENERATION_OLD, nullptr);
}

void sparse_regions_note_slot(Reference *slot, Reference target)
{
    if (generation_of(target) != GENERATION_SPARSE)
        return;
    uint32_t number = regions[region_of(reference_decode(target))].batch;
    if (generations[region_of(slot)] == GENERATION_SPARSE && regions[region_of(slot)].batch <= number)
        return;
    if (batches[number].slots.count < BATCH_SLOTS) {
        VECTOR_APPEND(MEMORY_COLLECTOR, &batches[number].slots, slot);
        return;
    }
    regions[region_of(reference_decode(target))].is_popular = true;
    give_up_from(number);
}

void sparse_regions_forget_dead_slots(void)
{
    for (Batch *batch = batches + next_batch; batch < batches + batch_count; batch++) {
        uint32_t kept = 0;
        VECTOR_FOR_EACH (slot, &batch->slots) {
            if (old_space_holds(*slot))
                batch->slots.items[kept++] = *slot;
        }
        batch->slots.count = kept;
    }
}

bool sparse_regions_condemn_batch(RegionVector *condemned)
{
    if (marking.is_active || !sparse_regions_exist())
        return false;
    Batch *batch = &batches[next_batch++];
    VECTOR_FOR_EACH (slot, &batch->slots)
        VECTOR_APPEND(MEMORY_COLLECTOR, &shared_log.ranges, (SlotRange){ *slot, *slot + 1 });
    uint32_t first = condemned->count;
    dissolve(batch, GENERATION_CONDEMNED, condemned);
    for (uint32_t i = first; i < condemned->count; i++)
        condemned_bytes += regions[condemned->items[i]].occupied_bytes;
    store_log_forget_condemned();
    return true;
}

void sparse_regions_settle_batch(void)
{
    size_t copied = condemned_bytes < old_space.promoted_bytes ? condemned_bytes : old_space.promoted_bytes;
    old_space.promoted_bytes -= copied;
    old_space.live_bytes -= condemned_bytes - copied;
    condemned_bytes = 0;
}

void sparse_regions_each_slot(void (*action)(Reference *slot))
{
    for (const Batch *batch = batches + next_batch; batch < batches + batch_count; batch++) {
        VECTOR_FOR_EACH (slot, &batch->slots)
            action(*slot);
    }
}

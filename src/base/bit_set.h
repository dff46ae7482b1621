/* bit_set.h: sets of small integers, of a size fixed at creation. */
#pragma once

#include "base/arena.h"

typedef struct {
    uint64_t *words;
    uint32_t word_count;
} BitSet;

static inline BitSet bit_set_create(Arena *arena, uint32_t bit_count)
{
    uint32_t word_count = (bit_count + 63) / 64;
    return (BitSet){ ARENA_ARRAY(arena, uint64_t, word_count), word_count };
}

static inline bool bit_set_has(BitSet set, uint32_t bit)
{
    return (set.words[bit / 64] >> (bit % 64)) & 1;
}

static inline void bit_set_add(BitSet set, uint32_t bit)
{
    set.words[bit / 64] |= UINT64_C(1) << (bit % 64);
}

static inline void bit_set_remove(BitSet set, uint32_t bit)
{
    set.words[bit / 64] &= ~(UINT64_C(1) << (bit % 64));
}

static inline void bit_set_clear(BitSet set)
{
    memset(set.words, 0, set.word_count * sizeof(uint64_t));
}

static inline void bit_set_copy(BitSet target, BitSet source)
{
    memcpy(target.words, source.words, target.word_count * sizeof(uint64_t));
}

/* Returns whether `target` grew. */
static inline bool bit_set_add_all(BitSet target, BitSet source)
{
    uint64_t added = 0;
    for (uint32_t i = 0; i < target.word_count; i++) {
        added |= source.words[i] & ~target.words[i];
        target.words[i] |= source.words[i];
    }
    return added != 0;
}

constexpr uint32_t BIT_SET_END = UINT32_MAX;

/* The smallest member that is at least `from`, or BIT_SET_END. */
static inline uint32_t bit_set_next(BitSet set, uint32_t from)
{
    uint64_t mask = UINT64_MAX << (from % 64);
    for (uint32_t i = from / 64; i < set.word_count; i++) {
        if (set.words[i] & mask)
            return i * 64 + (uint32_t)__builtin_ctzll(set.words[i] & mask);
        mask = UINT64_MAX;
    }
    return BIT_SET_END;
}

/* number_map.h: a hash map between numbers, in an arena. Zeroed is empty, and no key is zero. */
#pragma once

#include "base/arena.h"

typedef struct {
    uint64_t key;
    uint64_t value;
} NumberPair;

typedef struct {
    NumberPair *pairs;
    uint32_t capacity;
    uint32_t count;
} NumberMap;

/* Zero if absent. */
uint64_t number_map_get(const NumberMap *map, uint64_t key);
void number_map_put(Arena *arena, NumberMap *map, uint64_t key, uint64_t value);

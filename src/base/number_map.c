#include "base/number_map.h"

constexpr uint32_t FIRST_CAPACITY = 64;

static NumberPair *find_pair(const NumberMap *map, uint64_t key)
{
    uint32_t index = (uint32_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32);
    for (;; index++) {
        NumberPair *pair = &map->pairs[index & (map->capacity - 1)];
        if (!pair->key || pair->key == key)
            return pair;
    }
}

uint64_t number_map_get(const NumberMap *map, uint64_t key)
{
    return map->capacity ? find_pair(map, key)->value : 0;
}

static void grow(Arena *arena, NumberMap *map)
{
    NumberMap old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
    map->pairs = ARENA_ARRAY(arena, NumberPair, map->capacity);
    for (uint32_t i = 0; i < old.capacity; i++) {
        if (old.pairs[i].key)
            *find_pair(map, old.pairs[i].key) = old.pairs[i];
    }
}

void number_map_put(Arena *arena, NumberMap *map, uint64_t key, uint64_t value)
{
    if (map->count >= map->capacity / 4 * 3)
        grow(arena, map);
    NumberPair *pair = find_pair(map, key);
    map->count += !pair->key;
    *pair = (NumberPair){ key, value };
}

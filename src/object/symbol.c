#include "object/symbol.h"

#include "object/metadata.h"

#include <stdatomic.h>

constexpr uint32_t FIRST_SYMBOL_CAPACITY = 1 << 10;

static Mutex table_lock;
static SymbolEntry *table;
static uint32_t capacity;
static uint32_t symbol_count;
static MetadataArena storage;
static const SymbolEntry *archived;
static uint32_t archived_capacity;

static uint64_t mix(uint64_t hash, uint64_t word)
{
    unsigned __int128 product = (unsigned __int128)(hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static uint32_t hash_of(Utf8 utf8)
{
    uint64_t hash = utf8.length;
    uint64_t word = 0;
    if (utf8.length < sizeof word) {
        for (uint32_t i = 0; i < utf8.length; i++)
            word = word << 8 | (uint8_t)utf8.text[i];
        return (uint32_t)mix(hash << 56, word);
    }
    for (uint32_t i = 0; i + sizeof word < utf8.length; i += sizeof word) {
        memcpy(&word, utf8.text + i, sizeof word);
        hash = mix(hash, word);
    }
    memcpy(&word, utf8.text + utf8.length - sizeof word, sizeof word);
    return (uint32_t)mix(hash, word);
}

static void grow_table(void)
{
    uint32_t new_capacity = capacity ? capacity * (capacity < 1 << 16 ? 4 : 2) : FIRST_SYMBOL_CAPACITY;
    SymbolEntry *grown = memory_allocate(MEMORY_SYMBOLS, new_capacity * sizeof *grown);
    for (uint32_t i = 0; i < capacity; i++) {
        if (!table[i].address)
            continue;
        uint32_t slot = table[i].hash & (new_capacity - 1);
        while (grown[slot].address)
            slot = (slot + 1) & (new_capacity - 1);
        grown[slot] = table[i];
    }
    memory_release(MEMORY_SYMBOLS, table, capacity * sizeof *table);
    table = grown;
    capacity = new_capacity;
}

void symbols_adopt(const SymbolEntry *entries, uint32_t entry_count)
{
    CHECK(symbol_count == 0);
    archived = entries;
    archived_capacity = entry_count;
}

/* The symbol's entry, or the empty one where it belongs. */
static uint32_t find_slot(const SymbolEntry *entries, uint32_t entry_count, uint32_t hash, Utf8 utf8)
{
    uint32_t slot = hash & (entry_count - 1);
    for (; entries[slot].address; slot = (slot + 1) & (entry_count - 1)) {
        const Symbol *known = FROM_LOW_ADDRESS(const Symbol, entries[slot].address);
        if (entries[slot].hash == hash && known->length == utf8.length &&
            !memcmp(known->text, utf8.text, utf8.length))
            break;
    }
    return slot;
}

static const Symbol *fill(Symbol *symbol, uint32_t hash, Utf8 utf8)
{
    symbol->hash = hash;
    symbol->length = utf8.length;
    symbol->constant_head[0] = TAG_UTF8;
    symbol->constant_head[1] = (uint8_t)(utf8.length >> 8);
    symbol->constant_head[2] = (uint8_t)utf8.length;
    memcpy(symbol->text, utf8.text, utf8.length);
    return symbol;
}

const Symbol *symbol_intern(Utf8 utf8)
{
    uint32_t hash = hash_of(utf8);
    uint32_t address = archived ? archived[find_slot(archived, archived_capacity, hash, utf8)].address : 0;
    if (address)
        return FROM_LOW_ADDRESS(const Symbol, address);
    HOLD(&table_lock);
    if (symbol_count >= capacity / 4 * 3)
        grow_table();
    uint32_t slot = find_slot(table, capacity, hash, utf8);
    if (table[slot].address)
        return FROM_LOW_ADDRESS(const Symbol, table[slot].address);
    const Symbol *symbol = fill(metadata_allocate_unlocked(&storage, symbol_size(utf8.length)), hash, utf8);
    table[slot] = (SymbolEntry){ hash, low_address(symbol) };
    symbol_count++;
    return symbol;
}

static void find_all_in(const SymbolEntry *entries, uint32_t entry_count, SymbolSearch *searches,
                        uint32_t count)
{
    if (!entries)
        return;
    for (const SymbolSearch *search = searches; search != searches + count; search++) {
        SymbolEntry first = entries[search->hash & (entry_count - 1)];
        __builtin_prefetch(FROM_LOW_ADDRESS(const Symbol, first.hash == search->hash ? first.address : 0));
    }
    for (SymbolSearch *search = searches; search != searches + count; search++) {
        if (!search->found)
            search->found = FROM_LOW_ADDRESS(
                const Symbol, entries[find_slot(entries, entry_count, search->hash, search->text)].address);
    }
}

void symbols_find(SymbolSearch *searches, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        searches[i].hash = hash_of(searches[i].text);
    find_all_in(archived, archived_capacity, searches, count);
    HOLD(&table_lock);
    find_all_in(table, capacity, searches, count);
}

const Symbol *symbol_of(const char *text)
{
    return symbol_intern((Utf8){ text, (uint32_t)strlen(text) });
}

const Symbol *symbol_unique(MetadataArena *arena, const char *text)
{
    Utf8 utf8 = { text, (uint32_t)strlen(text) };
    return fill(metadata_allocate(arena, symbol_size(utf8.length)), hash_of(utf8), utf8);
}

char *symbol_dotted(Arena *arena, const Symbol *symbol)
{
    char *text = arena_copy_text(arena, symbol->text, symbol->length);
    for (char *slash = text; (slash = strchr(slash, '/'));)
        *slash = '.';
    return text;
}

/* A table that has been outgrown is kept, because a reader may still be in it. */
struct SymbolMapTable {
    SymbolMapTable *outgrown;
    uint32_t mask;
    uint32_t count;
    struct {
        _Atomic uint32_t key;
        _Atomic uint32_t value;
    } entries[];
};

static uint32_t find_entry(const SymbolMapTable *entries, const Symbol *key)
{
    uint32_t slot = key->hash & entries->mask;
    for (uint32_t found; (found = entries->entries[slot].key) && found != low_address(key);)
        slot = (slot + 1) & entries->mask;
    return slot;
}

uint32_t symbol_map_get(const SymbolMap *map, const Symbol *key)
{
    const SymbolMapTable *entries = map->table;
    if (!entries)
        return 0;
    uint32_t slot = find_entry(entries, key);
    return entries->entries[slot].key == low_address(key) ? entries->entries[slot].value : 0;
}

static void put_entry(SymbolMapTable *entries, const Symbol *key, uint32_t value)
{
    uint32_t slot = find_entry(entries, key);
    entries->count += !entries->entries[slot].key;
    atomic_store_explicit(&entries->entries[slot].value, value, memory_order_release);
    atomic_store_explicit(&entries->entries[slot].key, low_address(key), memory_order_release);
}

void symbol_map_put(SymbolMap *map, const Symbol *key, uint32_t value)
{
    SymbolMapTable *old = map->table;
    if (!old || old->count > old->mask / 3 * 2) {
        uint32_t size = old ? (old->mask + 1) * 4 : 16;
        SymbolMapTable *grown =
            memory_allocate(MEMORY_SYMBOLS, sizeof *grown + size * sizeof grown->entries[0]);
        grown->outgrown = old;
        grown->mask = size - 1;
        for (uint32_t i = 0; old && i <= old->mask; i++) {
            if (old->entries[i].key)
                put_entry(grown, FROM_LOW_ADDRESS(const Symbol, old->entries[i].key), old->entries[i].value);
        }
        map->table = grown;
    }
    put_entry(map->table, key, value);
}

void symbol_map_release(SymbolMap *map)
{
    for (SymbolMapTable *entries = map->table, *outgrown; entries; entries = outgrown) {
        outgrown = entries->outgrown;
        memory_release(MEMORY_SYMBOLS, entries,
                       sizeof *entries + (entries->mask + 1) * sizeof entries->entries[0]);
    }
    map->table = nullptr;
}

uint32_t symbol_map_next(const SymbolMap *map, uint32_t *position)
{
    const SymbolMapTable *entries = map->table;
    while (entries && *position <= entries->mask) {
        uint32_t value = entries->entries[(*position)++].value;
        if (value)
            return value;
    }
    return 0;
}

size_t symbol_map_size(const SymbolMap *map)
{
    const SymbolMapTable *entries = map->table;
    return entries ? sizeof *entries + (entries->mask + 1) * sizeof entries->entries[0] : 0;
}

void symbol_map_copy(const SymbolMap *map, SymbolMapTable *copy)
{
    if (!map->table)
        return;
    memcpy(copy, map->table, symbol_map_size(map));
    copy->outgrown = nullptr;
}

/* symbol.h: interned names and descriptors in modified UTF-8. Equal symbols are the same pointer. */
#pragma once

#include "classfile/class_file.h"
#include "object/metadata.h"

typedef struct {
    uint32_t hash;
    uint32_t length;
    uint8_t constant_head[3]; /* with the text, a class file's constant; see packed_file.h */
    char text[];              /* terminated */
} Symbol;

static inline size_t symbol_size(uint32_t length)
{
    return offsetof(Symbol, text) + length + 1;
}

/* The hash is kept beside the address so that probing and growing touch no symbol. */
typedef struct {
    uint32_t hash;
    uint32_t address;
} SymbolEntry;

/* Before the first is interned: the archive's table, which is probed linearly and is never full. */
void symbols_adopt(const SymbolEntry *entries, uint32_t entry_count);

const Symbol *symbol_intern(Utf8 utf8);
const Symbol *symbol_of(const char *text);

typedef struct {
    Utf8 text;
    const Symbol *found; /* null if it was never interned */
    uint32_t hash;
} SymbolSearch;

/* Many at once, so that their cache misses overlap. */
void symbols_find(SymbolSearch *searches, uint32_t count);

/* For a name that is never looked up, so that it goes when its arena does. It equals no other symbol. */
const Symbol *symbol_unique(MetadataArena *arena, const char *text);

static inline bool symbol_is(const Symbol *symbol, const char *text)
{
    return symbol->length == strlen(text) && memcmp(symbol->text, text, strlen(text)) == 0;
}

/* The name with dots for slashes, as Java prints it. */
char *symbol_dotted(Arena *arena, const Symbol *symbol);

/* A map from symbols to metadata. Zeroed is empty. Readers need no lock; writers exclude each other. */
typedef struct SymbolMapTable SymbolMapTable;

typedef struct {
    SymbolMapTable *_Atomic table;
} SymbolMap;

/* 0 if absent. */
uint32_t symbol_map_get(const SymbolMap *map, const Symbol *key);
void symbol_map_put(SymbolMap *map, const Symbol *key, uint32_t value);
void symbol_map_release(SymbolMap *map);

/* The values in no particular order, and then 0. `position` starts at 0. */
uint32_t symbol_map_next(const SymbolMap *map, uint32_t *position);

/* For the archive. The size is 0 if the map is empty. */
size_t symbol_map_size(const SymbolMap *map);
void symbol_map_copy(const SymbolMap *map, SymbolMapTable *copy);

/* map.h: an archive as text, with every byte named; and how two differ. Needs no VM. */
#pragma once

#include "archive/file.h"

#include <stdio.h>

typedef struct {
    ArchiveFile file;
    IndexHead head;
    const IndexItem *items;
    const IndexLayout *layouts;
    const IndexField *fields;
    const char *text;
} IndexedArchive;

/* Needs a sound header and index; the other regions may be damaged. Returns a complaint, or null. */
const char *indexed_archive_open(Arena *arena, const char *path, IndexedArchive *archive);

/* Embed one as the first member of a struct to give it state. */
typedef struct LineSink {
    void (*take)(struct LineSink *self, const char *line);
} LineSink;

constexpr uint32_t MAP_WORD_BYTES = 8;
constexpr uint32_t MAP_ROW_WORDS = 4;
constexpr uint32_t MAP_ROW_BYTES = MAP_WORD_BYTES * MAP_ROW_WORDS;

void archive_map_write(const IndexedArchive *archive, LineSink *sink);

/* The bytes between two regions are in no item of the index. They are shown as one more. */
typedef struct {
    const char *region;
    const char *kind;
    const char *name;
    const IndexLayout *layout; /* null for such padding */
    uint32_t offset;
    uint32_t size;
    uint64_t line; /* of its heading, from 1; its rows follow */
} MapItem;

typedef struct {
    const IndexedArchive *archive;
    MapItem item;
    uint32_t next_item;
    uint32_t next_region;
    bool starts_region; /* then the line before the item's is the region's */
} MapCursor;

/* Start from { archive }. False after the last item. */
bool map_cursor_advance(MapCursor *cursor);
void map_write_item(const MapCursor *cursor, LineSink *sink);

/* Null if no field of the item holds the byte. `element` is negative unless the byte is in an element. */
const IndexField *map_item_field(const IndexedArchive *archive, const MapItem *item, uint32_t offset,
                                 int64_t *element);

/* False if a region is damaged. */
bool archive_print_summary(const IndexedArchive *archive, FILE *output);

/* False if there is none. */
bool archive_print_difference(const IndexedArchive *first, const IndexedArchive *second, FILE *output);

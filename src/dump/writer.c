/* writer.c: finishes an archive with its directory, index and header, and writes the file. */
#include "archive/file.h"
#include "base/atomic_file.h"
#include "dump/draft.h"

#include <errno.h>

STRUCT_LAYOUT(header_layout, "Header", ArchiveHeader, MEMBER(ArchiveHeader, magic),
              MEMBER(ArchiveHeader, version), MEMBER(ArchiveHeader, cpu_features),
              MEMBER(ArchiveHeader, build), MEMBER(ArchiveHeader, jdk),
              DERIVED_MEMBER(ArchiveHeader, file_size), DERIVED_MEMBER(ArchiveHeader, regions),
              DERIVED_MEMBER(ArchiveHeader, checksum));
STRUCT_LAYOUT(directory_layout, "Directory", DirectoryEntry, DERIVED_MEMBER(DirectoryEntry, key),
              DERIVED_MEMBER(DirectoryEntry, checksum), DERIVED_MEMBER(DirectoryEntry, offset),
              DERIVED_MEMBER(DirectoryEntry, size));
STRUCT_LAYOUT(index_head_layout, "IndexHead", IndexHead, MEMBER(IndexHead, item_count),
              MEMBER(IndexHead, layout_count), MEMBER(IndexHead, field_count), MEMBER(IndexHead, text_size));
STRUCT_LAYOUT(index_item_layout, "IndexItems", IndexItem, MEMBER(IndexItem, offset), MEMBER(IndexItem, size),
              MEMBER(IndexItem, layout), MEMBER(IndexItem, name));
STRUCT_LAYOUT(index_layout_layout, "IndexLayouts", IndexLayout, MEMBER(IndexLayout, name),
              MEMBER(IndexLayout, first_field), MEMBER(IndexLayout, field_count),
              MEMBER(IndexLayout, elements_start), MEMBER(IndexLayout, element_size));
STRUCT_LAYOUT(index_field_layout, "IndexFields", IndexField, MEMBER(IndexField, offset),
              MEMBER(IndexField, name), MEMBER(IndexField, size), MEMBER(IndexField, is_derived));
ARRAY_LAYOUT(index_text_layout, "IndexText", char);

static const Layout *const index_parts[] = { &index_head_layout, &index_item_layout, &index_layout_layout,
                                             &index_field_layout, &index_text_layout };

typedef struct {
    Arena *arena;
    VECTOR(IndexItem) items;
    VECTOR(IndexLayout) layouts;
    VECTOR(IndexField) fields;
    ByteWriter text;
    NumberMap layout_numbers; /* by address, plus one */
    NumberMap name_offsets;   /* by fingerprint, plus one */
} Index;

static void add_directory(Draft *draft)
{
    uint32_t capacity = 1;
    while (capacity <= draft->records.count / 2 * 3 + 1)
        capacity *= 2;
    DirectoryEntry *entries =
        draft_add(draft, ARCHIVE_DIRECTORY, &directory_layout, "", capacity * sizeof *entries);
    VECTOR_FOR_EACH (record, &draft->records) {
        uint32_t index = record->key & (capacity - 1);
        while (entries[index].key)
            index = (index + 1) & (capacity - 1);
        entries[index] = *record;
    }
}

static uint32_t name_offset(Index *index, const char *name)
{
    Fingerprint key = fingerprint_of(name, strlen(name));
    if (!number_map_get(&index->name_offsets, key)) {
        number_map_put(index->arena, &index->name_offsets, key, index->text.bytes.count + 1);
        writer_append(&index->text, name, strlen(name) + 1);
    }
    return (uint32_t)number_map_get(&index->name_offsets, key) - 1;
}

static uint32_t layout_number(Index *index, const Layout *layout)
{
    uint64_t known = number_map_get(&index->layout_numbers, (uintptr_t)layout);
    if (known)
        return (uint32_t)known - 1;
    VECTOR_PUSH(index->arena, &index->layouts,
                { name_offset(index, layout->name), index->fields.count, layout->field_count,
                  layout->elements_start, layout->element_size });
    for (const FieldLayout *field = layout->fields; field != layout->fields + layout->field_count; field++)
        VECTOR_PUSH(index->arena, &index->fields,
                    { field->offset, name_offset(index, field->name), field->size, field->is_derived });
    number_map_put(index->arena, &index->layout_numbers, (uintptr_t)layout, index->layouts.count);
    return index->layouts.count - 1;
}

static void index_item(Index *index, const Item *item, uint32_t region_offset)
{
    uint32_t layout = layout_number(index, item->layout);
    VECTOR_PUSH(index->arena, &index->items,
                { region_offset + item->offset, item->size, layout, name_offset(index, item->name) });
}

/* The index lists its own parts, whose sizes are known once their names and layouts are in it. */
static void add_index(Draft *draft, const ArchiveHeader *header)
{
    Index index = { .arena = &draft->arena, .text.arena = &draft->arena };
    index_item(&index, &(Item){ &header_layout, "", 0, sizeof *header }, 0);
    for (uint32_t region = 0; region < ARCHIVE_INDEX; region++) {
        VECTOR_FOR_EACH (item, &draft->regions[region].items)
            index_item(&index, item, header->regions[region].offset);
    }
    for (size_t i = 0; i < COUNT_OF(index_parts); i++)
        layout_number(&index, index_parts[i]);
    IndexHead head = { index.items.count + COUNT_OF(index_parts), index.layouts.count, index.fields.count,
                       index.text.bytes.count };
    size_t sizes[] = { sizeof head, head.item_count * sizeof(IndexItem),
                       head.layout_count * sizeof(IndexLayout), head.field_count * sizeof(IndexField),
                       head.text_size };
    uint8_t *places[COUNT_OF(index_parts)];
    for (size_t i = 0; i < COUNT_OF(index_parts); i++) {
        places[i] = draft_add(draft, ARCHIVE_INDEX, index_parts[i], "", sizes[i]);
        index_item(&index, &VECTOR_LAST(&draft->regions[ARCHIVE_INDEX].items),
                   header->regions[ARCHIVE_INDEX].offset);
    }
    const void *parts[] = { &head, index.items.items, index.layouts.items, index.fields.items,
                            index.text.bytes.items };
    for (size_t i = 0; i < COUNT_OF(index_parts); i++)
        memcpy(places[i], parts[i], sizes[i]);
}

static bool is_described(const Layout *layout, uint32_t offset)
{
    if (layout->element_size && layout->elements_start && offset >= layout->elements_start)
        return true;
    if (layout->element_size && !layout->elements_start)
        offset %= layout->element_size;
    for (const FieldLayout *field = layout->fields; field != layout->fields + layout->field_count; field++) {
        if (offset - field->offset < field->size)
            return true;
    }
    return false;
}

/* This catches a member that was added to a struct but not to its layout, and so perhaps not relocated. */
static void check_layouts(const RegionDraft *region)
{
    VECTOR_FOR_EACH (item, &region->items) {
        for (uint32_t offset = 0; item->layout->field_count && offset < item->size; offset++) {
            if (region->start[item->offset + offset] && !is_described(item->layout, offset))
                FATAL("byte %u of %s %s is not zero, and its layout in src/dump does not name it", offset,
                      item->layout->name, item->name);
        }
    }
}

static ArchiveHeader finish(Draft *draft, Fingerprint jdk, uint32_t cpu_features)
{
    ArchiveHeader header = { .version = ARCHIVE_VERSION,
                             .cpu_features = cpu_features,
                             .build = fingerprint_of_build(),
                             .jdk = jdk,
                             .file_size = sizeof header };
    memcpy(header.magic, ARCHIVE_MAGIC, sizeof header.magic);
    add_directory(draft);
    for (uint32_t i = 0; i < ARCHIVE_REGION_COUNT; i++) {
        const RegionDraft *region = &draft->regions[i];
        RegionPlace *place = &header.regions[i];
        place->offset = (uint32_t)align_up(header.file_size, PAGE_BYTES);
        if (i == ARCHIVE_INDEX)
            add_index(draft, &header);
        check_layouts(region);
        place->size = region->size;
        place->checksum = fingerprint_of(region->start, region->size);
        header.file_size = place->offset + place->size;
    }
    header.checksum = archive_header_checksum(&header);
    return header;
}

int draft_write(Draft *draft, const char *path, Fingerprint jdk, uint32_t cpu_features)
{
    ArchiveHeader header = finish(draft, jdk, cpu_features);
    AtomicFile file = atomic_file_begin(&draft->arena, path);
    if (!file.stream)
        return errno;
    fwrite(&header, sizeof header, 1, file.stream);
    for (uint32_t i = 0; i < ARCHIVE_REGION_COUNT; i++) {
        fseek(file.stream, header.regions[i].offset, SEEK_SET);
        fwrite(draft->regions[i].start, 1, header.regions[i].size, file.stream);
    }
    return atomic_file_commit(file);
}

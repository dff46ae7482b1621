#include "archive/map.h"

#include <ctype.h>

constexpr size_t LINE_BYTES = 1024;

static bool items_are_sound(const IndexedArchive *archive)
{
    uint64_t end = 0;
    for (const IndexItem *item = archive->items; item != archive->items + archive->head.item_count; item++) {
        if (item->offset < end || !item->size || (item->offset | item->size) % MAP_WORD_BYTES ||
            item->layout >= archive->head.layout_count || item->name >= archive->head.text_size)
            return false;
        end = (uint64_t)item->offset + item->size;
    }
    return end == archive->file.bytes.length;
}

static bool layouts_are_sound(const IndexedArchive *archive)
{
    const IndexHead *head = &archive->head;
    for (const IndexLayout *layout = archive->layouts; layout != archive->layouts + head->layout_count;
         layout++) {
        if (layout->name >= head->text_size ||
            (uint64_t)layout->first_field + layout->field_count > head->field_count)
            return false;
    }
    for (uint32_t i = 0; i < head->field_count; i++) {
        if (archive->fields[i].name >= head->text_size)
            return false;
    }
    return head->text_size && !archive->text[head->text_size - 1];
}

static bool read_index(IndexedArchive *archive)
{
    Bytes index = archive_file_region(&archive->file, ARCHIVE_INDEX);
    if (index.length < sizeof archive->head)
        return false;
    IndexHead head = archive->head = *(const IndexHead *)index.data;
    size_t layouts = sizeof head + align_up(head.item_count * sizeof(IndexItem), MAP_WORD_BYTES);
    size_t fields = layouts + align_up(head.layout_count * sizeof(IndexLayout), MAP_WORD_BYTES);
    size_t text = fields + align_up(head.field_count * sizeof(IndexField), MAP_WORD_BYTES);
    if (text + head.text_size > index.length)
        return false;
    archive->items = (const IndexItem *)(index.data + sizeof head);
    archive->layouts = (const IndexLayout *)(index.data + layouts);
    archive->fields = (const IndexField *)(index.data + fields);
    archive->text = (const char *)index.data + text;
    return items_are_sound(archive) && layouts_are_sound(archive);
}

const char *indexed_archive_open(Arena *arena, const char *path, IndexedArchive *archive)
{
    const char *complaint = archive_file_open(arena, path, &archive->file);
    archive_file_close_descriptor(&archive->file);
    if (complaint)
        return complaint;
    return read_index(archive) ? nullptr : "its index is damaged";
}

static uint32_t row_count(uint32_t size)
{
    return (size + MAP_ROW_BYTES - 1) / MAP_ROW_BYTES;
}

/* Passes over the regions that start here. All but the last of them are empty. */
static void enter_regions(MapCursor *cursor)
{
    const RegionPlace *places = cursor->archive->file.header.regions;
    cursor->starts_region = cursor->item.offset == 0;
    if (cursor->starts_region)
        cursor->item.region = "header";
    for (; cursor->next_region < ARCHIVE_REGION_COUNT &&
           places[cursor->next_region].offset <= cursor->item.offset;
         cursor->next_region++) {
        cursor->item.region = archive_region_name((ArchiveRegion)cursor->next_region);
        cursor->starts_region = true;
    }
}

bool map_cursor_advance(MapCursor *cursor)
{
    const IndexedArchive *archive = cursor->archive;
    MapItem *item = &cursor->item;
    if (cursor->next_item == archive->head.item_count)
        return false;
    item->line += row_count(item->size) + 1;
    item->offset += item->size;
    enter_regions(cursor);
    item->line += cursor->starts_region;
    const IndexItem *next = &archive->items[cursor->next_item];
    bool is_padding = next->offset > item->offset;
    item->layout = is_padding ? nullptr : &archive->layouts[next->layout];
    item->kind = is_padding ? "Padding" : archive->text + item->layout->name;
    item->name = is_padding ? "" : archive->text + next->name;
    item->size = is_padding ? next->offset - item->offset : next->size;
    cursor->next_item += !is_padding;
    return true;
}

const IndexField *map_item_field(const IndexedArchive *archive, const MapItem *item, uint32_t offset,
                                 int64_t *element)
{
    const IndexLayout *layout = item->layout;
    offset -= item->offset;
    *element = -1;
    if (!layout)
        return nullptr;
    if (layout->element_size && offset >= layout->elements_start) {
        bool is_alone = layout->field_count && !layout->elements_start &&
                        item->size == align_up(layout->element_size, MAP_WORD_BYTES);
        *element = is_alone ? -1 : (int64_t)((offset - layout->elements_start) / layout->element_size);
        if (layout->elements_start)
            return nullptr;
        offset %= layout->element_size;
    }
    const IndexField *fields = archive->fields + layout->first_field;
    for (const IndexField *field = fields; field != fields + layout->field_count; field++) {
        if (offset - field->offset < field->size)
            return field;
    }
    return nullptr;
}

static void write_region_line(const MapCursor *cursor, LineSink *sink)
{
    const ArchiveHeader *header = &cursor->archive->file.header;
    uint32_t start = cursor->item.offset;
    uint64_t end = cursor->next_region < ARCHIVE_REGION_COUNT ? header->regions[cursor->next_region].offset
                                                              : header->file_size;
    char line[LINE_BYTES];
    int length = snprintf(line, sizeof line, "[%s 0x%08x - 0x%08lx %lu bytes]", cursor->item.region, start,
                          end, end - start);
    if (cursor->next_region && cursor->next_region <= SNAPSHOT_REGION_COUNT)
        snprintf(line + length, sizeof line - (size_t)length, " mapped at 0x%08lx",
                 (uintptr_t)snapshot_region_start(cursor->next_region - 1));
    sink->take(sink, line);
}

/* A class may have any character in its name, and the map has one line for it. */
static void write_heading(const MapItem *item, LineSink *sink)
{
    char line[LINE_BYTES];
    snprintf(line, sizeof line, "0x%08x: @@ %s %u%s%s", item->offset, item->kind, item->size,
             *item->name ? " " : "", item->name);
    for (char *each = line; *each; each++)
        *each = (char)(iscntrl((uint8_t)*each) ? '?' : *each);
    sink->take(sink, line);
}

static void write_row(const uint8_t *file, uint32_t offset, uint32_t size, LineSink *sink)
{
    char line[LINE_BYTES];
    char *end = line + sprintf(line, "0x%08x:  ", offset);
    for (uint32_t at = 0; at < MAP_ROW_BYTES; at += MAP_WORD_BYTES)
        end += at < size ? sprintf(end, " %016lx", *(const uint64_t *)(file + offset + at))
                         : sprintf(end, " %16s", "");
    end = stpcpy(end, "   ");
    for (const uint8_t *byte = file + offset; byte != file + offset + size; byte++)
        *end++ = (char)(*byte >= ' ' && *byte <= '~' ? *byte : '.');
    *end = '\0';
    sink->take(sink, line);
}

void map_write_item(const MapCursor *cursor, LineSink *sink)
{
    const MapItem *item = &cursor->item;
    if (cursor->starts_region)
        write_region_line(cursor, sink);
    write_heading(item, sink);
    for (uint32_t done = 0; done < item->size; done += MAP_ROW_BYTES)
        write_row(cursor->archive->file.bytes.data, item->offset + done,
                  item->size - done < MAP_ROW_BYTES ? item->size - done : MAP_ROW_BYTES, sink);
}

void archive_map_write(const IndexedArchive *archive, LineSink *sink)
{
    for (MapCursor cursor = { .archive = archive }; map_cursor_advance(&cursor);)
        map_write_item(&cursor, sink);
}

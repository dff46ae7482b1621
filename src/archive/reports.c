/* reports.c: the summary of one archive, and the differences between two. */
#include "archive/map.h"
#include "compiler/compilation.h"

constexpr uint64_t CONTEXT_LINES = 3;
constexpr uint64_t NO_BYTE = UINT64_MAX;

typedef struct {
    const char *kind;
    uint64_t items;
    uint64_t bytes;
} Tally;

typedef VECTOR(Tally) Tallies;

static Tally *tally_for(Arena *arena, Tallies *tallies, const char *kind)
{
    VECTOR_FOR_EACH (tally, tallies) {
        if (strcmp(tally->kind, kind) == 0)
            return tally;
    }
    VECTOR_PUSH(arena, tallies, { .kind = kind });
    return &VECTOR_LAST(tallies);
}

static void print_tallies(const Tallies *tallies, FILE *output)
{
    VECTOR_FOR_EACH (tally, tallies)
        fprintf(output, "  %-20s %9lu items %11lu bytes\n", tally->kind, tally->items, tally->bytes);
}

bool archive_print_summary(const IndexedArchive *archive, FILE *output)
{
    SCRATCH_ARENA(scratch);
    const ArchiveHeader *header = &archive->file.header;
    bool is_sound = true;
    fprintf(output, "format     version %u\nsize       %lu bytes\nbuild      %016lx\nJDK        %016lx\n",
            header->version, header->file_size, header->build, header->jdk);
    fprintf(output, "processor  %s\nregions\n", cpu_features_text(&scratch, header->cpu_features));
    for (ArchiveRegion region = 0; region < ARCHIVE_REGION_COUNT; region++) {
        bool is_whole = archive_file_region_is_sound(&archive->file, region);
        fprintf(output, "  %-20s %11u bytes%s\n", archive_region_name(region), header->regions[region].size,
                is_whole ? "" : "  DAMAGED");
        is_sound &= is_whole;
    }
    Tallies tallies = {};
    for (MapCursor cursor = { .archive = archive }; map_cursor_advance(&cursor);) {
        Tally *tally = tally_for(&scratch, &tallies, cursor.item.kind);
        tally->items++;
        tally->bytes += cursor.item.size;
    }
    fputs("contents\n", output);
    print_tallies(&tallies, output);
    return is_sound;
}

/* ---- Differences. Bytes at equal offsets are compared, and named by the shorter archive's index. ---- */

typedef struct {
    uint64_t first; /* that does not merely follow from another */
    uint64_t first_derived;
    Tallies tallies;
} Differences;

static void compare_item(Arena *arena, const MapCursor *cursor, const uint8_t *other, Differences *found)
{
    const MapItem *item = &cursor->item;
    const uint8_t *own = cursor->archive->file.bytes.data;
    if (memcmp(own + item->offset, other + item->offset, item->size) == 0)
        return;
    Tally *tally = tally_for(arena, &found->tallies, item->kind);
    tally->items++;
    for (uint32_t offset = item->offset; offset < item->offset + item->size; offset++) {
        if (own[offset] == other[offset])
            continue;
        tally->bytes++;
        if (found->first != NO_BYTE)
            continue;
        int64_t element = 0;
        const IndexField *field = map_item_field(cursor->archive, item, offset, &element);
        if (!field || !field->is_derived)
            found->first = offset;
        else if (found->first_derived == NO_BYTE)
            found->first_derived = offset;
    }
}

static MapCursor cursor_at(const IndexedArchive *archive, uint64_t offset)
{
    MapCursor cursor = { .archive = archive };
    while (map_cursor_advance(&cursor) && offset >= (uint64_t)cursor.item.offset + cursor.item.size) {
    }
    return cursor;
}

static uint64_t line_of(const MapItem *item, uint64_t offset)
{
    return item->line + 1 + (offset - item->offset) / MAP_ROW_BYTES;
}

typedef struct {
    LineSink sink;
    FILE *output;
    uint64_t line;
    uint64_t marked;
} Excerpt;

static void take_if_near(LineSink *self, const char *line)
{
    Excerpt *excerpt = (Excerpt *)self;
    if (excerpt->line + CONTEXT_LINES >= excerpt->marked && excerpt->line <= excerpt->marked + CONTEXT_LINES)
        fprintf(excerpt->output, "%s %8lu  %s\n", excerpt->line == excerpt->marked ? ">>" : "  ",
                excerpt->line, line);
    excerpt->line++;
}

static void print_excerpt(const IndexedArchive *archive, uint64_t offset, FILE *output)
{
    MapCursor at = cursor_at(archive, offset);
    Excerpt excerpt = { { take_if_near }, output, 0, line_of(&at.item, offset) };
    fprintf(output, "\n%s: region %s, item %s%s%s at 0x%08x\n", archive->file.path, at.item.region,
            at.item.kind, *at.item.name ? " " : "", at.item.name, at.item.offset);
    for (MapCursor cursor = { .archive = archive };
         map_cursor_advance(&cursor) && cursor.item.line <= excerpt.marked + CONTEXT_LINES + 1;) {
        excerpt.line = cursor.item.line - cursor.starts_region;
        if (line_of(&cursor.item, cursor.item.offset + cursor.item.size) + CONTEXT_LINES >= excerpt.marked)
            map_write_item(&cursor, &excerpt.sink);
    }
}

static void print_field(const IndexedArchive *archive, const MapItem *item, uint64_t offset, FILE *output)
{
    int64_t element = 0;
    const IndexField *field = map_item_field(archive, item, (uint32_t)offset, &element);
    fprintf(output, "Field: %s", item->kind);
    if (element >= 0)
        fprintf(output, "[%ld]", element);
    if (field)
        fprintf(output, ".%s", archive->text + field->name);
    fprintf(output, "%s%s%s\n", *item->name ? " of " : "", item->name,
            field || element >= 0 ? "" : " (unused byte)");
}

static void print_first(const IndexedArchive *first, const IndexedArchive *second, uint64_t offset,
                        FILE *output)
{
    MapItem item = cursor_at(first, offset).item;
    uint64_t word = align_down(offset, MAP_WORD_BYTES);
    print_excerpt(first, offset, output);
    print_excerpt(second, offset, output);
    fprintf(output, "\nByte #%lu at line #%lu word #%lu:\n", offset, line_of(&item, offset),
            (offset - item.offset) % MAP_ROW_BYTES / MAP_WORD_BYTES + 1);
    fprintf(output, "  %016lx  %s\n", *(const uint64_t *)(first->file.bytes.data + word), first->file.path);
    fprintf(output, "  %016lx  %s\n", *(const uint64_t *)(second->file.bytes.data + word), second->file.path);
    print_field(first, &item, offset, output);
}

bool archive_print_difference(const IndexedArchive *first, const IndexedArchive *second, FILE *output)
{
    SCRATCH_ARENA(scratch);
    bool is_first_shorter = first->file.bytes.length <= second->file.bytes.length;
    const IndexedArchive *shorter = is_first_shorter ? first : second;
    const IndexedArchive *longer = is_first_shorter ? second : first;
    Differences found = { NO_BYTE, NO_BYTE, {} };
    for (MapCursor cursor = { .archive = shorter }; map_cursor_advance(&cursor);)
        compare_item(&scratch, &cursor, longer->file.bytes.data, &found);
    if (!found.tallies.count)
        return false;
    fprintf(output, "The archives differ. They have %zu and %zu bytes.\n", first->file.bytes.length,
            second->file.bytes.length);
    print_first(first, second, found.first != NO_BYTE ? found.first : found.first_derived, output);
    fputs("\nAll differences, by kind:\n", output);
    print_tallies(&found.tallies, output);
    return true;
}

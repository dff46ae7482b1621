#include "object/packed_file.h"

#include <stdatomic.h>

constexpr uint32_t HEADER_BYTES = 10;
constexpr uint32_t CLASS_FILE_MAGIC = 0xcafebabe;

/* Shorter text is not worth a search. */
constexpr uint32_t SHORTEST_SOUGHT = 14;

/* With its tag. */
static uint32_t constant_size(const ClassFile *file, uint32_t index)
{
    switch (constant_tag(file, index)) {
    case TAG_UNUSABLE:
        return 0;
    case TAG_UTF8:
        return 3 + constant_first(file, index);
    case TAG_CLASS:
    case TAG_STRING:
    case TAG_METHOD_TYPE:
        return 3;
    case TAG_METHOD_HANDLE:
        return 4;
    case TAG_LONG:
    case TAG_DOUBLE:
        return 9;
    default:
        return 5;
    }
}

/* No symbol is made here, because symbols outlive classes that are unloaded. */
static void resolve_known_text(Arena *scratch, Class *class)
{
    const ClassFile *file = &class->file;
    SymbolSearch *searches = ARENA_ARRAY(scratch, SymbolSearch, file->constant_count);
    uint16_t *indexes = ARENA_ARRAY(scratch, uint16_t, file->constant_count);
    uint32_t count = 0;
    for (uint16_t index = 1; index < file->constant_count; index++) {
        if (constant_tag(file, index) == TAG_UTF8 && constant_first(file, index) >= SHORTEST_SOUGHT &&
            !atomic_load_explicit(&class->resolved[index], memory_order_relaxed)) {
            indexes[count] = index;
            searches[count++].text = constant_utf8(file, index);
        }
    }
    symbols_find(searches, count);
    for (uint32_t i = 0; i < count; i++)
        atomic_store_explicit(&class->resolved[indexes[i]], low_address(searches[i].found),
                              memory_order_relaxed);
}

static const Symbol *symbol_at(const Class *class, uint32_t index)
{
    uint32_t address = atomic_load_explicit(&class->resolved[index], memory_order_relaxed);
    return constant_tag(&class->file, index) == TAG_UTF8 ? FROM_LOW_ADDRESS(const Symbol, address) : nullptr;
}

void class_pack_file(Arena *scratch, Class *class, uint32_t constants_end)
{
    const ClassFile *file = &class->file;
    MetadataArena *metadata = &class->group->metadata;
    resolve_known_text(scratch, class);
    uint32_t left_out = HEADER_BYTES;
    for (uint32_t index = 1; index < file->constant_count; index++)
        left_out += symbol_at(class, index) ? constant_size(file, index) : 0;

    /* An offset of 0 means no constant. Symbols are at even addresses, so the origin is made odd. */
    uint32_t padding = left_out % 2 == 0;
    uint8_t *next = METADATA_ARRAY(metadata, uint8_t, padding + file->length - left_out) + padding;
    uint32_t origin = low_address(next) - left_out;
    uint32_t *offsets = METADATA_ARRAY(metadata, uint32_t, file->constant_count);
    for (uint32_t index = 1; index < file->constant_count; index++) {
        const Symbol *symbol = symbol_at(class, index);
        uint32_t size = constant_size(file, index);
        if (symbol) {
            offsets[index] = low_address(symbol->constant_head) - origin;
        } else if (size) {
            offsets[index] = low_address(memcpy(next, constant_entry(file, index), size)) - origin;
            next += size;
        }
    }
    memcpy(next, file->bytes + constants_end, file->length - constants_end);
    class->file.bytes = FROM_LOW_ADDRESS(const uint8_t, origin);
    class->file.constant_offsets = offsets;
    class->file.is_packed = true;
}

Bytes class_file_whole(Arena *arena, const ClassFile *file)
{
    if (!file->is_packed)
        return (Bytes){ file->bytes, file->length };
    const uint16_t header[] = { CLASS_FILE_MAGIC >> 16, CLASS_FILE_MAGIC & UINT16_MAX, file->minor_version,
                                file->major_version, file->constant_count };
    uint8_t *whole = ARENA_ARRAY(arena, uint8_t, file->length);
    uint32_t done = 0;
    for (size_t i = 0; i < COUNT_OF(header); i++) {
        whole[done++] = (uint8_t)(header[i] >> 8);
        whole[done++] = (uint8_t)header[i];
    }
    for (uint32_t index = 1; index < file->constant_count; index++) {
        memcpy(whole + done, constant_entry(file, index), constant_size(file, index));
        done += constant_size(file, index);
    }
    memcpy(whole + done, file->bytes + done, file->length - done);
    return (Bytes){ whole, file->length };
}

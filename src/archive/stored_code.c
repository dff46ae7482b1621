/* stored_code.c: compiled code as bytes. Its tables are mostly small numbers, so each takes a byte or two. */
#include "archive/stored_code.h"

typedef struct {
    uint8_t offset;
    uint8_t size;
} Column;

#define COLUMN(member) { offsetof(Row, member), sizeof(((Row *)nullptr)->member) }

/* Whoever writes an archive checks that these lose nothing. */
#define STORED_TABLES(X)                                                                                \
    X(relocations, COLUMN(offset), COLUMN(subject), COLUMN(kind))                                       \
    X(sites, COLUMN(offset), COLUMN(scope), COLUMN(landing_pad), COLUMN(lock_list), COLUMN(first_root), \
      COLUMN(root_count), COLUMN(resumption), COLUMN(result), COLUMN(reason))                           \
    X(scopes, COLUMN(method), COLUMN(caller), COLUMN(first_location), COLUMN(bci), COLUMN(stack_depth)) \
    X(locations, COLUMN(value), COLUMN(where), COLUMN(kind))                                            \
    X(roots, COLUMN(value), COLUMN(where), COLUMN(is_address))                                          \
    X(virtual_objects, COLUMN(class), COLUMN(length), COLUMN(first_field), COLUMN(field_count))         \
    X(virtual_fields, COLUMN(offset), COLUMN(kind), COLUMN(value.value), COLUMN(value.where),           \
      COLUMN(value.kind))                                                                               \
    X(implicit_checks, COLUMN(offset), COLUMN(target))                                                  \
    X(landmarks, COLUMN(offset), COLUMN(method), COLUMN(bci))                                           \
    X(entries, COLUMN(offset), COLUMN(bci), COLUMN(is_handler))                                         \
    X(assumptions, COLUMN(kind), COLUMN(class), COLUMN(concrete), COLUMN(method), COLUMN(target),       \
      COLUMN(object), COLUMN(value))

typedef struct {
    const Column *columns;
    size_t column_count;
    size_t row_size;
} Table;

#define TABLE(...) \
    ((Table){ (const Column[]){ __VA_ARGS__ }, COUNT_OF(((const Column[]){ __VA_ARGS__ })), sizeof(Row) })

/* The sign goes in the lowest bit. */
static void write_rows(ByteWriter *writer, Table table, const uint8_t *rows, uint32_t count)
{
    writer_number(writer, count);
    for (const uint8_t *row = rows; row != rows + count * table.row_size; row += table.row_size) {
        for (const Column *column = table.columns; column != table.columns + table.column_count; column++) {
            uint64_t bits = 0;
            uint32_t unused = 64 - 8U * column->size;
            memcpy(&bits, row + column->offset, column->size);
            int64_t value = (int64_t)(bits << unused) >> unused;
            writer_number(writer, (uint64_t)value << 1 ^ (uint64_t)(value >> 63));
        }
    }
}

__attribute__((always_inline)) static inline void *read_rows(Arena *arena, ByteReader *reader, Table table,
                                                             uint32_t *count)
{
    *count = (uint32_t)reader_number(reader);
    uint8_t *rows = arena_allocate(arena, *count * table.row_size);
    for (uint8_t *row = rows; row != rows + *count * table.row_size; row += table.row_size) {
#pragma clang loop unroll(full)
        for (size_t i = 0; i < table.column_count; i++) {
            uint64_t number = *reader->next < 0x80 ? *reader->next++ : reader_number(reader);
            uint64_t bits = number >> 1 ^ -(number & 1);
            memcpy(row + table.columns[i].offset, &bits, table.columns[i].size);
        }
    }
    return rows;
}

void stored_code_write(ByteWriter *writer, const CompiledCode *code)
{
    writer_run(writer, (Bytes){ code->bytes.items, code->bytes.count });
    writer_number(writer, code->instruction_size);
    writer_number(writer, code->frame_size);
    writer_number(writer, code->is_handler);
#define X(table, ...)                                                                                  \
    {                                                                                                  \
        typedef typeof(*code->table.items) Row;                                                        \
        write_rows(writer, TABLE(__VA_ARGS__), (const uint8_t *)code->table.items, code->table.count); \
    }
    STORED_TABLES(X)
#undef X
}

CompiledCode stored_code_read(Arena *arena, Bytes bytes)
{
    ByteReader reader = reader_of(bytes);
    Bytes instructions = reader_run(&reader);
    CompiledCode code = { .bytes = { (uint8_t *)instructions.data, (uint32_t)instructions.length, 0 } };
    code.instruction_size = (uint32_t)reader_number(&reader);
    code.frame_size = (uint32_t)reader_number(&reader);
    code.is_handler = reader_number(&reader);
#define X(table, ...)                                                                        \
    {                                                                                        \
        typedef typeof(*code.table.items) Row;                                               \
        code.table.items = read_rows(arena, &reader, TABLE(__VA_ARGS__), &code.table.count); \
    }
    STORED_TABLES(X)
#undef X
    return code;
}

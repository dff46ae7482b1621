/*
 * draft.h: an archive as it is being made. Everything in it is an item, with a name and a layout, so the
 * index can name every byte. The snapshot's regions are built at the addresses where they will be used.
 */
#pragma once

#include "archive/format.h"
#include "base/bytes.h"
#include "base/number_map.h"

typedef struct {
    const char *name;
    uint32_t offset;
    uint16_t size;
    bool is_derived;
} FieldLayout;

/* See IndexLayout. If it has fields, a byte outside them and the elements must be zero. */
typedef struct {
    const char *name;
    const FieldLayout *fields;
    uint32_t field_count;
    uint16_t elements_start;
    uint16_t element_size;
} Layout;

#define MEMBER(Type, member) \
    { #member, offsetof(Type, member), sizeof(typeof(((Type *)nullptr)->member)), false }
#define DERIVED_MEMBER(Type, member) \
    { #member, offsetof(Type, member), sizeof(typeof(((Type *)nullptr)->member)), true }

/* Defines a layout whose items are one or more structs. */
#define STRUCT_LAYOUT(layout, title, Type, ...)                   \
    static const FieldLayout layout##_fields[] = { __VA_ARGS__ }; \
    static const Layout layout = { title, layout##_fields, COUNT_OF(layout##_fields), 0, sizeof(Type) }

#define ARRAY_LAYOUT(layout, title, Type) static const Layout layout = { title, nullptr, 0, 0, sizeof(Type) }

typedef struct {
    const Layout *layout;
    const char *name;
    uint32_t offset; /* in its region */
    uint32_t size;
} Item;

typedef struct {
    uint8_t *start;
    uint32_t size;
    VECTOR(Item) items;
} RegionDraft;

typedef struct {
    Arena arena;
    RegionDraft regions[ARCHIVE_REGION_COUNT];
    VECTOR(DirectoryEntry) records;
    NumberMap record_keys;
} Draft;

void draft_start(Draft *draft);

/* Zeroed and eight-byte aligned; null if `size` is zero. The layout and the name must last. */
void *draft_add(Draft *draft, ArchiveRegion region, const Layout *layout, const char *name, size_t size);
void *draft_copy(Draft *draft, ArchiveRegion region, const Layout *layout, const char *name,
                 const void *source, size_t size);

/* Makes the items added to the records since they had `start` bytes a record, under this key too. The first
 * record with a key has it. */
void draft_name_record(Draft *draft, Fingerprint key, uint32_t start);

/* Returns 0 or an errno. */
int draft_write(Draft *draft, const char *path, Fingerprint jdk, uint32_t cpu_features);

/* For the user's sake: says why there can be no archive, and exits with status 1. */
[[noreturn]] PRINTF_LIKE(1) void dump_fail(const char *format, ...);

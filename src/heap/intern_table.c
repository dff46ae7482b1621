/* intern_table.c: interned strings, in a weak table with linear probing. */
#include "heap/intern_table.h"

#include "archive/archive.h"
#include "heap/heap.h"

/* A dead string leaves its hash behind, so that probes pass over it, until the table is rebuilt. */
typedef struct {
    uint32_t hash; /* zero if the entry was never used */
    Reference string;
} InternEntry;

constexpr uint32_t SMALLEST_CAPACITY = 512;

static struct {
    Mutex lock;
    InternEntry *entries;
    uint32_t capacity;
    uint32_t used;
    VECTOR(uint32_t) recent; /* the entries whose strings may be young */
} table;

static size_t byte_count(Characters characters)
{
    return (size_t)characters.length << characters.is_wide;
}

uint32_t intern_table_hash(Characters characters)
{
    constexpr uint64_t multiplier = 0x9e3779b97f4a7c15;
    const uint8_t *bytes = characters.data;
    size_t size = byte_count(characters);
    uint64_t hash = size;
    uint64_t word = 0;
    for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = (hash ^ word) * multiplier;
        hash ^= hash >> 32;
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | *bytes++;
    return (uint32_t)((hash ^ word) * multiplier >> 32) | 1U << 31;
}

static bool is_equal(Characters left, Characters right)
{
    return left.length == right.length && left.is_wide == right.is_wide &&
           memcmp(left.data, right.data, byte_count(left)) == 0;
}

static Object *find_archived(Characters characters, uint32_t hash)
{
    for (uint32_t i = hash; snapshot; i++) {
        const ArchivedString *entry = &snapshot->strings[i & (snapshot->string_capacity - 1)];
        Object *string = reference_decode(entry->string);
        if (!string || (entry->hash == hash && is_equal(characters, string_characters(string))))
            return string;
    }
    return nullptr;
}

static Object *find(Characters characters, uint32_t hash)
{
    Object *archived = find_archived(characters, hash);
    if (archived || !table.capacity)
        return archived;
    for (uint32_t i = hash;; i++) {
        const InternEntry *entry = &table.entries[i & (table.capacity - 1)];
        if (!entry->hash)
            return nullptr;
        Object *string = entry->hash == hash ? heap_load_weak(&entry->string) : nullptr;
        if (string && is_equal(characters, string_characters(string)))
            return string;
    }
}

static void insert(InternEntry entry)
{
    uint32_t index = entry.hash & (table.capacity - 1);
    while (table.entries[index].hash)
        index = (index + 1) & (table.capacity - 1);
    table.entries[index] = entry;
    table.used++;
    VECTOR_APPEND(MEMORY_COLLECTOR, &table.recent, index);
}

static void rebuild(void)
{
    InternEntry *old_entries = table.entries;
    uint32_t old_capacity = table.capacity;
    uint32_t live = 0;
    for (uint32_t i = 0; i < old_capacity; i++)
        live += old_entries[i].string.bits != 0;
    for (table.capacity = SMALLEST_CAPACITY; table.capacity / 2 < live;)
        table.capacity *= 2;
    table.entries = memory_allocate(MEMORY_COLLECTOR, table.capacity * sizeof(InternEntry));
    table.used = 0;
    table.recent.count = 0;
    for (uint32_t i = 0; i < old_capacity; i++) {
        if (old_entries[i].string.bits)
            insert(old_entries[i]);
    }
    memory_release(MEMORY_COLLECTOR, old_entries, old_capacity * sizeof(InternEntry));
}

static Object *find_or_add(Object *string, uint32_t hash)
{
    HOLD(&table.lock);
    Object *found = find(string_characters(string), hash);
    if (found)
        return found;
    if (table.used >= table.capacity / 4 * 3)
        rebuild();
    insert((InternEntry){ hash, reference_encode(string) });
    return string;
}

Object *string_intern(Thread *, Handle string)
{
    return find_or_add(handle_get(string), intern_table_hash(string_characters(handle_get(string))));
}

static Object *find_locked(Characters characters, uint32_t hash)
{
    HOLD(&table.lock);
    return find(characters, hash);
}

bool string_is_interned(const Object *string)
{
    return find_locked(string_characters(string), intern_table_hash(string_characters(string))) == string;
}

Object *string_intern_utf8(Thread *thread, Utf8 utf8)
{
    SCRATCH_ARENA(arena);
    Characters characters = characters_decode(&arena, utf8);
    uint32_t hash = intern_table_hash(characters);
    Object *string = find_locked(characters, hash);
    if (string)
        return string;
    string = string_from_characters(thread, characters);
    return string ? find_or_add(string, hash) : nullptr;
}

/* Leaves the entry's index in `recent` if its string is still young. */
static void visit_entry(RootVisitor *visitor, uint32_t index, bool (*is_young)(const Object *))
{
    Reference *slot = &table.entries[index].string;
    if (!slot->bits)
        return;
    visitor->visit(visitor, slot);
    if (slot->bits && is_young(reference_decode(*slot)))
        VECTOR_APPEND(MEMORY_COLLECTOR, &table.recent, index);
}

void intern_table_visit(RootVisitor *visitor, bool only_recent, bool (*is_young)(const Object *))
{
    uint32_t count = only_recent ? table.recent.count : table.capacity;
    table.recent.count = 0;
    for (uint32_t i = 0; i < count; i++)
        visit_entry(visitor, only_recent ? table.recent.items[i] : i, is_young);
}

#include "jvmti/object_table.h"

#include "heap/heap.h"

constexpr uint32_t SMALLEST_CAPACITY = 64;

/* A dead object has no hash. Those entries must not end up side by side, in a run that every search crosses.
 */
constexpr uint32_t SCATTER = 0x9e3779b1;

static uint32_t hash_of(const Object *object)
{
    return object ? object->status >> STATUS_HASH_SHIFT : 0;
}

/* The object's entry, or the unused one where it belongs. A dead object's goes anywhere. */
static ObjectEntry *find(const ObjectTable *table, const Object *object, uint32_t hash)
{
    for (uint32_t i = hash;; i++) {
        ObjectEntry *entry = &table->entries[i & (table->capacity - 1)];
        if (!entry->object.slot || (object && handle_get(entry->object) == object))
            return entry;
    }
}

int64_t object_table_get(ObjectTable *table, const Object *object)
{
    if (!hash_of(object))
        return 0;
    HOLD(&table->lock);
    return table->capacity ? find(table, object, hash_of(object))->value : 0;
}

static void rebuild(ObjectTable *table)
{
    ObjectEntry *old_entries = table->entries;
    uint32_t old_capacity = table->capacity;
    table->used = 0;
    for (ObjectEntry *entry = old_entries; entry != old_entries + old_capacity; entry++) {
        if (entry->value && !handle_get(entry->object) && table->forgets_dead(table, entry->value))
            entry->value = 0;
        table->used += entry->value != 0;
    }
    for (table->capacity = SMALLEST_CAPACITY; table->capacity / 2 < table->used;)
        table->capacity *= 2;
    table->entries = memory_allocate(MEMORY_OTHER, table->capacity * sizeof(ObjectEntry));
    for (uint32_t i = 0; i < old_capacity; i++) {
        const Object *object = handle_get(old_entries[i].object);
        if (old_entries[i].value)
            *find(table, object, object ? hash_of(object) : i * SCATTER) = old_entries[i];
        else if (old_entries[i].object.slot)
            global_handle_release(old_entries[i].object);
    }
    memory_release(MEMORY_OTHER, old_entries, old_capacity * sizeof(ObjectEntry));
}

void object_table_put(Thread *thread, ObjectTable *table, Object *object, int64_t value)
{
    uint32_t hash = (uint32_t)heap_identity_hash(thread, object);
    HOLD(&table->lock);
    if (table->used >= table->capacity / 4 * 3)
        rebuild(table);
    ObjectEntry *entry = find(table, object, hash);
    if (!entry->object.slot && value) {
        entry->object = global_handle_new(GLOBAL_WEAK, object);
        table->used++;
    }
    entry->value = value;
}

void object_table_visit(ObjectTable *table, EntryVisitor *visitor)
{
    HOLD(&table->lock);
    for (ObjectEntry *entry = table->entries; entry != table->entries + table->capacity; entry++) {
        if (entry->value)
            entry->value = visitor->visit(visitor, handle_get(entry->object), entry->value);
    }
}

void object_table_clear(ObjectTable *table)
{
    HOLD(&table->lock);
    for (uint32_t i = 0; i < table->capacity; i++)
        table->entries[i].value = 0;
    if (table->capacity)
        rebuild(table);
}

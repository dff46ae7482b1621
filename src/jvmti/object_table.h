/* object_table.h: a weak map from objects to numbers, in which zero is absent. */
#pragma once

#include "thread/handles.h"

typedef struct {
    Handle object; /* weak; null if the entry was never used */
    int64_t value;
} ObjectEntry;

/* The caller is RUNNING, and none of these is a safepoint. */
typedef struct ObjectTable {
    /* Asked about each dead object's value before the table grows. */
    bool (*forgets_dead)(const struct ObjectTable *table, int64_t value);
    Mutex lock;
    ObjectEntry *entries;
    uint32_t capacity;
    uint32_t used;
} ObjectTable;

int64_t object_table_get(ObjectTable *table, const Object *object);
void object_table_put(Thread *thread, ObjectTable *table, Object *object, int64_t value);

/* With the table locked. Shows the dead objects' entries too, as null. The visitor returns the value
 * to keep. */
typedef struct EntryVisitor {
    int64_t (*visit)(struct EntryVisitor *visitor, Object *object, int64_t value);
} EntryVisitor;

void object_table_visit(ObjectTable *table, EntryVisitor *visitor);
void object_table_clear(ObjectTable *table);

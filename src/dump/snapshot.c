#include "dump/snapshot.h"

#include "jit/assumptions.h"
#include "link/loader.h"
#include "link/modules.h"
#include "link/shortcuts.h"
#include "link/snapshot.h"

STRUCT_LAYOUT(snapshot_layout, "Snapshot", Snapshot, MEMBER(Snapshot, core), MEMBER(Snapshot, injected),
              MEMBER(Snapshot, boot_loader), MEMBER(Snapshot, platform_loader),
              MEMBER(Snapshot, application_loader), MEMBER(Snapshot, java_base),
              MEMBER(Snapshot, newest_group), MEMBER(Snapshot, newest_class),
              MEMBER(Snapshot, classes_to_set_up), MEMBER(Snapshot, classes_to_initialize),
              MEMBER(Snapshot, symbols), MEMBER(Snapshot, strings), MEMBER(Snapshot, symbol_capacity),
              MEMBER(Snapshot, string_capacity), MEMBER(Snapshot, set_up_count),
              MEMBER(Snapshot, initialize_count), MEMBER(Snapshot, class_count),
              MEMBER(Snapshot, hidden_class_count), MEMBER(Snapshot, objects_size));
STRUCT_LAYOUT(symbol_table_layout, "SymbolTable", SymbolEntry, MEMBER(SymbolEntry, hash),
              MEMBER(SymbolEntry, address));
STRUCT_LAYOUT(string_table_layout, "StringTable", ArchivedString, MEMBER(ArchivedString, hash),
              MEMBER(ArchivedString, string));
ARRAY_LAYOUT(class_list_layout, "ClassList", Class *);

static void copy_core_classes(Copier *copier, CoreClasses *copy)
{
#define X(name, text) copy->name = archived_class(copier, core.name);
    CORE_CLASSES(X)
#undef X
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        copy->primitive[kind] = archived_class(copier, core.primitive[kind]);
        copy->array[kind] = archived_class(copier, core.array[kind]);
    }
}

/* Each class is followed to the end before the next, so that what starts early lies together. */
static void copy_all_reached(Copier *copier, uint32_t *classes_filled)
{
    do {
        while (*classes_filled < copier->classes.count)
            class_copy_fill(copier, copier->classes.items[(*classes_filled)++]);
    } while (object_copy_fill_next(copier));
}

static uint32_t table_capacity(uint32_t count)
{
    uint32_t capacity = 1;
    while (capacity / 4 * 3 <= count)
        capacity *= 2;
    return capacity;
}

static void add_symbol_table(Copier *copier, Snapshot *roots)
{
    uint32_t capacity = roots->symbol_capacity = table_capacity(copier->symbols.count);
    SymbolEntry *entries =
        draft_add(copier->draft, ARCHIVE_SYMBOLS, &symbol_table_layout, "", capacity * sizeof *entries);
    VECTOR_FOR_EACH (symbol, &copier->symbols) {
        uint32_t index = (*symbol)->hash & (capacity - 1);
        while (entries[index].address)
            index = (index + 1) & (capacity - 1);
        entries[index] = (SymbolEntry){ (*symbol)->hash, low_address(*symbol) };
    }
    roots->symbols = entries;
}

static void add_string_table(Copier *copier, Snapshot *roots)
{
    uint32_t capacity = roots->string_capacity = table_capacity(copier->strings.count);
    ArchivedString *entries =
        draft_add(copier->draft, ARCHIVE_SYMBOLS, &string_table_layout, "", capacity * sizeof *entries);
    VECTOR_FOR_EACH (string, &copier->strings) {
        uint32_t index = string->hash & (capacity - 1);
        while (entries[index].hash)
            index = (index + 1) & (capacity - 1);
        entries[index] = *string;
    }
    roots->strings = entries;
}

static Class **add_class_list(Copier *copier, const char *name, const ClassVector *classes)
{
    Class **list = (Class **)draft_add(copier->draft, ARCHIVE_CONSTANTS, &class_list_layout, name,
                                       classes->count * sizeof *list);
    for (uint32_t i = 0; i < classes->count; i++)
        list[i] = COPY_OF(Class, copier, classes->items[i]);
    return list;
}

static void chain_classes(Copier *copier, Snapshot *roots)
{
    ClassVector to_set_up = {};
    VECTOR_FOR_EACH (class, &copier->classes) {
        Class *copy = COPY_OF(Class, copier, *class);
        copy->next_loaded = roots->newest_class;
        roots->newest_class = copy;
        roots->class_count += copy->file.bytes != nullptr;
        if (!class_is_initialized(copy))
            continue;
        hierarchy_add(copy);
        if (snapshot_set_up_method(*class))
            VECTOR_PUSH(copier->arena, &to_set_up, *class);
    }
    VECTOR_FOR_EACH (class, &copier->initialized_at_boot)
        hierarchy_add(COPY_OF(Class, copier, *class));
    roots->classes_to_set_up = add_class_list(copier, "to set up", &to_set_up);
    roots->set_up_count = to_set_up.count;
    roots->classes_to_initialize = add_class_list(copier, "to initialize", &copier->initialized_at_boot);
    roots->initialize_count = copier->initialized_at_boot.count;
}

static void chain_groups(Copier *copier, Snapshot *roots)
{
    for (const ClassGroup *group = newest_group; group; group = group->next) {
        const Loader *loader = COPY_OF(Loader, copier, group->loader);
        if (!loader)
            continue;
        loader->group->next = roots->newest_group;
        roots->newest_group = loader->group;
    }
}

void snapshot_build(Thread *thread, Draft *draft, const Training *training)
{
    Copier copier = { .thread = thread, .draft = draft, .arena = &draft->arena };
    ClassVector classes = snapshot_prepare(&copier, training);
    Snapshot *roots = draft_add(draft, ARCHIVE_CLASSES, &snapshot_layout, "", sizeof *roots);
    uint32_t classes_filled = 0;
    copy_core_classes(&copier, &roots->core);
    roots->injected = injected;
    roots->boot_loader = archived_loader(&copier, boot_loader);
    roots->platform_loader = archived_loader(&copier, platform_loader);
    roots->application_loader = archived_loader(&copier, application_loader);
    roots->java_base = archived_module(&copier, java_base);
    VECTOR_FOR_EACH (class, &classes) {
        archived_class(&copier, *class);
        copy_all_reached(&copier, &classes_filled);
    }
    VECTOR_FOR_EACH (class, &copier.classes)
        class_copy_finish(&copier, *class);
    boot_loader_copy_finish(&copier);
    chain_classes(&copier, roots);
    chain_groups(&copier, roots);
    add_symbol_table(&copier, roots);
    add_string_table(&copier, roots);
    roots->hidden_class_count = (uint32_t)hidden_class_count;
    roots->objects_size = draft->regions[ARCHIVE_OBJECTS].size;
}

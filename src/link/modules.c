#include "link/modules.h"

#include "archive/format.h"
#include "heap/heap.h"
#include "heap/java_string.h"
#include "link/loader.h"

Module *java_base;

/* Guards every module's reads and every package's exports. */
static Mutex lock;

/* An entry of `reads` or `exported_to` of which either end can be unloaded. */
typedef struct {
    ModuleVector *list;
    const Module *holder;
    const Module *target;
} Edge;

static VECTOR(Edge) mortal_edges;

Module *module_new(Loader *loader, const Symbol *name)
{
    Module *module = METADATA_NEW(&loader->group->metadata, Module);
    module->name = name;
    module->loader = loader;
    return module;
}

void module_bind(Thread *thread, Module *module, Object *object)
{
    module->object = heap_new_root(thread, module->loader->group, object);
    OBJECT_FIELD(uint32_t, object, injected.module_data) = low_address(module);
}

Module *module_of(Thread *thread, Object *object)
{
    static KnownField name = KNOWN_FIELD("java/lang/Module", "name");
    static KnownField loader = KNOWN_FIELD("java/lang/Module", "loader");
    Module *module = FROM_LOW_ADDRESS(Module, OBJECT_FIELD(uint32_t, object, injected.module_data));
    if (module || object_load(object, known_offset(&name)))
        return module;
    return loader_of(thread, object_load(object, known_offset(&loader)))->unnamed_module;
}

const Symbol *package_name_of(const Symbol *class_name)
{
    const char *slash = memrchr(class_name->text, '/', class_name->length);
    return symbol_intern((Utf8){ class_name->text, slash ? (uint32_t)(slash - class_name->text) : 0 });
}

Package *package_find(const Loader *loader, const Symbol *name)
{
    return FROM_LOW_ADDRESS(Package, symbol_map_get(&loader->packages, name));
}

Package *package_find_or_add(Module *module, const Symbol *name)
{
    Loader *loader = module->loader;
    HOLD(&loader->lock);
    Package *package = package_find(loader, name);
    if (package)
        return package;
    package = METADATA_NEW(&loader->group->metadata, Package);
    package->name = name;
    package->module = module;
    symbol_map_put(&loader->packages, name, low_address(package));
    return package;
}

Module *loader_default_module(const Loader *loader)
{
    return loader == boot_loader && !java_base->object ? java_base : loader->unnamed_module;
}

static bool contains(const ModuleVector *modules, const Module *module)
{
    VECTOR_FOR_EACH (each, modules) {
        if (*each == module)
            return true;
    }
    return false;
}

static void add_edge(const Module *holder, ModuleVector *list, Module *target)
{
    if (address_is_archived((const void *)list->items)) {
        size_t size = list->count * sizeof(Module *);
        list->items =
            (Module **)memcpy(memory_allocate(MEMORY_METADATA, size), (const void *)list->items, size);
    }
    VECTOR_APPEND(MEMORY_METADATA, list, target);
    if (!holder->loader->group->is_permanent || !target->loader->group->is_permanent)
        VECTOR_APPEND(MEMORY_METADATA, &mortal_edges, { list, holder, target });
}

static void remove_edge(const Edge *edge)
{
    Module **entry = edge->list->items;
    while (*entry != edge->target)
        entry++;
    *entry = VECTOR_POP(edge->list);
    if (!edge->list->count)
        VECTOR_RELEASE(MEMORY_METADATA, edge->list);
}

void modules_forget_dead(void)
{
    uint32_t kept = 0;
    VECTOR_FOR_EACH (edge, &mortal_edges) {
        if (class_group_is_dead(edge->holder->loader->group) ||
            class_group_is_dead(edge->target->loader->group))
            remove_edge(edge);
        else
            mortal_edges.items[kept++] = *edge;
    }
    mortal_edges.count = kept;
}

void module_add_read(Module *module, Module *target)
{
    HOLD(&lock);
    if (!target)
        module->reads_all_unnamed = true;
    else if (module->name && !contains(&module->reads, target))
        add_edge(module, &module->reads, target);
}

void package_add_export(Package *package, Module *target)
{
    HOLD(&lock);
    if (!target)
        package->is_exported_to_unnamed = true;
    else if (!contains(&package->exported_to, target))
        add_edge(package->module, &package->exported_to, target);
}

bool module_reads(const Module *module, const Module *target)
{
    if (!module->name || module == target || target == java_base ||
        (!target->name && module->reads_all_unnamed))
        return true;
    HOLD(&lock);
    return contains(&module->reads, target);
}

bool package_is_exported_to(const Package *package, const Module *target)
{
    const Module *module = package->module;
    if (package->is_exported || !module->name || module->is_open || module == target)
        return true;
    HOLD(&lock);
    return (!target->name && package->is_exported_to_unnamed) || contains(&package->exported_to, target);
}

const char *module_description(Arena *arena, const Module *module)
{
    return module->name ? arena_format(arena, "module %s", module->name->text) : "unnamed module";
}

const char *loader_description(Arena *arena, const Loader *loader)
{
    static KnownField name_and_id = KNOWN_FIELD("java/lang/ClassLoader", "nameAndId");
    if (loader == boot_loader)
        return "'bootstrap'";
    const Object *object = handle_get(loader_handle(loader));
    const Object *name = object_load(object, known_offset(&name_and_id));
    return name ? string_to_text(arena, name) : class_external_name(arena, object_class(object));
}

static const char *place_of(Arena *arena, const Class *class)
{
    return arena_format(arena, "%s of loader %s", module_description(arena, class->package->module),
                        loader_description(arena, class->loader));
}

const char *classes_whereabouts(Arena *arena, const Class *first, const Class *second)
{
    const char *first_name = class_external_name(arena, first);
    const char *second_name = class_external_name(arena, second);
    if (first->package->module == second->package->module)
        return arena_format(arena, "%s and %s are in %s", first_name, second_name, place_of(arena, first));
    return arena_format(arena, "%s is in %s; %s is in %s", first_name, place_of(arena, first), second_name,
                        place_of(arena, second));
}

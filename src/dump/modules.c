/* modules.c: the snapshot's loaders, modules and packages. Only the boot loader has classes. */
#include "dump/snapshot.h"

#include <stdlib.h>

STRUCT_LAYOUT(group_layout, "ClassGroup", ClassGroup, MEMBER(ClassGroup, loader), MEMBER(ClassGroup, next),
              MEMBER(ClassGroup, is_marked), MEMBER(ClassGroup, is_permanent));
STRUCT_LAYOUT(loader_layout, "Loader", Loader, MEMBER(Loader, group), MEMBER(Loader, classes),
              MEMBER(Loader, packages), MEMBER(Loader, object), MEMBER(Loader, unnamed_module),
              MEMBER(Loader, is_privileged));
STRUCT_LAYOUT(module_layout, "Module", Module, MEMBER(Module, name), MEMBER(Module, version),
              MEMBER(Module, object), MEMBER(Module, loader), MEMBER(Module, reads), MEMBER(Module, is_open),
              MEMBER(Module, reads_all_unnamed));
STRUCT_LAYOUT(package_layout, "Package", Package, MEMBER(Package, name), MEMBER(Package, module),
              MEMBER(Package, exported_to), MEMBER(Package, is_exported),
              MEMBER(Package, is_exported_to_unnamed), MEMBER(Package, has_classes));
ARRAY_LAYOUT(module_list_layout, "ModuleList", Module *);
ARRAY_LAYOUT(symbol_map_layout, "SymbolMap", uint32_t);

typedef VECTOR(Package *) PackageVector;

static void add_symbol_map(Copier *copier, const char *name, SymbolMap *copy, const SymbolMap *made)
{
    SymbolMapTable *table =
        draft_add(copier->draft, ARCHIVE_CLASSES, &symbol_map_layout, name, symbol_map_size(made));
    symbol_map_copy(made, table);
    copy->table = table;
}

static int compare_packages(const void *left, const void *right)
{
    return strcmp((*(Package *const *)left)->name->text, (*(Package *const *)right)->name->text);
}

static void copy_packages(Copier *copier, Loader *copy, const Loader *loader)
{
    PackageVector packages = {};
    uint32_t position = 0;
    for (uint32_t value; (value = symbol_map_next(&loader->packages, &position));)
        VECTOR_PUSH(copier->arena, &packages, FROM_LOW_ADDRESS(Package, value));
    if (packages.count)
        qsort((void *)packages.items, packages.count, sizeof(Package *), compare_packages);
    SymbolMap made = {};
    VECTOR_FOR_EACH (package, &packages) {
        const Package *archived = archived_package(copier, *package);
        symbol_map_put(&made, archived->name, low_address(archived));
    }
    add_symbol_map(copier, "packages", &copy->packages, &made);
}

Loader *archived_loader(Copier *copier, const Loader *loader)
{
    if (!loader || COPY_OF(Loader, copier, loader))
        return loader ? COPY_OF(Loader, copier, loader) : nullptr;
    Loader *copy = draft_add(copier->draft, ARCHIVE_CLASSES, &loader_layout, "", sizeof *copy);
    note_copy(copier, loader, copy);
    copy->group = draft_add(copier->draft, ARCHIVE_CLASSES, &group_layout, "", sizeof(ClassGroup));
    copy->group->loader = copy;
    copy->group->is_permanent = copy->group->is_marked = true;
    copy->is_privileged = loader->is_privileged;
    copy->object = archived_root(copier, loader->object);
    copy->unnamed_module = archived_module(copier, loader->unnamed_module);
    copy_packages(copier, copy, loader);
    return copy;
}

static ModuleVector archived_modules(Copier *copier, const char *name, const ModuleVector *modules)
{
    ModuleVector copy = { .count = modules->count, .capacity = modules->count };
    copy.items = (Module **)draft_add(copier->draft, ARCHIVE_CONSTANTS, &module_list_layout, name,
                                      modules->count * sizeof(Module *));
    for (uint32_t i = 0; i < modules->count; i++)
        copy.items[i] = archived_module(copier, modules->items[i]);
    return copy;
}

Module *archived_module(Copier *copier, const Module *module)
{
    if (!module || COPY_OF(Module, copier, module))
        return module ? COPY_OF(Module, copier, module) : nullptr;
    const char *name = module->name ? module->name->text : "unnamed";
    Module *copy = draft_add(copier->draft, ARCHIVE_CLASSES, &module_layout, name, sizeof *copy);
    note_copy(copier, module, copy);
    copy->name = archived_symbol(copier, module->name);
    copy->version = archived_symbol(copier, module->version);
    copy->loader = archived_loader(copier, module->loader);
    copy->reads = archived_modules(copier, name, &module->reads);
    copy->is_open = module->is_open;
    copy->reads_all_unnamed = module->reads_all_unnamed;

    /* The library makes the boot loader's unnamed module in every run. */
    if (module != boot_loader->unnamed_module)
        copy->object = archived_root(copier, module->object);
    return copy;
}

Package *archived_package(Copier *copier, const Package *package)
{
    if (COPY_OF(Package, copier, package))
        return COPY_OF(Package, copier, package);
    Package *copy =
        draft_add(copier->draft, ARCHIVE_CLASSES, &package_layout, package->name->text, sizeof *copy);
    note_copy(copier, package, copy);
    copy->name = archived_symbol(copier, package->name);
    copy->module = archived_module(copier, package->module);
    copy->exported_to = archived_modules(copier, package->name->text, &package->exported_to);
    copy->is_exported = package->is_exported;
    copy->is_exported_to_unnamed = package->is_exported_to_unnamed;
    return copy;
}

void boot_loader_copy_finish(Copier *copier)
{
    SymbolMap made = {};
    VECTOR_FOR_EACH (class, &copier->classes) {
        const Class *copy = COPY_OF(Class, copier, *class);
        if (copy->file.bytes && !copy->is_hidden)
            symbol_map_put(&made, copy->name, low_address(copy));
    }
    add_symbol_map(copier, "classes", &COPY_OF(Loader, copier, boot_loader)->classes, &made);
}

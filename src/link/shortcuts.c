#include "link/shortcuts.h"

#include "base/flags.h"
#include "link/boot_path.h"
#include "link/building.h"
#include "link/class_path.h"
#include "link/modules.h"

Loader *platform_loader;
Loader *application_loader;

static Object *domain_of(const Class *class)
{
    static KnownField domain = KNOWN_FIELD("java/lang/Class", "protectionDomain");
    return object_load(class_mirror(class), known_offset(&domain));
}

static Class *define_like(Thread *thread, const Class *model, Definition *definition)
{
    HANDLE_SCOPE(thread);
    definition->loader = model->loader;
    definition->protection_domain = handle_new(thread, domain_of(model));
    definition->is_shortcut = true;
    return classes_make_room(thread, definition->length) ? class_define_or_find(thread, definition) : nullptr;
}

static Class *load_from_image(Thread *thread, const Package *package, const Symbol *name)
{
    SCRATCH_ARENA(scratch);
    const Class *model = package->model;
    Class *loaded = loader_find_loaded(package->module->loader, name);
    if (loaded || !model || !model->is_trusted)
        return loaded;
    BootClassFile file = boot_path_find(&scratch, package->module, name);
    if (!file.resource.bytes || !file.is_from_image)
        return nullptr;
    return define_like(thread, model,
                       &(Definition){ .bytes = file.resource.bytes,
                                      .length = (uint32_t)file.resource.length,
                                      .name = name,
                                      .is_trusted = true });
}

static Class *load_from_class_path(Thread *thread, const Package *package, const Symbol *name)
{
    SCRATCH_ARENA(scratch);
    const Class *model = package->model;
    if (!model || boot_path_is_extended())
        return nullptr;
    Definition definition = { .name = name };
    return class_path_find(&scratch, name, domain_of(model), &definition)
               ? define_like(thread, model, &definition)
               : nullptr;
}

/* Both loaders go straight to the loader of a package that is in one of the boot layer's modules. */
Class *shortcut_load(Thread *thread, Loader *loader, const Symbol *name)
{
    if (!flags.UseLoaderShortcuts || (loader != platform_loader && loader != application_loader))
        return nullptr;
    const Symbol *package_name = package_name_of(name);
    const Package *package = package_find(boot_loader, package_name);
    if (package && package->module->name)
        return loader_try_load(thread, boot_loader, name);
    package = platform_loader ? package_find(platform_loader, package_name) : nullptr;
    if (!package && loader == application_loader)
        package = package_find(loader, package_name);
    if (!package)
        return nullptr;
    if (package->module->name)
        return load_from_image(thread, package, name);
    return package->module->loader == application_loader ? load_from_class_path(thread, package, name)
                                                         : nullptr;
}

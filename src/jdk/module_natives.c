/* module_natives.c: the library tells the VM of modules, and asks about the boot loader's packages. */
#include "jdk/support.h"
#include "link/modules.h"

static const Symbol *symbol_of_string(const Object *string, char dot)
{
    SCRATCH_ARENA(scratch);
    if (!string)
        return nullptr;
    char *text = string_to_text(&scratch, string);
    for (char *each = text; *each; each++)
        *each = (char)(*each == '.' ? dot : *each);
    return symbol_of(text);
}

static bool packages_are_free(Thread *thread, const Module *module, const Object *names)
{
    for (int32_t i = 0; names && i < array_length(names); i++) {
        const Package *package = package_find(module->loader, symbol_of_string(array_load(names, i), '/'));
        if (!package)
            continue;
        SCRATCH_ARENA(scratch);
        throw_new(thread, EXCEPTION_ILLEGAL_STATE,
                  "Package %s for module %s is already in %s, defined to the class loader",
                  symbol_dotted(&scratch, package->name), module->name->text,
                  module_description(&scratch, package->module));
        return false;
    }
    return true;
}

static Slot define_module(Thread *thread, Arguments arguments)
{
    Object *object = argument_object(arguments, 0);
    const Object *packages = argument_object(arguments, 4);
    Loader *loader = loader_of(thread, object_load(object, FIELD_OFFSET("java/lang/Module", "loader")));
    const Symbol *name = symbol_of_string(object_load(object, FIELD_OFFSET("java/lang/Module", "name")), '.');
    bool is_base = name == java_base->name && !java_base->object;
    Module *module = is_base ? java_base : module_new(loader, name);
    if (!is_base && !packages_are_free(thread, module, packages))
        return RESULT_VOID;
    module->is_open = argument(arguments, 1).i;
    module->version = symbol_of_string(argument_object(arguments, 2), '.');
    module_bind(thread, module, object);
    for (int32_t i = 0; packages && i < array_length(packages); i++)
        package_find_or_add(module, symbol_of_string(array_load(packages, i), '/'));
    for (const Class *class = newest_class; is_base && class; class = class->next_loaded)
        mirror_update_module(thread, class);
    return RESULT_VOID;
}

/* Null, with an exception, if it is null or not defined. */
static Module *argument_module(Thread *thread, Arguments arguments, int32_t slot)
{
    if (!require_object(thread, argument_object(arguments, slot)))
        return nullptr;
    Module *module = module_of(thread, argument_object(arguments, slot));
    if (!module)
        throw_new(thread, EXCEPTION_ILLEGAL_ARGUMENT, "The module has not been defined");
    return module;
}

static Slot add_reads(Thread *thread, Arguments arguments)
{
    Module *module = argument_module(thread, arguments, 0);
    Module *target =
        module && argument_object(arguments, 1) ? argument_module(thread, arguments, 1) : nullptr;
    if (!thread_has_exception(thread))
        module_add_read(module, target);
    return RESULT_VOID;
}

/* Null with no exception for an unnamed module, which exports everything already. */
static Package *exported_package(Thread *thread, Arguments arguments)
{
    const Module *module = argument_module(thread, arguments, 0);
    if (!module || !module->name || !require_object(thread, argument_object(arguments, 1)))
        return nullptr;
    const Symbol *name = symbol_of_string(argument_object(arguments, 1), '/');
    Package *package = package_find(module->loader, name);
    if (package && package->module == module)
        return package;
    throw_new(thread, EXCEPTION_ILLEGAL_ARGUMENT, "Package %s not found in from_module %s", name->text,
              module->name->text);
    return nullptr;
}

static Slot export_to_module(Thread *thread, Arguments arguments)
{
    Package *package = exported_package(thread, arguments);
    Module *target = package ? argument_module(thread, arguments, 2) : nullptr;
    if (target)
        package_add_export(package, target);
    return RESULT_VOID;
}

static Slot export_to_all(Thread *thread, Arguments arguments)
{
    Package *package = exported_package(thread, arguments);
    if (package)
        package->is_exported = true;
    return RESULT_VOID;
}

static Slot export_to_unnamed(Thread *thread, Arguments arguments)
{
    Package *package = exported_package(thread, arguments);
    if (package)
        package_add_export(package, nullptr);
    return RESULT_VOID;
}

BUILTINS(module_builtins, "java/lang/Module", { "defineModule0", nullptr, define_module },
         { "addReads0", nullptr, add_reads }, { "addExports0", nullptr, export_to_module },
         { "addExportsToAll0", nullptr, export_to_all },
         { "addExportsToAllUnnamed0", nullptr, export_to_unnamed });

static Slot set_unnamed_module(Thread *thread, Arguments arguments)
{
    module_bind(thread, boot_loader->unnamed_module, argument_object(arguments, 0));
    return RESULT_VOID;
}

static Slot package_location(Thread *thread, Arguments arguments)
{
    SCRATCH_ARENA(scratch);
    const Package *package = package_find(boot_loader, symbol_of_string(argument_object(arguments, 0), '/'));
    if (!package || !package->has_classes)
        return RESULT_VOID;
    const Symbol *module = package->module->name;
    return result_object(
        string_from_text(thread, module ? arena_format(&scratch, "jrt:/%s", module->text) : package->source));
}

static Slot package_names(Thread *thread, Arguments)
{
    SCRATCH_ARENA(scratch);
    VECTOR(const Package *) packages = {};
    for (const Class *class = newest_class; class; class = class->next_loaded) {
        bool is_wanted =
            class->loader == boot_loader && class->package->has_classes && class->package->name->length;
        VECTOR_FOR_EACH (package, &packages)
            is_wanted &= *package != class->package;
        if (is_wanted)
            VECTOR_PUSH(&scratch, &packages, class->package);
    }
    Handle names = new_object_array(thread, core.string, (int32_t)packages.count);
    for (uint32_t i = 0; i < packages.count && !thread_has_exception(thread); i++)
        store_element(thread, names, (int32_t)i, string_from_text(thread, packages.items[i]->name->text));
    return result_object(handle_get(names));
}

BUILTINS(boot_loader_builtins, "jdk/internal/loader/BootLoader",
         { "setBootLoaderUnnamedModule0", nullptr, set_unnamed_module },
         { "getSystemPackageLocation", nullptr, package_location },
         { "getSystemPackageNames", nullptr, package_names });

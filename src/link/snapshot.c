#include "link/snapshot.h"

#include "base/log.h"
#include "code/stubs.h"
#include "link/loader.h"
#include "link/modules.h"
#include "link/shortcuts.h"

static bool has_forgotten_modules;

static void log_classes(void)
{
    SCRATCH_ARENA(scratch);
    VECTOR(const Class *) classes = {};
    for (const Class *class = newest_class; class; class = class->next_loaded) {
        if (class->file.bytes)
            VECTOR_PUSH(&scratch, &classes, class);
    }
    while (classes.count)
        LOG(CLASS_LOAD, INFO, "%s source: shared objects file",
            class_external_name(&scratch, VECTOR_POP(&classes)));
}

void snapshot_adopt(void)
{
    core = snapshot->core;
    injected = snapshot->injected;
    boot_loader = snapshot->boot_loader;
    platform_loader = snapshot->platform_loader;
    application_loader = snapshot->application_loader;
    java_base = snapshot->java_base;
    newest_group = snapshot->newest_group;
    newest_class = snapshot->newest_class;
    class_counts.loaded = snapshot->class_count;
    hidden_class_count = snapshot->hidden_class_count;
    symbols_adopt(snapshot->symbols, snapshot->symbol_capacity);
    stub_prepare_archived_entry();
    if (LOG_IS_ON(CLASS_LOAD, INFO))
        log_classes();
}

Method *snapshot_set_up_method(const Class *class)
{
    Method *method = class_declared_method(class, symbol_of("runtimeSetup"), nullptr);
    return method ? method : class_declared_method(class, symbol_of("registerNatives"), nullptr);
}

bool snapshot_set_up_classes(Thread *thread)
{
    for (uint32_t i = 0; snapshot && i < snapshot->set_up_count && !thread_has_exception(thread); i++)
        java_call(thread, snapshot_set_up_method(snapshot->classes_to_set_up[i]), nullptr);
    return !thread_has_exception(thread);
}

bool snapshot_initialize_classes(Thread *thread)
{
    for (uint32_t i = 0; snapshot && i < snapshot->initialize_count; i++) {
        if (!class_initialize(thread, snapshot->classes_to_initialize[i]))
            return false;
    }
    return true;
}

void snapshot_forget_modules(void)
{
    static KnownField module_field = KNOWN_FIELD("java/lang/Class", "module");
    SymbolMap archived = boot_loader->packages;
    boot_loader->packages = (SymbolMap){};
    uint32_t position = 0;
    for (uint32_t value; (value = symbol_map_next(&archived, &position));) {
        Package *package = FROM_LOW_ADDRESS(Package, value);
        if (package->module != java_base)
            continue;
        *package =
            (Package){ .name = package->name, .module = java_base, .has_classes = package->has_classes };
        symbol_map_put(&boot_loader->packages, package->name, value);
    }
    *java_base = (Module){ .name = java_base->name, .loader = boot_loader };
    for (const Class *class = newest_class; class; class = class->next_loaded)
        *object_slot(class_mirror(class), known_offset(&module_field)) = (Reference){};
    platform_loader = application_loader = nullptr;
    has_forgotten_modules = true;
}

bool snapshot_has_modules(void)
{
    return snapshot && !has_forgotten_modules;
}

const ArchivedCall *snapshot_linked_call(const Method *caller, uint32_t bci)
{
    for (const ArchivedCall *call = caller->holder->archived_calls; call && call->caller; call++) {
        if (call->caller == caller && call->bci == bci)
            return call;
    }
    return nullptr;
}

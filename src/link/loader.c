#include "base/flags.h"
#include "classfile/descriptor.h"
#include "classfile/names.h"
#include "heap/heap.h"
#include "heap/java_string.h"
#include "link/boot_path.h"
#include "link/building.h"
#include "link/constraints.h"
#include "link/modules.h"
#include "link/shortcuts.h"
#include "sync/monitor.h"

/* A class whose supertypes this thread is loading. */
typedef struct LoadInProgress {
    struct LoadInProgress *outer;
    const Loader *loader;
    const Symbol *name;
} LoadInProgress;

static Mutex creation_lock;

static Loader *loader_new(bool is_permanent)
{
    ClassGroup *group = class_group_new(is_permanent);
    Loader *loader = group->loader = METADATA_NEW(&group->metadata, Loader);
    loader->group = group;
    loader->unnamed_module = module_new(loader, nullptr);
    return loader;
}

static bool is_built_in(const Object *class_loader, const char *name)
{
    return object_class(class_loader)->loader == boot_loader &&
           symbol_is(object_class(class_loader)->name, name);
}

static Loader *loader_adopt(Thread *thread, Object *class_loader)
{
    static KnownField unnamed_module = KNOWN_FIELD("java/lang/ClassLoader", "unnamedModule");
    HOLD(&creation_lock);
    _Atomic uint32_t *data = &OBJECT_FIELD(_Atomic uint32_t, class_loader, injected.loader_data);
    if (*data)
        return FROM_LOW_ADDRESS(Loader, *data);
    bool is_platform = is_built_in(class_loader, "jdk/internal/loader/ClassLoaders$PlatformClassLoader");
    bool is_application = is_built_in(class_loader, "jdk/internal/loader/ClassLoaders$AppClassLoader");
    Loader *loader = loader_new(!flags.ClassUnloading || is_platform || is_application);
    if (is_platform || is_application)
        *(is_platform ? &platform_loader : &application_loader) = loader;
    loader->object = heap_new_root(thread, loader->group, class_loader);
    loader->is_privileged = is_platform;
    heap_store(thread, class_loader, injected.loader_keeper, reference_decode(loader->group->keeper));
    Object *module = object_load(class_loader, known_offset(&unnamed_module));
    if (module)
        module_bind(thread, loader->unnamed_module, module);
    *data = low_address(loader);
    return loader;
}

Loader *loader_of(Thread *thread, Object *class_loader)
{
    if (!class_loader)
        return boot_loader;
    uint32_t data = OBJECT_FIELD(_Atomic uint32_t, class_loader, injected.loader_data);
    return data ? FROM_LOW_ADDRESS(Loader, data) : loader_adopt(thread, class_loader);
}

Class *loader_find_loaded(const Loader *loader, const Symbol *name)
{
    return FROM_LOW_ADDRESS(Class, symbol_map_get(&loader->classes, name));
}

static Class *load_from_boot_path(Thread *thread, const Symbol *name)
{
    SCRATCH_ARENA(scratch);
    const Package *package = package_find(boot_loader, package_name_of(name));
    BootClassFile file =
        boot_path_find(&scratch, package ? package->module : loader_default_module(boot_loader), name);
    if (!file.resource.bytes)
        return nullptr;
    return class_define_or_find(thread, &(Definition){ .loader = boot_loader,
                                                       .bytes = file.resource.bytes,
                                                       .length = (uint32_t)file.resource.length,
                                                       .name = name,
                                                       .source = file.source,
                                                       .is_trusted = file.is_from_image });
}

static Class *record_answer(Thread *thread, Loader *loader, Class *class)
{
    Class *recorded = constraints_record_class(loader, class);
    if (!recorded)
        throw_constraint_violation(thread, loader, class);
    return recorded;
}

static Class *ask_loader(Thread *thread, Loader *loader, const Symbol *name)
{
    static KnownMethod load_class =
        KNOWN_METHOD("java/lang/ClassLoader", "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;");
    HANDLE_SCOPE(thread);
    SCRATCH_ARENA(scratch);
    Method *method = known_method(thread, &load_class);
    Handle text = handle_new(thread, string_from_text(thread, symbol_dotted(&scratch, name)));
    if (!text.slot)
        return nullptr;
    Handle mirror =
        java_call_virtual(thread, method, VALUES({ .handle = loader_handle(loader) }, { .handle = text }))
            .handle;
    Class *class = mirror.slot ? mirror_class(handle_get(mirror)) : nullptr;
    if (!class || class->name != name || class_is_primitive(class))
        return nullptr;
    heap_keep_class(thread, loader->group, class);
    return record_answer(thread, loader, class);
}

/* A loader that is not parallel capable expects to be locked while it is asked. */
static Class *load_through_java(Thread *thread, Loader *loader, const Symbol *name)
{
    static KnownField lock_map = KNOWN_FIELD("java/lang/ClassLoader", "parallelLockMap");
    Handle object = loader_handle(loader);
    if (object_load(handle_get(object), known_offset(&lock_map)))
        return ask_loader(thread, loader, name);
    monitor_enter(thread, object, LOCK_METHOD);
    Class *class = loader_find_loaded(loader, name);
    if (!class)
        class = ask_loader(thread, loader, name);
    monitor_exit_method(thread);
    return class;
}

static const Symbol *name_in_descriptor(const char *type)
{
    uint32_t length = (uint32_t)(descriptor_skip_type(type) - type);
    return symbol_intern(*type == 'L' ? (Utf8){ type + 1, length - 2 } : (Utf8){ type, length });
}

static Class *load_array(Thread *thread, Loader *loader, const Symbol *name)
{
    if (!name_is_field_descriptor((Utf8){ name->text, name->length }))
        return nullptr;
    Kind kind = kind_of_letter(name->text[1]);
    Class *component = kind == KIND_REFERENCE
                           ? loader_try_load(thread, loader, name_in_descriptor(name->text + 1))
                           : core.primitive[kind];
    return component ? class_array_of(thread, component) : nullptr;
}

Class *loader_try_load(Thread *thread, Loader *loader, const Symbol *name)
{
    if (name->text[0] == '[')
        return load_array(thread, loader, name);
    Class *class = loader_find_loaded(loader, name);
    if (class)
        return class;
    if (loader == boot_loader)
        return load_from_boot_path(thread, name);
    class = shortcut_load(thread, loader, name);
    if (class || thread_has_exception(thread))
        return class ? record_answer(thread, loader, class) : nullptr;
    return thread->is_speculating ? nullptr : load_through_java(thread, loader, name);
}

Class *loader_load(Thread *thread, Loader *loader, const Symbol *name)
{
    Class *class = loader_try_load(thread, loader, name);
    if (class || thread->is_speculating ||
        (thread_has_exception(thread) && !exception_pending_is(thread, EXCEPTION_CLASS_NOT_FOUND)))
        return class;
    HANDLE_SCOPE(thread);
    Handle cause = handle_new(thread, thread_take_exception(thread));
    throw_new(thread, EXCEPTION_NO_CLASS_DEFINITION, "%s", name->text);
    exception_set_cause(thread, EXCEPTION_NO_CLASS_DEFINITION, cause);
    return nullptr;
}

Class *loader_load_type(Thread *thread, Loader *loader, const char *descriptor)
{
    Kind kind = kind_of_letter(*descriptor);
    return kind == KIND_REFERENCE ? loader_load(thread, loader, name_in_descriptor(descriptor))
                                  : core.primitive[kind];
}

Class *loader_load_supertype(Thread *thread, Loader *loader, const Symbol *subtype, const Symbol *name)
{
    Class *class = loader_find_loaded(loader, name);
    if (class)
        return class;
    for (const LoadInProgress *load = thread->loading; load; load = load->outer) {
        if (load->loader == loader && load->name == subtype) {
            throw_new(thread, EXCEPTION_CLASS_CIRCULARITY, "%s", subtype->text);
            return nullptr;
        }
    }
    LoadInProgress load = { thread->loading, loader, subtype };
    thread->loading = &load;
    class = loader_load(thread, loader, name);
    thread->loading = load.outer;
    return class;
}

static Class *load_core_class(Thread *thread, const char *name)
{
    Class *class = loader_try_load(thread, boot_loader, symbol_of(name));
    if (!class)
        FATAL("the JDK has no class %s", name);
    return class;
}

void loader_boot(Thread *thread)
{
    boot_loader = loader_new(true);
    boot_loader->is_privileged = true;
    java_base = module_new(boot_loader, symbol_of("java.base"));

    core.object = load_core_class(thread, "java/lang/Object");
    core.class = load_core_class(thread, "java/lang/Class");
    for (Class *class = newest_class; class; class = class->next_loaded)
        mirror_create(thread, class);
#define X(name, text) core.name = load_core_class(thread, text);
    CORE_CLASSES(X)
#undef X
    primitive_classes_create(thread);

    /* The VM makes instances of these before it initializes them. */
    class_link(thread, core.class);
    class_link(thread, core.string);
}

/* modules.c: modules, and the paths that classes are searched on. */
#include "link/modules.h"

#include "jdk/settings.h"
#include "jvmti/environment.h"

#include <unistd.h>

#define MODULE "Ljava/lang/Module;"
#define MODULES(name, parameters) \
    KNOWN_METHOD("jdk/internal/module/Modules", name, "(" MODULE parameters ")V")

static bool is_module(jobject object)
{
    static KnownClass class = KNOWN_CLASS("java/lang/Module");
    return object_is_instance(object_of_jni(object), known_class_if_loaded(&class));
}

static void add_module(Thread *thread, const Reference *first, const Module *module)
{
    if (!module || !module->object)
        return;
    while (first != thread->handle_top && first->bits != module->object->bits)
        first++;
    if (first == thread->handle_top)
        handle_new(thread, reference_decode(*module->object));
}

static void add_loaders_modules(Thread *thread, const Reference *first, Loader *loader)
{
    HOLD(&loader->lock);
    add_module(thread, first, loader->unnamed_module);
    for (uint32_t position = 0, value; (value = symbol_map_next(&loader->packages, &position));)
        add_module(thread, first, FROM_LOW_ADDRESS(const Package, value)->module);
}

static jvmtiError get_all(jvmtiEnv *, jint *count, jobject **result)
{
    ENTER_FOR_AGENT();
    Reference *first = thread->handle_top;
    for (const ClassGroup *group = newest_group; group; group = group->next) {
        if (group->loader)
            add_loaders_modules(thread, first, group->loader);
    }
    return agent_give_handles(thread, first, count, result);
}

static jvmtiError get_named(jvmtiEnv *, jobject loader, const char *package_name, jobject *result)
{
    REQUIRE(package_name && result, NULL_POINTER);
    ENTER_FOR_AGENT();
    REQUIRE(!loader || object_is_instance(object_of_jni(loader), core.class_loader), ILLEGAL_ARGUMENT);
    const Package *package = package_find(loader_of(thread, object_of_jni(loader)), symbol_of(package_name));
    const Module *module = package ? package->module : nullptr;
    *result = module && module->name && module->object
                  ? object_to_jni(thread, reference_decode(*module->object))
                  : nullptr;
    return JVMTI_ERROR_NONE;
}

static jvmtiError is_modifiable(jvmtiEnv *, jobject module, jboolean *result)
{
    REQUIRE(result, NULL_POINTER);
    ENTER_FOR_AGENT();
    REQUIRE(is_module(module), INVALID_MODULE);
    *result = true;
    return JVMTI_ERROR_NONE;
}

/* The second argument is the package's name, if there is one. */
static jvmtiError change(KnownMethod *method, jobject module, const char *package, jobject second,
                         jobject third)
{
    ENTER_FOR_AGENT();
    HANDLE_SCOPE(thread);
    REQUIRE(is_module(module), INVALID_MODULE);
    Handle argument = package ? handle_new(thread, string_from_text(thread, package)) : handle_of_jni(second);
    jvmtiError error = agent_call(thread, method,
                                  VALUES({ .handle = handle_of_jni(module) }, { .handle = argument },
                                         { .handle = handle_of_jni(third) }),
                                  nullptr);
    return error ? JVMTI_ERROR_ILLEGAL_ARGUMENT : JVMTI_ERROR_NONE;
}

static jvmtiError add_reads(jvmtiEnv *, jobject module, jobject target)
{
    static KnownMethod method = MODULES("addReads", MODULE);
    return change(&method, module, nullptr, target, nullptr);
}

static jvmtiError add_exports(jvmtiEnv *, jobject module, const char *package, jobject target)
{
    static KnownMethod method = MODULES("addExports", "Ljava/lang/String;" MODULE);
    return change(&method, module, package, nullptr, target);
}

static jvmtiError add_opens(jvmtiEnv *, jobject module, const char *package, jobject target)
{
    static KnownMethod method = MODULES("addOpens", "Ljava/lang/String;" MODULE);
    return change(&method, module, package, nullptr, target);
}

static jvmtiError add_uses(jvmtiEnv *, jobject module, jclass service)
{
    static KnownMethod method = MODULES("addUses", "Ljava/lang/Class;");
    return change(&method, module, nullptr, service, nullptr);
}

static jvmtiError add_provides(jvmtiEnv *, jobject module, jclass service, jclass provider)
{
    static KnownMethod method = MODULES("addProvides", "Ljava/lang/Class;Ljava/lang/Class;");
    return change(&method, module, nullptr, service, provider);
}

static void append_to_property(const char *key, const char *segment)
{
    SCRATCH_ARENA(arena);
    const char *earlier = property_get(key);
    property_set(key,
                 strdup(earlier && *earlier ? arena_format(&arena, "%s:%s", earlier, segment) : segment));
}

static jvmtiError add_to_boot_path(jvmtiEnv *, const char *segment)
{
    REQUIRE(segment, NULL_POINTER);
    REQUIRE(agent_phase == JVMTI_PHASE_ONLOAD || access(segment, R_OK) == 0, ILLEGAL_ARGUMENT);
    if (agent_phase == JVMTI_PHASE_ONLOAD)
        append_to_property("jdk.boot.class.path.append", segment);
    loader_append_boot_path(segment);
    return JVMTI_ERROR_NONE;
}

static jvmtiError add_to_class_path(jvmtiEnv *, const char *segment)
{
    REQUIRE(segment, NULL_POINTER);
    if (agent_phase == JVMTI_PHASE_ONLOAD) {
        append_to_property("java.class.path", segment);
        return JVMTI_ERROR_NONE;
    }
    REQUIRE(access(segment, R_OK) == 0, ILLEGAL_ARGUMENT);
    ENTER_FOR_AGENT();
    HANDLE_SCOPE(thread);
    Handle loader = handle_new(
        thread, object_load(class_mirror(core.class_loader), FIELD_OFFSET("java/lang/ClassLoader", "scl")));
    REQUIRE(loader.slot, WRONG_PHASE);
    jvmtiError error = agent_call_named(
        thread, "appendToClassPathForInstrumentation", "(Ljava/lang/String;)V",
        VALUES({ .handle = loader }, { .handle = handle_new(thread, string_from_text(thread, segment)) }));
    return error == JVMTI_ERROR_NOT_FOUND ? JVMTI_ERROR_CLASS_LOADER_UNSUPPORTED : error;
}

void modules_fill(jvmtiInterface_1 *table)
{
    table->GetAllModules = get_all;
    table->GetNamedModule = get_named;
    table->IsModifiableModule = is_modifiable;
    table->AddModuleReads = add_reads;
    table->AddModuleExports = add_exports;
    table->AddModuleOpens = add_opens;
    table->AddModuleUses = add_uses;
    table->AddModuleProvides = add_provides;
    table->AddToBootstrapClassLoaderSearch = add_to_boot_path;
    table->AddToSystemClassLoaderSearch = add_to_class_path;
}

/* archive_natives.c: the library's own hooks for archived objects. */
#include "base/flags.h"
#include "jdk/support.h"
#include "link/snapshot.h"
#include "object/upcalls.h"

#define BOOTSTRAP "jdk/internal/module/ModuleBootstrap"

constexpr int32_t IS_DUMPING_STATIC_ARCHIVE = 1 << 2;
constexpr int64_t DUMPING_SEED = 0x5265707269736521;

static Slot configuration(Thread *, Arguments)
{
    return result_int(flags.AssembleArchive ? IS_DUMPING_STATIC_ARCHIVE : 0);
}

/* Zero lets the library choose one for this run. */
static Slot seed(Thread *, Arguments)
{
    return result_long(flags.AssembleArchive ? DUMPING_SEED : 0);
}

/* The archived values are in their fields already. Those of the boot layer are taken out if it is of
 * no use. */
static Slot initialize_from_archive(Thread *thread, Arguments arguments)
{
    const Class *class = argument_class(arguments, 0);
    bool holds_modules = symbol_is(class->name, "jdk/internal/module/ArchivedBootLayer") ||
                         symbol_is(class->name, "jdk/internal/loader/ArchivedClassLoaders");
    for (uint32_t i = 0; holds_modules && !snapshot_has_modules() && i < class->static_references.count; i++)
        heap_store(thread, class_mirror(class), class->static_references.offset + i * sizeof(Reference),
                   nullptr);
    return RESULT_VOID;
}

/* The modules are defined already. What remains is what this run's options add to them. */
static Slot define_archived_modules(Thread *thread, Arguments)
{
    static KnownMethod get = KNOWN_METHOD("jdk/internal/module/ArchivedBootLayer", "get",
                                          "()Ljdk/internal/module/ArchivedBootLayer;");
    static KnownMethod additions[] = {
        KNOWN_METHOD(BOOTSTRAP, "addExtraReads", "(Ljava/lang/ModuleLayer;)V"),
        KNOWN_METHOD(BOOTSTRAP, "addExtraExportsAndOpens", "(Ljava/lang/ModuleLayer;)V"),
        KNOWN_METHOD(BOOTSTRAP, "addEnableNativeAccess", "(Ljava/lang/ModuleLayer;)V"),
    };
    const Object *archived = handle_get(java_call(thread, known_method(thread, &get), nullptr).handle);
    Handle layer = handle_new(
        thread, object_load(archived, FIELD_OFFSET("jdk/internal/module/ArchivedBootLayer", "bootLayer")));
    for (size_t i = 0; i < COUNT_OF(additions) && !thread_has_exception(thread); i++)
        java_call(thread, known_method(thread, &additions[i]), VALUES({ .handle = layer }));
    return RESULT_VOID;
}

static Slot end_recording(Thread *thread, Arguments)
{
    pause_begin(thread);
    bool has_ended = archives_end_training();
    pause_end(thread);
    return result_int(has_ended);
}

BUILTINS(cache_bean_builtins, "sun/management/VMManagementImpl",
         { "endAOTRecording", nullptr, end_recording });

BUILTINS(archive_builtins, "jdk/internal/misc/CDS", { "getCDSConfigStatus", nullptr, configuration },
         { "getRandomSeedForDumping", nullptr, seed },
         { "initializeFromArchive", nullptr, initialize_from_archive },
         { "defineArchivedModules", nullptr, define_archived_modules });

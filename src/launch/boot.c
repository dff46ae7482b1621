/* boot.c: the invocation interface's entry points, and the order in which the VM and the library start. */
#include "base/flags.h"
#include "base/variant.h"
#include "base/version.h"
#include "compiler/llvm/llvm.h"
#include "dump/dump.h"
#include "heap/heap.h"
#include "heap/regions.h"
#include "jdk/natives.h"
#include "jdk/settings.h"
#include "jvmti/agents.h"
#include "launch/archives.h"
#include "launch/options.h"
#include "link/image.h"
#include "link/jdk_library.h"
#include "link/loader.h"
#include "link/release.h"
#include "link/snapshot.h"
#include "object/agent_events.h"
#include "observe/attach.h"
#include "observe/faults.h"
#include "observe/management/agent.h"
#include "observe/recorder/control.h"
#include "observe/signals.h"

#include <dlfcn.h>
#include <stdlib.h>

static Arena arena = { .account = MEMORY_OTHER };
static _Atomic bool was_created;

/* This library is JAVA_HOME/lib/VARIANT/libjvm.so. */
static const char *find_java_home(void)
{
    Dl_info library;
    CHECK(dladdr(&arena, &library));
    char *path = realpath(library.dli_fname, nullptr);
    CHECK(path);
    for (int32_t i = 0; i < 3 && strrchr(path, '/'); i++)
        *strrchr(path, '/') = '\0';
    return path;
}

static void set_default_properties(void)
{
    const char *library_path = getenv("LD_LIBRARY_PATH");
    llvm_helper_path = arena_format(&arena, "%s/lib/reprise-llvm", vm_home);
    property_set("java.home", vm_home);
    property_set("java.class.path", "");
    property_set("sun.boot.library.path", arena_format(&arena, "%s/lib", vm_home));
    property_set("java.library.path",
                 arena_format(&arena, "%s%s/usr/java/packages/lib:/usr/lib64:/lib64:/lib:/usr/lib",
                              library_path ? library_path : "", library_path ? ":" : ""));
}

static const char *execution_mode(void)
{
    if (!flags.UseCompiler)
        return flags.UseLLVM ? "mixed mode" : "interpreted mode";
    if (flags.TieredStopAtLevel == 1)
        return flags.UseInterpreter ? "mixed mode, emulated-client" : "compiled mode, emulated-client";
    return flags.UseInterpreter ? "mixed mode" : "compiled mode";
}

/* No option can replace these. */
static void set_vm_properties(void)
{
    property_set("java.vm.specification.name", "Java Virtual Machine Specification");
    property_set("java.vm.specification.vendor", "Oracle Corporation");
    property_set("java.vm.specification.version", "25");
    property_set("java.vm.name", vm_is_portable ? "Reprise for OpenJDK 64-Bit Zero VM"
                                                : "Reprise for OpenJDK 64-Bit Server VM");
    property_set("java.vm.vendor", "Reprise");
    property_set("java.vm.version", arena_format(&arena, "%s-reprise-" REPRISE_VERSION "-%s",
                                                 release_version(), reprise_commit));
    property_set("java.vm.info",
                 arena_format(&arena, "%s%s", execution_mode(), archive_is_in_use() ? ", sharing" : ""));
    property_set("jdk.debug", "release");
    if (flags.UseCompiler)
        property_set("sun.management.compiler", "Reprise Tiered Compilers");
    if (flags.MaxDirectMemorySize)
        property_set("sun.nio.MaxDirectMemorySize", arena_format(&arena, "%zu", flags.MaxDirectMemorySize));
}

static bool initialize(Thread *thread, const char *name)
{
    return known_class(thread, &(KnownClass)KNOWN_CLASS(name)) != nullptr;
}

static bool run_phase(Thread *thread, const char *name, const char *descriptor)
{
    Method *phase = known_method(thread, &(KnownMethod)KNOWN_METHOD("java/lang/System", name, descriptor));
    Value status = java_call(thread, phase, VALUES({ .i = false }, { .i = false }));

    /* The second phase has printed its own complaint. */
    if (status.i != JNI_OK)
        exit(1);
    return !thread_has_exception(thread);
}

static bool start_library(Thread *thread)
{
    HANDLE_SCOPE(thread);
    bool has_core = snapshot_set_up_classes(thread) && initialize(thread, "java/lang/String") &&
                    initialize(thread, "java/lang/System") && initialize(thread, "java/lang/Class") &&
                    library_create_main_thread(thread) && initialize(thread, "java/lang/Module") &&
                    library_set_unsafe_constants(thread) && initialize(thread, "java/lang/reflect/Method") &&
                    initialize(thread, "java/lang/ref/Finalizer") && exceptions_prepare(thread) &&
                    run_phase(thread, "initPhase1", "()V");
    if (!has_core)
        return false;
    jit_start(thread);
    bool has_modules = snapshot_initialize_classes(thread) &&
                       initialize(thread, "java/lang/invoke/MethodHandle") &&
                       initialize(thread, "java/lang/invoke/MemberName") &&
                       initialize(thread, "java/lang/invoke/MethodHandleNatives") &&
                       run_phase(thread, "initPhase2", "(ZZ)I");
    if (has_modules && flags.AssembleArchive)
        dump_archive_and_exit(thread);
    if (has_modules)
        agents_note_start(thread);
    return has_modules && run_phase(thread, "initPhase3", "()V");
}

[[noreturn]] static void fail_to_start(const char *complaint)
{
    printf("Error occurred during initialization of VM\n%s\n", complaint);
    if (system_hooks.abort)
        system_hooks.abort();
    exit(1);
}

static void start_metadata(void)
{
    /* AddressSanitizer has reserved these to describe addresses that nothing uses. */
    if (IS_SANITIZED)
        pages_release((uint8_t *)HEAP_LOWEST, MODULE_IMAGE_ADDRESS + 2 * GIGABYTE - HEAP_LOWEST);
    metadata_initialize();
    jdk_library_set_home(vm_home);
    const char *complaint = image_open(vm_home);
    if (!complaint)
        complaint = archives_start();
    if (complaint)
        fail_to_start(complaint);
    if (snapshot)
        snapshot_adopt();
    if (snapshot && !archives_modules_apply())
        snapshot_forget_modules();
}

static Thread *start_vm(void)
{
    faults_install_handlers();
    const char *complaint = agents_load(&arena);
    if (complaint)
        fail_to_start(complaint);
    start_metadata();
    set_vm_properties();
    complaint = heap_initialize();
    if (complaint)
        fail_to_start(complaint);
    if (flags.PrintFlagsFinal)
        flags_print(stdout);
    jit_initialize();
    Thread *thread = library_attach_system_thread(0);
    if (!thread)
        fail_to_start("no memory for the main thread's stack");
    if (!snapshot)
        loader_boot(thread);
    if (!start_library(thread))
        fail_to_start(exception_description(&arena, thread_take_exception(thread)));
    signals_start_dispatcher();
    agents_note_initialized(thread);
    if (flags.StartAttachListener)
        attach_start_listening();
    if ((flags.ManagementServer && !management_start_agent(thread)) || !recorder_start_from_flags(thread))
        fail_to_start(exception_description(&arena, thread_take_exception(thread)));
    return thread;
}

JNIEXPORT jint JNI_CreateJavaVM(JavaVM **vm, void **env, void *arguments)
{
    if (atomic_exchange(&was_created, true))
        return JNI_EEXIST;
    system_nanoseconds_since_start();
    vm_home = find_java_home();
    set_default_properties();
    if (!options_apply(arguments) || !jit_settle_flags())
        return JNI_EINVAL;
    vm_is_running = true;
    Thread *thread = start_vm();
    *vm = &the_java_vm;
    *env = (void *)thread_jni(thread);
    thread_become_safe(thread);
    return JNI_OK;
}

JNIEXPORT jint JNI_GetCreatedJavaVMs(JavaVM **vms, jsize capacity, jsize *count)
{
    if (vm_is_running && capacity > 0)
        vms[0] = &the_java_vm;
    if (count)
        *count = vm_is_running;
    return JNI_OK;
}

JNIEXPORT jint JNI_GetDefaultJavaVMInitArgs(void *arguments)
{
    jint version = ((const JavaVMInitArgs *)arguments)->version;
    return version >= JNI_VERSION_1_2 && version <= JNI_VERSION_24 ? JNI_OK : JNI_EVERSION;
}

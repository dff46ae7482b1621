#include "launch/archives.h"

#include "archive/archive.h"
#include "base/flags.h"
#include "base/warning.h"
#include "dump/dump.h"
#include "jdk/assertions.h"
#include "jdk/settings.h"
#include "jit/processor.h"
#include "jit/routine_stubs.h"
#include "launch/assembly.h"
#include "launch/auto_cache.h"
#include "link/image.h"
#include "object/agent_events.h"
#include "object/upcalls.h"

#include <stdlib.h>
#include <unistd.h>

static Arena arena = { .account = MEMORY_OTHER };

/* What is to be written when the run ends. */
static const char *profile_output;
static const char *archive_output;
static const char *renewable_archive; /* made again if it was refused, or did not cover the run */
static bool must_renew;

static bool mode_is(const char *mode)
{
    return flags.AOTMode && strcmp(flags.AOTMode, mode) == 0;
}

static const char *check_flags(void)
{
    bool has_aot = flags.AOTMode || flags.AOTCache || flags.AOTCacheOutput || flags.AOTConfiguration;
    bool has_share = flags_was_given("UseSharedSpaces") || flags.DumpSharedSpaces ||
                     flags.SharedArchiveFile || flags.SharedClassListFile || flags.DumpLoadedClassList;
    if (has_aot && has_share)
        return "The AOT options cannot be used with -Xshare, SharedArchiveFile, SharedClassListFile or "
               "DumpLoadedClassList";
    if (flags.AOTMode && !mode_is("auto") && !mode_is("on") && !mode_is("off") && !mode_is("record") &&
        !mode_is("create"))
        return arena_format(&arena, "AOTMode must be auto, on, off, record or create, not \"%s\"",
                            flags.AOTMode);
    if (mode_is("create") && (!flags.AOTConfiguration || !flags.AOTCache == !flags.AOTCacheOutput))
        return "AOTMode=create needs AOTConfiguration, and one of AOTCache and AOTCacheOutput";
    if (mode_is("record") && !flags.AOTConfiguration && !flags.AOTCacheOutput)
        return "AOTMode=record needs AOTConfiguration or AOTCacheOutput";
    if (flags.AOTConfiguration && !mode_is("record") && !mode_is("create") && !flags.AOTCacheOutput)
        return "AOTConfiguration can only be used with AOTMode=record or AOTMode=create";
    if (flags.AutoCreateSharedArchive && !flags.SharedArchiveFile)
        return "-XX:+AutoCreateSharedArchive requires -XX:SharedArchiveFile";
    return nullptr;
}

static const char *expanded(const char *path)
{
    return path ? system_expand_path(&arena, path) : nullptr;
}

/* HotSpot's "base:top" names two layers. Ours has all that it needs in one, the last. */
static const char *shared_archive_file(void)
{
    const char *colon = flags.SharedArchiveFile ? strrchr(flags.SharedArchiveFile, ':') : nullptr;
    return colon && access(flags.SharedArchiveFile, F_OK) != 0 ? colon + 1 : flags.SharedArchiveFile;
}

[[noreturn]] static void make_archive_and_exit(void)
{
    const char *output = flags.AOTCacheOutput ? expanded(flags.AOTCacheOutput) : flags.AOTCache;
    if (flags.DumpSharedSpaces)
        output = flags.SharedArchiveFile ? flags.SharedArchiveFile : default_archive_path(&arena);
    Assembly assembly = { .output = output,
                          .profile = flags.AOTConfiguration,
                          .class_lists = { flags.SharedClassListFile, flags.ExtraSharedClassListFile } };
    exit(assembly_run(&assembly) ? 0 : 1);
}

/* The archived initializers have read these properties, and the VM's own linking never does. */
static bool steers_method_handles(void)
{
    return property_has_prefix("java.lang.invoke.", "") || property_has_prefix("jdk.invoke.", "") ||
           property_has_prefix("jdk.internal.lambda.", "");
}

static const char *snapshot_obstacle(void)
{
    if ((uintptr_t)image_mapping().bytes != MODULE_IMAGE_ADDRESS)
        return "the addresses for the JDK's image are taken";
    if (property_has_prefix("jdk.module.patch.", "java.base="))
        return "java.base is patched";
    if (assertions_reach_system())
        return "assertions are on for the JDK's classes";
    if (flags.BytecodeVerificationLocal)
        return "the JDK's classes are to be verified";
    if (AGENT_WANTS(CLASS_FILE_LOAD_HOOK))
        return "an agent wants to see every class file";
    if (!flags.EnableFinalization)
        return "finalization is disabled";
    return steers_method_handles() ? "a property of java.lang.invoke is set" : nullptr;
}

static const char *try_archive(const char *path)
{
    return archive_use(&arena, path,
                       (ArchiveDemands){ image_fingerprint(), cpu_features_in_use(), snapshot_obstacle() });
}

/* One that is there but refused has most likely been left behind by an update of the JDK. */
static const char *choose_default_archive(bool is_required)
{
    const char *path = default_archive_path(&arena);
    const char *complaint = try_archive(path);
    if (!complaint)
        return nullptr;
    archive_log(LOG_INFO, "The archive %s is not used: %s", path, complaint);
    if (access(path, F_OK) == 0) {
        warn_user(
            "the default archive is not used, so Java starts slowly: %s. To refresh it, run: %s image %s",
            complaint, system_shell_word(&arena, arena_format(&arena, "%s/bin/reprise", vm_home)),
            system_shell_word(&arena, vm_home));
    }
    return is_required ? arena_format(&arena, "Unable to use the archive %s: %s", path, complaint) : nullptr;
}

static const char *choose_archive(void)
{
    bool is_required = flags.RequireSharedSpaces || mode_is("on");
    const char *named = flags.AOTCache ? flags.AOTCache : shared_archive_file();
    if (flags.AutoCreateSharedArchive)
        renewable_archive = named;
    else if (flags.AutoCache && !named && !archive_output && !profile_output)
        named = renewable_archive = auto_cache_archive_path(&arena);
    const char *complaint = named ? try_archive(named) : nullptr;
    if (complaint && is_required && !renewable_archive)
        return arena_format(&arena, "Unable to use the archive %s: %s", named, complaint);
    if (complaint)
        archive_log(renewable_archive ? LOG_INFO : LOG_WARNING, "The archive %s is not used: %s", named,
                    complaint);
    must_renew = complaint;
    if (archive_is_in_use()) {
        /* Code that is installed is not compiled, so it would be missing from a new archive. */
        flags.UseArchivedCode &= !archive_output && !profile_output;
        return nullptr;
    }
    return choose_default_archive(is_required);
}

const char *archives_start(void)
{
    const char *complaint = check_flags();
    if (complaint)
        return complaint;
    if (flags.DumpSharedSpaces || mode_is("create"))
        make_archive_and_exit();
    flags.SpinCallSites &= !steers_method_handles();
    if (mode_is("off"))
        flags.UseSharedSpaces = false;
    else
        archive_output = expanded(flags.AOTCacheOutput ? flags.AOTCacheOutput : flags.ArchiveClassesAtExit);
    if (mode_is("record") || archive_output)
        profile_output = expanded(flags.AOTConfiguration);
    complaint = flags.UseSharedSpaces ? choose_archive() : nullptr;
    flags.UseSharedSpaces = archive_is_in_use();
    archive_is_training = archive_output || profile_output || renewable_archive;
    return complaint;
}

bool archives_modules_apply(void)
{
    static const char *const others[] = { "jdk.module.main",         "jdk.module.addmods.",
                                          "jdk.module.path",         "jdk.module.upgrade.path",
                                          "jdk.module.limitmods",    "jdk.module.patch.",
                                          "jdk.module.validation",   "jdk.module.showModuleResolution",
                                          "jdk.system.module.finder" };
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (property_has_prefix(others[i], ""))
            return false;
    }
    return true;
}

static void write_what_was_asked(void)
{
    Training training = training_gather(&arena);
    const char *list = expanded(flags.DumpLoadedClassList);
    int error = list ? training_write_class_list(list, &training) : 0;
    if (error)
        fprintf(stderr, "The class list %s cannot be written: %s\n", list, strerror(error));
    const char *profile = profile_output;
    if (archive_output && !profile)
        profile = arena_format(&arena, "%s.%d.config", archive_output, getpid());
    if (profile && assembly_write_profile(profile, &training) && archive_output)
        assembly_run(&(Assembly){ .output = archive_output, .profile = profile });
    if (profile && !profile_output)
        unlink(profile);
}

bool archives_end_training(void)
{
    static _Atomic bool has_ended;
    if (!(archive_output || profile_output || flags.DumpLoadedClassList) || atomic_exchange(&has_ended, true))
        return false;
    write_what_was_asked();
    return true;
}

void archives_note_exit(void)
{
    archive_log(LOG_INFO, "%u classes and %u compilations came from the records; %u classes were not there",
                archive_counts.classes_found, archive_counts.code_installed, archive_counts.classes_missed);
    bool renews = renewable_archive && (must_renew || archive_was_outgrown());
    if (renews && flags.AutoCreateSharedArchive)
        assembly_renew(&arena, renewable_archive, training_gather(&arena));
    else if (renews)
        auto_cache_renew(&arena, renewable_archive);
    archives_end_training();
}

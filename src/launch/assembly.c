#include "launch/assembly.h"

#include "archive/map.h"
#include "base/flags.h"
#include "base/log.h"
#include "base/variant.h"
#include "base/vector.h"
#include "jdk/settings.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

typedef VECTOR(const char *) Words;

/* The young generation is large so that no weak reference is cleared. */
static const char *const fixed_options[] = { "-Xint",  "-Xshare:off", "-Xrs",
                                             "-Xmx1g", "-Xmn400m",    "-XX:-ClassUnloading",
                                             "-cp",    "/",           "-XX:ActiveProcessorCount=1" };

const char *default_archive_path(Arena *arena)
{
    return arena_format(arena, "%s/lib/%s/classes.jsa", vm_home, vm_variant_name());
}

static void add_flag(Arena *arena, Words *words, const char *name, const char *value)
{
    if (value)
        VECTOR_PUSH(arena, words, arena_format(arena, "-XX:%s=%s", name, value));
}

static Words command_for(Arena *arena, const Assembly *assembly)
{
    Words words = {};
    const char *default_profile = arena_format(arena, "%s/lib/classes.profile", vm_home);
    VECTOR_PUSH(arena, &words, arena_format(arena, "%s/bin/java", vm_home));
    VECTOR_PUSH(arena, &words, arena_format(arena, "-%s", vm_variant_name()));
    for (size_t i = 0; i < COUNT_OF(fixed_options); i++)
        VECTOR_PUSH(arena, &words, fixed_options[i]);
    add_flag(arena, &words, "AssembleArchive", assembly->output);
    add_flag(arena, &words, "AOTCPULevel", flags.AOTCPULevel);
    /* Only a list needs it, and a class path from an @-file may be too long for a command line. */
    if (assembly->class_lists[0] || assembly->class_lists[1])
        add_flag(arena, &words, "AssembleClassPath", property_get("java.class.path"));
    add_flag(arena, &words, "AssembleFromProfile",
             access(default_profile, F_OK) == 0 ? default_profile : nullptr);
    add_flag(arena, &words, "AssembleFromProfile", assembly->profile);
    for (size_t i = 0; i < COUNT_OF(assembly->class_lists); i++)
        add_flag(arena, &words, "AssembleFromClassList", assembly->class_lists[i]);
    VECTOR_PUSH(arena, &words, "-version");
    VECTOR_PUSH(arena, &words, nullptr);
    return words;
}

static bool run_to_end(Words command)
{
    static const char *const environment[] = { "LC_ALL=C.UTF-8", nullptr };
    pid_t child = 0;
    int status = 0;
    signal(SIGCHLD, SIG_DFL);
    int error = posix_spawn(&child, command.items[0], nullptr, nullptr, (char *const *)command.items,
                            (char *const *)environment);
    while (!error && waitpid(child, &status, 0) < 0)
        error = errno == EINTR ? 0 : errno;
    if (error)
        fprintf(stderr, "The archive cannot be made: %s: %s\n", command.items[0], strerror(error));
    else if (WIFSIGNALED(status))
        fprintf(stderr, "The archive cannot be made: its process ended with signal %d\n", WTERMSIG(status));
    return !error && status == 0;
}

static void log_line(LineSink *, const char *line)
{
    if (LOG_IS_ON(AOT_MAP, INFO))
        LOG(AOT_MAP, INFO, "%s", line);
    else
        LOG(CDS_MAP, INFO, "%s", line);
}

bool assembly_run(const Assembly *assembly)
{
    SCRATCH_ARENA(scratch);
    fflush(stdout);
    if (!run_to_end(command_for(&scratch, assembly)))
        return false;
    IndexedArchive archive;
    bool wants_map = LOG_IS_ON(AOT_MAP, INFO) || LOG_IS_ON(CDS_MAP, INFO);
    if (wants_map && !indexed_archive_open(&scratch, assembly->output, &archive))
        archive_map_write(&archive, &(LineSink){ log_line });
    if (flags.AOTCacheOutput || flags.AOTCache)
        printf("AOTCache creation is complete: %s\n", assembly->output);
    return true;
}

bool assembly_write_profile(const char *path, const Training *training)
{
    int error = training_write(path, training);
    if (error)
        fprintf(stderr, "The training profile %s cannot be written: %s\n", path, strerror(error));
    return !error;
}

void assembly_renew(Arena *arena, const char *archive_path, Training training)
{
    const char *profile_path = arena_format(arena, "%s.profile", archive_path);
    Training earlier = {};
    if (training_read(arena, profile_path, &earlier))
        earlier = (Training){};
    Training merged = training_merge(arena, &earlier, training);
    if (assembly_write_profile(profile_path, &merged))
        assembly_run(&(Assembly){ .output = archive_path, .profile = profile_path });
}

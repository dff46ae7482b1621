#include "launch/auto_cache.h"

#include "archive/archive.h"
#include "base/flags.h"
#include "dump/dump.h"
#include "jdk/settings.h"
#include "launch/assembly.h"
#include "link/image.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr int KEY_DIGITS = 16;
constexpr time_t ABANDONED_PART_SECONDS = 600;
constexpr int BACKGROUND_NICENESS = 10;

typedef struct {
    const char *name;
    time_t used;
    size_t size;
} CachedFile;

static const char *folder;

static const char *choose_folder(Arena *arena)
{
    const char *cache_home = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (flags.AutoCacheDir)
        return flags.AutoCacheDir;
    if (cache_home && *cache_home == '/')
        return arena_format(arena, "%s/reprise", cache_home);
    return home && *home == '/' ? arena_format(arena, "%s/.cache/reprise", home) : nullptr;
}

static void make_folders(Arena *arena, const char *path)
{
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));)
        mkdir(arena_copy_text(arena, path, (size_t)(slash - path)), S_IRWXU);
    mkdir(path, S_IRWXU);
}

/* Whoever can write there could make this user run any code. */
static const char *check_folder(Arena *arena, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        make_folders(arena, path);
    if (stat(path, &status) != 0)
        return strerror(errno);
    if (!S_ISDIR(status.st_mode))
        return "it is not a folder";
    return status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) ? "others can write to it"
                                                                                : nullptr;
}

static const char *property_or_empty(const char *key)
{
    return property_get(key) ? property_get(key) : "";
}

/* Numbers in a path are mostly versions, or make a temporary name unique. */
static Fingerprint add_path(Fingerprint key, const char *path)
{
    static const char digits[] = "0123456789";
    for (size_t length; *path; path += length + strspn(path + length, digits)) {
        length = strcspn(path, digits);
        key = fingerprint_more(key, path, length);
    }
    return key;
}

/* Only a matter of hit rate: any archive is safe for any application. */
static Fingerprint application_key(void)
{
    const char *command = property_or_empty("sun.java.command");
    const char *class_path = property_or_empty("java.class.path");
    bool runs_jar = *class_path && strncmp(command, class_path, strlen(class_path)) == 0;
    char here[PATH_MAX] = "";
    if (*class_path != '/' && !property_get("jdk.module.main") && !getcwd(here, sizeof here))
        *here = '\0';
    Fingerprint key = fingerprint_more(fingerprint_of_build() ^ image_fingerprint(), command,
                                       runs_jar ? 0 : strcspn(command, " "));
    return add_path(add_path(add_path(key, class_path), here), property_or_empty("jdk.module.path"));
}

const char *auto_cache_archive_path(Arena *arena)
{
    folder = choose_folder(arena);
    const char *complaint = folder ? check_folder(arena, folder) : "there is no HOME";
    if (complaint) {
        archive_log(LOG_WARNING, "The cache folder %s is not used: %s", folder ? folder : "", complaint);
        return nullptr;
    }
    const char *path = arena_format(arena, "%s/%0*lx.jsa", folder, KEY_DIGITS, application_key());
    utimensat(AT_FDCWD, path, nullptr, 0);
    return path;
}

static int compare_newest_first(const void *left, const void *right)
{
    time_t difference = ((const CachedFile *)right)->used - ((const CachedFile *)left)->used;
    return (difference > 0) - (difference < 0);
}

static bool is_ours(const char *name)
{
    return strspn(name, "0123456789abcdef") == KEY_DIGITS &&
           strncmp(name + KEY_DIGITS, ".jsa", strlen(".jsa")) == 0;
}

/* A profile counts as used when its archive was. */
static time_t time_of_use(Arena *arena, int directory, const char *name, time_t own)
{
    struct stat archive;
    bool has_archive =
        fstatat(directory, arena_format(arena, "%.*s.jsa", KEY_DIGITS, name), &archive, 0) == 0;
    return has_archive && !strstr(name, ".part") ? archive.st_mtime : own;
}

static void prune(Arena *arena)
{
    VECTOR(CachedFile) files = {};
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    struct stat status;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (is_ours(entry->d_name) &&
            fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
            VECTOR_PUSH(arena, &files,
                        { arena_format(arena, "%s", entry->d_name),
                          time_of_use(arena, dirfd(listing), entry->d_name, status.st_mtime),
                          (size_t)status.st_size });
    }
    if (files.count)
        qsort(files.items, files.count, sizeof *files.items, compare_newest_first);
    size_t total = 0;
    VECTOR_FOR_EACH (file, &files) {
        total += file->size;
        if (strstr(file->name, ".part") ? time(nullptr) - file->used > ABANDONED_PART_SECONDS
                                        : total > flags.AutoCacheMaxSize)
            unlinkat(dirfd(listing), file->name, 0);
    }
    closedir(listing);
}

/* Nothing may wait for this process: no terminal, and no reader of the program's pipes or sockets. */
static void leave_the_program(void)
{
    setsid();
    close_range(0, UINT_MAX, 0);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        open("/dev/null", O_RDWR);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    memset(log_levels, 0, sizeof log_levels);
    setpriority(PRIO_PROCESS, 0, BACKGROUND_NICENESS);
    umask(S_IRWXG | S_IRWXO);
}

void auto_cache_renew(Arena *arena, const char *archive_path)
{
    if (fork() != 0)
        return;
    Training training = training_gather(arena);
    leave_the_program();
    int lock = open(arena_format(arena, "%s.lock", archive_path), O_RDWR | O_CREAT, S_IRUSR | S_IWUSR);
    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0) {
        assembly_renew(arena, archive_path, training);
        prune(arena);
    }
    _exit(0);
}

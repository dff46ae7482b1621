#include "base/atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr int LEFTOVER_LIMIT = 1000;

/* The standard streams' names are links, perhaps to a regular file. */
static bool is_irreplaceable(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && (!S_ISREG(status.st_mode) || strncmp(path, "/dev/std", 8) == 0);
}

/* A pipe with no reader is an error, and not a wait. */
static int open_in_place(const char *path)
{
    int descriptor = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor >= 0)
        fcntl(descriptor, F_SETFL, O_APPEND);
    return descriptor;
}

int atomic_file_open(Arena *arena, const char *path, const char **temporary_path)
{
    *temporary_path = nullptr;
    if (is_irreplaceable(path))
        return open_in_place(path);

    /* In a container, a run that was killed while it wrote had the same thread ids as this one. */
    for (int attempt = 0;; attempt++) {
        *temporary_path = arena_format(arena, "%s.%d.part", path, gettid() + attempt);
        int descriptor = open(*temporary_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0 || errno != EEXIST || attempt == LEFTOVER_LIMIT)
            return descriptor;
    }
}

bool atomic_file_finish(const char *path, const char *temporary_path, bool is_complete)
{
    if (!temporary_path)
        return is_complete;
    if (is_complete && rename(temporary_path, path) == 0)
        return true;
    int error = errno;
    unlink(temporary_path);
    errno = error;
    return false;
}

AtomicFile atomic_file_begin(Arena *arena, const char *path)
{
    AtomicFile file = { .path = path };
    int descriptor = atomic_file_open(arena, path, &file.temporary_path);
    if (descriptor < 0)
        return file;
    file.stream = fdopen(descriptor, "w");
    if (!file.stream) {
        close(descriptor);
        atomic_file_finish(path, file.temporary_path, false);
    }
    return file;
}

int atomic_file_commit(AtomicFile file)
{
    bool has_failed = ferror(file.stream);
    has_failed |= fclose(file.stream) != 0;
    if (atomic_file_finish(file.path, file.temporary_path, !has_failed))
        return 0;
    return errno ? errno : EIO;
}

void atomic_file_abandon(AtomicFile file)
{
    (void)fclose(file.stream);
    atomic_file_finish(file.path, file.temporary_path, false);
}

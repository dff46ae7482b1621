#include "base/atomic_file.h"

#include <errno.h>
#include <unistd.h>

AtomicFile atomic_file_begin(Arena *arena, const char *path)
{
    const char *temporary_path = arena_format(arena, "%s.%d.part", path, gettid());
    return (AtomicFile){ fopen(temporary_path, "wxe"), path, temporary_path };
}

int atomic_file_commit(AtomicFile file)
{
    bool has_failed = ferror(file.stream);
    has_failed |= fclose(file.stream) != 0;
    if (!has_failed && rename(file.temporary_path, file.path) == 0)
        return 0;
    int error = errno ? errno : EIO;
    unlink(file.temporary_path);
    return error;
}

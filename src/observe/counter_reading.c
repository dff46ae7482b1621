/* counter_reading.c: mapping a VM's counters, when this VM runs jps, jstat or the Attach API. */
#include "base/text_file.h"
#include "jdk/jni_table.h"
#include "jdk/support.h"
#include "observe/counters.h"

#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    uint8_t *start;
    size_t size;
} Mapping;

/* A process in a container names its file by the id that it has there, which comes last on this line. */
static int innermost_id(Arena *arena, int process)
{
    TextFile status = text_file_read(arena, arena_format(arena, "/proc/%d/status", process), MEGABYTE);
    char *rest = status.complaint ? nullptr : strstr(status.text, "\nNSpid:");
    for (rest = rest ? strchr(rest, '\t') : nullptr; rest && *rest == '\t';)
        process = (int)strtol(rest, &rest, 10);
    return process;
}

/* Another user's VM of long ago may have had the same id. */
static const char *newest_match(Arena *arena, const char *pattern)
{
    const char *newest = nullptr;
    time_t newest_time = 0;
    glob_t matches = {};
    glob(pattern, GLOB_NOSORT, nullptr, &matches);
    for (size_t i = 0; i < matches.gl_pathc; i++) {
        struct stat status;
        if (lstat(matches.gl_pathv[i], &status) != 0 || !S_ISREG(status.st_mode) ||
            status.st_ctime < newest_time)
            continue;
        newest = arena_format(arena, "%s", matches.gl_pathv[i]);
        newest_time = status.st_ctime;
    }
    globfree(&matches);
    return newest;
}

static const char *find_file(Arena *arena, int process)
{
    const char *path = newest_match(arena, arena_format(arena, "/proc/%d/root/tmp/hsperfdata_*/%d", process,
                                                        innermost_id(arena, process)));
    return path ? path : newest_match(arena, arena_format(arena, "/tmp/hsperfdata_*/%d", process));
}

/* Empty if the process has none that this user may read. */
static Mapping map_counters(int process)
{
    SCRATCH_ARENA(arena);
    if (process == getpid())
        counters_publish();
    const char *path = find_file(&arena, process);
    int file = path ? open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC) : -1;
    if (file < 0)
        return (Mapping){};
    struct stat status;
    size_t size = fstat(file, &status) == 0 && status.st_size <= INT32_MAX ? (size_t)status.st_size : 0;
    uint8_t *start = mmap(nullptr, size, PROT_READ, MAP_SHARED, file, 0);
    close(file);
    return start == MAP_FAILED ? (Mapping){} : (Mapping){ start, size };
}

/* Process 0 is this one. */
static Slot attach(Thread *thread, Arguments arguments)
{
    int process = argument(arguments, 1).i ? argument(arguments, 1).i : getpid();
    thread_become_safe(thread);
    Mapping mapping = map_counters(process);
    thread_become_running(thread);
    if (!mapping.start) {
        throw_new(thread, EXCEPTION_ILLEGAL_ARGUMENT, "Process %d has no counters that can be read", process);
        return RESULT_VOID;
    }
    Object *buffer = new_direct_buffer(thread, mapping.start, (int64_t)mapping.size);
    if (!buffer)
        munmap(mapping.start, mapping.size);
    return result_object(buffer);
}

static Slot detach(Thread *, Arguments arguments)
{
    const Object *buffer = argument_object(arguments, 1);
    munmap(OBJECT_FIELD(uint8_t *, buffer, FIELD_OFFSET("java/nio/Buffer", "address")),
           (size_t)OBJECT_FIELD(int32_t, buffer, FIELD_OFFSET("java/nio/Buffer", "capacity")));
    return RESULT_VOID;
}

// clang-format off
BUILTINS(counter_reading_builtins, "jdk/internal/perf/Perf",
    { "attach0", nullptr, attach },
    { "detach", nullptr, detach });
// clang-format on

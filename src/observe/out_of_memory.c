/* out_of_memory.c: what the flags ask for when memory first runs out. */
#include "base/flags.h"
#include "object/upcalls.h"
#include "observe/error_commands.h"
#include "observe/heap_dump.h"
#include "thread/thread.h"

#include <sys/stat.h>
#include <unistd.h>

constexpr int OUT_OF_MEMORY_STATUS = 3;

/* A level that is out of range must not cost the dump. */
static int32_t gzip_level(void)
{
    constexpr int32_t HIGHEST = 9;
    if (flags.HeapDumpGzipLevel <= 0)
        return 0;
    return flags.HeapDumpGzipLevel < HIGHEST ? (int32_t)flags.HeapDumpGzipLevel : HIGHEST;
}

static void dump_heap(Thread *thread)
{
    SCRATCH_ARENA(scratch);
    int32_t level = gzip_level();
    const char *name = system_expand_path(&scratch, level ? "java_pid%p.hprof.gz" : "java_pid%p.hprof");
    const char *path = flags.HeapDumpPath ? system_expand_path(&scratch, flags.HeapDumpPath) : name;
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        path = arena_format(&scratch, "%s/%s", path, name);
    printf("Dumping heap to %s ...\n", path);
    int error = heap_dump_write(thread, path, (HeapDumpOptions){ .gzip_level = level });
    if (error)
        printf("Unable to create %s: %s\n", path, strerror(error));
    else
        puts("Heap dump file created");
    (void)fflush(stdout);
}

void out_of_memory_note(Thread *thread, const char *message)
{
    static atomic_flag has_happened = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&has_happened))
        return;
    if (flags.HeapDumpOnOutOfMemoryError || flags.OnOutOfMemoryError)
        printf("java.lang.OutOfMemoryError: %s\n", message);
    if (flags.HeapDumpOnOutOfMemoryError)
        dump_heap(thread);
    thread_become_safe(thread);
    SCRATCH_ARENA(scratch);
    error_commands_run(&scratch, flags.OnOutOfMemoryError, stdout);
    thread_become_running(thread);
    if (flags.CrashOnOutOfMemoryError)
        FATAL("Aborting due to java.lang.OutOfMemoryError: %s", message);
    if (flags.ExitOnOutOfMemoryError) {
        printf("Terminating due to java.lang.OutOfMemoryError: %s\n", message);
        (void)fflush(stdout);
        _exit(OUT_OF_MEMORY_STATUS);
    }
}

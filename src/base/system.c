#include "base/system.h"

#include "base/cgroup.h"
#include "base/flags.h"
#include "base/log.h"

#include <limits.h>
#include <sched.h>
#include <time.h>
#include <unistd.h>

SystemHooks system_hooks;
static int64_t start_time;
static int64_t start_milliseconds;
static ContainerLimits container;

int64_t system_monotonic_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

__attribute__((constructor)) static void note_start_time(void)
{
    start_time = system_monotonic_nanoseconds();
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    start_milliseconds = now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int64_t system_thread_nanoseconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * 1000000000 + used.tv_nsec;
}

int64_t system_start_milliseconds(void)
{
    return start_milliseconds;
}

static void read_container(void)
{
    if (flags.UseContainerSupport)
        container = cgroup_read_limits("");
    LOG(OS_CONTAINER, INFO, "Memory limit: %zu bytes, processor limit: %d (0 is none)", container.memory,
        container.processors);
}

static ContainerLimits container_limits(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_container);
    return container;
}

size_t system_container_memory(void)
{
    return container_limits().memory;
}

int64_t system_nanoseconds_since_start(void)
{
    return system_monotonic_nanoseconds() - start_time;
}

int32_t system_processor_count(void)
{
    if (flags.ActiveProcessorCount > 0)
        return (int32_t)flags.ActiveProcessorCount;
    cpu_set_t allowed;
    int32_t count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : (int32_t)sysconf(_SC_NPROCESSORS_ONLN);
    int32_t limit = container_limits().processors;
    return limit && limit < count ? limit : count;
}

size_t system_physical_memory(void)
{
    size_t size = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    size_t limit = system_container_memory();
    return limit && limit < size ? limit : size;
}

bool system_start_thread(void *(*run)(void *argument), void *argument, size_t stack_size)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, stack_size);
    bool has_started = pthread_create(&(pthread_t){}, &attributes, run, argument) == 0;
    pthread_attr_destroy(&attributes);
    return has_started;
}

const char *system_host_name(Arena *arena)
{
    char *name = arena_allocate(arena, HOST_NAME_MAX + 1);
    gethostname(name, HOST_NAME_MAX);
    return name;
}

static const char *timestamp(Arena *arena)
{
    constexpr size_t SIZE = 32;
    char *text = arena_allocate(arena, SIZE);
    time_t now = time(nullptr);
    (void)strftime(text, SIZE, "%Y-%m-%d_%H-%M-%S", localtime_r(&now, &(struct tm){}));
    return text;
}

const char *system_expand_path(Arena *arena, const char *pattern)
{
    const char *mark = strchr(pattern, '%');
    if (!mark)
        return pattern;
    const char *value = "%";
    size_t length = 2;
    if (mark[1] == 'p') {
        value = arena_format(arena, "%d", getpid());
    } else if (mark[1] == 't') {
        value = timestamp(arena);
    } else if (mark[1] == 'h' && mark[2] == 'n') {
        value = system_host_name(arena);
        length = 3;
    } else if (mark[1] != '%') {
        length = 1;
    }
    return arena_format(arena, "%.*s%s%s", (int)(mark - pattern), pattern, value,
                        system_expand_path(arena, mark + length));
}

const char *system_shell_word(Arena *arena, const char *text)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,-./:=@_";
    if (*text && !text[strspn(text, plain)])
        return text;
    char *word = arena_allocate(arena, strlen(text) * 4 + 3);
    char *next = stpcpy(word, "'");
    for (; *text; text++)
        next = stpcpy(next, *text == '\'' ? "'\\''" : (char[]){ *text, '\0' });
    *next = '\'';
    return word;
}

#include "base/cgroup.h"

#include "base/arena.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

constexpr size_t TEXT_LIMIT = 4096;

/* Version 1 writes "no limit" as a number near 2^63. */
constexpr int64_t LARGEST_LIMIT = INT64_C(1) << 60;

/* Empty if it cannot be read. */
static char *read_text(Arena *arena, const char *folder, const char *name)
{
    char *text = arena_allocate_uninitialized(arena, TEXT_LIMIT);
    int file = open(arena_format(arena, "%s/%s", folder, name), O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, TEXT_LIMIT - 1);
    text[length > 0 ? length : 0] = '\0';
    if (file >= 0)
        close(file);
    return text;
}

/* "max" and -1 give zero. */
static int64_t parse_limit(const char *text)
{
    int64_t value = strtoll(text, nullptr, 10);
    return value > 0 && value < LARGEST_LIMIT ? value : 0;
}

static void tighten_memory(ContainerLimits *limits, int64_t bytes)
{
    if (bytes && (!limits->memory || (size_t)bytes < limits->memory))
        limits->memory = (size_t)bytes;
}

static void tighten_processors(ContainerLimits *limits, int64_t quota, int64_t period)
{
    int64_t count = quota && period ? (quota + period - 1) / period : 0;
    if (count && count <= INT32_MAX && (!limits->processors || count < limits->processors))
        limits->processors = (int32_t)count;
}

static void read_unified(Arena *arena, const char *folder, ContainerLimits *limits)
{
    tighten_memory(limits, parse_limit(read_text(arena, folder, "memory.max")));
    const char *share = read_text(arena, folder, "cpu.max");
    tighten_processors(limits, parse_limit(share), parse_limit(strchrnul(share, ' ')));
}

static void read_memory(Arena *arena, const char *folder, ContainerLimits *limits)
{
    tighten_memory(limits, parse_limit(read_text(arena, folder, "memory.limit_in_bytes")));
}

static void read_cpu(Arena *arena, const char *folder, ContainerLimits *limits)
{
    tighten_processors(limits, parse_limit(read_text(arena, folder, "cpu.cfs_quota_us")),
                       parse_limit(read_text(arena, folder, "cpu.cfs_period_us")));
}

typedef void (*GroupReader)(Arena *arena, const char *folder, ContainerLimits *limits);

/* A container may see its own group as the mount's root, where the path does not exist: going up finds it. */
static void read_ancestors(Arena *arena, const char *mount, const char *path, GroupReader reader,
                           ContainerLimits *limits)
{
    char *folder = arena_format(arena, "%s%s", mount, strcmp(path, "/") == 0 ? "" : path);
    for (char *end = folder + strlen(folder); end >= folder + strlen(mount); end = strrchr(folder, '/')) {
        *end = '\0';
        reader(arena, folder, limits);
    }
}

ContainerLimits cgroup_read_limits(const char *root)
{
    SCRATCH_ARENA(arena);
    ContainerLimits limits = {};
    const char *mount = arena_format(&arena, "%s/sys/fs/cgroup", root);
    char *lines = read_text(&arena, root, "proc/self/cgroup");
    for (char *path; (path = strsep(&lines, "\n"));) {
        strsep(&path, ":");
        char *controllers = strsep(&path, ":");
        if (path && !*controllers)
            read_ancestors(&arena, mount, path, read_unified, &limits);
        for (const char *name; path && (name = strsep(&controllers, ","));) {
            bool is_memory = strcmp(name, "memory") == 0;
            if (is_memory || strcmp(name, "cpu") == 0)
                read_ancestors(&arena, arena_format(&arena, "%s/%s", mount, name), path,
                               is_memory ? read_memory : read_cpu, &limits);
        }
    }
    return limits;
}

#include "base/system.h"

#include "base/flags.h"

#include <sched.h>
#include <time.h>
#include <unistd.h>

static int64_t start_time;

int64_t system_monotonic_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

__attribute__((constructor)) static void note_start_time(void)
{
    start_time = system_monotonic_nanoseconds();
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
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return (int32_t)sysconf(_SC_NPROCESSORS_ONLN);
    return CPU_COUNT(&allowed);
}

size_t system_physical_memory(void)
{
    return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
}

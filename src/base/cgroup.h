/* cgroup.h: the limits that a container puts on this process, under either version of control groups. */
#pragma once

#include "base/check.h"

/* Zero is no limit. */
typedef struct {
    size_t memory;
    int32_t processors;
} ContainerLimits;

/* The tightest of the process's group and its ancestors. `root` is put before every path: "" but in tests. */
ContainerLimits cgroup_read_limits(const char *root);

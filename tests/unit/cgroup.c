/* Container limits are read from mock trees of both versions of control groups. */
#include "base/cgroup.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include <cmocka.h>

static void write_file(const char *path, const char *text)
{
    char folder[256];
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static void the_tightest_ancestor_wins(void **)
{
    write_file("two/proc/self/cgroup", "0::/pod/box\n");
    write_file("two/sys/fs/cgroup/pod/memory.max", "300000000\n");
    write_file("two/sys/fs/cgroup/pod/cpu.max", "max 100000\n");
    write_file("two/sys/fs/cgroup/pod/box/memory.max", "max\n");
    write_file("two/sys/fs/cgroup/pod/box/cpu.max", "250000 100000\n");
    assert_int_equal(cgroup_read_limits("two").memory, 300000000);
    assert_int_equal(cgroup_read_limits("two").processors, 3);
}

static void a_group_may_be_mounted_as_the_root(void **)
{
    write_file("one/proc/self/cgroup",
               "5:cpuset:/x\n4:cpu,cpuacct:/docker/a\n3:memory:/docker/a\nnonsense\n");
    write_file("one/sys/fs/cgroup/memory/memory.limit_in_bytes", "1048576\n");
    write_file("one/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
    write_file("one/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    assert_int_equal(cgroup_read_limits("one").memory, 1048576);
    assert_int_equal(cgroup_read_limits("one").processors, 1);
    write_file("one/sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    write_file("one/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(cgroup_read_limits("one").memory, 0);
    assert_int_equal(cgroup_read_limits("one").processors, 0);
    assert_int_equal(cgroup_read_limits("absent").memory, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_ancestor_wins),
        cmocka_unit_test(a_group_may_be_mounted_as_the_root),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

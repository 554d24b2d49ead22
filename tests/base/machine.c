#include <math.h>
#include <sched.h>

#include "base/machine.h"
#include "base/memory-gate.h"
#include "base/pool.h"
#include "support/support.h"

static void put(const char *name, const char *text)
{
    dv_test_write_json(dv_test_format("root/%s", name), text);
}

static void assert_quota(double bytes, double cores)
{
    const DvQuota quota = dv_machine_read_quota(dv_test_path("root"));
    g_assert_cmpfloat(quota.bytes, ==, bytes);
    g_assert_cmpfloat(quota.cores, ==, cores);
}

static void test_second_version(void)
{
    assert_quota(INFINITY, INFINITY);
    put("proc/self/cgroup", "0::/pod/job\n");
    put("sys/fs/cgroup/pod/job/memory.max", "max\n");
    put("sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
    put("sys/fs/cgroup/other/memory.max", "1\n");
    assert_quota(INFINITY, INFINITY);
    put("sys/fs/cgroup/pod/job/cpu.max", "250000 100000\n");
    put("sys/fs/cgroup/pod/job/memory.max", "4000\n");
    assert_quota(4000, 2.5);
    put("sys/fs/cgroup/pod/memory.max", "3000\n");
    assert_quota(3000, 2.5);
}

static void test_first_version(void)
{
    /* The container sees its own group at the top, under the host's name for it. */
    put("proc/self/cgroup", "5:cpu,cpuacct:/docker/abc\n4:memory:/docker/abc\n0::/\n");
    put("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n");
    put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    assert_quota(5000, INFINITY);
    put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
    assert_quota(5000, 0.5);
}

static void test_affinity(void)
{
    cpu_set_t all;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    g_assert_cmpint(sched_getaffinity(0, sizeof all, &all), ==, 0);
    g_assert_cmpint(sched_setaffinity(0, sizeof one, &one), ==, 0);
    g_assert_cmpint(dv_machine_count_cores(), ==, 1);
    g_assert_cmpint(sched_setaffinity(0, sizeof all, &all), ==, 0);
}

typedef struct {
    DvMemoryGate *gate;
    int inside; /* Atomic */
} Crowd;

/* The first thread needs more than the whole budget. */
static void go_through(int thread, void *data)
{
    Crowd *crowd = data;
    const int need = thread == 0 ? 150 : 40;
    for (int i = 0; i < 20; i++) {
        g_auto(DvMemoryPass) pass G_GNUC_UNUSED = dv_memory_gate_enter(crowd->gate, need);
        const int others = g_atomic_int_add(&crowd->inside, need);
        g_assert_true(others == 0 || others + need <= 100);
        g_usleep(100);
        g_atomic_int_add(&crowd->inside, -need);
    }
}

static void test_gate(void)
{
    Crowd crowd = {dv_memory_gate_new(100), 0};
    g_autoptr(DvPool) pool = dv_pool_new(6, NULL);
    dv_pool_run(pool, go_through, &crowd);
    dv_memory_gate_free(crowd.gate);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/machine/the-tightest-control-group-above-the-process-binds", test_second_version);
    g_test_add_func("/machine/the-first-version-of-control-groups-is-read-too", test_first_version);
    g_test_add_func("/machine/only-the-cores-that-the-process-may-use-count", test_affinity);
    g_test_add_func("/machine/a-gate-keeps-its-threads-within-the-budget", test_gate);
    return g_test_run();
}

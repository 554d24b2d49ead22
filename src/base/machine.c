#include "base/machine.h"

#include <glib.h>
#include <math.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* The number that is word `place` of a file. "max", -1 and a missing file mean no limit. */
static double read_limit(const char *folder, const char *name, guint place)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    g_auto(GStrv) words = g_strsplit(g_file_get_contents(path, &text, NULL, NULL) ? text : "", " ", -1);
    const double limit = place < g_strv_length(words) ? g_ascii_strtod(words[place], NULL) : 0;
    return limit > 0 ? limit : INFINITY;
}

/* fmin() passes over the NaN that no quota in no period gives. */
static void tighten(DvQuota *quota, const char *folder)
{
    quota->bytes = fmin(quota->bytes, read_limit(folder, "memory.max", 0));
    quota->bytes = fmin(quota->bytes, read_limit(folder, "memory.limit_in_bytes", 0));
    quota->cores = fmin(quota->cores, read_limit(folder, "cpu.max", 0) / read_limit(folder, "cpu.max", 1));
    quota->cores = fmin(quota->cores, read_limit(folder, "cpu.cfs_quota_us", 0) /
                                          read_limit(folder, "cpu.cfs_period_us", 0));
}

DvQuota dv_machine_read_quota(const char *root)
{
    DvQuota quota = {INFINITY, INFINITY};
    g_autofree char *path = g_build_filename(root, "proc/self/cgroup", NULL);
    g_autofree char *text = NULL;
    g_auto(GStrv) lines = g_strsplit(g_file_get_contents(path, &text, NULL, NULL) ? text : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) parts = g_strsplit(*line, ":", 3); /* A number, the controllers, and the group */
        /* Every group above binds too. A container may see its own group as the top one. */
        for (char *end = g_strv_length(parts) == 3 ? strchr(parts[2], '\0') : NULL; end;
             end = strrchr(parts[2], '/')) {
            *end = '\0';
            g_autofree char *folder = g_build_filename(root, "sys/fs/cgroup", parts[1], parts[2], NULL);
            tighten(&quota, folder);
        }
    }
    return quota;
}

/* It is read once, since memory is checked for every file that is opened. */
static DvQuota get_quota(void)
{
    static DvQuota quota;
    static gsize known;
    if (g_once_init_enter(&known)) {
        quota = dv_machine_read_quota("/");
        g_once_init_leave(&known, 1);
    }
    return quota;
}

double dv_machine_count_bytes(void)
{
    const double bytes =
        fmin((double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE), get_quota().bytes);
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 ? fmin(bytes, (double)limit.rlim_cur) : bytes;
}

int dv_machine_count_cores(void)
{
    cpu_set_t allowed;
    const int cores =
        sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
    return (int)fmin(cores, ceil(get_quota().cores));
}

void dv_machine_want_huge_pages(float *values, gsize count)
{
    const gsize skipped = -(guintptr)values % DV_HUGE_PAGE;
    if (sizeof(float) * count >= skipped + DV_HUGE_PAGE)
        madvise((char *)values + skipped, (sizeof(float) * count - skipped) / DV_HUGE_PAGE * DV_HUGE_PAGE,
                MADV_HUGEPAGE);
}

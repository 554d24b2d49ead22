#include "base/limits.h"

#include <sys/resource.h>
#include <unistd.h>

double dv_count_memory(void)
{
    double available = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        available = MIN(available, (double)limit.rlim_cur);

    /* A quarter is left for everything else that the process holds. */
    return 0.75 * available;
}

bool dv_check_memory(double bytes, GError **error)
{
    const double available = dv_count_memory();
    if (bytes <= available)
        return true;

    g_autofree char *need = g_format_size((guint64)MIN(bytes, 1e19));
    g_autofree char *have = g_format_size((guint64)available);
    return dv_refuse(error,
                     _("This needs %s of memory, and about %s can be had. Use a smaller model, batch or "
                       "number of threads."),
                     need, have);
}

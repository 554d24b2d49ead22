#include "base/limits.h"

#include "base/machine.h"

double dv_count_memory(void)
{
    /* A quarter is left for everything else that the process holds. */
    return 0.75 * dv_machine_count_bytes();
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

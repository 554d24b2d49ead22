/* What this process may use of the machine. */
#pragma once

#include <glib.h>

#define DV_HUGE_PAGE ((gsize)2 << 20)

/* Either is infinite where there is no limit. */
typedef struct {
    double bytes, cores;
} DvQuota;

/* The tightest limits of the process's control groups, of either version, which is how a container sets them.
 * `root` is the folder that holds proc and sys. */
DvQuota dv_machine_read_quota(const char *root);

/* The least of the machine's memory, the container's, and the process's limit on its address space. */
double dv_machine_count_bytes(void);

/* The cores that the process may run on, or the container's share of them if that is less. */
int dv_machine_count_cores(void);

/* Asks for huge pages under as much of a fresh block as they fit. Filling it then takes far fewer faults. */
void dv_machine_want_huge_pages(float *values, gsize count);

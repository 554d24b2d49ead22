#include "findings/breakage.h"

#include <math.h>

#include "base/numbers.h"

/* `places` maps a seed to its place in `breaks`, from 1. */
static void note(GArray *breaks, GHashTable *places, int seed, DvBreak seen)
{
    const guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, GINT_TO_POINTER(seed)));
    if (place == 0) {
        g_array_append_val(breaks, seen);
        g_hash_table_insert(places, GINT_TO_POINTER(seed), GUINT_TO_POINTER(breaks->len));
    } else if (seen.distance < g_array_index(breaks, DvBreak, place - 1).distance) {
        g_array_index(breaks, DvBreak, place - 1) = seen;
    }
}

GArray *dv_breakage_measure(const DvCatalog *catalog)
{
    GArray *breaks = g_array_new(false, false, sizeof(DvBreak));
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < catalog->findings->len; i++) {
        const DvFinding *finding = catalog->findings->pdata[i];
        note(breaks, places, finding->seed,
             (DvBreak){finding->distances.l2, finding->seed_class, finding->dissenter});
    }
    for (guint i = 0; i < catalog->misses->len; i++) {
        const DvMiss *miss = &g_array_index(catalog->misses, DvMiss, i);
        const double distance = miss->outcome == DV_ASCENT_NOT_FINITE ? miss->distance : INFINITY;
        if (miss->outcome != DV_ASCENT_ALREADY_DISAGREED && miss->seed_class != DV_UNSET)
            note(breaks, places, miss->seed, (DvBreak){distance, miss->seed_class, miss->dissenter});
    }
    G_STATIC_ASSERT(offsetof(DvBreak, distance) == 0);
    g_array_sort(breaks, dv_number_compare);
    return breaks;
}

int dv_breakage_count(const GArray *breaks, double distance)
{
    guint count = 0;
    while (count < breaks->len &&
           g_array_index(breaks, DvBreak, count).distance <= MIN(distance, G_MAXDOUBLE))
        count++;
    return (int)count;
}

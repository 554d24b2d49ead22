/* The flags that choose among a run's findings. */
#pragma once

#include "cli/command.h"
#include "findings/query.h"

typedef enum {
    DV_FILTER_DISSENTER,
    DV_FILTER_OTHERS_SAY,
    DV_FILTER_DISSENTER_SAYS,
    DV_FILTER_WITHIN,
    DV_FILTER_MOST_STEPS,
    DV_FILTER_LEAST_NEW,
    DV_FILTER_LIMIT,
    DV_FILTER_VERDICT,
    DV_FILTER_SORT,
    DV_N_FILTERS,
} DvFilter;

/* As typed. */
typedef struct {
    char *texts[DV_N_FILTERS];
    GStrv ids;
    gboolean starred, grouped;
} DvFilters;

/* Appends the flags to an array of GOptionEntry. */
void dv_filters_add_options(DvFilters *filters, GArray *options);
void dv_filters_clear(DvFilters *filters);

/* `sort` is the order if the flags name none. */
DvSelection *dv_filters_apply(const DvFilters *filters, DvCatalog *catalog, DvSort sort, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvFilters, dv_filters_clear)

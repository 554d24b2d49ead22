/* The flags that choose among a run's findings. */
#pragma once

#include "cli/command.h"
#include "findings/query.h"

typedef struct {
    DvQuery query;
    int judged, sort, limit;
    GStrv ids;
    char *tag;
} DvFilters;

void dv_filters_add_flags(DvFilters *filters, DvFlags *flags);

/* `sort` is the order if the flags name none. */
DvSelection *dv_filters_apply(const DvFilters *filters, DvCatalog *catalog, DvSort sort, GError **error);

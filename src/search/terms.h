/* An objective is a list of terms, each a weight on one value or one channel's mean of any node. A back end
 * takes the gradient of their sum. */
#pragma once

#include "search/step-args.h"

/* One model's share of one ascent's objective, while it is being written. */
typedef struct {
    int model, item;
    GArray *terms; /* DvTerm */
    double value;  /* Of the share, at the ascent's input */
} DvTermList;

/* `position` may be DV_WHOLE_MAP. */
static inline void dv_terms_add(DvTermList *list, int node, int channel, int position, double weight)
{
    const DvTerm term = {list->item, node, channel, position, (float)weight};
    g_array_append_val(list->terms, term);
}

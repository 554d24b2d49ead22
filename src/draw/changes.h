/* The features that have changed, before and after, the largest change first. A signal has its curves above
 * them. */
#pragma once

#include "draw/canvas.h"
#include "io/input.h"

typedef struct {
    DvInput seed, input;
    const char *title; /* Over the names, or NULL */
    const char *note;  /* Under the table, or NULL */
    int first;         /* The row to start from */
} DvChangeTable;

/* While nothing has changed, it lists the seed's own features. Returns the last row that it can start from.
 */
int dv_changes_draw(const DvCanvas *canvas, DvBox box, const DvChangeTable *table);

/* The largest few, or a signal's curves, for a small box. */
void dv_changes_draw_brief(const DvCanvas *canvas, DvBox box, DvInput seed, DvInput input);

/* The same as a sentence. Free the result. */
char *dv_changes_describe(DvInput seed, DvInput input);

/* What to say of a suite that has no note of its own. */
const char *dv_changes_get_caveat(const char *note);

/* "12", "0.25", or "on". Free the result. */
char *dv_feature_format(const DvFeatures *features, double value);

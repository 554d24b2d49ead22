/* An explanation with all that drawing it needs, made ready on any thread. It does not change once made. */
#pragma once

#include "draw/canvas.h"
#include "explain/cause.h"

/* Each image may be NULL. The first two kinds are laid over the input, and show on light and dark alike. */
typedef struct {
    DvCause cause;
    cairo_surface_t *looks[DV_N_ENDS], *attribution;
    cairo_surface_t *carriers[DV_N_CARRIERS];
    bool *necks;               /* As dv_graph_find_necks(), for all its nodes */
    int movers[DV_N_CARRIERS]; /* As dv_cause_find_mover() */
} DvWhyRow;

typedef struct {
    DvExplanation *explanation;
    cairo_surface_t *inputs[DV_N_ENDS]; /* NULL for features */
    DvWhyRow rows[DV_MAX_MODELS];
} DvWhy;

/* Takes the explanation. */
DvWhy *dv_why_new(DvExplanation *explanation);
DvWhy *dv_why_ref(DvWhy *why);
void dv_why_unref(DvWhy *why);

/* The sign of the attributions that are drawn orange: those toward the rival, or toward a higher value. */
static inline double dv_why_get_warm_sign(const DvWhy *why)
{
    return why->explanation->suite->task.regress ? 1 : -1;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvWhy, dv_why_unref)

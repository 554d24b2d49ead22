/* `free`: any value may change, within an optional L∞ or L2 budget. */
#include <math.h>

#include "search/constraint-rules.h"

/* The L∞ budget in whole grey levels. 0.0314 and 8/255 should both mean 8. */
static float limit_of(const DvSettings *settings)
{
    return settings->max_linf > 0 ? (float)floor(settings->max_linf * 255 + 1e-9) : G_MAXFLOAT;
}

static void shrink_into(float *change, int size, double max_l2)
{
    double squares = 0;
    for (int i = 0; i < size; i++)
        squares += (double)change[i] * change[i];

    /* A little inside, because the scaled floats are rounded too. */
    const double factor = max_l2 * 255 * (1 - 1e-6) / sqrt(squares);
    for (int i = 0; factor < 1 && i < size; i++)
        change[i] = (float)(factor * change[i]);
}

static DvMove move(const DvStride *stride)
{
    const DvRect all = {0, 0, stride->shape.width, stride->shape.height};
    const DvMove result = dv_stride_follow(stride, all, limit_of(stride->settings));
    if (stride->settings->max_l2 > 0) {
        shrink_into(stride->ascent->previous, stride->size, stride->settings->max_l2);
        shrink_into(stride->ascent->change, stride->size, stride->settings->max_l2);
    }
    return result;
}

static bool check(const DvClaim *claim, GError **error)
{
    const DvDistances distances =
        dv_distances_measure(claim->seed, claim->input, dv_shape_size(claim->shape));
    if (round(distances.linf * 255) > limit_of(claim->settings))
        return dv_refuse(error, _("Its L∞ distance of %g is over the budget."), distances.linf);
    if (claim->settings->max_l2 > 0 && distances.l2 > claim->settings->max_l2)
        return dv_refuse(error, _("Its L2 distance of %g is over the budget."), distances.l2);
    return true;
}

const DvConstraintRules dv_free_rules = {.move = move, .check = check};

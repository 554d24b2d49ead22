#include "search/feasible-set.h"

#include <math.h>

#include "io/mask.h"

/* 0.0314 and 8/255 should both mean 8. */
static float count_grey_levels(double max_linf)
{
    return (float)floor(max_linf * 255 + 1e-9);
}

DvFeasibleSet dv_feasible_set_make(const DvSettings *settings, DvShape shape)
{
    const float far = settings->valid_inputs ? 0 : INFINITY;
    DvFeasibleSet set = {
        .is_narrow = settings->mask || settings->bounds || settings->max_linf > 0,
        .channels = shape.channels,
        .open = settings->mask ? dv_mask_decode(g_quark_to_string(settings->mask), shape) : NULL,
        .low = {-far, -far, -far},
        .high = {255 + far, 255 + far, 255 + far},
        .limit = settings->max_linf > 0 ? count_grey_levels(settings->max_linf) : G_MAXFLOAT,
        .max_l2 = settings->max_l2,
    };
    if (settings->bounds)
        dv_bounds_parse(g_quark_to_string(settings->bounds), set.low, set.high);
    return set;
}

void dv_feasible_set_clear(DvFeasibleSet *set)
{
    g_free(set->open);
}

void dv_feasible_set_shrink(const DvFeasibleSet *set, float *change, int size)
{
    if (set->max_l2 == 0)
        return;
    double squares = 0;
    for (int i = 0; i < size; i++)
        squares += (double)change[i] * change[i];

    /* A little inside, because the scaled floats are rounded too. */
    const double factor = set->max_l2 * 255 * (1 - 1e-6) / sqrt(squares);
    for (int i = 0; factor < 1 && i < size; i++)
        change[i] = (float)(factor * change[i]);
}

static bool check_pixels(const DvSettings *settings, DvInput seed, DvInput input, GError **error)
{
    const DvShape shape = seed.shape;
    g_auto(DvFeasibleSet) set = dv_feasible_set_make(settings, shape);
    for (int i = 0; i < dv_shape_size(shape); i++) {
        const float change = input.pixels[i] - seed.pixels[i];
        const int p = i / shape.channels;
        if (change != dv_feasible_set_clamp(&set, i, seed.pixels[i], change))
            return dv_refuse(error,
                             set.open && !set.open[p]
                                 ? _("The pixel at (%d, %d) has changed, outside the mask.")
                                 : _("The pixel at (%d, %d) has left its bounds."),
                             p % shape.width, p / shape.width);
    }
    return true;
}

bool dv_feasible_set_check(const DvSettings *settings, DvInput seed, DvInput input, GError **error)
{
    const DvDistances distances = dv_inputs_measure(seed, input);
    if (settings->max_linf > 0 &&
        (seed.features ? distances.linf > settings->max_linf
                       : round(distances.linf * 255) > count_grey_levels(settings->max_linf)))
        return dv_refuse(error, _("Its L∞ distance of %g is over the budget."), distances.linf);
    if (settings->max_l2 > 0 && distances.l2 > settings->max_l2)
        return dv_refuse(error, _("Its L2 distance of %g is over the budget."), distances.l2);
    return seed.features || check_pixels(settings, seed, input, error);
}

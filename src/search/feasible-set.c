#include "search/feasible-set.h"

#include <math.h>

#include "io/mask.h"
#include "search/verdict.h"

bool dv_bounds_parse(const char *text, float low[3], float high[3])
{
    g_auto(GStrv) pairs = g_strsplit(text, ",", -1);
    const guint count = g_strv_length(pairs);
    for (guint c = 0; (count == 1 || count == 3) && c < 3; c++) {
        g_auto(GStrv) ends = g_strsplit(pairs[c % count], ":", -1);
        guint64 from = 0;
        guint64 to = 0;
        if (g_strv_length(ends) != 2 ||
            !g_ascii_string_to_unsigned(g_strstrip(ends[0]), 10, 0, 255, &from, NULL) ||
            !g_ascii_string_to_unsigned(g_strstrip(ends[1]), 10, from, 255, &to, NULL))
            return false;
        low[c] = (float)from;
        high[c] = (float)to;
    }
    return count == 1 || count == 3;
}

DvFeasibleSet dv_feasible_set_make(const DvSettings *settings, DvShape shape)
{
    const float far = settings->valid_inputs ? 0 : INFINITY;
    DvFeasibleSet fence = {shape.channels, NULL, {-far, -far, -far}, {255 + far, 255 + far, 255 + far},
                           G_MAXFLOAT,     0};
    if (settings->constraint == DV_CONSTRAINT_OCCLUSION)
        return fence;
    if (settings->max_linf > 0) /* 0.0314 and 8/255 should both mean 8 */
        fence.limit = (float)floor(settings->max_linf * 255 + 1e-9);
    fence.max_l2 = settings->max_l2;
    if (settings->mask)
        fence.open = dv_mask_decode(g_quark_to_string(settings->mask), shape);
    if (settings->bounds)
        dv_bounds_parse(g_quark_to_string(settings->bounds), fence.low, fence.high);
    return fence;
}

void dv_feasible_set_clear(DvFeasibleSet *fence)
{
    g_free(fence->open);
}

void dv_feasible_set_shrink(const DvFeasibleSet *fence, float *change, int size)
{
    if (fence->max_l2 == 0)
        return;
    double squares = 0;
    for (int i = 0; i < size; i++)
        squares += (double)change[i] * change[i];

    /* A little inside, because the scaled floats are rounded too. */
    const double factor = fence->max_l2 * 255 * (1 - 1e-6) / sqrt(squares);
    for (int i = 0; factor < 1 && i < size; i++)
        change[i] = (float)(factor * change[i]);
}

bool dv_feasible_set_check(const DvFeasibleSet *fence, DvShape shape, const float *seed, const float *input,
                           GError **error)
{
    const DvDistances distances = dv_distances_measure(seed, input, dv_shape_size(shape));
    if (round(distances.linf * 255) > fence->limit)
        return dv_refuse(error, _("Its L∞ distance of %g is over the budget."), distances.linf);
    if (fence->max_l2 > 0 && distances.l2 > fence->max_l2)
        return dv_refuse(error, _("Its L2 distance of %g is over the budget."), distances.l2);
    for (int i = 0; i < dv_shape_size(shape); i++) {
        const DvInterval room = dv_feasible_set_get_room(fence, i, seed[i]);
        const int p = i / shape.channels;
        if (input[i] - seed[i] < room.down || input[i] - seed[i] > room.up)
            return dv_refuse(error,
                             fence->open && !fence->open[p]
                                 ? _("The pixel at (%d, %d) has changed, outside the mask.")
                                 : _("The pixel at (%d, %d) has left its bounds."),
                             p % shape.width, p / shape.width);
    }
    return true;
}

#include "search/strategy/balance.h"

#include <math.h>

#include "search/constraint/constraint.h"
#include "search/feasible-set.h"
#include "search/strategy/strategy.h"

#define MOMENTUM 0.5F

/* Where the coverage term pulls against the difference, this share of that pull is given back. At λ2 = 1 the
 * two could otherwise cancel for good. More of it finds more, and gains fewer neurons. */
#define REFUND 0.1

typedef struct {
    int target; /* That was pushed along it */
    float direction[];
} Momentum;

static const DvBlockKind kind = {.slot = DV_SLOT_MOMENTUM};

static double sum_pixels(const DvStepArgs *step, const float *gradient, const float *other)
{
    const DvAscent *ascent = step->ascent;
    const DvShape shape = ascent->input.shape;
    const DvRect window = dv_constraint_get_window(ascent, step->settings);
    const DvRect area = window.width > 0 ? window : dv_shape_area(shape);
    g_auto(DvFeasibleSet) set = dv_feasible_set_make(step->settings, shape);
    double sum = 0;
    for (int y = area.y; y < area.y + area.height; y++) {
        const int first = (y * shape.width + area.x) * shape.channels;
        for (int i = first; i < first + area.width * shape.channels; i++) {
            const DvInterval allowed = dv_feasible_set_get(&set, i, ascent->seed.pixels[i]);
            const float change = ascent->input.pixels[i] - ascent->seed.pixels[i];
            if (gradient[i] > 0 ? change < allowed.up : change > allowed.down)
                sum += (double)gradient[i] * other[i];
        }
    }
    return sum;
}

static double sum_features(const DvStepArgs *step, const float *gradient, const float *other)
{
    const DvAscent *ascent = step->ascent;
    double sum = 0;
    for (int i = 0; i < step->size; i++) {
        const DvFeature *feature = &ascent->suite->features->all[i];
        if (gradient[i] == 0 || feature->may == DV_MAY_STAY)
            continue;
        const double seed = dv_vector_get(ascent->seed.vector, i);
        const double now = dv_vector_get(ascent->input.vector, i);
        if (gradient[i] > 0 ? now < dv_feature_get_ceiling(feature, seed)
                            : now > dv_feature_get_floor(feature, seed))
            sum += (double)gradient[i] * other[i] * pow(feature->deviation, 2);
    }
    return sum;
}

/* The product of two gradients, over the values that can follow the first. */
static double multiply(const DvStepArgs *step, const float *gradient, const float *other)
{
    return (step->ascent->suite->features ? sum_features : sum_pixels)(step, gradient, other);
}

/* What gives a gradient length 1 over those values, or 0 if there are none. */
static double get_scale(const DvStepArgs *step, const float *gradient)
{
    const double squares = multiply(step, gradient, gradient);
    return squares > 0 && isfinite(squares) ? 1 / sqrt(squares) : 0;
}

static void add_gradients(const DvStepArgs *step, double of_difference, double of_coverage)
{
    const float *coverage = step->coverage_gradient;
    if (of_difference > 0) {
        const double pull = of_difference * of_coverage * multiply(step, step->gradient, coverage);
        of_difference *= 1 + REFUND * MAX(-pull, 0);
    }
    for (int i = 0; i < step->size; i++)
        step->gradient[i] = (float)(of_difference * step->gradient[i] + of_coverage * coverage[i]);
}

void dv_balance_terms(const DvStepArgs *step)
{
    DvAscent *ascent = step->ascent;
    const float *coverage = step->coverage_gradient;
    const double of_difference = get_scale(step, step->gradient);
    const double of_coverage = coverage ? step->settings->lambda2 * get_scale(step, coverage) : 0;
    if (coverage && of_coverage > 0) {
        add_gradients(step, of_difference, of_coverage);
    } else {
        for (int i = 0; i < step->size; i++)
            step->gradient[i] = (float)(of_difference * step->gradient[i]);
    }

    /* A list gains whole features, so its steps have no direction to keep. */
    if (ascent->suite->features && ascent->suite->features->listed)
        return;
    Momentum *last = dv_blocks_get(ascent->blocks, &kind, sizeof *last + sizeof(float) * step->size);
    const bool goes_on = (last->target == ascent->target || dv_strategy_get(step->settings).has_plan) &&
                         of_difference + of_coverage > 0;
    for (int i = 0; i < step->size; i++)
        step->gradient[i] = last->direction[i] =
            step->gradient[i] + (goes_on ? MOMENTUM * last->direction[i] : 0);
    last->target = ascent->target;
}

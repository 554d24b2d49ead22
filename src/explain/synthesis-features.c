/* A table's row or a signal starts at the seeds' mean, and climbs within a ball around it. A list starts
 * empty, and gains the most helpful name in each round. */
#include "explain/synthesis.h"

#define N_ROUNDS 40
#define MOST_SEEDS 500 /* That the mean and the span are taken from */

/* The ball's radius, in deviations, is this or the root of the number of features, which is as far as an
 * ordinary seed lies from the mean. */
#define LEAST_RADIUS 3.0

typedef struct {
    DvSynthesis base;
    const DvFeatures *features;
    DvSpread *spreads; /* NULL for a list */
    double *now;
} Synthesis;

/* The likeliest member of each one-hot group is on. */
static void settle_groups(const Synthesis *self, float *values)
{
    const GArray *groups = self->features->groups;
    for (guint g = 0; groups && g < groups->len; g++) {
        const GArray *members = g_array_index(groups, DvFeatureGroup, g).members;
        int best = g_array_index(members, int, 0);
        for (guint m = 0; m < members->len; m++) {
            const int i = g_array_index(members, int, m);
            best = self->now[i] > self->now[best] ? i : best;
            values[i] = 0;
        }
        values[best] = 1;
    }
}

static void render(DvSynthesis *base, bool trial, float *values)
{
    const Synthesis *self = (Synthesis *)base;
    for (int i = 0; i < self->features->count; i++)
        values[i] = (float)(trial || self->features->all[i].type == DV_FEATURE_REAL ? self->now[i]
                                                                                    : round(self->now[i]));
    if (!trial)
        settle_groups(self, values);
}

static void add_name(DvSynthesis *base)
{
    const Synthesis *self = (Synthesis *)base;
    const float *gradient = base->reader->gradient;
    int best = -1;
    for (int i = 0; i < self->features->count; i++)
        if (self->now[i] == 0 && gradient[i] > (best < 0 ? 0 : gradient[best]))
            best = i;
    if (best >= 0)
        self->now[best] = 1;
}

/* The gradient in deviations, without what would take a feature out of the seeds' span. */
static double get_slope(const Synthesis *self, int i)
{
    const DvSpread *spread = &self->spreads[i];
    const double slope = self->base.reader->gradient[i] * spread->deviation;
    return (slope > 0 ? self->now[i] < spread->high : self->now[i] > spread->low) ? slope : 0;
}

static void climb(DvSynthesis *base)
{
    const Synthesis *self = (Synthesis *)base;
    const int count = self->features->count;
    const double radius = MAX(LEAST_RADIUS, sqrt(count));
    double steepness = 0;
    for (int i = 0; i < count; i++)
        steepness = hypot(steepness, get_slope(self, i));
    double distance = 0;
    for (int i = 0; steepness > 0 && i < count; i++) {
        const DvSpread *spread = &self->spreads[i];
        const double moved = self->now[i] + radius / 8 * get_slope(self, i) / steepness * spread->deviation;
        self->now[i] = CLAMP(moved, spread->low, spread->high);
        distance = hypot(distance, (self->now[i] - spread->mean) / spread->deviation);
    }
    for (int i = 0; distance > radius && i < count; i++)
        self->now[i] = self->spreads[i].mean + (self->now[i] - self->spreads[i].mean) * radius / distance;
}

static void describe(DvSynthesis *base, DvPattern *pattern)
{
    const Synthesis *self = (Synthesis *)base;
    for (int i = 0; i < self->features->count; i++) {
        const DvSpread spread = self->spreads ? self->spreads[i] : (DvSpread){.deviation = 1};
        const double value = pattern->values[i];
        dv_pattern_offer(pattern,
                         (DvChange){i, spread.mean, value, (value - spread.mean) / spread.deviation});
        pattern->reach = MAX(pattern->reach, fabsf(pattern->values[i]));
    }
}

static void free_synthesis(DvSynthesis *base)
{
    g_autofree Synthesis *self = (Synthesis *)base;
    g_free(self->spreads);
    g_free(self->now);
}

DvSynthesis *dv_feature_synthesis_new(DvNeuronReader *reader, const DvSeeds *seeds)
{
    const DvFeatures *features = reader->suite->features;
    Synthesis *self = g_new(Synthesis, 1);
    *self = (Synthesis){{reader, 0, DV_N_LEADERS, render, add_name, describe, free_synthesis},
                        features,
                        .now = g_new0(double, features->count)};
    if (features->listed)
        return &self->base;

    const int count = MIN(dv_seeds_count(seeds), MOST_SEEDS);
    g_autoptr(GPtrArray) vectors = g_ptr_array_new();
    for (gint64 i = 0; i < count; i++)
        g_ptr_array_add(vectors, dv_seeds_get_vector(seeds, (int)(i * dv_seeds_count(seeds) / count)));
    self->base.n_rounds = N_ROUNDS;
    self->base.climb = climb;
    self->spreads = g_new(DvSpread, features->count);
    for (int i = 0; i < features->count; i++) {
        self->spreads[i] = dv_vectors_measure(vectors, i);
        self->now[i] = self->spreads[i].mean;
    }
    return &self->base;
}

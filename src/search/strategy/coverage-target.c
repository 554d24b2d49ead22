#include "search/strategy/coverage-target.h"

#include <math.h>

#include "coverage/profile.h"

/* A neuron is pushed this share of its range past an edge, so that it is still past at the finding. */
#define SPARE 0.05F

/* After this many cells that were covered already, the next free one is searched for. */
#define MOST_MISSES 64

static int get_neuron(DvCoverageRule rule, const DvLayer *layer, DvNeuronTarget target)
{
    const int channel = target.neuron - layer->first_neuron;
    return rule.unit == DV_UNIT_ELEMENT ? MAX(target.spot - 1, 0) * layer->shape.channels + channel : channel;
}

static DvStanding stand_above(float value, float edge, float span)
{
    return (DvStanding){value, value<edge + SPARE * span, value> edge,
                        span > 0 ? (edge - value) / span : INFINITY};
}

static DvRange find_range(const float *values, int count)
{
    DvRange range = {INFINITY, -INFINITY};
    for (int n = 0; n < count; n++)
        range = (DvRange){MIN(values[n], range.low), MAX(values[n], range.high)};
    return range;
}

static DvStanding stand_in_layer(DvCoverageRule rule, const float *values, int count, int n)
{
    const DvRange range = rule.criterion == DV_CRITERION_NC && rule.scale == DV_SCALE_NONE
                              ? (DvRange){0, 1}
                              : find_range(values, count);
    const float span = range.high - range.low;
    if (rule.criterion == DV_CRITERION_NC)
        return stand_above(values[n], range.low + (float)rule.threshold * span, span);

    /* The edge is the largest that it need not beat. */
    g_autofree int *places = g_new(int, rule.k + 1);
    const int found = dv_find_largest(values, count, 1, rule.k + 1, places);
    int last = found - 1;
    for (int i = 0; i < MIN(found, rule.k); i++)
        last += places[i] == n;
    return found <= rule.k ? (DvStanding){values[n], .hit = true}
                           : stand_above(values[n], values[places[last - 1]], span);
}

static DvStanding stand_in_range(DvCoverageRule rule, float value, DvRange range, int cell)
{
    const float span = range.high - range.low;
    if (rule.criterion == DV_CRITERION_KMNC) {
        /* The push eases off near the section, or a step would jump over it. */
        const float off =
            span > 0 ? (float)cell + 0.5F - (value - range.low) / span * (float)rule.k : INFINITY;
        return (DvStanding){value, fabsf(off) < 0.25F ? 0 : CLAMP(off / 2, -1, 1), fabsf(off) < 0.5F,
                            fabsf(off) / (float)rule.k};
    }
    if (cell == 0)
        return stand_above(value, range.high, span);

    /* A low end of exactly 0 is a ReLU's, which nothing goes below. */
    const DvStanding mirrored = stand_above(-value, -range.low, span);
    return (DvStanding){value, -mirrored.direction, mirrored.hit,
                        range.low == 0 ? INFINITY : mirrored.distance};
}

bool dv_coverage_target_measure(DvCoverageRule rule, int model, DvNeuronTarget target,
                                DvActivationReader *reader, DvStanding *standing, GError **error)
{
    const DvLayer *layer = dv_layers_locate(reader->runner->suite->models[model].layers, target.neuron);
    const bool by_range = dv_rule_needs_profile(rule);
    const DvRange *ranges =
        by_range ? dv_activations_get_ranges(reader, model, layer, rule.unit, error) : NULL;
    const float *values =
        ranges || !by_range ? dv_activations_read(reader, model, layer, rule.unit, error) : NULL;
    const int n = get_neuron(rule, layer, target);
    if (values)
        *standing = ranges ? stand_in_range(rule, values[n], ranges[n], target.cell)
                           : stand_in_layer(rule, values, dv_layer_count(layer, rule.unit), n);
    return values != NULL;
}

bool dv_coverage_target_is_covered(const DvTally *tally, int model, DvNeuronTarget target)
{
    const DvCoverageRule rule = tally->rule;
    const DvLayer *layer = dv_layers_locate(tally->suite->models[model].layers, target.neuron);
    const gint64 neuron = dv_layer_get_first(layer, rule.unit) + get_neuron(rule, layer, target);
    return target.cell >= dv_rule_count_cells(rule) ||
           dv_tally_has(tally, model, neuron * dv_rule_count_cells(rule) + target.cell);
}

static DvNeuronTarget target_at(DvCoverageRule rule, const DvLayers *layers, gint64 cell)
{
    const gint64 neuron = cell / dv_rule_count_cells(rule);
    const DvLayer *layer = &layers->layers[layers->n_layers - 1];
    while (dv_layer_get_first(layer, rule.unit) > neuron)
        layer--;
    const div_t place = div((int)(neuron - dv_layer_get_first(layer, rule.unit)), layer->shape.channels);
    return (DvNeuronTarget){.neuron = layer->first_neuron + place.rem,
                            .spot = rule.unit == DV_UNIT_ELEMENT ? place.quot + 1 : 0,
                            .cell = (int)(cell % dv_rule_count_cells(rule))};
}

/* Any cell, once none is free. */
static gint64 draw_free(const DvTally *tally, int model, gint64 total, DvRandom *random)
{
    gint64 cell = 0;
    for (int i = 0; i < MOST_MISSES; i++) {
        cell = (gint64)(dv_random_next(random) % (uint64_t)total);
        if (!tally || !dv_tally_has(tally, model, cell))
            return cell;
    }
    for (gint64 i = 1; i < total; i++)
        if (!dv_tally_has(tally, model, (cell + i) % total))
            return (cell + i) % total;
    return cell;
}

bool dv_coverage_target_draw(DvCoverageRule rule, int model, const DvTally *tally, int draws,
                             DvRandom *random, DvActivationReader *reader, DvNeuronTarget *target,
                             GError **error)
{
    const DvModel *of = &reader->runner->suite->models[model];
    float nearest = INFINITY;
    for (int draw = 0; draw < draws; draw++) {
        const DvNeuronTarget drawn =
            target_at(rule, of->layers, draw_free(tally, model, dv_rule_count_in_model(rule, of), random));
        DvStanding standing;
        if (!dv_coverage_target_measure(rule, model, drawn, reader, &standing, error))
            return false;
        if (draw == 0 || standing.distance < nearest) {
            nearest = standing.distance;
            *target = drawn;
        }
    }
    return true;
}

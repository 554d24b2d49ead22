#include "search/strategy/gaps.h"

#include <float.h>
#include <math.h>

#include "coverage/profile.h"

/* A pass does not keep how far below 0 a silent neuron was, so all are taken to be this share of a range. */
#define SILENT_DEPTH 0.3F

/* The log odds that count as a softmax's whole range. */
#define ODDS_RANGE 20

/* Where the layer is scaled by its largest value, to lower that helps as much as to raise the neuron. */
static void find_threshold(DvLayerGaps *gaps, int count)
{
    const DvCoverageRule rule = gaps->rule;
    if (rule.scale == DV_SCALE_NONE) {
        gaps->edge = (float)rule.threshold;
        return;
    }
    gaps->edge = gaps->low + (float)rule.threshold * gaps->span;
    if (count == dv_shape_size(gaps->layer->shape) &&
        dv_find_largest(gaps->values, count, 1, 1, &gaps->rival) > 0)
        gaps->rival_share = (float)rule.threshold;
}

static void find_kth_largest(DvLayerGaps *gaps, int count)
{
    g_autofree int *places = g_new(int, gaps->rule.k);
    const int found = dv_find_largest(gaps->values, count, 1, gaps->rule.k, places);
    gaps->rival = found > 0 ? places[found - 1] : DV_UNSET;
    gaps->edge = found > 0 ? gaps->values[gaps->rival] : 0;
    gaps->rival_share = 1;
}

/* A probability follows its logit's lead over the largest. */
static void find_likeliest(DvLayerGaps *gaps)
{
    dv_find_largest(gaps->values, dv_layer_count(gaps->layer, gaps->rule.unit), 1, 1, &gaps->rival);
    gaps->rival_share = 1;
}

bool dv_gaps_read(DvLayerGaps *gaps, const DvStepArgs *step, int model, const DvLayer *layer, GError **error)
{
    const DvCoverageRule rule = dv_settings_get_coverage_rule(step->settings);
    *gaps = (DvLayerGaps){rule, layer, .rival = DV_UNSET};
    if (dv_rule_needs_profile(rule)) {
        gaps->ranges = dv_activations_get_ranges(step->reader, model, layer, rule.unit, error);
        gaps->values =
            gaps->ranges ? dv_activations_read(step->reader, model, layer, rule.unit, error) : NULL;
        if (gaps->values && layer->op == DV_OP_SOFTMAX)
            find_likeliest(gaps);
        return gaps->values != NULL;
    }
    const DvRange range = dv_pass_reduce(step->reader->runner->passes[model], step->reader->item, layer->node,
                                         step->neuron_scratch);
    gaps->low = range.low;
    gaps->span = range.high > range.low ? range.high - range.low : 1;
    gaps->values = dv_activations_read(step->reader, model, layer, rule.unit, error);
    if (gaps->values)
        (rule.criterion == DV_CRITERION_NC ? find_threshold
                                           : find_kth_largest)(gaps, dv_layer_count(layer, rule.unit));
    return gaps->values != NULL;
}

static DvCellGap measure_in_range(DvCoverageRule rule, float value, DvRange range, int cell)
{
    const float span = range.high - range.low;
    const float along = (value - range.low) / span - (value == 0 ? SILENT_DEPTH : 0);

    /* A low end of exactly 0 is a ReLU's, which nothing goes below. */
    if (!(span > 0) || (rule.criterion == DV_CRITERION_NBC && cell == 1 && range.low == 0))
        return (DvCellGap){INFINITY, 0};
    if (rule.criterion != DV_CRITERION_KMNC)
        return cell == 0 ? (DvCellGap){1 - along, 1 / span} : (DvCellGap){along, -1 / span};
    const float off = ((float)cell + 0.5F) / (float)rule.k - along;
    return (DvCellGap){fabsf(off), copysignf(1 / span, off)};
}

static float get_log_odds(float probability)
{
    return logf(MAX(probability, G_MINFLOAT) / MAX(1 - probability, FLT_EPSILON / 2));
}

/* Near 0 and 1 a probability hardly moves, however far its logit has to. So a softmax's gaps are in log odds.
 */
static DvCellGap measure_odds(const DvLayerGaps *gaps, int neuron, int cell)
{
    const DvCoverageRule rule = gaps->rule;
    const DvRange range = gaps->ranges ? gaps->ranges[neuron] : (DvRange){0, gaps->edge};
    const bool is_section = rule.criterion == DV_CRITERION_KMNC;
    const float wanted = is_section
                             ? range.low + (range.high - range.low) * ((float)cell + 0.5F) / (float)rule.k
                         : cell == 0 ? range.high
                                     : range.low;
    if (!(wanted > 0 && wanted < 1))
        return (DvCellGap){INFINITY, 0};
    const float off = (get_log_odds(wanted) - get_log_odds(gaps->values[neuron])) / ODDS_RANGE;
    const float sign = is_section ? copysignf(1, off) : cell == 0 ? 1 : -1;
    return (DvCellGap){sign * off, sign / ODDS_RANGE};
}

DvCellGap dv_gaps_measure(const DvLayerGaps *gaps, gint64 cell)
{
    const int cells = dv_rule_count_cells(gaps->rule);
    const float value = gaps->values[cell / cells];
    if (gaps->layer->op == DV_OP_SOFTMAX)
        return measure_odds(gaps, (int)(cell / cells), (int)(cell % cells));
    if (gaps->ranges)
        return measure_in_range(gaps->rule, value, gaps->ranges[cell / cells], (int)(cell % cells));
    return (DvCellGap){(gaps->edge - value) / gaps->span + (value == 0 ? SILENT_DEPTH : 0), 1 / gaps->span};
}

void dv_gaps_add_term(DvTermList *list, const DvLayer *layer, DvUnit unit, int neuron, double weight)
{
    const div_t place = div(neuron, layer->shape.channels);
    dv_terms_add(list, layer->before, place.rem, unit == DV_UNIT_CHANNEL ? DV_WHOLE_MAP : place.quot, weight);
}

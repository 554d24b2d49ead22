#include "findings/outcomes.h"

static DvOutcomes *new_empty(DvCoverage *coverage, int found)
{
    DvOutcomes *outcomes = g_new(DvOutcomes, 1);
    *outcomes = (DvOutcomes){g_ptr_array_new_with_free_func((GDestroyNotify)dv_frame_unref), coverage, found};
    return outcomes;
}

DvOutcomes *dv_outcomes_new(const DvSuite *suite)
{
    return new_empty(dv_coverage_new(suite), 0);
}

DvOutcomes *dv_outcomes_copy(const DvOutcomes *outcomes)
{
    DvOutcomes *copy = new_empty(dv_coverage_ref(outcomes->coverage), outcomes->found);
    for (guint i = 0; i < outcomes->frames->len; i++)
        g_ptr_array_add(copy->frames, dv_frame_ref(outcomes->frames->pdata[i]));
    return copy;
}

void dv_outcomes_free(DvOutcomes *outcomes)
{
    g_ptr_array_unref(outcomes->frames);
    dv_coverage_unref(outcomes->coverage);
    g_free(outcomes);
}

static bool end_alike(const DvAscent *a, const DvAscent *b)
{
    return a->seed_index == b->seed_index && a->state == b->state && dv_inputs_equal(a->input, b->input);
}

bool dv_outcomes_add(DvOutcomes *outcomes, DvFrame *step)
{
    g_autoptr(DvFrame) frame = dv_frame_dup_outcome(step, outcomes->coverage);
    if (!frame)
        return false;
    const DvAscent *ascent = frame->ascent;
    for (guint i = 0; i < outcomes->frames->len; i++)
        if (end_alike(dv_frames_get_ascent(outcomes->frames, i), ascent))
            return false;

    g_ptr_array_add(outcomes->frames, dv_frame_ref(frame));
    outcomes->found += ascent->state == DV_ASCENT_FOUND;
    if (dv_ascent_covers(ascent, &frame->params.settings)) {
        g_autoptr(DvCoverage) before = outcomes->coverage;
        outcomes->coverage = dv_coverage_copy(before);
        dv_ascent_cover(ascent, outcomes->coverage);
    }
    return true;
}

bool dv_outcomes_are_counted(const DvOutcomes *outcomes, DvCoverageRule rule)
{
    for (guint i = 0; !dv_rule_is_plain(rule) && i < outcomes->frames->len; i++)
        if (!dv_tally_under(dv_frames_get_ascent(outcomes->frames, i)->hits, rule))
            return false;
    return true;
}

DvOutcomes *dv_outcomes_recount(const DvOutcomes *outcomes, DvExplorer *explorer, DvCoverageRule rule,
                                GError **error)
{
    g_autoptr(DvOutcomes) anew = dv_outcomes_new(outcomes->coverage->suite);
    for (guint i = 0; i < outcomes->frames->len; i++) {
        g_autoptr(DvFrame) frame =
            dv_explorer_recount(explorer, outcomes->frames->pdata[i], rule, anew->coverage, error);
        if (!frame)
            return NULL;
        dv_outcomes_add(anew, frame);
    }
    return g_steal_pointer(&anew);
}

/* Under the plain rule, with no branch and for one model alone, since a chart asks for it at every frame.
 * Returns how many are covered now. */
static int mark_covered(guint8 *covered, const DvAscent *ascent, DvCoverageRule rule, int model)
{
    const float *values = dv_ascent_get_neurons(ascent, rule.scale, model);
    const int n_neurons = ascent->suite->models[model].layers->n_neurons;
    const float threshold = dv_rule_get_float_threshold(rule);
    int count = 0;
    for (int n = 0; n < n_neurons; n++) {
        covered[n] |= values[n] > threshold;
        count += covered[n];
    }
    return count;
}

double *dv_outcomes_dup_curve(const DvOutcomes *outcomes, DvCoverageRule rule, int model)
{
    const DvSuite *suite = outcomes->coverage->suite;
    const int n_neurons =
        dv_rule_is_plain(rule) && model != DV_ALL_MODELS ? suite->models[model].layers->n_neurons : 0;
    g_autofree guint8 *covered = g_malloc0(n_neurons);
    g_autoptr(DvCoverage) coverage = covered ? NULL : dv_coverage_new(suite);
    double *curve = g_new0(double, outcomes->found + 1);
    int found = 0;
    for (guint i = 0; i < outcomes->frames->len; i++) {
        const DvFrame *frame = outcomes->frames->pdata[i];
        const DvAscent *ascent = frame->ascent;
        if (!dv_ascent_covers(ascent, &frame->params.settings))
            continue;
        found += ascent->state == DV_ASCENT_FOUND;
        if (covered) {
            curve[found] = (double)mark_covered(covered, ascent, rule, model) / n_neurons;
            continue;
        }
        dv_coverage_add(coverage, ascent->neurons, dv_tally_under(ascent->hits, rule), ascent->seed_index);
        curve[found] = dv_coverage_get_share(coverage, rule, model);
    }
    return curve;
}

bool dv_outcomes_write(const DvOutcomes *outcomes, DvRun *run, const DvSeeds *seeds, double seconds,
                       GError **error)
{
    for (guint i = (guint)run->totals.seeds; i < outcomes->frames->len; i++) {
        const DvAscent *ascent = dv_frames_get_ascent(outcomes->frames, i);
        int number = 0;
        for (guint before = 0; before < i; before++) {
            const DvAscent *earlier = dv_frames_get_ascent(outcomes->frames, before);
            number += earlier->seed_index == ascent->seed_index && earlier->state == DV_ASCENT_FOUND;
        }
        if (!dv_run_add(run, seeds, ascent, number, error))
            return false;
    }
    return dv_run_save(run, outcomes->coverage, seconds, DV_ENDED_SEEDS, error);
}

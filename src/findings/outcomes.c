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
    return a->seed_index == b->seed_index && a->state == b->state &&
           dv_inputs_equal(dv_ascent_get_input(a), dv_ascent_get_input(b));
}

bool dv_outcomes_add(DvOutcomes *outcomes, DvFrame *frame)
{
    const DvAscent *ascent = frame->ascent;
    for (guint i = 0; i < outcomes->frames->len; i++) {
        const DvFrame *earlier = outcomes->frames->pdata[i];
        if (end_alike(earlier->ascent, ascent))
            return false;
    }

    g_ptr_array_add(outcomes->frames, dv_frame_ref(frame));
    outcomes->found += ascent->state == DV_ASCENT_FOUND;
    if (dv_ascent_covers(ascent, &frame->orders.settings)) {
        g_autoptr(DvCoverage) before = outcomes->coverage;
        outcomes->coverage = dv_coverage_copy(before);
        dv_coverage_add(outcomes->coverage, ascent->neurons, ascent->seed_index);
    }
    return true;
}

int *dv_outcomes_dup_curve(const DvOutcomes *outcomes, DvCoverageRule rule, int model)
{
    const DvSuite *suite = outcomes->coverage->suite;
    const DvModel *of = &suite->models[model];
    g_autofree bool *covered = g_new0(bool, of->layers->n_neurons + 1);
    int *curve = g_new0(int, outcomes->found + 1);
    int found = 0;
    int count = 0;
    for (guint i = 0; i < outcomes->frames->len; i++) {
        const DvFrame *frame = outcomes->frames->pdata[i];
        if (!dv_ascent_covers(frame->ascent, &frame->orders.settings))
            continue;
        for (int n = 0; n < of->layers->n_neurons; n++) {
            const bool is_new =
                !covered[n] && dv_neuron_exceeds(suite, frame->ascent->neurons, rule, of->first_neuron + n);
            covered[n] |= is_new;
            count += is_new;
        }
        found += frame->ascent->state == DV_ASCENT_FOUND;
        curve[found] = count;
    }
    return curve;
}

bool dv_outcomes_write(const DvOutcomes *outcomes, DvRun *run, double seconds, GError **error)
{
    const guint written = (guint)dv_run_get_totals(run)->seeds;
    for (guint i = written; i < outcomes->frames->len; i++) {
        const DvAscent *ascent = ((const DvFrame *)outcomes->frames->pdata[i])->ascent;
        int number = 0;
        for (guint before = 0; before < i; before++) {
            const DvAscent *earlier = ((const DvFrame *)outcomes->frames->pdata[before])->ascent;
            number += earlier->seed_index == ascent->seed_index && earlier->state == DV_ASCENT_FOUND;
        }
        if (!dv_run_add(run, ascent, number, error))
            return false;
    }
    return dv_run_save(run, outcomes->coverage, seconds, DV_ENDED_SEEDS, error);
}

#include "coverage/census.h"

#include <math.h>

#include "coverage/profile.h"
#include "runtime/scan.h"

typedef struct {
    DvCensus *census;
    const DvSeeds *seeds;
    DvTally **tallies; /* Of each thread. NULL under the plain rule */
    int *members;      /* Of each class */
    int not_finite;    /* Inputs */
    GMutex lock;
} Counting;

static bool excites_more(DvExciter a, DvExciter b)
{
    return a.value > b.value || (a.value == b.value && a.input < b.input);
}

void dv_exciters_clear(DvExciter *exciters)
{
    for (int i = 0; i < DV_N_EXCITERS; i++)
        exciters[i] = (DvExciter){-1, -INFINITY};
}

void dv_exciters_rank(DvExciter *exciters, DvExciter next)
{
    int at = DV_N_EXCITERS;
    for (; at > 0 && excites_more(next, exciters[at - 1]); at--)
        if (at < DV_N_EXCITERS)
            exciters[at] = exciters[at - 1];
    if (at < DV_N_EXCITERS)
        exciters[at] = next;
}

/* `class` is DV_NO_LABEL for an input that belongs to none. */
static void count_in(Counting *counting, const float *neurons, int input, int class)
{
    DvCensus *census = counting->census;
    const DvSuite *suite = census->coverage->suite;
    dv_coverage_add(census->coverage, neurons, NULL, input);
    for (int n = 0; n < suite->n_neurons; n++)
        dv_exciters_rank(census->exciters[n],
                         (DvExciter){input, dv_neurons_at(suite, neurons, DV_SCALE_NONE)[n]});
    if (suite->task.regress || suite->task.tags || class == DV_NO_LABEL)
        return;
    if (counting->members[class]++ == 0)
        census->classes[class] = g_new0(float, DV_N_SCALES *(gsize)suite->n_neurons + 1);
    for (int n = 0; n < DV_N_SCALES * suite->n_neurons; n++)
        census->classes[class][n] +=
            (neurons[n] - census->classes[class][n]) / (float)counting->members[class];
}

static bool take(DvRunner *runner, int thread, int place, void *data, GError **error)
{
    Counting *counting = data;
    g_autofree float *neurons = dv_neurons_new(runner->suite);
    const int label = dv_seeds_get_label(counting->seeds, place);
    DvAnswer answers[DV_MAX_MODELS];
    dv_runner_get_answers(runner, 0, answers);
    dv_neurons_measure(runner, 0, neurons);
    bool finite = true;
    for (int k = 0; k < runner->suite->n_models; k++)
        finite &= dv_answer_is_finite(answers[k]);
    g_mutex_lock(&counting->lock);
    counting->not_finite += !finite;
    count_in(counting, neurons, place,
             !finite                ? DV_NO_LABEL
             : label == DV_NO_LABEL ? answers[0].class
                                    : label);
    g_mutex_unlock(&counting->lock);
    g_auto(DvActivationReader) reader = {.runner = runner};
    return !counting->tallies[thread] || dv_tally_take(counting->tallies[thread], &reader, error);
}

static DvCensus *census_new(const DvSuite *suite, int count)
{
    DvCensus *census = g_new(DvCensus, 1);
    *census =
        (DvCensus){count, dv_coverage_new(suite), g_malloc_n(suite->n_neurons + 1, sizeof *census->exciters),
                   g_new0(float *, suite->n_classes)};
    for (int n = 0; n < suite->n_neurons; n++)
        dv_exciters_clear(census->exciters[n]);
    return census;
}

DvCensus *dv_census_take(const DvRunner *runner, const DvSeeds *seeds, int count, DvCoverageRule rule,
                         const DvRunContext *context, GError **error)
{
    const DvSuite *suite = runner->suite;
    g_autoptr(DvCensus) census = census_new(suite, count);
    if (dv_rule_needs_profile(rule) && !dv_profile_get(runner, rule.unit, context, error))
        return NULL;
    if (!dv_rule_is_plain(rule))
        census->coverage->tally = dv_tally_new(suite, rule, error);
    if (!dv_rule_is_plain(rule) && !census->coverage->tally)
        return NULL;

    g_autofree DvTally **tallies = g_new0(DvTally *, context->threads);
    g_autofree int *members = g_new0(int, suite->n_classes);
    for (int thread = 0; thread < context->threads; thread++)
        tallies[thread] = dv_tally_copy(census->coverage->tally);
    Counting counting = {census, seeds, tallies, .members = members};
    g_mutex_init(&counting.lock);
    const bool ok =
        dv_scan(runner, &(DvScan){seeds, NULL, count, _("Counting the inputs' neurons"), take, &counting},
                context, error);
    g_mutex_clear(&counting.lock);
    if (ok && counting.not_finite > 0)
        dv_warn(_("A model gives NaN or infinity for %d of the %d inputs. Those cover none of its neurons."),
                counting.not_finite, count);
    for (int thread = 0; thread < context->threads && tallies[thread]; thread++) {
        dv_tally_join(census->coverage->tally, tallies[thread]);
        g_free(tallies[thread]);
    }
    return ok ? g_steal_pointer(&census) : NULL;
}

void dv_census_free(DvCensus *census)
{
    for (int c = 0; c < census->coverage->suite->n_classes; c++)
        g_free(census->classes[c]);
    g_free(census->classes);
    g_free(census->exciters);
    dv_coverage_unref(census->coverage);
    g_free(census);
}

float *dv_neurons_dup_for_seed(DvRunner *runner, const DvSeeds *seeds, int index, GError **error)
{
    if (index < 0 || index >= dv_seeds_count(seeds))
        return dv_refuse_null(error, _("There is no seed %d. Choose one from 0 to %d."), index,
                              dv_seeds_count(seeds) - 1);
    if (!dv_seeds_read(seeds, index, dv_runner_get_input(runner, 0), error) ||
        !dv_runner_forward(runner, 1, NULL, error))
        return NULL;
    float *neurons = dv_neurons_new(runner->suite);
    dv_neurons_measure(runner, 0, neurons);
    return neurons;
}

DvOverlap dv_neurons_overlap(const DvSuite *suite, int model, const float *first, const float *second,
                             DvCoverageRule rule)
{
    DvOverlap overlap = {0};
    for (int n = 0; n < suite->models[model].layers->n_neurons; n++) {
        const bool in_first = dv_neuron_exceeds(suite, first, rule, suite->models[model].first_neuron + n);
        const bool in_second = dv_neuron_exceeds(suite, second, rule, suite->models[model].first_neuron + n);
        overlap = (DvOverlap){overlap.first + in_first, overlap.second + in_second,
                              overlap.both + (in_first && in_second)};
    }
    return overlap;
}

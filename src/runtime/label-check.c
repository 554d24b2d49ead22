#include "runtime/label-check.h"

#include <math.h>

#include "base/random.h"

enum {
    FEWEST_TO_JUDGE = 3,
    MOST_JUDGED = 100,
    /* The sample ends once the labels that hold are this far ahead. If the models contradict six in ten, the
     * chance of that is under 1%. */
    CLEAR_LEAD = 12,
};

/* Of labels that were shuffled, about seven in ten lie further from their seed's than half their deviation.
 */
static double find_tolerance(const DvSeeds *seeds)
{
    double count = 0;
    double mean = 0;
    double squares = 0;
    for (int i = 0; i < dv_seeds_count(seeds); i++) {
        const double truth = dv_seeds_get_truth(seeds, i);
        if (isnan(truth))
            continue;
        const double before = mean;
        mean += (truth - mean) / ++count;
        squares += (truth - before) * (truth - mean);
    }
    return squares > 0 ? sqrt(squares / count) / 2 : INFINITY;
}

DvLabelTally dv_label_tally_make(const DvSeeds *seeds, bool regress)
{
    return (DvLabelTally){regress, .tolerance = regress ? find_tolerance(seeds) : 0};
}

void dv_label_tally_add(DvLabelTally *tally, double label, const DvAnswer *answers, int n_models)
{
    bool answered = false;
    bool holds = false;
    for (const DvAnswer *answer = answers; !isnan(label) && answer < answers + n_models; answer++) {
        const bool is_finite = dv_answer_is_finite(*answer);
        answered |= is_finite;
        holds |= is_finite &&
                 fabs((tally->regress ? answer->value : (double)answer->class) - label) <= tally->tolerance;
    }
    tally->judged += answered;
    tally->contradicted += answered && !holds;
}

void dv_label_tally_warn(const DvLabelTally *tally, const DvSource *source)
{
    if (tally->judged >= FEWEST_TO_JUDGE && 2 * tally->contradicted > tally->judged)
        dv_warn(
            _("%s: The models contradict most of the labels: %d of the %d that were tried. Check that the "
              "labels belong to these seeds, the order of the classes, and the preprocessing."),
            source->labels ? source->labels : source->path, tally->contradicted, tally->judged);
}

/* The tests hold the bundled suites to their own labels. */
static bool needs_check(const DvSuite *suite, const DvSeeds *seeds)
{
    const DvSource *source = seeds ? dv_seeds_get_source(seeds) : NULL;
    return source && dv_seeds_have_labels(seeds) &&
           !(suite->bundled &&
             (dv_source_equal(source, &suite->seeds) || dv_source_equal(source, &suite->training)));
}

void dv_labels_check(DvRunner *runner, const DvSeeds *seeds, GCancellable *cancellable)
{
    const DvSuite *suite = runner->suite;
    if (!needs_check(suite, seeds))
        return;
    g_autoptr(GArray) left = g_array_new(false, false, sizeof(int));
    for (int i = 0; i < dv_seeds_count(seeds); i++)
        if (!isnan(dv_seeds_get_answer(seeds, i)))
            g_array_append_val(left, i);

    DvLabelTally tally = dv_label_tally_make(seeds, suite->task.regress);
    DvRandom random = dv_random_stream(0, 0);
    for (int i = 0; i < MOST_JUDGED && left->len > 0 && tally.judged - 2 * tally.contradicted < CLEAR_LEAD;
         i++) {
        const int place = dv_random_below(&random, (int)left->len);
        const int index = g_array_index(left, int, place);
        DvAnswer answers[DV_MAX_MODELS];
        g_array_remove_index_fast(left, place);
        if (!dv_seeds_read(seeds, index, dv_runner_get_input(runner, 0), NULL))
            continue;
        g_autoptr(GError) error = NULL;
        if (!dv_runner_forward(runner, 1, cancellable, &error))
            return;
        dv_runner_get_answers(runner, 0, answers);
        dv_label_tally_add(&tally, dv_seeds_get_answer(seeds, index), answers, suite->n_models);
    }
    dv_label_tally_warn(&tally, dv_seeds_get_source(seeds));
}

void dv_labels_check_alone(const DvSuite *suite, const DvSeeds *seeds, const DvSeeds *other,
                           GCancellable *cancellable)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(DvRunner) runner =
        needs_check(suite, seeds) || needs_check(suite, other)
            ? dv_runner_new(suite, DV_DEVICE_CPU, (DvLoad){MOST_JUDGED, 1, 1}, 1, &error)
            : NULL;
    if (runner) {
        dv_labels_check(runner, seeds, cancellable);
        dv_labels_check(runner, other, cancellable);
    }
}

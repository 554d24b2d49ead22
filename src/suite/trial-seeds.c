/* A trial's seeds: their table or folder, their classes' names, and the sample that the models see. */
#include "base/error.h"
#include "base/limits.h"
#include "base/random.h"
#include "base/text.h"
#include "io/table.h"
#include "suite/trial-private.h"

#include <math.h>

/* Multiplications for one pass of all models over the sample, and its values: a trial takes seconds. */
#define WORK_BUDGET 2e10
#define VALUE_BUDGET 3e7

void dv_trial_read_table(DvBench *bench)
{
    DvTrial *trial = bench->trial;
    const char *stray = NULL;
    GError *error = NULL;
    trial->columns = dv_columns_survey(trial->seeds.path, bench->draft->edits, &stray, &error);
    trial->features = trial->columns ? dv_columns_to_features(trial->columns, &error) : NULL;
    if (trial->features && stray)
        dv_set_input_error(&error, _("%s: No column is called “%s”. Correct that rule."), trial->seeds.path,
                           stray);
    dv_trial_keep_problem(&trial->problem, error);
}

/* ---- Classes and values ---- */

static bool read_classes(DvTrial *trial, const char *path, GError **error)
{
    g_auto(GStrv) names = dv_table_load_names(path, error);
    if (!names)
        return false;
    if ((int)g_strv_length(names) != trial->n_classes)
        return dv_refuse(
            error, _("%s: The models have %d classes, and the file names %u. Give one name on each line."),
            path, trial->n_classes, g_strv_length(names));
    trial->classes = g_steal_pointer(&names);
    return true;
}

/* A table's labels name the classes in alphabetical order, as in scikit-learn, unless they are numbers. */
static void name_classes(DvTrial *trial, const DvSeeds *seeds)
{
    g_auto(GStrv) names =
        trial->features ? dv_seeds_list_label_texts(seeds) : dv_seeds_list_sub_folders(seeds);
    bool has_words = false;
    for (char **name = names; *name; name++)
        has_words |= !dv_text_to_number(*name, &(double){0}) && g_utf8_validate(*name, -1, NULL);
    if (has_words && (int)g_strv_length(names) == trial->n_classes)
        trial->classes = g_steal_pointer(&names);
}

/* A lone output is a logit, unless the labels are more than two different numbers. */
static bool looks_like_regression(const DvBench *bench, const DvSeeds *seeds)
{
    g_auto(GStrv) texts = dv_seeds_list_label_texts(seeds);
    return bench->has_lone_output && g_strv_length(texts) > 2 && dv_text_to_number(texts[0], &(double){0});
}

static void measure_features(DvTrial *trial, const DvSeeds *seeds)
{
    g_autoptr(GPtrArray) vectors = g_ptr_array_new();
    for (int i = 0; i < dv_seeds_count(seeds); i++)
        g_ptr_array_add(vectors, dv_seeds_get_vector(seeds, i));
    trial->spreads = g_new(DvSpread, trial->features->count);
    for (int i = 0; i < trial->features->count; i++) {
        trial->spreads[i] = dv_vectors_measure(vectors, i);
        trial->features->all[i].deviation = dv_round_to_digits(trial->spreads[i].deviation, "%.6g");
    }
}

/* ---- The sample ---- */

static int size_sample(const DvBench *bench)
{
    double work = 1;
    for (int k = 0; k < bench->trial->n_models; k++)
        work += bench->trial->models[k].problem ? 0 : bench->files[k % bench->trial->n_originals].graph->work;
    const double affordable = MIN(WORK_BUDGET / work, VALUE_BUDGET / dv_shape_size(bench->trial->input));
    return MIN(bench->trial->n_seeds, (int)CLAMP(affordable, DV_TRIAL_SHOWN_SEEDS, DV_TRIAL_MOST_SEEDS));
}

/* Evenly spread, since folders are sorted by class; then shuffled, so that the first few are too. */
static void choose_sample(int *indices, int count, int total)
{
    DvRandom random = dv_random_stream(0, 0);
    for (int i = 0; i < count; i++) {
        const int place = count > DV_TRIAL_SHOWN_SEEDS ? dv_random_below(&random, i + 1) : i;
        indices[i] = indices[place];
        indices[place] = (int)((gint64)i * total / count);
    }
}

static bool read_sample(DvBench *bench, const DvSeeds *seeds, GError **error)
{
    DvTrial *trial = bench->trial;
    const gsize size = dv_shape_size(trial->input);
    const int count = size_sample(bench);
    int *indices = trial->indices;
    if (!dv_check_memory(2.0 * count * (double)size * sizeof(float), error))
        return false;
    choose_sample(indices, count, trial->n_seeds);
    bench->values = g_new(float, count *size);
    for (int i = 0; i < count; i++)
        if (g_cancellable_set_error_if_cancelled(bench->cancellable, error) ||
            !dv_seeds_read(seeds, indices[i], bench->values + i * size, error))
            return false;
    for (int i = 0; i < count; i++) {
        trial->labels[i] = dv_seeds_get_label(seeds, indices[i]);
        trial->truths[i] = dv_seeds_get_truth(seeds, indices[i]);
        trial->n_labelled += dv_trial_get_label(trial, i, &(DvAnswer){0});
    }
    trial->count = count;
    trial->shown = g_memdup2(bench->values, MIN(count, DV_TRIAL_SHOWN_SEEDS) * size * sizeof(float));
    return true;
}

/* Bad labels still leave the answers to be seen. */
void dv_trial_open_seeds(DvBench *bench)
{
    DvTrial *trial = bench->trial;
    const DvDraft *draft = bench->draft;
    DvSeedRules rules = {trial->input, draft->fit, .features = trial->features};
    GError *error = NULL;
    if (draft->classes && !trial->regress && !read_classes(trial, draft->classes, &error))
        dv_trial_keep_problem(&trial->problem, g_steal_pointer(&error));
    g_autoptr(DvSeeds) seeds = trial->seeds.path ? dv_seeds_open(&trial->seeds, rules, &error) : NULL;
    dv_trial_keep_problem(&trial->problem, g_steal_pointer(&error));
    if (!seeds)
        return;

    trial->regress |= draft->task == DV_DRAFT_ANY_TASK && looks_like_regression(bench, seeds);
    if (!trial->classes && !trial->regress)
        name_classes(trial, seeds);
    if (trial->features)
        measure_features(trial, seeds);
    rules.n_classes = trial->n_classes;
    rules.classes = (const char *const *)trial->classes;
    rules.regress = trial->regress;
    dv_seeds_read_labels(seeds, &rules, &error);
    dv_trial_keep_problem(&trial->problem, g_steal_pointer(&error));
    trial->n_seeds = dv_seeds_count(seeds);
    trial->strays = dv_seeds_describe_strays(seeds);
    if (!read_sample(bench, seeds, &error))
        dv_trial_keep_problem(&trial->problem, error);
}

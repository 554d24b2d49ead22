#include "assistant/probe-seeds.h"

#include "base/limits.h"
#include "base/random.h"
#include "base/text.h"
#include "io/table.h"

/* Multiplications for one pass of all models over the sample, and its values: a probe takes seconds. */
#define WORK_BUDGET 2e10
#define VALUE_BUDGET 3e7

void dv_probe_read_table(DvBench *bench)
{
    DvPreprocessingProbe *probe = bench->probe;
    const char *stray = NULL;
    GError *error = NULL;
    probe->columns = dv_columns_survey(probe->seeds.path, bench->draft->edits, &stray, &error);
    probe->features = probe->columns ? dv_columns_to_features(probe->columns, &error) : NULL;
    if (probe->features && stray)
        dv_set_input_error(&error, _("%s: No column is called “%s”. Correct that rule."), probe->seeds.path,
                           stray);
    dv_probe_keep_problem(&probe->problem, error);
}

/* ---- Classes and values ---- */

static bool read_classes(DvPreprocessingProbe *probe, const char *path, GError **error)
{
    g_auto(GStrv) names = dv_table_load_names(path, error);
    if (!names)
        return false;
    if ((int)g_strv_length(names) != probe->n_classes)
        return dv_refuse(
            error, _("%s: The models have %d classes, and the file names %u. Give one name on each line."),
            path, probe->n_classes, g_strv_length(names));
    probe->classes = g_steal_pointer(&names);
    return true;
}

/* A table's labels name the classes in alphabetical order, as in scikit-learn, unless they are numbers. */
static void name_classes(DvPreprocessingProbe *probe, const DvSeeds *seeds)
{
    g_auto(GStrv) names =
        probe->features ? dv_seeds_list_label_texts(seeds) : dv_seeds_list_sub_folders(seeds);
    bool has_words = false;
    for (char **name = names; *name; name++)
        has_words |= !dv_text_to_number(*name, &(double){0}) && g_utf8_validate(*name, -1, NULL);
    if (has_words && (int)g_strv_length(names) == probe->n_classes)
        probe->classes = g_steal_pointer(&names);
}

/* A lone output is a logit, unless the labels are more than two different numbers. */
static bool looks_like_regression(const DvBench *bench, const DvSeeds *seeds)
{
    g_auto(GStrv) texts = dv_seeds_list_label_texts(seeds);
    return bench->has_lone_output && g_strv_length(texts) > 2 && dv_text_to_number(texts[0], &(double){0});
}

static void measure_features(DvPreprocessingProbe *probe, const DvSeeds *seeds)
{
    g_autoptr(GPtrArray) vectors = g_ptr_array_new();
    for (int i = 0; i < dv_seeds_count(seeds); i++)
        g_ptr_array_add(vectors, dv_seeds_get_vector(seeds, i));
    probe->spreads = g_new(DvSpread, probe->features->count);
    for (int i = 0; i < probe->features->count; i++) {
        probe->spreads[i] = dv_vectors_measure(vectors, i);
        probe->features->all[i].deviation = dv_round_to_digits(probe->spreads[i].deviation, "%.6g");
    }
}

/* ---- The sample ---- */

static int size_sample(const DvBench *bench)
{
    double work = 1;
    for (int k = 0; k < bench->probe->n_models; k++)
        work += bench->probe->models[k].problem ? 0 : bench->files[k % bench->probe->n_originals].graph->work;
    const double affordable = MIN(WORK_BUDGET / work, VALUE_BUDGET / dv_shape_size(bench->probe->input));
    return MIN(bench->probe->n_seeds, (int)CLAMP(affordable, DV_PROBE_SHOWN_SEEDS, DV_PROBE_MOST_SEEDS));
}

/* Evenly spread, since folders are sorted by class; then shuffled, so that the first few are too. */
static void choose_sample(int *indices, int count, int total)
{
    DvRandom random = dv_random_stream(0, 0);
    for (int i = 0; i < count; i++) {
        const int place = count > DV_PROBE_SHOWN_SEEDS ? dv_random_below(&random, i + 1) : i;
        indices[i] = indices[place];
        indices[place] = (int)((gint64)i * total / count);
    }
}

static bool read_sample(DvBench *bench, const DvSeeds *seeds, GError **error)
{
    DvPreprocessingProbe *probe = bench->probe;
    const gsize size = dv_shape_size(probe->input);
    const int count = size_sample(bench);
    int *indices = probe->indices;
    if (!dv_check_memory(2.0 * count * (double)size * sizeof(float), error))
        return false;
    choose_sample(indices, count, probe->n_seeds);
    bench->values = g_new(float, count *size);
    for (int i = 0; i < count; i++)
        if (g_cancellable_set_error_if_cancelled(bench->cancellable, error) ||
            !dv_seeds_read(seeds, indices[i], bench->values + i * size, error))
            return false;
    for (int i = 0; i < count; i++) {
        probe->labels[i] = dv_seeds_get_label(seeds, indices[i]);
        probe->truths[i] = dv_seeds_get_truth(seeds, indices[i]);
        probe->n_labelled += dv_probe_get_label(probe, i, &(DvAnswer){0});
    }
    probe->count = count;
    probe->shown = g_memdup2(bench->values, MIN(count, DV_PROBE_SHOWN_SEEDS) * size * sizeof(float));
    return true;
}

/* Bad labels still leave the answers to be seen. */
void dv_probe_open_seeds(DvBench *bench)
{
    DvPreprocessingProbe *probe = bench->probe;
    const DvDraft *draft = bench->draft;
    DvSeedRules rules = {probe->input, draft->fit, .features = probe->features};
    GError *error = NULL;
    if (draft->classes && !probe->regress && !read_classes(probe, draft->classes, &error))
        dv_probe_keep_problem(&probe->problem, g_steal_pointer(&error));
    g_autoptr(DvSeeds) seeds = probe->seeds.path ? dv_seeds_open(&probe->seeds, rules, &error) : NULL;
    dv_probe_keep_problem(&probe->problem, g_steal_pointer(&error));
    if (!seeds)
        return;

    probe->regress |= draft->task == DV_DRAFT_ANY_TASK && looks_like_regression(bench, seeds);
    if (!probe->classes && !probe->regress)
        name_classes(probe, seeds);
    if (probe->features)
        measure_features(probe, seeds);
    rules.n_classes = probe->n_classes;
    rules.classes = (const char *const *)probe->classes;
    rules.regress = probe->regress;
    dv_seeds_read_labels(seeds, &rules, &error);
    dv_probe_keep_problem(&probe->problem, g_steal_pointer(&error));
    probe->n_seeds = dv_seeds_count(seeds);
    probe->strays = dv_seeds_describe_strays(seeds);
    if (!read_sample(bench, seeds, &error))
        dv_probe_keep_problem(&probe->problem, error);
}

#include "search/verify.h"

#include <math.h>

#include "base/file.h"
#include "io/image.h"
#include "search/constraint.h"

/* The places in the runner's batch. */
enum {
    SEED,
    FINDING,
    N_ITEMS,
};

typedef struct {
    DvRunReader *reader;
    DvRunner *runner;
    const DvSeeds *seeds;
    GHashTable *ids;
} Checker;

static bool load_image(const Checker *checker, const cJSON *finding, const char *key, int item,
                       GError **error)
{
    const char *name = NULL;
    if (!dv_json_get_string(finding, key, DV_REQUIRED, &name, error))
        return false;
    g_autofree char *path = dv_path_inside(checker->reader->folder, name, error);
    return path && dv_image_load(path, checker->runner->suite->input,
                                 dv_runner_get_input(checker->runner, item), error);
}

static bool check_seed(const Checker *checker, const cJSON *finding, GError **error)
{
    if (!checker->seeds)
        return true;

    const int size = dv_shape_size(checker->runner->suite->input);
    g_autofree float *original = g_new(float, size);
    int index = 0;
    if (!dv_json_get_int(finding, "seed", DV_REQUIRED, 0, dv_seeds_count(checker->seeds) - 1, &index,
                         error) ||
        !dv_seeds_read(checker->seeds, index, original, error))
        return false;
    return dv_distances_measure(original, dv_runner_get_input(checker->runner, SEED), size).l0 == 0 ||
           dv_refuse(error, _("Its copy of the seed is not seed %d of %s."), index,
                     dv_seeds_get_source(checker->seeds)->path);
}

static bool check_answers(const Checker *checker, const cJSON *finding, GError **error)
{
    const DvSuite *suite = checker->runner->suite;
    int classes[DV_MAX_MODELS];
    int seed_class = 0;
    int dissenter = 0;
    if (!dv_json_get_ints(finding, "classes", suite->n_models, classes, error) ||
        !dv_json_get_int(finding, "seed_class", DV_REQUIRED, 0, suite->n_classes - 1, &seed_class, error) ||
        !dv_json_get_int(finding, "dissenter", DV_REQUIRED, 0, suite->n_models - 1, &dissenter, error))
        return false;

    DvAnswer on_seed[DV_MAX_MODELS];
    DvAnswer answers[DV_MAX_MODELS];
    dv_runner_get_answers(checker->runner, SEED, on_seed);
    dv_runner_get_answers(checker->runner, FINDING, answers);
    if (!dv_answers_differ(answers, suite->n_models))
        return dv_refuse(error, _("The models agree on it."));

    for (int k = 0; k < suite->n_models; k++) {
        if (answers[k].class != classes[k])
            return dv_refuse(error, _("%s gives class %d, where %d is recorded."), suite->models[k].name,
                             answers[k].class, classes[k]);
        if (on_seed[k].class != seed_class)
            return dv_refuse(error, _("%s gives its seed class %d, where %d is recorded."),
                             suite->models[k].name, on_seed[k].class, seed_class);
    }
    if (dv_answers_find_dissenter(answers, suite->n_models, seed_class, dissenter) != dissenter)
        return dv_refuse(error, _("%s is not the model that dissents."), suite->models[dissenter].name);
    return dv_answers_are_clear(answers, suite->n_models, DV_FINDING_MARGIN) ||
           dv_refuse(error,
                     _("A model's top two logits are too close for the answer to hold in other runtimes."));
}

static bool check_distances(const cJSON *finding, DvDistances measured, GError **error)
{
    static const char *const keys[] = {"l0", "l1", "l2", "linf"};
    const double values[] = {measured.l0, measured.l1, measured.l2, measured.linf};
    const cJSON *distances = NULL;
    if (!dv_json_get_object(finding, "distances", DV_REQUIRED, &distances, error))
        return false;

    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++) {
        double recorded = 0;
        if (!dv_json_get_number(distances, keys[i], DV_REQUIRED, 0, G_MAXDOUBLE, &recorded, error))
            return false;
        if (fabs(recorded - values[i]) > 1e-9 * values[i])
            return dv_refuse(error, _("Its distance “%s” is %g, where %g is recorded."), keys[i], values[i],
                             recorded);
    }
    return true;
}

static bool check_finding(const Checker *checker, const cJSON *finding, GError **error)
{
    const DvShape shape = checker->runner->suite->input;
    const float *seed = dv_runner_get_input(checker->runner, SEED);
    const float *input = dv_runner_get_input(checker->runner, FINDING);
    DvSettings settings;
    return load_image(checker, finding, "file", FINDING, error) &&
           load_image(checker, finding, "seed_file", SEED, error) &&
           dv_runner_forward(checker->runner, N_ITEMS, NULL, error) &&
           check_answers(checker, finding, error) &&
           dv_run_reader_get_settings(checker->reader, finding, G_MAXINT, &settings, error) &&
           dv_constraint_check(&settings, finding, shape, seed, input, error) &&
           check_distances(finding, dv_distances_measure(seed, input, dv_shape_size(shape)), error) &&
           check_seed(checker, finding, error);
}

static bool check_line(const Checker *checker, const char *line, GError **error)
{
    g_autoptr(cJSON) finding = dv_json_parse(line, strlen(line), NULL);
    const char *id = NULL;
    if (!finding || !dv_json_get_string(finding, "id", DV_REQUIRED, &id, NULL))
        return dv_refuse(error, _("Line %d of %s is cut short or damaged."), checker->reader->line_number,
                         DV_FINDINGS_FILE);
    if (!g_hash_table_add(checker->ids, g_strdup(id)))
        return dv_refuse(error, _("Finding %s is listed twice."), id);
    if (check_finding(checker, finding, error))
        return true;
    g_prefix_error(error, _("Finding %s: "), id);
    return false;
}

bool dv_verify(DvRunReader *reader, const DvBackend *backend, const DvSeeds *seeds, DvVerification *result,
               GError **error)
{
    *result = (DvVerification){.problems = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(DvRunner) runner = dv_runner_new(reader->suite, backend, N_ITEMS, error);
    if (!runner)
        return false;

    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const Checker checker = {reader, runner, seeds, ids};
    for (;;) {
        g_autofree char *line = NULL;
        g_autoptr(GError) problem = NULL;
        if (!dv_run_reader_next(reader, &line, error))
            return false;
        if (!line)
            break;
        result->findings++;
        if (check_line(&checker, line, &problem))
            result->confirmed++;
        else
            g_ptr_array_add(result->problems, g_strdup(problem->message));
    }

    if (result->findings < reader->found) {
        g_ptr_array_add(result->problems, g_strdup_printf(_("Lines are missing from %s: it has %d of %d."),
                                                          DV_FINDINGS_FILE, result->findings, reader->found));
        result->findings = reader->found;
    }
    return true;
}

void dv_verification_clear(DvVerification *verification)
{
    g_clear_pointer(&verification->problems, g_ptr_array_unref);
}

/* How many steps it takes to part two models that were trained almost alike. */
#include <math.h>

#include "base/file.h"
#include "experiment/lab.h"
#include "suite/derive.h"
#include "train/train.h"

typedef enum {
    FEWER_SAMPLES,
    MORE_FILTERS,
    MORE_EPOCHS,
    N_KINDS,
} Kind;

enum {
    N_AMOUNTS = 5,
};

static const struct {
    const char *key, *label;
    int amounts[N_AMOUNTS];
} kinds[N_KINDS] = {
    {"samples", N_("Fewer samples"), {0, 1, 100, 1000, 10000}},
    {"filters", N_("More filters"), {0, 1, 2, 3, 4}},
    {"epochs", N_("More epochs"), {0, 5, 10, 20, 40}},
};

/* Of each convolution, or without any, of each hidden layer. */
static void widen(cJSON *layers, int amount)
{
    const char *type = "dense";
    const cJSON *last = NULL;
    for (const cJSON *layer = layers->child; layer; layer = layer->next) {
        type = g_str_equal(dv_json_peek_string(layer, "type", ""), "conv") ? "conv" : type;
        last = cJSON_HasObjectItem(layer, "units") ? layer : last;
    }
    for (cJSON *layer = layers->child; layer && layer != last; layer = layer->next)
        if (g_str_equal(dv_json_peek_string(layer, "type", ""), type))
            dv_json_set(layer, "units", cJSON_CreateNumber(dv_json_peek_number(layer, "units", 0) + amount));
}

/* `samples` is the most to train on, and is set to how many there are. */
static bool train(const DvLab *lab, Kind kind, int amount, int *samples, const char *path, GError **error)
{
    g_autoptr(DvRecipe) recipe = dv_recipe_load_for(lab->suite->models[0].path, error);
    if (!recipe)
        return false;
    recipe->most_examples = *samples - (kind == FEWER_SAMPLES ? amount : 0);
    recipe->epochs = dv_lab_pick(lab, 1, 10) + (kind == MORE_EPOCHS ? amount : 0);
    if (kind == MORE_FILTERS)
        widen(recipe->layers, amount);
    if ((kind == MORE_FILTERS && !dv_recipe_rebuild(recipe, error)) ||
        !dv_train_to_file(recipe, path, lab->context, error))
        return false;
    *samples = amount == 0 ? recipe->n_examples : *samples;
    return true;
}

static bool part(const DvLab *lab, const cJSON *json, const char *folder, DvRow *steps, DvRow *share,
                 GError **error)
{
    g_autoptr(DvSuite) pair = dv_suite_save_and_load(json, folder, error);
    g_autoptr(DvRunner) runner = pair ? dv_runner_new(pair, DV_DEVICE_CPU, (DvLoad){0}, 1, error) : NULL;
    for (DvColumn column = DV_COLUMN_PAPER; runner && column <= DV_COLUMN_GUIDED; column++) {
        DvSettings settings;
        DvYield yield = {0};
        if (!dv_lab_resolve(lab, column, &settings, error, "sample", (double)dv_lab_get_size(lab, 12, 100),
                            "threshold", 0.0, NULL) ||
            !dv_lab_search(lab, runner, &settings, &yield, error))
            return false;
        steps->values[column] = yield.found > 0 ? yield.steps / yield.found : NAN;
        share->values[column] = yield.agreed > 0 ? yield.found / yield.agreed : NAN;
    }
    return runner != NULL;
}

bool dv_run_similar_models(DvLab *lab, GError **error)
{
    g_autoptr(cJSON) json = dv_suite_dup_json(lab->suite, error);
    g_auto(DvTemporary) folder = json ? dv_temporary_make(error) : NULL;
    if (!folder)
        return false;
    g_autofree char *control = g_build_filename(folder, "control.onnx", NULL);
    g_autofree char *variant = g_build_filename(folder, "variant.onnx", NULL);
    int samples = dv_lab_pick(lab, 3000, G_MAXINT);
    DvSettings settings;
    if (!dv_lab_resolve(lab, DV_COLUMN_PAPER, &settings, error, NULL) ||
        !train(lab, MORE_EPOCHS, 0, &samples, control, error))
        return false;
    dv_suite_json_pair(json, 0);
    dv_suite_json_replace(json, 0, "control", control);
    dv_lab_add_presets(lab);

    /* No difference is the same case for all three kinds. */
    for (int i = 0; i < N_KINDS * N_AMOUNTS; i++) {
        const Kind kind = i / N_AMOUNTS;
        const int amount = kinds[kind].amounts[i % N_AMOUNTS];
        if ((amount == 0 && i > 0) || (!lab->full && i % N_AMOUNTS > 1) ||
            (kind == FEWER_SAMPLES && amount >= samples))
            continue;
        g_autofree char *name = amount == 0 ? g_strdup(_("No difference"))
                                            : g_strdup_printf("%s, %d", _(kinds[kind].label), amount);
        g_autofree char *tick = g_strdup_printf("%.1s %d", kinds[kind].key, amount);
        DvRow *steps =
            dv_lab_add_row(lab, DV_FIGURE_NUMBER, g_strdup_printf("%s/%d", kinds[kind].key, amount),
                           g_strdup_printf(_("%s: steps"), name), amount > 0 ? tick : NULL);
        DvRow *share =
            dv_lab_add_row(lab, DV_FIGURE_SHARE, g_strdup_printf("%s/%d/found", kinds[kind].key, amount),
                           g_strdup_printf(_("%s: found"), name), NULL);
        dv_suite_json_replace(json, 1, "variant", amount == 0 ? control : variant);
        if ((amount > 0 && !train(lab, kind, amount, &samples, variant, error)) ||
            !part(lab, json, folder, steps, share, error))
            return false;
    }
    dv_result_remark(
        lab->result,
        _("The control is %s's recipe. Samples: %d. Epochs: %d. Steps are the mean over the findings."),
        lab->suite->models[0].name, samples, dv_lab_pick(lab, 1, 10));
    dv_lab_remark_search(lab, &settings, dv_lab_get_size(lab, 12, 100));
    dv_result_plot(lab->result, _("Steps, by samples (s), filters (f) and epochs (e)"));
    return true;
}

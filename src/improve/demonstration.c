/* The paper's case of pollution, staged on the bundled digits. */
#include "base/file.h"
#include "improve/pollution.h"
#include "suite/derive.h"
#include "train/train.h"

enum {
    TRUE_CLASS = 9,
    GIVEN_CLASS = 1,
    PERCENT = 30,
    LENET_5 = 2,
    IDX_HEADER = 8,
};

/* Pollutes those among the first `examined`, and writes all as an IDX file. */
static bool write_labels(const DvSeeds *truth, int examined, const char *path, GError **error)
{
    const int count = dv_seeds_count(truth);
    guint8 *file = g_new(guint8, IDX_HEADER + count);
    memcpy(file, (const guint32[]){GUINT32_TO_BE(0x801), GUINT32_TO_BE(count)}, IDX_HEADER);
    int left = 0;
    for (int i = 0; i < count; i++) {
        file[IDX_HEADER + i] = (guint8)dv_seeds_get_label(truth, i);
        left += i < examined && file[IDX_HEADER + i] == TRUE_CLASS;
    }
    DvRandom random = dv_random_stream(0, 0);
    for (int i = 0, wanted = left * PERCENT / 100; wanted > 0; i++) {
        if (file[IDX_HEADER + i] == TRUE_CLASS && dv_random_below(&random, left--) < wanted) {
            file[IDX_HEADER + i] = GIVEN_CLASS;
            wanted--;
        }
    }
    g_autoptr(GBytes) bytes = g_bytes_new_take(file, IDX_HEADER + count);
    return dv_file_write(path, bytes, error);
}

static DvSuite *make_pair(const DvSuite *digits, const char *labels, int examined, int epochs,
                          const char *folder, const DvRunContext *context, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "suspect.onnx", NULL);
    g_autoptr(DvRecipe) recipe = dv_recipe_load_for(digits->models[LENET_5].path, error);
    g_autoptr(cJSON) json = recipe ? dv_suite_dup_json(digits, error) : NULL;
    if (!json)
        return NULL;
    g_free(recipe->data[0].source.labels);
    recipe->data[0].source.labels = g_strdup(labels);
    recipe->epochs = epochs;
    recipe->most_examples = examined;
    if (!dv_train_to_file(recipe, path, *context, error))
        return NULL;
    dv_suite_json_pair(json, LENET_5);
    dv_suite_json_replace(json, 1, _("Polluted LeNet-5"), path);
    return dv_suite_save_and_load(json, folder, error);
}

DvPollution *dv_pollution_demonstrate(DvOptions options, const DvChoices *choices, int epochs,
                                      const DvRunContext *context, GError **error)
{
    g_autoptr(DvSuite) digits = dv_suite_load("digits", error);
    g_autoptr(DvSeeds) truth = digits ? dv_suite_open_training(digits, true, error) : NULL;
    g_auto(DvTemporary) folder = truth ? dv_temporary_make(error) : NULL;
    if (!folder)
        return NULL;
    const int first = dv_options_get(&options, DV_POLLUTION_FIRST);
    const int examined = first == DV_UNSET ? G_MAXINT : first;
    g_autofree char *labels = g_build_filename(folder, "labels-idx1-ubyte", NULL);
    g_autoptr(DvSuite) pair = write_labels(truth, examined, labels, error)
                                  ? make_pair(digits, labels, examined, epochs, folder, context, error)
                                  : NULL;
    g_autoptr(DvSeeds) data =
        pair ? dv_suite_open_seeds(pair, &(DvSource){digits->training.path, .labels = labels}, error) : NULL;
    g_autoptr(DvSeeds) seeds = data ? dv_suite_open_seeds(pair, NULL, error) : NULL;
    options.values[DV_POLLUTION_TRUSTED] = 0;
    options.values[DV_POLLUTION_SUSPECT] = 1;
    options.values[DV_POLLUTION_TRUE_CLASS] = TRUE_CLASS;
    options.values[DV_POLLUTION_GIVEN_CLASS] = GIVEN_CLASS;
    return seeds ? dv_pollution_find(&(DvInquiry){pair, data, seeds, truth, options, *choices, DV_DEVICE_CPU},
                                     context, error)
                 : NULL;
}

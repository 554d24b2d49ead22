#include "train/train.h"

#include "base/file.h"
#include "cli/command.h"
#include "cli/progress.h"
#include "io/onnx/onnx.h"

static bool show_progress(const DvTrainStatus *status, void *data, GError **error)
{
    dv_progress_update(data, status->done, _("epoch %d, loss %.4f"), status->epoch, status->loss);
    return true;
}

static void report(const DvInvocation *call, const DvRecipe *recipe, const DvTrainStatus *status,
                   const char *path, double seconds)
{
    if (call->json) {
        g_autoptr(cJSON) json = cJSON_CreateObject();
        cJSON_AddStringToObject(json, "file", path);
        cJSON_AddNumberToObject(json, "epochs", status->epoch);
        cJSON_AddNumberToObject(json, "loss", status->loss);
        if (recipe->features)
            cJSON_AddNumberToObject(json, "features", recipe->features->count);
        if (status->tested > 0)
            cJSON_AddNumberToObject(json, "tested", status->tested);
        if (status->tested > 0 && recipe->task.regress) {
            cJSON_AddNumberToObject(json, "error", status->error);
            cJSON_AddNumberToObject(json, "zero_error", status->zero_error);
        } else if (status->tested > 0) {
            cJSON_AddNumberToObject(json, "commonest", status->commonest);
            cJSON_AddNumberToObject(json, "correct", status->correct);
            cJSON_AddNumberToObject(json, "accuracy", (double)status->correct / status->tested);
        }
        cJSON_AddNumberToObject(json, "seconds", seconds);
        dv_print_json(call, json);
        return;
    }

    g_autofree char *name = g_filename_display_name(path);
    g_print(_("Wrote %s after %.0f s. The last epoch's loss was %.4f.\n"), name, seconds, status->loss);
    if (status->tested > 0 && recipe->task.regress)
        g_print(recipe->task.steering
                    ? _("Held-out error (RMS of %d): %.4g. Always steering straight: %.4g.\n")
                    : _("Held-out error (RMS of %d): %.4g. Always answering 0: %.4g.\n"),
                status->tested, status->error, status->zero_error);
    else if (status->tested > 0)
        g_print(_("Test accuracy: %.2f%% (%d of %d). Always the commonest class: %.2f%%.\n"),
                100.0 * status->correct / status->tested, status->correct, status->tested,
                100.0 * status->commonest / status->tested);
}

/* Models in one folder share a vocabulary. One that differs is left to the models that need it. */
static bool save_vocabulary(const DvFeatures *features, const char *model, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(model);
    g_autofree char *path = g_build_filename(folder, "vocabulary.txt", NULL);
    g_autoptr(GBytes) words = dv_features_encode_vocabulary(features);
    g_autoptr(GBytes) there = dv_file_read(path, DV_MAX_TEXT_BYTES, NULL);
    if (!there)
        return dv_file_write(path, words, error);
    if (g_bytes_equal(there, words))
        return true;
    g_autofree char *own = g_strconcat(model, ".vocabulary.txt", NULL);
    dv_warn(_("%s holds another vocabulary, so this model's is in %s."), path, own);
    return dv_file_write(own, words, error);
}

static bool run(DvInvocation *call, GError **error)
{
    char *path = NULL;
    int epochs = 0;
    DvSource data = {0};
    DvSource test = {0};
    bool replace = false;
    const DvFlag flags[] = {
        {"out", N_("The ONNX file to write."), N_("FILE"), .path = &path,
         .if_missing = N_("Say where the model should go, with --out FILE.")},
        DV_REPLACE_FLAG(replace),
        {"epochs", N_("How often to go through the data, in place of the recipe's number."), .whole = &epochs,
         .low = 1, .high = DV_MAX_EPOCHS},
        {"data", N_("What to train on, in place of the recipe's data."), N_("PATH"), .path = &data.path},
        {"labels", N_("Its labels, if they are not with it."), N_("FILE"), .path = &data.labels},
        DV_LABEL_CHOICE_FLAGS("", data),
        {"test", N_("What to test on. Without it, a fifth of --data is held out."), N_("PATH"),
         .path = &test.path},
        {"test-labels", N_("Its labels, if they are not with it."), N_("FILE"), .path = &test.labels},
        DV_LABEL_CHOICE_FLAGS("test-", test),
        DV_NO_MORE_FLAGS,
    };
    if (!dv_invocation_parse(call, flags, error))
        return false;

    if ((!data.path && (dv_source_mentions_labels(&data) || test.path)) ||
        (!test.path && dv_source_mentions_labels(&test)))
        return dv_refuse(error, _("--labels and --test go with --data, and --test-labels with --test."));
    g_autoptr(DvRecipe) recipe = dv_recipe_load(call->arguments[0], error);
    if (!recipe || !dv_check_destination(path, replace, error))
        return false;

    recipe->epochs = epochs > 0 ? epochs : recipe->epochs;
    if (data.path)
        dv_recipe_set_data(recipe, &data, &test);

    DvTrainStatus status;
    g_auto(DvProgress) progress = dv_progress_start();
    if (!dv_train(recipe, dv_backend_get_cpu(NULL), call->threads, show_progress, &progress, &status, error))
        return false;
    dv_progress_clear(&progress);

    g_autoptr(GBytes) model =
        dv_onnx_encode(recipe->graph, recipe->name, recipe->description, recipe->halves);
    if (!dv_file_write(path, model, error) ||
        (recipe->features && recipe->features->listed && !save_vocabulary(recipe->features, path, error)))
        return false;
    report(call, recipe, &status, path, dv_progress_get_seconds(&progress));
    return true;
}

const DvCommand dv_train_command = {
    .name = "train",
    .arguments = N_("RECIPE --out FILE"),
    .summary = N_("Train a model from a recipe, and write it as ONNX."),
    .least_arguments = 1,
    .most_arguments = 1,
    .takes = DV_TAKES_DEVICE | DV_TAKES_CPU_ONLY,
    .run = run,
};

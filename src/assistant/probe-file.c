/* From a probe to a suite's file. */
#include "assistant/probe.h"
#include "base/file.h"

bool dv_probe_check(const DvPreprocessingProbe *probe, const DvDraft *draft, GError **error)
{
    for (int k = 0; k < probe->n_models; k++)
        if (probe->models[k].problem)
            return dv_refuse(error, "%s", probe->models[k].problem);
    if (probe->problem)
        return dv_refuse(error, "%s", probe->problem);
    if (probe->n_models == 0)
        return dv_refuse(error, _("Add a model: an ONNX, Keras or safetensors file."));
    if (probe->n_models > DV_MAX_MODELS)
        return dv_refuse(error, _("A suite holds at most %d models."), DV_MAX_MODELS);
    return g_strcmp0(draft->oracle, "label") != 0 || probe->count == 0 || probe->n_labelled > 0 ||
           dv_refuse(
               error,
               _("The seeds have no labels to hold the answers against. Add some, or use the first answer."));
}

static void add_path(cJSON *object, const char *key, const char *path, const char *folder)
{
    const char *rest = path && g_str_has_prefix(path, folder) ? path + strlen(folder) : NULL;
    if (path)
        dv_json_set(object, key,
                    cJSON_CreateString(rest && *rest == '/' ? rest + 1
                                       : rest && !*rest     ? "."
                                                            : path));
}

static void add_table_scaling(cJSON *json, const DvPreprocessingProbe *probe, DvPreprocessing which)
{
    cJSON *means = which == DV_PREPROCESSING_NONE ? NULL : cJSON_AddArrayToObject(json, "mean");
    cJSON *stds = means ? cJSON_AddArrayToObject(json, "std") : NULL;
    for (int i = 0; means && i < probe->features->count; i++) {
        const DvSpread scaling = dv_probe_get_scaling(probe, which, i);
        dv_json_append_float(means, (float)scaling.mean);
        dv_json_append_float(stds, (float)scaling.deviation);
    }
}

void dv_probe_set_scaling(const DvPreprocessingProbe *probe, const DvProbedModel *model,
                          const DvDraftModel *given, DvPreprocessing which, cJSON *json)
{
    for (const char *const *key = (const char *const[]){"mean", "std", "channel_order", NULL}; *key; key++)
        cJSON_DeleteItemFromObjectCaseSensitive(json, *key);
    const DvScaling scaling = dv_probed_model_get_scaling(model, given, which);
    if (probe->features)
        add_table_scaling(json, probe, which);
    else
        dv_scaling_add_to_json(&scaling, probe->input, json);
}

static void add_model(cJSON *json, const DvPreprocessingProbe *probe, const DvDraft *draft, int k,
                      const char *folder)
{
    const DvProbedModel *model = &probe->models[k];
    const DvDraftModel *given = &draft->models[k % draft->n_models];
    cJSON_AddStringToObject(json, "name", model->name);
    add_path(json, "file", given->path, folder);
    add_path(json, "architecture", model->architecture, folder);
    if (given->output)
        cJSON_AddStringToObject(json, "output_name", given->output);
    if (k == draft->n_models)
        cJSON_AddStringToObject(json, "twin", dv_draft_get_twin(draft));
    dv_adaptation_add_to_json(&model->adaptation, json);
    dv_probe_set_scaling(probe, model, given, model->chosen, json);
    if (!probe->features && model->layout == DV_LAYOUT_FLAT && probe->input.channels > 1)
        cJSON_AddStringToObject(json, "flat_order", model->planar ? "chw" : "hwc");
}

GBytes *dv_probe_encode(const DvPreprocessingProbe *probe, const DvDraft *draft, const char *path)
{
    g_autofree char *whole = dv_path_resolve(NULL, path);
    g_autofree char *folder = g_path_get_dirname(whole);
    g_autofree char *name = dv_draft_dup_name(draft);
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "format", DV_SUITE_FORMAT);
    cJSON_AddStringToObject(json, "name", name);
    dv_task_add_to_json(&(DvTask){.regress = probe->regress, .tags = probe->tags}, json);
    cJSON_AddItemToObject(json, "input", dv_input_describe_kind(probe->input, probe->features));
    if (!probe->features)
        dv_framing_add_to_json(probe->framing, json);
    cJSON *models = cJSON_AddArrayToObject(json, "models");
    for (int k = 0; k < probe->n_models; k++)
        add_model(dv_json_append_object(models), probe, draft, k, folder);
    if (probe->seeds.path) {
        cJSON *seeds = dv_source_to_json(&probe->seeds);
        cJSON_AddItemToObject(json, "seeds", seeds);
        add_path(seeds, "path", probe->seeds.path, folder);
        add_path(seeds, "labels", probe->seeds.labels, folder);
    }
    cJSON *settings = draft->oracle || probe->regress ? cJSON_AddObjectToObject(json, "settings") : NULL;
    if (draft->oracle)
        cJSON_AddStringToObject(settings, "oracle", draft->oracle);
    if (probe->regress)
        cJSON_AddNumberToObject(settings, "gap", probe->gap);
    if (probe->classes)
        cJSON_AddItemToObject(json, "classes",
                              cJSON_CreateStringArray((const char *const *)probe->classes, probe->n_classes));
    if (probe->class_ids)
        cJSON_AddItemToObject(
            json, "class_ids",
            cJSON_CreateStringArray((const char *const *)probe->class_ids, probe->n_classes));
    return dv_json_encode(json);
}

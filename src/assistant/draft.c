#include "assistant/draft.h"

#include "base/file.h"
#include "base/text.h"
#include "graph/twin.h"
#include "io/class-list.h"
#include "io/hub/folder.h"
#include "io/model.h"

const char *const dv_draft_task_names[] = {"auto", "classify", "regress", "tags", NULL};

DvDraft *dv_draft_new(void)
{
    DvDraft *draft = g_new0(DvDraft, 1);
    draft->edits = cJSON_CreateArray();
    return draft;
}

DvDraft *dv_draft_copy(const DvDraft *draft)
{
    DvDraft *copy = g_memdup2(draft, sizeof *draft);
    for (int k = 0; k < draft->n_models; k++) {
        copy->models[k].path = g_strdup(draft->models[k].path);
        copy->models[k].architecture = g_strdup(draft->models[k].architecture);
        copy->models[k].output = g_strdup(draft->models[k].output);
    }
    copy->name = g_strdup(draft->name);
    copy->seeds = dv_source_copy(&draft->seeds);
    copy->classes = g_strdup(draft->classes);
    copy->edits = cJSON_Duplicate(draft->edits, true);
    copy->twin = g_strdup(draft->twin);
    copy->oracle = g_strdup(draft->oracle);
    return copy;
}

void dv_draft_free(DvDraft *draft)
{
    while (draft->n_models > 0)
        dv_draft_remove_model(draft, 0);
    dv_source_clear(&draft->seeds);
    g_free(draft->name);
    g_free(draft->classes);
    cJSON_Delete(draft->edits);
    g_free(draft->twin);
    g_free(draft->oracle);
    g_free(draft);
}

DvDraftPart dv_draft_part_guess(const char *path)
{
    g_autofree char *base = g_path_get_basename(path);
    g_autofree char *name = g_ascii_strdown(base, -1);
    const bool is_array = g_str_has_suffix(name, ".npy") || strstr(name, "ubyte");
    if (dv_model_has_known_name(name) || dv_hub_is_folder(path))
        return DV_DRAFT_PART_MODEL;
    if (g_str_has_suffix(name, ".json"))
        return dv_class_list_is_json(path) ? DV_DRAFT_PART_CLASSES : DV_DRAFT_PART_RECIPE;
    if (dv_text_has_ending(name, (const char *const[]){"txt", "names", NULL}))
        return DV_DRAFT_PART_CLASSES;
    return dv_text_has_ending(name, (const char *const[]){"csv", "tsv", NULL}) ||
                   (is_array &&
                    (strstr(name, "label") || g_str_has_prefix(name, "y_") || g_str_equal(name, "y.npy")))
               ? DV_DRAFT_PART_LABELS
               : DV_DRAFT_PART_SEEDS;
}

static char **find_place_for_recipe(DvDraft *draft)
{
    char **place = NULL;
    for (DvDraftModel *model = draft->models; model < draft->models + draft->n_models; model++)
        if (!dv_text_has_ending(model->path, (const char *const[]){"onnx", NULL}) &&
            (!model->architecture || !place || *place))
            place = &model->architecture;
    return place;
}

bool dv_draft_add(DvDraft *draft, DvDraftPart piece, const char *path, GError **error)
{
    if (piece == DV_DRAFT_PART_MODEL && draft->n_models == DV_MAX_MODELS)
        return dv_refuse(error, _("A suite holds at most %d models."), DV_MAX_MODELS);
    char **place = piece == DV_DRAFT_PART_MODEL    ? &draft->models[draft->n_models++].path
                   : piece == DV_DRAFT_PART_RECIPE ? find_place_for_recipe(draft)
                   : piece == DV_DRAFT_PART_SEEDS  ? &draft->seeds.path
                   : piece == DV_DRAFT_PART_LABELS ? &draft->seeds.labels
                                                   : &draft->classes;
    if (!place)
        return dv_refuse(error, _("%s: A recipe belongs to a file of weights. Give that file first."), path);

    /* Rules belong to one table. */
    if (piece == DV_DRAFT_PART_SEEDS || (piece == DV_DRAFT_PART_LABELS && !draft->seeds.path)) {
        cJSON_Delete(draft->edits);
        draft->edits = cJSON_CreateArray();
    }
    if (piece == DV_DRAFT_PART_LABELS || (piece == DV_DRAFT_PART_SEEDS && !draft->seeds.labels)) {
        g_clear_pointer(&draft->seeds.label_column, g_free);
        draft->seeds.label_order = DV_LABEL_ORDER_AUTO;
    }
    g_free(*place);
    *place = path ? dv_path_resolve(NULL, path) : NULL;
    return true;
}

void dv_draft_remove_model(DvDraft *draft, int model)
{
    g_free(draft->models[model].path);
    g_free(draft->models[model].architecture);
    g_free(draft->models[model].output);
    draft->n_models--;
    memmove(&draft->models[model], &draft->models[model + 1],
            (draft->n_models - model) * sizeof(DvDraftModel));
    draft->models[draft->n_models] = (DvDraftModel){0};
}

bool dv_draft_set_preprocessing(DvDraft *draft, int model, const char *text, GError **error)
{
    DvDraftModel changed = draft->models[model];
    DvScaling scaling = changed.custom;
    changed.is_chosen = !g_str_equal(text, "auto");
    if (changed.is_chosen && !dv_preprocessing_parse(text, &changed.preprocessing, &scaling, error))
        return false;
    if (changed.is_chosen && changed.preprocessing == DV_PREPROCESSING_CUSTOM) {
        changed.has_custom = true;
        changed.custom = scaling;
    }
    draft->models[model] = changed;
    return true;
}

void dv_draft_set_output(DvDraft *draft, int model, const char *name)
{
    g_free(draft->models[model].output);
    draft->models[model].output = g_str_equal(name, "auto") ? NULL : g_strdup(name);
}

bool dv_draft_set_rival(DvDraft *draft, const char *text, GError **error)
{
    const bool is_oracle = g_str_equal(text, "label") || g_str_equal(text, "seed");
    const bool is_twin = !is_oracle && !g_str_equal(text, "auto");
    if (is_twin && !dv_twin_parse(text, &(DvTwin){0}, error))
        return false;
    g_free(draft->twin);
    g_free(draft->oracle);
    draft->twin = is_twin ? g_strdup(text) : NULL;
    draft->oracle = is_oracle ? g_strdup(text) : NULL;
    return true;
}

const char *dv_draft_get_twin(const DvDraft *draft)
{
    if (draft->n_models == 1 && !draft->twin && !draft->oracle)
        return "int8-per-channel";
    return draft->n_models > 0 ? draft->twin : NULL;
}

/* Hugging Face's cache keeps a model in models--OWNER--NAME/snapshots/COMMIT. */
static char *dup_stem(const char *path)
{
    g_autofree char *shown = g_filename_display_name(path);
    g_auto(GStrv) cached = g_regex_split_simple("/models--[^/]+--([^/]+)/snapshots/[^/]+$", shown, 0, 0);
    if (g_strv_length(cached) > 1)
        return g_strdup(cached[1]);
    char *name = g_filename_display_basename(path);
    char *dot = strrchr(name, '.');
    if (dot && dot > name && !dv_hub_is_folder(path))
        *dot = '\0';
    return name;
}

char *dv_draft_dup_name(const DvDraft *draft)
{
    if (draft->name && *draft->name)
        return g_utf8_make_valid(draft->name, -1);
    return draft->n_models > 0 ? dup_stem(draft->models[0].path) : g_strdup(_("New suite"));
}

char *dv_draft_dup_model_name(const DvDraft *draft, int model)
{
    const char *path = draft->models[model].path;
    g_autofree char *stem = dup_stem(path);
    g_autofree char *folder = g_path_get_dirname(path);
    for (int k = 0; k < draft->n_models; k++) {
        g_autofree char *other = dup_stem(draft->models[k].path);
        g_autofree char *other_folder = g_path_get_dirname(draft->models[k].path);
        if (k == model || !g_str_equal(other, stem))
            continue;
        if (g_str_equal(path, draft->models[k].path))
            return g_strdup_printf("%s (%d)", stem, model + 1);
        g_autofree char *last = g_filename_display_basename(folder);
        return g_str_equal(folder, other_folder) ? g_filename_display_basename(path)
                                                 : g_strconcat(last, "/", stem, NULL);
    }
    return g_steal_pointer(&stem);
}

#include "assistant/probe-models.h"

#include "assistant/column-survey.h"
#include "assistant/harmony.h"
#include "io/architecture.h"
#include "io/array-rows.h"
#include "io/model-output.h"

#define MOST_NAMED_COLUMNS 12

typedef struct {
    DvPreprocessingProbe *probe;
    const DvDraft *draft;
    DvModelFile *files;
    GCancellable *cancellable;
    DvMember members[DV_MAX_MODELS];
    DvShape signal; /* The axes that a signal must have, or zeros */
} Loading;

static void load(Loading *loading, int k, DvShape wanted)
{
    const DvDraftModel *given = &loading->draft->models[k];
    DvProbedModel *model = &loading->probe->models[k];
    g_autofree char *recipe = model->architecture ? dv_architecture_locate(NULL, model->architecture) : NULL;
    DvModelFile *file = &loading->files[k];
    GError *error = NULL;
    dv_model_file_clear(file);
    g_clear_pointer(&model->problem, g_free);
    *file = (DvModelFile){.wanted = wanted, .architecture = recipe, .output = given->output};
    if (!g_cancellable_set_error_if_cancelled(loading->cancellable, &error) &&
        dv_model_file_load(file, given->path, &error)) {
        model->n_classes = MAX(2, dv_shape_size(file->graph->nodes[dv_graph_get_logits(file->graph)].shape));
        model->n_parameters = dv_graph_count_parameters(file->graph);
        if (loading->draft->task != DV_DRAFT_REGRESS)
            dv_output_warn_of_map(file->graph, given->path);
    }
    dv_probe_keep_problem(&model->problem, error);
    file->architecture = NULL;
    g_strfreev(model->outputs);
    model->outputs = g_steal_pointer(&file->outputs);
    model->layout = file->layout;
    model->lacks_architecture = file->lacks_architecture;
    model->has_open_size = file->has_open_size;
}

static void find_recipe(Loading *loading, int k)
{
    DvProbedModel *model = &loading->probe->models[k];
    g_auto(GStrv) names = dv_architecture_list_bundled();
    for (char **name = names; *name; name++) {
        model->architecture = g_strdup(*name);
        load(loading, k, loading->draft->size);
        if (!model->problem)
            return;
        g_clear_pointer(&model->architecture, g_free);
    }
    g_free(model->problem);
    model->problem = g_strdup_printf(
        _("%s holds weights alone, and no bundled recipe fits them. Add a recipe for its layers."),
        model->name);
    model->lacks_architecture = true;
}

static void take_config(DvPreprocessingProbe *probe, const DvDraft *draft, int k, const DvHubConfig *config)
{
    DvProbedModel *model = &probe->models[k];
    model->has_config = config->has_preprocessing;
    model->configured.bgr = config->preprocessing.bgr;
    memcpy(model->configured.mean, config->preprocessing.mean, sizeof model->configured.mean);
    memcpy(model->configured.std, config->preprocessing.std, sizeof model->configured.std);
    probe->regress |= draft->task == DV_DRAFT_ANY_TASK && config->problem == DV_HUB_VALUES;
    probe->tags |= draft->task == DV_DRAFT_ANY_TASK && config->problem == DV_HUB_SEVERAL_LABELS;
    if (config->doubt && !draft->models[k].is_chosen)
        dv_warn(_("%s: %s So its preprocessing is found by trial."), model->name, config->doubt);
}

static void list_members(Loading *loading)
{
    for (int k = 0; k < loading->draft->n_models; k++) {
        const DvModelFile *file = &loading->files[k];
        DvProbedModel *model = &loading->probe->models[k];
        DvMember *member = &loading->members[k];
        *member = (DvMember){model->name, .adaptation = &model->adaptation};
        if (!file->graph)
            continue;
        member->n_classes = model->n_classes;
        member->config = file->config;
        if (file->layout != DV_LAYOUT_FLAT && !file->has_open_size)
            member->size = file->input;
        if (file->config)
            take_config(loading->probe, loading->draft, k, file->config);
    }
}

/* A size that the files fix comes before the given one, and that before a guess. */
static DvShape choose_input(const Loading *loading)
{
    const DvDraft *draft = loading->draft;
    DvFraming *framing = &loading->probe->framing;
    DvShape input = dv_harmony_fit_inputs(loading->members, draft->n_models, framing);
    framing->fit = draft->has_fit ? draft->fit : framing->fit;
    dv_harmony_warn_of_fits(loading->members, draft->n_models, framing->fit);
    input = input.channels > 0 ? input : draft->size;
    for (const DvModelFile *file = loading->files; file < loading->files + draft->n_models; file++)
        if (file->graph && input.channels == 0)
            input = dv_model_file_guess_image(file);
    return input;
}

static bool check_fit(const DvPreprocessingProbe *probe, const DvProbedModel *model, const DvModelFile *file,
                      GError **error)
{
    const DvShape own = file->input;
    const DvShape input = probe->input;
    const bool flat = model->layout == DV_LAYOUT_FLAT;
    const bool same_task = probe->n_classes == 0 || model->n_classes == probe->n_classes || probe->regress;
    if (probe->features &&
        (!dv_model_file_takes_features(file) || dv_shape_size(own) != probe->features->count)) {
        g_autofree char *columns = dv_columns_describe(probe->columns, MOST_NAMED_COLUMNS);
        return dv_refuse(
            error,
            _("%s takes %d values, and %d columns are in use as features. Choose the columns "
              "that it takes: --label-column NAME marks the labels, and --rule NAME:use=none leaves "
              "a column out.\n%s"),
            model->name, dv_shape_size(own), probe->features->count, columns);
    }
    if (flat && dv_shape_size(own) != dv_shape_size(input))
        return dv_refuse(error,
                         _("%s takes a vector of %d values. Give the size of the images that have as many."),
                         model->name, dv_shape_size(own));
    if (!flat && !probe->features && !model->adaptation.resizes && !dv_shape_equal(own, input))
        return dv_refuse(
            error, _("%s takes %d×%d×%d, and another model %d×%d×%d. Use models with the same input."),
            model->name, own.width, own.height, own.channels, input.width, input.height, input.channels);
    if (!probe->features && input.channels != 1 && input.channels != 3)
        return dv_refuse(error, _("%s takes %d channels. Use a model for grey or colour images."),
                         model->name, input.channels);
    return same_task ||
           dv_refuse(error, _("%s has %d classes, and another model %d. Use models that do the same task."),
                     model->name, model->n_classes, probe->n_classes);
}

/* What can be read as pixels is, unless the draft says otherwise. */
static bool holds_signals(const Loading *loading)
{
    const DvModelFile *first = loading->files;
    const DvSource *source = &loading->probe->seeds;
    if (!first->graph || !dv_model_file_takes_features(first) ||
        !(dv_seeds_is_table(source->path) ||
          (dv_array_rows_has_name(source->path) &&
           dv_shape_size(dv_array_rows_measure(source->path)) == dv_shape_size(first->input))))
        return false;
    if (loading->draft->has_signals)
        return true;
    const bool has_size = loading->draft->size.channels > 0;
    const DvShape image = dv_model_file_guess_image(first);
    g_autoptr(DvSeeds) pixels =
        !has_size && image.channels > 0 ? dv_seeds_open(source, (DvSeedRules){.shape = image}, NULL) : NULL;
    if (has_size || pixels)
        return false;
    g_autofree char *name = g_filename_display_basename(source->path);
    dv_warn(_("%s does not hold pixels, so each of its values is taken for a feature, as of a signal. If it "
              "holds images, save them before any preprocessing, and give their size."),
            name);
    return true;
}

/* A CSV file with no other seeds is the seeds. Returns whether they are features, and not pixels. */
static bool choose_seeds(Loading *loading)
{
    const DvSource *given = &loading->draft->seeds;
    g_autofree char *name = given->labels ? g_path_get_basename(given->labels) : NULL;
    const bool is_seeds = !given->path && name && dv_seeds_is_table(name) &&
                          !g_str_has_prefix(name, "label") && loading->files[0].graph;
    const bool takes_images = loading->files[0].graph && loading->files[0].layout != DV_LAYOUT_FLAT;
    loading->probe->seeds = dv_source_copy(given);
    if (is_seeds)
        loading->probe->seeds.path = g_steal_pointer(&loading->probe->seeds.labels);
    const char *path = loading->probe->seeds.path;
    return path && ((!takes_images && dv_seeds_is_table(path)) || holds_signals(loading));
}

/* Sets the probe's columns and features, or its problem. */
static void read_table(Loading *loading)
{
    DvPreprocessingProbe *probe = loading->probe;
    GError *error = NULL;
    g_autoptr(cJSON) edits = cJSON_Duplicate(loading->draft->edits, true);
    if (probe->seeds.label_column && !probe->seeds.labels)
        dv_edits_add(edits, probe->seeds.label_column, "use", dv_use_names[DV_USE_LABEL], NULL);
    if (dv_array_rows_has_name(probe->seeds.path))
        loading->signal = dv_array_rows_measure(probe->seeds.path);
    probe->columns =
        loading->signal.channels > 0
            ? dv_columns_of_array(loading->signal)
            : dv_columns_survey(probe->seeds.path, dv_shape_size(loading->files[0].input), &error);
    const char *stray = probe->columns ? dv_columns_edit(probe->columns, edits) : NULL;
    const bool lacks_labels = stray && g_strcmp0(stray, probe->seeds.label_column) == 0;
    if (probe->columns && !lacks_labels)
        probe->features = dv_columns_to_features(probe->columns, &error);
    if (lacks_labels)
        dv_set_input_error(&error, _("%s: No column is called “%s”. Give --label-column a heading."),
                           probe->seeds.path, stray);
    else if (probe->features && stray)
        dv_set_input_error(&error, _("%s: No column is called “%s”. Correct that rule."), probe->seeds.path,
                           stray);
    dv_probe_keep_problem(&probe->problem, error);
}

/* A table is a signal if the user says so, if it has two axes, or if the first model slides along it. */
static void mark_signal(const Loading *loading)
{
    const DvModelFile *first = loading->files;
    DvFeatures *features = loading->probe->features;
    const bool has_channels = first->has_two_axes && MIN(first->input.height, first->input.width) > 1;
    bool is_signal = loading->draft->has_signals || has_channels;
    for (int i = 0; first->graph && i < first->graph->n_nodes; i++)
        is_signal |= first->graph->nodes[i].op == DV_OP_CONV;
    if (is_signal && dv_shape_size(first->input) == features->count) {
        features->signal[0] = has_channels ? first->input.height : 1;
        features->signal[1] = features->count / features->signal[0];
    }
}

static bool check_choice(const DvPreprocessingProbe *probe, const DvProbedModel *model,
                         const DvDraftModel *given, GError **error)
{
    if (given->is_chosen && probe->features && !dv_probe_offers(probe, given->preprocessing))
        return dv_refuse(error,
                         _("That preprocessing is for images. For a table choose none, standard or range."));
    return !given->is_chosen || given->preprocessing != DV_PREPROCESSING_CONFIG || model->has_config ||
           dv_refuse(error, _("%s has no config files that state its preprocessing. Choose another kind."),
                     model->name);
}

static void fit_model(Loading *loading, int k)
{
    DvPreprocessingProbe *probe = loading->probe;
    DvProbedModel *model = &probe->models[k];
    DvModelFile *file = &loading->files[k];
    GError *error = NULL;
    if (model->has_open_size && probe->input.channels > 0 && !dv_shape_equal(file->input, probe->input)) {
        load(loading, k, probe->input);
        loading->members[k].config = file->config;
    }
    model->size = file->input;
    model->n_classes -= model->adaptation.has_background;
    if (probe->features && file->layout != DV_LAYOUT_FLAT && loading->signal.height <= 1)
        loading->signal = file->input;
    if (file->graph && check_fit(probe, model, file, &error) &&
        (loading->signal.height <= 1 ||
         dv_suite_check_axes(model->name, file->input, loading->signal, &error)))
        file->graph = dv_adaptation_apply(&model->adaptation, file->graph, probe->input, &error);
    if (file->graph && !error)
        probe->n_classes = model->n_classes;
    if (!error)
        check_choice(probe, model, &loading->draft->models[k], &error);
    dv_probe_keep_problem(&model->problem, error);
    if (model->problem)
        loading->members[k].config = NULL;
}

void dv_probe_load_models(DvPreprocessingProbe *probe, const DvDraft *draft, DvModelFile *files,
                          GCancellable *cancellable)
{
    Loading loading = {probe, draft, files, .cancellable = cancellable};
    probe->n_originals = probe->n_models = draft->n_models;
    for (int k = 0; k < draft->n_models; k++) {
        probe->models[k].name = dv_draft_dup_model_name(draft, k);
        probe->models[k].architecture = g_strdup(draft->models[k].architecture);
        load(&loading, k, draft->size);
        if (probe->models[k].lacks_architecture)
            find_recipe(&loading, k);
    }
    if (choose_seeds(&loading)) {
        read_table(&loading);
        if (!probe->features)
            return;
        mark_signal(&loading);
    }
    for (int k = 0; draft->task == DV_DRAFT_ANY_TASK && k < draft->n_models; k++)
        probe->regress |= files[k].graph && dv_output_has_unlike_parts(files[k].graph);
    list_members(&loading);
    probe->input = probe->features ? dv_shape_flat(probe->features->count) : choose_input(&loading);
    if (!probe->regress)
        dv_harmony_find_backgrounds(loading.members, draft->n_models);
    for (int k = 0; k < draft->n_models; k++)
        fit_model(&loading, k);

    GError *error = NULL;
    if (!probe->regress &&
        !dv_harmony_name_classes(loading.members, draft->n_models, &probe->classes, &error))
        dv_probe_keep_problem(&probe->problem, error);
    if (draft->classes)
        g_clear_pointer(&probe->classes, g_strfreev);
    probe->has_config_classes = probe->classes != NULL;

    if (dv_draft_get_twin(draft) && !probe->models[0].problem) {
        DvProbedModel *twin = &probe->models[probe->n_models++];
        *twin = probe->models[0];
        twin->outputs = NULL;
        twin->architecture = g_strdup(twin->architecture);
        twin->name = g_strdup_printf(_("%s twin"), dv_draft_get_twin(draft));
    }
}

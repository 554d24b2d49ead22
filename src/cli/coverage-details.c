#include "cli/coverage-details.h"

#include "base/text.h"
#include "coverage/profile.h"
#include "draw/narration.h"

enum {
    THRESHOLDS = 20,
};

static cJSON *get_model(const DvDetails *details, int model)
{
    return cJSON_GetArrayItem(cJSON_GetObjectItemCaseSensitive(details->json, "coverage"), model);
}

void dv_details_add_layers(const DvDetails *details)
{
    const DvSuite *suite = details->runner->suite;
    for (int k = 0; k < suite->n_models; k++) {
        const DvLayers *layers = suite->models[k].layers;
        cJSON *list = cJSON_AddArrayToObject(get_model(details, k), "layers");
        g_string_append_printf(details->text, "\n%s\n", suite->models[k].name);
        for (const DvLayer *layer = layers->layers; layer < layers->layers + layers->n_layers; layer++) {
            const double covered =
                (double)dv_coverage_count_in_layer(details->census->coverage, details->rule, k, layer);
            const double total = (double)dv_rule_count_in_layer(details->rule, layer);
            cJSON *entry = dv_json_append_object(list);
            cJSON_AddStringToObject(entry, "name", layer->name);
            cJSON_AddNumberToObject(entry, "covered", covered);
            cJSON_AddNumberToObject(entry, "total", total);
            g_string_append_printf(details->text, _("  %s: %.0f of %.0f (%.1f%%)\n"), layer->name, covered,
                                   total, 100 * covered / total);
        }
    }
}

static void add_uncovered_in(const DvDetails *details, int k, const DvLayer *layer, cJSON *object)
{
    g_autofree float *shares = dv_coverage_dup_shares(details->census->coverage, details->rule, k, layer);
    cJSON *channels = NULL;
    for (int c = 0; c < layer->shape.channels; c++) {
        if (shares[c] > 0)
            continue;
        if (!channels) {
            channels = cJSON_AddArrayToObject(object, layer->name);
            g_string_append_printf(details->text, "  %s, %s:", details->runner->suite->models[k].name,
                                   layer->name);
        }
        cJSON_AddItemToArray(channels, cJSON_CreateNumber(c));
        g_string_append_printf(details->text, " %d", c);
    }
    g_string_append(details->text, channels ? "\n" : "");
}

void dv_details_add_uncovered(const DvDetails *details)
{
    const DvSuite *suite = details->runner->suite;
    g_string_append_printf(details->text, "\n%s\n", _("The channels of which nothing is covered:"));
    for (int k = 0; k < suite->n_models; k++) {
        cJSON *object = cJSON_AddObjectToObject(get_model(details, k), "uncovered");
        for (int i = 0; i < suite->models[k].layers->n_layers; i++)
            add_uncovered_in(details, k, &suite->models[k].layers->layers[i], object);
    }
}

void dv_details_add_thresholds(const DvDetails *details)
{
    cJSON *list = cJSON_AddArrayToObject(details->json, "by_threshold");
    g_string_append_printf(details->text, "\n%s\n",
                           _("NC by channel, of all models, against the threshold:"));
    for (int i = 0; i <= THRESHOLDS; i++) {
        const DvCoverageRule rule = {(double)i / THRESHOLDS, .scale = details->rule.scale};
        const double share = dv_coverage_get_share(details->census->coverage, rule, DV_ALL_MODELS);
        cJSON_AddItemToArray(list, cJSON_CreateDoubleArray((const double[]){rule.threshold, share}, 2));
        g_string_append_printf(details->text, "  %.2f  %5.1f%%\n", rule.threshold, 100 * share);
    }
}

void dv_details_add_rivals(const DvDetails *details, const DvRivals *rivals)
{
    const int count = dv_rivals_count_common(rivals);
    cJSON *object = cJSON_AddObjectToObject(details->json, "by_inputs");
    g_string_append_printf(details->text,
                           ngettext("\nAll models, over %d input of each kind:\n",
                                    "\nAll models, over %d inputs of each kind:\n", count),
                           count);
    for (DvRival rival = 0; rival < DV_N_RIVALS; rival++) {
        const GArray *shares = rivals->samples[rival].shares;
        cJSON *curve = cJSON_AddArrayToObject(object, dv_rival_keys[rival]);
        for (guint i = 0; i < shares->len; i++)
            cJSON_AddItemToArray(curve, cJSON_CreateNumber(g_array_index(shares, double, i)));
        if (shares->len > 0)
            g_string_append_printf(details->text, "  %s: %.2f%%\n", _(dv_rival_labels[rival]),
                                   100 * dv_rivals_get_share(rivals, rival, count));
        else
            g_string_append_printf(details->text, _("  %s: none was found\n"), _(dv_rival_labels[rival]));
    }
}

/* A layer's name may have colons of its own. */
static const DvLayer *parse_neuron(const DvSuite *suite, const char *name, gint64 *model, gint64 *channel)
{
    g_autofree char *text = g_strdup(name);
    char *first = strchr(text, ':');
    char *last = strrchr(text, ':');
    if (first == last)
        return NULL;
    *first = *last = '\0';
    const DvLayer *layer = g_ascii_string_to_signed(text, 10, 0, suite->n_models - 1, model, NULL)
                               ? dv_layers_find(suite->models[*model].layers, first + 1)
                               : NULL;
    return layer && g_ascii_string_to_signed(last + 1, 10, 0, layer->shape.channels - 1, channel, NULL)
               ? layer
               : NULL;
}

bool dv_details_add_neuron(const DvDetails *details, const char *name, const DvRunContext *context,
                           GError **error)
{
    const DvSuite *suite = details->runner->suite;
    gint64 model = 0;
    gint64 channel = 0;
    const DvLayer *layer = parse_neuron(suite, name, &model, &channel);
    if (!layer)
        return dv_refuse(error,
                         _("There is no neuron “%s”. Give MODEL:LAYER:CHANNEL, as in 0:conv1:3. “diverge-cli "
                           "inspect” lists the layers."),
                         name);
    const DvRange *profile =
        suite->training.path ? dv_profile_get(details->runner, DV_UNIT_CHANNEL, context, error) : NULL;
    if (suite->training.path && !profile)
        return false;

    const int neuron = suite->models[model].first_neuron + layer->first_neuron + (int)channel;
    g_autofree char *title = dv_narrate_neuron(suite, (int)model, layer->first_neuron + (int)channel);
    cJSON *object = cJSON_AddObjectToObject(details->json, "neuron");
    g_string_append_printf(details->text, "\n%s\n", title);
    if (profile) {
        cJSON_AddItemToObject(
            object, "training_range",
            cJSON_CreateFloatArray((const float[]){profile[neuron].low, profile[neuron].high}, 2));
        g_string_append_printf(details->text, _("  In training: %.4g to %.4g\n"), profile[neuron].low,
                               profile[neuron].high);
    }
    cJSON *list = cJSON_AddArrayToObject(object, "exciters");
    for (int i = 0; i < DV_N_EXCITERS && details->census->exciters[neuron][i].input >= 0; i++) {
        const DvExciter exciter = details->census->exciters[neuron][i];
        cJSON *entry = dv_json_append_object(list);
        cJSON_AddNumberToObject(entry, "input", exciter.input);
        cJSON_AddNumberToObject(entry, "value", exciter.value);
        g_string_append_printf(details->text, _("  Input %d: %.4g\n"), exciter.input, exciter.value);
    }
    return true;
}

static float *dup_neurons(const DvDetails *details, const char *name, bool of_class, GError **error)
{
    const DvSuite *suite = details->runner->suite;
    if (of_class && suite->task.tags)
        return dv_refuse_null(error, _("These models give tags, so a seed has no one class."));
    gint64 index = of_class ? dv_text_index((const char *const *)suite->classes, name) : -1;
    if (index < 0 &&
        !g_ascii_string_to_signed(name, 10, 0, of_class ? suite->n_classes - 1 : G_MAXINT, &index, NULL)) {
        dv_set_input_error(
            error, of_class ? _("There is no class “%s”.") : _("“%s” is not the index of an input."), name);
        return NULL;
    }
    if (!of_class)
        return dv_neurons_dup_for_seed(details->runner, details->seeds, (int)index, error);
    if (!details->census->classes[index])
        dv_set_input_error(error, _("None of these inputs is of class “%s”."), name);
    return g_memdup2(details->census->classes[index],
                     sizeof(float) * (DV_N_SCALES * (gsize)suite->n_neurons + 1));
}

bool dv_details_add_shared(const DvDetails *details, const char *pair, bool of_classes, GError **error)
{
    const DvSuite *suite = details->runner->suite;
    g_auto(GStrv) names = g_strsplit(pair, ",", -1);
    if (g_strv_length(names) != 2)
        return dv_refuse(error, _("“%s” is no pair. Give two with a comma between, as in 4,9."), pair);
    g_autofree float *first = dup_neurons(details, names[0], of_classes, error);
    g_autofree float *second = first ? dup_neurons(details, names[1], of_classes, error) : NULL;
    if (!second)
        return false;
    g_string_append_printf(details->text,
                           of_classes ? _("\nNeurons whose mean is above %g in classes %s and %s:\n")
                                      : _("\nNeurons above %g for inputs %s and %s:\n"),
                           details->rule.threshold, names[0], names[1]);
    for (int k = 0; k < suite->n_models; k++) {
        const DvOverlap overlap = dv_neurons_overlap(suite, k, first, second, details->rule);
        cJSON *entry =
            cJSON_AddObjectToObject(get_model(details, k), of_classes ? "shared_classes" : "shared");
        cJSON_AddNumberToObject(entry, "first", overlap.first);
        cJSON_AddNumberToObject(entry, "second", overlap.second);
        cJSON_AddNumberToObject(entry, "both", overlap.both);
        g_string_append_printf(details->text, _("  %s: %d and %d, of which %d in both\n"),
                               suite->models[k].name, overlap.first, overlap.second, overlap.both);
    }
    return true;
}

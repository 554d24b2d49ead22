#include "search/strategy/maxplore-target.h"

#include <math.h>

#include "base/random.h"
#include "coverage/profile.h"
#include "search/task/answers.h"

static const DvBlockKind kind = {.slot = DV_SLOT_GOAL};

const DvMaxploreTarget *dv_maxplore_target_peek(const DvAscent *ascent)
{
    return dv_blocks_peek(ascent->blocks, &kind);
}

/* The layer that the settings name in a model, or NULL if it has none such. */
static const DvLayer *find_layer(const DvSettings *settings, const DvModel *model)
{
    if (settings->layer)
        return dv_layers_find(model->layers, g_quark_to_string(settings->layer));
    return model->layers->n_layers > 0 ? &model->layers->layers[0] : NULL;
}

static bool check_model(const DvModel *model, const DvSettings *settings, GError **error)
{
    const DvLayer *layer = find_layer(settings, model);
    if (!layer && !settings->layer)
        return dv_refuse(error, _("%s has no neurons to maximise. Push another model."), model->name);
    if (!layer)
        return dv_refuse(error, _("%s has no layer “%s”. “diverge-cli inspect” lists its layers."),
                         model->name, g_quark_to_string(settings->layer));
    const bool by_channel = settings->channel >= layer->shape.channels;
    if (!by_channel &&
        (settings->objective != DV_OBJECTIVE_ONE || settings->element < dv_shape_positions(layer->shape)))
        return true;
    return dv_refuse(error, _("“%s” can be at most %d in %s of %s."), by_channel ? "channel" : "element",
                     (by_channel ? layer->shape.channels : dv_shape_positions(layer->shape)) - 1, layer->name,
                     model->name);
}

bool dv_maxplore_target_check_fit(const DvSuite *suite, const DvSettings *settings, GError **error)
{
    for (int k = 0; k < suite->n_models; k++)
        if ((settings->target == DV_UNSET || settings->target == k) &&
            !check_model(&suite->models[k], settings, error))
            return false;
    return true;
}

void dv_maxplore_target_fit(DvSettings *settings, const DvSuite *suite)
{
    int most = 0;
    for (int k = 0; k < suite->n_models; k++)
        if (settings->target == DV_UNSET || settings->target == k)
            most = MAX(most, dv_shape_positions(find_layer(settings, &suite->models[k])->shape));
    settings->top_k = MIN(settings->top_k, most);
}

static DvMaxploreTarget locate(const DvSuite *suite, const DvSettings *settings, gint64 turn)
{
    DvRandom random = dv_random_stream(settings->rng_seed, ~(uint64_t)turn - 1);
    DvMaxploreTarget target = {
        .model = settings->target == DV_UNSET ? dv_random_below(&random, suite->n_models) : settings->target};
    target.layer = find_layer(settings, &suite->models[target.model]);
    g_assert(target.layer); /* Resolving the settings has seen to that */
    const int channels = settings->channel == DV_UNSET ? target.layer->shape.channels : 1;
    target.channel = settings->channel == DV_UNSET ? (int)(turn % channels) : settings->channel;
    target.asked = settings->objective != DV_OBJECTIVE_ONE ? -settings->top_k
                   : settings->element != DV_UNSET
                       ? settings->element
                       : (int)(turn / channels % dv_shape_positions(target.layer->shape));
    return target;
}

static int get_element(const DvMaxploreTarget *target, int i)
{
    return target->positions[i] * target->layer->shape.channels + target->channel;
}

bool dv_maxplore_target_measure(DvMaxploreTarget *target, float margin, DvActivationReader *reader,
                                GError **error)
{
    const DvSuite *suite = reader->runner->suite;
    const DvRange *profile = dv_profile_peek(suite, DV_UNIT_ELEMENT);
    const float *values = dv_activations_read(reader, target->model, target->layer, DV_UNIT_ELEMENT, error);
    target->value = 0;
    target->past = 0;
    target->range = (DvRange){0, 0};
    for (int i = 0; values && i < target->count; i++) {
        const int n = get_element(target, i);
        const DvRange range =
            profile ? dv_profile_at(profile, &suite->models[target->model], target->layer, DV_UNIT_ELEMENT)[n]
                    : (DvRange){NAN, NAN};
        target->value += values[n];
        target->range = (DvRange){target->range.low + range.low, target->range.high + range.high};
        target->past += values[n] > range.high + margin * fmaxf(range.high - range.low, 0.1F);
    }
    return values != NULL;
}

static bool choose(DvMaxploreTarget *target, const DvSettings *settings, DvActivationReader *reader,
                   GError **error)
{
    target->count = 1;
    target->positions[0] = MAX(target->asked, 0);
    if (target->asked >= 0)
        return true;
    const float *values = dv_activations_read(reader, target->model, target->layer, DV_UNIT_ELEMENT, error);
    const DvShape shape = target->layer->shape;
    if (values)
        target->count = dv_find_largest(values + target->channel, dv_shape_positions(shape), shape.channels,
                                        settings->top_k, target->positions);
    return values != NULL;
}

static bool measure_pushed(DvMaxploreTarget *target, const DvSettings *settings, DvActivationReader *reader,
                           GError **error)
{
    DvLayer source = *target->layer;
    source.node = settings->before_activation ? source.before : source.node;
    const float *values = dv_activations_read(reader, target->model, &source, DV_UNIT_ELEMENT, error);
    target->pushed = 0;
    for (int i = 0; values && i < target->count; i++)
        target->pushed += values[get_element(target, i)];
    return values != NULL;
}

const DvMaxploreTarget *dv_maxplore_target_take(const DvStepArgs *step, GError **error)
{
    DvAscent *ascent = step->ascent;
    DvMaxploreTarget *target = dv_blocks_get(ascent->blocks, &kind, sizeof *target);
    const DvMaxploreTarget asked =
        locate(ascent->suite, step->settings, (gint64)ascent->seed_index + ascent->attempt);
    const bool is_new =
        asked.layer != target->layer || asked.channel != target->channel || asked.asked != target->asked;
    if (is_new)
        *target = asked;
    if ((is_new && !choose(target, step->settings, step->reader, error)) ||
        !dv_maxplore_target_measure(target, DV_SEARCH_MARGIN, step->reader, error))
        return NULL;
    if (is_new)
        target->first = target->value;
    return measure_pushed(target, step->settings, step->reader, error) ? target : NULL;
}

cJSON *dv_maxplore_target_to_json(const DvMaxploreTarget *target)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "model", target->model);
    cJSON_AddStringToObject(json, "layer", target->layer->name);
    cJSON_AddNumberToObject(json, "channel", target->channel);
    cJSON_AddItemToObject(json, "elements", cJSON_CreateIntArray(target->positions, target->count));
    cJSON_AddNumberToObject(json, "value", target->value);
    if (!isnan(target->range.high)) {
        cJSON_AddNumberToObject(json, "training_high", target->range.high);
        cJSON_AddNumberToObject(json, "past", target->past);
    }
    return json;
}

bool dv_maxplore_target_from_json(DvMaxploreTarget *target, const cJSON *json, const DvSuite *suite,
                                  GError **error)
{
    const cJSON *elements = cJSON_GetObjectItemCaseSensitive(json, "elements");
    *target = (DvMaxploreTarget){.count = cJSON_GetArraySize(elements),
                                 .value = (float)dv_json_peek_number(json, "value", NAN)};
    bool ok = dv_json_get_int(json, "model", DV_REQUIRED, 0, suite->n_models - 1, &target->model, NULL) &&
              target->count <= DV_MAX_TOP_K && dv_json_to_ints(elements, target->count, target->positions);
    target->layer =
        dv_layers_find(suite->models[ok ? target->model : 0].layers, dv_json_peek_string(json, "layer", ""));
    ok = ok && target->layer &&
         dv_json_get_int(json, "channel", DV_REQUIRED, 0, target->layer->shape.channels - 1, &target->channel,
                         NULL);
    for (int i = 0; ok && i < target->count; i++)
        ok = target->positions[i] < dv_shape_positions(target->layer->shape);
    return ok || dv_refuse(error, _("Its “focus” names no elements of these models."));
}

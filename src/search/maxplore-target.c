#include "search/maxplore-target.h"

#include <math.h>

#include "base/random.h"
#include "coverage/profile.h"
#include "search/verdict.h"

const DvLayer *dv_maxplore_target_find_layer(const DvSettings *settings, const DvModel *model)
{
    if (settings->layer)
        return dv_layers_find(model->layers, g_quark_to_string(settings->layer));
    return model->layers->n_layers > 0 ? &model->layers->layers[0] : NULL;
}

static bool check_model(const DvModel *model, const DvSettings *settings, GError **error)
{
    const DvLayer *layer = dv_maxplore_target_find_layer(settings, model);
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
    for (int k = 0; settings->objective != DV_OBJECTIVE_DEEPXPLORE && k < suite->n_models; k++)
        if ((settings->target == DV_UNSET || settings->target == k) &&
            !check_model(&suite->models[k], settings, error))
            return false;
    return true;
}

static DvMaxploreTarget locate(const DvSuite *suite, const DvSettings *settings, gint64 turn)
{
    DvRandom random = dv_random_stream(settings->rng_seed, ~(uint64_t)turn - 1);
    DvMaxploreTarget focus = {
        .model = settings->target == DV_UNSET ? dv_random_below(&random, suite->n_models) : settings->target};
    focus.layer = dv_maxplore_target_find_layer(settings, &suite->models[focus.model]);
    g_assert(focus.layer); /* Resolving the settings has seen to that */
    const int channels = settings->channel == DV_UNSET ? focus.layer->shape.channels : 1;
    focus.channel = settings->channel == DV_UNSET ? (int)(turn % channels) : settings->channel;
    focus.asked = settings->objective != DV_OBJECTIVE_ONE ? -settings->top_k
                  : settings->element != DV_UNSET
                      ? settings->element
                      : (int)(turn / channels % dv_shape_positions(focus.layer->shape));
    return focus;
}

static int get_element(const DvMaxploreTarget *focus, int i)
{
    return focus->positions[i] * focus->layer->shape.channels + focus->channel;
}

bool dv_maxplore_target_measure(DvMaxploreTarget *focus, float margin, DvActivationReader *reader,
                                GError **error)
{
    const DvSuite *suite = reader->runner->suite;
    const DvRange *profile = dv_profile_peek(suite, DV_UNIT_ELEMENT);
    const float *values = dv_activations_read(reader, focus->model, focus->layer, DV_UNIT_ELEMENT, error);
    focus->value = 0;
    focus->past = 0;
    focus->range = (DvRange){0, 0};
    for (int i = 0; values && i < focus->count; i++) {
        const int n = get_element(focus, i);
        const DvRange range =
            profile ? dv_profile_at(profile, &suite->models[focus->model], focus->layer, DV_UNIT_ELEMENT)[n]
                    : (DvRange){NAN, NAN};
        focus->value += values[n];
        focus->range = (DvRange){focus->range.low + range.low, focus->range.high + range.high};
        focus->past += values[n] > range.high + margin * fmaxf(range.high - range.low, 0.1F);
    }
    return values != NULL;
}

static bool choose(DvMaxploreTarget *focus, const DvSettings *settings, DvActivationReader *reader,
                   GError **error)
{
    focus->count = 1;
    focus->positions[0] = MAX(focus->asked, 0);
    if (focus->asked >= 0)
        return true;
    const float *values = dv_activations_read(reader, focus->model, focus->layer, DV_UNIT_ELEMENT, error);
    const DvShape shape = focus->layer->shape;
    if (values)
        focus->count = dv_find_largest(values + focus->channel, dv_shape_positions(shape), shape.channels,
                                       settings->top_k, focus->positions);
    return values != NULL;
}

static bool measure_pushed(DvMaxploreTarget *focus, const DvSettings *settings, DvActivationReader *reader,
                           GError **error)
{
    DvLayer source = *focus->layer;
    source.node = settings->before_activation ? source.before : source.node;
    const float *values = dv_activations_read(reader, focus->model, &source, DV_UNIT_ELEMENT, error);
    focus->pushed = 0;
    for (int i = 0; values && i < focus->count; i++)
        focus->pushed += values[get_element(focus, i)];
    return values != NULL;
}

bool dv_maxplore_target_take(DvMaxploreTarget *focus, const DvSettings *settings, gint64 turn,
                             DvActivationReader *reader, GError **error)
{
    if (settings->objective == DV_OBJECTIVE_DEEPXPLORE) {
        focus->layer = NULL;
        return true;
    }
    const DvMaxploreTarget asked = locate(reader->runner->suite, settings, turn);
    const bool is_new =
        asked.layer != focus->layer || asked.channel != focus->channel || asked.asked != focus->asked;
    if (is_new)
        *focus = asked;
    if ((is_new && !choose(focus, settings, reader, error)) ||
        !dv_maxplore_target_measure(focus, DV_SEARCH_MARGIN, reader, error))
        return false;
    if (is_new)
        focus->first = focus->value;
    return measure_pushed(focus, settings, reader, error);
}

cJSON *dv_maxplore_target_to_json(const DvMaxploreTarget *focus)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "model", focus->model);
    cJSON_AddStringToObject(json, "layer", focus->layer->name);
    cJSON_AddNumberToObject(json, "channel", focus->channel);
    cJSON_AddItemToObject(json, "elements", cJSON_CreateIntArray(focus->positions, focus->count));
    cJSON_AddNumberToObject(json, "value", focus->value);
    if (!isnan(focus->range.high)) {
        cJSON_AddNumberToObject(json, "training_high", focus->range.high);
        cJSON_AddNumberToObject(json, "past", focus->past);
    }
    return json;
}

bool dv_maxplore_target_from_json(DvMaxploreTarget *focus, const cJSON *json, const DvSuite *suite,
                                  GError **error)
{
    const cJSON *elements = cJSON_GetObjectItemCaseSensitive(json, "elements");
    *focus = (DvMaxploreTarget){.count = cJSON_GetArraySize(elements),
                                .value = (float)dv_json_peek_number(json, "value", NAN)};
    bool ok = dv_json_get_int(json, "model", DV_REQUIRED, 0, suite->n_models - 1, &focus->model, NULL) &&
              focus->count <= DV_MAX_TOP_K && dv_json_to_ints(elements, focus->count, focus->positions);
    focus->layer =
        dv_layers_find(suite->models[ok ? focus->model : 0].layers, dv_json_peek_string(json, "layer", ""));
    ok = ok && focus->layer &&
         dv_json_get_int(json, "channel", DV_REQUIRED, 0, focus->layer->shape.channels - 1, &focus->channel,
                         NULL);
    for (int i = 0; ok && i < focus->count; i++)
        ok = focus->positions[i] < dv_shape_positions(focus->layer->shape);
    return ok || dv_refuse(error, _("Its “focus” names no elements of these models."));
}

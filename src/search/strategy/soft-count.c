#include "search/strategy/soft-count.h"

#include <math.h>

#include "search/strategy/balance.h"
#include "search/strategy/neuron-target.h"
#include "search/strategy/strategy.h"

/* A neuron counts as sigmoid((value − threshold) / SOFTNESS). */
#define SOFTNESS 0.15

/* A pass does not keep how far below 0 a silent neuron was, so all are taken to be this far. With 0, the many
 * that are out of reach drown the others. */
#define SILENT_VALUE (-0.3F)

#define KEY "uncovered"

/* ---- The uncovered neurons. They change only if a person changes how neurons are counted. ---- */

/* The block is a row of these. A step of 0 ends it. */
typedef struct {
    int step; /* The first that it applied to */
    guint8 bits[];
} Entry;

static const DvBlockKind kind = {.slot = DV_SLOT_NEURONS};

static gsize count_bytes(const DvSuite *suite)
{
    return ((gsize)suite->n_neurons + 7) / 8;
}

static gsize get_stride(const DvSuite *suite)
{
    return sizeof(Entry) + (count_bytes(suite) + sizeof(int) - 1) / sizeof(int) * sizeof(int);
}

/* NULL unless there is one that applies by `step`. */
static const Entry *peek_entry(const DvAscent *ascent, gsize index, int step)
{
    const guint8 *row = dv_blocks_peek(ascent->blocks, &kind);
    const Entry *entry = row ? (const Entry *)(row + index * get_stride(ascent->suite)) : NULL;
    return entry && entry->step > 0 && entry->step <= step ? entry : NULL;
}

static gsize count_entries(const DvAscent *ascent, int step)
{
    gsize count = 0;
    while (peek_entry(ascent, count, step))
        count++;
    return count;
}

/* Drops those from `index` on. Then, unless `step` is 0, it puts another in that place. */
static void put_entry(DvAscent *ascent, gsize index, int step, const guint8 *bits)
{
    const gsize stride = get_stride(ascent->suite);
    guint8 *row = dv_blocks_get(ascent->blocks, &kind, (index + 1) * stride + sizeof(Entry));
    Entry *entry = (Entry *)(row + index * stride);
    entry->step = step;
    memcpy(entry->bits, bits, count_bytes(ascent->suite));
    ((Entry *)(row + (index + 1) * stride))->step = 0;
}

static void note_uncovered(const DvStepArgs *step)
{
    DvAscent *ascent = step->ascent;
    const DvCoverageRule rule = dv_settings_get_coverage_rule(step->settings);
    const gsize size = count_bytes(ascent->suite);
    g_autofree guint8 *bits = g_malloc0(size + 1);
    for (int n = 0; n < ascent->suite->n_neurons; n++)
        bits[n / 8] |= !dv_coverage_covers(step->coverage, rule, n) << n % 8;
    const gsize count = count_entries(ascent, ascent->step);
    const Entry *last = count > 0 ? peek_entry(ascent, count - 1, ascent->step) : NULL;
    put_entry(ascent, count, last && memcmp(last->bits, bits, size) == 0 ? 0 : ascent->step + 1, bits);
}

void dv_soft_count_describe(const DvAscent *ascent, cJSON *replay)
{
    const gsize count = count_entries(ascent, ascent->step);
    cJSON *list = count > 0 ? cJSON_AddArrayToObject(replay, KEY) : NULL;
    for (gsize i = 0; i < count; i++) {
        const Entry *entry = peek_entry(ascent, i, ascent->step);
        g_autofree char *text = g_base64_encode(entry->bits, count_bytes(ascent->suite));
        cJSON *json = dv_json_append_object(list);
        cJSON_AddNumberToObject(json, "step", entry->step);
        cJSON_AddStringToObject(json, "bits", text);
    }
}

bool dv_soft_count_restore(DvAscent *ascent, const cJSON *replay, GError **error)
{
    const cJSON *list = NULL;
    int step = 0;
    gsize count = 0;
    if (!dv_json_get_array(replay, KEY, DV_OPTIONAL, &list, error))
        return false;
    for (const cJSON *json = list ? list->child : NULL; json; json = json->next) {
        const char *text = NULL;
        gsize size = 0;
        if (!dv_json_get_int(json, "step", DV_REQUIRED, step + 1, G_MAXINT - 1, &step, error) ||
            !dv_json_get_string(json, "bits", DV_REQUIRED, &text, error))
            return false;
        g_autofree guint8 *bits = g_base64_decode(text, &size);
        if (size != count_bytes(ascent->suite))
            return dv_refuse(error, _("The record names a neuron that the suite does not have. Use the suite "
                                      "that it was made with."));
        put_entry(ascent, count++, step, bits);
    }
    return true;
}

/* ---- The term ---- */

/* Other criteria have no one threshold to count at. Under them one cell is pushed at a time, as usual. */
static bool counts(const DvSettings *settings)
{
    return dv_rule_is_plain(dv_settings_get_coverage_rule(settings)) && settings->lambda2 > 0;
}

static bool choose_neurons(const DvStepArgs *step, GError **error)
{
    if (!counts(step->settings))
        return dv_neuron_targets_draw(step, error);
    if (step->coverage && step->ascent->suite->n_neurons > 0)
        note_uncovered(step);
    return dv_neuron_targets_keep_pinned(step, error);
}

/* The slopes go to the values before the activation, where even a silent neuron has a gradient. A layer's
 * range is taken as fixed. */
static void add_layer(const DvStepArgs *step, DvTermList *list, const DvLayer *layer, const guint8 *uncovered)
{
    const DvSettings *settings = step->settings;
    const int first = step->ascent->suite->models[list->model].first_neuron;
    const float *values = dv_ascent_get_neurons(step->ascent, settings->scale, list->model);
    const DvRange range = dv_pass_reduce(step->reader->runner->passes[list->model], list->item, layer->node,
                                         step->neuron_scratch);
    const double span =
        settings->scale == DV_SCALE_LAYER && range.high > range.low ? range.high - range.low : 1;
    for (int c = 0; c < layer->shape.channels; c++) {
        const int neuron = first + layer->first_neuron + c;
        if (!(uncovered[neuron / 8] >> neuron % 8 & 1))
            continue;
        const float value = values[neuron - first] == 0 ? SILENT_VALUE : values[neuron - first];
        const double count = 1 / (1 + exp((settings->threshold - value) / SOFTNESS));
        dv_terms_add(list, layer->before, c, DV_WHOLE_MAP, count * (1 - count) / (SOFTNESS * span));
        list->value += settings->lambda2 * count;
    }
}

static bool add_coverage(const DvStepArgs *step, DvTermList *list, GError **error)
{
    const DvAscent *ascent = step->ascent;
    const DvLayers *layers = ascent->suite->models[list->model].layers;
    const gsize count = counts(step->settings) ? count_entries(ascent, ascent->step + 1) : 0;
    const Entry *uncovered = count > 0 ? peek_entry(ascent, count - 1, ascent->step + 1) : NULL;
    for (int i = 0; uncovered && i < layers->n_layers; i++)
        if (layers->layers[i].op != DV_OP_SOFTMAX)
            add_layer(step, list, &layers->layers[i], uncovered->bits);
    return dv_neuron_targets_add_terms(step, list, error);
}

/* MaXplore's objectives push elements of their own choosing. */
static void wrap(DvStrategy *strategy)
{
    if (strategy->add_coverage != dv_neuron_targets_add_terms)
        return;
    strategy->choose_neurons = choose_neurons;
    strategy->add_coverage = add_coverage;
    strategy->parts_gradients = true;
    strategy->redirect = dv_balance_terms;
}

#define WHILE_COUNTING(setting) (setting " if objective=deepxplore criterion=nc unit=channel")

const DvStrategyWrapper dv_soft_count_term = {
    .piece.ignores = DV_NAMES(WHILE_COUNTING("neuron-draws"), WHILE_COUNTING("neuron-steps"),
                              WHILE_COUNTING("hold-neurons"), WHILE_COUNTING("before-activation"),
                              WHILE_COUNTING("balance-neurons")),
    .wrap = wrap,
};

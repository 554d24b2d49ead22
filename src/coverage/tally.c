#include "coverage/tally.h"

#include <math.h>

#include "coverage/profile.h"

static gsize count_words(const DvTally *tally)
{
    return tally->starts[tally->suite->n_models];
}

gsize dv_tally_count_bytes(const DvTally *tally)
{
    return tally ? sizeof *tally + sizeof(guint64) * count_words(tally) : 0;
}

DvTally *dv_tally_new(const DvSuite *suite, DvCoverageRule rule, GError **error)
{
    /* A search holds one for each of its ascents. */
    const double copies = 100;
    g_assert(!dv_rule_is_plain(rule));
    DvTally head = {suite, .rule = rule};
    for (int k = 0; k < suite->n_models; k++)
        head.starts[k + 1] = head.starts[k] + (dv_rule_count_in_model(rule, &suite->models[k]) + 63) / 64;
    const gsize bytes = dv_tally_count_bytes(&head);
    if (bytes > (1U << 20) && !dv_check_memory(copies * (double)bytes, error))
        return dv_refuse_null_at(error, "%s", _("Count by channel, or with a smaller k. "));
    return memcpy(g_malloc0(bytes), &head, sizeof head);
}

DvTally *dv_tally_copy(const DvTally *tally)
{
    return g_memdup2(tally, dv_tally_count_bytes(tally));
}

/* ---- The criteria ---- */

/* One layer, while its hits are marked. */
typedef struct {
    DvCoverageRule rule;
    const float *values;
    const DvRange *ranges;
    int count;
    guint64 *words;
    gint64 first; /* Cell */
} Marking;

static inline void mark(const Marking *layer, gint64 cell, bool hit)
{
    layer->words[(layer->first + cell) / 64] |= (guint64)hit << (layer->first + cell) % 64;
}

/* Of elements. For channels this is the plain rule, which has no tally. */
static void mark_active(const Marking *layer)
{
    DvRange range = {0, 1};
    if (layer->rule.scale == DV_SCALE_LAYER) {
        range = (DvRange){INFINITY, -INFINITY};
        for (int n = 0; n < layer->count; n++)
            range = (DvRange){MIN(layer->values[n], range.low), MAX(layer->values[n], range.high)};
    }
    const float span = range.high > range.low ? range.high - range.low : INFINITY;
    for (int n = 0; n < layer->count; n++)
        mark(layer, n, (layer->values[n] - range.low) / span > layer->rule.threshold);
}

static void mark_sections(const Marking *layer)
{
    const int k = layer->rule.k;
    for (int n = 0; n < layer->count; n++) {
        const DvRange range = layer->ranges[n];
        const double along = ((double)layer->values[n] - range.low) / ((double)range.high - range.low);
        if (along >= 0 && along <= 1)
            mark(layer, (gint64)n * k + MIN((int)(along * k), k - 1), true);
    }
}

static void mark_corners(const Marking *layer)
{
    for (int n = 0; n < layer->count; n++) {
        mark(layer, 2L * n, layer->values[n] > layer->ranges[n].high);
        mark(layer, 2L * n + 1, layer->values[n] < layer->ranges[n].low);
    }
}

static void mark_strong(const Marking *layer)
{
    for (int n = 0; n < layer->count; n++)
        if (layer->values[n] > layer->ranges[n].high)
            mark(layer, n, true);
}

static void mark_largest(const Marking *layer)
{
    g_autofree int *places = g_new(int, layer->rule.k);
    const int count = dv_find_largest(layer->values, layer->count, 1, layer->rule.k, places);
    for (int i = 0; i < count; i++)
        mark(layer, places[i], true);
}

bool dv_tally_take(DvTally *tally, DvActivationReader *reader, GError **error)
{
    static void (*const criteria[])(const Marking *layer) = {
        [DV_CRITERION_NC] = mark_active,    [DV_CRITERION_KMNC] = mark_sections,
        [DV_CRITERION_NBC] = mark_corners,  [DV_CRITERION_SNAC] = mark_strong,
        [DV_CRITERION_TKNC] = mark_largest,
    };
    const DvCoverageRule rule = tally->rule;
    for (int k = 0; k < tally->suite->n_models; k++) {
        if (!dv_activations_count(reader->runner, reader->item, k))
            continue;
        const DvLayers *layers = tally->suite->models[k].layers;
        for (const DvLayer *layer = layers->layers; layer < layers->layers + layers->n_layers; layer++) {
            const DvRange *ranges = dv_rule_needs_profile(rule)
                                        ? dv_activations_get_ranges(reader, k, layer, rule.unit, error)
                                        : NULL;
            const float *values = ranges || !dv_rule_needs_profile(rule)
                                      ? dv_activations_read(reader, k, layer, rule.unit, error)
                                      : NULL;
            if (!values)
                return false;
            criteria[rule.criterion](&(Marking){
                rule, values, ranges, dv_layer_count(layer, rule.unit), tally->words + tally->starts[k],
                dv_layer_get_first(layer, rule.unit) * dv_rule_count_cells(rule)});
        }
    }
    return true;
}

bool dv_tally_measure(DvTally **tally, DvCoverageRule rule, DvActivationReader *reader, GError **error)
{
    if (dv_tally_under(*tally, rule)) {
        memset((*tally)->words, 0, sizeof(guint64) * count_words(*tally));
    } else {
        g_free(*tally);
        *tally = dv_tally_new(reader->runner->suite, rule, error);
    }
    return *tally && dv_tally_take(*tally, reader, error);
}

/* ---- Counting ---- */

void dv_tally_join(DvTally *tally, const DvTally *other)
{
    for (gsize i = 0; i < count_words(tally); i++)
        tally->words[i] |= other->words[i];
}

gint64 dv_tally_count_new(const DvTally *tally, const DvTally *known, int model)
{
    gint64 count = 0;
    for (gsize i = tally->starts[model]; i < tally->starts[model + 1]; i++)
        count += __builtin_popcountll(tally->words[i] & ~(known ? known->words[i] : 0));
    return count;
}

gint64 dv_tally_count_in_layer(const DvTally *tally, int model, const DvLayer *layer)
{
    const gint64 first = dv_layer_get_first(layer, tally->rule.unit) * dv_rule_count_cells(tally->rule);
    const gint64 count = dv_rule_count_in_layer(tally->rule, layer);
    gint64 hits = 0;
    for (gint64 cell = first, taken = 0; cell < first + count; cell += taken) {
        taken = MIN(64 - cell % 64, first + count - cell);
        hits +=
            __builtin_popcountll(tally->words[tally->starts[model] + cell / 64] >> cell % 64 << (64 - taken));
    }
    return hits;
}

void dv_tally_count_channels(const DvTally *tally, const DvTally *known, int model, const DvLayer *layer,
                             float *counts)
{
    const int cells = dv_rule_count_cells(tally->rule);
    const gint64 first = dv_layer_get_first(layer, tally->rule.unit) * cells;
    const gint64 count = dv_rule_count_in_layer(tally->rule, layer);
    for (gint64 word = first / 64; word * 64 < first + count; word++) {
        const gsize at = tally->starts[model] + word;
        for (guint64 bits = tally->words[at] & ~(known ? known->words[at] : 0); bits; bits &= bits - 1) {
            const gint64 cell = word * 64 + __builtin_ctzll(bits) - first;
            if (cell >= 0 && cell < count)
                counts[cell / cells % layer->shape.channels]++;
        }
    }
}

char *dv_tally_encode(const DvTally *tally, int model)
{
    G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);
    return g_base64_encode((const guchar *)(tally->words + tally->starts[model]),
                           sizeof(guint64) * (tally->starts[model + 1] - tally->starts[model]));
}

#include "compare/layer-match.h"

#include <math.h>

/* A difference is traced back to the first layer that shows this share of it. */
#define TRACE 0.1

static bool have_one_form(const DvSuite *suite, const DvLayer *ours, const DvLayer *theirs)
{
    const DvNode *a = &suite->models[0].graph->nodes[ours->before];
    const DvNode *b = &suite->models[1].graph->nodes[theirs->before];
    return ours->op == theirs->op && dv_shape_equal(ours->shape, theirs->shape) &&
           dv_shape_size(a->input_shape) == dv_shape_size(b->input_shape) && a->n_weights == b->n_weights;
}

/* Sets those of the other model that have a layer's form and no partner yet, and returns how many. */
static int list_alike(const DvSuite *suite, const DvLayer *layer, const bool *taken, int *alike)
{
    const DvLayers *theirs = suite->models[1].layers;
    int count = 0;
    for (int j = 0; j < theirs->n_layers; j++)
        if (!taken[j] && have_one_form(suite, layer, &theirs->layers[j]))
            alike[count++] = j;
    return count;
}

/* Without names, the layers of one form pair up in order. If the models have different numbers of them, there
 * is no telling which is which, and they are left out. */
static void match_forms(const DvSuite *suite, int *partners, bool *taken)
{
    const DvLayers *ours = suite->models[0].layers;
    g_autofree int *alike = g_new0(int, suite->models[1].layers->n_layers + 1);
    g_autofree int *own = g_new0(int, ours->n_layers + 1);
    for (int i = 0; i < ours->n_layers; i++) {
        const int count = partners[i] < 0 ? list_alike(suite, &ours->layers[i], taken, alike) : 0;
        int n_own = 0;
        for (int other = 0; count > 0 && other < ours->n_layers; other++)
            if (partners[other] < 0 &&
                have_one_form(suite, &ours->layers[other], &suite->models[1].layers->layers[alike[0]]))
                own[n_own++] = other;
        for (int n = 0; n_own == count && n < count; n++) {
            partners[own[n]] = alike[n];
            taken[alike[n]] = true;
        }
    }
}

GArray *dv_layer_pairs_match(const DvSuite *suite)
{
    const DvLayers *ours = suite->models[0].layers;
    const DvLayers *theirs = suite->models[1].layers;
    g_autofree int *partners = g_new0(int, ours->n_layers + 1);
    g_autofree bool *taken = g_new0(bool, theirs->n_layers + 1);
    for (int i = 0; i < ours->n_layers; i++) {
        const DvLayer *named = dv_layers_find(theirs, ours->layers[i].name);
        const bool fits =
            named && !taken[named - theirs->layers] && have_one_form(suite, &ours->layers[i], named);
        partners[i] = fits ? (int)(named - theirs->layers) : -1;
        if (fits)
            taken[partners[i]] = true;
    }
    match_forms(suite, partners, taken);

    GArray *pairs = g_array_new(false, false, sizeof(DvLayerPair));
    for (int i = 0; i < ours->n_layers; i++) {
        if (partners[i] < 0)
            continue;
        const DvLayer *partner = &theirs->layers[partners[i]];
        const DvLayerPair pair = {{&ours->layers[i], partner},
                                  .by_name = g_str_equal(ours->layers[i].name, partner->name)};
        g_array_append_val(pairs, pair);
    }
    return pairs;
}

bool dv_layer_pairs_measure(GArray *pairs, DvRunner *runner, DvSampleKind sample, GError **error)
{
    for (guint p = 0; p < pairs->len; p++) {
        DvLayerPair *pair = &g_array_index(pairs, DvLayerPair, p);
        const int size = dv_shape_size(pair->layers[0]->shape);
        g_autofree float *ours = g_new0(float, size);
        g_autofree float *theirs = g_new0(float, size);
        if (!dv_runner_read(runner, 0, 0, pair->layers[0]->node, ours, error) ||
            !dv_runner_read(runner, 0, 1, pair->layers[1]->node, theirs, error))
            return false;
        for (int i = 0; i < size; i++) {
            const double difference = (double)theirs[i] - ours[i];
            pair->sizes[sample] += (double)ours[i] * ours[i];
            pair->errors[sample] += difference * difference;
        }
    }
    return true;
}

double dv_layer_pair_get_difference(const DvLayerPair *pair, DvSampleKind sample)
{
    return isfinite(pair->errors[sample]) ? sqrt(pair->errors[sample] / pair->sizes[sample]) : INFINITY;
}

double dv_layer_pair_get_largest(const DvLayerPair *pair)
{
    return fmax(0, fmax(dv_layer_pair_get_difference(pair, DV_ON_SEEDS),
                        dv_layer_pair_get_difference(pair, DV_ON_FINDINGS)));
}

/* The findings lie on a boundary, where a softmax magnifies any difference, so it cannot be where one begins.
 */
int dv_layer_pairs_find_departure(const GArray *pairs)
{
    const DvLayerPair *all = (const DvLayerPair *)pairs->data;
    guint over = 0;
    while (over < pairs->len && (all[over].layers[0]->op == DV_OP_SOFTMAX ||
                                 dv_layer_pair_get_largest(&all[over]) <= DV_DEPARTURE))
        over++;
    for (guint first = 0; over < pairs->len; first++)
        if (dv_layer_pair_get_largest(&all[first]) >= TRACE * dv_layer_pair_get_largest(&all[over]))
            return (int)first;
    return -1;
}

char *dv_layer_pair_describe_departure(const DvLayerPair *pair)
{
    const double largest = dv_layer_pair_get_largest(pair);
    g_autofree char *name = g_utf8_make_valid(pair->layers[0]->name, -1);
    return isinf(largest)
               ? g_strdup_printf(_("The first layer that departs is %s, whose values are not all finite."),
                                 name)
               : g_strdup_printf(_("The first layer that departs is %s, which differs by %.3g%%."), name,
                                 100 * largest);
}

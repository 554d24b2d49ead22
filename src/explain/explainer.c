#include "explain/explainer.h"

#include "explain/integral.h"
#include "explain/measures.h"
#include "settings/settings.h"

/* Every model gets this many points before any gets all of its own. */
#define ROUGH_POINTS 9

struct DvExplainer {
    DvExplanation *made;
    int seed_class, dissenter;
    float *ends[DV_N_ENDS]; /* As the models take them */
    GArray *changed;        /* The indices of the values that differ */
    float *changes;
    DvRect window; /* Around those */
    float *gradient;
    bool has_glanced;
    DvIntegral *integrals[DV_MAX_MODELS]; /* NULL before the coarse explanation, and once a model is done */

    /* Of the call in hand. */
    DvRunner *runner;
    GCancellable *cancellable;
};

DvRunner *dv_explainer_make_runner(const DvSuite *suite, const DvRunner *like, int threads, GError **error)
{
    g_autoptr(DvRunner) runner = like && !dv_runner_get_place(like).gpu
                                     ? dv_runner_fork(like, 1, error)
                                     : dv_runner_new(suite, DV_DEVICE_CPU, (DvLoad){0}, 1, error);
    return runner && dv_runner_set_threads(runner, threads, error) ? g_steal_pointer(&runner) : NULL;
}

DvExplainer *dv_explainer_new(DvSuite *suite, const DvQuestion *question)
{
    const DvShape shape = suite->input;
    DvExplainer *self = g_new(DvExplainer, 1);
    *self = (DvExplainer){dv_explanation_new(suite, question->seed, question->input), question->seed_class,
                          question->dissenter, .changed = g_array_new(false, false, sizeof(int)),
                          .gradient = g_new(float, dv_shape_size(shape))};
    for (DvEnd end = 0; end < DV_N_ENDS; end++)
        dv_input_expand(self->made->inputs[end], self->ends[end] = g_new(float, dv_shape_size(shape)));
    self->changes = g_new(float, dv_shape_size(shape));
    for (int i = 0; i < dv_shape_size(shape); i++) {
        if (self->ends[DV_AT_INPUT][i] == self->ends[DV_AT_SEED][i])
            continue;
        const int pixel = i / shape.channels;
        self->changes[self->changed->len] = self->ends[DV_AT_INPUT][i] - self->ends[DV_AT_SEED][i];
        self->window = dv_rect_join(self->window, (DvRect){pixel % shape.width, pixel / shape.width, 1, 1});
        g_array_append_val(self->changed, i);
    }
    self->made->input_change =
        dv_measure_change(self->ends[DV_AT_SEED], self->ends[DV_AT_INPUT], dv_shape_size(shape));
    return self;
}

void dv_explainer_free(DvExplainer *self)
{
    for (int k = 0; k < DV_MAX_MODELS; k++)
        g_clear_pointer(&self->integrals[k], dv_integral_free);
    dv_explanation_unref(self->made);
    g_free(self->ends[DV_AT_SEED]);
    g_free(self->ends[DV_AT_INPUT]);
    g_array_unref(self->changed);
    g_free(self->changes);
    g_free(self->gradient);
    g_free(self);
}

/* ---- Passes ---- */

static bool evaluate(DvExplainer *self, DvModelSet models, double at, GError **error)
{
    float *input = dv_runner_get_input(self->runner, 0);
    memcpy(input, self->ends[at == 1 ? DV_AT_INPUT : DV_AT_SEED],
           sizeof(float) * dv_shape_size(self->made->suite->input));
    for (guint i = 0; at > 0 && at < 1 && i < self->changed->len; i++)
        input[g_array_index(self->changed, int, i)] += (float)at * self->changes[i];
    return dv_runner_forward_some(self->runner, 1, models, self->cancellable, error);
}

static bool compute_gradient(DvExplainer *self, int k, const DvTerm *terms, int n_terms,
                             DvGradients gradients, GError **error)
{
    gradients.inputs = memset(self->gradient, 0, sizeof(float) * dv_shape_size(self->made->suite->input));
    return dv_pass_backward(self->runner->passes[k], terms, n_terms, gradients, self->cancellable, error);
}

/* At the point that the model has last evaluated. Clear the sample in any case. */
static bool take_sample(DvExplainer *self, int k, DvSample *sample, GError **error)
{
    const DvLayer *layer = self->made->models[k].sites.carrier;
    sample->margin = dv_margin_measure(self->made->margin, self->runner, k);
    if (self->changed->len == 0)
        return true;
    sample->slopes = g_new(float, self->changed->len);
    sample->values = layer ? dv_measure_node(self->runner, k, layer->node) : NULL;
    sample->layer_slopes = layer ? g_new(float, dv_shape_size(layer->shape)) : NULL;
    const DvTap tap = {layer ? layer->node : 0, sample->layer_slopes};
    DvTerm terms[DV_MARGIN_TERMS];
    const int n_terms = dv_margin_list_terms(self->made->margin, self->made->suite, k, terms);
    if (!compute_gradient(self, k, terms, n_terms,
                          (DvGradients){.windows = &self->window, .tap = layer ? &tap : NULL}, error))
        return false;
    for (guint i = 0; i < self->changed->len; i++)
        sample->slopes[i] = self->gradient[g_array_index(self->changed, int, i)];
    return true;
}

/* The answer, the margin and the looks, at the end that the model has last evaluated. */
static bool read_end(DvExplainer *self, int k, DvEnd end, GError **error)
{
    DvReasons *own = &self->made->models[k];
    own->answers[end] = dv_margin_get_answer(self->made->margin, self->runner, k);
    own->margins[end] = dv_margin_measure(self->made->margin, self->runner, k);
    if (own->sites.looking == 0)
        return true;
    own->looks[end] =
        dv_measure_looks(self->runner, k, own->sites.looking, own->answers[end], self->cancellable, error);
    return own->looks[end] != NULL;
}

/* ---- The stages ---- */

/* A dissenter that has kept the seed's answer is not the one whose answer needs explaining. */
static int choose_subject(const DvExplainer *self)
{
    int subject = 0;
    double least = INFINITY;
    for (int k = 0; k < self->made->suite->n_models; k++) {
        const double margin =
            dv_margin_measure(dv_margin_choose(self->runner, k, self->seed_class), self->runner, k);
        if (k == self->dissenter && (margin <= 0 || self->made->suite->task.regress))
            return k;
        subject = margin < least ? k : subject;
        least = MIN(margin, least);
    }
    return subject;
}

static bool glance(DvExplainer *self, GError **error)
{
    DvExplanation *made = self->made;
    if (!evaluate(self, dv_model_set_of_all(made->suite), 1, error))
        return false;
    made->subject = choose_subject(self);
    made->margin = dv_margin_choose(self->runner, made->subject, self->seed_class);
    for (int k = 0; k < made->suite->n_models; k++) {
        made->models[k].sites = dv_sites_choose(made->suite, k);
        if (!read_end(self, k, DV_AT_INPUT, error))
            return false;
    }
    self->has_glanced = true;
    return true;
}

/* The model's pass still holds the input. */
static bool join_ends(DvExplainer *self, int k, GError **error)
{
    DvReasons *own = &self->made->models[k];
    const DvLayers *layers = self->made->suite->models[k].layers;
    g_autoptr(GPtrArray) now = dv_measure_layers(self->runner, k);
    DvSample seed = {.at = 0};
    DvSample input = {.at = 1};
    if (!take_sample(self, k, &input, error) || !evaluate(self, 1U << k, 0, error) ||
        !read_end(self, k, DV_AT_SEED, error) || !take_sample(self, k, &seed, error)) {
        dv_sample_clear(&seed);
        dv_sample_clear(&input);
        return false;
    }
    own->changes = g_new(double, layers->n_layers);
    for (int i = 0; i < layers->n_layers; i++) {
        g_autofree float *before = dv_measure_node(self->runner, k, layers->layers[i].node);
        own->changes[i] = dv_measure_change(before, now->pdata[i], dv_shape_size(layers->layers[i].shape));
    }
    self->integrals[k] =
        dv_integral_new(self->changes, (int)self->changed->len,
                        own->sites.carrier ? own->sites.carrier->shape : (DvShape){0}, seed, input);
    return true;
}

static DvCarrier make_carrier(const DvExplainer *self, int k, int channel, double share)
{
    const DvLayer *layer = self->made->models[k].sites.carrier;
    const DvGrid *grid = dv_suite_get_grid(self->made->suite, k, layer);
    const float *seed = dv_integral_get_values(self->integrals[k], false);
    const float *now = dv_integral_get_values(self->integrals[k], true);
    const int positions = dv_shape_positions(layer->shape);
    DvCarrier carrier = {channel, share, .picture = g_new(float, dv_grid_count(grid))};
    for (int i = channel; i < dv_shape_size(layer->shape); i += layer->shape.channels)
        carrier.rise += (now[i] - seed[i]) / (double)positions;
    for (int cell = 0; cell < dv_grid_count(grid); cell++) {
        const int i = grid->positions[cell] * layer->shape.channels + channel;
        carrier.picture[cell] = now[i] - seed[i];
    }
    return carrier;
}

static void rank_carriers(DvExplainer *self, int k)
{
    DvReasons *own = &self->made->models[k];
    const double change = dv_reasons_get_change(own);
    while (own->n_carriers > 0)
        g_free(own->carriers[--own->n_carriers].picture);
    if (!own->sites.carrier || !own->attribution || change == 0)
        return;
    const int channels = own->sites.carrier->shape.channels;
    g_autofree double *left =
        g_memdup2(dv_integral_get_conductances(self->integrals[k]), sizeof(double) * channels);
    while (own->n_carriers < DV_N_CARRIERS) {
        int best = 0;
        for (int c = 1; c < channels; c++)
            best = left[c] * change > left[best] * change ? c : best;
        if (!(left[best] * change > 0))
            return;
        own->carriers[own->n_carriers++] = make_carrier(self, k, best, left[best] / change);
        left[best] = 0;
    }
}

static void read_integral(DvExplainer *self, int k)
{
    DvReasons *own = &self->made->models[k];
    const double *attributions = dv_integral_get_attributions(self->integrals[k]);
    if (own->n_points == dv_integral_count_points(self->integrals[k]))
        return;
    own->n_points = dv_integral_count_points(self->integrals[k]);
    own->attributed = 0;
    g_free(own->attribution);
    own->attribution = g_new0(float, dv_shape_size(self->made->suite->input));
    for (guint i = 0; i < self->changed->len; i++)
        own->attributed += own->attribution[g_array_index(self->changed, int, i)] = (float)attributions[i];
    if (!isfinite(own->attributed) || !isfinite(dv_reasons_get_change(own)))
        g_clear_pointer(&own->attribution, g_free);
    rank_carriers(self, k);
}

/* A carrier without positions gets its picture now that it is known to be one. */
static bool finish_model(DvExplainer *self, int k, GError **error)
{
    DvReasons *own = &self->made->models[k];
    read_integral(self, k);
    g_clear_pointer(&self->integrals[k], dv_integral_free);
    for (int i = 0; i < own->n_carriers && !own->carriers[i].picture; i++) {
        const DvTerm term = {0, own->sites.carrier->before, own->carriers[i].channel, DV_WHOLE_MAP, 1};
        if ((i == 0 && !evaluate(self, 1U << k, 0.5, error)) ||
            !compute_gradient(self, k, &term, 1, (DvGradients){.windows = &self->window}, error))
            return false;
        float *picture = own->carriers[i].picture = g_new0(float, dv_shape_size(self->made->suite->input));
        for (guint j = 0; j < self->changed->len; j++) {
            const int index = g_array_index(self->changed, int, j);
            picture[index] = self->gradient[index] * self->changes[j];
        }
    }
    return true;
}

/* The model to work on, from the subject on, or DV_UNSET. */
static int choose_next(const DvExplainer *self)
{
    const int n_models = self->made->suite->n_models;
    for (int turn = 0; turn < 2 * n_models; turn++) {
        const int k = (self->made->subject + turn) % n_models;
        if (self->integrals[k] &&
            (turn >= n_models || dv_integral_count_points(self->integrals[k]) < ROUGH_POINTS))
            return k;
    }
    return DV_UNSET;
}

static bool refine(DvExplainer *self, int k, GError **error)
{
    DvSample sample = {.at = dv_integral_ask(self->integrals[k])};
    if (isnan(sample.at))
        return finish_model(self, k, error);
    if (!evaluate(self, 1U << k, sample.at, error) || !take_sample(self, k, &sample, error)) {
        dv_sample_clear(&sample);
        return false;
    }
    dv_integral_add(self->integrals[k], sample);
    return true;
}

/* Where the dissenter's value has stayed put, it is the others that have moved away. */
static void follow_mover(DvExplanation *made, int dissenter)
{
    const double own = fabs(dv_reasons_get_change(&made->models[made->subject]));
    double most = dissenter == DV_UNSET ? own : 2 * own;
    for (int k = 0; k < made->suite->n_models; k++) {
        const double moved = fabs(dv_reasons_get_change(&made->models[k]));
        made->subject = moved > most ? k : made->subject;
        most = MAX(moved, most);
    }
}

static bool take_next_bit(DvExplainer *self, GError **error)
{
    DvExplanation *made = self->made;
    if (!self->has_glanced)
        return glance(self, error);
    if (made->sharpness == DV_EXPLAINED_AT_A_GLANCE) {
        for (int k = 0; k < made->suite->n_models; k++)
            if (!join_ends(self, k, error))
                return false;
        if (made->suite->task.regress)
            follow_mover(made, self->dissenter);
    } else {
        const int next = choose_next(self);
        if (next != DV_UNSET && !refine(self, next, error))
            return false;
    }
    made->sharpness = choose_next(self) == DV_UNSET ? DV_EXPLAINED_SHARPLY : DV_EXPLAINED_COARSELY;
    return true;
}

DvExplanation *dv_explainer_advance(DvExplainer *self, DvRunner *runner, double seconds,
                                    GCancellable *cancellable, GError **error)
{
    DvExplanation *made = self->made;
    g_autoptr(GTimer) timer = g_timer_new();
    self->runner = runner;
    self->cancellable = cancellable;
    while (made->sharpness != DV_EXPLAINED_SHARPLY) {
        if (!take_next_bit(self, error))
            return NULL;
        if (g_timer_elapsed(timer, NULL) >= seconds)
            break;
    }
    made->progress = 0;
    for (int k = 0; made->sharpness != DV_EXPLAINED_AT_A_GLANCE && k < made->suite->n_models; k++) {
        if (self->integrals[k])
            read_integral(self, k);
        made->progress +=
            (self->integrals[k] ? dv_integral_get_progress(self->integrals[k]) : 1) / made->suite->n_models;
    }
    return dv_explanation_copy(made);
}

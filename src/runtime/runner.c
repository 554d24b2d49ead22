#include "runtime/runner.h"

#include <math.h>

#include "runtime/outside.h"

static bool join_passes(DvRunner *runner, GError **error)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    for (const DvModel *model = runner->suite->models;
         model < runner->suite->models + runner->suite->n_models; model++) {
        DvWatch *watches = g_new0(DvWatch, model->graph->n_nodes);
        g_ptr_array_add(all, watches);
        watches[model->logits].values = watches[model->graph->output].values = true;
        for (const DvLayer *layer = model->layers->layers;
             layer < model->layers->layers + model->layers->n_layers; layer++)
            watches[layer->node].on_demand = watches[layer->node].means = watches[layer->before].means = true;
    }
    return dv_passes_join(runner->passes, (const DvWatch *const *)all->pdata, (int)all->len, error);
}

static void drop_passes(DvRunner *runner)
{
    for (int k = 0; k < DV_MAX_MODELS; k++)
        g_clear_pointer(&runner->passes[k], dv_pass_free);
    runner->backend = NULL;
}

/* Makes passes where the models now are, unless it has them. */
static bool follow_loaded(DvRunner *runner, GError **error)
{
    DvNetwork *const *networks = dv_loaded_models_get_networks(runner->loaded);
    const DvBackend *backend = networks[0]->backend;
    if (runner->backend == backend)
        return true;
    drop_passes(runner);
    for (int k = 0; k < runner->suite->n_models; k++) {
        g_autoptr(GError) trouble = NULL;
        runner->passes[k] = dv_pass_new(networks[k], runner->capacity, &trouble);
        if (runner->passes[k] && (k + 1 < runner->suite->n_models || join_passes(runner, &trouble)))
            continue;
        if (dv_loaded_models_fall_back(runner->loaded, backend, &trouble))
            return follow_loaded(runner, error);
        g_propagate_error(error, g_steal_pointer(&trouble));
        dv_error_name_file(error, runner->suite->models[k].path);
        return false;
    }
    for (int k = 0; k < runner->suite->n_models; k++)
        runner->passes[k]->pool = runner->pool;
    runner->backend = backend;
    return true;
}

static DvRunner *equip(DvRunner *taken, GError **error)
{
    g_autoptr(DvRunner) runner = taken;
    const DvSuite *suite = runner->suite;
    if (!runner->loaded || !follow_loaded(runner, error))
        return NULL;
    const gsize capacity = runner->capacity;
    runner->inputs = g_new0(float, dv_shape_size(suite->input) * capacity);
    runner->logits = g_new0(float, capacity * suite->n_models * suite->n_classes);
    int widest = 0;
    for (int k = 0; suite->task.regress && k < suite->n_models; k++)
        widest =
            MAX(widest, dv_shape_size(suite->models[k].graph->nodes[suite->models[k].graph->output].shape));
    runner->outputs = g_new0(float, widest);
    return g_steal_pointer(&runner);
}

DvRunner *dv_runner_new(const DvSuite *suite, DvDevice device, DvLoad load, int capacity, GError **error)
{
    DvRunner *runner = g_new(DvRunner, 1);
    *runner = (DvRunner){suite, dv_loaded_models_new(suite, device, load, error), .capacity = capacity};
    return equip(runner, error);
}

DvRunner *dv_runner_fork(const DvRunner *parent, int capacity, GError **error)
{
    DvRunner *runner = g_new(DvRunner, 1);
    *runner = (DvRunner){parent->suite, dv_loaded_models_ref(parent->loaded), .capacity = capacity};
    return equip(runner, error);
}

void dv_runner_free(DvRunner *runner)
{
    drop_passes(runner);
    g_clear_pointer(&runner->pool, dv_pool_free);
    g_clear_pointer(&runner->loaded, dv_loaded_models_unref);
    g_free(runner->inputs);
    g_free(runner->logits);
    g_free(runner->outputs);
    g_free(runner);
}

bool dv_runner_set_threads(DvRunner *runner, int threads, GError **error)
{
    g_assert(!runner->pool);
    if (dv_suite_count_sharers(runner->suite, threads) == 1)
        return true;
    runner->pool = dv_pool_new(dv_suite_count_sharers(runner->suite, threads), error);
    for (int k = 0; k < runner->suite->n_models; k++)
        runner->passes[k]->pool = runner->pool;
    return runner->pool != NULL;
}

float *dv_runner_get_input(DvRunner *runner, int item)
{
    return runner->inputs + (gsize)item * dv_shape_size(runner->suite->input);
}

static gsize logits_offset(const DvSuite *suite, int item, int model)
{
    return ((gsize)item * suite->n_models + model) * suite->n_classes;
}

static void read_logits(DvRunner *runner, int item, int k)
{
    const DvSuite *suite = runner->suite;
    const DvModel *model = &suite->models[k];
    float *logits = runner->logits + logits_offset(suite, item, k);
    if (!suite->task.regress)
        dv_pass_read(runner->passes[k], item, model->logits, logits + model->first_class, NULL);
    for (int i = 0; suite->task.regress && i < 2; i++) {
        dv_pass_read(runner->passes[k], item, i == 0 ? model->logits : model->graph->output, runner->outputs,
                     NULL);
        logits[i] = runner->outputs[suite->task.index];
    }
}

/* The passes of some models, with NULL for the others. */
static void choose_passes(const DvRunner *runner, DvModelSet models, DvPass **passes)
{
    for (int k = 0; k < runner->suite->n_models; k++)
        passes[k] = models >> k & 1 ? runner->passes[k] : NULL;
}

/* Takes `trouble`. True if the last forward pass has been taken again on the CPU. */
static bool recover(DvRunner *runner, GError *trouble, GCancellable *cancellable, GError **error)
{
    if (dv_loaded_models_fall_back(runner->loaded, runner->backend, &trouble))
        return dv_runner_forward_some(runner, runner->count, runner->asked, cancellable, error);
    g_propagate_error(error, trouble);
    return false;
}

bool dv_runner_forward(DvRunner *runner, int count, GCancellable *cancellable, GError **error)
{
    return dv_runner_forward_some(runner, count, dv_model_set_of_all(runner->suite), cancellable, error);
}

/* Puts the runtime's logits in the place of the last model's own. */
static bool ask_outside(DvRunner *runner, GCancellable *cancellable, GError **error)
{
    const DvSuite *suite = runner->suite;
    const int k = suite->n_models - 1;
    const DvModel *model = &suite->models[k];
    if (!suite->outside)
        return !model->is_runtime_only ||
               dv_refuse(error,
                         _("Only an outside runtime can answer for %s. Give --runtime or --runtime-command, "
                           "or choose one on the Compare page."),
                         model->name);
    const gsize n_inputs = dv_shape_size(model->graph->nodes[model->own_input].shape);
    const gsize n_logits = suite->n_classes - model->first_class;
    g_autofree float *inputs = g_new(float, n_inputs * runner->count);
    g_autofree float *logits = g_new(float, n_logits * runner->count);
    for (int item = 0; item < runner->count; item++)
        if (!dv_runner_read(runner, item, k, model->own_input, inputs + item * n_inputs, error))
            return false;
    if (!dv_outside_ask(suite->outside, inputs, runner->count, logits, cancellable, error))
        return false;
    for (int item = 0; item < runner->count; item++)
        memcpy(runner->logits + logits_offset(suite, item, k) + model->first_class, logits + item * n_logits,
               sizeof(float) * n_logits);
    return true;
}

static bool ask(DvRunner *runner, DvModelSet models, GCancellable *cancellable, GError **error)
{
    GError *trouble = NULL;
    runner->asked |= models;
    DvPass *passes[DV_MAX_MODELS];
    choose_passes(runner, models, passes);
    if (!runner->backend->forward(passes, runner->suite->n_models, runner->inputs, runner->count, cancellable,
                                  &trouble))
        return recover(runner, trouble, cancellable, error);
    for (int k = 0; k < runner->suite->n_models; k++)
        for (int item = 0; models >> k & 1 && item < runner->count; item++)
            read_logits(runner, item, k);
    return !(models >> (runner->suite->n_models - 1)) || ask_outside(runner, cancellable, error);
}

bool dv_runner_forward_some(DvRunner *runner, int count, DvModelSet models, GCancellable *cancellable,
                            GError **error)
{
    runner->count = count;
    runner->asked = 0;
    return follow_loaded(runner, error) && ask(runner, models, cancellable, error);
}

bool dv_runner_forward_rest(DvRunner *runner, GCancellable *cancellable, GError **error)
{
    return ask(runner, dv_model_set_of_all(runner->suite) & ~runner->asked, cancellable, error);
}

bool dv_runner_backward(DvRunner *runner, const DvTerms *terms, DvGradients gradients,
                        GCancellable *cancellable, GError **error)
{
    GError *trouble = NULL;
    memset(gradients.inputs, 0, sizeof(float) * dv_shape_size(runner->suite->input) * runner->count);
    DvPass *passes[DV_MAX_MODELS];
    choose_passes(runner, runner->asked, passes);
    return runner->backend->backward(passes, terms, runner->suite->n_models, gradients, cancellable,
                                     &trouble) ||
           (recover(runner, trouble, cancellable, error) &&
            dv_runner_backward(runner, terms, gradients, cancellable, error));
}

bool dv_runner_read(DvRunner *runner, int item, int model, int node, float *values, GError **error)
{
    GError *trouble = NULL;
    return dv_pass_read(runner->passes[model], item, node, values, &trouble) ||
           (recover(runner, trouble, NULL, error) &&
            dv_runner_read(runner, item, model, node, values, error));
}

bool dv_runner_fetch_layers(DvRunner *runner, GError **error)
{
    GError *trouble = NULL;
    return dv_pass_fetch(runner->passes[0], &trouble) || recover(runner, trouble, NULL, error);
}

const float *dv_runner_get_logits(const DvRunner *runner, int item, int model)
{
    return runner->logits + logits_offset(runner->suite, item, model);
}

void dv_runner_get_answers(const DvRunner *runner, int item, DvAnswer *answers)
{
    const DvSuite *suite = runner->suite;
    double values[DV_MAX_MODELS] = {0};
    for (int k = 0; k < suite->n_models; k++)
        values[k] = dv_runner_get_logits(runner, item, k)[1];
    for (int k = 0; k < suite->n_models; k++) {
        const float *logits = dv_runner_get_logits(runner, item, k);
        answers[k] = suite->task.regress
                         ? (DvAnswer){(int)dv_values_get_side(values, suite->n_models, k),
                                      isfinite(values[k]) ? G_MAXFLOAT : NAN, 1, .value = (float)values[k]}
                     : suite->task.tags ? dv_tags_sum_up(logits, dv_tags_count(suite->n_classes))
                                        : dv_logits_get_answer(logits, suite->n_classes);
    }
}

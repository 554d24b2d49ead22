#include "suite/runner.h"

#include <math.h>

static DvRunner *runner_new(const DvSuite *suite, const DvBackend *backend, const DvRunner *parent,
                            int capacity, GError **error)
{
    g_autoptr(DvRunner) runner = g_new0(DvRunner, 1);
    *runner = (DvRunner){.suite = suite, .backend = backend, .capacity = capacity};

    for (int k = 0; k < suite->n_models; k++) {
        if (!parent)
            runner->networks[k] = dv_network_new(backend, suite->models[k].graph, error);
        const DvNetwork *network = parent ? parent->passes[k]->network : runner->networks[k];
        runner->passes[k] = network ? dv_pass_new(network, capacity, error) : NULL;
        if (!runner->passes[k]) {
            dv_error_name_file(error, suite->models[k].path);
            return NULL;
        }
    }
    runner->inputs = g_new0(float, (gsize)capacity *dv_shape_size(suite->input));
    runner->logits = g_new0(float, (gsize)capacity * suite->n_models * suite->n_classes);
    int widest = 0;
    for (int k = 0; suite->task.regress && k < suite->n_models; k++)
        widest =
            MAX(widest, dv_shape_size(suite->models[k].graph->nodes[suite->models[k].graph->output].shape));
    runner->outputs = g_new0(float, widest);
    return g_steal_pointer(&runner);
}

DvRunner *dv_runner_new(const DvSuite *suite, const DvBackend *backend, int capacity, GError **error)
{
    return runner_new(suite, backend, NULL, capacity, error);
}

DvRunner *dv_runner_fork(const DvRunner *parent, int capacity, GError **error)
{
    return runner_new(parent->suite, parent->backend, parent, capacity, error);
}

void dv_runner_free(DvRunner *runner)
{
    for (int k = 0; k < DV_MAX_MODELS; k++) {
        g_clear_pointer(&runner->passes[k], dv_pass_free);
        g_clear_pointer(&runner->networks[k], dv_network_free);
    }
    g_free(runner->inputs);
    g_free(runner->logits);
    g_free(runner->outputs);
    g_free(runner);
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
        dv_pass_read(runner->passes[k], item, model->logits, logits + model->first_class);
    for (int i = 0; suite->task.regress && i < 2; i++) {
        dv_pass_read(runner->passes[k], item, i == 0 ? model->logits : model->graph->output, runner->outputs);
        logits[i] = runner->outputs[suite->task.index];
    }
}

bool dv_runner_forward(DvRunner *runner, int count, GCancellable *cancellable, GError **error)
{
    const DvSuite *suite = runner->suite;
    for (int k = 0; k < suite->n_models; k++) {
        if (!dv_pass_forward(runner->passes[k], runner->inputs, count, cancellable, error))
            return false;
        for (int item = 0; item < count; item++)
            read_logits(runner, item, k);
    }
    return true;
}

const float *dv_runner_get_logits(const DvRunner *runner, int item, int model)
{
    return runner->logits + logits_offset(runner->suite, item, model);
}

int dv_logits_find_best(const float *logits, int count, int except)
{
    int best = except == 0 ? 1 : 0;
    for (int i = best + 1; i < count; i++)
        if (i != except && logits[i] > logits[best])
            best = i;
    return best;
}

double dv_logits_log_total(const float *logits, int count)
{
    const double top = logits[dv_logits_find_best(logits, count, -1)];
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += exp(logits[i] - top);
    return top + log(sum);
}

DvAnswer dv_logits_get_answer(const float *logits, int count)
{
    const int best = dv_logits_find_best(logits, count, -1);
    for (int i = 0; i < count; i++)
        if (!isfinite(logits[i]))
            return (DvAnswer){best, .margin = NAN};
    return (DvAnswer){best, logits[best] - logits[dv_logits_find_best(logits, count, best)],
                      .confidence = (float)exp(logits[best] - dv_logits_log_total(logits, count))};
}

DvSide dv_values_get_side(const double *values, int count, int model)
{
    double low = values[0];
    double high = values[0];
    for (int k = 1; k < count; k++) {
        low = fmin(low, values[k]);
        high = fmax(high, values[k]);
    }
    return values[model] > (low + high) / 2 ? DV_SIDE_HIGHER : DV_SIDE_LOWER;
}

void dv_runner_get_answers(const DvRunner *runner, int item, DvAnswer *answers)
{
    const DvSuite *suite = runner->suite;
    double values[DV_MAX_MODELS] = {0};
    for (int k = 0; k < suite->n_models; k++)
        values[k] = dv_runner_get_logits(runner, item, k)[1];
    for (int k = 0; k < suite->n_models; k++)
        answers[k] = suite->task.regress
                         ? (DvAnswer){(int)dv_values_get_side(values, suite->n_models, k),
                                      isfinite(values[k]) ? G_MAXFLOAT : NAN, 1, (float)values[k]}
                         : dv_logits_get_answer(dv_runner_get_logits(runner, item, k), suite->n_classes);
}

int dv_logits_rank(const float *logits, int count, DvRank ranks[DV_N_RANKS])
{
    const double log_total = dv_logits_log_total(logits, count);
    int kept = 0;
    for (int class = 0; class < count; class ++) {
        int place = kept;
        for (; place > 0 && logits[class] > logits[ranks[place - 1].class]; place--)
            if (place < DV_N_RANKS)
                ranks[place] = ranks[place - 1];
        if (place < DV_N_RANKS)
            ranks[place] = (DvRank){class, (float)exp(logits[class] - log_total)};
        kept = MIN(kept + 1, DV_N_RANKS);
    }
    return kept;
}

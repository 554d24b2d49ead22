#include "search/stepper.h"

#include "base/machine.h"

struct DvStepper {
    DvRunner *runner;
    DvActivationReader reader;
    gsize size; /* Of one input */
    GArray *terms[DV_MAX_MODELS];
    DvRect *windows;
    bool whole_gradients;
    float *gradients, *neuron_scratch;
    double *scratch;
    int *candidates;
};

DvStepper *dv_stepper_new(const DvRunner *runner, int capacity, int threads, GCancellable *cancellable,
                          GError **error)
{
    DvRunner *fork = dv_runner_fork(runner, capacity, error);
    if (!fork)
        return NULL;

    const DvSuite *suite = runner->suite;
    const gsize size = dv_shape_size(suite->input);
    g_autoptr(DvStepper) stepper = g_new(DvStepper, 1);
    *stepper = (DvStepper){
        .runner = fork,
        .reader = {fork, .cancellable = cancellable},
        .size = size,
        .windows = g_new0(DvRect, capacity),
        .gradients = g_new0(float, size *capacity),
        .neuron_scratch = dv_neurons_new(suite),
        .scratch = g_new0(double, MAX(size, (gsize)(suite->input.height + 1) * (suite->input.width + 1))),
        .candidates = g_new0(int, suite->n_neurons),
    };
    for (int k = 0; k < suite->n_models; k++)
        stepper->terms[k] = g_array_sized_new(false, false, sizeof(DvTerm), capacity);
    return dv_runner_set_threads(fork, threads, error) ? g_steal_pointer(&stepper) : NULL;
}

void dv_stepper_free(DvStepper *stepper)
{
    dv_runner_free(stepper->runner);
    dv_activation_reader_clear(&stepper->reader);
    for (int k = 0; k < DV_MAX_MODELS; k++)
        g_clear_pointer(&stepper->terms[k], g_array_unref);
    g_free(stepper->windows);
    g_free(stepper->gradients);
    g_free(stepper->neuron_scratch);
    g_free(stepper->scratch);
    g_free(stepper->candidates);
    g_free(stepper);
}

bool dv_stepper_prepare(DvStepper *stepper, const DvSettings *settings, GError **error)
{
    return dv_settings_are_prepared(settings, stepper->runner->suite) ||
           dv_settings_prepare(
               settings, stepper->runner,
               &(DvRunContext){dv_machine_count_cores(), .cancellable = stepper->reader.cancellable},
               error);
}

bool dv_stepper_forward(DvStepper *stepper, DvAscent *const *ascents, int count, GError **error)
{
    for (int i = 0; i < count; i++)
        dv_input_expand(ascents[i]->input, dv_runner_get_input(stepper->runner, i));
    for (int k = 0; k < stepper->runner->suite->n_models; k++)
        g_array_set_size(stepper->terms[k], 0); /* A step that failed may have left some */
    return dv_runner_forward(stepper->runner, count, stepper->reader.cancellable, error);
}

DvRunner *dv_stepper_get_runner(const DvStepper *stepper)
{
    return stepper->runner;
}

DvStepArgs dv_stepper_get_args(DvStepper *stepper, int item, DvAscent *ascent, const DvSettings *settings,
                               const DvCoverage *coverage)
{
    stepper->reader.item = item;
    return (DvStepArgs){ascent,
                        settings,
                        &stepper->reader,
                        coverage,
                        .gradient = stepper->gradients + stepper->size * item,
                        .size = (int)stepper->size,
                        .scratch = stepper->scratch,
                        .neuron_scratch = stepper->neuron_scratch,
                        .candidates = stepper->candidates};
}

DvTermList dv_stepper_open_terms(DvStepper *stepper, int item, int model)
{
    return (DvTermList){model, item, .terms = stepper->terms[model]};
}

void dv_stepper_set_window(DvStepper *stepper, int item, DvRect window)
{
    stepper->windows[item] = stepper->whole_gradients ? (DvRect){0} : window;
}

void dv_stepper_want_whole_gradients(DvStepper *stepper, bool wanted)
{
    stepper->whole_gradients = wanted;
}

bool dv_stepper_backward(DvStepper *stepper, GError **error)
{
    const int n_models = stepper->runner->suite->n_models;
    DvTerms terms[DV_MAX_MODELS] = {0};
    for (int k = 0; k < n_models; k++)
        terms[k] = (DvTerms){&g_array_index(stepper->terms[k], DvTerm, 0), (int)stepper->terms[k]->len};
    const bool ok = dv_runner_backward(stepper->runner, terms,
                                       (DvGradients){stepper->gradients, .windows = stepper->windows},
                                       stepper->reader.cancellable, error);
    for (int k = 0; k < n_models; k++)
        g_array_set_size(stepper->terms[k], 0);
    return ok;
}

const float *dv_stepper_get_gradient(const DvStepper *stepper, int item)
{
    return stepper->gradients + stepper->size * item;
}

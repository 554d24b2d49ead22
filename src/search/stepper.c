#include "search/stepper.h"

#include "base/machine.h"

struct DvStepper {
    DvRunner *runner;
    DvActivationReader reader;
    gsize size; /* Of one input */
    GArray *terms[DV_MAX_MODELS], *terms_apart[DV_MAX_MODELS];
    float *gradients_apart; /* Made when it is first needed */
    bool has_apart;         /* The last backward pass set it */
    DvRect *windows;
    bool whole_gradients, asks_all;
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
    for (int k = 0; k < suite->n_models; k++) {
        stepper->terms[k] = g_array_sized_new(false, false, sizeof(DvTerm), capacity);
        stepper->terms_apart[k] = g_array_sized_new(false, false, sizeof(DvTerm), 1);
    }
    return dv_runner_set_threads(fork, threads, error) ? g_steal_pointer(&stepper) : NULL;
}

void dv_stepper_free(DvStepper *stepper)
{
    dv_runner_free(stepper->runner);
    dv_activation_reader_clear(&stepper->reader);
    for (int k = 0; k < DV_MAX_MODELS; k++) {
        g_clear_pointer(&stepper->terms[k], g_array_unref);
        g_clear_pointer(&stepper->terms_apart[k], g_array_unref);
    }
    g_free(stepper->gradients_apart);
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
               &(DvRunContext){dv_machine_count_cores(), .cancellable = stepper->reader.cancellable}, error);
}

static void forget_terms(const DvStepper *stepper)
{
    for (int k = 0; k < stepper->runner->suite->n_models; k++) {
        g_array_set_size(stepper->terms[k], 0);
        g_array_set_size(stepper->terms_apart[k], 0);
    }
}

bool dv_stepper_forward(DvStepper *stepper, DvAscent *const *ascents, int count, GError **error)
{
    DvModelSet asked = stepper->asks_all ? dv_model_set_of_all(stepper->runner->suite) : 0;
    for (int i = 0; i < count; i++) {
        dv_input_expand(ascents[i]->input, dv_runner_get_input(stepper->runner, i));
        asked |= ascents[i]->asked;
    }
    forget_terms(stepper); /* A step that failed may have left some */
    return dv_runner_forward_some(stepper->runner, count, asked, stepper->reader.cancellable, error);
}

void dv_stepper_ask_all(DvStepper *stepper)
{
    stepper->asks_all = true;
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
                        .coverage_gradient =
                            stepper->has_apart ? stepper->gradients_apart + stepper->size * item : NULL,
                        .scratch = stepper->scratch,
                        .neuron_scratch = stepper->neuron_scratch,
                        .candidates = stepper->candidates};
}

DvTermList dv_stepper_open_terms(DvStepper *stepper, int item, int model, bool apart)
{
    return (DvTermList){model, item, .terms = (apart ? stepper->terms_apart : stepper->terms)[model]};
}

void dv_stepper_set_window(DvStepper *stepper, int item, DvRect window)
{
    stepper->windows[item] = stepper->whole_gradients ? (DvRect){0} : window;
}

void dv_stepper_want_whole_gradients(DvStepper *stepper, bool wanted)
{
    stepper->whole_gradients = wanted;
}

static bool take_gradient(const DvStepper *stepper, GArray *const *lists, float *gradients, GError **error)
{
    DvTerms terms[DV_MAX_MODELS] = {0};
    for (int k = 0; k < stepper->runner->suite->n_models; k++)
        terms[k] = (DvTerms){&g_array_index(lists[k], DvTerm, 0), (int)lists[k]->len};
    return dv_runner_backward(stepper->runner, terms, (DvGradients){gradients, .windows = stepper->windows},
                              stepper->reader.cancellable, error);
}

bool dv_stepper_backward(DvStepper *stepper, GError **error)
{
    stepper->has_apart = false;
    for (int k = 0; k < stepper->runner->suite->n_models; k++)
        stepper->has_apart |= stepper->terms_apart[k]->len > 0;
    if (stepper->has_apart && !stepper->gradients_apart)
        stepper->gradients_apart = g_new0(float, stepper->size * stepper->runner->capacity);
    const bool ok = take_gradient(stepper, stepper->terms, stepper->gradients, error) &&
                    (!stepper->has_apart ||
                     take_gradient(stepper, stepper->terms_apart, stepper->gradients_apart, error));
    forget_terms(stepper);
    return ok;
}

const float *dv_stepper_get_gradient(const DvStepper *stepper, int item)
{
    return stepper->gradients + stepper->size * item;
}

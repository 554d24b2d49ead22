#include "findings/survival.h"

#include "io/jpeg.h"
#include "search/task/task.h"

#define TRIES 4

static bool compress(DvInput finding, int try, float *pixels)
{
    const int size = dv_shape_size(finding.shape);
    const int channels = finding.shape.channels;
    g_autofree guint8 *levels = g_new(guint8, 4 * (gsize)dv_shape_positions(finding.shape));
    for (int i = 0; i < size; i++)
        levels[i] = (guint8)finding.pixels[i];
    g_autoptr(GBytes) file = dv_jpeg_encode(finding.shape, levels, DV_ORDEAL_QUALITY);
    if (!file || !dv_jpeg_read(g_bytes_get_data(file, NULL), g_bytes_get_size(file), &(DvShape){0}, levels))
        return false;
    for (int i = 0; i < size; i++) {
        const gsize place = i / channels * 4 + i % channels;
        pixels[i] = levels[place];
    }
    return true;
}

static bool add_noise(DvInput finding, int try, float *pixels)
{
    DvRandom random = dv_random_stream(0, try);
    for (int i = 0; i < dv_shape_size(finding.shape); i++) {
        const int noise = dv_random_below(&random, 2 * DV_ORDEAL_LEVELS + 1) - DV_ORDEAL_LEVELS;
        pixels[i] = CLAMP(finding.pixels[i] + (float)noise, 0, 255);
    }
    return true;
}

/* The edge that is laid bare repeats itself. */
static bool shift(DvInput finding, int try, float *pixels)
{
    static const int directions[TRIES][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};
    const DvShape shape = finding.shape;
    for (int p = 0; p < dv_shape_positions(shape); p++) {
        const int x = CLAMP(p % shape.width - directions[try][0], 0, shape.width - 1);
        const int y = CLAMP(p / shape.width - directions[try][1], 0, shape.height - 1);
        memcpy(pixels + p * shape.channels, finding.pixels + (y * shape.width + x) * shape.channels,
               sizeof(float) * shape.channels);
    }
    return true;
}

static const struct {
    int tries;
    bool (*alter)(DvInput finding, int try, float *pixels); /* False if the picture cannot undergo it */
} ordeals[DV_N_ORDEALS] = {
    [DV_ORDEAL_JPEG] = {1, compress},
    [DV_ORDEAL_NOISE] = {TRIES, add_noise},
    [DV_ORDEAL_SHIFT] = {TRIES, shift},
};

bool dv_survival_applies(const DvDescription *run, const DvFinding *finding)
{
    return !run->features && !dv_finding_is_boundary_case(finding);
}

static bool ask(DvRunner *runner, GCancellable *cancellable, DvAnswer *answers, GError **error)
{
    if (!dv_runner_forward(runner, 1, cancellable, error))
        return false;
    dv_runner_get_answers(runner, 0, answers);
    return true;
}

/* The models need not be as sure as the run's margin asked. It is enough that they are still at fault. */
bool dv_survival_test(const DvRunner *parent, const DvDescription *run, const DvFinding *finding,
                      GCancellable *cancellable, DvSurvival *survival, GError **error)
{
    const DvSuite *suite = parent->suite;
    g_auto(DvInput) seed = {0};
    g_auto(DvInput) input = {0};
    DvChoices choices;
    g_autoptr(cJSON) record = dv_finding_load_record(finding, run, error);
    g_autoptr(DvRunner) runner = record && dv_finding_load_pair(finding, run, &seed, &input, error) &&
                                         dv_description_get_choices(run, record, G_MAXINT, &choices, error)
                                     ? dv_runner_fork(parent, 1, error)
                                     : NULL;
    if (!runner)
        return false;
    g_auto(DvActivationReader) reader = {.runner = runner};
    DvClaim claim = {record, &choices.values, &choices.values, finding->oracle,
                     seed,   input,           .suite = suite,  .reader = &reader};
    dv_input_expand(seed, dv_runner_get_input(runner, 0));
    if (!ask(runner, cancellable, claim.on_seed, error))
        return false;

    *survival = (DvSurvival){0};
    for (DvOrdeal ordeal = 0; ordeal < DV_N_ORDEALS; ordeal++) {
        for (int try = 0;
             try < ordeals[ordeal].tries && ordeals[ordeal].alter(input, try, dv_runner_get_input(runner, 0));
             try++) {
            if (!ask(runner, cancellable, claim.answers, error))
                return false;
            survival->tries[ordeal]++;
            survival->survived[ordeal] +=
                dv_answers_find_not_finite(claim.answers, suite->n_models) == DV_UNSET &&
                dv_task_get_piece(suite)->judge_again(&claim, DV_UNSET) == DV_FATE_STANDS;
        }
    }
    return true;
}

char *dv_survival_describe(const DvSurvival *survival)
{
    GString *text = g_string_new(NULL);
    if (survival->tries[DV_ORDEAL_JPEG] > 0)
        g_string_append_printf(text,
                               survival->survived[DV_ORDEAL_JPEG] > 0
                                   ? _("Survives JPEG at quality %d\n")
                                   : _("Does not survive JPEG at quality %d\n"),
                               DV_ORDEAL_QUALITY);
    g_string_append_printf(text, _("Survives noise of ±%d in %d of %d tries\n"), DV_ORDEAL_LEVELS,
                           survival->survived[DV_ORDEAL_NOISE], survival->tries[DV_ORDEAL_NOISE]);
    g_string_append_printf(text, _("Survives %d of %d shifts by one pixel"),
                           survival->survived[DV_ORDEAL_SHIFT], survival->tries[DV_ORDEAL_SHIFT]);
    return g_string_free(text, FALSE);
}

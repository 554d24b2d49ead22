#include "improve/resemblance.h"

#include <math.h>

#include "improve/ssim.h"
#include "search/stepper.h"

#define WINDOW 7

/* The search gives up after this many ascents for each input that is wanted. */
#define MOST_TRIES 10

/* Each holds DvLikeness. */
typedef struct {
    GPtrArray *whole, *windowed, *trusted;
} Gallery;

static void gallery_clear(Gallery *gallery)
{
    g_ptr_array_unref(gallery->whole);
    g_ptr_array_unref(gallery->windowed);
    g_ptr_array_unref(gallery->trusted);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Gallery, gallery_clear)

static bool resolve(const DvPollution *pollution, DvChoices choices, int suspect, DvSettings *settings,
                    GError **error)
{
    dv_choices_set(&choices, dv_setting_find("objective"), DV_OBJECTIVE_DEEPXPLORE);
    dv_choices_set(&choices, dv_setting_find("oracle"), DV_ORACLE_DISAGREEMENT);
    dv_choices_set(&choices, dv_setting_find("target"), suspect);
    dv_choices_set(&choices, dv_setting_find("to-class"), pollution->given_class);
    dv_choices_set(&choices, dv_setting_find("stop"), DV_STOP_TARGET);
    return dv_settings_resolve(pollution->suite, &choices, settings, error);
}

static bool fill(Gallery *gallery, const DvPollution *pollution, const DvInquiry *inquiry,
                 const DvRunner *runner, int trusted, int suspect, const DvRunContext *context,
                 GError **error)
{
    const guint wanted = dv_options_get(&inquiry->options, DV_POLLUTION_GENERATED);
    const DvShape shape = runner->suite->input;
    DvSettings settings;
    g_autoptr(DvStepper) stepper =
        resolve(pollution, inquiry->choices, suspect, &settings, error)
            ? dv_stepper_new(runner, 1, context->threads, context->cancellable, error)
            : NULL;
    g_autoptr(DvCoverage) coverage = dv_coverage_new(runner->suite);
    g_autoptr(DvAscent) ascent = dv_ascent_new(runner->suite);
    guint tries = 0;
    for (int i = 0; stepper && i < dv_seeds_count(inquiry->seeds); i++) {
        const bool wants_more = gallery->whole->len < wanted && tries < MOST_TRIES * wanted;
        if (!wants_more && gallery->trusted->len == wanted)
            break;
        if (!dv_run_context_report(context, _("Generating inputs"), (double)gallery->whole->len / wanted,
                                   error) ||
            !dv_ascent_begin_from(ascent, inquiry->seeds, settings.rng_seed, i, 0, error) ||
            !dv_stepper_evaluate(stepper, &ascent, 1, &settings, error))
            return false;
        if (ascent->answers[trusted].class == pollution->given_class && gallery->trusted->len < wanted)
            g_ptr_array_add(gallery->trusted, dv_likeness_new(shape, ascent->seed, 0));
        if (ascent->answers[trusted].class != pollution->true_class || !wants_more)
            continue;
        tries++;
        if (!dv_stepper_move(stepper, &ascent, 1, &settings, coverage, error) ||
            !dv_stepper_finish(stepper, ascent, &settings, coverage, error))
            return false;
        if (ascent->state == DV_ASCENT_FOUND && ascent->answers[trusted].class == pollution->true_class &&
            ascent->answers[suspect].class == pollution->given_class) {
            g_ptr_array_add(gallery->whole, dv_likeness_new(shape, ascent->input, 0));
            g_ptr_array_add(gallery->windowed, dv_likeness_new(shape, ascent->input, WINDOW));
        }
    }
    return stepper != NULL;
}

static void score(DvSuspect *suspect, const Gallery *gallery, DvShape shape, const float *pixels,
                  bool windowed)
{
    g_autoptr(DvLikeness) whole = dv_likeness_new(shape, pixels, 0);
    g_autoptr(DvLikeness) windows = windowed ? dv_likeness_new(shape, pixels, WINDOW) : NULL;
    const double best = dv_likeness_find_best(whole, gallery->whole);
    suspect->scores[DV_SUSPICION_SSIM] = (float)best;
    if (gallery->trusted->len > 0)
        suspect->scores[DV_SUSPICION_CONTRAST] =
            (float)(best - dv_likeness_find_best(whole, gallery->trusted));
    if (windows)
        suspect->scores[DV_SUSPICION_WINDOWED] = (float)dv_likeness_find_best(windows, gallery->windowed);
}

bool dv_resemblance_score(DvPollution *pollution, const DvInquiry *inquiry, const DvRunner *runner,
                          int trusted, int suspect, const DvRunContext *context, GError **error)
{
    const DvShape shape = runner->suite->input;
    const GDestroyNotify free_likeness = (GDestroyNotify)dv_likeness_free;
    g_auto(Gallery) gallery = {g_ptr_array_new_with_free_func(free_likeness),
                               g_ptr_array_new_with_free_func(free_likeness),
                               g_ptr_array_new_with_free_func(free_likeness)};
    if (!fill(&gallery, pollution, inquiry, runner, trusted, suspect, context, error))
        return false;
    pollution->generated = (int)gallery.whole->len;

    g_autofree float *pixels = g_new(float, dv_shape_size(shape));
    for (guint i = 0; pollution->generated > 0 && i < pollution->suspects->len; i++) {
        DvSuspect *one = &g_array_index(pollution->suspects, DvSuspect, i);
        if (one->label != pollution->given_class)
            continue;
        if (!dv_run_context_report(context, _("Comparing the samples"), (double)i / pollution->suspects->len,
                                   error) ||
            !dv_seeds_read(inquiry->data, one->index, pixels, error))
            return false;
        score(one, &gallery, shape, pixels, inquiry->truth || pollution->score == DV_SUSPICION_WINDOWED);
    }
    return true;
}

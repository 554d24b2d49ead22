#include "improve/resemblance.h"

#include "improve/ssim.h"
#include "search/step.h"
#include "settings/audit.h"

#define WINDOW 7

/* The search gives up after this many ascents for each input that is wanted. */
#define MOST_TRIES 10

/* Each holds DvLikeness. */
typedef struct {
    GPtrArray *whole, *windowed, *trusted;
} Gallery;

static bool resolve(const DvInquiry *inquiry, DvMixUp mix_up, DvSettings *settings, GError **error)
{
    DvChoices choices = inquiry->choices;
    dv_choices_set(&choices, dv_setting_find("objective"), DV_OBJECTIVE_DEEPXPLORE);
    dv_choices_set(&choices, dv_setting_find("oracle"), DV_ORACLE_DISAGREEMENT);
    dv_choices_set(&choices, dv_setting_find("target"), mix_up.suspect);
    dv_choices_set(&choices, dv_setting_find("to-class"), mix_up.given_class);
    dv_choices_set(&choices, dv_setting_find("stop"), DV_STOP_TARGET);
    return dv_settings_resolve(inquiry->suite, &choices, settings, error);
}

static bool fill(Gallery *gallery, const DvInquiry *inquiry, DvMixUp mix_up, const DvRunner *runner,
                 const DvRunContext *context, GError **error)
{
    const guint wanted = dv_options_get(&inquiry->options, DV_POLLUTION_GENERATED);
    const DvShape shape = runner->suite->input;
    DvSettings settings;
    g_autoptr(DvStepper) stepper =
        resolve(inquiry, mix_up, &settings, error)
            ? dv_stepper_new(runner, 1, context->threads, context->cancellable, error)
            : NULL;
    g_autoptr(DvCoverage) coverage = dv_coverage_new(runner->suite);
    g_autoptr(DvAscent) ascent = dv_ascent_new(runner->suite);
    guint tries = 0;
    if (stepper)
        dv_audit_note(context->audit, runner->suite, &settings, 0, DV_WORK_ASCENT | DV_WORK_COVERAGE);
    for (int i = 0; stepper && i < dv_seeds_count(inquiry->seeds); i++) {
        const bool wants_more = gallery->whole->len < wanted && tries < MOST_TRIES * wanted;
        if (!wants_more && gallery->trusted->len == wanted)
            break;
        if (!dv_run_context_report(context, _("Generating inputs"), (double)gallery->whole->len / wanted,
                                   error) ||
            !dv_ascent_begin_from(ascent, inquiry->seeds, settings.rng_seed, i, 0, error) ||
            !dv_step_evaluate(stepper, &ascent, 1, &settings, error))
            return false;
        if (ascent->state == DV_ASCENT_NOT_FINITE)
            continue;
        if (ascent->answers[mix_up.trusted].class == mix_up.given_class && gallery->trusted->len < wanted)
            g_ptr_array_add(gallery->trusted, dv_likeness_new(shape, ascent->seed.pixels, 0));
        if (ascent->answers[mix_up.trusted].class != mix_up.true_class || !wants_more)
            continue;
        tries++;
        if (!dv_step_move(stepper, &ascent, 1, &settings, coverage, error) ||
            !dv_step_until_end(stepper, ascent, &settings, coverage, error))
            return false;
        if (ascent->state == DV_ASCENT_FOUND && ascent->answers[mix_up.trusted].class == mix_up.true_class &&
            ascent->answers[mix_up.suspect].class == mix_up.given_class) {
            g_ptr_array_add(gallery->whole, dv_likeness_new(shape, ascent->input.pixels, 0));
            g_ptr_array_add(gallery->windowed, dv_likeness_new(shape, ascent->input.pixels, WINDOW));
        }
    }
    return stepper != NULL;
}

static void score(DvSuspect *suspect, const Gallery *gallery, DvShape shape, const float *pixels,
                  bool windowed)
{
    g_autofree DvLikeness *whole = dv_likeness_new(shape, pixels, 0);
    g_autofree DvLikeness *windows = windowed ? dv_likeness_new(shape, pixels, WINDOW) : NULL;
    const double best = dv_likeness_find_best(whole, gallery->whole);
    suspect->scores[DV_SUSPICION_SSIM] = (float)best;
    if (gallery->trusted->len > 0)
        suspect->scores[DV_SUSPICION_CONTRAST] =
            (float)(best - dv_likeness_find_best(whole, gallery->trusted));
    if (windows)
        suspect->scores[DV_SUSPICION_WINDOWED] = (float)dv_likeness_find_best(windows, gallery->windowed);
}

bool dv_resemblance_score(GArray *suspects, const DvInquiry *inquiry, DvMixUp mix_up, const DvRunner *runner,
                          int *generated, const DvRunContext *context, GError **error)
{
    const DvShape shape = runner->suite->input;
    g_autoptr(GPtrArray) whole = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) windows = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) trusted = g_ptr_array_new_with_free_func(g_free);
    Gallery gallery = {whole, windows, trusted};
    if (!fill(&gallery, inquiry, mix_up, runner, context, error))
        return false;
    *generated = (int)gallery.whole->len;

    const bool windowed =
        inquiry->truth || dv_options_get(&inquiry->options, DV_POLLUTION_SCORE) == DV_SUSPICION_WINDOWED;
    g_autofree float *pixels = g_new(float, dv_shape_size(shape));
    for (guint i = 0; *generated > 0 && i < suspects->len; i++) {
        DvSuspect *one = &g_array_index(suspects, DvSuspect, i);
        if (one->label != mix_up.given_class)
            continue;
        if (!dv_run_context_report(context, _("Comparing the samples"), (double)i / suspects->len, error) ||
            !dv_seeds_read(inquiry->data, one->index, pixels, error))
            return false;
        score(one, &gallery, shape, pixels, windowed);
    }
    return true;
}

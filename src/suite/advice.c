#include "suite/advice.h"

#include <math.h>

/* Training leaves logits some units apart, or some tens. Inputs that are far too large leave hundreds. */
#define HUGE_MARGIN 100
#define FEWEST_TO_JUDGE 3

static bool was_tried(const DvTrialModel *model)
{
    return model->answers[DV_PREPROCESSING_UNIT] || model->answers[DV_PREPROCESSING_NONE];
}

DvEvidence dv_advice_get_evidence(const DvTrial *trial)
{
    int tried = 0;
    for (int k = 0; k < trial->n_originals; k++)
        tried += was_tried(&trial->models[k]);
    return trial->n_labelled > 0 ? DV_EVIDENCE_ACCURACY
           : tried > 1           ? DV_EVIDENCE_AGREEMENT
                                 : DV_EVIDENCE_CONFIDENCE;
}

static int count_judged(const DvTrial *trial)
{
    return trial->n_labelled > 0 ? trial->n_labelled : trial->count;
}

char *dv_advice_describe_evidence(const DvTrial *trial)
{
    const int count = count_judged(trial);
    const DvEvidence evidence = dv_advice_get_evidence(trial);
    if (trial->regress && evidence == DV_EVIDENCE_CONFIDENCE)
        return g_strdup(_("Values alone cannot tell which is right: true ones would"));
    if (trial->regress && evidence == DV_EVIDENCE_ACCURACY)
        return g_strdup_printf(ngettext("Within the gap of the true value, on %d seed",
                                        "Within the gap of the true value, on %d seeds", count),
                               count);
    return g_strdup_printf(
        evidence == DV_EVIDENCE_ACCURACY ? ngettext("Accuracy on %d seed", "Accuracy on %d seeds", count)
        : evidence == DV_EVIDENCE_AGREEMENT
            ? ngettext("Agreement with the others on %d seed", "Agreement with the others on %d seeds", count)
            : ngettext("Confidence on %d seed, which is only a hint: labels would tell more",
                       "Mean confidence on %d seeds, which is only a hint: labels would tell more", count),
        count);
}

static double measure_agreement(const DvTrial *trial, const DvTrialModel *model, const DvAnswer *answers)
{
    int same = 0;
    int pairs = 0;
    for (const DvTrialModel *other = trial->models; other < trial->models + trial->n_originals; other++)
        for (int i = 0; other != model && was_tried(other) && i < trial->count; i++, pairs++)
            same += dv_trial_agree(trial, other->answers[other->chosen][i], answers[i]);
    return (double)same / MAX(pairs, 1);
}

static double measure(const DvTrial *trial, const DvTrialModel *model, DvPreprocessing which,
                      DvEvidence evidence)
{
    const DvAnswer *answers = model->answers[which];
    if (evidence == DV_EVIDENCE_AGREEMENT)
        return measure_agreement(trial, model, answers);
    double sum = 0;
    DvAnswer label;
    for (int i = 0; i < trial->count; i++)
        sum += evidence == DV_EVIDENCE_ACCURACY ? (double)(dv_trial_get_label(trial, i, &label) &&
                                                           dv_trial_agree(trial, answers[i], label))
                                                : answers[i].confidence;
    return sum / (evidence == DV_EVIDENCE_ACCURACY ? trial->n_labelled : trial->count);
}

double dv_advice_score(const DvTrial *trial, const DvTrialModel *model, DvPreprocessing which)
{
    return measure(trial, model, which, dv_advice_get_evidence(trial));
}

bool dv_advice_is_constant(const DvTrial *trial, const DvTrialModel *model, DvPreprocessing which)
{
    const DvAnswer *answers = model->answers[which];
    bool is_right = trial->n_labelled > 0;
    for (int i = 0; i < trial->count; i++) {
        DvAnswer label;
        if (answers[i].class != answers[0].class || answers[i].value != answers[0].value)
            return false;
        is_right &= !dv_trial_get_label(trial, i, &label) || dv_trial_agree(trial, label, answers[0]);
    }
    return trial->count >= FEWEST_TO_JUDGE && !is_right;
}

static bool is_saturated(const DvTrial *trial, const DvTrialModel *model, DvPreprocessing which)
{
    int huge = 0;
    for (int i = 0; i < trial->count; i++)
        huge += !(model->answers[which][i].margin < HUGE_MARGIN);
    return 2 * huge > trial->count;
}

/* Two constant models agree, and a saturated one is sure of itself. Neither may win by that. */
static double rate(const DvTrial *trial, const DvTrialModel *model, DvPreprocessing which,
                   DvEvidence evidence)
{
    const double saturation = evidence == DV_EVIDENCE_CONFIDENCE ? 1 : 0.1;
    return measure(trial, model, which, evidence) - 2 * dv_advice_is_constant(trial, model, which) -
           saturation * is_saturated(trial, model, which);
}

/* A lead that chance could give counts for nothing: a seed, or two in a hundred. */
static double get_clear_lead(const DvTrial *trial, DvEvidence evidence)
{
    return evidence == DV_EVIDENCE_CONFIDENCE ? 0.05 : MAX(0.02, 1.0 / count_judged(trial)) + 1e-9;
}

/* Of those that do about as well as the best, the one whose answers are the surest without being saturated;
 * or, where even that is close, the likeliest. */
static DvPreprocessing find_best(const DvTrial *trial, const DvTrialModel *model, DvEvidence evidence)
{
    double top = -INFINITY;
    for (DvPreprocessing which = 0; which < DV_PREPROCESSING_CUSTOM; which++)
        top = model->answers[which] ? MAX(top, rate(trial, model, which, evidence)) : top;
    DvPreprocessing best = DV_PREPROCESSING_CUSTOM;
    const double lead = get_clear_lead(trial, DV_EVIDENCE_CONFIDENCE);
    for (DvPreprocessing which = 0; which < DV_PREPROCESSING_CUSTOM; which++)
        if (model->answers[which] &&
            rate(trial, model, which, evidence) >= top - get_clear_lead(trial, evidence) &&
            (best == DV_PREPROCESSING_CUSTOM || rate(trial, model, which, DV_EVIDENCE_CONFIDENCE) >
                                                    rate(trial, model, best, DV_EVIDENCE_CONFIDENCE) + lead))
            best = which;
    return best;
}

static DvEvidence get_own_evidence(const DvTrial *trial)
{
    return trial->n_labelled > 0 ? DV_EVIDENCE_ACCURACY : DV_EVIDENCE_CONFIDENCE;
}

double dv_advice_rate_alone(const DvTrial *trial, const DvTrialModel *model)
{
    return rate(trial, model, find_best(trial, model, get_own_evidence(trial)), get_own_evidence(trial));
}

void dv_advice_choose(DvTrial *trial, const DvDraft *draft)
{
    /* Agreement depends on the others' choices, so each is first chosen alone. */
    for (int round = 0; round < 3; round++) {
        for (int k = 0; k < trial->n_originals; k++) {
            DvTrialModel *model = &trial->models[k];
            if (draft->models[k].is_chosen)
                model->chosen = draft->models[k].preprocessing;
            else if (was_tried(model))
                model->chosen = find_best(
                    trial, model, round == 0 ? get_own_evidence(trial) : dv_advice_get_evidence(trial));
        }
    }
    trial->models[trial->n_originals].chosen = trial->models[0].chosen;
}

char *dv_advice_warn(const DvTrial *trial, const DvTrialModel *model)
{
    if (!was_tried(model))
        return NULL;
    const DvEvidence evidence = dv_advice_get_evidence(trial);
    const DvPreprocessing best = find_best(trial, model, evidence);
    const double score = dv_advice_score(trial, model, model->chosen);
    g_autofree char *says = dv_trial_name_answer(trial, model->answers[model->chosen][0]);
    if (dv_advice_is_constant(trial, model, model->chosen))
        return g_strdup_printf(
            _("It says %s for every seed. Check its preprocessing, and that these are seeds for it."), says);
    if (is_saturated(trial, model, model->chosen))
        return g_strdup(
            _("Its scores are huge, as they are when a model gets larger values than it was trained on."));
    if (evidence == DV_EVIDENCE_CONFIDENCE)
        return NULL;
    if (dv_advice_score(trial, model, best) > score + get_clear_lead(trial, evidence) &&
        model < trial->models + trial->n_originals)
        return g_strdup_printf(_("It does better with %s."), dv_preprocessing_get_label(best));
    if (score >= 0.5)
        return NULL;
    return g_strdup(
        evidence == DV_EVIDENCE_ACCURACY
            ? _("It is wrong on most seeds. Check its preprocessing and the order of the classes.")
            : _("It differs from the others on most seeds. Check its preprocessing."));
}

bool dv_advice_is_as_good(const DvTrial *trial, const DvTrialModel *model, DvPreprocessing which)
{
    const DvEvidence evidence = dv_advice_get_evidence(trial);
    return which != model->chosen && model->answers[which] &&
           rate(trial, model, which, evidence) >=
               rate(trial, model, model->chosen, evidence) - get_clear_lead(trial, evidence);
}

char *dv_advice_describe_doubt(const DvTrial *trial, const DvTrialModel *model)
{
    g_autoptr(GString) others = g_string_new(NULL);
    for (DvPreprocessing which = 0; which < DV_PREPROCESSING_CUSTOM; which++)
        if (dv_advice_is_as_good(trial, model, which))
            g_string_append_printf(others, "%s%s", others->len ? ", " : "",
                                   dv_preprocessing_get_label(which));
    if (others->len > 0)
        return g_strdup_printf(_("These seeds cannot rule out %s. Choose what it was trained with."),
                               others->str);
    return trial->features && model->chosen != DV_PREPROCESSING_NONE
               ? g_strdup(_("The scaling comes from this file. It is exact only if the model was trained on "
                            "these rows."))
               : NULL;
}

char *dv_advice_describe_model(const DvTrial *trial, const DvTrialModel *model)
{
    const char *layout = model->layout == DV_LAYOUT_NCHW   ? "NCHW"
                         : model->layout == DV_LAYOUT_NHWC ? "NHWC"
                         : trial->input.channels == 1      ? _("flat")
                         : model->planar                   ? _("flat, as CHW")
                                                           : _("flat, as HWC");
    g_autofree char *input = trial->features
                                 ? g_strdup_printf(_("%d features"), trial->features->count)
                                 : g_strdup_printf("%d×%d×%d, %s", trial->input.width, trial->input.height,
                                                   trial->input.channels, layout);
    g_autofree char *output =
        trial->regress ? g_strdup(_("a value")) : g_strdup_printf(_("%d classes"), model->n_classes);
    g_autofree char *facts =
        g_strdup_printf(_("%s, %s, %'.0f weights"), input, output, (double)model->n_parameters);
    g_autofree char *recipe = model->architecture ? g_filename_display_basename(model->architecture) : NULL;
    return recipe ? g_strdup_printf(_("%s, by the recipe %s"), facts, recipe) : g_steal_pointer(&facts);
}

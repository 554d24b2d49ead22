#include "assistant/advice.h"

#include <math.h>

#include "seeds/wordnet.h"

/* Training leaves logits some units apart, or some tens. Inputs that are far too large leave hundreds. */
#define HUGE_MARGIN 100
#define FEWEST_TO_JUDGE 3

/* Inputs that are far too small move a model's margin by less than this from seed to seed. */
#define LEAST_RESPONSE 1

/* One photo can have half the contrast of another, so a few of them tell less than many. */
#define CLEAR_FIT 0.05
#define CLEAR_FIT_OF_ONE 0.2

/* Photos under the right preprocessing fit to about 0.8. */
#define LOOSE_FIT 0.7

static bool was_tried(const DvProbedModel *model)
{
    return model->answers[DV_PREPROCESSING_UNIT] || model->answers[DV_PREPROCESSING_NONE] ||
           model->answers[DV_PREPROCESSING_CONFIG];
}

DvEvidence dv_advice_get_common_evidence(const DvPreprocessingProbe *probe)
{
    int tried = 0;
    for (int k = 0; k < probe->n_originals; k++)
        tried += was_tried(&probe->models[k]);
    return probe->n_labelled > 0 ? DV_EVIDENCE_ACCURACY
           : tried > 1           ? DV_EVIDENCE_AGREEMENT
                                 : DV_EVIDENCE_NONE;
}

DvEvidence dv_advice_get_evidence(const DvPreprocessingProbe *probe, const DvProbedModel *model)
{
    return probe->n_labelled == 0 && model->has_fits ? DV_EVIDENCE_NORM
                                                     : dv_advice_get_common_evidence(probe);
}

static int count_judged(const DvPreprocessingProbe *probe)
{
    return probe->n_labelled > 0 ? probe->n_labelled : probe->count;
}

char *dv_advice_describe_evidence(const DvPreprocessingProbe *probe, const DvProbedModel *model)
{
    const int count = count_judged(probe);
    switch (dv_advice_get_evidence(probe, model)) {
    case DV_EVIDENCE_ACCURACY:
        return g_strdup_printf(probe->regress
                                   ? ngettext("Within the gap of the true value, on %d seed",
                                              "Within the gap of the true value, on %d seeds", count)
                                   : ngettext("Accuracy on %d seed", "Accuracy on %d seeds", count),
                               count);
    case DV_EVIDENCE_NORM:
        return g_strdup_printf(ngettext("Fit of %d seed to the first batch norm",
                                        "Fit of %d seeds to the first batch norm", count),
                               count);
    case DV_EVIDENCE_AGREEMENT:
        return g_strdup_printf(
            ngettext("Agreement with the others on %d seed", "Agreement with the others on %d seeds", count),
            count);
    default:
        return g_strdup(model->has_config ? _("Its config files state the preprocessing")
                                          : _("Without labels, nothing shows which is right"));
    }
}

static double measure_agreement(const DvPreprocessingProbe *probe, const DvProbedModel *model,
                                const DvAnswer *answers)
{
    int same = 0;
    int pairs = 0;
    for (const DvProbedModel *other = probe->models; other < probe->models + probe->n_originals; other++)
        for (int i = 0; other != model && was_tried(other) && i < probe->count; i++, pairs++)
            same += dv_probe_agree(probe, other->answers[other->chosen][i], answers[i]);
    return (double)same / MAX(pairs, 1);
}

double dv_advice_score(const DvPreprocessingProbe *probe, const DvProbedModel *model, DvPreprocessing which,
                       DvEvidence evidence)
{
    const DvAnswer *answers = model->answers[which];
    if (evidence == DV_EVIDENCE_NORM)
        return model->fits[which];
    if (evidence == DV_EVIDENCE_AGREEMENT)
        return measure_agreement(probe, model, answers);
    double sum = 0;
    DvAnswer label;
    for (int i = 0; i < probe->count; i++)
        sum += evidence == DV_EVIDENCE_ACCURACY ? (double)(dv_probe_get_label(probe, i, &label) &&
                                                           dv_probe_agree(probe, answers[i], label))
                                                : answers[i].confidence;
    return sum / (evidence == DV_EVIDENCE_ACCURACY ? probe->n_labelled : probe->count);
}

bool dv_advice_is_constant(const DvPreprocessingProbe *probe, const DvProbedModel *model,
                           DvPreprocessing which)
{
    const DvAnswer *answers = model->answers[which];
    bool is_right = probe->n_labelled > 0;
    for (int i = 0; i < probe->count; i++) {
        DvAnswer label;
        if (answers[i].class != answers[0].class || answers[i].value != answers[0].value)
            return false;
        is_right &= !dv_probe_get_label(probe, i, &label) || dv_probe_agree(probe, label, answers[0]);
    }
    return probe->count >= FEWEST_TO_JUDGE && !is_right;
}

static bool is_saturated(const DvPreprocessingProbe *probe, const DvProbedModel *model, DvPreprocessing which)
{
    int huge = 0;
    for (int i = 0; i < probe->count; i++)
        huge += !(model->answers[which][i].margin < HUGE_MARGIN);
    return 2 * huge > probe->count;
}

/* Seeds without labels may nearly all be of one class. A model that sees them is at least surer of some. */
static bool is_blind(const DvPreprocessingProbe *probe, const DvProbedModel *model, DvPreprocessing which)
{
    const DvAnswer *answers = model->answers[which];
    float least = INFINITY;
    float most = -INFINITY;
    int commonest = 0;
    for (int i = 0; i < probe->count; i++) {
        int alike = 0;
        for (int j = i; j < probe->count; j++)
            alike += answers[j].class == answers[i].class && answers[j].value == answers[i].value;
        commonest = MAX(commonest, alike);
        least = MIN(least, answers[i].margin);
        most = MAX(most, answers[i].margin);
    }
    return commonest >= MAX(FEWEST_TO_JUDGE, 0.75 * probe->count) && !(most - least > LEAST_RESPONSE);
}

/* Two constant models agree, and one is right on the commonest class. Neither may win by that. */
static double rate(const DvPreprocessingProbe *probe, const DvProbedModel *model, DvPreprocessing which,
                   DvEvidence evidence)
{
    if (evidence == DV_EVIDENCE_NONE)
        return -2 * is_blind(probe, model, which) - is_saturated(probe, model, which);
    const double score = dv_advice_score(probe, model, which, evidence);
    return evidence == DV_EVIDENCE_NORM ? score
                                        : score - 2 * dv_advice_is_constant(probe, model, which) -
                                              0.1 * is_saturated(probe, model, which);
}

/* A lead that chance could give counts for nothing: a seed, or two in a hundred. */
static double get_clear_lead(const DvPreprocessingProbe *probe, DvEvidence evidence)
{
    if (evidence == DV_EVIDENCE_NORM)
        return CLEAR_FIT + (CLEAR_FIT_OF_ONE - CLEAR_FIT) / sqrt(probe->count);
    return evidence == DV_EVIDENCE_NONE ? 0 : MAX(0.02, 1.0 / count_judged(probe)) + 1e-9;
}

static bool is_likelier(const DvPreprocessingProbe *probe, const DvProbedModel *model, DvPreprocessing which,
                        DvPreprocessing earlier)
{
    if (model->has_fits)
        return model->fits[which] > model->fits[earlier];
    return which == DV_PREPROCESSING_IMAGENET && probe->n_classes == DV_IMAGENET_CLASSES;
}

/* Of those that do about as well as the best, the one that fits the batch norm best, or else the most usual.
 */
static DvPreprocessing find_best(const DvPreprocessingProbe *probe, const DvProbedModel *model,
                                 DvEvidence evidence)
{
    double top = -INFINITY;
    for (DvPreprocessing which = 0; which < DV_PREPROCESSING_CUSTOM; which++)
        top = model->answers[which] ? MAX(top, rate(probe, model, which, evidence)) : top;
    DvPreprocessing best = DV_PREPROCESSING_CUSTOM;
    for (DvPreprocessing which = 0; which < DV_PREPROCESSING_CUSTOM; which++)
        if (model->answers[which] &&
            rate(probe, model, which, evidence) >= top - get_clear_lead(probe, evidence) &&
            (best == DV_PREPROCESSING_CUSTOM || is_likelier(probe, model, which, best)))
            best = which;
    return best;
}

static DvEvidence get_own_evidence(const DvPreprocessingProbe *probe, const DvProbedModel *model)
{
    const DvEvidence evidence = dv_advice_get_evidence(probe, model);
    return evidence == DV_EVIDENCE_AGREEMENT ? DV_EVIDENCE_NONE : evidence;
}

double dv_advice_rate_alone(const DvPreprocessingProbe *probe, const DvProbedModel *model)
{
    const DvEvidence evidence = get_own_evidence(probe, model);
    return dv_advice_score(probe, model, find_best(probe, model, evidence), evidence);
}

void dv_advice_choose(DvPreprocessingProbe *probe, const DvDraft *draft)
{
    /* Agreement depends on the others' choices, so each is first chosen alone. */
    for (int round = 0; round < 3; round++) {
        for (int k = 0; k < probe->n_originals; k++) {
            DvProbedModel *model = &probe->models[k];
            model->is_given = draft->models[k].is_chosen;
            if (model->is_given)
                model->chosen = draft->models[k].preprocessing;
            else if (model->has_config)
                model->chosen = DV_PREPROCESSING_CONFIG;
            else if (was_tried(model))
                model->chosen = find_best(probe, model,
                                          round == 0 ? get_own_evidence(probe, model)
                                                     : dv_advice_get_evidence(probe, model));
        }
    }
    probe->models[probe->n_originals].chosen = probe->models[0].chosen;
}

char *dv_advice_warn(const DvPreprocessingProbe *probe, const DvProbedModel *model)
{
    if (!was_tried(model))
        return NULL;
    const DvEvidence evidence = dv_advice_get_evidence(probe, model);
    const DvEvidence common = dv_advice_get_common_evidence(probe);
    const DvPreprocessing best = find_best(probe, model, evidence);
    const double score = dv_advice_score(probe, model, model->chosen, evidence);
    g_autofree char *says = dv_probe_name_answer(probe, model->answers[model->chosen][0]);
    if (dv_advice_is_constant(probe, model, model->chosen))
        return g_strdup_printf(
            _("It says %s for every seed. Check its preprocessing, and that these are seeds for it."), says);
    if (is_saturated(probe, model, model->chosen))
        return g_strdup(
            _("Its scores are huge, as they are when a model gets larger values than it was trained on."));
    if (evidence == DV_EVIDENCE_NONE)
        return NULL;
    if (dv_advice_score(probe, model, best, evidence) > score + get_clear_lead(probe, evidence) &&
        model < probe->models + probe->n_originals)
        return g_strdup_printf(_("It does better with %s."), dv_preprocessing_get_label(best));
    if (common == DV_EVIDENCE_NONE || dv_advice_score(probe, model, model->chosen, common) >= 0.5)
        return NULL;
    return g_strdup(
        common == DV_EVIDENCE_ACCURACY
            ? _("It is wrong on most seeds. Check its preprocessing and the order of the classes.")
            : _("It differs from the others on most seeds. Check its preprocessing."));
}

bool dv_advice_is_as_good(const DvPreprocessingProbe *probe, const DvProbedModel *model,
                          DvPreprocessing which)
{
    const DvEvidence evidence = dv_advice_get_evidence(probe, model);
    return which != model->chosen && model->answers[which] &&
           rate(probe, model, which, evidence) >=
               rate(probe, model, model->chosen, evidence) - get_clear_lead(probe, evidence);
}

char *dv_advice_describe_doubt(const DvPreprocessingProbe *probe, const DvProbedModel *model)
{
    if (model->has_config)
        return NULL;
    g_autoptr(GString) others = g_string_new(NULL);
    for (DvPreprocessing which = 0; !model->is_given && which < DV_PREPROCESSING_CUSTOM; which++)
        if (dv_advice_is_as_good(probe, model, which))
            g_string_append_printf(others, "%s%s", others->len ? ", " : "",
                                   dv_preprocessing_get_label(which));
    if (!model->is_given && was_tried(model) && dv_advice_get_evidence(probe, model) == DV_EVIDENCE_NONE)
        return g_strdup_printf(
            _("%s is only a guess, since these seeds cannot tell. Choose what it was trained "
              "with, or add labels."),
            dv_preprocessing_get_label(model->chosen));
    if (!model->is_given && dv_advice_get_evidence(probe, model) == DV_EVIDENCE_NORM &&
        model->fits[model->chosen] < LOOSE_FIT)
        return g_strdup_printf(
            _("%s is only a guess, since no usual kind makes these seeds like its training data. "
              "Choose what it was trained with, or add labels."),
            dv_preprocessing_get_label(model->chosen));
    if (others->len > 0)
        return g_strdup_printf(_("These seeds cannot rule out %s. Choose what it was trained with."),
                               others->str);
    return probe->features && model->chosen != DV_PREPROCESSING_NONE
               ? g_strdup(_("The scaling comes from this file. It is exact only if the model was trained on "
                            "these rows."))
               : NULL;
}

char *dv_advice_describe_model(const DvPreprocessingProbe *probe, const DvProbedModel *model)
{
    const char *layout = model->layout == DV_LAYOUT_NCHW   ? "NCHW"
                         : model->layout == DV_LAYOUT_NHWC ? "NHWC"
                         : probe->input.channels == 1      ? _("flat")
                         : model->planar                   ? _("flat, as CHW")
                                                           : _("flat, as HWC");
    const DvAdaptation *adaptation = &model->adaptation;
    const DvShape size = adaptation->resizes ? model->size : probe->input;
    g_autofree char *input =
        probe->features ? g_strdup_printf(_("%d features"), probe->features->count)
                        : g_strdup_printf("%d×%d×%d, %s", size.width, size.height, size.channels, layout);
    g_autofree char *output =
        probe->regress ? g_strdup(_("a value"))
        : probe->tags  ? g_strdup_printf(ngettext("%d tag", "%d tags", model->n_classes), model->n_classes)
        : adaptation->has_background ? g_strdup_printf(_("%d classes without its background (class %d)"),
                                                       model->n_classes, adaptation->background)
                                     : g_strdup_printf(_("%d classes"), model->n_classes);
    g_autofree char *facts =
        g_strdup_printf(_("%s, %s, %'.0f weights"), input, output, (double)model->n_parameters);
    g_autofree char *recipe = model->architecture ? g_filename_display_basename(model->architecture) : NULL;
    g_autofree char *whole =
        recipe ? g_strdup_printf(_("%s, by the recipe %s"), facts, recipe) : g_steal_pointer(&facts);
    if (!adaptation->resizes)
        return g_steal_pointer(&whole);
    if (adaptation->share == 1)
        return g_strdup_printf(_("%s. Its input is scaled from the suite's %d×%d pixels"), whole,
                               probe->input.width, probe->input.height);
    return g_strdup_printf(_("%s. It is shown the middle %.0f×%.0f of the suite's %d×%d pixels"), whole,
                           adaptation->share * probe->input.width, adaptation->share * probe->input.height,
                           probe->input.width, probe->input.height);
}

void dv_advice_give_warnings(const DvPreprocessingProbe *probe)
{
    for (guint i = 0; probe->columns && i < probe->columns->len; i++) {
        g_autofree char *doubt = dv_column_describe_doubt(&g_array_index(probe->columns, DvColumn, i));
        if (doubt)
            dv_warn("%s", doubt);
    }
    for (const DvProbedModel *model = probe->models; model < probe->models + probe->n_models; model++) {
        g_autofree char *warning = dv_advice_warn(probe, model);
        g_autofree char *doubt =
            model < probe->models + probe->n_originals ? dv_advice_describe_doubt(probe, model) : NULL;
        if (warning)
            dv_warn("%s: %s", model->name, warning);
        if (doubt)
            dv_warn("%s: %s", model->name, doubt);
    }
}

#include "compare/verdict.h"

#include "findings/shards.h"

const char *const dv_conclusion_names[] = {"pass", "fail", "inconclusive"};

typedef struct {
    const DvComparison *of;
    GPtrArray *failed, *held, *doubts;
} Weighing;

/* With too few seeds, a share counts as over its limit only if its whole interval is. */
static bool is_over(const Weighing *weighing, int count, int total, double limit)
{
    const DvEstimate share = dv_estimate_share(count, total);
    return (weighing->of->seeds >= weighing->of->limits.least_seeds ? share.value : share.low) > limit;
}

static void weigh_finite(const Weighing *weighing)
{
    for (int k = 0; k < 2; k++)
        if (weighing->of->not_finite[k] > 0)
            g_ptr_array_add(weighing->failed,
                            g_strdup_printf(_("%s gives NaN or infinity on or near %d of the %d seeds."),
                                            dv_comparison_name(weighing->of, k), weighing->of->not_finite[k],
                                            weighing->of->seeds));
}

static void weigh_accuracy(const Weighing *weighing)
{
    const DvScorecard *card = &weighing->of->accuracy;
    if (card->labelled == 0)
        return;
    const double p = dv_scorecard_test(card, DV_CANDIDATE);
    const bool fails = p < weighing->of->limits.significance;
    g_ptr_array_add(fails ? weighing->failed : weighing->held,
                    g_strdup_printf(fails ? _("The candidate's accuracy is significantly lower: %.1f%% "
                                              "against the reference's %.1f%% (p = %.2g).")
                                          : _("The candidate's accuracy is not significantly lower: %.1f%% "
                                              "against the reference's %.1f%% (p = %.2g)."),
                                    100.0 * card->right[DV_CANDIDATE] / card->labelled,
                                    100.0 * card->right[DV_REFERENCE] / card->labelled, p));
}

static void weigh_agreement(const Weighing *weighing)
{
    const DvComparison *of = weighing->of;
    if (of->sure == 0) {
        g_ptr_array_add(weighing->doubts,
                        g_strdup_printf(_("The reference is sure of none of the seeds, by a lead of %g. "
                                          "Check the preprocessing, or lower --sure-margin."),
                                        of->limits.sure_margin));
        return;
    }
    g_ptr_array_add(is_over(weighing, of->sure_disagreed, of->sure, of->limits.disagreement)
                        ? weighing->failed
                        : weighing->held,
                    g_strdup_printf(_("The models disagree on %d of the %d unchanged seeds that the "
                                      "reference is sure of. That is %.1f%%, and the limit is %g%%."),
                                    of->sure_disagreed, of->sure, 100.0 * of->sure_disagreed / of->sure,
                                    100 * of->limits.disagreement));
}

static void weigh_depth(const Weighing *weighing)
{
    const DvComparison *of = weighing->of;
    if (of->agreed > 0)
        g_ptr_array_add(is_over(weighing, of->deep, of->agreed, of->limits.deep_share) ? weighing->failed
                                                                                       : weighing->held,
                        g_strdup_printf(_("A split of depth %g or more lies near %d of the %d seeds that "
                                          "were searched. That is %.1f%%, and the limit is %g%%."),
                                        of->limits.depth, of->deep, of->agreed, 100.0 * of->deep / of->agreed,
                                        100 * of->limits.deep_share));
}

static void weigh_sample(const Weighing *weighing)
{
    const DvComparison *of = weighing->of;
    if (of->agreed < of->limits.least_seeds)
        g_ptr_array_add(weighing->doubts,
                        g_strdup_printf(_("Only %d of the %d seeds could be searched, and a pass needs %d."),
                                        of->agreed, of->seeds, of->limits.least_seeds));
    if (of->run->choices.values.shard_count > 1 || dv_shards_are_missing(of->run))
        g_ptr_array_add(weighing->doubts,
                        g_strdup(_("These are not all the shards. Join them all with “merge”, and give that "
                                   "folder to “compare --resume”.")));
}

static void add_caveats(const DvComparison *of, GPtrArray *reasons)
{
    g_ptr_array_add(
        reasons, g_strdup(_("A pass does not prove that the models agree everywhere. It says nothing of "
                            "inputs unlike these seeds, "
                            "or of mistakes that both make, and a longer search may find deeper splits.")));
    if (of->suite->models[DV_CANDIDATE].is_runtime_only)
        g_ptr_array_add(reasons, g_strdup(_("Without the candidate's gradient the search is much weaker, so "
                                            "deep splits may well have been missed.")));
}

DvVerdict dv_verdict_reach(const DvComparison *comparison)
{
    g_autoptr(GPtrArray) failed = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) doubts = g_ptr_array_new_with_free_func(g_free);
    const Weighing weighing = {comparison, failed, held, doubts};
    weigh_finite(&weighing);
    weigh_accuracy(&weighing);
    weigh_agreement(&weighing);
    weigh_depth(&weighing);
    weigh_sample(&weighing);
    add_caveats(comparison, held);
    if (failed->len > 0 && comparison->first_departure != DV_UNSET)
        g_ptr_array_add(failed, dv_layer_pair_describe_departure(&g_array_index(
                                    comparison->layers, DvLayerPair, comparison->first_departure)));

    const char *candidate = dv_comparison_name(comparison, DV_CANDIDATE);
    const char *reference = dv_comparison_name(comparison, DV_REFERENCE);
    if (failed->len > 0)
        return (DvVerdict){DV_CONCLUDES_FAIL,
                           g_strdup_printf(_("Fail: %s does not behave like %s"), candidate, reference),
                           g_steal_pointer(&failed)};
    if (doubts->len > 0)
        return (DvVerdict){DV_CONCLUDES_NOTHING,
                           g_strdup_printf(_("Inconclusive: this is too little to judge %s against %s"),
                                           candidate, reference),
                           g_steal_pointer(&doubts)};
    return (DvVerdict){
        DV_CONCLUDES_PASS,
        g_strdup_printf(_("Pass: %s behaves like %s on and near these seeds"), candidate, reference),
        g_steal_pointer(&held)};
}

void dv_verdict_clear(DvVerdict *verdict)
{
    g_clear_pointer(&verdict->headline, g_free);
    g_clear_pointer(&verdict->reasons, g_ptr_array_unref);
}

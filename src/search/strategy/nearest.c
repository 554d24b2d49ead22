/* `--strategy nearest`: the smallest change that makes a finding. How it is sought depends on the constraint.
 */
#include "search/constraint/constraint.h"
#include "search/strategy/plan.h"
#include "search/strategy/race.h"
#include "search/strategy/scan.h"

static bool scans(const DvSettings *settings)
{
    return dv_constraint_get_chosen(settings)->slide != NULL;
}

static void wrap(DvStrategy *strategy, const DvSettings *settings)
{
    dv_plan_take_over(strategy, scans(settings) ? dv_scan_strategy : dv_race_strategy);
    strategy->invitation = N_("Press Play to seek the smallest change that makes a finding.");
}

/* Each model has lanes of its own. It takes more where every step needs all the models, or where edits come
 * whole, and features are cheap to look at. */
static void set_defaults(DvSettings *defaults, const DvSettings *chosen, const DvSuite *suite)
{
    const bool needs_all = scans(chosen) || suite->task.regress || chosen->margin > 0 ||
                           chosen->oracle != DV_ORACLE_DISAGREEMENT || chosen->stop != DV_STOP_ANY;
    dv_plan_set_defaults(defaults, chosen, suite);
    const int usual = needs_all ? 40 * MAX(suite->n_models, 2) : 20 + 10 * MAX(suite->n_models, 3);
    defaults->passes =
        usual * (suite->features                                                            ? 4
                 : chosen->norm == DV_NORM_L0 || dv_constraint_get_chosen(chosen)->is_rough ? 2
                                                                                            : 1);
}

const DvStrategyWrapper dv_nearest_strategy = {
    .piece = {.reads = DV_NAMES("norm"),
              .ignores =
                  DV_NAMES(DV_PLAN_IGNORES, "step", "additions", "max-steps if constraint!=dirt",
                           "dirt-placement", "light-rule", "to-class if constraint=light only-to-class=off",
                           "rival if constraint=light only-to-class=off"),
              .set_defaults = set_defaults,
              .check_fit = dv_plan_check_fit},
    .wrap = wrap,
};

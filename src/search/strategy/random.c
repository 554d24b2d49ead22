/* `--baseline random`: every step goes in a new random direction. */
#include "search/strategy/baseline.h"

static char *narrate(const DvAscent *ascent)
{
    return g_strdup(_("A random step, without any gradient."));
}

static void wrap(DvStrategy *strategy, const DvSettings *settings)
{
    dv_baseline_wrap(strategy);
    strategy->redirect = dv_baseline_roll_dice;
    strategy->narrate = narrate;
}

const DvStrategyWrapper dv_random_baseline = {.wrap = wrap};

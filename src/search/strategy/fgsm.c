/* `--baseline fgsm`: the gradient of the target's loss is taken once, and every step follows its signs. */
#include "search/strategy/baseline.h"

/* That gradient. */
static const DvBlockKind kind = {.slot = DV_SLOT_BASELINE};

static void add_loss(const DvStepArgs *step, DvTermList *list)
{
    const DvAscent *ascent = step->ascent;
    if (!dv_blocks_peek(ascent->blocks, &kind) && dv_ascent_pushes(ascent, step->settings, list->model))
        dv_task_get_piece(ascent->suite)->add_loss(step, list);
}

static void keep_direction(const DvStepArgs *step)
{
    const gsize bytes = sizeof(float) * step->size;
    const float *first = dv_blocks_peek(step->ascent->blocks, &kind);
    if (first)
        memcpy(step->gradient, first, bytes);
    else
        memcpy(dv_blocks_get(step->ascent->blocks, &kind, bytes), step->gradient, bytes);
}

static char *narrate(const DvAscent *ascent)
{
    return g_strdup(_("FGSM: further along the signs of one gradient."));
}

static void wrap(DvStrategy *strategy, const DvSettings *settings)
{
    dv_baseline_wrap(strategy);
    strategy->add_difference = add_loss;
    strategy->redirect = keep_direction;
    strategy->by_sign = true;
    strategy->narrate = narrate;
    strategy->objective_sentence =
        N_("FGSM raises the pushed model's loss. It takes the gradient at its first step only.");
}

const DvStrategyWrapper dv_fgsm_baseline = {.piece.ignores = DV_NAMES("gradient if constraint!=light"),
                                            .wrap = wrap};

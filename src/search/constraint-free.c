/* `free`: any value may change, within the feasible set. */
#include "search/constraint-rules.h"

static DvMove move(const DvStepArgs *stride)
{
    return dv_stride_follow(stride, (DvRect){0, 0, stride->shape.width, stride->shape.height});
}

static bool check(const DvClaim *claim, GError **error)
{
    g_auto(DvFeasibleSet) fence = dv_feasible_set_make(claim->settings, claim->shape);
    return dv_feasible_set_check(&fence, claim->shape, claim->seed, claim->input, error);
}

const DvConstraintRules dv_free_rules = {.move = move, .check = check};

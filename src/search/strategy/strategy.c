#include "search/strategy/strategy.h"

const DvBaselinePiece dv_no_baseline = {0};

const DvPiece *const dv_objective_pieces[] = {DV_OBJECTIVES(DV_ROW_PIECE) NULL};
const DvPiece *const dv_baseline_pieces[] = {DV_BASELINES(DV_ROW_PIECE) NULL};

DvStrategy dv_strategy_get(const DvSettings *settings)
{
    DvStrategy strategy = *(const DvStrategy *)dv_objective_pieces[settings->objective];
    const DvBaselinePiece *baseline = (const DvBaselinePiece *)dv_baseline_pieces[settings->baseline];
    if (baseline->wrap)
        baseline->wrap(&strategy);
    return strategy;
}

#include "search/strategy/strategy.h"

const DvStrategyWrapper dv_no_wrapper = {0};

const DvPiece *const dv_objective_pieces[] = {DV_OBJECTIVES(DV_ROW_PIECE) NULL};
const DvPiece *const dv_neuron_term_pieces[] = {DV_NEURON_TERMS(DV_ROW_PIECE) NULL};
const DvPiece *const dv_baseline_pieces[] = {DV_BASELINES(DV_ROW_PIECE) NULL};
const DvPiece *const dv_strategy_pieces[] = {DV_STRATEGIES(DV_ROW_PIECE) NULL};

static void wrap(DvStrategy *strategy, const DvPiece *piece, const DvSettings *settings)
{
    const DvStrategyWrapper *wrapper = (const DvStrategyWrapper *)piece;
    if (wrapper->wrap)
        wrapper->wrap(strategy, settings);
}

DvStrategy dv_strategy_get(const DvSettings *settings)
{
    DvStrategy strategy = *(const DvStrategy *)dv_objective_pieces[settings->objective];
    wrap(&strategy, dv_neuron_term_pieces[settings->neuron_term], settings);
    wrap(&strategy, dv_baseline_pieces[settings->baseline], settings);
    wrap(&strategy, dv_strategy_pieces[settings->strategy], settings);
    return strategy;
}

/* The charts of the Explore page. Each needs an open suite; free the result. */
#pragma once

#include "app/session.h"
#include "draw/chart.h"

/* Each model's confidence in the seed's class, by step. */
DvChart *dv_plot_confidence(const DvState *state);

/* Each model's coverage, by finding. */
DvChart *dv_plot_coverage(const DvState *state);

/* The chosen neuron's value against the threshold, by step. NULL if none is chosen. */
DvChart *dv_plot_neuron(const DvState *state);

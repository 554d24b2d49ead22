/* Coverage as charts. Free each. */
#pragma once

#include "campaign/rivals.h"
#include "draw/chart.h"

/* A column for each model, and a bar for each layer. */
void dv_layer_bars_draw(const DvCanvas *canvas, DvBox box, const DvCoverage *coverage, DvCoverageRule rule);

/* Plain coverage against the threshold, of equally many inputs from each set. */
DvChart *dv_plot_by_threshold(const DvRivals *rivals, DvCoverageRule rule);

/* Coverage against the number of inputs. `rule` is the plain one or the sets' own. */
DvChart *dv_plot_by_inputs(const DvRivals *rivals, DvCoverageRule rule);

/* A chart whose x is the first `count` layers of a model. */
DvChart *dv_plot_over_layers(const char *title, const DvModel *model, int count);

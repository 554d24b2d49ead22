/* An exploration as a file: its suite, settings, timeline and findings. The file holds records and no images,
 * so opening it takes each ascent again. */
#pragma once

#include "findings/marks.h"
#include "findings/outcomes.h"

#define DV_EXPLORATION_FORMAT 1
#define DV_EXPLORATION_SUFFIX "diverge"

typedef struct {
    DvStepParams params;
    GPtrArray *frames; /* DvFrame, from step 0 */
    int position;
    DvOutcomes *outcomes;
    DvMarks *marks;
    int strays; /* After opening: how many ascents ended elsewhere than they were saved */
} DvExploration;

bool dv_exploration_save(const DvExploration *exploration, const DvExplorer *explorer, const char *path,
                         GError **error);

/* `file` was opened with DV_EXPLORATION_FORMAT, and the explorer with its suite and seeds. */
bool dv_exploration_load(DvExploration *exploration, DvExplorer *explorer, const DvDescription *file,
                         GError **error);
void dv_exploration_clear(DvExploration *exploration);

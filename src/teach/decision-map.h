/* What each model says all over the plane of an ascent. Its cells are asked from coarse to fine and along the
 * edges first, so it can be shown at any time. Any thread may ask; only the thread that shows it may put the
 * answers in. */
#pragma once

#include "teach/plane.h"

/* The seed and the end lie on cells of the coarsest grid, so those are among the first to be exact. */
enum {
    DV_MAP_COLUMNS = 161,
    DV_MAP_ROWS = 129,
    DV_MAP_CELLS = DV_MAP_COLUMNS * DV_MAP_ROWS,
    DV_MAP_UNIT = 64, /* Cells from the seed to the end */
    DV_MAP_SEED_COLUMN = 32,
    DV_MAP_SEED_ROW = 64,
};

typedef struct {
    int column, row;
} DvMapCell;

typedef struct {
    GPtrArray *frames; /* The whole ascent */
    const DvSuite *suite;
    DvPlane *plane;
    DvMapCell *order;        /* In which the cells are asked */
    int n_ordered, n_stages; /* How far that is decided */

    int n_known;
    float
        *says; /* By cell and then by model: a class or a value. A cell that is not known has its nearest's */
    guint8 *coarseness; /* Of each cell: the spacing of the grid that its answers are from, or 0 if its own */
} DvDecisionMap;

/* Keeps `frames`. NULL if they have no plane. */
DvDecisionMap *dv_decision_map_new(GPtrArray *frames);
DvDecisionMap *dv_decision_map_ref(DvDecisionMap *decision_map);
void dv_decision_map_unref(DvDecisionMap *decision_map);

/* Asks from the `first` cell of its order on, for about `seconds` and at least once. Returns floats. */
GArray *dv_decision_map_ask(const DvDecisionMap *map, DvExplorer *explorer, int first, double seconds,
                            GError **error);
/* Takes what was asked from `n_known` on. */
void dv_decision_map_put(DvDecisionMap *map, const GArray *says);

DvPlanePoint dv_map_cell_get_point(DvMapCell cell);

/* The known cell that stands for this one. There must be one. */
DvMapCell dv_decision_map_find_known(const DvDecisionMap *map, DvMapCell cell);

/* The model that stands apart in a cell, or DV_UNSET where they agree. */
int dv_decision_map_find_dissenter(const DvDecisionMap *map, DvMapCell cell);

/* The share of the cells that have one. */
double dv_decision_map_measure_splits(const DvDecisionMap *map);

static inline const float *dv_decision_map_get(const DvDecisionMap *map, DvMapCell cell)
{
    return map->says + (gsize)(cell.row * DV_MAP_COLUMNS + cell.column) * map->suite->n_models;
}

static inline const DvFrame *dv_decision_map_get_end(const DvDecisionMap *map)
{
    return map->frames->pdata[map->frames->len - 1];
}

/* Whether every cell has an answer, if only a neighbour's. */
bool dv_decision_map_can_be_shown(const DvDecisionMap *map);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvDecisionMap, dv_decision_map_unref)

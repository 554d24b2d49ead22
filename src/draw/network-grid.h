/* The boxes of one model in columns and tracks, before they have places. A box stands in the first column
 * after all that feed it, so branches lie one above another. A frame has its columns to itself. */
#pragma once

#include "teach/folds.h"

typedef struct {
    int block; /* 0 for the answer */
    int column, track;
} DvSlot;

typedef struct {
    int from, to; /* Slots */
} DvLink;

/* The columns of an unfolded block. */
typedef struct {
    int block, first, last;
} DvColumnSpan;

typedef struct {
    int n_tracks;
    guint64 taken;     /* A bit for each of the first tracks */
    int opens, closes; /* How many frames begin and end with it */
    int depth;         /* How many it lies in */
    int letters;       /* Of its longest label */
    bool is_passed;    /* Before it, the graph is more than one wire wide */
} DvGridColumn;

typedef struct {
    GArray *slots, *links, *spans, *columns;
} DvNetworkGrid;

DvNetworkGrid dv_network_grid_make(const DvFolds *folds, int model);
void dv_network_grid_clear(DvNetworkGrid *grid);

/* Whether a link can run along its source's track without meeting a box. */
bool dv_network_grid_is_clear(const DvNetworkGrid *grid, DvLink link);

static inline DvSlot dv_network_grid_get_slot(const DvNetworkGrid *grid, int slot)
{
    return g_array_index(grid->slots, DvSlot, slot);
}

static inline DvGridColumn *dv_network_grid_get_column(const DvNetworkGrid *grid, int column)
{
    return &g_array_index(grid->columns, DvGridColumn, column);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvNetworkGrid, dv_network_grid_clear)

/* The maps of one layer, as a sheet of tiles that scrolls. Places count the tiles from the first on. */
#pragma once

#include "draw/heatmap.h"
#include "teach/layer-maps.h"

#define DV_LEAST_SHEET_ZOOM 0.5
#define DV_MOST_SHEET_ZOOM 6.0

typedef struct {
    const DvLayerMaps *maps;
    const DvFrame *frame; /* That they are of */
    DvBlockId leaf;
    DvHeatmap heatmap;
    bool by_strength;
    double zoom;         /* Of the tiles, from the size that suits the box */
    double scroll;       /* Pixels */
    int cursor, hovered; /* Places, or -1 */
    bool shares_ramp;    /* Else each map has one that ends at its peak */
} DvMapSheet;

typedef struct {
    double x, width, height; /* The first tile's left edge, and a tile's size without its caption */
    double pitch_x, pitch_y;
    int columns;
    double length; /* Of all rows together */
} DvTiling;

DvTiling dv_map_sheet_tile(const DvMapSheet *sheet, DvBox box, double em);
DvBox dv_map_sheet_get_tile(const DvMapSheet *sheet, const DvTiling *tiling, int place);
/* The place at a point, or -1. `cell` is set to the map's cell there, or to -1 on the caption. */
int dv_map_sheet_find(const DvMapSheet *sheet, const DvTiling *tiling, double x, double y, int *cell);

static inline int dv_map_sheet_get_map(const DvMapSheet *sheet, int place)
{
    return sheet->by_strength ? sheet->maps->order[place] : place;
}

/* The neuron of a map, or none. */
DvNeuronId dv_map_sheet_get_neuron(const DvMapSheet *sheet, int place);

/* The box begins at 0, 0. */
void dv_map_sheet_draw(const DvMapSheet *sheet, const DvCanvas *canvas, DvBox box);
/* Its ramp, against the right edge of `box`. */
void dv_map_sheet_draw_key(const DvMapSheet *sheet, const DvCanvas *canvas, DvBox box);

/* What the maps are, and what cannot be shown of them. Free the result. */
char *dv_map_sheet_explain(const DvMapSheet *sheet);
/* A map's name and range, and its value in `cell` unless that is -1. Free the result. */
char *dv_map_sheet_describe(const DvMapSheet *sheet, int place, int cell);

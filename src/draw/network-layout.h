/* Where the boxes, frames and wires of a suite's graphs lie, in ems. Each model runs from left to right, and
 * wraps into rows as text does. A box is a leaf or a folded block, and a frame holds an unfolded one. */
#pragma once

#include "draw/canvas.h"
#include "teach/folds.h"

#define DV_FRAME_HEADER 1.45
#define DV_LEAST_BOX_HEIGHT 4.7
#define DV_BOX_HEIGHT_FOR_KIND 5.8 /* Such a box has a line more */
#define DV_MOST_CORNERS 8

/* Block 0 stands for a model's answer, which is its last box. */
typedef struct {
    DvBlockId id;
    DvBox box;
    bool goes_on, comes_on; /* A frame is cut off by the end of its row, or by the start */
} DvNetworkShape;

typedef struct {
    double x, y;
} DvCorner;

typedef struct {
    DvBlockId from, to;
    bool skips; /* It passes by other boxes */
    int n_corners;
    DvCorner corners[DV_MOST_CORNERS]; /* Its two ends among them. Between them it is level or upright */
} DvWire;

typedef struct {
    const DvFolds *folds;
    double width, height;
    int n_rows;
    DvBox titles[DV_MAX_MODELS];
    GArray *boxes, *frames; /* DvNetworkShape, in the order of their blocks */
    GArray *wires;
} DvNetworkLayout;

/* What a layout is made to. */
typedef struct {
    double scale; /* Pixels to the em */
    double width, box_height;
} DvNetworkFit;

/* The folds must outlive the layout. */
DvNetworkLayout *dv_network_layout_new(const DvFolds *folds, DvNetworkFit fit);
void dv_network_layout_free(DvNetworkLayout *layout);

/* The largest fit that shows everything in so many pixels, but at a scale of no less than `least`. */
DvNetworkFit dv_network_fit(const DvFolds *folds, double width, double height, double em, double least);

/* The box at a point, or the frame whose header is there, or none. */
DvBlockId dv_network_layout_find(const DvNetworkLayout *layout, double x, double y);
/* A block's box, or the header of its first frame, or the box that holds it. */
DvBox dv_network_layout_locate(const DvNetworkLayout *layout, DvBlockId id);
/* The next box in the order of the graph, or the nearest in the row above or below; or else `from`. */
DvBlockId dv_network_layout_step(const DvNetworkLayout *layout, DvBlockId from, int dx, int dy);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvNetworkLayout, dv_network_layout_free)

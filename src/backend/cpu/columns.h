/* Convolutions with little to sum: depthwise ones, and those of a few channels. A matrix product would fetch
 * a value for each multiplication. Here a tile is a column of rows, and each value that is fetched serves all
 * the rows whose windows hold it. Each sum goes across the window and then down it, however the work is cut
 * up. */
#pragma once

#include "backend/cpu/ops.h"

/* What the lanes of a vector hold. */
typedef enum {
    LANES_ALONG_ROW,   /* Depthwise at stride 1: neighbours in the row, so any count of channels fills them */
    LANES_OF_CHANNELS, /* Depthwise: one position's channels */
    LANES_OF_UNITS,    /* One position's units, which all read the same values */
} Lanes;

/* The gradient is the flipped layer's forward pass, on dy with the stride's gaps put back. */
typedef struct {
    DvShape from, to;
    int size, stride, top, left; /* The last two are the padding */
    bool backward;
    Lanes lanes;
} Stencil;

/* It takes square windows of 3 or 5, at a stride of 1 or 2. */
bool DV_ISA(dv_stencil_suits)(const DvNode *node);

/* With `is_depthwise` it takes the node to have as many input channels as units. */
Stencil DV_ISA(dv_stencil_make)(const DvNode *node, bool is_depthwise, bool backward);
DvPacked DV_ISA(dv_stencil_pack)(const DvNode *node, const Stencil *stencil);

typedef struct {
    const float *source, *packed;
    float *out;
    Span rows, columns; /* It may also write beside those columns */
    bool adds, rectifies;
    const float *masks; /* Laid out like `out`, or NULL */
} Sweep;

void DV_ISA(dv_stencil_run)(const Stencil *stencil, const Sweep *sweep);

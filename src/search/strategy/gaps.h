/* How far a layer's cells are from being hit, under any criterion, and the terms that close such a gap. A gap
 * is a share of the layer's range for `nc` and `tknc`, and of the neuron's training range for the others. */
#pragma once

#include "search/terms.h"

/* One layer, at the step's forward pass. It lasts until the reader's next use. */
typedef struct {
    DvCoverageRule rule;
    const DvLayer *layer;
    const float *values;
    const DvRange *ranges; /* Or NULL */
    float low, span;       /* Of the layer */
    float edge;            /* What a value has to exceed, unless it has a range */
    int rival;             /* A neuron that moves that edge, or DV_UNSET */
    float rival_share;     /* By how much */
} DvLayerGaps;

bool dv_gaps_read(DvLayerGaps *gaps, const DvStepArgs *step, int model, const DvLayer *layer, GError **error);

typedef struct {
    float gap;   /* Infinite if the cell cannot be reached */
    float slope; /* How much of it goes as the neuron's value rises by 1 */
} DvCellGap;

/* Cells are counted within the layer. */
DvCellGap dv_gaps_measure(const DvLayerGaps *gaps, gint64 cell);

/* A term on one of the layer's neurons, before its activation, where even a silent one has a gradient. */
void dv_gaps_add_term(DvTermList *list, const DvLayer *layer, DvUnit unit, int neuron, double weight);

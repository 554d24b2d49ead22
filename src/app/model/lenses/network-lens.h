/* The models as graphs: which blocks are unfolded, and the maps of the one layer that is open. */
#pragma once

#include "app/model/lenses/lens.h"
#include "teach/layer-maps.h"

typedef struct {
    const DvTimeline *timeline;
    DvFolds *folds;    /* NULL until there is a suite */
    bool can_be_drawn; /* The layers' places are known */
    DvBlockId cursor;  /* The block that was last gone to, or none */
    guint moves;       /* Rises each time that one is gone to */
    DvBlockId opened;  /* A leaf, or none */
    DvFrame *frame;    /* At or near the timeline's position. It and its maps are NULL until they are read */
    DvLayerMaps *maps, *change;
    char *failure; /* Why they could not be */
} DvNetworkState;

G_DECLARE_FINAL_TYPE(DvNetworkLens, dv_network_lens, DV, NETWORK_LENS, DvViewModel)

extern const DvLensKind dv_network_lens_kind;

const DvNetworkState *dv_network_lens_get(DvNetworkLens *self);

/* These do nothing while there is no suite. */

/* Puts the cursor on a block, and unfolds what holds it. */
void dv_network_lens_go_to(DvNetworkLens *self, DvBlockId id);
/* The same, and opens a leaf in place of the last. */
void dv_network_lens_open(DvNetworkLens *self, DvBlockId leaf);
void dv_network_lens_close(DvNetworkLens *self);
/* Opens or closes a leaf, and folds or unfolds any other block. */
void dv_network_lens_toggle(DvNetworkLens *self, DvBlockId id);
/* Unfolds every block, or else folds them as they were at first. */
void dv_network_lens_unfold_all(DvNetworkLens *self, bool all);

void dv_network_lens_search(DvNetworkLens *self, const char *text);
/* Goes to the next (+1) or the previous (-1) block that the search has found. */
void dv_network_lens_go_to_found(DvNetworkLens *self, int direction);

/* Shows where the heads of an open attention look from a cell, or from DV_USUAL_QUERY. */
void dv_network_lens_look_from(DvNetworkLens *self, int query);

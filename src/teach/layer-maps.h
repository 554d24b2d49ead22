/* What one vertex of a model holds for one input, as a map for each channel or head. Maps never change, so
 * any thread may hold them. */
#pragma once

#include "campaign/explorer.h"
#include "graph/heads.h"
#include "teach/folds.h"

typedef enum {
    DV_MAPS_PLACED,  /* Feature maps that lie over the input */
    DV_MAPS_STORED,  /* Their positions make no grid over it, so they are as the layer stores them */
    DV_MAPS_VALUES,  /* The layer has no positions, so a map is one value */
    DV_MAPS_GAZES,   /* Where each head of an attention looks */
    DV_MAPS_WEIGHTS, /* Its keys make no grid, so a map is the weights of queries by keys */
} DvMapsKind;

typedef struct DvAttentionWeights DvAttentionWeights;

typedef struct {
    DvMapsKind kind;
    int count, rows, columns;
    float *values; /* Raw, one map after another */
    float *peaks;  /* Of each map, the largest size of a value */
    int *order;    /* The maps, from the strongest down */
    double reach;  /* The end of a ramp on which all but the largest hundredth of the values lie */
    bool is_change, is_signed, is_finite;

    /* For gazes. */
    int query; /* The cell that looks, or DV_USUAL_QUERY */
    bool has_class_token;
    DvAttentionWeights *weights;
} DvLayerMaps;

/* Of a leaf, at a frame. If there are the maps of the `seed`, these take their ramp and their query, so that
 * colours hold still during an ascent. */
DvLayerMaps *dv_layer_maps_read(DvExplorer *explorer, DvFrame *frame, DvBlockId leaf, const DvLayerMaps *seed,
                                GError **error);
DvLayerMaps *dv_layer_maps_subtract(const DvLayerMaps *now, const DvLayerMaps *seed);
/* The same gazes, from another cell. */
DvLayerMaps *dv_layer_maps_look_from(const DvLayerMaps *gazes, int query);

DvLayerMaps *dv_layer_maps_ref(DvLayerMaps *maps);
void dv_layer_maps_unref(DvLayerMaps *maps);

static inline const float *dv_layer_maps_get(const DvLayerMaps *maps, int map)
{
    return maps->values + (gsize)map * maps->rows * maps->columns;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvLayerMaps, dv_layer_maps_unref)

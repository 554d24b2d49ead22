/* The decision map. The ascent is followed to its end ahead of the timeline, so that the map holds still
 * while the steps walk over it. */
#pragma once

#include "app/model/lenses/lens.h"
#include "teach/decision-map.h"

typedef struct {
    const DvTimeline *timeline;
    DvDecisionMap *map;  /* NULL until one can be shown */
    bool has_no_plane;   /* The ascent ends where it began */
    DvPlanePoint *ghost; /* The steps of `pinned` on that map, once they have been placed; else NULL */
    GPtrArray *pinned;   /* As of the last update, if it is of the map's seed; else NULL */
} DvMapping;

G_DECLARE_FINAL_TYPE(DvMapLens, dv_map_lens, DV, MAP_LENS, DvViewModel)

extern const DvLensKind dv_map_lens_kind;

const DvMapping *dv_map_lens_get(DvMapLens *self);

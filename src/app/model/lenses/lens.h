/* A lens is a way in which Explore looks at its ascent. Its model follows the timeline, works only while it
 * is active, and lets go of what it shows when it is not. What it shows may be a moment behind. */
#pragma once

#include "app/model/timeline-model.h"
#include "draw/narration.h"

typedef struct {
    const char *name; /* As the `lens` action takes it */
    DvViewModel *(*make)(DvTimelineModel *timeline);
    /* The headline, or none to leave it to the timeline. May be NULL. */
    DvNarration (*narrate)(DvViewModel *lens);
    /* The input whose verdicts and neurons to show, or none to leave that to the timeline. May be NULL. */
    const DvFrame *(*get_frame)(DvViewModel *lens);
    bool leaves_timeline; /* It pauses the timeline, and Play leaves it */
    bool needs_images;
} DvLensKind;

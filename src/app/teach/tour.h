/* The guided tour: it plays lessons on a window, through the same actions as a person. It is busy
 * while it has actions left to take. */
#pragma once

#include "app/shell.h"
#include "teach/lesson.h"

typedef enum {
    DV_TOUR_OFF,
    DV_TOUR_OFFERED,
    DV_TOUR_NEEDS_SUITE, /* The lesson's is not the one that is open */
    DV_TOUR_SETTING_UP,
    DV_TOUR_ASKING,
    DV_TOUR_DONE, /* The scene has had what it asks for */
} DvTourStatus;

typedef struct {
    DvTourStatus status;
    GPtrArray *lessons; /* DvLesson; empty until the tour is first taken */
    int lesson, scene;
    cJSON *facts;
    char *reply;
} DvTour;

G_DECLARE_FINAL_TYPE(DvTourModel, dv_tour_model, DV, TOUR_MODEL, DvViewModel)

/* The window gets its actions, and the window's workspaces own it. */
DvTourModel *dv_tour_model_new(GtkWindow *window);
const DvTour *dv_tour_model_get(DvTourModel *self);

/* NULL unless a lesson is on. */
const DvScene *dv_tour_get_scene(const DvTour *tour);
/* Whether this is the last scene of the last lesson. */
bool dv_tour_is_at_end(const DvTour *tour);

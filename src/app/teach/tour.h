/* The guided tour: it plays lessons on a window, through the same actions as a person. Its bar reads the
 * fields, and is told when they change. */
#pragma once

#include "app/main-window.h"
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

    DvMainWindow *window;
    DvSession *session;
    void (*changed)(gpointer bar);
    gpointer bar;
    GQueue actions; /* That are still to be taken */
    guint timer;
    cJSON *before;
    DvChoices choices; /* The person's own, which they get back */
    char *suite;       /* That those are for; NULL unless the tour is on */
} DvTour;

/* Adds its actions to the window. */
DvTour *dv_tour_new(DvMainWindow *window, GCallback changed, gpointer bar);
void dv_tour_free(DvTour *self);

/* NULL unless a lesson is on. */
const DvScene *dv_tour_get_scene(const DvTour *self);
/* Whether this is the last scene of the last lesson. */
bool dv_tour_is_at_end(const DvTour *self);

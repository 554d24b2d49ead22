/* The prepared scenes, for the start page. They are read whenever it comes on screen, so a teacher sees what
 * they have just written. */
#pragma once

#include <gtk/gtk.h>

#include "app/model/view-model.h"
#include "teach/lesson.h"

typedef struct {
    DvLesson *scene;
    GdkTexture *picture;   /* Or NULL */
    goffset missing_bytes; /* That have to be downloaded first */
} DvSceneCard;

G_DECLARE_FINAL_TYPE(DvScenesModel, dv_scenes_model, DV, SCENES_MODEL, DvViewModel)

/* Takes the vocabulary. */
DvScenesModel *dv_scenes_model_new(DvVocabulary vocabulary);
/* Of DvSceneCard. NULL until they have been read, and another array each time. */
GArray *dv_scenes_model_get_cards(DvScenesModel *self);
/* A scene that cannot be read is left out, and the first such is reported. */
void dv_scenes_model_read(DvScenesModel *self);

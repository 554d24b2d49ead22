#include "app/model/playback-model.h"

struct _DvPlaybackModel {
    DvViewModel parent;
    DvPlayback playback;
};

DvPlaybackModel *dv_playback_model_new(void)
{
    DvPlaybackModel *self = g_object_new(dv_playback_model_get_type(), NULL);
    self->playback = (DvPlayback){.speed = 10, .live_seconds = DV_LIVE_SECONDS, .rest_seconds = 3};
    return self;
}

const DvPlayback *dv_playback_model_get(DvPlaybackModel *self)
{
    return &self->playback;
}

/* The end of a presentation is the end of its demonstration. */
void dv_playback_model_set(DvPlaybackModel *self, DvPlayback playback)
{
    playback.demonstrating &= playback.presenting || !self->playback.presenting;
    self->playback = playback;
    dv_view_model_changed(&self->parent);
}

DV_DEFINE_VIEW_MODEL(DvPlaybackModel, dv_playback_model, NULL, NULL, NULL)

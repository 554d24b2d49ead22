/* Presentation mode, and the demonstration that moves from seed to seed by itself. */
#include "app/model/session-private.h"

/* A new seed is shown for this share of the time that a finding is. */
#define SEED_SHARE 0.4

static gboolean go_on(gpointer data)
{
    DvSession *self = data;
    self->show_timer = 0;
    if (self->state.playing || self->beginning || self->state.loading)
        return G_SOURCE_REMOVE;
    if (dv_session_can_step(self))
        dv_session_play(self);
    else
        dv_session_next_seed(self, 1);
    return G_SOURCE_REMOVE;
}

void dv_session_follow_show(DvSession *self)
{
    const DvState *state = &self->state;
    if (!state->demonstrating || !state->suite || state->playing || state->loading || self->beginning)
        g_clear_handle_id(&self->show_timer, g_source_remove);
    else if (!self->show_timer)
        self->show_timer = g_timeout_add(
            (guint)(1000 * state->rest_seconds * (dv_session_can_step(self) ? SEED_SHARE : 1)), go_on, self);
}

void dv_session_demonstrate(DvSession *self, bool demonstrating)
{
    if (self->state.demonstrating == demonstrating)
        return;
    self->state.demonstrating = demonstrating;
    dv_session_emit(self, DV_CHANGED_SHOW);
}

void dv_session_present(DvSession *self, bool presenting)
{
    self->state.presenting = presenting;
    self->state.demonstrating &= presenting;
    if (presenting)
        g_signal_emit_by_name(self, "turn", "explore");
    dv_session_emit(self, DV_CHANGED_SHOW);
}

void dv_session_set_rest(DvSession *self, double seconds)
{
    self->state.rest_seconds = seconds;
}

/* Which lens Explore looks through. Only that one gives the worker anything to do. */
#include "app/model/session-private.h"

const char *const dv_lens_names[DV_N_LENSES + 1] = {"overview", "slowly", "map", "draw", "toy"};

bool dv_session_can_look(DvSession *self)
{
    const DvState *state = &self->state;
    return !self->beginning && !self->count.busy && !state->loading &&
           dv_settings_are_prepared(&state->params.settings, state->suite);
}

static bool follow_all(DvSession *self, DvLens lens)
{
    bool changed = dv_session_follow_slowly(self, lens == DV_LENS_SLOWLY);
    changed |= dv_session_follow_map(self, lens == DV_LENS_MAP);
    changed |= dv_session_follow_sketch(self, lens == DV_LENS_DRAW);
    return changed;
}

DvChanges dv_session_follow_lens(DvSession *self)
{
    DvState *state = &self->state;
    const bool cannot_draw = state->lens == DV_LENS_DRAW && state->suite && state->suite->features;
    if (cannot_draw)
        state->lens = DV_LENS_OVERVIEW;
    return follow_all(self, state->suite ? state->lens : DV_LENS_OVERVIEW) || cannot_draw ? DV_CHANGED_LENS
                                                                                          : 0;
}

void dv_session_drop_lenses(DvSession *self)
{
    follow_all(self, DV_LENS_OVERVIEW);
    g_clear_pointer(&self->sketching.base, dv_frame_unref);
    dv_input_clear(&self->state.sketch);
    self->state.sketch = (DvInput){0};
}

void dv_session_set_lens(DvSession *self, DvLens lens)
{
    DvState *state = &self->state;
    if (lens == DV_LENS_DRAW && state->suite && state->suite->features) {
        dv_session_notify(self, _("This suite's seeds are features, so there is nothing to draw on."));
        return;
    }
    if (lens == DV_LENS_DRAW || lens == DV_LENS_TOY)
        dv_session_pause(self);
    state->lens = lens;
    dv_session_emit(self, DV_CHANGED_LENS);
}

void dv_session_try_toy(DvSession *self, double speed, double distance)
{
    dv_toy_try(self->state.toy, speed, distance);
    dv_session_emit(self, DV_CHANGED_LENS);
}

void dv_session_forget_toy(DvSession *self)
{
    dv_toy_forget(self->state.toy);
    dv_session_emit(self, DV_CHANGED_LENS);
}

#include "app/model/lenses/why-lens.h"

#include "draw/why-words.h"

struct _DvWhyLens {
    DvViewModel parent;
    const DvTimeline *timeline;
    DvWhyModel *model;
};

DvWhyModel *dv_why_lens_get_model(DvWhyLens *self)
{
    return self->model;
}

static void update(DvWhyLens *self)
{
    if (!dv_view_model_is_active(&self->parent))
        dv_why_model_let_go(self->model);
    else if (!self->timeline->beginning)
        dv_why_model_ask_frame(self->model, dv_timeline_get_shown(self->timeline));
}

/* It names the step that it is about, which during play may be a few behind. */
static DvNarration narrate(DvViewModel *lens)
{
    const DvExplaining *shown = dv_why_model_get(DV_WHY_LENS(lens)->model);
    if (!shown->why)
        return (DvNarration){0};
    g_auto(DvNarration) narration = dv_why_narrate(shown->why);
    return (DvNarration){g_strdup_printf(_("Step %d: %s"), shown->step, narration.headline),
                         g_steal_pointer(&narration.detail)};
}

static DvViewModel *make(DvTimelineModel *timeline)
{
    DvWhyLens *self = g_object_new(dv_why_lens_get_type(), NULL);
    self->timeline = dv_timeline_model_get(timeline);
    self->model = dv_view_model_add_part(
        &self->parent, dv_why_model_new(self->timeline->setup_model, self->timeline->queue));
    dv_view_model_follow(&self->parent, DV_VIEW_MODEL(self->model));
    return &self->parent;
}

const DvLensKind dv_why_lens_kind = {"why", .make = make, .narrate = narrate};

DV_DEFINE_VIEW_MODEL(DvWhyLens, dv_why_lens, update, NULL, NULL)

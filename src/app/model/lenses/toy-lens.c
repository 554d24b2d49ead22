#include "app/model/lenses/toy-lens.h"

struct _DvToyLens {
    DvViewModel parent;
    DvToy *toy;
};

const DvToy *dv_toy_lens_get(DvToyLens *self)
{
    return self->toy;
}

void dv_toy_lens_try(DvToyLens *self, double speed, double distance)
{
    dv_toy_try(self->toy, speed, distance);
    dv_view_model_changed(&self->parent);
}

void dv_toy_lens_forget(DvToyLens *self)
{
    dv_toy_forget(self->toy);
    dv_view_model_changed(&self->parent);
}

static DvViewModel *make(DvTimelineModel *timeline)
{
    DvToyLens *self = g_object_new(dv_toy_lens_get_type(), NULL);
    self->toy = dv_toy_new();
    return &self->parent;
}

static DvNarration narrate(DvViewModel *lens)
{
    return (DvNarration){
        g_strdup(_("Lines of code, and neurons")),
        g_strdup(_("What the present input uses is lit. A dot marks what any input so far has used."))};
}

static void clear(DvToyLens *self)
{
    dv_toy_free(self->toy);
}

const DvLensKind dv_toy_lens_kind = {"toy", make, narrate, .leaves_timeline = true};

DV_DEFINE_VIEW_MODEL(DvToyLens, dv_toy_lens, NULL, NULL, clear)

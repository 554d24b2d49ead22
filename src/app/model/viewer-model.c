#include "app/model/viewer-model.h"

/* Slow enough for those whom flashes harm. */
#define BLINK_MILLISECONDS 600

struct _DvViewerModel {
    DvViewModel parent;
    const DvSetup *setup;
    DvViewing viewing;
    guint timer; /* Of the blink */
};

static bool has_pictures(const DvViewerModel *self)
{
    return self->setup->suite && !self->setup->suite->features;
}

const DvViewing *dv_viewer_model_get(DvViewerModel *self)
{
    return &self->viewing;
}

void dv_viewer_model_zoom(DvViewerModel *self, double zoom, double x, double y)
{
    if (!has_pictures(self))
        return;
    self->viewing.viewport = dv_viewport_zoom(self->viewing.viewport, self->setup->suite->input, zoom, x, y);
    dv_view_model_changed(&self->parent);
}

void dv_viewer_model_step_zoom(DvViewerModel *self, int direction)
{
    const DvViewing *viewing = &self->viewing;
    const DvViewport viewport = viewing->viewport;
    double x = 0.5;
    double y = 0.5;
    if (viewing->reads) {
        x = ((viewing->column + 0.5) / self->setup->suite->input.width - viewport.left) * viewport.zoom;
        y = ((viewing->row + 0.5) / self->setup->suite->input.height - viewport.top) * viewport.zoom;
    }
    dv_viewer_model_zoom(self, direction == 0 ? 1 : viewport.zoom * exp2(direction), CLAMP(x, 0, 1),
                         CLAMP(y, 0, 1));
}

void dv_viewer_model_pan(DvViewerModel *self, double dx, double dy)
{
    self->viewing.viewport = dv_viewport_pan(self->viewing.viewport, dx, dy);
    dv_view_model_changed(&self->parent);
}

void dv_viewer_model_read(DvViewerModel *self, int column, int row)
{
    DvViewing *viewing = &self->viewing;
    const DvShape shape = has_pictures(self) ? self->setup->suite->input : (DvShape){0};
    const bool reads = dv_rect_contains((DvRect){0, 0, shape.width, shape.height}, column, row);
    if (reads == viewing->reads && column == viewing->column && row == viewing->row)
        return;
    viewing->reads = reads;
    viewing->column = column;
    viewing->row = row;
    dv_view_model_changed(&self->parent);
}

void dv_viewer_model_move_reading(DvViewerModel *self, int dx, int dy)
{
    if (!has_pictures(self))
        return;
    DvViewing *viewing = &self->viewing;
    const DvViewport viewport = viewing->viewport;
    const DvShape shape = self->setup->suite->input;
    const int column =
        viewing->reads ? viewing->column + dx : (int)((viewport.left + 0.5 / viewport.zoom) * shape.width);
    const int row =
        viewing->reads ? viewing->row + dy : (int)((viewport.top + 0.5 / viewport.zoom) * shape.height);
    viewing->reads = true;
    viewing->column = CLAMP(column, 0, shape.width - 1);
    viewing->row = CLAMP(row, 0, shape.height - 1);
    viewing->viewport = dv_viewport_reveal(viewport, shape, viewing->column, viewing->row);
    dv_view_model_changed(&self->parent);
}

/* A blink is a wipe that leaps from one end to the other. */
static gboolean blink(gpointer data)
{
    DvViewerModel *self = data;
    self->viewing.wipe = 1 - self->viewing.wipe;
    dv_view_model_changed(&self->parent);
    return G_SOURCE_CONTINUE;
}

static void stop(DvViewerModel *self)
{
    g_clear_handle_id(&self->timer, g_source_remove);
}

static void update(DvViewerModel *self)
{
    if (self->viewing.comparing != DV_COMPARE_BY_BLINK || dv_view_model_is_hidden(&self->parent))
        stop(self);
    else if (!self->timer)
        self->timer = g_timeout_add(BLINK_MILLISECONDS, blink, self);
}

void dv_viewer_model_compare(DvViewerModel *self, DvComparing comparing)
{
    if (!has_pictures(self))
        return;
    self->viewing.comparing = comparing;
    self->viewing.wipe = comparing == DV_COMPARE_BY_BLINK ? 1 : 0.5;
    update(self);
    dv_view_model_changed(&self->parent);
}

void dv_viewer_model_set_wipe(DvViewerModel *self, double share)
{
    if (self->viewing.comparing != DV_COMPARE_BY_WIPE)
        return;
    self->viewing.wipe = CLAMP(share, 0, 1);
    dv_view_model_changed(&self->parent);
}

void dv_viewer_model_amplify(DvViewerModel *self, int gain)
{
    if (gain < 1 || gain > DV_MOST_GAIN) {
        dv_view_model_notify(&self->parent, _("The change can be amplified from 1 to %d times, not %d."),
                             DV_MOST_GAIN, gain);
        return;
    }
    self->viewing.gain = gain;
    dv_view_model_changed(&self->parent);
}

DvViewerModel *dv_viewer_model_new(const DvSetup *setup)
{
    DvViewerModel *self = g_object_new(dv_viewer_model_get_type(), NULL);
    self->setup = setup;
    self->viewing = DV_PLAIN_VIEWING;
    return self;
}

DV_DEFINE_VIEW_MODEL(DvViewerModel, dv_viewer_model, update, stop, NULL)

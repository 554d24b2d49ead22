#include "app/explore/feature-map-view.h"

#include "coverage/profile.h"
#include "draw/picture.h"
#include "search/strategy/maxplore-target.h"

#define GAP 8
#define KEY_EMS 4.3 /* The width of a key with its numbers */

struct _DvFeatureMapView {
    GtkDrawingArea parent;
    DvTimelineModel *timeline;
    const DvInspection *shown;
    int element; /* That the keys have chosen */
};

static DvBox get_half(DvFeatureMapView *self, bool second)
{
    const DvBox box = dv_widget_get_box(GTK_WIDGET(self));
    const double width = floor((box.width - GAP) / 2);
    return (DvBox){second ? box.width - width : 0, 0, width, box.height};
}

/* A single row is stretched, so that it can be seen. */
static DvBox place_picture(DvFeatureMapView *self, bool second)
{
    const DvBox half = get_half(self, second);
    const double em = dv_widget_get_em(GTK_WIDGET(self));
    const double top = round(DV_PANEL_TITLE * em);
    const DvBox room = {half.x, top, half.width - round(KEY_EMS * em), half.height - top};
    const DvShape shape = self->shown->grid->shape;
    const DvBox fitted = shape.height > 1 ? dv_picture_fit(shape, room) : room;
    return (DvBox){room.x, room.y, fitted.width, fitted.height};
}

DvBox dv_feature_map_view_place(DvFeatureMapView *self, int element)
{
    const DvMapGrid *grid = self->shown->grid;
    return dv_picture_place(grid->shape, place_picture(self, false), dv_map_grid_get_cell(grid, element));
}

/* An upright ramp beside a picture, with the values at its ends. */
static void draw_key(const DvCanvas *canvas, DvBox picture, DvRamp ramp, double reach)
{
    const double height = MAX(picture.height, 3 * canvas->em);
    const double x = picture.x + picture.width + 4;
    cairo_save(canvas->cr);
    cairo_translate(canvas->cr, x, picture.y + height);
    cairo_rotate(canvas->cr, -G_PI_2);
    dv_picture_draw_ramp(canvas, (DvBox){0, 0, height, 7}, ramp);
    cairo_restore(canvas->cr);

    const DvTextStyle style = {.strength = 0.7, .size = 0.92};
    g_autofree char *high = g_strdup_printf("%.*g", reach < 1 ? 2 : 3, reach);
    g_autofree char *low = ramp == DV_RAMP_CHANGE && reach > 0 ? g_strconcat("−", high, NULL) : g_strdup("0");
    dv_canvas_text(canvas, x + 10, picture.y + 0.5 * canvas->em, style, high);
    dv_canvas_text(canvas, x + 10, picture.y + height - 0.5 * canvas->em, style, low);
}

/* The first half shows the map, and the second its change. */
static void draw_half(DvFeatureMapView *self, const DvCanvas *canvas, bool second)
{
    const DvInspection *shown = self->shown;
    const DvMapGrid *grid = shown->grid;
    g_autofree float *values = g_new(float, grid->n_positions);
    DvRamp ramp = second ? DV_RAMP_CHANGE : DV_RAMP_VALUE;
    float reach = 0;
    for (int p = 0; p < grid->n_positions; p++) {
        values[p] = shown->map[p] - (second ? shown->seed_map[p] : 0);
        reach = fmaxf(reach, fabsf(values[p]));
        ramp = values[p] < 0 ? DV_RAMP_CHANGE : ramp;
    }
    g_autofree float *cells = dv_map_grid_spread(grid, values);
    g_autofree char *title =
        second                ? g_strdup(_("Change since the seed"))
        : grid->n_leading > 0 ? g_strdup_printf(_("Raw map, %d tokens"), grid->n_positions)
                              : g_strdup_printf(_("Raw map, %d×%d"), grid->shape.width, grid->shape.height);
    dv_panel_draw_title(canvas, get_half(self, second), title);
    dv_picture_draw_map(canvas, place_picture(self, second), grid->shape, cells, ramp, reach);
    draw_key(canvas, place_picture(self, second), ramp, reach);
}

/* Rings the elements that are above their training range, and frames those that are being pushed. */
static void mark_elements(DvFeatureMapView *self, const DvCanvas *canvas)
{
    const DvInspection *shown = self->shown;
    const DvLayer *layer = shown->layer;
    const DvShape shape = layer->shape;
    const int channel = shown->neuron.neuron - layer->first_neuron;
    const DvAscent *ascent = dv_timeline_get_shown(shown->timeline)->ascent;
    const DvTally *hits = dv_tally_under(ascent->hits, DV_RULE_SNAC_BY_ELEMENT);
    for (int p = 0; hits && p < dv_shape_positions(shape); p++) {
        const DvBox cell = dv_feature_map_view_place(self, p);
        if (!dv_tally_has(hits, shown->neuron.model,
                          layer->first_element + (gint64)p * shape.channels + channel))
            continue;
        cairo_new_sub_path(canvas->cr);
        cairo_arc(canvas->cr, cell.x + cell.width / 2, cell.y + cell.height / 2, MAX(cell.width / 4, 1.2), 0,
                  2 * G_PI);
    }
    dv_canvas_set_color(canvas, (DvColor){1, 1, 1, 1});
    cairo_fill_preserve(canvas->cr);
    dv_canvas_set_color(canvas, (DvColor){0, 0, 0, 1});
    cairo_set_line_width(canvas->cr, 0.8);
    cairo_stroke(canvas->cr);

    const DvMaxploreTarget *target = dv_maxplore_target_peek(ascent);
    for (int i = 0; target && target->layer == layer && target->channel == channel && i < target->count; i++)
        dv_picture_draw_outline(
            canvas, dv_box_inset(dv_feature_map_view_place(self, target->positions[i]), -1), false);
}

static char *describe_element(const DvInspection *shown, int element)
{
    const DvLayer *layer = shown->layer;
    const DvRange *profile = dv_profile_peek(shown->suite, DV_UNIT_ELEMENT);
    GString *text = g_string_new(NULL);
    g_string_printf(text, _("Element %d: raw value %.3g. Click to maximise it."), element,
                    shown->map[element]);
    if (profile) {
        const DvRange range = dv_profile_at(
            profile, &shown->suite->models[shown->neuron.model], layer,
            DV_UNIT_ELEMENT)[element * layer->shape.channels + shown->neuron.neuron - layer->first_neuron];
        g_string_append_printf(text, _("\nIn training: %.3g to %.3g. A dot marks what is above its own."),
                               range.low, range.high);
    }
    return g_string_free(text, FALSE);
}

static void draw(DvFeatureMapView *self, const DvCanvas *canvas, DvBox box)
{
    const DvInspection *shown = self->shown;
    if (!shown->map)
        return;
    draw_half(self, canvas, false);
    draw_half(self, canvas, true);
    mark_elements(self, canvas);
    if (gtk_widget_has_visible_focus(GTK_WIDGET(self))) {
        self->element %= shown->grid->n_positions;
        dv_picture_draw_outline(canvas, dv_feature_map_view_place(self, self->element), true);
        dv_canvas_summarise(canvas, describe_element(shown, self->element));
    }
}

/* -1 beside the map. */
static int find_element(DvFeatureMapView *self, double x, double y)
{
    if (!self->shown->map)
        return -1;
    const DvMapGrid *grid = self->shown->grid;
    const DvBox box = place_picture(self, false);
    if (!dv_box_contains(box, x, y))
        return -1;
    return dv_map_grid_find(grid, (int)((x - box.x) / box.width * grid->shape.width),
                            (int)((y - box.y) / box.height * grid->shape.height));
}

static void on_clicked(DvFeatureMapView *self, int presses, double x, double y)
{
    if (find_element(self, x, y) >= 0)
        dv_timeline_model_maximise(self->timeline, find_element(self, x, y));
}

static gboolean on_tooltip(DvFeatureMapView *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
    const int element = find_element(self, x, y);
    g_autofree char *text = element >= 0 ? describe_element(self->shown, element) : NULL;
    gtk_tooltip_set_text(tooltip, text);
    return text != NULL;
}

static gboolean on_key(DvFeatureMapView *self, guint key)
{
    const DvInspection *shown = self->shown;
    int dx = 0;
    int dy = 0;
    if (!shown->map || !(dv_key_get_arrow(key, &dx, &dy) || key == GDK_KEY_Return))
        return GDK_EVENT_PROPAGATE;
    const DvMapGrid *grid = shown->grid;
    self->element %= grid->n_positions;
    const DvRect at = dv_map_grid_get_cell(grid, self->element);
    const int next = dv_map_grid_find(grid, at.x + dx, at.y + dy);
    self->element = next >= 0 ? next : self->element;
    gtk_widget_queue_draw(GTK_WIDGET(self));
    if (key == GDK_KEY_Return)
        dv_timeline_model_maximise(self->timeline, self->element);
    return GDK_EVENT_STOP;
}

void dv_feature_map_view_bind(DvFeatureMapView *self, DvInspectorModel *model, DvTimelineModel *timeline)
{
    self->timeline = timeline;
    self->shown = dv_inspector_model_get(model);
    dv_widget_listen(GTK_WIDGET(self), gtk_gesture_click_new(), "released", G_CALLBACK(on_clicked), NULL);
    dv_widget_listen(GTK_WIDGET(self), gtk_event_controller_key_new(), "key-pressed", G_CALLBACK(on_key),
                     NULL);
    g_signal_connect(self, "query-tooltip", G_CALLBACK(on_tooltip), NULL);
    dv_widget_draw_model(self, G_CALLBACK(draw), self, DV_VIEW_MODEL(model));
}

DV_DEFINE_DRAWING(DvFeatureMapView, dv_feature_map_view, NULL)

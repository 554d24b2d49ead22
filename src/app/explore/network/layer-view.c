#include "app/explore/network/layer-view.h"

#include "app/model/lenses/network-lens.h"
#include "draw/map-sheet.h"
#include "draw/network-plot.h"

#define ZOOM_STEP 1.25

struct _DvLayerView {
    GtkBox parent;
    GtkLabel *title, *facts, *note;
    GtkWidget *maps, *key, *scroll_bar;
    GtkToggleButton *strongest, *one_scale;
    GtkAdjustment *scroll;

    DvExploreModel *model;
    DvNetworkLens *lens;
    const DvNetworkState *state;
    DvBlockId leaf; /* That the rest is for */
    double zoom, pinched;
    int cursor, hovered;
};

/* Its maps are NULL until they have been read. */
static DvMapSheet describe(DvLayerView *self)
{
    const DvNetworkState *state = self->state;
    DvMapSheet sheet = {state->maps,
                        state->frame,
                        state->opened,
                        dv_explore_model_get_heatmap(self->model),
                        gtk_toggle_button_get_active(self->strongest),
                        self->zoom,
                        gtk_adjustment_get_value(self->scroll),
                        gtk_widget_has_focus(self->maps) ? self->cursor : -1,
                        self->hovered,
                        gtk_toggle_button_get_active(self->one_scale)};
    sheet.maps = sheet.heatmap.mode == DV_HEAT_CHANGE ? state->change : state->maps;
    sheet.heatmap.chosen = state->timeline->setup->chosen;
    return sheet;
}

static DvTiling tile(DvLayerView *self, const DvMapSheet *sheet)
{
    return dv_map_sheet_tile(sheet, dv_widget_get_box(self->maps), dv_widget_get_em(self->maps));
}

DvBox dv_layer_view_locate(DvLayerView *self, int place)
{
    const DvMapSheet sheet = describe(self);
    const DvTiling tiling = tile(self, &sheet);
    return dv_map_sheet_get_tile(&sheet, &tiling, place);
}

static void draw_maps(DvLayerView *self, const DvCanvas *canvas, DvBox box)
{
    const DvMapSheet sheet = describe(self);
    if (!sheet.maps) {
        dv_canvas_label(canvas, box, (DvTextStyle){.align = 0.5, .strength = 0.65, .room = box.width},
                        self->state->failure ? self->state->failure : _("Reading the layer…"));
        return;
    }
    dv_map_sheet_draw(&sheet, canvas, box);
    dv_canvas_summarise(canvas, sheet.cursor >= 0
                                    ? dv_map_sheet_describe(&sheet, sheet.cursor, sheet.maps->query)
                                    : dv_map_sheet_explain(&sheet));
}

static void draw_key(DvLayerView *self, const DvCanvas *canvas, DvBox box)
{
    const DvMapSheet sheet = describe(self);
    if (sheet.maps && sheet.maps->reach > 0)
        dv_map_sheet_draw_key(&sheet, canvas, box);
}

static void redraw(DvLayerView *self)
{
    gtk_widget_queue_draw(self->maps);
    gtk_widget_queue_draw(self->key);
}

/* The scroll bar keeps its place as a share of the whole. */
static void measure_scroll(DvLayerView *self)
{
    const DvMapSheet sheet = describe(self);
    const double height = gtk_widget_get_height(self->maps);
    const DvTiling tiling = sheet.maps ? tile(self, &sheet) : (DvTiling){0};
    const double length = MAX(tiling.length, height);
    gtk_adjustment_configure(self->scroll,
                             sheet.scroll * length / MAX(gtk_adjustment_get_upper(self->scroll), 1), 0,
                             length, tiling.pitch_y, height, height);
    gtk_widget_set_opacity(self->scroll_bar, length > height);
    redraw(self);
}

static void on_changed(DvLayerView *self)
{
    const DvNetworkState *state = self->state;
    gtk_widget_set_visible(GTK_WIDGET(self), state->opened.model >= 0);
    if (!dv_block_ids_equal(state->opened, self->leaf)) {
        self->leaf = state->opened;
        self->zoom = 1;
        self->cursor = 0;
        self->hovered = -1;
        gtk_adjustment_set_value(self->scroll, 0);
    }
    if (state->opened.model < 0 || !state->can_be_drawn)
        return;
    const DvSuite *suite = state->folds->suite;
    const DvMapSheet sheet = describe(self);
    g_autofree char *facts = dv_block_describe(suite, state->opened);
    g_autofree char *note = sheet.maps ? dv_map_sheet_explain(&sheet) : NULL;
    dv_label_print(self->title, "%s, %s", suite->models[state->opened.model].name,
                   dv_suite_get_block(suite, state->opened)->name);
    dv_label_print(self->facts, "%s", facts);
    gtk_widget_set_visible(GTK_WIDGET(self->one_scale), !sheet.maps || sheet.maps->kind != DV_MAPS_VALUES);
    dv_label_print(self->note, "%s", note ? note : "");
    measure_scroll(self);
}

static void set_zoom(DvLayerView *self, double zoom)
{
    self->zoom = CLAMP(zoom, DV_LEAST_SHEET_ZOOM, DV_MOST_SHEET_ZOOM);
    measure_scroll(self);
}

void dv_layer_view_zoom(DvLayerView *self, int steps)
{
    set_zoom(self, steps == 0 ? 1 : self->zoom * pow(ZOOM_STEP, steps));
}

/* A neuron opens in the inspector, and a place under a head becomes the one that looks. */
static void choose(DvLayerView *self, const DvMapSheet *sheet, int place, int cell)
{
    const DvNeuronId id = dv_map_sheet_get_neuron(sheet, place);
    self->cursor = place;
    if (id.model >= 0)
        gtk_widget_activate_action(GTK_WIDGET(self), "win.inspect", "(ii)", id.model, id.neuron);
    else if (cell >= 0)
        dv_network_lens_look_from(self->lens, cell == sheet->maps->query ? DV_USUAL_QUERY : cell);
}

/* ---- The pointer ---- */

static int find(DvLayerView *self, const DvMapSheet *sheet, double x, double y, int *cell)
{
    if (!sheet->maps)
        return -1;
    const DvTiling tiling = tile(self, sheet);
    return dv_map_sheet_find(sheet, &tiling, x, y, cell);
}

static void on_motion(DvLayerView *self, double x, double y)
{
    const DvMapSheet sheet = describe(self);
    const int place = find(self, &sheet, x, y, &(int){0});
    if (place != self->hovered)
        gtk_widget_queue_draw(self->maps);
    self->hovered = place;
}

static void on_leave(DvLayerView *self)
{
    on_motion(self, -1, -1);
}

static void on_released(DvLayerView *self, int presses, double x, double y)
{
    const DvMapSheet sheet = describe(self);
    int cell = -1;
    const int place = find(self, &sheet, x, y, &cell);
    if (place >= 0)
        choose(self, &sheet, place, cell);
}

static gboolean on_tooltip(DvLayerView *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
    const DvMapSheet sheet = describe(self);
    int cell = -1;
    const int place = find(self, &sheet, x, y, &cell);
    g_autofree char *text = place >= 0 ? dv_map_sheet_describe(&sheet, place, cell) : NULL;
    gtk_tooltip_set_text(tooltip, text);
    return text != NULL;
}

static gboolean on_scroll(DvLayerView *self, double dx, double dy, GtkEventController *controller)
{
    const double row = MAX(gtk_adjustment_get_step_increment(self->scroll), 1);
    const double rows =
        gtk_event_controller_scroll_get_unit(GTK_EVENT_CONTROLLER_SCROLL(controller)) == GDK_SCROLL_UNIT_WHEEL
            ? dy
            : dy / row;
    if (gtk_event_controller_get_current_event_state(controller) & GDK_CONTROL_MASK)
        set_zoom(self, self->zoom * pow(ZOOM_STEP, -rows));
    else
        gtk_adjustment_set_value(self->scroll, gtk_adjustment_get_value(self->scroll) + rows * row);
    return GDK_EVENT_STOP;
}

static void on_pinch_begin(DvLayerView *self)
{
    self->pinched = self->zoom;
}

static void on_pinch(DvLayerView *self, double factor)
{
    set_zoom(self, self->pinched * factor);
}

/* ---- The keyboard ---- */

/* From the usual query, the first move is to the middle. */
static int move_query(const DvLayerMaps *maps, int dx, int dy)
{
    if (maps->query == DV_USUAL_QUERY)
        return maps->rows / 2 * maps->columns + maps->columns / 2;
    return CLAMP(maps->query / maps->columns + dy, 0, maps->rows - 1) * maps->columns +
           CLAMP(maps->query % maps->columns + dx, 0, maps->columns - 1);
}

static gboolean on_key(DvLayerView *self, guint key, guint code, GdkModifierType held)
{
    const DvMapSheet sheet = describe(self);
    int dx = 0;
    int dy = 0;
    if (!sheet.maps || dv_key_is_taken(NULL, held))
        return GDK_EVENT_PROPAGATE;
    if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter) {
        choose(self, &sheet, self->cursor, move_query(sheet.maps, 0, 0));
    } else if (!dv_key_get_arrow(key, &dx, &dy)) {
        return GDK_EVENT_PROPAGATE;
    } else if (held & GDK_SHIFT_MASK) {
        dv_network_lens_look_from(self->lens, move_query(sheet.maps, dx, dy));
    } else {
        const DvTiling tiling = tile(self, &sheet);
        self->cursor = CLAMP(self->cursor + dx + dy * tiling.columns, 0, sheet.maps->count - 1);
        const double top = sheet.scroll + dv_map_sheet_get_tile(&sheet, &tiling, self->cursor).y;
        gtk_adjustment_clamp_page(self->scroll, top - 3, top + tiling.pitch_y);
        redraw(self);
    }
    return GDK_EVENT_STOP;
}

void dv_layer_view_bind(DvLayerView *self, DvExploreModel *model)
{
    self->model = model;
    self->lens = dv_explore_model_get_lens(model, &dv_network_lens_kind);
    self->state = dv_network_lens_get(self->lens);
    self->leaf = DV_NO_BLOCK_ID;
    dv_widget_set_drawing(self->maps, G_CALLBACK(draw_maps), self);
    dv_widget_set_drawing(self->key, G_CALLBACK(draw_key), self);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
}

DV_DEFINE_VIEW(DvLayerView, dv_layer_view, GTK_TYPE_BOX, "layer-view", NULL,
               (title, facts, note, maps, key, strongest, one_scale, scroll, scroll_bar),
               (measure_scroll, on_key, on_leave, on_motion, on_pinch, on_pinch_begin, on_released, on_scroll,
                on_tooltip, redraw),
               ())

#include "app/best-seeds-view.h"

#include "draw/improve-plots.h"
#include "draw/picture.h"
#include "draw/signal.h"

enum {
    GAP = 5,
    CAPTION = 16,
    HEIGHT_FOR_TWO_ROWS = 104,
    MOST_IN_ONE_ROW = 6,
};

struct _DvBestSeedsView {
    GtkDrawingArea parent;
    const DvBestSeeds *best;
    int place; /* That the keys have chosen */
};

static int count_rows(DvBestSeedsView *self)
{
    return gtk_widget_get_height(GTK_WIDGET(self)) >= HEIGHT_FOR_TWO_ROWS ? 2 : 1;
}

static int count_columns(DvBestSeedsView *self)
{
    return count_rows(self) == 2 ? DV_N_EXCITERS / 2 : MOST_IN_ONE_ROW;
}

static int count_tiles(DvBestSeedsView *self)
{
    return MIN(self->best->count, count_rows(self) * count_columns(self));
}

static DvBox get_tile(DvBestSeedsView *self, int place)
{
    const DvBox box = dv_widget_get_box(GTK_WIDGET(self));
    const double pitch = (box.width + GAP) / count_columns(self);
    const double side = floor(MIN(pitch - GAP, box.height / count_rows(self) - CAPTION));
    const div_t cell = div(place, count_columns(self));
    return (DvBox){floor(cell.rem * pitch), cell.quot * (side + CAPTION), side, side};
}

static int find_tile(DvBestSeedsView *self, double x, double y)
{
    for (int i = 0; i < count_tiles(self); i++)
        if (dv_box_contains(get_tile(self, i), x, y))
            return i;
    return -1;
}

static char *describe(DvBestSeedsView *self, int place)
{
    return g_strdup_printf(_("Seed %d: raw value %.3g"), self->best->exciters[place].input,
                           self->best->exciters[place].value);
}

static void draw(DvBestSeedsView *self, const DvCanvas *canvas, DvBox box)
{
    for (int i = 0; i < count_tiles(self); i++) {
        const DvBox tile = get_tile(self, i);
        const DvInput input = self->best->inputs[i];
        g_autofree char *value = g_strdup_printf("%.3g", self->best->exciters[i].value);
        if (input.features && input.features->signal[0] > 0)
            dv_signal_draw(canvas, tile, input, input);
        else
            dv_thumbnail_draw(canvas, tile, input, self->best->exciters[i].input);
        dv_canvas_text(canvas, tile.x + tile.width / 2, tile.y + tile.height + CAPTION / 2.0,
                       (DvTextStyle){.align = 0.5, .strength = 0.7, .size = 0.92}, value);
    }
    if (gtk_widget_has_visible_focus(GTK_WIDGET(self)) && count_tiles(self) > 0) {
        self->place = MIN(self->place, count_tiles(self) - 1);
        dv_canvas_round_box(canvas, dv_box_inset(get_tile(self, self->place), 1.5), 5);
        dv_canvas_stroke(canvas, 3, dv_palette_accent(canvas->dark));
        dv_canvas_summarise(canvas, describe(self, self->place));
    }
}

static void open_seed(DvBestSeedsView *self, int place)
{
    if (place < 0 || place >= count_tiles(self))
        return;
    gtk_widget_activate_action(GTK_WIDGET(self), "win.seed", "i", self->best->exciters[place].input);
    gtk_widget_activate_action(GTK_WIDGET(self), "win.page", "s", "explore");
}

static void on_released(DvBestSeedsView *self, int presses, double x, double y)
{
    open_seed(self, find_tile(self, x, y));
}

static gboolean on_key(DvBestSeedsView *self, guint key)
{
    int dx = 0;
    int dy = 0;
    if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter)
        open_seed(self, self->place);
    else if (!dv_key_get_arrow(key, &dx, &dy))
        return GDK_EVENT_PROPAGATE;
    const int next = self->place + dx + dy * count_columns(self);
    self->place = next >= 0 && next < count_tiles(self) ? next : self->place;
    gtk_widget_queue_draw(GTK_WIDGET(self));
    return GDK_EVENT_STOP;
}

static gboolean on_tooltip(DvBestSeedsView *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
    g_autofree char *text = find_tile(self, x, y) >= 0 ? describe(self, find_tile(self, x, y)) : NULL;
    gtk_tooltip_set_text(tooltip, text);
    return text != NULL;
}

void dv_best_seeds_view_bind(DvBestSeedsView *self, DvViewModel *model, const DvBestSeeds *best)
{
    GtkWidget *widget = GTK_WIDGET(self);
    self->best = best;
    g_object_set(self, "focusable", TRUE, "has-tooltip", TRUE, NULL);
    dv_widget_set_name_for_readers(
        widget, _("The seeds that excite it most. The arrow keys choose one, and Enter opens it"));
    dv_widget_listen(widget, gtk_gesture_click_new(), "released", G_CALLBACK(on_released), NULL);
    dv_widget_listen(widget, gtk_event_controller_key_new(), "key-pressed", G_CALLBACK(on_key), NULL);
    g_signal_connect(self, "query-tooltip", G_CALLBACK(on_tooltip), NULL);
    g_signal_connect(self, "notify::has-focus", G_CALLBACK(gtk_widget_queue_draw), NULL);
    dv_widget_draw_model(self, G_CALLBACK(draw), self, model);
}

DV_DEFINE_DRAWING(DvBestSeedsView, dv_best_seeds_view, NULL)

#include "app/explore/seed-picker.h"

#include "draw/picture.h"

enum {
    COLUMNS = 6,
    PAGE = 2 * COLUMNS,
};

struct _DvSeedPicker {
    GtkBox parent;
    GtkGrid *grid;
    GtkEditable *number;
    GtkWidget *earlier, *later;
    GtkWidget *buttons[PAGE];

    DvTimelineModel *model;
    const DvTimeline *timeline;
    const DvSetup *setup;
    GCancellable *reading;
    int first, seed, count;
    float *pictures[PAGE]; /* NULL until read, and for one that cannot be */
};

typedef struct {
    DvSeedPicker *picker;
    DvSeeds *seeds;
    int first, size;
    float *pictures[PAGE];
} PageJob;

static bool read_page(gpointer data, const DvRunContext *context, GError **error)
{
    PageJob *job = data;
    for (int i = 0; i < MIN(PAGE, dv_seeds_count(job->seeds) - job->first); i++) {
        job->pictures[i] = g_new(float, job->size);
        if (!dv_seeds_read(job->seeds, job->first + i, job->pictures[i], NULL))
            g_clear_pointer(&job->pictures[i], g_free);
    }
    return true;
}

static void take_page(gpointer data, const GError *error)
{
    PageJob *job = data;
    DvSeedPicker *self = job->picker;
    for (int i = 0; i < PAGE; i++) {
        self->pictures[i] = g_steal_pointer(&job->pictures[i]);
        gtk_widget_queue_draw(gtk_button_get_child(GTK_BUTTON(self->buttons[i])));
    }
}

static void page_free(gpointer data)
{
    g_autofree PageJob *job = data;
    for (int i = 0; i < PAGE; i++)
        g_free(job->pictures[i]);
    dv_seeds_unref(job->seeds);
}

static void mark_chosen(DvSeedPicker *self)
{
    for (int i = 0; i < PAGE; i++)
        dv_widget_set_class(self->buttons[i], "chosen", i == self->seed - self->first);
}

static void show_page(DvSeedPicker *self, int first)
{
    const int left = dv_seeds_count(self->setup->seeds) - first;
    self->first = first;
    gtk_widget_set_sensitive(self->earlier, first > 0);
    gtk_widget_set_sensitive(self->later, left > PAGE);
    for (int i = 0; i < PAGE; i++) {
        g_autofree char *name = g_strdup_printf(_("Seed %d"), first + MIN(i, left));
        gtk_widget_set_child_visible(self->buttons[i], i < left);
        gtk_widget_set_tooltip_text(self->buttons[i], name);
        dv_widget_set_name_for_readers(self->buttons[i], name);
        g_clear_pointer(&self->pictures[i], g_free);
        gtk_widget_queue_draw(gtk_button_get_child(GTK_BUTTON(self->buttons[i])));
    }
    mark_chosen(self);
    if (self->setup->suite->features)
        return;
    const PageJob job = {self, dv_seeds_ref(self->setup->seeds), first,
                         .size = dv_shape_size(self->setup->suite->input)};
    dv_view_model_run(DV_VIEW_MODEL(self->model), dv_cancellable_renew(&self->reading), read_page, take_page,
                      DV_COPY(job), page_free);
}

static void show_number(DvSeedPicker *self)
{
    g_autofree char *text = g_strdup_printf("%d", self->seed);
    gtk_editable_set_text(self->number, text);
}

static void on_changed(DvSeedPicker *self)
{
    const bool is_new = self->count != dv_seeds_count(self->setup->seeds);
    if (!is_new && self->timeline->seed == self->seed)
        return;
    self->seed = self->timeline->seed;
    self->count = dv_seeds_count(self->setup->seeds);
    if (is_new || self->seed / PAGE != self->first / PAGE)
        show_page(self, self->seed / PAGE * PAGE);
    mark_chosen(self);
    show_number(self);
}

static int find_button(const DvSeedPicker *self, const GtkWidget *button)
{
    int index = 0;
    while (self->buttons[index] != button)
        index++;
    return index;
}

/* Features have no picture, so such a seed shows its number and its label. */
static void draw_number(const DvCanvas *canvas, DvBox box, const DvSetup *setup, int seed)
{
    const int label =
        seed < dv_seeds_count(setup->seeds) ? dv_seeds_get_label(setup->seeds, seed) : DV_NO_LABEL;
    g_autofree char *number = g_strdup_printf("%d", seed);
    g_autofree char *name = label == DV_NO_LABEL
                                ? NULL
                                : g_utf8_substring(setup->suite->classes[label], 0,
                                                   MIN(g_utf8_strlen(setup->suite->classes[label], -1), 3));
    dv_canvas_fill_box(canvas, box, 5, dv_palette_ink(canvas->dark, 0.08));
    dv_canvas_text(canvas, box.width / 2, box.height * (name ? 0.32 : 0.5),
                   (DvTextStyle){.align = 0.5, .bold = true, .size = MIN(1, 4.0 / (double)strlen(number))},
                   number);
    if (name)
        dv_canvas_text(canvas, box.width / 2, box.height * 0.72,
                       (DvTextStyle){.align = 0.5, .size = 0.9, .strength = 0.65}, name);
}

static void draw_thumbnail(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
    DvSeedPicker *self = data;
    const int index = find_button(self, gtk_widget_get_parent(GTK_WIDGET(area)));
    const DvBox box = {0, 0, width, height};
    g_auto(DvCanvas) canvas = dv_widget_begin_canvas(GTK_WIDGET(area), cr);
    if (self->setup->suite->features)
        draw_number(&canvas, box, self->setup, self->first + index);
    else if (self->pictures[index])
        dv_picture_draw(&canvas, dv_picture_fit(self->setup->suite->input, box), self->setup->suite->input,
                        self->pictures[index]);
}

static void on_clicked(DvSeedPicker *self, GtkWidget *button)
{
    dv_timeline_model_begin(self->model, self->first + find_button(self, button));
}

static void on_turned(DvSeedPicker *self, GtkWidget *button)
{
    show_page(self, self->first + (button == self->later ? PAGE : -PAGE));
}

static void on_shuffled(DvSeedPicker *self)
{
    dv_timeline_model_begin(self->model, g_random_int_range(0, dv_seeds_count(self->setup->seeds)));
}

static void on_entered(DvSeedPicker *self)
{
    gint64 seed = 0;
    const int last = dv_seeds_count(self->setup->seeds) - 1;
    if (g_ascii_string_to_signed(gtk_editable_get_text(self->number), 10, 0, last, &seed, NULL))
        dv_timeline_model_begin(self->model, (int)seed);
    else
        dv_view_model_notify(DV_VIEW_MODEL(self->model), _("Give a seed's number, from 0 to %d."), last);
    show_number(self);
    gtk_root_set_focus(gtk_widget_get_root(GTK_WIDGET(self)), NULL);
}

void dv_seed_picker_bind(DvSeedPicker *self, DvTimelineModel *model)
{
    for (int i = 0; i < PAGE; i++) {
        GtkDrawingArea *area =
            g_object_new(GTK_TYPE_DRAWING_AREA, "content-width", 36, "content-height", 36, NULL);
        gtk_drawing_area_set_draw_func(area, draw_thumbnail, self, NULL);
        self->buttons[i] =
            g_object_new(GTK_TYPE_BUTTON, "child", area, "focus-on-click", FALSE, "has-frame", FALSE, NULL);
        gtk_widget_add_css_class(self->buttons[i], "thumbnail");
        g_signal_connect_swapped(self->buttons[i], "clicked", G_CALLBACK(on_clicked), self);
        gtk_grid_attach(self->grid, self->buttons[i], i % COLUMNS, i / COLUMNS, 1, 1);
    }
    self->model = model;
    self->timeline = dv_timeline_model_get(model);
    self->setup = self->timeline->setup;
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
}

static void clear(DvSeedPicker *self)
{
    dv_cancellable_clear(&self->reading);
    for (int i = 0; i < PAGE; i++)
        g_clear_pointer(&self->pictures[i], g_free);
}

DV_DEFINE_VIEW(DvSeedPicker, dv_seed_picker, GTK_TYPE_BOX, "seed-picker", clear,
               (grid, number, earlier, later), (on_entered, on_shuffled, on_turned), ())

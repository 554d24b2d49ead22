#include "app/teach/hand-view.h"

#include "draw/plate.h"

typedef struct {
    GtkWidget *box;
    GtkLabel *label, *value;
    GtkRange *slider;
} Row;

struct _DvHandView {
    GtkBox parent;
    GtkBox *constraints;
    GtkGrid *sliders;
    Row rows[DV_MAX_HANDLES];
    DvHandLens *lens;
    const DvHand *hand;
    bool syncing;
};

static void draw(DvHandView *self, const DvCanvas *canvas, DvBox box)
{
    const GPtrArray *frames = self->hand->frames;
    if (frames->len > 0)
        dv_plate_draw(canvas, dv_plate_fit(dv_frames_get_last(frames)->suite->input, box, canvas->em),
                      DV_PICTURE_NOW, frames, (int)frames->len - 1);
}

static void on_slid(DvHandView *self, GtkRange *slider)
{
    for (int i = 0; !self->syncing && i < DV_MAX_HANDLES; i++)
        if (self->rows[i].slider == slider)
            dv_hand_lens_set(self->lens, i, gtk_range_get_value(slider));
}

static void show_handle(const Row *row, const DvHandle *handle)
{
    const double span = handle->high - handle->low;
    const int decimals = span < 40;
    const double shown = round(handle->value * pow(10, decimals)) / pow(10, decimals);
    dv_label_print(row->label, "%s", _(handle->label));
    dv_label_print(row->value, "%s%.*f%s",
                   shown < 0                      ? "−"
                   : shown > 0 && handle->low < 0 ? "+"
                                                  : "",
                   decimals, fabs(shown), handle->unit);
    dv_widget_set_name_for_readers(GTK_WIDGET(row->slider), _(handle->label));
    gtk_adjustment_configure(gtk_range_get_adjustment(row->slider), handle->value, handle->low, handle->high,
                             span / 100, span / 10, 0);
    gtk_scale_set_has_origin(GTK_SCALE(row->slider), handle->low == 0);
}

static void on_changed(DvHandView *self)
{
    const DvHandles *handles = &self->hand->handles;
    self->syncing = true;
    for (int i = 0; i < DV_MAX_HANDLES; i++) {
        gtk_widget_set_visible(self->rows[i].box, i < handles->count);
        if (i < handles->count)
            show_handle(&self->rows[i], &handles->all[i]);
    }
    self->syncing = false;
}

static Row make_row(DvHandView *self, int index)
{
    g_autofree char *name = g_strdup_printf("handle-%d", index);
    const Row row = {
        gtk_grid_new(),
        g_object_new(GTK_TYPE_LABEL, "xalign", 0.0F, "hexpand", TRUE, "ellipsize", PANGO_ELLIPSIZE_END, NULL),
        g_object_new(GTK_TYPE_LABEL, "css-classes", DV_NAMES("numeric", "dim-label"), NULL),
        g_object_new(GTK_TYPE_SCALE, "name", name, NULL)};
    gtk_widget_add_css_class(row.box, "setting");
    gtk_grid_attach(GTK_GRID(row.box), GTK_WIDGET(row.label), 0, 0, 1, 1);
    gtk_grid_attach(GTK_GRID(row.box), GTK_WIDGET(row.value), 1, 0, 1, 1);
    gtk_grid_attach(GTK_GRID(row.box), GTK_WIDGET(row.slider), 0, 1, 2, 1);
    g_signal_connect_swapped(row.slider, "value-changed", G_CALLBACK(on_slid), self);
    return row;
}

static void add_constraints(DvHandView *self)
{
    const DvSetting *setting = dv_setting_find("constraint");
    for (int i = 0; i < DV_N_CONSTRAINTS; i++)
        if (((const DvConstraintPiece *)setting->pieces[i])->get_handles)
            gtk_box_append(self->constraints,
                           g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", _(setting->choice_labels[i]),
                                        "has-frame", FALSE, "focus-on-click", FALSE, "action-target",
                                        g_variant_new_string(setting->choices[i]), "action-name",
                                        "win.constraint", NULL));
}

void dv_hand_view_bind(DvHandView *self, DvHandLens *lens, GtkWidget *picture)
{
    self->lens = lens;
    self->hand = dv_hand_lens_get(lens);
    add_constraints(self);
    for (int i = 0; i < DV_MAX_HANDLES; i++) {
        self->rows[i] = make_row(self, i);
        gtk_grid_attach(self->sliders, self->rows[i].box, i % 3, i / 3, 1, 1);
    }
    dv_widget_draw_model(picture, G_CALLBACK(draw), self, DV_VIEW_MODEL(lens));
    dv_view_model_watch(DV_VIEW_MODEL(lens), G_CALLBACK(on_changed), self);
}

DV_DEFINE_VIEW(DvHandView, dv_hand_view, GTK_TYPE_BOX, "hand-view", NULL, (constraints, sliders), (), ())

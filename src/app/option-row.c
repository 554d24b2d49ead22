#include "app/option-row.h"

#include <math.h>

struct _DvOptionRow {
    GtkBox parent;
    GtkWidget *control;
    DvOptionsModel *model;
    const DvOptions *options;
    int index;
    double shown;
    bool syncing;
};

static const DvSetting *get_option(const DvOptionRow *self)
{
    return &self->options->table[self->index];
}

static void on_picked(DvOptionRow *self)
{
    const DvSetting *option = get_option(self);
    if (self->syncing)
        return;
    g_autofree char *text = dv_setting_format(
        option, (int)gtk_drop_down_get_selected(GTK_DROP_DOWN(self->control)) - (option->unset != NULL));
    dv_options_model_set(self->model, self->index, text);
}

static void on_typed(DvOptionRow *self)
{
    g_autofree char *text = dv_entry_dup_number(GTK_ENTRY(self->control));
    g_autofree char *usual = dv_setting_format(get_option(self), get_option(self)->defaults[0]);
    self->shown = NAN;
    dv_options_model_set(self->model, self->index, *text ? text : usual);
}

static void on_changed(DvOptionRow *self)
{
    const DvSetting *option = get_option(self);
    const double value = self->options->values[self->index];
    self->syncing = true;
    g_autofree char *text = dv_setting_format(option, value);
    if (GTK_IS_DROP_DOWN(self->control))
        gtk_drop_down_set_selected(GTK_DROP_DOWN(self->control), (int)value + (option->unset != NULL));
    else if (value != self->shown)
        dv_entry_print_number(GTK_ENTRY(self->control), text);
    self->shown = value;
    self->syncing = false;
}

GtkWidget *dv_option_row_new(DvOptionsModel *model, int index, const DvSuite *suite)
{
    const DvOptions *options = dv_options_model_get(model);
    const DvSetting *option = &options->table[index];
    DvOptionRow *self = g_object_new(dv_option_row_get_type(), "name", option->name, "spacing", 6,
                                     "tooltip-text", _(option->help), NULL);
    self->model = model;
    self->options = options;
    self->index = index;
    self->shown = NAN;
    if (option->choices || option->counts != DV_COUNTS_ANYTHING) {
        self->control =
            gtk_drop_down_new(option->choices ? dv_list_translate(option->choice_labels) : NULL, NULL);
        if (!option->choices)
            dv_drop_down_list_names(GTK_DROP_DOWN(self->control), option, suite);
        g_signal_connect_swapped(self->control, "notify::selected", G_CALLBACK(on_picked), self);
    } else {
        self->control =
            g_object_new(GTK_TYPE_ENTRY, "width-chars", 6, "max-width-chars", 6, "xalign", 1.0F, NULL);
        gtk_widget_add_css_class(self->control, "numeric");
        dv_entry_watch(GTK_ENTRY(self->control), G_CALLBACK(on_typed), self);
    }
    gtk_widget_add_css_class(GTK_WIDGET(self), "setting");
    gtk_box_append(GTK_BOX(self), g_object_new(GTK_TYPE_LABEL, "label", _(option->label), "xalign", 0.0F,
                                               "hexpand", TRUE, "ellipsize", PANGO_ELLIPSIZE_END, NULL));
    gtk_box_append(GTK_BOX(self), self->control);
    dv_widget_set_name_for_readers(self->control, _(option->label));
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
    return GTK_WIDGET(self);
}

DV_DEFINE_WIDGET(DvOptionRow, dv_option_row, GTK_TYPE_BOX, NULL, , )

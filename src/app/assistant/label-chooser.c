#include "app/assistant/label-chooser.h"

#include "app/widgets.h"
#include "base/text.h"

struct _DvLabelChooser {
    GtkBox parent;
    GtkDropDown *column, *order;

    DvAssistantModel *model;
    GStrv columns; /* As the list has them, after its first entry */
    bool showing;
};

static void on_column(DvLabelChooser *self)
{
    const guint place = gtk_drop_down_get_selected(self->column);
    if (self->model && !self->showing)
        dv_assistant_model_set_label_column(self->model, place > 0 ? self->columns[place - 1] : "");
}

static void on_order(DvLabelChooser *self)
{
    if (self->model && !self->showing)
        dv_assistant_model_set_label_order(self->model,
                                           dv_label_order_names[gtk_drop_down_get_selected(self->order)]);
}

static void list_columns(DvLabelChooser *self, GStrv columns)
{
    if (self->columns && g_strv_equal((const char *const *)self->columns, (const char *const *)columns))
        return;
    g_strfreev(self->columns);
    self->columns = g_strdupv(columns);
    dv_drop_down_set_names(self->column, (const char *const[]){_("Automatic column"), NULL},
                           (const char *const *)columns, (int)g_strv_length(columns));
}

static void on_changed(DvLabelChooser *self)
{
    if (dv_view_model_is_busy(DV_VIEW_MODEL(self->model)))
        return;
    const DvDrafting *drafting = dv_assistant_model_get(self->model);
    const DvSource *source = &drafting->draft->seeds;
    const DvLabelChoices choices = drafting->probe ? drafting->probe->label_choices : (DvLabelChoices){0};
    self->showing = true;
    list_columns(self, choices.columns ? choices.columns : (char *[]){source->label_column, NULL});
    gtk_drop_down_set_selected(
        self->column, source->label_column
                          ? 1 + dv_text_index((const char *const *)self->columns, source->label_column)
                          : 0);
    gtk_drop_down_set_selected(self->order, source->label_order);
    gtk_widget_set_visible(GTK_WIDGET(self->column), self->columns[0] != NULL);
    gtk_widget_set_visible(GTK_WIDGET(self->order),
                           choices.has_orders || source->label_order != DV_LABEL_ORDER_AUTO);
    self->showing = false;
}

GtkWidget *dv_label_chooser_new(DvAssistantModel *model)
{
    DvLabelChooser *self = g_object_new(dv_label_chooser_get_type(), NULL);
    g_autoptr(GListModel) orders =
        dv_list_translate((const char *const[]){N_("Automatic order"), N_("Alphabetical: 1, 10, 2"),
                                                N_("Numeric: 1, 2, 10"), N_("Row by row"), NULL});
    gtk_drop_down_set_model(self->order, orders);
    dv_drop_down_shorten(self->column);
    self->model = model;
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
    return GTK_WIDGET(self);
}

static void clear(DvLabelChooser *self)
{
    self->model = NULL;
    g_clear_pointer(&self->columns, g_strfreev);
}

DV_DEFINE_VIEW(DvLabelChooser, dv_label_chooser, GTK_TYPE_BOX, "label-chooser", clear, (column, order),
               (on_column, on_order), ())

#include "app/tune/tune-page.h"

#include <math.h>

#include "app/tune/axis-row.h"
#include "app/tune/saved-view.h"
#include "app/tune/sweep-view.h"

struct _DvTunePage {
    GtkBox parent;
    DvAxisRow *across, *upward;
    DvSavedView *saved;
    DvSweepView *plot, *trade_off;
    GtkEntry *seeds;
    GtkLabel *headline, *detail, *cell_name, *status;
    GtkDropDown *measures;
    GtkGrid *numbers;
    GtkWidget *start, *stop;
    GtkProgressBar *progress;

    DvSweepModel *model;
    const DvTuning *tuning;
    int shown_seeds;
};

static void show_words(DvTunePage *self)
{
    const DvTuning *tuning = self->tuning;
    const DvSweepPlot plot = tuning->plot;
    const int best = dv_tuning_find_best(tuning);
    g_autofree char *name = plot.result && best >= 0 ? dv_sweep_plot_name_cell(&plot, best) : NULL;
    const char *failure = dv_view_model_get_failure(DV_VIEW_MODEL(self->model));
    if (failure)
        dv_label_print(self->headline, "%s", _("This sweep cannot run"));
    else if (name)
        dv_label_print(self->headline,
                       plot.result->done < 1 ? _("So far, the most is found with %s")
                                             : _("The most is found with %s"),
                       name);
    else
        dv_label_print(self->headline, "%s",
                       dv_view_model_is_busy(DV_VIEW_MODEL(self->model))
                           ? _("Trying each setting on the same seeds…")
                           : _("Nothing was found"));
    dv_label_print(self->detail, "%s",
                   failure ? failure
                           : _("A star marks what nothing else beats on both seeds found and "
                               "distance. A click gives Explore those settings."));
}

static void show_cell(DvTunePage *self)
{
    const DvSweepPlot plot = self->tuning->plot;
    const int cell = dv_tuning_get_shown(self->tuning);
    g_autofree char *name = cell >= 0 ? dv_sweep_plot_name_cell(&plot, cell) : g_strdup("");
    dv_label_print(self->cell_name, "%s", name);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->plot), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, name, -1);
    for (DvMeasure measure = 0; measure < DV_N_MEASURES; measure++) {
        const DvEstimate estimate = plot.result && cell >= 0 ? plot.result->cells[cell].measures[measure]
                                                             : (DvEstimate){NAN, NAN, NAN};
        g_autofree char *value = dv_measure_format(measure, estimate.value);
        g_autofree char *interval = dv_measure_format_interval(measure, estimate);
        dv_label_print(GTK_LABEL(gtk_grid_get_child_at(self->numbers, 1, measure)), "%s", value);
        dv_label_print(GTK_LABEL(gtk_grid_get_child_at(self->numbers, 2, measure)), "%s", interval);
    }
}

static void on_changed(DvTunePage *self)
{
    const DvSweepResult *result = self->tuning->plot.result;
    const int seeds = result ? result->cells[result->n_cells - 1].seeds : 0;
    dv_label_print(self->status, ngettext("%d seed in each cell", "%d seeds in each cell", seeds), seeds);
    if (self->shown_seeds != self->tuning->seeds)
        dv_entry_print(self->seeds, "%d", self->tuning->seeds);
    self->shown_seeds = self->tuning->seeds;
    gtk_drop_down_set_selected(self->measures, self->tuning->plot.measure);
    show_words(self);
    show_cell(self);
}

static void on_seeds(DvTunePage *self)
{
    g_autofree char *text = dv_entry_dup_number(self->seeds);
    gint64 seeds = 0;
    if (g_ascii_string_to_signed(text, 10, 1, G_MAXINT, &seeds, NULL))
        dv_sweep_model_set_seeds(self->model, (int)seeds);
    else
        dv_view_model_notify(DV_VIEW_MODEL(self->model),
                             _("Give the number of seeds as a whole number from 1."));
    dv_entry_print(self->seeds, "%d", self->tuning->seeds);
}

static void on_measure(DvTunePage *self)
{
    const guint chosen = gtk_drop_down_get_selected(self->measures);
    if (chosen < DV_N_MEASURES && chosen != self->tuning->plot.measure)
        dv_sweep_model_set_measure(self->model, (DvMeasure)chosen);
}

static void add_measure(DvTunePage *self, GtkStringList *names, DvMeasure measure)
{
    const char *label = _(dv_measure_labels[measure]);
    gtk_string_list_append(names, label);
    for (int column = 0; column < 3; column++) {
        GtkWidget *cell = g_object_new(GTK_TYPE_LABEL, "label", label, "xalign", column ? 1.0F : 0.0F,
                                       "hexpand", column == 0, "width-chars", column == 2 ? 9 : -1, NULL);
        gtk_widget_add_css_class(cell, column == 1 ? "heading" : "dim-label");
        gtk_widget_add_css_class(cell, "numeric");
        if (column > 0) /* An interval runs from low to high in any language */
            gtk_widget_set_direction(cell, GTK_TEXT_DIR_LTR);
        gtk_grid_attach(self->numbers, cell, column, measure, 1, 1);
    }
}

GtkWidget *dv_tune_page_new(DvSweepModel *model, DvSetupModel *setup)
{
    DvTunePage *self = g_object_new(dv_tune_page_get_type(), NULL);
    self->model = model;
    self->tuning = dv_sweep_model_get(model);
    g_autoptr(GtkStringList) names = gtk_string_list_new(NULL);
    for (DvMeasure measure = 0; measure < DV_N_MEASURES; measure++)
        add_measure(self, names, measure);
    gtk_drop_down_set_model(self->measures, G_LIST_MODEL(names));
    g_signal_connect_object(self->measures, "notify::selected", G_CALLBACK(on_measure), self,
                            G_CONNECT_SWAPPED);
    dv_axis_row_bind(self->across, model, 0);
    dv_axis_row_bind(self->upward, model, 1);
    dv_saved_view_bind(self->saved, setup);
    dv_sweep_view_bind(self->plot, model, false);
    dv_sweep_view_bind(self->trade_off, model, true);
    dv_entry_watch(self->seeds, G_CALLBACK(on_seeds), self);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
    dv_widgets_bind_job(DV_VIEW_MODEL(model), self->progress, self->stop, self->start);
    dv_widget_activate_model(GTK_WIDGET(self), DV_VIEW_MODEL(model));
    return GTK_WIDGET(self);
}

DV_DEFINE_VIEW(DvTunePage, dv_tune_page, GTK_TYPE_BOX, "tune-page", NULL,
               (across, upward, saved, plot, trade_off, seeds, headline, detail, cell_name, status, measures,
                numbers, start, stop, progress),
               (), (dv_axis_row, dv_saved_view, dv_sweep_view))

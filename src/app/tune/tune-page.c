#include "app/tune/tune-page.h"

#include <math.h>

#include "app/model/tuner.h"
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
    GtkBox *measures;
    GtkGrid *numbers;
    GtkWidget *start, *stop;
    GtkProgressBar *progress;

    DvSession *session;
    DvTuner *tuner;
    int shown_seeds;
};

G_DEFINE_FINAL_TYPE(DvTunePage, dv_tune_page, GTK_TYPE_BOX)

static void show_words(DvTunePage *self)
{
    const DvTuner *tuner = self->tuner;
    const DvSweepPlot plot = dv_tuner_get_plot(tuner);
    const int best = dv_tuner_find_best(tuner);
    g_autofree char *name = best >= 0 ? dv_sweep_plot_name_cell(&plot, best) : NULL;
    if (!plot.suite)
        dv_label_print(self->headline, "%s", _("Open a suite first."));
    else if (tuner->failure)
        dv_label_print(self->headline, "%s", _("This sweep cannot run"));
    else if (name)
        dv_label_print(self->headline,
                       tuner->result->done < 1 ? _("So far, the most is found with %s")
                                               : _("The most is found with %s"),
                       name);
    else
        dv_label_print(self->headline, "%s",
                       tuner->running ? _("Trying each setting on the same seeds…") : _("Nothing was found"));
    dv_label_print(self->detail, "%s",
                   tuner->failure ? tuner->failure
                                  : _("A star marks what nothing else beats on both seeds found and "
                                      "distance. A click gives Explore those settings."));
}

static void show_cell(DvTunePage *self)
{
    const DvSweepPlot plot = dv_tuner_get_plot(self->tuner);
    const int cell = dv_tuner_get_shown(self->tuner);
    g_autofree char *name = cell >= 0 ? dv_sweep_plot_name_cell(&plot, cell) : g_strdup("");
    dv_label_print(self->cell_name, "%s", name);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->plot), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, name, -1);
    for (DvMeasure measure = 0; measure < DV_N_MEASURES; measure++) {
        const DvEstimate estimate =
            cell >= 0 ? plot.result->cells[cell].measures[measure] : (DvEstimate){NAN, NAN, NAN};
        g_autofree char *value = dv_measure_format(measure, estimate.value);
        g_autofree char *interval = dv_measure_format_interval(measure, estimate);
        dv_label_print(GTK_LABEL(gtk_grid_get_child_at(self->numbers, 1, measure)), "%s", value);
        dv_label_print(GTK_LABEL(gtk_grid_get_child_at(self->numbers, 2, measure)), "%s", interval);
    }
}

static void on_changed(DvTunePage *self, DvChanges changes)
{
    const DvSweepResult *result = self->tuner->result;
    if (!(changes & DV_CHANGED_TUNER))
        return;
    gtk_widget_set_sensitive(GTK_WIDGET(self), dv_session_get_state(self->session)->suite != NULL);
    gtk_widget_set_visible(self->start, !self->tuner->running);
    gtk_widget_set_visible(self->stop, self->tuner->running != NULL);
    gtk_progress_bar_set_fraction(self->progress, result ? result->done : 0);
    const int seeds = result ? result->cells[result->n_cells - 1].seeds : 0;
    dv_label_print(self->status, ngettext("%d seed in each cell", "%d seeds in each cell", seeds), seeds);
    if (self->shown_seeds != self->tuner->seeds)
        dv_entry_print(self->seeds, "%d", self->tuner->seeds);
    self->shown_seeds = self->tuner->seeds;
    show_words(self);
    show_cell(self);
    if (changes == DV_CHANGED_ALL && gtk_widget_get_mapped(GTK_WIDGET(self)))
        dv_tuner_freshen(self->tuner);
}

static void on_map(DvTunePage *self)
{
    dv_tuner_freshen(self->tuner);
}

static void on_seeds(DvTunePage *self)
{
    g_autofree char *text = dv_entry_dup_number(self->seeds);
    gint64 seeds = 0;
    if (g_ascii_string_to_signed(text, 10, 1, G_MAXINT, &seeds, NULL))
        dv_tuner_set_seeds(self->tuner, (int)seeds);
    else
        dv_session_notify(self->session, _("Give the number of seeds as a whole number from 1."));
    dv_entry_print(self->seeds, "%d", self->tuner->seeds);
}

static void add_measure(DvTunePage *self, DvMeasure measure)
{
    const char *label = _(dv_measure_labels[measure]);
    GtkWidget *button = g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", label, "has-frame", FALSE, NULL);
    gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "s", dv_measure_keys[measure]);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "win.measure");
    gtk_box_append(self->measures, button);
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

GtkWidget *dv_tune_page_new(DvSession *session)
{
    DvTunePage *self = g_object_new(DV_TYPE_TUNE_PAGE, NULL);
    self->session = g_object_ref(session);
    self->tuner = dv_session_get_state(session)->tuner;
    for (DvMeasure measure = 0; measure < DV_N_MEASURES; measure++)
        add_measure(self, measure);
    dv_axis_row_bind(self->across, session, 0);
    dv_axis_row_bind(self->upward, session, 1);
    dv_saved_view_bind(self->saved, session);
    dv_sweep_view_bind(self->plot, session, false);
    dv_sweep_view_bind(self->trade_off, session, true);
    dv_entry_watch(self->seeds, G_CALLBACK(on_seeds), self);
    dv_session_watch(session, G_CALLBACK(on_changed), self);
    g_signal_connect_after(self, "map", G_CALLBACK(on_map), NULL);
    return GTK_WIDGET(self);
}

static void dv_tune_page_finalize(GObject *object)
{
    g_clear_object(&DV_TUNE_PAGE(object)->session);
    G_OBJECT_CLASS(dv_tune_page_parent_class)->finalize(object);
}

static void dv_tune_page_class_init(DvTunePageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = dv_tune_page_finalize;
    g_type_ensure(DV_TYPE_AXIS_ROW);
    g_type_ensure(DV_TYPE_SAVED_VIEW);
    g_type_ensure(DV_TYPE_SWEEP_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class, DV_UI("tune-page"));
    gtk_widget_class_bind_template_child(widget_class, DvTunePage, across);
    gtk_widget_class_bind_template_child(widget_class, DvTunePage, upward);
    gtk_widget_class_bind_template_child(widget_class, DvTunePage, saved);
    gtk_widget_class_bind_template_child(widget_class, DvTunePage, plot);
    gtk_widget_class_bind_template_child(widget_class, DvTunePage, trade_off);
    gtk_widget_class_bind_template_child(widget_class, DvTunePage, seeds);
    gtk_widget_class_bind_template_child(widget_class, DvTunePage, headline);
    gtk_widget_class_bind_template_child(widget_class, DvTunePage, detail);
    gtk_widget_class_bind_template_child(widget_class, DvTunePage, cell_name);
    gtk_widget_class_bind_template_child(widget_class, DvTunePage, status);
    gtk_widget_class_bind_template_child(widget_class, DvTunePage, measures);
    gtk_widget_class_bind_template_child(widget_class, DvTunePage, numbers);
    gtk_widget_class_bind_template_child(widget_class, DvTunePage, start);
    gtk_widget_class_bind_template_child(widget_class, DvTunePage, stop);
    gtk_widget_class_bind_template_child(widget_class, DvTunePage, progress);
}

static void dv_tune_page_init(DvTunePage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

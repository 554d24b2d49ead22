#include "app/improve/improve-page.h"

#include "app/explore/chart-view.h"
#include "app/improve/improve-words.h"
#include "app/option-row.h"
#include "draw/improve-plots.h"

struct _DvImprovePage {
    GtkBox parent;
    GtkBox *retrain_options, *pollution_options;
    GtkLabel *headline, *detail, *status, *data;
    GtkWidget *retraining, *pollution, *gallery, *retrain, *find, *demonstrate, *stop, *save, *open;
    GtkGrid *scores, *detections;
    DvChartView *test, *held_out;
    GtkProgressBar *progress;
    DvImproveModel *model;
    const DvImproving *improving;
    guint fitting;
};

static void draw_gallery(DvImprovePage *self, const DvCanvas *canvas, DvBox box)
{
    const DvImproving *improving = self->improving;
    if (improving->pollution)
        dv_suspects_draw(canvas, box, improving->pollution, improving->suspects);
}

static gboolean fit_gallery(gpointer data)
{
    DvImprovePage *self = data;
    const GArray *suspects = self->improving->suspects;
    const int width = gtk_widget_get_width(self->gallery);
    self->fitting = 0;
    gtk_drawing_area_set_content_height(
        GTK_DRAWING_AREA(self->gallery),
        suspects && width > 0
            ? (int)dv_suspects_get_height(width, dv_widget_get_em(self->gallery), (int)suspects->len)
            : 0);
    return G_SOURCE_REMOVE;
}

/* A size cannot be asked for during a layout. */
static void on_resized(DvImprovePage *self)
{
    if (!self->fitting)
        self->fitting = g_idle_add_full(G_PRIORITY_HIGH_IDLE, fit_gallery, self, NULL);
}

static gboolean on_tooltip(DvImprovePage *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
    const DvPollution *pollution = self->improving->pollution;
    const int place =
        dv_suspects_locate(gtk_widget_get_width(self->gallery), dv_widget_get_em(self->gallery), x, y);
    if (!pollution || place < 0 || place >= (int)self->improving->suspects->len)
        return FALSE;
    const DvSuspect *suspect = &g_array_index(pollution->suspects, DvSuspect, place);
    char *const *classes = pollution->suite->classes;
    g_autofree char *file = g_filename_display_basename(dv_seeds_get_file(pollution->data, suspect->index));
    g_autofree char *text = g_strdup_printf(
        _("Sample %d, in %s\nLabelled %s. The trusted model says %s, and the suspect %s."), suspect->index,
        file, classes[suspect->label], classes[suspect->trusted_says], classes[suspect->suspect_says]);
    gtk_tooltip_set_text(tooltip, text);
    return TRUE;
}

static void fill_table(const DvImproving *improving, DvImprovement task, GtkGrid *grid)
{
    for (int i = 0;; i++) {
        const div_t at = div(i, DV_IMPROVE_COLUMNS);
        g_autofree char *text = dv_improving_dup_cell(improving, task, at.quot, at.rem);
        if (!text)
            return;
        if (!gtk_grid_get_child_at(grid, at.rem, at.quot)) {
            GtkWidget *cell = g_object_new(GTK_TYPE_LABEL, "xalign", at.rem > 0 ? 1.0F : 0.0F, "hexpand",
                                           TRUE, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
            gtk_widget_add_css_class(cell, at.quot == 0 ? "dim-label" : "numeric");
            gtk_grid_attach(grid, cell, at.rem, at.quot, 1, 1);
        }
        dv_label_print(GTK_LABEL(gtk_grid_get_child_at(grid, at.rem, at.quot)), "%s", text);
    }
}

static void show_controls(DvImprovePage *self)
{
    const DvImproving *improving = self->improving;
    const bool retrains = improving->shown == DV_IMPROVE_RETRAIN;
    const bool runs = dv_view_model_is_busy(improving->jobs[improving->shown]);
    gtk_widget_set_visible(GTK_WIDGET(self->retrain_options), retrains);
    gtk_widget_set_visible(GTK_WIDGET(self->pollution_options), !retrains);
    gtk_widget_set_visible(self->retraining, retrains);
    gtk_widget_set_visible(self->pollution, !retrains);
    gtk_widget_set_visible(GTK_WIDGET(self->detections),
                           improving->pollution && improving->pollution->polluted >= 0);
    gtk_widget_set_visible(self->retrain, retrains && !runs);
    gtk_widget_set_visible(self->find, !retrains && !runs);
    gtk_widget_set_visible(self->demonstrate, !retrains && !runs);
    gtk_widget_set_visible(self->stop, runs);
    gtk_widget_set_visible(self->save,
                           retrains ? improving->retrained != NULL : improving->pollution != NULL);
    gtk_widget_set_visible(self->open, retrains && improving->saved);

    const char *path = improving->data.labels ? improving->data.labels : improving->data.path;
    g_autofree char *name = path ? g_filename_display_basename(path) : NULL;
    dv_label_print(self->data, "%s", name ? name : _("The suite's"));
}

static void show_progress(DvImprovePage *self)
{
    DvViewModel *job = self->improving->jobs[self->improving->shown];
    g_autofree char *stage = NULL;
    g_object_get(job, "stage", &stage, NULL);
    gtk_progress_bar_set_fraction(self->progress, dv_view_model_get_progress(job));
    dv_label_print(self->status, "%s", stage);
}

static void on_changed(DvImprovePage *self)
{
    g_auto(DvNarration) words = dv_narrate_improving(self->improving);
    dv_headline_print(self->headline, words.headline);
    const bool is_stale = dv_improve_model_is_stale(self->model);
    dv_label_print(self->detail, "%s",
                   is_stale ? _("This result is of earlier choices. Run it again for the present ones.")
                            : words.detail);
    dv_widget_set_class(gtk_widget_get_parent(self->retraining), "stale", is_stale);
    show_progress(self);
    show_controls(self);
    fill_table(self->improving, DV_IMPROVE_RETRAIN, self->scores);
    fill_table(self->improving, DV_IMPROVE_POLLUTION, self->detections);
    on_resized(self);
    gtk_widget_queue_draw(self->gallery);
}

GtkWidget *dv_improve_page_new(DvImproveModel *model)
{
    DvImprovePage *self = g_object_new(dv_improve_page_get_type(), NULL);
    self->model = model;
    self->improving = dv_improve_model_get(model);
    for (DvImprovement task = 0; task < DV_N_IMPROVEMENTS; task++) {
        DvOptionsModel *options = self->improving->options[task];
        for (int i = 0; i < dv_options_model_get(options)->count; i++)
            gtk_box_append(task == DV_IMPROVE_RETRAIN ? self->retrain_options : self->pollution_options,
                           dv_option_row_new(options, i, self->improving->setup->suite));
        g_signal_connect_object(self->improving->jobs[task], "notify::progress", G_CALLBACK(show_progress),
                                self, G_CONNECT_SWAPPED);
    }
    dv_chart_view_bind(self->test, DV_VIEW_MODEL(model), dv_chart_of_test, NULL);
    dv_chart_view_bind(self->held_out, DV_VIEW_MODEL(model), dv_chart_of_held_out, NULL);
    dv_widget_set_drawing(self->gallery, G_CALLBACK(draw_gallery), self);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
    return GTK_WIDGET(self);
}

static void clear(DvImprovePage *self)
{
    g_clear_handle_id(&self->fitting, g_source_remove);
}

DV_DEFINE_VIEW(DvImprovePage, dv_improve_page, GTK_TYPE_BOX, "improve-page", clear,
               (retrain_options, pollution_options, headline, detail, status, data, retraining, pollution,
                gallery, retrain, find, demonstrate, stop, save, open, scores, detections, test, held_out,
                progress),
               (on_resized, on_tooltip), (dv_chart_view))

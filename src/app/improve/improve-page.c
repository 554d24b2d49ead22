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
    DvSession *session;
    DvImprover *improver;
    guint fitting;
};

G_DEFINE_FINAL_TYPE(DvImprovePage, dv_improve_page, GTK_TYPE_BOX)

static DvChart *plot(const DvState *state, DvExam exam)
{
    const DvImprover *improver = state->improver;
    if (improver->standings)
        return dv_plot_retraining(improver->standings, exam);
    return dv_plot_retraining(
        &(DvStandings){.epochs = dv_options_get(&improver->options[DV_IMPROVE_RETRAIN], DV_RETRAIN_EPOCHS),
                       .regress = state->suite->task.regress},
        exam);
}

DvChart *dv_improver_plot_test(const DvState *state)
{
    return plot(state, DV_EXAM_TEST);
}

DvChart *dv_improver_plot_held_out(const DvState *state)
{
    return plot(state, DV_EXAM_HELD_OUT);
}

static void draw_gallery(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
    const DvImprover *improver = DV_IMPROVE_PAGE(data)->improver;
    g_auto(DvCanvas) canvas = dv_widget_begin_canvas(GTK_WIDGET(area), cr);
    if (improver->pollution)
        dv_suspects_draw(&canvas, (DvBox){0, 0, width, height}, improver->pollution, improver->suspects);
    dv_widget_summarise_canvas(GTK_WIDGET(area), &canvas);
}

static gboolean fit_gallery(gpointer data)
{
    DvImprovePage *self = data;
    const GArray *suspects = self->improver->suspects;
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
    const DvPollution *pollution = self->improver->pollution;
    const int place =
        dv_suspects_locate(gtk_widget_get_width(self->gallery), dv_widget_get_em(self->gallery), x, y);
    if (!pollution || place < 0 || place >= (int)self->improver->suspects->len)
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

static void fill_table(const DvState *state, DvImprovement task, GtkGrid *grid)
{
    for (int i = 0;; i++) {
        const div_t at = div(i, DV_IMPROVE_COLUMNS);
        g_autofree char *text = dv_improver_dup_cell(state, task, at.quot, at.rem);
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
    const DvImprover *improver = self->improver;
    const bool retrains = improver->shown == DV_IMPROVE_RETRAIN;
    const bool runs = improver->chores[improver->shown].running != NULL;
    gtk_widget_set_visible(GTK_WIDGET(self->retrain_options), retrains);
    gtk_widget_set_visible(GTK_WIDGET(self->pollution_options), !retrains);
    gtk_widget_set_visible(self->retraining, retrains);
    gtk_widget_set_visible(self->pollution, !retrains);
    gtk_widget_set_visible(GTK_WIDGET(self->detections),
                           improver->pollution && improver->pollution->polluted >= 0);
    gtk_widget_set_visible(self->retrain, retrains && !runs);
    gtk_widget_set_visible(self->find, !retrains && !runs);
    gtk_widget_set_visible(self->demonstrate, !retrains && !runs);
    gtk_widget_set_visible(self->stop, runs);
    gtk_widget_set_visible(self->save, retrains ? improver->retrained != NULL : improver->pollution != NULL);
    gtk_widget_set_visible(self->open, retrains && improver->saved);

    const char *path = improver->data.labels ? improver->data.labels : improver->data.path;
    g_autofree char *name = path ? g_filename_display_basename(path) : NULL;
    dv_label_print(self->data, "%s", name ? name : _("The suite's"));
}

static void on_changed(DvImprovePage *self, DvChanges changes)
{
    const DvState *state = dv_session_get_state(self->session);
    const DvChore *chore = &self->improver->chores[self->improver->shown];
    gtk_progress_bar_set_fraction(self->progress, chore->done);
    dv_label_print(self->status, "%s", chore->stage ? chore->stage : "");
    if (!(changes & (DV_CHANGED_IMPROVER | DV_CHANGED_REVIEW)))
        return;
    g_auto(DvNarration) words = dv_narrate_improver(state);
    dv_label_print(self->headline, "%s", words.headline);
    dv_label_print(self->detail, "%s", words.detail);
    gtk_widget_set_sensitive(GTK_WIDGET(self), state->suite != NULL);
    show_controls(self);
    fill_table(state, DV_IMPROVE_RETRAIN, self->scores);
    fill_table(state, DV_IMPROVE_POLLUTION, self->detections);
    on_resized(self);
    gtk_widget_queue_draw(self->gallery);
}

GtkWidget *dv_improve_page_new(DvSession *session)
{
    DvImprovePage *self = g_object_new(DV_TYPE_IMPROVE_PAGE, NULL);
    self->session = g_object_ref(session);
    self->improver = dv_session_get_state(session)->improver;
    for (DvImprovement task = 0; task < DV_N_IMPROVEMENTS; task++)
        for (int i = 0; i < self->improver->options[task].count; i++)
            gtk_box_append(task == DV_IMPROVE_RETRAIN ? self->retrain_options : self->pollution_options,
                           dv_option_row_new(session, &self->improver->options[task], i));
    dv_chart_view_bind(self->test, session, dv_improver_plot_test, DV_CHANGED_IMPROVER | DV_CHANGED_OPTIONS,
                       false);
    dv_chart_view_bind(self->held_out, session, dv_improver_plot_held_out,
                       DV_CHANGED_IMPROVER | DV_CHANGED_OPTIONS, false);
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->gallery), draw_gallery, self, NULL);
    dv_session_watch(session, G_CALLBACK(on_changed), self);
    return GTK_WIDGET(self);
}

static void dv_improve_page_finalize(GObject *object)
{
    g_clear_handle_id(&DV_IMPROVE_PAGE(object)->fitting, g_source_remove);
    g_clear_object(&DV_IMPROVE_PAGE(object)->session);
    G_OBJECT_CLASS(dv_improve_page_parent_class)->finalize(object);
}

static void dv_improve_page_class_init(DvImprovePageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = dv_improve_page_finalize;
    g_type_ensure(DV_TYPE_CHART_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class, DV_UI("improve-page"));
    gtk_widget_class_bind_template_child(widget_class, DvImprovePage, retrain_options);
    gtk_widget_class_bind_template_child(widget_class, DvImprovePage, pollution_options);
    gtk_widget_class_bind_template_child(widget_class, DvImprovePage, headline);
    gtk_widget_class_bind_template_child(widget_class, DvImprovePage, detail);
    gtk_widget_class_bind_template_child(widget_class, DvImprovePage, status);
    gtk_widget_class_bind_template_child(widget_class, DvImprovePage, data);
    gtk_widget_class_bind_template_child(widget_class, DvImprovePage, retraining);
    gtk_widget_class_bind_template_child(widget_class, DvImprovePage, pollution);
    gtk_widget_class_bind_template_child(widget_class, DvImprovePage, gallery);
    gtk_widget_class_bind_template_child(widget_class, DvImprovePage, retrain);
    gtk_widget_class_bind_template_child(widget_class, DvImprovePage, find);
    gtk_widget_class_bind_template_child(widget_class, DvImprovePage, demonstrate);
    gtk_widget_class_bind_template_child(widget_class, DvImprovePage, stop);
    gtk_widget_class_bind_template_child(widget_class, DvImprovePage, save);
    gtk_widget_class_bind_template_child(widget_class, DvImprovePage, open);
    gtk_widget_class_bind_template_child(widget_class, DvImprovePage, scores);
    gtk_widget_class_bind_template_child(widget_class, DvImprovePage, detections);
    gtk_widget_class_bind_template_child(widget_class, DvImprovePage, test);
    gtk_widget_class_bind_template_child(widget_class, DvImprovePage, held_out);
    gtk_widget_class_bind_template_child(widget_class, DvImprovePage, progress);
    gtk_widget_class_bind_template_callback(widget_class, on_resized);
    gtk_widget_class_bind_template_callback(widget_class, on_tooltip);
}

static void dv_improve_page_init(DvImprovePage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

#include "app/findings/filter-view.h"

#include "base/text.h"
#include "draw/matrix.h"

struct _DvFilterView {
    GtkBox parent;
    GtkWidget *matrix, *clear;
    GtkDropDown *dissenter, *verdict;
    GtkEntry *distance, *steps, *neurons;

    DvReviewModel *model;
    const DvReview *review;
    guint source;
    DvQuery shown;
    bool syncing;
};

/* ---- The matrix ---- */

static DvPair get_pair(const DvFilterView *self)
{
    return (DvPair){self->review->query.others_say, self->review->query.dissenter_says};
}

static void set_pair(DvFilterView *self, DvPair pair)
{
    DvQuery query = self->review->query;
    query.others_say = pair.others_say;
    query.dissenter_says = pair.dissenter_says;
    query.group = DV_UNSET;
    dv_review_model_set_query(self->model, &query);
}

static void draw_matrix(DvFilterView *self, const DvCanvas *canvas, DvBox box)
{
    const DvSelection *selection = self->review->selection;
    if (!selection)
        return;
    dv_matrix_draw(&selection->matrix, selection->catalog->run->classes, get_pair(self), canvas, box);
    dv_canvas_summarise(canvas, g_strdup_printf(_("Findings in the chosen cells: %d"),
                                                dv_matrix_count(&selection->matrix, get_pair(self))));
}

static DvPair find_pair(const DvFilterView *self, double x, double y)
{
    return dv_matrix_find(&self->review->selection->matrix, self->review->selection->catalog->run->classes,
                          dv_widget_get_box(self->matrix), dv_widget_get_em(self->matrix), x, y);
}

static char *describe_pair(const DvFilterView *self, DvPair pair)
{
    const char **classes = dv_review_get_run(self->review)->classes;
    const int count = dv_matrix_count(&self->review->selection->matrix, pair);
    return g_strdup_printf(ngettext("The others say %s, the dissenter says %s: %d finding",
                                    "The others say %s, the dissenter says %s: %d findings", count),
                           pair.others_say >= 0 ? classes[pair.others_say] : _("anything"),
                           pair.dissenter_says >= 0 ? classes[pair.dissenter_says] : _("anything"), count);
}

static gboolean on_tooltip(DvFilterView *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
    if (!self->review->selection || by_keyboard)
        return FALSE;
    g_autofree char *text = describe_pair(self, find_pair(self, x, y));
    gtk_tooltip_set_text(tooltip, text);
    return TRUE;
}

/* A second click lets go of the pair. */
static void on_matrix_clicked(DvFilterView *self, int presses, double x, double y)
{
    if (!self->review->selection)
        return;
    const DvPair pair = find_pair(self, x, y);
    const bool again =
        pair.others_say == get_pair(self).others_say && pair.dissenter_says == get_pair(self).dissenter_says;
    set_pair(self, again ? (DvPair){DV_UNSET, DV_UNSET} : pair);
}

static gboolean on_matrix_key(DvFilterView *self, guint key)
{
    int right = 0;
    int down = 0;
    if (!self->review->selection || !dv_key_get_arrow(key, &right, &down))
        return GDK_EVENT_PROPAGATE;
    const DvMatrix *matrix = &self->review->selection->matrix;
    set_pair(self, dv_matrix_step(matrix, get_pair(self), down, right));
    g_autofree char *text = describe_pair(self, get_pair(self));
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->matrix), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text,
                                   -1);
    return GDK_EVENT_STOP;
}

/* ---- The rest ---- */

static void show_limit(GtkEntry *entry, double limit)
{
    if (limit < 0)
        dv_entry_print(entry, "%s", "");
    else
        dv_entry_print(entry, "%g", limit);
}

static double read_limit(DvFilterView *self, GtkEntry *entry, double before)
{
    g_autofree char *text = dv_entry_dup_number(entry);
    double limit = DV_UNSET;
    if (*text && (!dv_text_to_number(text, &limit) || limit < 0 || limit > G_MAXINT)) {
        dv_view_model_notify(DV_VIEW_MODEL(self->model),
                             _("“%s” is no limit. Give a number from 0, or leave it empty."), text);
        limit = before;
    }
    show_limit(entry, limit);
    return limit;
}

static void on_edited(DvFilterView *self)
{
    if (self->syncing)
        return;
    DvQuery query = self->review->query;
    query.dissenter = (int)gtk_drop_down_get_selected(self->dissenter) - 1;
    query.judged = (DvJudged)gtk_drop_down_get_selected(self->verdict);
    query.most_distance = read_limit(self, self->distance, query.most_distance);
    query.most_steps = (int)read_limit(self, self->steps, query.most_steps);
    query.least_new_neurons = (int)read_limit(self, self->neurons, query.least_new_neurons);
    dv_review_model_set_query(self->model, &query);
}

static void on_changed(DvFilterView *self)
{
    const DvQuery *query = &self->review->query;
    const DvDescription *run = dv_review_get_run(self->review);
    self->syncing = true;
    if (self->source != self->review->source || !gtk_drop_down_get_model(self->dissenter))
        dv_drop_down_set_names(self->dissenter, (const char *const[]){_("Any"), NULL},
                               run ? run->model_names : NULL, run ? run->n_models : 0);
    gtk_drop_down_set_selected(self->dissenter,
                               run && query->dissenter < run->n_models ? query->dissenter + 1 : 0);
    gtk_drop_down_set_selected(self->verdict, query->judged);
    if (query->most_distance != self->shown.most_distance)
        show_limit(self->distance, query->most_distance);
    if (query->most_steps != self->shown.most_steps)
        show_limit(self->steps, query->most_steps);
    if (query->least_new_neurons != self->shown.least_new_neurons)
        show_limit(self->neurons, query->least_new_neurons);
    self->syncing = false;
    self->source = self->review->source;
    self->shown = *query;
    gtk_widget_set_sensitive(GTK_WIDGET(self), run != NULL);
    gtk_widget_set_visible(self->matrix, run != NULL);
    gtk_widget_set_visible(self->clear, dv_query_filters(query));
    gtk_widget_queue_draw(self->matrix);
}

void dv_filter_view_bind(DvFilterView *self, DvReviewModel *model)
{
    self->model = model;
    self->review = dv_review_model_get(model);
    self->shown = DV_QUERY_ALL;
    dv_widget_set_drawing(self->matrix, G_CALLBACK(draw_matrix), self);
    dv_drop_down_shorten(self->dissenter);
    dv_entry_watch(self->distance, G_CALLBACK(on_edited), self);
    dv_entry_watch(self->steps, G_CALLBACK(on_edited), self);
    dv_entry_watch(self->neurons, G_CALLBACK(on_edited), self);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
}

DV_DEFINE_VIEW(DvFilterView, dv_filter_view, GTK_TYPE_BOX, "filter-view", NULL,
               (matrix, clear, dissenter, verdict, distance, steps, neurons),
               (on_edited, on_matrix_clicked, on_matrix_key, on_tooltip), ())

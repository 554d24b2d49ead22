#include "app/findings/split-seeds-view.h"

#include "draw/picture.h"

#define MOST_SHOWN 48
#define SIDE 44

#define PIXELS_KEY "dv-pixels"

struct _DvSplitSeedsView {
    GtkBox parent;
    GtkLabel *title;
    GtkBox *row;
    DvReviewModel *model;
    const DvSetup *setup;
    GCancellable *reading;
    guint source;
    int shown;
};

typedef struct {
    DvSeeds *seeds;
    int seed;
    float *pixels;
    GtkWidget *button; /* It lasts until the reading is cancelled */
} Job;

static void draw_picture(GtkWidget *area, const DvCanvas *canvas, DvBox box)
{
    const DvShape shape = DV_SPLIT_SEEDS_VIEW(gtk_widget_get_ancestor(area, dv_split_seeds_view_get_type()))
                              ->setup->suite->input;
    dv_picture_draw(canvas, dv_picture_fit(shape, box), shape, g_object_get_data(G_OBJECT(area), PIXELS_KEY));
}

static bool read_picture(gpointer data, const DvRunContext *context, GError **error)
{
    const Job *job = data;
    return dv_seeds_read(job->seeds, job->seed, job->pixels, error);
}

/* One that cannot be read keeps its number. */
static void take_picture(gpointer data, const GError *error)
{
    Job *job = data;
    if (error)
        return;
    GtkWidget *area = g_object_new(GTK_TYPE_DRAWING_AREA, "content-width", SIDE, "content-height", SIDE,
                                   "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
    g_object_set_data_full(G_OBJECT(area), PIXELS_KEY, g_steal_pointer(&job->pixels), g_free);
    dv_widget_set_drawing(area, G_CALLBACK(draw_picture), area);
    gtk_button_set_child(GTK_BUTTON(job->button), area);
}

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    dv_seeds_unref(job->seeds);
    g_free(job->pixels);
}

static void add_seed(DvSplitSeedsView *self, const DvDescription *run, int seed)
{
    g_autofree char *number = g_strdup_printf("#%d", seed);
    g_autofree char *name = g_strdup_printf(_("Seed %d"), seed);
    GtkWidget *button = gtk_button_new_with_label(number);
    gtk_widget_set_tooltip_text(button, name);
    dv_widget_set_name_for_readers(button, name);
    gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "i", seed);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "win.explore-seed");
    gtk_box_append(self->row, button);
    if (run->features || !dv_setup_fits(self->setup, run) || seed >= dv_seeds_count(self->setup->seeds))
        return;
    const Job job = {dv_seeds_ref(self->setup->seeds), seed, g_new0(float, dv_shape_size(run->input)),
                     button};
    dv_view_model_run(DV_VIEW_MODEL(self->model), self->reading, read_picture, take_picture, DV_COPY(job),
                      job_free);
}

static void on_changed(DvSplitSeedsView *self)
{
    const DvReview *review = dv_review_model_get(self->model);
    const GArray *seeds = review->selection ? review->selection->split_seeds : NULL;
    const int count = seeds ? (int)seeds->len : 0;
    if (self->source != review->source || count < self->shown) {
        dv_cancellable_renew(&self->reading);
        dv_widget_unparent_children(GTK_WIDGET(self->row));
        self->source = review->source;
        self->shown = 0;
    }
    for (; seeds && self->shown < MIN(count, MOST_SHOWN); self->shown++)
        add_seed(self, dv_review_get_run(review), g_array_index(seeds, int, self->shown));
    dv_label_print(self->title,
                   ngettext("%d seed splits the models with no change at all",
                            "%d seeds split the models with no change at all", count),
                   count);
    gtk_widget_set_visible(GTK_WIDGET(self), count > 0);
}

void dv_split_seeds_view_bind(DvSplitSeedsView *self, DvReviewModel *model, DvSetupModel *setup)
{
    self->model = model;
    self->setup = dv_setup_model_get(setup);
    self->reading = g_cancellable_new();
    dv_view_model_hold(DV_VIEW_MODEL(setup), self);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
}

static void clear(DvSplitSeedsView *self)
{
    dv_cancellable_clear(&self->reading);
}

DV_DEFINE_VIEW(DvSplitSeedsView, dv_split_seeds_view, GTK_TYPE_BOX, "split-seeds-view", clear, (title, row),
               (), ())

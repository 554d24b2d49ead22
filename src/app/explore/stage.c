#include "app/explore/stage.h"

#include "app/explore/changes-view.h"
#include "app/explore/chart-view.h"
#include "app/explore/heatmap-view.h"
#include "app/explore/inspector.h"
#include "app/explore/picture-view.h"
#include "draw/narration.h"
#include "draw/plots.h"
#include "draw/verdicts.h"

enum {
    GAP = 10,
    LEAST_WIDTH = 700,
    LEAST_HEIGHT = 470,
    INSPECTOR_WIDTH = 290,
    WIDTH_FOR_INSPECTOR = 1380,
    HEIGHT_FOR_INSPECTOR = 740,
    PICTURE_PADDING = 6, /* Of the card, as in the style sheet */
};

struct _DvStage {
    GtkWidget parent;
    GtkWidget *words, *pictures, *changes_card, *verdicts_card, *heatmaps, *confidence_card, *coverage_card,
        *inspector;
    GtkLabel *headline, *detail;
    DvPictureView *seed, *now, *change;
    DvChangesView *changes;
    GtkDrawingArea *verdicts;
    DvChartView *confidence, *coverage;
    DvSession *session;
    guint restyle;
};

G_DEFINE_FINAL_TYPE(DvStage, dv_stage, GTK_TYPE_WIDGET)

static void dv_stage_measure(GtkWidget *widget, GtkOrientation orientation, int for_size, int *least,
                             int *natural, int *least_baseline, int *natural_baseline)
{
    *least = *natural = orientation == GTK_ORIENTATION_HORIZONTAL ? LEAST_WIDTH : LEAST_HEIGHT;
}

/* A large window gets larger type. A style cannot change during a layout, so this follows one. */
static gboolean restyle(gpointer data)
{
    DvStage *self = data;
    self->restyle = 0;
    dv_widget_set_class(data, "roomy", gtk_widget_get_child_visible(self->inspector));
    return G_SOURCE_REMOVE;
}

static void dv_stage_size_allocate(GtkWidget *widget, int whole_width, int height, int baseline)
{
    DvStage *self = DV_STAGE(widget);
    const DvSuite *suite = dv_session_get_state(self->session)->suite;
    const bool roomy = whole_width >= WIDTH_FOR_INSPECTOR && height >= HEIGHT_FOR_INSPECTOR;
    const int width = whole_width - (roomy ? INSPECTOR_WIDTH + GAP : 0);
    const int top = dv_widget_measure_least(self->words, GTK_ORIENTATION_VERTICAL) + GAP;
    const int rest = height - top - 2 * GAP;
    dv_widget_place(self->words, 0, 0, whole_width, 0);
    gtk_widget_set_child_visible(self->inspector, roomy);
    if (roomy != gtk_widget_has_css_class(widget, "roomy") && !self->restyle)
        self->restyle = g_idle_add_full(G_PRIORITY_HIGH_IDLE, restyle, self, NULL);
    if (roomy)
        dv_widget_place(self->inspector, width + GAP, top, INSPECTOR_WIDTH, height - top);

    /* A whole number of screen pixels for each of the picture's keeps them all the same size. */
    const DvShape shape = suite ? suite->input : (DvShape){1, 1, 1};
    const int frame = 2 * (DV_PICTURE_MARGIN + PICTURE_PADDING);
    const double room =
        MIN((0.37 * rest - frame - DV_CAPTION_HEIGHT) / shape.height, 0.21 * width / shape.width);
    const double zoom = room >= 4 ? (int)(room + 0.15) : room;
    const bool has_table = suite && suite->features;
    const int pictures_width =
        has_table ? width * 11 / 20
                  : 3 * ((int)(zoom * shape.width) + 2 * DV_PICTURE_MARGIN) + 2 * PICTURE_PADDING;
    const int first =
        has_table ? rest * 2 / 5 : MAX((int)(zoom * shape.height) + frame + DV_CAPTION_HEIGHT, rest / 4);
    gtk_widget_set_child_visible(self->pictures, !has_table);
    gtk_widget_set_child_visible(self->changes_card, has_table);
    dv_widget_place(has_table ? self->changes_card : self->pictures, 0, top, pictures_width, first);
    dv_widget_place(self->verdicts_card, pictures_width + GAP, top, width - pictures_width - GAP, first);

    const int third = (rest - first) * 2 / 5;
    const int half = (width - GAP) / 2;
    dv_widget_place(self->heatmaps, 0, top + first + GAP, width, rest - first - third);
    dv_widget_place(self->confidence_card, 0, height - third, half, third);
    dv_widget_place(self->coverage_card, half + GAP, height - third, width - half - GAP, third);
}

static void draw_verdicts(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
    DvStage *self = data;
    const DvFrame *frame = dv_state_get_shown(dv_session_get_state(self->session));
    g_auto(DvCanvas) canvas = dv_widget_begin_canvas(GTK_WIDGET(area), cr);
    if (frame)
        dv_verdicts_draw(&canvas, (DvBox){0, 0, width, height}, frame,
                         dv_session_get_aims(self->session)->ascent->target);
}

static void on_changed(DvStage *self, DvChanges changes)
{
    const DvState *state = dv_session_get_state(self->session);
    const DvFrame *frame = dv_state_get_shown(state);
    if (changes & DV_CHANGED_SUITE)
        gtk_widget_queue_allocate(GTK_WIDGET(self));
    if (!frame || !(changes & (DV_CHANGED_TIMELINE | DV_CHANGED_PROGRESS)))
        return;
    if (state->profiled >= 0) {
        dv_label_print(self->headline, _("Profiling the training data: %.0f%%"), 100 * state->profiled);
        dv_label_print(self->detail, "%s",
                       _("Each neuron's range is found once, and then kept. Another objective or criterion "
                         "stops this."));
        return;
    }

    g_auto(DvNarration) narration =
        dv_narrate(frame, state->position > 0 ? dv_state_get_frame(state, state->position - 1) : NULL);
    g_autofree char *verdicts = dv_verdicts_describe(frame);
    dv_label_print(self->headline, "%s", narration.headline);
    dv_label_print(self->detail, "%s", narration.detail);
    dv_widget_set_name_for_readers(GTK_WIDGET(self->verdicts), verdicts);
    gtk_widget_queue_draw(GTK_WIDGET(self->verdicts));
}

static DvChart *plot_confidence(const DvState *state)
{
    return dv_plot_confidence(state->frames, state->position);
}

static DvChart *plot_coverage(const DvState *state)
{
    return dv_plot_coverage(state->outcomes, dv_state_get_shown(state), &state->orders.settings);
}

void dv_stage_bind(DvStage *self, DvSession *session)
{
    self->session = g_object_ref(session);
    dv_picture_view_bind(self->seed, session, DV_PICTURE_SEED);
    dv_picture_view_bind(self->now, session, DV_PICTURE_NOW);
    dv_picture_view_bind(self->change, session, DV_PICTURE_CHANGE);
    dv_changes_view_bind(self->changes, session);
    dv_heatmap_view_bind(DV_HEATMAP_VIEW(self->heatmaps), session, self->inspector);
    dv_inspector_bind(DV_INSPECTOR(self->inspector), session, true);
    dv_chart_view_bind(self->confidence, session, plot_confidence, DV_CHANGED_TIMELINE, true);
    dv_chart_view_bind(self->coverage, session, plot_coverage,
                       DV_CHANGED_OUTCOMES | DV_CHANGED_ORDERS | DV_CHANGED_TIMELINE, false);
    gtk_drawing_area_set_draw_func(self->verdicts, draw_verdicts, self, NULL);
    dv_session_watch(session, G_CALLBACK(on_changed), self);
}

static void dv_stage_dispose(GObject *object)
{
    g_clear_handle_id(&DV_STAGE(object)->restyle, g_source_remove);
    dv_widget_unparent_children(GTK_WIDGET(object));
    g_clear_object(&DV_STAGE(object)->session);
    G_OBJECT_CLASS(dv_stage_parent_class)->dispose(object);
}

static void dv_stage_class_init(DvStageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dv_stage_dispose;
    widget_class->measure = dv_stage_measure;
    widget_class->size_allocate = dv_stage_size_allocate;
    g_type_ensure(DV_TYPE_CHANGES_VIEW);
    g_type_ensure(DV_TYPE_CHART_VIEW);
    g_type_ensure(DV_TYPE_HEATMAP_VIEW);
    g_type_ensure(DV_TYPE_INSPECTOR);
    g_type_ensure(DV_TYPE_PICTURE_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class, DV_UI("stage"));
    gtk_widget_class_bind_template_child(widget_class, DvStage, words);
    gtk_widget_class_bind_template_child(widget_class, DvStage, headline);
    gtk_widget_class_bind_template_child(widget_class, DvStage, detail);
    gtk_widget_class_bind_template_child(widget_class, DvStage, pictures);
    gtk_widget_class_bind_template_child(widget_class, DvStage, seed);
    gtk_widget_class_bind_template_child(widget_class, DvStage, now);
    gtk_widget_class_bind_template_child(widget_class, DvStage, change);
    gtk_widget_class_bind_template_child(widget_class, DvStage, changes_card);
    gtk_widget_class_bind_template_child(widget_class, DvStage, changes);
    gtk_widget_class_bind_template_child(widget_class, DvStage, verdicts_card);
    gtk_widget_class_bind_template_child(widget_class, DvStage, verdicts);
    gtk_widget_class_bind_template_child(widget_class, DvStage, heatmaps);
    gtk_widget_class_bind_template_child(widget_class, DvStage, confidence_card);
    gtk_widget_class_bind_template_child(widget_class, DvStage, confidence);
    gtk_widget_class_bind_template_child(widget_class, DvStage, coverage_card);
    gtk_widget_class_bind_template_child(widget_class, DvStage, coverage);
    gtk_widget_class_bind_template_child(widget_class, DvStage, inspector);
}

static void dv_stage_init(DvStage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
